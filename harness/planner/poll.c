/* The statements that wait for completions or their events. */
#include <errno.h>

#include "harness/planner/context.h"
#include "harness/planner/preconditions.h"
#include "harness/planner/unknown.h"
#include "harness/planner/wait.h"

int plan_poll(struct bf_planner *p, struct bf_record *call)
{
	struct object *cq = OBJECT(p, call, TARGET);
	struct wait wait = { .goal = GOAL_COMPLETIONS, .id = cq->id };
	uint32_t first = cq->cq.completions, wanted = GET(call, COUNT);
	bool progress = false;

	if (cq->cq.session != SESSION_NONE)
		return plan_skip(p, DEADLOCK);
	while (cq->cq.completions - first < wanted && plan_wait(p, &wait, progress))
		progress = plan_drain(p, cq, wanted - (cq->cq.completions - first));
	if (cq->cq.completions - first < wanted)
		plan_record_settled(p, &wait);
	bf_record_init(&p->calls.reply, BF_RECORD_RETURN, BF_OP_POLL);
	SET(&p->calls.reply, COUNT, cq->cq.completions - first);
	return 0;
}

int plan_start_poll(struct bf_planner *p, struct bf_record *call)
{
	struct object *cq = OBJECT(p, call, TARGET);
	struct wait wait = { .goal = GOAL_COMPLETIONS, .id = cq->id };
	int result = ENOENT;

	if (!cq->cq.extended || cq->cq.session != SESSION_NONE)
		return plan_skip(p, "a session needs an extended CQ that is in none");
	if (p->threads.current && p->calls.router && bf_router_makes_call(p->calls.router, call))
		return plan_skip(p, "the second host has one thread, which a session would block");
	if (GET(call, UNKNOWN))
		return plan_skip(p, plan_unknown_obstacle(p, call)) ?: plan_start_oddly(p, cq);
	while (result == ENOENT && plan_wait(p, &wait, false))
		result = plan_advance(p, cq, BF_OP_START_POLL, true);
	if (result == ENOENT)
		plan_record_settled(p, &wait);
	return result;
}

/* After an ibv_next_poll that finds nothing the session must end, so it is tried only once. */
int plan_next_poll(struct bf_planner *p, struct bf_record *call)
{
	struct object *cq = OBJECT(p, call, TARGET);
	struct wait wait = { .goal = GOAL_EVENTS };

	if (cq->cq.session != SESSION_OPEN)
		return plan_skip(p, "the CQ has no open session");
	for (bool progress = false; plan_wait(p, &wait, progress);)
		progress = plan_ask(p, BF_RECORD_GET_EVENTS);
	return plan_advance(p, cq, BF_OP_NEXT_POLL, false);
}

int plan_end_poll(struct bf_planner *p, struct bf_record *call)
{
	struct object *cq = OBJECT(p, call, TARGET);

	if (cq->cq.session == SESSION_NONE)
		return plan_skip(p, "the CQ has no open session");
	return plan_end_session(p, cq);
}

int plan_get_cq_event(struct bf_planner *p, struct bf_record *call)
{
	struct wait wait = { .goal = GOAL_NOTIFICATION, .id = GET(call, TARGET) };
	struct bf_record peek, reply;
	struct object *cq;
	int result;

	bf_record_init(&peek, BF_RECORD_PEEK, 0);
	SET(&peek, TARGET, wait.id);
	while (plan_wait(p, &wait, false)) {
		plan_control(p, &peek, &reply);
		if (GET(&reply, COUNT))
			break;
	}
	if (!plan_enter(p, call))
		return SKIPPED;
	result = plan_submit(p, call, NULL);
	cq = OBJECT(p, &p->calls.reply, CQ);
	if (cq) {
		cq->cq.notifications++;
		cq->cq.unacknowledged += HAS(call, ACK) && !GET(call, ACK);
	} else if (result && wait.late) {
		SET(&p->calls.reply, LATE, true);
	}
	plan_record(p, &p->calls.reply);
	return result;
}
