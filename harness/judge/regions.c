/* The calls that make and change MRs, windows and mkeys. */
#include <infiniband/mlx5dv.h>

#include "harness/judge/parts.h"

#define MODEST_BYTES (16 << 20)
#define MODEST_ENTRIES 256

void bfj_change_region(struct bf_judge *judge, struct region *region, struct request *request)
{
	const struct usage *usage = &region->object.usage;
	bool is_fenced = request && ((request->flags & IBV_SEND_FENCE) || needs_peer(request));

	if (!is_fenced || usage->shared || !usage->last || usage->last->qp != request->qp)
		bfj_disturb(judge, usage);
	region->changed_at = judge->run.now;
	region->changer = request;
	/* In a mixed queue, any message may be the one that meets a receive in this region. */
	for (size_t i = 0; region->receives && i < judge->queues.count; i++) {
		struct receive_queue *queue = judge->queues.items[i];

		if (!queue->mixed || !bfj_in_use(judge, &queue->senders))
			continue;
		queue->faulty = true;
		bfj_disturb(judge, &queue->senders);
		if (region->object.alive)
			bfj_lose_queue(judge, queue);
	}
}

static uint32_t plain_rights(const struct bf_judge *judge)
{
	return IBV_ACCESS_LOCAL_WRITE | (DEVICE_HAS(judge, WRITE) ? IBV_ACCESS_REMOTE_WRITE : 0) |
	       (DEVICE_HAS(judge, READ) ? IBV_ACCESS_REMOTE_READ : 0) |
	       (DEVICE_HAS(judge, ATOMIC) ? IBV_ACCESS_REMOTE_ATOMIC : 0) |
	       (DEVICE_HAS(judge, MW1) || DEVICE_HAS(judge, MW2) ? IBV_ACCESS_MW_BIND : 0) |
	       IBV_ACCESS_RELAXED_ORDERING;
}

