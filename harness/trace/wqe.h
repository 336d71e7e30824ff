/* The hand-written mlx5 WQE that a request stands for, in the backend and in a reproducer alike. */
#ifndef BF_HARNESS_TRACE_WQE_H
#define BF_HARNESS_TRACE_WQE_H

#include "harness/trace/record.h"

#define BF_WQE_SEGMENT 16
#define BF_WQE_BLOCK 64 /* a send queue's unit, and the part of a CQE that has fields */
#define BF_WQE_MAX_BYTES 1024
#define BF_WQE_INLINE_HEADER sizeof(uint32_t)

struct bf_wqe_control {
	uint8_t opcode, opmod, flags, segments;
	uint32_t immediate;
};

/* The segments before the data, and the whole. */
size_t bf_wqe_header_bytes(const struct bf_record *request);
size_t bf_wqe_bytes(const struct bf_record *request);
/* The value, or what the request overwrites that field with. */
uint32_t bf_wqe_field(const struct bf_record *request, enum bf_wqe_field which, uint32_t value);
struct bf_wqe_control bf_wqe_control(const struct bf_record *request, bool signals_all);

#define BF_ONLY_VIRTUAL(danger) "only on a virtual NIC: " danger

/* Why a card must not be given the request's mutation, or NULL. */
const char *bf_wqe_danger(const struct bf_record *request);

#endif
