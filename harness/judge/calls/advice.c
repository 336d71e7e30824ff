/* What ibv_advise_mr may return. It changes nothing that a program can see. */
#include "harness/judge/calls/rules.h"

#define MODEST_BYTES (16 << 20)

/* The kernel checks a range against whole pages. */
static void rule_on_range(struct calls *calls, struct call *call, const struct region *mr,
			  const struct bf_sge *sge)
{
	uint64_t end = bfj_end_of(sge->address, sge->length);
	uint64_t last = bfj_end_of(mr->start, mr->length);
	bool is_checked = (ARGUMENT(calls, ADVICE_FLAGS) & IBV_ADVISE_MR_FLAG_FLUSH) &&
			  sge->length && !(mr->access & IBV_ACCESS_HUGETLB);
	bool is_unmapped = mr->backing == BF_BACKING_UNMAPPED ||
			   (mr->backing == BF_BACKING_IMPLICIT && sge->address < BF_NEVER_MAPPED);

	bfj_must_refuse(call,
			is_checked && (bfj_end_of(sge->address, LARGEST_PAGE) < mr->start ||
				       end > bfj_end_of(last, LARGEST_PAGE)),
			"range");
	bfj_must_refuse(call,
			is_checked && is_unmapped &&
				ARGUMENT(calls, ADVICE) != IBV_ADVISE_MR_ADVICE_PREFETCH_NO_FAULT,
			"unmapped");
	bfj_may_refuse(call,
		       is_unmapped || sge->address < mr->start || end > last || !sge->length ||
			       sge->length > MODEST_BYTES,
		       "range");
}

static void rule_on_sge(struct calls *calls, struct call *call, const struct object *pd,
			const struct bf_sge *sge)
{
	const struct region *mr = bfj_find_key(calls->objects, NULL, pd->side, sge->key, false);

	/* The kernel pages a dma-buf in as it does an on-demand MR. */
	if (mr && (mr->doubtful || mr->backing == BF_BACKING_DMABUF)) {
		bfj_may_refuse(call, true, "lkey");
		return;
	}
	bfj_must_refuse(call, !mr || mr->object.kind != BF_KIND_MR, "lkey");
	if (!mr)
		return;
	bfj_must_refuse(call, !(mr->access & IBV_ACCESS_ON_DEMAND), "pinned");
	bfj_must_refuse(call, mr->object.domain != pd->domain, "pd");
	bfj_must_refuse(call,
			ARGUMENT(calls, ADVICE) == IBV_ADVISE_MR_ADVICE_PREFETCH_WRITE &&
				!(mr->access & (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND)),
			"rights");
	bfj_may_refuse(call,
		       ARGUMENT(calls, ADVICE) == IBV_ADVISE_MR_ADVICE_PREFETCH_WRITE &&
			       !(mr->access & IBV_ACCESS_LOCAL_WRITE),
		       "rights");
	rule_on_range(calls, call, mr, sge);
}

void bfj_rule_on_advise_mr(struct calls *calls, struct call *call)
{
	const struct object *pd = bfj_argument(calls->objects, BF_F_PD, BF_KIND_PD);
	const struct bf_record *record = &calls->base->call;

	bfj_must_refuse(call, ARGUMENT(calls, ADVICE) > IBV_ADVISE_MR_ADVICE_PREFETCH_NO_FAULT,
			"advice");
	bfj_must_refuse(call, (uint32_t)ARGUMENT(calls, ADVICE_FLAGS) & ~IBV_ADVISE_MR_FLAG_FLUSH,
			"advice_flags");
	bfj_may_refuse(call, !pd || !record->sge_count, "sges");
	for (size_t i = 0; pd && i < record->sge_count; i++)
		rule_on_sge(calls, call, pd, &record->sges[i]);
	bfj_rule_on_ioctl(calls, call);
	if (!DEVICE_HAS(calls, MLX5))
		bfj_may_lack(calls, call, NULL);
}
