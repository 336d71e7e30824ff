/* What comes through the channels of DevX: asynchronous answers, and the events of its queues. */
#include <errno.h>

#include "harness/judge/calls/devx.h"
#include "harness/trace/devx.h"

#define QUEUE_EVENTS (ERROR_EVENTS | EVENT(COMM_EST) | EVENT(CQ_ERR))
#define MOST_PROMISES 1024 /* that are looked through, which keeps the judge's time linear */

/* An asynchronous query that has not been answered, or a subscription. */
struct promise {
	struct promise *next;
	uint64_t cookie;
	uint32_t bytes;	   /* of the answer or the event, with its cookie */
	bool is_faultless; /* the query must succeed */
	const struct object *queue;
	uint32_t events;
	uint32_t earlier; /* the events that the queue may have had before the subscription */
	bool by_eventfd, is_kept;
};

static struct promise *add_promise(struct calls *calls, struct devx_object *channel)
{
	struct promise *promise = bfj_arena_zeroed(&calls->base->arena, sizeof(*promise));

	promise->cookie = ARGUMENT(calls, DEVX_COOKIE);
	promise->next = channel->promises;
	channel->promises = promise;
	channel->object.tainted |= ++channel->entries > MOST_PROMISES;
	return promise;
}

void bfj_promise_answer(struct calls *calls, const struct call *call)
{
	struct devx_object *channel = bfj_argument(calls->objects, BF_F_CMD_COMP, BF_KIND_DEVX);
	struct promise *promise;

	if (!channel || !call->succeeded)
		return;
	promise = add_promise(calls, channel);
	promise->bytes = BF_DEVX_COOKIE + bf_devx_command(&calls->base->call).out_len;
	promise->is_faultless = !call->ruling.refused;
	calls->objects->devx_answer_bytes += promise->bytes;
}

void bfj_rule_on_subscribe(struct calls *calls, struct call *call)
{
	uint64_t events = ARGUMENT(calls, DEVX_EVENTS);

	bfj_must_refuse(call, events & BF_BIT(BF_DEVX_INVALID_EVENT), "invalid_event");
	bfj_may_refuse(call,
		       !events || (events &
				   ~(GIVEN(calls, DEVX_QUEUE) ? QUEUE_EVENTS : EVENT(PORT_ACTIVE))),
		       "events");
	bfj_may_lack_devx(calls, call, NULL);
}

void bfj_subscribe(struct calls *calls, struct call *call)
{
	struct devx_object *channel = call->target;
	struct promise *promise = add_promise(calls, channel);

	promise->queue = bfj_argument(calls->objects, BF_F_DEVX_QUEUE, BF_KIND_QP | BF_KIND_CQ);
	promise->events = ARGUMENT(calls, DEVX_EVENTS);
	promise->earlier = promise->queue ? promise->queue->events_ever : 0;
	promise->by_eventfd = ARGUMENT(calls, BY_EVENTFD);
	promise->bytes =
		BF_DEVX_COOKIE + (channel->what == BF_DEVX_COOKIE_CHANNEL ? 0 : BF_DEVX_EVENT);
}

/* Whether the answer, or an event of the subscription, is in the channel. */
static enum certainty has_come(const struct calls *calls, const struct promise *promise)
{
	const struct object *queue = promise->queue;
	uint32_t due;

	if (!promise->events)
		return surely_if(promise->is_faultless) ?: MAYBE;
	/* The overrun of a CQ stops its QPs, and then their peers, with events of its own. */
	if (!queue || queue->tainted || queue->undefined || calls->queues->overrun_cqs)
		return MAYBE;
	due = queue->hidden_events_due;
	/* An error raises any one of its events, and a card may raise it late. */
	if (due && !(event_family(due) & (promise->earlier | ~promise->events)) && queue->alive &&
	    !promise->is_kept && !calls->objects->unconfirmed && DEVICE_HAS(calls, VIRTUAL))
		return SURELY;
	return maybe_if(promise->events & queue->events_ever);
}

