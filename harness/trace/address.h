/* How records hold an address: which fields are its parts, and the run's multicast groups. */
#ifndef BF_HARNESS_TRACE_ADDRESS_H
#define BF_HARNESS_TRACE_ADDRESS_H

#include "harness/trace/record.h"

#define BF_GROUPS 8
#define BF_FIRST_MLID 0xcbf0 /* that of group 0 */
#define BF_MULTICAST_QPN 0xffffff
#define BF_SOURCE_QPN 0xbadf10 /* of a QP with IBV_QP_CREATE_SOURCE_QPN */
#define BF_DEFAULT_HOP_LIMIT 64

struct bf_address_fields {
	enum bf_field sl, path_bits, static_rate, grh, traffic_class, flow_label, hop_limit,
		sgid_index, port, dlid, dgid;
};

#define BF_ADDRESS_FIELDS(prefix)                                                                  \
	(&(const struct bf_address_fields){                                                        \
		prefix##SL, prefix##PATH_BITS, prefix##STATIC_RATE, prefix##GRH,                   \
		prefix##TRAFFIC_CLASS, prefix##FLOW_LABEL, prefix##HOP_LIMIT, prefix##SGID_INDEX,  \
		prefix##PATH_PORT, prefix##DLID, prefix##DGID })
#define BF_PRIMARY_PATH BF_ADDRESS_FIELDS(BF_F_)
#define BF_ALTERNATE_PATH BF_ADDRESS_FIELDS(BF_F_ALT_)

/* The 64 bits of a DC key, so that one which loses its upper half opens nothing. */
static inline uint64_t bf_dc_key(const struct bf_record *record)
{
	uint32_t low = bf_get(record, BF_F_QKEY);

	return (uint64_t)~low << 32 | low;
}

#endif
