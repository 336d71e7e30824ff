/* The requests that change keys: binds, invalidations and the configuration of mkeys. */
#include "harness/judge/transport/attempt.h"

void bfj_change_region(struct transport *transport, struct region *region, struct request *request)
{
	const struct usage *usage = &region->object.usage;
	bool is_fenced = request && ((request->flags & IBV_SEND_FENCE) || needs_peer(request));

	if (!is_fenced || usage->shared || !usage->last ||
	    usage->last->stream != &request->qp->stream)
		bfj_rerun_users(transport->objects, usage);
	region->changed_at = transport->base->now;
	region->changer = request ? &request->progress : NULL;
	bfj_doubt_mixed_queues(transport->queues, region);
}

enum certainty bfj_bind_fault(struct transport *transport, const struct request *request,
			      struct progress *user)
{
	struct region *window = request->region, *mr = request->mr;
	const struct object *domain = request->qp->object.domain;
	uint64_t offset = request->remote - mr->start;
	bool is_bad_mr = !mr->object.alive || mr->object.domain != domain;
	bool is_taken = window->window_type == IBV_MW_TYPE_2 && window->valid;
	bool may_bind = mr->access & IBV_ACCESS_MW_BIND;
	bool lacks_rights = !may_bind || ((request->access & WRITING_RIGHTS) &&
					  !(mr->access & IBV_ACCESS_LOCAL_WRITE));
	uint32_t *also = &operation_of(request)->key_also;

	*also = lacks_rights || mr->doubtful ? ALSO(transport, BIND_WITHOUT_RIGHTS) : 0;
	bfj_note_usage(transport->objects, &window->object.usage, user);
	bfj_note_usage(transport->objects, &mr->object.usage, user);
	if (!window->object.alive || window->object.domain != domain)
		return SURELY;
	if (bfj_is_doubtful(window, user) || bfj_is_doubtful(mr, user) ||
	    (request->access & ~REMOTE_RIGHTS))
		return MAYBE;
	/* No page says that a window can be bound to these. */
	if (may_bind &&
	    (mr->backing || mr->object.is_imported || (mr->access & IBV_ACCESS_ON_DEMAND)))
		return MAYBE;
	if (!request->length)
		return maybe_if(window->window_type != IBV_MW_TYPE_1 || is_bad_mr || !may_bind);
	if (is_bad_mr || lacks_rights || is_taken)
		return SURELY;
	*also = ALSO(transport, BIND_BEYOND_MR);
	return surely_if(offset > mr->length || request->length > mr->length - offset);
}

static enum certainty invalidate_fault(struct transport *transport, struct request *request,
				       const struct qp *at)
{
	struct region *region = bfj_find_key(transport->objects, &request->progress,
					     at->object.side, request->invalidate, true);
	bool remote = needs_peer(request);

	operation_of(request)->key_also = 0;
	if (!region)
		return SURELY;
	operation_of(request)->region = region;
	/* An XRC target has no PD of its own, and some devices invalidate a plain MR. */
	if (bfj_is_doubtful(region, &request->progress) || !at->object.domain)
		return MAYBE;
	if (!region->valid && region->object.domain == at->object.domain)
		return MAYBE;
	if (region->object.domain != at->object.domain || region->rkey != request->invalidate ||
	    region->window_type == IBV_MW_TYPE_1)
		return SURELY;
	if (region->object.kind == BF_KIND_MR)
		return MAYBE;
	if (region->object.kind == BF_KIND_MKEY)
		return maybe_if(remote && !(region->mkey_flags & BF_MKEY_REMOTE_INVALIDATE));
	if (region->bound_through == &at->stream)
		return NEVER;
	operation_of(request)->key_also = ALSO(transport, FOREIGN_INVALIDATE);
	return SURELY;
}

/* A device may check a layout when it is set, or only when it is used. */
static enum certainty configure_fault(struct transport *transport, struct request *request)
{
	const struct mkey_change *change = request->change;
	const struct layout *layout = &change->layout;
	struct region *mkey = request->region;
	struct key_use use = { &request->progress, &request->qp->stream, mkey->object.domain,
			       mkey->object.side,
			       .rights = request->access & IBV_ACCESS_LOCAL_WRITE };
	struct place *place = &transport->memory->scratch;

	bfj_note_usage(transport->objects, &mkey->object.usage, &request->progress);
	if (!mkey->object.alive)
		return SURELY;
	if (mkey->object.domain != request->qp->object.domain ||
	    (change->keeps_access && (!mkey->valid || bfj_is_doubtful(mkey, &request->progress))) ||
	    ((request->access & WRITING_RIGHTS) && !(request->access & IBV_ACCESS_LOCAL_WRITE)))
		return MAYBE;
	if (change->keeps_layout)
		return maybe_if(!mkey->valid || bfj_is_doubtful(mkey, &request->progress));
	if (!layout->round_length || !layout->rounds ||
	    layout->count + change->interleaved > mkey->max_entries)
		return MAYBE;
	for (size_t i = 0; i < layout->count; i++)
		if (!layout->entries[i].length)
			return MAYBE;
	bfj_resolve(transport->objects, &use, layout->entries, layout->count, UINT64_MAX, place);
	return maybe_if(place->faulty);
}

