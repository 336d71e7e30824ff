/* What all calls have in common: results, caps, and the objects that they make and destroy. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "harness/judge/parts.h"

#define MODEST_OBJECTS 256 /* beyond this, a device may have run out */

static const char *const destructors[] = {
	"dealloc_pd", "dealloc_td",  "dereg_mr",   "dealloc_mw", "destroy_mkey", "destroy_channel",
	"destroy_cq", "destroy_srq", "close_xrcd", "destroy_qp", "destroy_ah",
};

void bfj_rule(struct ruling *ruling, enum odds odds, const char *fault)
{
	if (odds > ruling->refused)
		*ruling = (struct ruling){ odds, fault };
}

void bfj_rule_on_size(const struct bf_judge *judge, struct ruling *ruling, enum bf_field field,
		      enum bf_field limit, uint64_t modest)
{
	uint64_t size = bf_get(&judge->call, field);

	bfj_rule(ruling, surely_if(size > device_limit(judge, limit)), bf_fields[field].name);
	bfj_rule(ruling, maybe_if(!size || size > modest), bf_fields[field].name);
}

void *bfj_object(const struct bf_judge *judge, const struct bf_record *record, enum bf_field field,
		 unsigned kinds)
{
	struct object *object;

	if (!bf_has(record, field))
		return NULL;
	object = bfj_map_get(&judge->objects, record->values[field]);
	return object && (object->kind & kinds) ? object : NULL;
}

void *bfj_argument(const struct bf_judge *judge, enum bf_field field, unsigned kinds)
{
	struct object *object = bfj_object(judge, &judge->call, field, kinds);

	return object && object->alive ? object : NULL;
}

static const char *call_name(const struct bf_judge *judge)
{
	const struct object *target = bfj_argument(judge, BF_F_TARGET, BF_KIND_ANY_OBJECT);

	if (judge->call.op == BF_OP_DESTROY && target)
		return destructors[bfj_lowest(target->kind)];
	return bf_operations[judge->call.op].name;
}

static bool involves_tainted(const struct bf_judge *judge)
{
	static const enum bf_field fields[] = {
		BF_F_TARGET, BF_F_PD, BF_F_CQ, BF_F_RECV_CQ, BF_F_SRQ,
	};

	for (size_t i = 0; i < BF_COUNT(fields); i++) {
		const struct object *object = bfj_argument(judge, fields[i], BF_KIND_ANY_OBJECT);

		if (object && object->tainted)
			return true;
	}
	return false;
}

void bfj_check_sign(struct bf_judge *judge, const struct bf_record *result, const char *operation)
{
	int64_t returned = bf_get(result, BF_F_RETURNED);

	if (returned < 0)
		bfj_report(judge,
			   &(struct charge){ CHECK_ERRNO, .operation = operation,
					     .expected = "positive", .observed = "negative",
					     .field = BF_F_RETURNED,
					     .wanted = bf_get(result, BF_F_RESULT) },
			   "it returned %" PRId64
			   ", where the man page promises the value of errno",
			   returned);
}

bool bfj_check_result(struct bf_judge *judge, const struct bf_record *result,
		      const struct ruling *ruling)
{
	uint64_t error = bf_get(result, BF_F_RESULT);
	enum bf_op op = judge->call.op;
	struct charge charge = { CHECK_RESULT, .fault = ruling->fault, .field = BF_F_RESULT };

	bfj_feature(judge, FEATURE_CALL, op, error,
		    ruling->fault ? strlen(ruling->fault) << 8 | ruling->fault[0] : 0);
	if (error && !judge->run.tearing_down &&
	    (!judge->run.failure_injected || bf_get(result, BF_F_INJECTED)))
		judge->run.last_refusal = call_name(judge);
	if (bf_get(result, BF_F_INJECTED))
		return !error;
	if (error && op != BF_OP_REREG_MR && op != BF_OP_CANCEL)
		bfj_check_sign(judge, result, call_name(judge));
	if (ruling->refused != surely_if(!error) || involves_tainted(judge) ||
	    (error == ENOMEM && judge->objects.count > MODEST_OBJECTS))
		return !error;
	charge.operation = call_name(judge);
	charge.expected = error ? "ok" : "refused";
	charge.observed = bfj_word(bf_words_result, error);
	charge.wanted = error ? 0 : BF_RESULT_REFUSED;
	bfj_report(judge, &charge,
		   error ? "a valid call failed with errno %" PRIu64
			 : "a call that must fail returned %" PRIu64,
		   error);
	return !error;
}

uint32_t bfj_check_cap(struct bf_judge *judge, const struct bf_record *result, enum bf_field field)
{
	uint64_t asked = bf_get(&judge->call, field);
	uint64_t given = bf_has(result, field) ? result->values[field] : asked;

	bfj_feature(judge, FEATURE_SHAPE, judge->call.op, field, bfj_magnitude(given));
	if (given < asked)
		bfj_report(judge,
			   &(struct charge){ CHECK_CAPS, .aspect = bf_fields[field].name,
					     .expected = "as_asked", .observed = "smaller",
					     .field = field, .wanted = asked },
			   "%s was asked to be %" PRIu64 " and came back as %" PRIu64,
			   bf_fields[field].name, asked, given);
	else if (given > asked && given > INT32_MAX)
		bfj_report(judge,
			   &(struct charge){ CHECK_CAPS, .aspect = bf_fields[field].name,
					     .expected = "as_asked", .observed = "negative",
					     .field = field, .wanted = asked },
			   "%s was asked to be %" PRIu64 " and came back as %" PRId32,
			   bf_fields[field].name, asked, (int32_t)given);
	return given;
}

