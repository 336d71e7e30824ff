/*
 * Nothing orders the threads of a `parallel`, so a claim lasts until they join. Any number of them
 * may use an object, or one may own it. Whichever comes first keeps the other out.
 */
#include "harness/planner/context.h"
#include "harness/planner/wait.h"

enum claim {
	NOT_IN_THREADS,
	PRECEDE, /* a destroy would wait for the call, so it may follow in another thread */
	USE,
	OWN,
};

/* What an operation claims of its target. Work requests use theirs. */
static const enum claim of_target[BF_OP_COUNT] = {
	[BF_OP_BATCH] = USE,
	[BF_OP_POLL] = USE,
	[BF_OP_START_POLL] = USE,
	[BF_OP_NEXT_POLL] = USE,
	[BF_OP_END_POLL] = USE,
	[BF_OP_RESIZE_CQ] = USE,
	[BF_OP_ADD_TAG] = USE,
	[BF_OP_SYNC_TAGS] = USE,
	[BF_OP_QUERY_SRQ] = USE,
	[BF_OP_STEP] = USE,
	[BF_OP_ALLOC_PD] = USE,
	[BF_OP_ALLOC_TD] = USE,
	[BF_OP_REG_MR] = USE,
	[BF_OP_ALLOC_MW] = USE,
	[BF_OP_CREATE_MKEY] = USE,
	[BF_OP_CREATE_AH] = USE,
	[BF_OP_CREATE_CQ] = USE,
	[BF_OP_CREATE_SRQ] = USE,
	[BF_OP_CREATE_QP] = USE,
	[BF_OP_PAIR] = USE,
	[BF_OP_CREATE_DEVX] = USE,
	[BF_OP_CANCEL] = USE,
	[BF_OP_MAP_AH] = USE,

	[BF_OP_GET_ASYNC_EVENTS] = USE,
	[BF_OP_DESTROY] = OWN,
	[BF_OP_MODIFY_QP] = OWN,
	[BF_OP_CONNECT] = OWN,
	[BF_OP_QUERY_QP] = OWN,
	[BF_OP_MODIFY_SRQ] = OWN,
	[BF_OP_REMOVE_TAG] = OWN,
	[BF_OP_REREG_MR] = OWN,
	[BF_OP_CHECK_MKEY] = OWN,
	[BF_OP_ARM_CQ] = OWN,
	[BF_OP_GET_CQ_EVENT] = OWN,
	[BF_OP_ACK_CQ_EVENTS] = PRECEDE,
};

struct claims {
	struct bf_planner *planner;
	uint8_t self;  /* the thread's bit */
	bool is_final; /* otherwise they are only tried */
	const char *obstacle;
};

static void claim_alone(struct claims *claims, struct object *object, const char *why_owned)
{
	if (claims->is_final) {
		object->users |= claims->self;
		object->owners |= why_owned ? claims->self : 0;
	} else if (why_owned && (object->users & ~claims->self)) {
		claims->obstacle = why_owned;
	} else if (object->owners & ~claims->self) {
		claims->obstacle =
			claims->obstacle ?: "another thread changes or destroys the object";
	}
}

static void claim_thread_domain(struct claims *claims, const struct object *object)
{
	const struct object *pd = object && object->kind != BF_KIND_PD ? object->pd : object;

	if (pd && pd->domain.td)
		claim_alone(claims, pd->domain.td, "another thread works under the thread domain");
}

/* A poll works on the queues whose completions it takes. */
static void claim_domains_of_queues(struct claims *claims, const struct object *cq)
{
	const struct object *queue;

	TAILQ_FOREACH(queue, LIVING(claims->planner, BF_KIND_QP), living) {
		if (queue->qp.cq == cq || queue->qp.recv_cq == cq) {
			claim_thread_domain(claims, queue);
			claim_thread_domain(claims, queue->qp.srq);
		}
	}
	TAILQ_FOREACH(queue, LIVING(claims->planner, BF_KIND_SRQ), living)
		if (queue->srq.cq == cq)
			claim_thread_domain(claims, queue);
}

/* Taking an event changes what arming its CQ reads. */
static void claim_cqs_of_channel(struct claims *claims, const struct object *channel)
{
	struct object *cq;

	TAILQ_FOREACH(cq, LIVING(claims->planner, BF_KIND_CQ), living)
		if (cq->cq.channel == channel)
			claim_alone(claims, cq, NULL);
}

static bool has_no_lock(const struct object *object)
{
	if (object->kind == BF_KIND_CQ)
		return (object->cq.flags & BF_CQ_SINGLE_THREADED) || object->cq.devx;
	return object->kind == BF_KIND_QP && object->qp.devx;
}

/* NOLINTNEXTLINE(misc-no-recursion): an object is made from older ones */
static void claim(struct claims *claims, struct object *object, enum claim how)
{
	const char *why_owned = how == OWN ? "another thread uses the object" : NULL;

	if (!object)
		return;
	claim_alone(claims, object->original ?: object,
		    has_no_lock(object) ? "another thread uses a queue that has no lock"
					: why_owned);
	claim_thread_domain(claims, object);
	claim(claims, object->pd, USE);
	if (object->kind == BF_KIND_QP) {
		claim(claims, object->qp.cq, USE);
		claim(claims, object->qp.recv_cq, USE);
		claim(claims, object->qp.srq, USE);
	} else if (object->kind == BF_KIND_SRQ) {
		claim(claims, object->srq.cq, USE);
		claim(claims, object->srq.xrcd, USE);
	} else if (object->kind == BF_KIND_CQ) {
		claim_domains_of_queues(claims, object);
	}
}

/* Only the number of a peer is taken, unless it is connected too. */
static void claim_operands(struct claims *claims, const struct bf_record *call, enum claim how)
{
	for (enum bf_field field = BF_F_NONE + 1; field < BF_FIELD_COUNT; field++) {
		bool is_changed = field == BF_F_MW || field == BF_F_MKEY || field == BF_F_PEER;

		if (!bf_has(call, field) || bf_fields[field].type != BF_TYPE_OBJECT ||
		    (field == BF_F_PEER && call->op != BF_OP_CONNECT))
			continue;
		claim(claims, plan_object(&claims->planner->objects, call->values[field]),
		      field == BF_F_TARGET ? how
		      : is_changed	   ? OWN
					   : USE);
	}
	if (call->op == BF_OP_GET_CQ_EVENT)
		claim_cqs_of_channel(claims, OBJECT(claims->planner, call, TARGET));
}

const char *plan_sharing_obstacle(struct bf_planner *p, const struct bf_record *call)
{
	enum claim how = bf_op_is(call->op, BF_TRAIT_REQUEST) ? USE : of_target[call->op];
	struct claims claims = { p, .self = BF_BIT(p->threads.current - 1) };
	const struct object *session = plan_own_session(p), *target = OBJECT(p, call, TARGET);
	bool is_step = call->op == BF_OP_NEXT_POLL || call->op == BF_OP_END_POLL;

	if (how == NOT_IN_THREADS || (target && target->kind == BF_KIND_CONTEXT))
		return "this statement does not run in a thread";
	if (session && !is_step)
		return "inside its poll session a thread only polls";
	if (is_step && session != target)
		return "the thread has no open session on the CQ";
	claim_operands(&claims, call, how);
	claims.is_final = !claims.obstacle && how != PRECEDE;
	if (claims.is_final)
		claim_operands(&claims, call, how);
	return claims.obstacle;
}
