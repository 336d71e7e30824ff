#include "harness/peer/admission.h"

#include <stdlib.h>

#include "harness/trace/access.h"

#define NOT_OURS "it names memory that is not the program's"

struct range {
	uint64_t start, length;
};

struct held {
	enum bf_kind kind; /* 0 unless it is alive */
	uint64_t pinned;
};

struct bf_admission {
	struct bf_budgets budgets, used;
	bool is_in_program;
	struct range *ranges;
	size_t range_count, range_capacity;
	size_t last_id;
	struct held objects[BF_MAX_OBJECTS + 1];
};

struct bf_admission *bf_admission_new(struct bf_budgets budgets)
{
	struct bf_admission *admission = bf_alloc(1, sizeof(*admission));

	admission->budgets = budgets;
	return admission;
}

void bf_admission_free(struct bf_admission *admission)
{
	free(admission->ranges);
	free(admission);
}

bool bf_admission_is_in_program(const struct bf_admission *admission)
{
	return admission->is_in_program;
}

static bool lies_in(uint64_t address, uint64_t length, struct range range)
{
	return address - range.start <= range.length &&
	       length <= range.length - (address - range.start);
}

static bool is_ours(const struct bf_admission *admission, uint64_t address, uint64_t length)
{
	for (size_t i = 0; i < admission->range_count; i++)
		if (lies_in(address, length, admission->ranges[i]))
			return true;
	return false;
}

static enum bf_kind kind_of(const struct bf_admission *admission, uint64_t id)
{
	return id <= BF_MAX_OBJECTS ? admission->objects[id].kind : 0;
}

static const char *check_operands(const struct bf_admission *admission,
				  const struct bf_record *record)
{
	for (enum bf_field field = 0; (field = bf_next_operand(record, field));) {
		const struct bf_parameter *parameter = bf_parameter_find(record->op, field);
		unsigned kinds =
			parameter && parameter->kinds ? parameter->kinds : bf_fields[field].kinds;

		if (!(kind_of(admission, record->values[field]) & kinds))
			return "it names an object that is not there, or is of another kind";
	}
	return NULL;
}

static bool registers(const struct bf_record *call)
{
	return call->op == BF_OP_REG_MR || call->op == BF_OP_REREG_MR ||
	       (call->op == BF_OP_CREATE_DEVX && HAS(call, ADDRESS));
}

static uint64_t pinned_by(const struct bf_admission *admission, const struct bf_record *call)
{
	return call->op == BF_OP_REG_MR && GET(call, BACKING) == BF_BACKING_HOST &&
			       !(GET(call, ACCESS) & IBV_ACCESS_ON_DEMAND) &&
			       is_ours(admission, GET(call, ADDRESS), GET(call, LEN))
		       ? GET(call, LEN)
		       : 0;
}

/* A range that starts where nothing is ever mapped is refused by the kernel, or reaches nothing. */
static const char *check_memory(const struct bf_admission *admission, const struct bf_record *call)
{
	uint64_t address = GET(call, ADDRESS), length = GET(call, LEN);

	if (call->op == BF_OP_INIT_AH_FROM_WC || call->op == BF_OP_CREATE_AH_FROM_WC)
		length = sizeof(struct ibv_grh);
	else if (registers(call) ? address < BF_NEVER_MAPPED
				 : call->op != BF_OP_COPY_TO_DM && call->op != BF_OP_COPY_FROM_DM)
		return NULL;
	return is_ours(admission, address, length) ? NULL : NOT_OURS;
}

static const char *check_creation(const struct bf_admission *admission,
				  const struct bf_record *call)
{
	if (!bf_operations[call->op].result || !GET(call, ID) || GET(call, ID) > BF_MAX_OBJECTS ||
	    kind_of(admission, GET(call, ID)))
		return "its id cannot be that of a new object";
	if (admission->used.objects >= admission->budgets.objects)
		return "it is over the budget of device objects";
	if (pinned_by(admission, call) > admission->budgets.pinned - admission->used.pinned)
		return "it is over the budget of pinned memory";
	return NULL;
}

static const char *check_requests(const struct bf_admission *admission,
				  const struct bf_record *call,
				  const struct bf_packed_request *requests, size_t count)
{
	const char *refusal = NULL;
	struct bf_record request;

	if (count != (call->op == BF_OP_BATCH ? GET(call, COUNT) : 0))
		return "it has the wrong number of requests";
	for (size_t i = 0; i < count && !refusal; i++) {
		bf_request_unpack(&requests[i], &request);
		refusal = bf_op_is(request.op, BF_TRAIT_REQUEST)
				  ? check_operands(admission, &request)
				  : "a request is none";
	}
	return refusal;
}