void bfj_keep(struct object *object, void *parent, enum odds odds)
{
	for (size_t i = 0; parent && i < MAX_PARENTS; i++) {
		if (object->parents[i].object)
			continue;
		object->parents[i].object = parent;
		object->parents[i].odds = odds;
		object->parents[i].object->users[odds]++;
		return;
	}
}

void bfj_release_parents(struct object *object)
{
	for (size_t i = 0; i < MAX_PARENTS && object->parents[i].object; i++) {
		object->parents[i].object->users[object->parents[i].odds]--;
		object->parents[i].object = NULL;
	}
}

/* A parent domain lives in the library, which counts only some of its users. */
void bfj_set_domain(struct object *object, struct object *pd, enum odds hold)
{
	if (!pd)
		return;
	object->domain = pd->domain;
	object->pd = pd;
	bfj_keep(object, pd->domain, hold);
	if (pd != pd->domain)
		bfj_keep(object, pd, MAYBE);
}

void *bfj_create(struct bf_judge *judge, enum bf_kind kind, size_t size, enum odds hold)
{
	struct object *object = bfj_arena_zeroed(&judge->arena, size);

	object->kind = kind;
	object->id = ARGUMENT(judge, ID);
	object->line = judge->call.line;
	object->side = !DEVICE_HAS(judge, LOOPBACK) && ARGUMENT(judge, SIDE);
	object->alive = true;
	object->earlier = judge->run.objects;
	judge->run.objects = object;
	bfj_set_domain(object, bfj_argument(judge, BF_F_PD, BF_KIND_PD), hold);
	bfj_map_put(&judge->objects, ARGUMENT(judge, ID), object);
	if (ARGUMENT(judge, COMMAND_FIELD))
		bfj_give_up(judge, MUTATED_COMMAND);
	return object;
}

void bfj_create_plain(struct bf_judge *judge, const struct bf_record *result)
{
	enum bf_op op = judge->call.op;
	enum bf_kind kind = bf_operations[op].result;
	uint64_t port = ARGUMENT(judge, PORT);
	struct ruling ruling = { 0 };
	struct object *object;

	/* Thread domains are scarce, and a library may make an AH without asking the kernel. */
	bfj_rule(&ruling, maybe_if(op == BF_OP_ALLOC_TD), "scarce");
	if (GIVEN(judge, PORT))
		bfj_rule(&ruling, surely_if(!port || port > device_limit(judge, BF_F_PORTS)),
			 "port");
	if (!bfj_check_result(judge, result, &ruling))
		return;
	object = bfj_create(judge, kind,
			    kind == BF_KIND_CHANNEL ? sizeof(struct channel) : sizeof(*object),
			    MAYBE);
	if (kind == BF_KIND_PD && !object->domain)
		object->domain = object;
	bfj_keep(object, bfj_argument(judge, BF_F_TD, BF_KIND_TD), MAYBE);
}

static bool has_windows(const struct object *object)
{
	if (object->kind == BF_KIND_QP)
		return ((const struct qp *)object)->has_windows;
	return (object->kind & BF_KIND_REGION) && ((const struct region *)object)->has_windows;
}

static void bury(struct bf_judge *judge, struct object *object)
{
	if (object->kind == BF_KIND_QP)
		bfj_reset_qp(judge, (struct qp *)object);
	object->alive = false;
	if (object->kind & BF_KIND_REGION)
		bfj_change_region(judge, (struct region *)object, NULL);
	if (object->kind == BF_KIND_CQ) {
		bfj_forgive_notification(judge, (struct cq *)object);
		bfj_relieve(judge, (struct cq *)object);
	}
	if (object->kind == BF_KIND_SRQ) {
		struct receive_queue *queue = &((struct srq *)object)->queue;

		while (queue->first_arrival)
			bfj_remove_arrival(judge, queue->first_arrival);
		while (queue->posted.first)
			bfj_retire_receive(judge, queue->posted.first, FATE_DISCARDED);
	}
	bfj_forgive_events(judge, object, UINT32_MAX);
	bfj_disturb(judge, &object->usage);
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
static void orphan_users(struct bf_judge *judge, const struct object *object)
{
	for (struct object *user = judge->run.objects; user; user = user->earlier) {
		if (!holds(user, object))
			continue;
		if (user->kind == BF_KIND_CQ)
			bfj_break_cq(judge, (struct cq *)user);
		else if (user->kind & (BF_KIND_QP | BF_KIND_SRQ))
			bfj_taint(judge, user);
		else if (user->kind & BF_KIND_REGION)
			((struct region *)user)->doubtful = true;
		user->tainted = true;
	}
}

void bfj_destroy(struct bf_judge *judge, const struct bf_record *result)
{
	struct object *object = bfj_argument(judge, BF_F_TARGET, BF_KIND_ANY_OBJECT);
	struct ruling ruling = { 0 };

	if (!object)
		return;
	bfj_rule(&ruling, surely_if(object->users[SURELY]), "in_use");
	bfj_rule(&ruling, maybe_if(object->users[MAYBE] || has_windows(object)), "in_use");
	bfj_feature(judge, FEATURE_DISCARD, object->kind, ruling.refused, object->destroy_refused);
	if (!bfj_check_result(judge, result, &ruling)) {
		object->destroy_refused = true;
		/* What it holds cannot be destroyed or given back either. */
		if (!ruling.refused && !bf_get(result, BF_F_INJECTED))
			object->tainted = true;
		return;
	}
	if (object->users[SURELY] || (object->kind == BF_KIND_PD && object->users[MAYBE]))
		orphan_users(judge, object);
	bury(judge, object);
}
