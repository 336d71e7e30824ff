/* Turns a statement's symbolic arguments into the plain values of a CALL record. */
#include <pthread.h>

#include "harness/planner/context.h"

static struct signature signatures[BF_OP_COUNT];

static void index_signatures(void)
{
	for (enum bf_op op = 0; op < BF_OP_COUNT; op++) {
		struct signature *signature = &signatures[op];
		const struct bf_parameter *parameter;

		while ((parameter = bf_parameter_at(op, signature->parameter_count))) {
			assert(signature->parameter_count < BF_COUNT(signature->parameters));
			assert(signature->default_count < BF_COUNT(signature->defaults));
			signature->parameters[signature->parameter_count++] = parameter;
			if (parameter->presence == BF_DEFAULTED)
				signature->defaults[signature->default_count++] =
					(struct bf_field_value){ parameter->field,
								 parameter->fallback };
		}
	}
}

void bf_planner_prepare(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, index_signatures);
}

void plan_index_signatures(struct bf_planner *p)
{
	bf_planner_prepare();
	p->names.signatures = signatures;
}

void plan_new_call(struct bf_planner *p, struct bf_record *call, enum bf_op op)
{
	const struct signature *signature = &p->names.signatures[op];

	bf_record_init(call, BF_RECORD_CALL, op);
	for (size_t i = 0; i < signature->default_count; i++)
		bf_set(call, signature->defaults[i].field, signature->defaults[i].value);
}

void plan_derive_call(struct bf_planner *p, struct bf_record *call, enum bf_op op,
		      const struct bf_record *whole)
{
	const struct signature *signature = &p->names.signatures[op];

	bf_record_init(call, BF_RECORD_CALL, op);
	for (size_t i = 0; i < signature->parameter_count; i++) {
		const struct bf_parameter *parameter = signature->parameters[i];

		if (bf_has(whole, parameter->field))
			bf_set(call, parameter->field, whole->values[parameter->field]);
		else if (parameter->presence == BF_DEFAULTED)
			bf_set(call, parameter->field, parameter->fallback);
	}
}

struct binding *plan_bind_result(struct bf_planner *p, bf_name_id name, int result)
{
	struct binding *binding = &p->names.bindings[name];

	binding->statement = p->run.statement - p->run.program->statements;
	binding->defined = true;
	binding->is_repaired = p->run.repaired_parts;
	binding->skipped = result == SKIPPED ? p->run.skip_reason : NULL;
	binding->result = result;
	binding->object = NULL;
	binding->reply = NULL;
	return binding;
}

struct bf_packed_request *plan_keep(struct bf_planner *p, const struct bf_record *record)
{
	struct bf_packed_request *kept = plan_scratch(p, 1, sizeof(*kept) + bf_packed_size(record));

	if (kept)
		bf_request_pack(record, kept + 1, kept);
	return kept;
}

/* The fields that the planner follows, of an object whose kind has them. */
static uint64_t object_field(const struct object *object, enum bf_field field, uint64_t otherwise)
{
	/* clang-format off */
	switch (field) {
	case BF_F_LEN:
	case BF_F_END:		 return object->region.length;
	case BF_F_WRAP:		 return -object->region.base;
	case BF_F_LKEY:		 return object->region.lkey;
	case BF_F_RKEY:		 return object->region.rkey;
	case BF_F_OLD_RKEY:	 return object->region.old_rkey;
	case BF_F_MAX_ENTRIES:	 return object->region.max_entries;
	case BF_F_CQE:		 return object->cq.entries;
	case BF_F_COMPLETIONS:	 return object->cq.completions;
	case BF_F_NOTIFICATIONS: return object->cq.notifications;
	case BF_F_MAX_WR:	 return object->srq.max_wr;
	case BF_F_MAX_SGE:	 return object->srq.max_sge;
	case BF_F_LIMIT:	 return object->srq.limit;
	case BF_F_MAX_SEND_WR:	 return object->qp.caps.max_send_wr;
	case BF_F_MAX_RECV_WR:	 return object->qp.caps.max_recv_wr;
	case BF_F_MAX_SEND_SGE:	 return object->qp.caps.max_send_sge;
	case BF_F_MAX_RECV_SGE:	 return object->qp.caps.max_recv_sge;
	case BF_F_MAX_INLINE:	 return object->qp.caps.max_inline_data;
	case BF_F_QP_NUM:	 return object->qp.number;
	case BF_F_QKEY:		 return object->qp.qkey;
	case BF_F_STATE:	 return object->qp.queried ? object->qp.queried_state : object->qp.state;
	case BF_F_EVENT:	 return object->events;
	default:		 return otherwise;
	}
	/* clang-format on */
}

bool plan_field(const struct binding *binding, enum bf_field field, uint64_t *value)
{
	bool was_returned;

	if (binding->request)
		return plan_request_field(binding->request, field, value);
	if (field == BF_F_RESULT) {
		*value = binding->result;
		return binding->defined && !binding->skipped;
	}
	*value = 0;
	was_returned = binding->reply && bf_packed_get(binding->reply, field, value);
	if (!binding->object || !(bf_fields[field].owners & binding->object->kind))
		return was_returned;
	*value = object_field(binding->object, field, *value);
	return true;
}

