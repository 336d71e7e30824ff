/* What all objects have in common: a side, a PD, the budgets, creation and destruction. */
#include "harness/planner/objects.h"

#include <string.h>

#include "harness/planner/context.h"
#include "harness/planner/resources.h"

#define MOST_SCARCE 16

static const enum bf_field placing_fields[] = {
	BF_F_PD, BF_F_CQ, BF_F_RECV_CQ, BF_F_SRQ, BF_F_XRCD, BF_F_CHANNEL, BF_F_TD, BF_F_DMAH,
};

bool plan_same_device(const struct bf_planner *p, enum bf_side one, enum bf_side other)
{
	return one == other || FEATURE(p, LOOPBACK);
}

/* With two devices, an object goes where the objects that it is made from are. */
int plan_choose_side(struct bf_planner *p, struct bf_record *call)
{
	const struct object *first = NULL;

	if (FEATURE(p, LOOPBACK)) {
		SET_DEFAULT(call, SIDE, HAS(call, PD) ? OBJECT(p, call, PD)->side : BF_SIDE_LOCAL);
		return 0;
	}
	for (size_t i = 0; i < BF_COUNT(placing_fields); i++) {
		const struct object *object =
			plan_object(&p->objects, bf_get(call, placing_fields[i]));

		if (object && first && object->side != first->side)
			return plan_skip(p, "the objects belong to different devices");
		if (object)
			first = object;
	}
	SET(call, SIDE, first ? first->side : GET(call, SIDE));
	return 0;
}

struct object *plan_implicit(struct bf_planner *p, const struct bf_record *call, int result)
{
	struct object *object = OBJECT(p, call, ID);

	if (result) {
		plan_skip(p, "an implicit object could not be created");
		return NULL;
	}
	object->implicit = true;
	return object;
}

struct object *plan_own_domain(struct bf_planner *p, enum bf_op op, enum bf_side side)
{
	struct object **kept =
		&(op == BF_OP_ALLOC_PD ? p->objects.own_pd : p->objects.own_xrcd)[side];
	struct bf_record call;

	if (!*kept) {
		plan_new_call(p, &call, op);
		SET(&call, SIDE, side);
		*kept = plan_implicit(p, &call, plan_create(p, &call, 0));
	}
	return *kept;
}

struct object *plan_choose_pd(struct bf_planner *p, struct bf_record *call)
{
	struct object *pd = OBJECT(p, call, PD);

	if (plan_choose_side(p, call))
		return NULL;
	if (!pd)
		pd = plan_own_domain(p, BF_OP_ALLOC_PD, GET(call, SIDE));
	if (pd)
		SET(call, PD, pd->id);
	return pd;
}

/* The libraries write a ring from end to end, so a huge one costs as much as a huge message. */
int plan_check_ring_size(struct bf_planner *p, uint64_t bytes)
{
	uint64_t most = p->run.execution->max_bytes;

	if (!most || bytes <= most)
		return 0;
	p->run.outcome->cut = true;
	return plan_skip(p, "the queue is larger than this run allows");
}

static void charge(struct bf_link *link, const struct object *object, int64_t sign)
{
	__atomic_add_fetch(&link->objects, sign, __ATOMIC_RELAXED);
	__atomic_add_fetch(&link->pinned, sign * object->pinned, __ATOMIC_RELAXED);
	if (object->kind == BF_KIND_QP)
		__atomic_add_fetch(&link->qps, sign, __ATOMIC_RELAXED);
}

/* Each takes a doorbell page, a steering tag or a counter, of which a card has few. */
static bool is_scarce(enum bf_kind kind, enum bf_devx_object object)
{
	if (kind == BF_KIND_DEVX)
		return bf_devx_family(object) == BF_FAMILY_UAR ||
		       bf_devx_family(object) == BF_FAMILY_VAR;
	return kind & (BF_KIND_TD | BF_KIND_DMAH | BF_KIND_COUNTER);
}

static bool takes_too_many(const struct bf_planner *p, const struct bf_record *call)
{
	enum bf_kind kind = bf_operations[call->op].result;
	const struct object *object;
	unsigned count = 0;

	if (FEATURE(p, EXCLUSIVE) || !is_scarce(kind, GET(call, DEVX_OBJECT)))
		return false;
	TAILQ_FOREACH(object, LIVING(p, kind), living)
		count += is_scarce(kind, object->devx.object);
	return count >= MOST_SCARCE;
}

static const char *budget_obstacle(const struct bf_planner *p, const struct bf_record *call,
				   uint64_t pinned)
{
	const struct bf_link *link = p->link;
	uint64_t already = __atomic_load_n(&link->pinned, __ATOMIC_RELAXED);

	if (p->objects.count == BF_MAX_OBJECTS ||
	    __atomic_load_n(&link->objects, __ATOMIC_RELAXED) >= link->object_budget)
		return "over the budget of device objects";
	if (call->op == BF_OP_CREATE_QP &&
	    __atomic_load_n(&link->qps, __ATOMIC_RELAXED) >= link->qp_budget)
		return "over the run's share of the device's QPs";
	if (takes_too_many(p, call))
		return "so many objects of a scarce kind need --exclusive";
	if (pinned > link->pin_budget || already > link->pin_budget - pinned)
		return "over the budget of pinned memory";
	return NULL;
}