static void rule_on_access(const struct bf_judge *judge, struct ruling *ruling)
{
	uint64_t access = ARGUMENT(judge, ACCESS);

	bfj_rule(ruling, surely_if((access & WRITING_RIGHTS) && !(access & IBV_ACCESS_LOCAL_WRITE)),
		 "access");
	bfj_rule(ruling, maybe_if(access & ~(uint64_t)plain_rights(judge)), "access");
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

static void set_access(const struct bf_judge *judge, struct region *mr)
{
	mr->access = ARGUMENT(judge, ACCESS);
	mr->doubtful |=
		(mr->access & ~(plain_rights(judge) | REMOTE_RIGHTS | IBV_ACCESS_MW_BIND)) != 0;
}

static void take_keys(struct bf_judge *judge, struct region *region, const struct bf_record *result)
{
	region->changed_at = judge->run.now;
	region->lkey = bf_get(result, BF_F_LKEY);
	region->rkey = bf_get(result, BF_F_RKEY);
	if (region->object.kind != BF_KIND_MW)
		bfj_publish_key(judge, region, region->lkey, false);
	bfj_publish_key(judge, region, region->rkey, true);
}

void bfj_reg_mr(struct bf_judge *judge, const struct bf_record *result)
{
	uint64_t address = ARGUMENT(judge, ADDRESS);
	uint64_t iova = GIVEN(judge, IOVA) ? ARGUMENT(judge, IOVA) : address;
	struct ruling ruling = { 0 };
	struct region *mr;

	rule_on_access(judge, &ruling);
	bfj_rule_on_size(judge, &ruling, BF_F_LEN, BF_F_MAX_MR_SIZE, MODEST_BYTES);
	bfj_rule(&ruling, maybe_if(iova != address), "iova");
	if (!bfj_check_result(judge, result, &ruling))
		return;
	mr = bfj_create(judge, BF_KIND_MR, sizeof(*mr), SURELY);
	mr->valid = true;
	mr->doubtful = ruling.refused == SURELY;
	set_range(mr, address, iova, ARGUMENT(judge, LEN));
	set_access(judge, mr);
	take_keys(judge, mr, result);
}

static void rule_on_rereg(const struct bf_judge *judge, const struct region *mr,
			  struct ruling *ruling)
{
	uint64_t change = ARGUMENT(judge, CHANGE);

	bfj_rule(ruling, maybe_if(!change || (change & ~IBV_REREG_MR_FLAGS_SUPPORTED)), "change");
	bfj_rule(ruling, maybe_if(mr->has_windows || mr->doubtful), "in_use");
	if (change & IBV_REREG_MR_CHANGE_ACCESS)
		rule_on_access(judge, ruling);
	else
		bfj_rule(ruling, maybe_if(ARGUMENT(judge, ACCESS)), "access");
	if (change & IBV_REREG_MR_CHANGE_TRANSLATION)
		bfj_rule_on_size(judge, ruling, BF_F_LEN, BF_F_MAX_MR_SIZE, MODEST_BYTES);
	/* Some kernels can change only the PD and the rights. */
	bfj_rule(ruling,
		 maybe_if((change & IBV_REREG_MR_CHANGE_TRANSLATION) &&
			  judge->profile->rereg_keeps_translation),
		 "translation");
}

void bfj_rereg_mr(struct bf_judge *judge, const struct bf_record *result)
{
	struct region *mr = bfj_argument(judge, BF_F_TARGET, BF_KIND_MR);
	uint64_t change = ARGUMENT(judge, CHANGE);
	struct ruling ruling = { 0 };
	bool succeeded;

	if (!mr)
		return;
	rule_on_rereg(judge, mr, &ruling);
	succeeded = bfj_check_result(judge, result, &ruling);
	if (!succeeded && (int64_t)bf_get(result, BF_F_RETURNED) == IBV_REREG_MR_ERR_INPUT)
		return;
	/* The key is dead for a moment, so whatever is in flight through it may fail. */
	if (bfj_in_use(judge, &mr->object.usage) || !succeeded || ruling.refused == SURELY)
		mr->doubtful = true;
	bfj_change_region(judge, mr, NULL);
	if (!succeeded)
		return;
	if (change & IBV_REREG_MR_CHANGE_PD) {
		bfj_release_parents(&mr->object);
		bfj_set_domain(&mr->object, bfj_argument(judge, BF_F_PD, BF_KIND_PD), SURELY);
	}
	if (change & IBV_REREG_MR_CHANGE_ACCESS)
		set_access(judge, mr);
	if (change & IBV_REREG_MR_CHANGE_TRANSLATION)
		set_range(mr, ARGUMENT(judge, ADDRESS), ARGUMENT(judge, ADDRESS),
			  ARGUMENT(judge, LEN));
	take_keys(judge, mr, result);
}

void bfj_alloc_mw(struct bf_judge *judge, const struct bf_record *result)
{
	uint64_t type = ARGUMENT(judge, MW_TYPE);
	struct ruling ruling = { 0 };
	struct region *window;

	bfj_rule(&ruling, surely_if(type != IBV_MW_TYPE_1 && type != IBV_MW_TYPE_2), "mw_type");
	if (!bfj_check_result(judge, result, &ruling))
		return;
	window = bfj_create(judge, BF_KIND_MW, sizeof(*window), SURELY);
	window->window_type = type;
	window->doubtful = ruling.refused == SURELY;
	take_keys(judge, window, result);
}

void bfj_create_mkey(struct bf_judge *judge, const struct bf_record *result)
{
	uint64_t flags = ARGUMENT(judge, MKEY_FLAGS), entries = ARGUMENT(judge, MAX_ENTRIES);
	uint64_t known = MLX5DV_MKEY_INIT_ATTR_FLAGS_INDIRECT;
	struct ruling ruling = { 0 };
	struct region *mkey;

	if (DEVICE_HAS(judge, SIGNATURE))
		known |= MLX5DV_MKEY_INIT_ATTR_FLAGS_BLOCK_SIGNATURE;
	bfj_rule(&ruling,
		 maybe_if(!(flags & MLX5DV_MKEY_INIT_ATTR_FLAGS_INDIRECT) || (flags & ~known)),
		 "mkey_flags");
	bfj_rule(&ruling, maybe_if(!entries || entries > MODEST_ENTRIES), "max_entries");
	if (!bfj_check_result(judge, result, &ruling))
		return;
	mkey = bfj_create(judge, BF_KIND_MKEY, sizeof(*mkey), MAYBE);
	mkey->mkey_flags = flags;
	mkey->max_entries = bfj_check_cap(judge, result, BF_F_MAX_ENTRIES);
	take_keys(judge, mkey, result);
}
