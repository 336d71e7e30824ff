/* The statements that wait, and those that steer a virtual NIC. */
#include <errno.h>

#include "harness/planner/context.h"
#include "harness/planner/preconditions.h"
#include "harness/planner/resources.h"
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
	if (HAS(&p->calls.reply, CQ))
		OBJECT(p, &p->calls.reply, CQ)->cq.notifications++;
	else if (result && wait.late)
		SET(&p->calls.reply, LATE, true);
	plan_record(p, &p->calls.reply);
	return result;
}

static void query_states(struct bf_planner *p)
{
	struct bf_record call;
	struct object *qp;

	TAILQ_FOREACH(qp, LIVING(p, BF_KIND_QP), living) {
		if (qp->implicit)
			continue;
		bf_record_init(&call, BF_RECORD_CALL, BF_OP_QUERY_QP);
		SET(&call, TARGET, qp->id);
		plan_query_qp(p, &call);
	}
}

int plan_settle(struct bf_planner *p, struct bf_record *call)
{
	plan_end_sessions(p);
	plan_await(p, GET(call, POLL) ? GOAL_EVERYTHING : GOAL_EVENTS);
	plan_record_memory(p, false);
	if (GET(call, QUERY) && !p->run.stopped)
		query_states(p);
	p->run.settled = GET(call, POLL) && GET(call, QUERY);
	return 0;
}

/* A step calls no library. Its RETURN repeats the `op` and `injected` of the last call. */
int plan_step(struct bf_planner *p, struct bf_record *call)
{
	bool injected = p->run.injecting && HAS(&p->calls.reply, INJECTED);

	if (!bf_link_drives_device(p->link))
		return 0;
	plan_record(p, call);
	plan_run_device(p, false);
	bf_record_init(&p->calls.reply, BF_RECORD_RETURN, p->calls.announced);
	SET(&p->calls.reply, RESULT, 0);
	SET(&p->calls.reply, RETURNED, 0);
	if (injected)
		SET(&p->calls.reply, INJECTED, true);
	plan_record(p, &p->calls.reply);
	return 0;
}

int plan_choose(struct bf_planner *p, struct bf_record *call)
{
	if (!bf_link_drives_device(p->link))
		return 0;
	if (plan_call(p, call) == SKIPPED)
		return SKIPPED;
	if (HAS(call, EAGER))
		p->run.eager = GET(call, EAGER);
	p->run.injecting |=
		GET(call, FAIL_COMMAND) || GET(call, FAIL_MMAP) || GET(call, FAIL_ALLOC);
	return 0;
}

void plan_stop_injecting(struct bf_planner *p)
{
	struct bf_record choose, reply;

	if (!p->run.injecting)
		return;
	bf_record_init(&choose, BF_RECORD_CALL, BF_OP_CHOOSE);
	SET(&choose, FAIL_COMMAND, 0);
	SET(&choose, FAIL_MMAP, 0);
	SET(&choose, FAIL_ALLOC, 0);
	plan_control(p, &choose, &reply);
}
