#include "harness/judge/objects/schedule.h"

#include "harness/judge/objects/objects.h"

/* Only RC is sure to wait for a page. The current call is the one that creates the QP. */
static uint32_t paging_of_qp(const struct objects *objects)
{
	uint32_t paging = bf_get(&objects->base->device->limits, BF_F_ODP_RC);

	if (ARGUMENT(objects, TYPE) != BF_QP_RC)
		return 0;
	if (GIVEN(objects, SRQ) && !(paging & IBV_ODP_SUPPORT_SRQ_RECV))
		return paging & ~IBV_ODP_SUPPORT_RECV;
	return paging;
}

void bfj_add_stream(struct objects *objects, struct stream *stream)
{
	stream->paging = paging_of_qp(objects);
	stream->next = objects->streams;
	objects->streams = stream;
}

void bfj_restart_stream(struct stream *stream)
{
	stream->first_position = stream->total;
	stream->resets++;
}

bool bfj_in_use(const struct objects *objects, const struct usage *usage)
{
	return usage->last && usage->epoch == objects->epoch &&
	       (usage->shared || !usage->last->confirmed);
}

void bfj_note_usage(struct objects *objects, struct usage *usage, struct progress *user)
{
	if (!user)
		return;
	if (!bfj_in_use(objects, usage)) {
		*usage = (struct usage){ user, objects->epoch, false };
		return;
	}
	usage->shared |= usage->last->stream != user->stream;
	if (user->position >= usage->last->position)
		usage->last = user;
}

static void activate(struct objects *objects, struct stream *stream, bool dirty)
{
	if (!stream->unconfirmed)
		return;
	stream->dirty |= dirty;
	if (!stream->active)
		APPEND(objects->active) = stream;
	stream->active = true;
}

static void activate_users(struct objects *objects, const struct usage *usage, bool dirty)
{
	if (!bfj_in_use(objects, usage))
		return;
	if (!usage->shared) {
		activate(objects, usage->last->stream, dirty);
		return;
	}
	for (struct stream *stream = objects->streams; stream; stream = stream->next) {
		objects->visits++;
		if (dirty || stream->queued)
			activate(objects, stream, dirty);
	}
}

void bfj_rerun_stream(struct objects *objects, struct stream *stream)
{
	activate(objects, stream, true);
}

void bfj_rerun_users(struct objects *objects, const struct usage *usage)
{
	activate_users(objects, usage, true);
}

void bfj_wake(struct objects *objects, const struct usage *usage)
{
	activate_users(objects, usage, false);
}

void bfj_schedule(struct objects *objects, struct stream *stream, struct progress *progress)
{
	*progress =
		(struct progress){ stream, .predecessor = stream->last, .position = stream->total++,
				   .waited = stream->queued && stream->queued->waited };
	if (stream->last)
		stream->last->successor = progress;
	stream->last = progress;
	if (!stream->unconfirmed)
		stream->unconfirmed = progress;
	if (!stream->queued)
		stream->queued = progress;
	objects->unconfirmed++;
	activate(objects, stream, false);
}

void bfj_confirm_next(struct objects *objects, struct stream *stream)
{
	struct progress *progress = stream->unconfirmed;

	progress->confirmed = true;
	if (stream->queued == progress)
		stream->queued = progress->successor;
	stream->unconfirmed = progress->successor;
	if (!--objects->unconfirmed)
		objects->epoch++;
}

struct stream *bfj_next_stream(struct objects *objects, bool *dirty)
{
	struct stream *stream;

	if (!objects->active.count)
		return NULL;
	stream = objects->active.items[--objects->active.count];
	*dirty = stream->dirty;
	stream->active = stream->dirty = false;
	return stream;
}
