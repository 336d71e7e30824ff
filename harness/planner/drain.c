/* Polls CQs, in one call or step by step. A poll is recorded only once it has found something. */
#include <errno.h>

#include "harness/planner/context.h"
#include "harness/planner/wait.h"

#define MOST_POLLED_AHEAD 32

static bool announce(struct bf_planner *p, enum bf_op op, const struct object *cq)
{
	struct bf_record *call = &p->calls.poll;

	bf_record_init(call, BF_RECORD_CALL, op);
	SET(call, TARGET, cq->id);
	if (cq->cq.empty_at == p->calls.changes && bf_link_drives_device(p->link) &&
	    !p->threads.current)
		SET(call, WAS_EMPTY, true);
	if (!plan_announce(p, call))
		return false;
	p->calls.breadcrumb->poll = op;
	p->calls.breadcrumb->polled_cq = cq->id;
	p->calls.poll_is_unrecorded = true;
	return true;
}

static void record_poll(struct bf_planner *p)
{
	if (p->calls.poll_is_unrecorded)
		plan_record(p, &p->calls.poll);
	plan_record(p, &p->calls.reply);
}

static int take_step(struct bf_planner *p, struct object *cq, bool quietly)
{
	enum bf_op op = p->calls.poll.op;
	int result = plan_submit(p, &p->calls.poll, NULL);

	if (result != ENOENT || !quietly || HAS(&p->calls.reply, LOCK))
		record_poll(p);
	/* With MLX5_SINGLE_THREADED, libmlx5 has a flag in place of the lock, and aborts on it. */
	if (op == BF_OP_START_POLL)
		cq->cq.session_locks =
			HAS(&p->calls.reply, LOCK) || !(cq->cq.flags & BF_CQ_SINGLE_THREADED);
	if (!result || op == BF_OP_NEXT_POLL) {
		cq->cq.session = result ? SESSION_FAILED : SESSION_OPEN;
		cq->cq.session_thread = p->threads.current;
	}
	cq->cq.empty_at = result == ENOENT ? p->calls.changes : 0;
	cq->cq.errors += result && result != ENOENT && !GET(&p->calls.poll, UNKNOWN);
	return result;
}

int plan_advance(struct bf_planner *p, struct object *cq, enum bf_op op, bool quietly)
{
	return announce(p, op, cq) ? take_step(p, cq, quietly) : SKIPPED;
}

int plan_start_oddly(struct bf_planner *p, struct object *cq)
{
	if (!announce(p, BF_OP_START_POLL, cq))
		return SKIPPED;
	SET(&p->calls.poll, UNKNOWN, BF_UNKNOWN_COMP_MASK);
	return take_step(p, cq, false);
}

int plan_end_session(struct bf_planner *p, struct object *cq)
{
	struct bf_record call;

	bf_record_init(&call, BF_RECORD_CALL, BF_OP_END_POLL);
	SET(&call, TARGET, cq->id);
	if (plan_call(p, &call) == SKIPPED)
		return SKIPPED;
	cq->cq.session = SESSION_NONE;
	return 0;
}

/* Each of these two returns whether the CQ may hold more. */

static bool poll_extended(struct bf_planner *p, struct object *cq, uint32_t most)
{
	int result = plan_advance(p, cq, BF_OP_START_POLL, true);

	while (!result && --most && !p->run.abandoned)
		result = plan_advance(p, cq, BF_OP_NEXT_POLL, false);
	if (cq->cq.session != SESSION_NONE)
		plan_end_session(p, cq);
	if (result == SKIPPED)
		plan_abandon(p, p->run.skip_reason);
	return result != ENOENT;
}

static bool poll_plain(struct bf_planner *p, struct object *cq, uint32_t most)
{
	int64_t count;

	if (!announce(p, BF_OP_POLL, cq))
		return false;
	SET(&p->calls.poll, COUNT, most);
	plan_submit(p, &p->calls.poll, NULL);
	count = GET(&p->calls.reply, RETURNED);
	if (count || HAS(&p->calls.reply, LOCK))
		record_poll(p);
	cq->cq.empty_at = count ? 0 : p->calls.changes;
	cq->cq.errors += count < 0;
	/* libefa hides an error behind a short count, so only an empty poll ends the drain. */
	return count;
}

