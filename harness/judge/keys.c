/* The requests that change keys: binds, invalidations and the configuration of mkeys. */
#include "harness/judge/parts.h"

#define MKEY_REMOTE_INVALIDATE (1 << 4) /* the flag is newer than the oldest mlx5dv.h */

enum odds bfj_bind_fault(struct bf_judge *judge, const struct request *request,
			 struct request *user)
{
	struct region *window = request->region, *mr = request->mr;
	const struct object *domain = request->qp->object.domain;
	uint64_t offset = request->remote - mr->start;

	bfj_note_usage(judge, &window->object.usage, user);
	bfj_note_usage(judge, &mr->object.usage, user);
	if (!window->object.alive || window->object.domain != domain)
		return SURELY;
	if (bfj_is_doubtful(window, user) || bfj_is_doubtful(mr, user) ||
	    (request->access & ~REMOTE_RIGHTS))
		return MAYBE;
	if (!request->length)
		return maybe_if(window->window_type != IBV_MW_TYPE_1 || !mr->object.alive ||
				mr->object.domain != domain || !(mr->access & IBV_ACCESS_MW_BIND));
	return surely_if(
		!mr->object.alive || mr->object.domain != domain ||
		!(mr->access & IBV_ACCESS_MW_BIND) ||
		((request->access & WRITING_RIGHTS) && !(mr->access & IBV_ACCESS_LOCAL_WRITE)) ||
		offset > mr->length || request->length > mr->length - offset ||
		(window->window_type == IBV_MW_TYPE_2 && window->valid));
}

static enum odds invalidate_fault(struct bf_judge *judge, struct request *request,
				  const struct qp *at)
{
	struct region *region =
		bfj_find_key(judge, request, at->object.side, request->invalidate, true);
	bool remote = needs_peer(request);

	request->region = region;
	if (!region)
		return SURELY;
	/* An XRC target has no PD of its own, and a plain MR is one that some devices invalidate.
	 */
	if (bfj_is_doubtful(region, request) || !at->object.domain)
		return MAYBE;
	if (!region->valid && region->object.domain == at->object.domain)
		return MAYBE;
	if (region->object.domain != at->object.domain || region->rkey != request->invalidate ||
	    region->window_type == IBV_MW_TYPE_1)
		return SURELY;
	if (region->object.kind == BF_KIND_MR)
		return MAYBE;
	if (region->object.kind == BF_KIND_MKEY)
		return maybe_if(remote && !(region->mkey_flags & MKEY_REMOTE_INVALIDATE));
	if (region->bound_through != at)
		return remote ? SURELY : MAYBE;
	return NEVER;
}

/* A device may check a layout when it is set, or only when it is used. */
static enum odds configure_fault(struct bf_judge *judge, struct request *request)
{
	const struct mkey_change *change = request->change;
	const struct layout *layout = &change->layout;
	struct region *mkey = request->region;
	struct reach reach = { request, request->qp, mkey->object.domain, mkey->object.side,
			       .rights = request->access & IBV_ACCESS_LOCAL_WRITE };
	struct place *place = &judge->places[PLACE_SPARE];

	bfj_note_usage(judge, &mkey->object.usage, request);
	if (!mkey->object.alive)
		return SURELY;
	if (mkey->object.domain != request->qp->object.domain ||
	    ((request->access & WRITING_RIGHTS) && !(request->access & IBV_ACCESS_LOCAL_WRITE)))
		return MAYBE;
	if (change->keeps_layout)
		return maybe_if(!mkey->valid || bfj_is_doubtful(mkey, request));
	if (!layout->round_length || !layout->rounds ||
	    layout->count + change->interleaved > mkey->max_entries)
		return MAYBE;
	for (size_t i = 0; i < layout->count; i++)
		if (!layout->entries[i].length)
			return MAYBE;
	bfj_resolve(judge, &reach, layout->entries, layout->count, UINT64_MAX, place);
	return maybe_if(place->faulty);
}

