/* The calls that destroy objects. */
#include "harness/judge/calls/rules.h"

static void remove_object(struct calls *calls, struct object *object)
{
	if (object->kind == BF_KIND_QP)
		bfj_reset_qp(calls->transport, (struct qp *)object);
	object->alive = false;
	if (object->kind & BF_KIND_REGION)
		bfj_change_region(calls->transport, (struct region *)object, NULL);
	if (object->kind == BF_KIND_MR && object->domain &&
	    ((struct region *)object)->backing == BF_BACKING_NULL)
		object->domain->null_mrs--;
	if (object->kind == BF_KIND_CQ) {
		bfj_waive_notification(calls->queues, (struct cq *)object);
		bfj_clear_overrun(calls->queues, (struct cq *)object);
	}
	if (object->kind == BF_KIND_SRQ) {
		struct receive_queue *queue = &((struct srq *)object)->queue;

		if (((struct srq *)object)->tags)
			bfj_destroy_tags(calls->queues, (struct srq *)object);
		bfj_drop_arrivals(calls->queues, queue);
		while (queue->posted.first)
			bfj_retire_receive(calls->queues, queue->posted.first, REQUEST_DISCARDED);
	}
	bfj_waive_events(calls->objects, object, UINT32_MAX);
	bfj_rerun_users(calls->objects, &object->usage);
	bfj_release_parents(object);
}

static bool holds(const struct object *user, const struct object *object)
{
	for (size_t i = 0; i < MAX_PARENTS; i++)
		if (user->parents[i].object == object)
			return true;
	return false;
}

/* No document says what becomes of those that used an object which has gone. Others go on. */
static void orphan_users(struct calls *calls, const struct object *object)
{
	for (struct object *user = calls->objects->latest; user; user = user->earlier) {
		if (!holds(user, object))
			continue;
		if (user->kind & (BF_KIND_CQ | BF_KIND_QP | BF_KIND_SRQ))
			bfj_taint(calls->queues, user);
		else if (user->kind & BF_KIND_REGION)
			((struct region *)user)->doubtful = true;
		user->tainted = true;
	}
}

void bfj_rule_on_destroy(struct calls *calls, struct call *call)
{
	const struct object *object = call->target;

	bfj_must_refuse(call, object->users[SURELY] || bfj_is_attached(object), "in_use");
	bfj_may_refuse(call, object->users[MAYBE] || object->has_windows, "in_use");
	bfj_feature(calls->base, FEATURE_DISCARD, object->kind, call->ruling.refused,
		    object->destroy_refused);
}

void bfj_destroy(struct calls *calls, struct call *call)
{
	struct object *object = call->target;

	if (!call->succeeded) {
		object->destroy_refused = true;
		/* What it holds cannot be destroyed or given back either. */
		if (!call->ruling.refused && !bf_get(call->result, BF_F_INJECTED))
			object->tainted = true;
		return;
	}
	if (object->users[SURELY] || (object->kind == BF_KIND_PD && object->users[MAYBE]))
		orphan_users(calls, object);
	remove_object(calls, object);
	if (object->kind == BF_KIND_DM)
		bfj_free_dm(calls, call);
	if (object->kind == BF_KIND_CONTEXT)
		bfj_close_context(calls, call);
}