/* An error can stand for one entry that belongs to no QP. */
static bool fails_without_end(const struct bf_planner *p, const struct object *cq)
{
	return cq->cq.errors >= p->requests.count + SPARE_COMPLETIONS;
}

bool plan_drain(struct bf_planner *p, struct object *cq, uint32_t most)
{
	uint32_t first = cq->cq.completions, errors = cq->cq.errors;
	bool more = true;

	while (more && cq->cq.completions - first < most && !p->run.abandoned &&
	       !fails_without_end(p, cq)) {
		uint32_t wanted = BF_MIN(most - (cq->cq.completions - first), BF_POLL_AT_ONCE);

		more = cq->cq.extended ? poll_extended(p, cq, wanted) : poll_plain(p, cq, wanted);
	}
	return cq->cq.completions != first || cq->cq.errors != errors;
}

/* A thread has no right to a CQ that its statements have not claimed. */
static bool may_poll(const struct bf_planner *p, const struct object *cq)
{
	return !p->threads.current ||
	       ((cq->users & BF_BIT(p->threads.current - 1)) && cq->cq.session == SESSION_NONE);
}

static bool is_polled_ahead(const struct bf_planner *p, const struct object *cq)
{
	return !cq->cq.extended && !fails_without_end(p, cq) && plan_may_send_ahead(p, cq);
}

/* A second host gets its events, and polls each CQ twice, in one round trip. */
static bool take_ahead(struct bf_planner *p, struct object **cqs, size_t count)
{
	struct bf_record call;
	size_t full = 0;
	bool progress;

	bf_record_init(&call, BF_RECORD_GET_EVENTS, 0);
	bf_router_send_ahead(p->calls.router, &call);
	bf_record_init(&call, BF_RECORD_CALL, BF_OP_POLL);
	SET(&call, COUNT, BF_POLL_AT_ONCE);
	for (size_t i = 0; i < 2 * count; i++) {
		SET(&call, TARGET, cqs[i / 2]->id);
		bf_router_send_ahead(p->calls.router, &call);
	}
	progress = plan_ask(p, BF_RECORD_GET_EVENTS);
	for (size_t i = 0; i < count; i++) {
		progress |= poll_plain(p, cqs[i], BF_POLL_AT_ONCE);
		if (poll_plain(p, cqs[i], BF_POLL_AT_ONCE))
			cqs[full++] = cqs[i];
	}
	for (size_t i = 0; i < full; i++)
		plan_drain(p, cqs[i], UINT32_MAX);
	return progress || full;
}

/*
 * A second host's CQs come last. What a request has left there, such as a signature error that the
 * library keeps to itself, is then seen in the turn in which the request completes.
 */
bool plan_take_everything(struct bf_planner *p)
{
	struct object *ahead[MOST_POLLED_AHEAD], *cq;
	size_t count = 0, passed = 0;
	bool progress;

	TAILQ_FOREACH(cq, LIVING(p, BF_KIND_CQ), living)
		if (p->calls.router && count < MOST_POLLED_AHEAD && is_polled_ahead(p, cq))
			ahead[count++] = cq;
	progress = !count && plan_ask(p, BF_RECORD_GET_EVENTS);
	TAILQ_FOREACH(cq, LIVING(p, BF_KIND_CQ), living) {
		if (passed < count && cq == ahead[passed])
			passed++;
		else
			progress |= may_poll(p, cq) && plan_drain(p, cq, UINT32_MAX);
	}
	return (count && take_ahead(p, ahead, count)) || progress;
}

struct object *plan_own_session(struct bf_planner *p)
{
	struct object *cq;

	TAILQ_FOREACH(cq, LIVING(p, BF_KIND_CQ), living)
		if (cq->cq.session != SESSION_NONE && cq->cq.session_thread == p->threads.current)
			return cq;
	return NULL;
}

void plan_end_sessions(struct bf_planner *p)
{
	struct object *cq;

	TAILQ_FOREACH(cq, LIVING(p, BF_KIND_CQ), living)
		if (cq->cq.session != SESSION_NONE)
			plan_end_session(p, cq);
}