static bool is_cmd_comp(const struct devx_object *channel)
{
	return channel->what == BF_DEVX_CMD_COMP;
}

void bfj_rule_on_read_devx(struct calls *calls, struct call *call)
{
	const struct devx_object *channel = call->target;
	uint64_t room = ARGUMENT(calls, OUT_LEN);
	enum certainty waiting = NEVER;
	bool fits_any = false, fits_all = true;

	if (channel->object.tainted)
		return;
	for (const struct promise *promise = channel->promises; promise; promise = promise->next) {
		enum certainty here = promise->by_eventfd ? NEVER : has_come(calls, promise);

		if (!is_cmd_comp(channel) && !promise->events)
			continue;
		waiting = BF_MAX(waiting, here);
		fits_any |= here && promise->bytes <= room;
		fits_all &= !here || promise->bytes <= room;
	}
	bfj_must_refuse(call, !waiting, "empty");
	if (!waiting)
		bfj_require_errno(calls, call, EAGAIN);
	bfj_must_refuse(call, !fits_any, "out_len");
	bfj_may_refuse(call, !fits_all, "out_len");
	bfj_may_refuse(call, waiting != SURELY, "empty");
	call->ruling.fault = call->ruling.fault ?: bfj_word(bf_words_devx_object, channel->what);
}

static void check_eventfd(struct calls *calls, const struct call *call, struct devx_object *channel)
{
	uint64_t signals = bf_get(call->result, BF_F_EVENTFD_COUNT);
	enum certainty signalled = NEVER;

	for (struct promise *promise = channel->promises; promise; promise = promise->next) {
		if (!promise->by_eventfd)
			continue;
		signalled = BF_MAX(signalled, has_come(calls, promise));
		promise->is_kept |= signals;
	}
	bfj_require_field(calls, call, BF_F_EVENTFD_COUNT, signalled != surely_if(!signals),
			  signals ? "extra" : "missing");
}

/* Of the promises with the cookie, the oldest that fits what came, or else the oldest. */
static struct promise **find_promise(const struct calls *calls, const struct bf_record *result,
				     struct devx_object *channel)
{
	uint64_t event = bf_get(result, BF_F_DEVX_EVENTS);
	struct promise **best = NULL;
	bool best_fits = false;

	for (struct promise **at = &channel->promises; *at; at = &(*at)->next) {
		struct promise *promise = *at;
		bool fits = promise->bytes == bf_get(result, BF_F_ANSWER_LEN) &&
			    !(event & ~promise->events) &&
			    !(promise->is_faultless && bf_get(result, BF_F_FIRMWARE_STATUS));

		if (promise->cookie != bf_get(result, BF_F_DEVX_COOKIE) || promise->by_eventfd ||
		    !has_come(calls, promise))
			continue;
		promise->is_kept = true;
		if (fits || !best_fits) {
			best = at;
			best_fits = fits;
		}
	}
	return best;
}

void bfj_read_devx(struct calls *calls, struct call *call)
{
	struct devx_object *channel = call->target;
	struct promise **at;

	if (channel->object.tainted)
		return;
	check_eventfd(calls, call, channel);
	if (!call->succeeded || call->ruling.refused == SURELY)
		return;
	at = find_promise(calls, call->result, channel);
	bfj_require_field(calls, call, BF_F_DEVX_COOKIE, at, "unknown");
	if (!at) {
		channel->object.tainted = true;
		return;
	}
	if ((*at)->is_faultless || !is_cmd_comp(channel)) {
		bfj_check_answer(calls, call, BF_F_ANSWER_LEN, (*at)->bytes);
		bfj_check_answer(calls, call, BF_F_FIRMWARE_STATUS, 0);
	}
	bfj_require_field(calls, call, BF_F_DEVX_EVENTS,
			  bf_get(call->result, BF_F_DEVX_EVENTS) & (*at)->events, "unwanted");
	if (is_cmd_comp(channel)) {
		*at = (*at)->next;
		channel->entries--;
	}
}