static void take_results(struct object *object, const struct bf_record *reply)
{
	if ((object->kind & BF_KIND_REGION) && HAS(reply, RKEY)) {
		object->region.old_rkey = object->region.rkey ?: GET(reply, RKEY);
		object->region.lkey = GET(reply, LKEY);
		object->region.rkey = GET(reply, RKEY);
	}
	if (object->kind == BF_KIND_MKEY && HAS(reply, MAX_ENTRIES))
		object->region.max_entries = GET(reply, MAX_ENTRIES);
	if (object->kind == BF_KIND_CQ && HAS(reply, CQE))
		object->cq.entries = GET(reply, CQE);
	if (object->kind == BF_KIND_SRQ && HAS(reply, LIMIT))
		object->srq.limit = GET(reply, LIMIT);
}

int plan_create(struct bf_planner *p, struct bf_record *call, uint64_t pinned)
{
	struct object *object = &p->objects.table[p->objects.count];
	const char *obstacle = budget_obstacle(p, call, pinned);
	int result;

	if (obstacle)
		return plan_skip_case(p, obstacle);
	if (p->run.has_killed_peer && GET(call, SIDE) == BF_SIDE_PEER)
		return plan_skip(p, "the peer has been killed");
	if (HAS(call, PD) && OBJECT(p, call, PD)->domain.is_foreign &&
	    !(bf_operations[call->op].result & (BF_KIND_MR | BF_KIND_MW | BF_KIND_BUF)))
		return plan_skip(p, "the PD is of another context than the program's queues");
	memset(object, 0, sizeof(*object));
	object->kind = bf_operations[call->op].result;
	object->id = p->objects.count + 1;
	object->side = GET(call, SIDE);
	object->pd = OBJECT(p, call, PD);
	object->pinned = pinned;
	object->mutated = GET(call, COMMAND_FIELD);
	SET(call, ID, object->id);
	/* Another thread may create the next one before this call returns. */
	p->objects.count++;
	result = plan_call(p, call);
	if (result == SKIPPED) {
		p->objects.count--;
		UNSET(call, ID);
		return SKIPPED;
	}
	/* libmlx5 keeps it for the whole process, also from an opening that fails. */
	p->objects.is_single_threaded |= GET(call, ENV_SINGLE_THREADED) != 0;
	if (result)
		return result;
	object->alive = true;
	if (object->kind == BF_KIND_PD && object->pd)
		object->domain.td = OBJECT(p, call, TD) ?: object->pd->domain.td;
	/* A parent domain that is made from another belongs to that one's PD. */
	if (object->kind == BF_KIND_PD && object->pd)
		object->pd = object->pd->domain.root;
	if (object->kind == BF_KIND_PD)
		object->domain.root = object->pd ?: object;
	if (HAS(call, CONTEXT))
		OBJECT(p, call, CONTEXT)->in_use++;
	TAILQ_INSERT_TAIL(LIVING(p, object->kind), object, living);
	charge(p->link, object, 1);
	take_results(object, &p->calls.reply);
	return 0;
}

int plan_call_on_target(struct bf_planner *p, struct bf_record *call)
{
	int result = plan_call(p, call);

	if (result != SKIPPED && HAS(call, TARGET))
		take_results(OBJECT(p, call, TARGET), &p->calls.reply);
	return result;
}

int plan_simple_call(struct bf_planner *p, struct bf_record *call)
{
	if (!(bf_operations[call->op].result & BF_KIND_ANY_OBJECT))
		return plan_call_on_target(p, call);
	if (bf_parameter_find(call->op, BF_F_PD) && !plan_choose_pd(p, call))
		return SKIPPED;
	return plan_create(p, call, 0);
}

struct object *plan_other_handle(struct bf_planner *p, const struct object *object,
				 const struct object *handle)
{
	struct object *other =
		handle ? TAILQ_NEXT(handle, living) : TAILQ_FIRST(LIVING(p, object->kind));

	if (!object->original)
		return NULL;
	while (other && (other == object || other->original != object->original))
		other = TAILQ_NEXT(other, living);
	return other;
}

static int give_up_handle(struct bf_planner *p, struct object *object, enum bf_op op)
{
	struct bf_record call;
	int result;

	if (object->kind == BF_KIND_CQ)
		plan_ack_the_rest(p, object);
	bf_record_init(&call, BF_RECORD_CALL, op);
	SET(&call, TARGET, object->id);
	result = plan_call(p, &call);
	if (result)
		return result;
	object->alive = false;
	TAILQ_REMOVE(LIVING(p, object->kind), object, living);
	charge(p->link, object, -1);
	return 0;
}

int plan_unimport_object(struct bf_planner *p, struct object *object)
{
	return give_up_handle(p, object, BF_OP_UNIMPORT);
}

/* Teardown destroys an object through the last of its handles. */
int plan_destroy_object(struct bf_planner *p, struct object *object)
{
	struct object *other = plan_other_handle(p, object, NULL);
	int result;

	if (object->is_stale || (other && !p->run.statement))
		return plan_unimport_object(p, object);
	result = give_up_handle(p, object, BF_OP_DESTROY);
	for (; other && !result; other = plan_other_handle(p, object, other))
		other->is_stale = true;
	return result;
}