enum certainty bfj_key_fault(struct transport *transport, struct request *request,
			     const struct qp *at)
{
	struct operation *operation = operation_of(request);
	struct region *region = operation->region;

	assert(region || (request->action != ACTION_BIND && request->action != ACTION_MKEY));

	/* Run again, it would be judged by its own effect. */
	if (request->progress.ran && region && region->changer == &request->progress) {
		if (request->mr && request->mr->changed_at > request->progress.ran_at)
			operation->key_fault = MAYBE;
		return operation->key_fault;
	}
	if (request->action == ACTION_BIND)
		operation->key_fault = bfj_bind_fault(transport, request, &request->progress);
	else if (request->action == ACTION_MKEY)
		operation->key_fault = configure_fault(transport, request);
	else
		operation->key_fault = invalidate_fault(transport, request, at);
	return operation->key_fault;
}

static void widen_bounds(struct region *region, struct region *inner)
{
	if (!inner || inner->low >= inner->high)
		return;
	inner->object.has_windows = true;
	region->low = region->high ? BF_MIN(region->low, inner->low) : inner->low;
	region->high = BF_MAX(region->high, inner->high);
}

/* Notes which MRs the window may have after this bind, whether or not that succeeds. */
static void confine(struct transport *transport, const struct request *request)
{
	struct region *window = request->region;
	bool is_known = !bfj_is_doubtful(window, NULL);
	struct region *old = is_known && !window->valid ? NULL : window->mr;

	if (is_known) {
		window->earlier_mr = NULL;
		window->unconfined = old && (window->access & ~REMOTE_RIGHTS);
	}
	if (!old)
		window->first_bound_at = transport->base->now;
	if (old && old != request->mr) {
		window->unconfined |= window->earlier_mr && window->earlier_mr != request->mr;
		window->earlier_mr = old;
	}
	window->unconfined |= (request->access & ~REMOTE_RIGHTS) != 0;
}

static void bind(struct transport *transport, struct request *request)
{
	struct region *window = request->region;

	window->valid = request->length != 0;
	window->rkey = request->rkey;
	window->access = request->access;
	window->mr = request->mr;
	window->start = window->address = request->remote;
	window->length = request->length;
	if (window->window_type == IBV_MW_TYPE_2) {
		window->bound_through = &request->qp->stream;
		window->bound_resets = request->qp->stream.resets;
		request->qp->object.has_windows = true;
	}
	widen_bounds(window, request->mr);
	bfj_publish_key(transport->objects, window, request->rkey, true);
}

static void configure(struct transport *transport, struct request *request,
		      enum certainty certainty)
{
	const struct mkey_change *change = request->change;
	struct region *mkey = request->region;

	if (change->sets_signature) {
		mkey->signature = change->signature;
		mkey->signature_doubtful = certainty != SURELY;
		mkey->library_doubtful = false;
		mkey->transfers = 0;
	} else if (mkey->library_doubtful ||
		   (is_signed(&mkey->signature) && (!mkey->valid || !change->keeps_layout))) {
		/* The signature that it keeps was made for another layout. */
		mkey->signature_doubtful = true;
	}
	if (mkey->awaited_change == change && certainty == SURELY)
		mkey->awaited_change = NULL;
	if (mkey->has_error)
		mkey->has_error = MAYBE;
	mkey->valid = true;
	if (!change->keeps_access)
		mkey->access = request->access;
	if (change->sets_key) {
		mkey->lkey = mkey->rkey = request->rkey;
		bfj_publish_key(transport->objects, mkey, request->rkey, false);
		bfj_publish_key(transport->objects, mkey, request->rkey, true);
	}
	if (change->keeps_layout)
		return;
	mkey->layout = change->layout;
	mkey->length = change->layout.length;
	for (size_t i = 0; i < mkey->layout.count; i++)
		widen_bounds(mkey, bfj_find_key(transport->objects, NULL, mkey->object.side,
						mkey->layout.entries[i].key, false));
}

static bool races_with(const struct progress *other, const struct request *request)
{
	return other && !other->confirmed && other->stream != &request->qp->stream;
}

void bfj_change_key(struct transport *transport, struct request *request, enum certainty certainty)
{
	struct region *region = operation_of(request)->region;

	if (!certainty || !region ||
	    (request->progress.ran && region->doubtful && region->changer == &request->progress))
		return;
	if (races_with(region->changer, request))
		region->rival = region->changer;
	if (races_with(region->rival, request))
		certainty = MAYBE;
	if (request->progress.ran && request->outcome.delivery) {
		/* It has been entered before, and may since have been overwritten. */
		if (!region->doubtful)
			bfj_rerun_users(transport->objects, &region->object.usage);
		region->doubtful = true;
		return;
	}
	if (request->action == ACTION_BIND)
		confine(transport, request);
	bfj_change_region(transport, region, request);
	region->doubtful = certainty != SURELY;
	if (request->action == ACTION_BIND)
		bind(transport, request);
	else if (request->action == ACTION_MKEY)
		configure(transport, request, certainty);
	else
		region->valid = false;
}
