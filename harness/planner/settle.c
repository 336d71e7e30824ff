/* `settle`, and the statements that steer a virtual NIC. */
#include "harness/planner/context.h"
#include "harness/planner/resources.h"
#include "harness/planner/wait.h"
#include "harness/trace/failures.h"
#include "harness/trace/model_choices.h"

static void send_queries_ahead(struct bf_planner *p)
{
	const struct object *qp;

	TAILQ_FOREACH(qp, LIVING(p, BF_KIND_QP), living)
		if (!qp->implicit && plan_may_send_ahead(p, qp))
			plan_send_ahead(p, BF_OP_QUERY_QP, qp);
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
	bool queries;

	plan_end_sessions(p);
	plan_await(p, GET(call, POLL) ? GOAL_EVERYTHING : GOAL_EVENTS);
	queries = GET(call, QUERY) && !p->run.stopped;
	plan_record_memory(p, false, queries ? send_queries_ahead : NULL);
	if (queries)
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

/* A library cannot undo a failed creation if the destroy that does so fails too. */
static void keep_failures_apart(const struct bf_planner *p, struct bf_record *call)
{
	if (GET(call, FAIL_DESTROY)) {
		SET(call, FAIL_COMMAND, 0);
		SET(call, FAIL_MMAP, 0);
		SET(call, FAIL_ALLOC, 0);
		SET(call, FAIL_FORK, 0);
	} else if (p->run.injecting && bf_arms_failure(call)) {
		SET(call, FAIL_DESTROY, 0);
	}
}

static void keep_model_choices(struct bf_record *call)
{
	const struct bf_parameter *parameter;

	for (size_t i = 0; (parameter = bf_parameter_at(call->op, i)); i++)
		if (!bf_is_model_choice(parameter->field))
			bf_unset(call, parameter->field);
}

int plan_choose(struct bf_planner *p, struct bf_record *call)
{
	if (!bf_link_takes_choices(p->link))
		return 0;
	if (!FEATURE(p, VIRTUAL))
		keep_model_choices(call);
	keep_failures_apart(p, call);
	if (GET(call, FAIL_MMAP) && !HAS(call, SPARE_UARS))
		SET(call, SPARE_UARS, false);
	if (plan_call(p, call) == SKIPPED)
		return SKIPPED;
	if (HAS(call, EAGER))
		p->run.eager = GET(call, EAGER);
	p->run.injecting |= bf_arms_failure(call);
	return 0;
}

void plan_stop_injecting(struct bf_planner *p)
{
	struct bf_record choose, reply;

	if (!p->run.injecting)
		return;
	bf_end_failures(&choose);
	plan_control(p, &choose, &reply);
}
