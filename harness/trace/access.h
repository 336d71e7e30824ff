/* Short ways to read and write a record's fields, and to classify their values. */
#ifndef BF_HARNESS_TRACE_ACCESS_H
#define BF_HARNESS_TRACE_ACCESS_H

#include <errno.h>
#include <infiniband/verbs.h>

#include "harness/trace/record.h"
#include "src/program/requests.h"

#define HAS(record, field) bf_has(record, BF_F_##field)
#define GET(record, field) bf_get(record, BF_F_##field)
#define SET(record, field, value) bf_set(record, BF_F_##field, value)
#define UNSET(record, field) bf_unset(record, BF_F_##field)
#define SET_DEFAULT(record, field, value) (HAS(record, field) ? (void)0 : SET(record, field, value))

#define BF_READERS_DV_SHIFT 32 /* in `readers`, where efadv's bits start */

static inline void bf_unset(struct bf_record *record, enum bf_field field)
{
	record->present[field / 64] &= ~BF_BIT(field % 64);
}

/*
 * The next field after this one that names an object whose handle the call or the request takes, or
 * BF_F_NONE. The QP and the SRQ at the other end go by their numbers.
 */
static inline enum bf_field bf_next_operand(const struct bf_record *record, enum bf_field field)
{
	while (++field < BF_FIELD_COUNT)
		if (bf_get(record, field) && bf_fields[field].type == BF_TYPE_OBJECT &&
		    field != BF_F_PEER && field != BF_F_REQUEST &&
		    (field != BF_F_SRQ || record->op != BF_OP_POST))
			return field;
	return BF_F_NONE;
}

static inline struct ibv_qp_cap bf_get_caps(const struct bf_record *record)
{
	return (struct ibv_qp_cap){
		.max_send_wr = GET(record, MAX_SEND_WR),
		.max_recv_wr = GET(record, MAX_RECV_WR),
		.max_send_sge = GET(record, MAX_SEND_SGE),
		.max_recv_sge = GET(record, MAX_RECV_SGE),
		.max_inline_data = GET(record, MAX_INLINE),
	};
}

/* The library lacks the call, or the kernel the command, its method, or all ioctls. */
static inline bool bf_means_unsupported(uint64_t error)
{
	return error == EOPNOTSUPP || error == ENOSYS || error == EPROTONOSUPPORT ||
	       error == ENOTTY;
}

static inline bool bf_is_datagram(enum bf_qp_type type)
{
	return type == BF_QP_UD || type == BF_QP_SRD;
}

/* Whether each request names its destination. */
static inline bool bf_is_addressed(enum bf_qp_type type)
{
	return bf_is_datagram(type) || type == BF_QP_DC;
}

static inline bool bf_is_target(enum bf_qp_type type)
{
	return type == BF_QP_XRC_RECV || type == BF_QP_DCT;
}

static inline bool bf_is_atomic(uint64_t op)
{
	return bf_opcode_is(op, BF_REQUEST_ATOMIC);
}

/* Whether the request's SGEs are written, not read. */
static inline bool bf_fetches(uint64_t op)
{
	return bf_opcode_is(op, BF_REQUEST_FETCHES);
}

#endif
