/* The calls that make and change MRs, windows and mkeys. */
#include <infiniband/mlx5dv.h>

#include "harness/judge/calls/rules.h"

#define MODEST_BYTES (16 << 20)
#define MODEST_ENTRIES 256

static uint32_t plain_rights(const struct calls *calls)
{
	return IBV_ACCESS_LOCAL_WRITE | (DEVICE_HAS(calls, WRITE) ? IBV_ACCESS_REMOTE_WRITE : 0) |
	       (DEVICE_HAS(calls, READ) ? IBV_ACCESS_REMOTE_READ : 0) |
	       (DEVICE_HAS(calls, ATOMIC) ? IBV_ACCESS_REMOTE_ATOMIC : 0) |
	       (DEVICE_HAS(calls, MW1) || DEVICE_HAS(calls, MW2) ? IBV_ACCESS_MW_BIND : 0) |
	       IBV_ACCESS_RELAXED_ORDERING;
}

static void rule_on_access(const struct calls *calls, struct call *call)
{
	uint64_t access = ARGUMENT(calls, ACCESS);

	bfj_must_refuse(call, (access & WRITING_RIGHTS) && !(access & IBV_ACCESS_LOCAL_WRITE),
			"access");
	bfj_may_refuse(call, access & ~(uint64_t)plain_rights(calls), "access");
}

static void set_range(struct region *mr, uint64_t address, uint64_t start, uint64_t length)
{
	mr->address = address;
	mr->start = start;
	mr->length = length;
	mr->low = mr->high ? BF_MIN(mr->low, address) : address;
	mr->high = BF_MAX(mr->high, bfj_end_of(address, length));
	mr->doubtful |= bfj_end_of(start, length) == UINT64_MAX;
}

static void set_access(const struct calls *calls, struct region *mr)
{
	mr->access = ARGUMENT(calls, ACCESS);
	mr->doubtful |=
		(mr->access & ~(plain_rights(calls) | REMOTE_RIGHTS | IBV_ACCESS_MW_BIND)) != 0;
}

static void take_keys(struct calls *calls, struct region *region, const struct bf_record *result)
{
	region->changed_at = calls->base->now;
	region->lkey = bf_get(result, BF_F_LKEY);
	region->rkey = bf_get(result, BF_F_RKEY);
	if (region->object.kind != BF_KIND_MW)
		bfj_publish_key(calls->objects, region, region->lkey, false);
	bfj_publish_key(calls->objects, region, region->rkey, true);
}

void bfj_rule_on_reg_mr(struct calls *calls, struct call *call)
{
	rule_on_access(calls, call);
	bfj_rule_on_size(calls, call, BF_F_LEN, BF_F_MAX_MR_SIZE, MODEST_BYTES);
	bfj_may_refuse(call,
		       GIVEN(calls, IOVA) && ARGUMENT(calls, IOVA) != ARGUMENT(calls, ADDRESS),
		       "iova");
}

void bfj_reg_mr(struct calls *calls, struct call *call)
{
	uint64_t address = ARGUMENT(calls, ADDRESS);
	uint64_t iova = value_or(&calls->base->call, BF_F_IOVA, address);
	struct region *mr = bfj_create(calls->objects, BF_KIND_MR, sizeof(*mr), SURELY);

	mr->valid = true;
	mr->doubtful = call->ruling.refused == SURELY;
	set_range(mr, address, iova, ARGUMENT(calls, LEN));
	set_access(calls, mr);
	take_keys(calls, mr, call->result);
}

void bfj_rule_on_rereg_mr(struct calls *calls, struct call *call)
{
	const struct region *mr = call->target;
	uint64_t change = ARGUMENT(calls, CHANGE);

	bfj_may_refuse(call, !change || (change & ~IBV_REREG_MR_FLAGS_SUPPORTED), "change");
	bfj_may_refuse(call, mr->object.has_windows || mr->doubtful, "in_use");
	if (change & IBV_REREG_MR_CHANGE_ACCESS)
		rule_on_access(calls, call);
	else
		bfj_may_refuse(call, ARGUMENT(calls, ACCESS), "access");
	if (!(change & IBV_REREG_MR_CHANGE_TRANSLATION))
		return;
	bfj_rule_on_size(calls, call, BF_F_LEN, BF_F_MAX_MR_SIZE, MODEST_BYTES);
	/* Some kernels can change only the PD and the rights. */
	bfj_may_refuse(call, PROFILE(calls)->rereg_keeps_translation, "translation");
}

void bfj_rereg_mr(struct calls *calls, struct call *call)
{
	struct region *mr = call->target;
	uint64_t change = ARGUMENT(calls, CHANGE);

	if (!call->succeeded &&
	    (int64_t)bf_get(call->result, BF_F_RETURNED) == IBV_REREG_MR_ERR_INPUT)
		return;
	/* The key is dead for a moment, so whatever is in flight through it may fail. */
	if (bfj_in_use(calls->objects, &mr->object.usage) || !call->succeeded ||
	    call->ruling.refused == SURELY)
		mr->doubtful = true;
	bfj_change_region(calls->transport, mr, NULL);
	mr->reregistered = true;
	if (!call->succeeded)
		return;
	if (change & IBV_REREG_MR_CHANGE_PD) {
		bfj_release_parents(&mr->object);
		bfj_set_domain(&mr->object, bfj_argument(calls->objects, BF_F_PD, BF_KIND_PD),
			       SURELY);
	}
	if (change & IBV_REREG_MR_CHANGE_ACCESS)
		set_access(calls, mr);
	if (change & IBV_REREG_MR_CHANGE_TRANSLATION)
		set_range(mr, ARGUMENT(calls, ADDRESS), ARGUMENT(calls, ADDRESS),
			  ARGUMENT(calls, LEN));
	take_keys(calls, mr, call->result);
}

void bfj_rule_on_alloc_mw(struct calls *calls, struct call *call)
{
	uint64_t type = ARGUMENT(calls, MW_TYPE);

	bfj_must_refuse(call, type != IBV_MW_TYPE_1 && type != IBV_MW_TYPE_2, "mw_type");
}

void bfj_alloc_mw(struct calls *calls, struct call *call)
{
	struct region *window = bfj_create(calls->objects, BF_KIND_MW, sizeof(*window), SURELY);

	window->window_type = ARGUMENT(calls, MW_TYPE);
	window->doubtful = call->ruling.refused == SURELY;
	take_keys(calls, window, call->result);
}

void bfj_rule_on_create_mkey(struct calls *calls, struct call *call)
{
	uint64_t flags = ARGUMENT(calls, MKEY_FLAGS), entries = ARGUMENT(calls, MAX_ENTRIES);
	uint64_t known = MLX5DV_MKEY_INIT_ATTR_FLAGS_INDIRECT;

	if (DEVICE_HAS(calls, SIGNATURE))
		known |= MLX5DV_MKEY_INIT_ATTR_FLAGS_BLOCK_SIGNATURE;
	bfj_may_refuse(call, !(flags & MLX5DV_MKEY_INIT_ATTR_FLAGS_INDIRECT) || (flags & ~known),
		       "mkey_flags");
	bfj_may_refuse(call, !entries || entries > MODEST_ENTRIES, "max_entries");
}

void bfj_create_mkey(struct calls *calls, struct call *call)
{
	struct region *mkey = bfj_create(calls->objects, BF_KIND_MKEY, sizeof(*mkey), MAYBE);

	mkey->mkey_flags = ARGUMENT(calls, MKEY_FLAGS);
	mkey->max_entries = bfj_check_cap(calls, call, BF_F_MAX_ENTRIES);
	take_keys(calls, mkey, call->result);
}
