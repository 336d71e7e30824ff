/* The addresses that calls ask for, and what replies and completions say of them. */
#ifndef BF_HARNESS_BACKEND_ADDRESS_H
#define BF_HARNESS_BACKEND_ADDRESS_H

#include "harness/backend/objects.h"
#include "harness/trace/address.h"

/* The address of the side `to`, with the attributes that the call has in these fields. */
struct ibv_ah_attr backend_chosen_address(const struct bf_backend *b, const struct bf_record *call,
					  const struct bf_address_fields *fields, enum bf_side from,
					  enum bf_side to);
union ibv_gid backend_group_gid(unsigned group);
/* 0 for the GID of all zeros. */
uint32_t backend_gid_digest(const union ibv_gid *gid);
void backend_report_address(struct bf_record *record, const struct bf_address_fields *fields,
			    const struct ibv_ah_attr *address);
/*
 * Puts into the reply what the ports make of an address: `slid` if its path bits fit the LMC,
 * `sgid` if the table has that entry, `dlid_path_bits`, `needs_grh` and `is_ours`.
 */
void backend_report_ends(const struct bf_backend *b, const struct ibv_ah_attr *address,
			 enum bf_side from, enum bf_side to);

/* grh.c. The first remembers the `grh_at` of a receive, and the second reads what has come there.
 */
void backend_expect_grh(struct bf_backend *b, const struct bf_packed_request *receive);
void backend_report_grh(const struct bf_backend *b, struct bf_record *completion);

#endif