static const char *check_call(const struct bf_admission *admission, const struct bf_record *call)
{
	const struct bf_parameter *target = bf_parameter_find(call->op, BF_F_TARGET);

	if (call->op == BF_OP_FORK || call->op == BF_OP_FAULT)
		return "only the first host makes such a call";
	if (GET(call, SIDE) >= BF_SIDES)
		return "there is no such side";
	if (call->op == BF_OP_CONNECT)
		return (kind_of(admission, GET(call, TARGET)) |
			kind_of(admission, GET(call, PEER))) == BF_KIND_QP &&
				       GET(call, TARGET) - 1 < BF_MAX_OBJECTS &&
				       GET(call, PEER) - 1 < BF_MAX_OBJECTS
			       ? NULL
			       : "it names no QP of this host";
	if (target && !bf_parameter_is_optional(target) && !GET(call, TARGET))
		return "it lacks its object";
	if (!HAS(call, ID) && (bf_operations[call->op].result & BF_KIND_ANY_OBJECT))
		return "its id is missing";
	return check_operands(admission, call)
		       ?: check_memory(admission, call)
		       ?: HAS(call, ID) ? check_creation(admission, call)
					: NULL;
}

const char *bf_admission_check(const struct bf_admission *admission, const struct bf_record *call,
			       const struct bf_packed_request *requests, size_t request_count)
{
	if (admission->is_in_program == (call->kind == BF_RECORD_BEGIN))
		return "a program has not begun, or not ended";
	switch (call->kind) {
	case BF_RECORD_CALL:
		return check_requests(admission, call, requests, request_count)
			       ?: check_call(admission, call);
	case BF_RECORD_WRITE:
		return is_ours(admission, GET(call, ADDRESS), call->byte_count) ? NULL : NOT_OURS;
	case BF_RECORD_PATTERN:
	case BF_RECORD_READ:
		if (GET(call, LEN) > BF_WIRE_MAX_BYTES)
			return "it names too many bytes";
		return is_ours(admission, GET(call, ADDRESS), GET(call, LEN)) ? NULL : NOT_OURS;
	case BF_RECORD_PEEK:
		return kind_of(admission, GET(call, TARGET)) == BF_KIND_CHANNEL
			       ? NULL
			       : "it names no channel";
	case BF_RECORD_BEGIN:
	case BF_RECORD_FINISH:
	case BF_RECORD_MAP:
	case BF_RECORD_GET_EVENTS:
	case BF_RECORD_YIELD:
		return NULL;
	default:
		return "it is no record for a backend";
	}
}

static void add_range(struct bf_admission *admission, uint64_t start, uint64_t length)
{
	admission->ranges = bf_reserve(admission->ranges, &admission->range_capacity,
				       admission->range_count + 1, sizeof(*admission->ranges));
	admission->ranges[admission->range_count++] = (struct range){ start, length };
}

static void release(struct bf_admission *admission, uint64_t id)
{
	admission->used.objects -= admission->objects[id].kind != 0;
	admission->used.pinned -= admission->objects[id].pinned;
	admission->objects[id] = (struct held){ 0 };
}

static void note_call(struct bf_admission *admission, const struct bf_record *call,
		      const struct bf_record *reply)
{
	if (HAS(call, ID)) {
		struct held *object = &admission->objects[GET(call, ID)];

		*object =
			(struct held){ bf_operations[call->op].result, pinned_by(admission, call) };
		admission->used.objects++;
		admission->used.pinned += object->pinned;
		admission->last_id = BF_MAX(admission->last_id, GET(call, ID));
	}
	if (call->op == BF_OP_ALLOC_BUF)
		add_range(admission, GET(reply, ADDRESS), GET(call, LEN));
	if (call->op == BF_OP_DESTROY || call->op == BF_OP_UNIMPORT)
		release(admission, GET(call, TARGET));
}

void bf_admission_note(struct bf_admission *admission, const struct bf_record *call,
		       const struct bf_record *reply)
{
	if (call->kind == BF_RECORD_CALL && !GET(reply, RESULT)) {
		note_call(admission, call, reply);
	} else if (call->kind == BF_RECORD_MAP && HAS(reply, ADDRESS)) {
		add_range(admission, GET(reply, ADDRESS), GET(call, LEN));
	} else if (call->kind == BF_RECORD_BEGIN) {
		admission->is_in_program = true;
		add_range(admission, GET(reply, ADDRESS), BF_BUFFER_BYTES);
	} else if (call->kind == BF_RECORD_FINISH) {
		admission->is_in_program = false;
		admission->range_count = 0;
		for (; admission->last_id; admission->last_id--)
			release(admission, admission->last_id);
	}
}
