/* Turns a statement's symbolic arguments into the plain values of a CALL record. */
#include "harness/executor/internal.h"

#include <assert.h>

static const enum bf_field completion_fields[] = {
	BF_F_STATUS,	 BF_F_OPCODE, BF_F_BYTE_LEN,   BF_F_WC_FLAGS,
	BF_F_VENDOR_ERR, BF_F_IMM,    BF_F_INVALIDATE,
};

static_assert(BF_COUNT(completion_fields) == BF_COUNT(((struct request *)0)->completion),
	      "a request has room for each field of its completion");

void exec_index_signatures(struct bf_executor *x)
{
	for (enum bf_op op = 0; op < BF_OP_COUNT; op++) {
		struct signature *signature = &x->signatures[op];
		const struct bf_parameter *parameter;

		while ((parameter = bf_parameter_at(op, signature->parameter_count))) {
			assert(signature->parameter_count < BF_COUNT(signature->parameters));
			assert(signature->default_count < BF_COUNT(signature->defaults));
			signature->parameters[signature->parameter_count++] = parameter;
			if (parameter->presence == BF_DEFAULTED)
				signature->defaults[signature->default_count++] =
					(struct fact){ parameter->field, parameter->fallback };
		}
	}
}

void exec_new_call(struct bf_executor *x, struct bf_record *call, enum bf_op op)
{
	const struct signature *signature = &x->signatures[op];

	bf_record_init(call, BF_RECORD_CALL, op);
	for (size_t i = 0; i < signature->default_count; i++)
		bf_set(call, signature->defaults[i].field, signature->defaults[i].value);
}

void exec_derive_call(struct bf_executor *x, struct bf_record *call, enum bf_op op,
		      const struct bf_record *whole)
{
	const struct signature *signature = &x->signatures[op];

	bf_record_init(call, BF_RECORD_CALL, op);
	for (size_t i = 0; i < signature->parameter_count; i++) {
		const struct bf_parameter *parameter = signature->parameters[i];

		if (bf_has(whole, parameter->field))
			bf_set(call, parameter->field, whole->values[parameter->field]);
		else if (parameter->presence == BF_DEFAULTED)
			bf_set(call, parameter->field, parameter->fallback);
	}
}

void exec_keep_completion(struct request *request, const struct bf_record *completion)
{
	request->completions++;
	request->readable = 0;
	for (size_t i = 0; i < BF_COUNT(completion_fields); i++) {
		request->readable |= bf_has(completion, completion_fields[i]) << i;
		request->completion[i] = bf_get(completion, completion_fields[i]);
	}
}

bool exec_request_fact(const struct request *request, enum bf_field field, uint64_t *value)
{
	for (size_t i = 0; i < BF_COUNT(completion_fields); i++) {
		if (completion_fields[i] == field) {
			*value = request->completion[i];
			return request->readable & BF_BIT(i);
		}
	}
	if (field == BF_F_RESULT)
		*value = request->result;
	else if (field == BF_F_COUNT)
		*value = !request->result;
	else
		*value = request->completions;
	return true;
}

/* The parser has made sure that the object's kind has the field. */
static uint64_t object_fact(const struct object *object, enum bf_field field)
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
	case BF_F_QKEY:		 return object->qp.qkey;
	case BF_F_STATE:	 return object->qp.queried ? object->qp.queried_state : object->qp.state;
	case BF_F_EVENT:	 return object->events;
	default:		 return 0;
	}
	/* clang-format on */
}

bool exec_fact(const struct binding *binding, enum bf_field field, uint64_t *value)
{
	if (binding->request)
		return exec_request_fact(binding->request, field, value);
	if (field == BF_F_RESULT) {
		*value = binding->result;
		return binding->defined && !binding->skipped;
	}
	if (binding->object) {
		*value = object_fact(binding->object, field);
		return true;
	}
	for (size_t i = 0; i < binding->fact_count; i++) {
		if (binding->facts[i].field == field) {
			*value = binding->facts[i].value;
			return true;
		}
	}
	return false;
}

int exec_evaluate(struct bf_executor *x, const struct bf_value *value, uint64_t *number)
{
	uint64_t base = 0;

	if (value->base == BF_BASE_DEVICE)
		base = bf_get(&x->link->device.limits, value->field);
	else if (value->base == BF_BASE_ROUND && x->run.depth)
		base = x->run.loops[x->run.depth - 1].round;
	else if (value->base == BF_BASE_NAME &&
		 !exec_fact(&x->bindings[value->name], value->field, &base))
		return exec_skip(x, x->bindings[value->name].skipped == exec_left_out
					    ? exec_left_out
					    : "a value comes from something that did not happen");
	*number = bf_value_apply(value, base);
	return 0;
}