enum odds bfj_key_fault(struct bf_judge *judge, struct request *request, const struct qp *at)
{
	const struct region *region = request->region;
	struct region *earlier = request->region;
	enum odds odds;

	assert(region || (request->action != ACTION_BIND && request->action != ACTION_MKEY));

	/* Run again, it would stumble over its own effect. */
	if (request->ran && region && region->changer == request) {
		if (request->mr && request->mr->changed_at > request->ran_at)
			request->key_fault = MAYBE;
		return request->key_fault;
	}
	if (request->action == ACTION_BIND)
		odds = bfj_bind_fault(judge, request, request);
	else if (request->action == ACTION_MKEY)
		odds = configure_fault(judge, request);
	else
		odds = invalidate_fault(judge, request, at);
	if (!request->region)
		request->region = earlier;
	request->key_fault = odds;
	return odds;
}

static void widen_hull(struct region *region, struct region *inner)
{
	if (!inner || inner->low >= inner->high)
		return;
	inner->has_windows = true;
	region->low = region->high ? BF_MIN(region->low, inner->low) : inner->low;
	region->high = BF_MAX(region->high, inner->high);
}

static void bind(struct bf_judge *judge, struct request *request)
{
	struct region *window = request->region;

	window->valid = request->length != 0;
	window->rkey = request->rkey;
	window->access = request->access;
	window->mr = request->mr;
	window->start = window->address = request->remote;
	window->length = request->length;
	if (window->window_type == IBV_MW_TYPE_2) {
		window->bound_through = request->qp;
		window->bound_resets = request->qp->resets;
		request->qp->has_windows = true;
	}
	widen_hull(window, request->mr);
	bfj_publish_key(judge, window, request->rkey, true);
}

static void configure(struct bf_judge *judge, struct request *request, enum odds odds)
{
	const struct mkey_change *change = request->change;
	struct region *mkey = request->region;

	if (is_signed(&change->signature) || change->resets_signature) {
		mkey->signature = change->signature;
		mkey->signature_doubtful = odds != SURELY;
		mkey->library_doubtful = false;
		mkey->transfers = 0;
	} else if (mkey->library_doubtful ||
		   (is_signed(&mkey->signature) && (!mkey->valid || !change->keeps_layout))) {
		/* The signature that it keeps was made for another layout. */
		mkey->signature_doubtful = true;
	}
	if (mkey->awaited_change == change && odds == SURELY)
		mkey->awaited_change = NULL;
	if (mkey->error_odds)
		mkey->error_odds = MAYBE;
	mkey->valid = true;
	mkey->access = request->access;
	if (change->keeps_layout)
		return;
	mkey->layout = change->layout;
	if (__builtin_mul_overflow(change->layout.round_length, change->layout.rounds,
				   &mkey->length))
		mkey->length = UINT64_MAX;
	for (size_t i = 0; i < mkey->layout.count; i++)
		widen_hull(mkey, bfj_find_key(judge, NULL, mkey->object.side,
					      mkey->layout.entries[i].key, false));
}

void bfj_change_key(struct bf_judge *judge, struct request *request, enum odds odds)
{
	struct region *region = request->region;
	const struct request *rival;

	if (!odds || !region || (request->ran && region->doubtful && region->changer == request))
		return;
	rival = region->changer;
	if (rival && !rival->confirmed && rival->qp != request->qp)
		odds = MAYBE;
	if (request->ran && request->delivery) {
		/* It has been entered before, and may since have been overwritten. */
		if (!region->doubtful)
			bfj_disturb(judge, &region->object.usage);
		region->doubtful = true;
		return;
	}
	bfj_change_region(judge, region, request);
	region->doubtful = odds != SURELY;
	if (request->action == ACTION_BIND)
		bind(judge, request);
	else if (request->action == ACTION_MKEY)
		configure(judge, request, odds);
	else
		region->valid = false;
}
