/* Ends a program: flushes its QPs, which exposes lost and phantom completions, and destroys all. */
#include "harness/planner/context.h"
#include "harness/planner/contexts.h"
#include "harness/planner/interpret.h"
#include "harness/planner/preconditions.h"
#include "harness/planner/resources.h"
#include "harness/planner/wait.h"

/* Each kind comes before those that it can hold. A window of type 2 holds the QP that bound it. */
static const enum bf_kind order[OBJECT_KINDS] = {
	BF_KIND_DEVX,	 BF_KIND_MW,   BF_KIND_QP, BF_KIND_COUNTER, BF_KIND_MKEY,    BF_KIND_AH,
	BF_KIND_SRQ,	 BF_KIND_MR,   BF_KIND_DM, BF_KIND_DMAH,    BF_KIND_BUF,     BF_KIND_CQ,
	BF_KIND_CHANNEL, BF_KIND_XRCD, BF_KIND_PD, BF_KIND_TD,	    BF_KIND_CONTEXT,
};

/* The program cannot name a PD's implicit MRs and AHs, so they go when nothing else holds it. */
static void destroy_implicit_members(struct bf_planner *p, const struct object *pd)
{
	for (size_t i = pd->id; i < p->objects.count; i++)
		if (p->objects.table[i].alive && p->objects.table[i].pd == pd &&
		    !p->objects.table[i].implicit)
			return;
	for (size_t i = p->objects.count; i-- > pd->id;)
		if (p->objects.table[i].alive && p->objects.table[i].pd == pd)
			plan_destroy_object(p, &p->objects.table[i]);
}

int plan_destroy(struct bf_planner *p, struct bf_record *call)
{
	struct object *object = OBJECT(p, call, TARGET);

	if (object->kind == BF_KIND_CONTEXT)
		return plan_close_context(p, call);
	if (plan_skip(p, plan_destroy_obstacle(object) ?: plan_release_obstacle(p, call)))
		return SKIPPED;
	if (object->kind == BF_KIND_QP && object->in_use &&
	    plan_check_exclusive(p, "destroying a QP with traffic on its way needs --exclusive"))
		return SKIPPED;
	if (object->kind == BF_KIND_PD)
		destroy_implicit_members(p, object);
	if (call->op == BF_OP_UNIMPORT)
		return plan_unimport_object(p, object);
	/* The kernel discards the events of a destroyed object that have not been read. */
	if (object->kind & (BF_KIND_QP | BF_KIND_CQ | BF_KIND_SRQ))
		plan_ask(p, BF_RECORD_GET_EVENTS);
	return plan_destroy_object(p, object);
}

/* `sides` has a bit for each. */
static bool destroy_all(struct bf_planner *p, enum bf_kind kind, unsigned sides)
{
	struct object *object = TAILQ_LAST(LIVING(p, kind), object_list);

	while (object) {
		struct object *earlier = TAILQ_PREV(object, object_list, living);

		/* A session stays open only where ending it would crash. */
		if (!plan_in_session(object) && (sides & BF_BIT(object->side)))
			plan_destroy_object(p, object);
		object = earlier;
	}
	return TAILQ_EMPTY(LIVING(p, kind));
}

/* The kernel frees the newest first, so a request may find its QP alive and its key gone. */
void plan_destroy_side(struct bf_planner *p, enum bf_side side)
{
	static const enum bf_kind keys[] = { BF_KIND_MW, BF_KIND_MKEY, BF_KIND_MR };
	struct object *qp;

	TAILQ_FOREACH(qp, LIVING(p, BF_KIND_QP), living)
		if (qp->side == side)
			plan_leave_groups(p, qp);
	for (size_t i = 0; i < BF_COUNT(keys); i++)
		destroy_all(p, keys[i], BF_BIT(side));
	for (size_t i = 0; i < BF_COUNT(order); i++)
		destroy_all(p, order[i], BF_BIT(side));
}

/* Up to the first object that needs other calls than its destroy. */
static void send_destroys_ahead(struct bf_planner *p)
{
	const struct object *object;
	struct bf_record finish;
	bool has_sent = false;

	for (size_t i = 0; i < BF_COUNT(order); i++) {
		TAILQ_FOREACH_REVERSE(object, LIVING(p, order[i]), object_list, living)
		{
			if (!bf_router_has_object(p->calls.router, object->id))
				continue;
			if (!plan_may_send_ahead(p, object) || plan_in_session(object) ||
			    object->original || object->is_stale ||
			    (object->kind == BF_KIND_CQ && object->cq.unacknowledged) ||
			    !plan_send_ahead(p, BF_OP_DESTROY, object))
				return;
			has_sent = true;
		}
	}
	plan_new_finish(p, &finish);
	if (has_sent)
		bf_router_send_ahead(p->calls.router, &finish);
}

bool plan_tear_down(struct bf_planner *p)
{
	struct bf_record record;
	struct object *qp;
	bool clean = true;

	p->run.statement = NULL;
	plan_stop_injecting(p);
	plan_end_sessions(p);
	if (!p->run.settled && !p->run.stopped) {
		plan_new_call(p, &record, BF_OP_SETTLE);
		plan_settle(p, &record);
	}
	bf_record_init(&record, BF_RECORD_TEARDOWN, 0);
	plan_record(p, &record);
	TAILQ_FOREACH(qp, LIVING(p, BF_KIND_QP), living) {
		plan_leave_groups(p, qp);
		plan_flush_qp(p, qp);
	}
	plan_await(p, GOAL_EVERYTHING);
	plan_record_memory(p, true, send_destroys_ahead);
	for (size_t i = 0; i < BF_COUNT(order); i++)
		clean &= destroy_all(p, order[i], BF_BIT(BF_SIDES) - 1);
	plan_ask(p, BF_RECORD_GET_COMPLAINTS);
	plan_leave_contexts(p);
	return clean;
}