static struct object *named_object(struct bf_executor *x, bf_name_id name)
{
	const struct binding *binding = &x->bindings[name];

	if (!binding->object)
		exec_skip(x, binding->skipped ? binding->skipped : "an object was never created");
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
	switch (op) {
	case BF_OP_RESIZE_CQ:
	case BF_OP_ARM_CQ:
	case BF_OP_POLL:
	case BF_OP_START_POLL:
	case BF_OP_NEXT_POLL:
	case BF_OP_END_POLL:
		return qp->qp.cq;
	case BF_OP_POST_RECV:
	case BF_OP_BATCH:
		return exec_is_target(qp->qp.type) ? qp->qp.srq : qp;
	default:
		return qp;
	}
}

/* Only a number or memory is taken from these, and both outlive the object. */
static bool may_be_dead(enum bf_op op, enum bf_field field)
{
	return field == BF_F_OVER || (field == BF_F_PEER && op != BF_OP_CONNECT);
}

static int resolve_object(struct bf_executor *x, const struct bf_argument *argument,
			  struct bf_record *call)
{
	struct object *object;

	if (argument->field == BF_F_REQUEST) {
		const struct request *request = x->bindings[argument->name].request;

		if (!request)
			return exec_skip(x, "the request was never posted");
		SET(call, WR_ID, exec_wr_id(x, request));
		return 0;
	}
	object = named_object(x, argument->name);
	if (!object)
		return SKIPPED;
	if (object->kind == BF_KIND_QP)
		object = stand_in(object, call->op, argument->field);
	if (!object->alive && !may_be_dead(call->op, argument->field))
		return exec_skip(x, "an object has been destroyed");
	bf_set(call, argument->field, object->id);
	return 0;
}

static void keep_place(struct bf_executor *x, struct bf_record *call, enum bf_field field,
		       struct object *region, uint32_t key)
{
	if (field == BF_F_FROM)
		x->operands.from = region;
	else if (field == BF_F_TO)
		x->operands.to = region;
	else
		x->operands.remote = region;
	bf_set(call, field == BF_F_FROM ? BF_F_LKEY : BF_F_RKEY, key);
}

static int resolve_memory(struct bf_executor *x, const struct bf_argument *argument,
			  struct bf_record *call)
{
	struct object *object = named_object(x, argument->name);
	enum bf_field field = argument->field;
	uint64_t offset = 0, length = 0, key;

	if (!object || exec_evaluate(x, &argument->value, &offset) ||
	    exec_evaluate(x, &argument->length, &length))
		return SKIPPED;
	key = field == BF_F_REMOTE || object->kind == BF_KIND_MW ? object->region.rkey
								 : object->region.lkey;
	if (argument->key.base != BF_BASE_NONE && exec_evaluate(x, &argument->key, &key))
		return SKIPPED;

	if (field == BF_F_SGE) {
		x->operands.regions[call->sge_count] = object;
		x->operands.sges[call->sge_count++] =
			(struct bf_sge){ object->region.base + offset, length, key };
		call->sges = x->operands.sges;
	} else if (field == BF_F_BYTES || field == BF_F_SAME_AS) {
		bf_set(call, field, (uintptr_t)object->region.memory + offset);
		if (field == BF_F_BYTES)
			SET(call, LEN, length);
	} else {
		bf_set(call, field, object->region.base + offset);
		keep_place(x, call, field, object, key);
	}
	return 0;
}

static int resolve_argument(struct bf_executor *x, const struct bf_argument *argument,
			    struct bf_record *call)
{
	const struct bf_field_info *field = &bf_fields[argument->field];
	uint64_t number = 0;

	if (field->type == BF_TYPE_OBJECT)
		return resolve_object(x, argument, call);
	if (field->type == BF_TYPE_SPAN || field->type == BF_TYPE_PLACE)
		return resolve_memory(x, argument, call);
	if (exec_evaluate(x, &argument->value, &number))
		return SKIPPED;
	bf_set(call, argument->field, field->bits < 64 ? number % BF_BIT(field->bits) : number);
	return 0;
}

int exec_resolve(struct bf_executor *x, const struct bf_statement *statement,
		 struct bf_record *call)
{
	exec_new_call(x, call, statement->op);
	for (size_t i = 0; i < statement->argument_count; i++)
		if (resolve_argument(x, &statement->arguments[i], call))
			return SKIPPED;
	return 0;
}