int plan_evaluate(struct bf_planner *p, const struct bf_value *value, uint64_t *number)
{
	uint64_t base = 0;

	/* One past a limit has to be past that of both hosts. */
	if (value->base == BF_BASE_DEVICE && (int64_t)value->constant > 0 && !value->divisor)
		base = bf_limit_of_either(&p->link->device, value->field);
	else if (value->base == BF_BASE_DEVICE)
		base = bf_get(&p->link->device.limits, value->field);
	else if (value->base == BF_BASE_ROUND && p->names.depth)
		base = p->names.loops[p->names.depth - 1].round;
	else if (value->base == BF_BASE_NAME &&
		 !plan_field(&p->names.bindings[value->name], value->field, &base))
		return plan_skip(p, p->names.bindings[value->name].skipped == plan_left_out
					    ? plan_left_out
					    : "a value comes from something that did not happen");
	*number = bf_value_apply(value, base);
	return 0;
}

static struct object *named_object(struct bf_planner *p, bf_name_id name)
{
	const struct binding *binding = &p->names.bindings[name];

	if (!binding->object)
		plan_skip(p, binding->skipped ?: "an object was never created");
	return binding->object;
}

/* A QP stands for its PD or CQ, and an XRC or DC target for its SRQ. */
static struct object *stand_in(struct object *qp, enum bf_op op, enum bf_field field)
{
	if (field == BF_F_PD)
		return qp->pd;
	if (field == BF_F_CQ || field == BF_F_RECV_CQ || field == BF_F_PEER_CQ)
		return qp->qp.cq;
	if (field != BF_F_TARGET)
		return qp;
	if (op == BF_OP_POST_RECV || op == BF_OP_BATCH)
		return bf_is_target(qp->qp.type) ? qp->qp.srq : qp;
	if (op == BF_OP_RESIZE_CQ || op == BF_OP_ARM_CQ || op == BF_OP_MODIFY_CQ ||
	    op == BF_OP_ACK_CQ_EVENTS || bf_op_is(op, BF_TRAIT_POLL))
		return qp->qp.cq;
	return qp;
}

/* Only a number or memory is taken from these, and both outlive the object. */
static bool may_be_dead(enum bf_op op, enum bf_field field)
{
	return field == BF_F_OVER || (field == BF_F_PEER && op != BF_OP_CONNECT);
}

static int resolve_object(struct bf_planner *p, const struct bf_argument *argument,
			  struct bf_record *call)
{
	struct object *object;

	if (argument->field == BF_F_REQUEST) {
		const struct request *request = p->names.bindings[argument->name].request;

		if (!request)
			return plan_skip(p, "the request was never posted");
		SET(call, WR_ID, plan_wr_id(p, request));
		return 0;
	}
	object = named_object(p, argument->name);
	if (!object)
		return SKIPPED;
	if (object->kind == BF_KIND_QP)
		object = stand_in(object, call->op, argument->field);
	if ((!object->alive || (object->is_stale && call->op != BF_OP_UNIMPORT)) &&
	    !may_be_dead(call->op, argument->field))
		return plan_skip(p, "an object has been destroyed");
	bf_set(call, argument->field, object->id);
	return 0;
}

static int resolve_memory(struct bf_planner *p, const struct bf_argument *argument,
			  struct bf_record *call)
{
	struct object *object = named_object(p, argument->name);
	enum bf_field field = argument->field;
	uint64_t offset = 0, length = 0, key;

	if (!object || plan_evaluate(p, &argument->value, &offset) ||
	    plan_evaluate(p, &argument->length, &length))
		return SKIPPED;
	key = field == BF_F_REMOTE || object->kind == BF_KIND_MW ? object->region.rkey
								 : object->region.lkey;
	if (argument->key.base != BF_BASE_NONE && plan_evaluate(p, &argument->key, &key))
		return SKIPPED;

	if (field == BF_F_SGE) {
		p->names.operands.regions[call->sge_count] = object;
		p->names.operands.sges[call->sge_count++] =
			(struct bf_sge){ object->region.base + offset, length, key };
		call->sges = p->names.operands.sges;
		return 0;
	}
	p->names.operands.places[field] = object;
	if (field == BF_F_BYTES || field == BF_F_SAME_AS) {
		bf_set(call, field, object->region.memory + offset);
		if (field == BF_F_BYTES)
			SET(call, LEN, length);
	} else {
		bf_set(call, field, object->region.base + offset);
		bf_set(call, field == BF_F_FROM ? BF_F_LKEY : BF_F_RKEY, key);
	}
	return 0;
}

static int resolve_argument(struct bf_planner *p, const struct bf_argument *argument,
			    struct bf_record *call)
{
	const struct bf_field_info *field = &bf_fields[argument->field];
	uint64_t number = 0;

	if (field->type == BF_TYPE_OBJECT)
		return resolve_object(p, argument, call);
	if (field->type == BF_TYPE_SPAN || field->type == BF_TYPE_PLACE)
		return resolve_memory(p, argument, call);
	if (plan_evaluate(p, &argument->value, &number))
		return SKIPPED;
	bf_set(call, argument->field, field->bits < 64 ? number % BF_BIT(field->bits) : number);
	return 0;
}

int plan_resolve(struct bf_planner *p, const struct bf_statement *statement, struct bf_record *call)
{
	plan_new_call(p, call, statement->op);
	for (size_t i = 0; i < statement->argument_count; i++)
		if (resolve_argument(p, &statement->arguments[i], call))
			return SKIPPED;
	return 0;
}
