#include "fuzz/engine/feedback.h"

#include <string.h>

#include "harness/host/kcov.h"

/* Objects and requests are remembered by the low bits of their numbers. */
#define OBJECT_SLOTS 256
#define REQUEST_SLOTS 256
#define MAX_OPTIONS 16

enum family {
	FAMILY_ALWAYS,
	FAMILY_JUDGE,
	FAMILY_ARGUMENT,
	FAMILY_SHAPE,
	FAMILY_OPTION,
	FAMILY_HISTORY,
};

/* What sets an object apart from one made with the defaults. */
struct object {
	uint32_t options[MAX_OPTIONS];
	unsigned option_count;
	uint32_t last_event; /* the last unusual thing that happened to it */
};

struct request {
	uint32_t target;
	uint32_t kind;	/* operation and opcode */
	uint32_t shape; /* and how its data is given */
};

struct bf_feedback {
	uint8_t *map, *history;
	struct bf_kcov *kcov;
	uint16_t parameters[BF_OP_COUNT][BF_MAX_ARGUMENTS]; /* the fields whose values count */
	uint64_t fallbacks[BF_OP_COUNT][BF_MAX_ARGUMENTS];
	uint32_t call[BF_MAX_ARGUMENTS]; /* the classes of the open call's unusual arguments */
	unsigned call_count;
	uint32_t call_target;
	uint32_t last_event; /* of any object */
	struct bf_run_summary summary;
	uint64_t batch; /* the statements of the requests that the coming call posts */
	struct object objects[OBJECT_SLOTS];
	struct request requests[REQUEST_SLOTS];
};

static uint32_t mix(uint32_t hash, uint64_t value)
{
	return ((hash + 1) * 0x9e3779b97f4a7c15 ^ value) * 0xbf58476d1ce4e5b9 >> 32;
}

static void mark(struct bf_feedback *feedback, enum family family, uint32_t what, uint32_t with)
{
	size_t index = mix(mix(family, what), with) % BF_MAP_SIZE;

	feedback->map[index] = 1;
	if (feedback->history && !feedback->history[index])
		feedback->history[index] = 1;
}

/* 0, 1, 2, 3 to 4, 5 to 8 and so on, coarser above 64 KiB. */
static uint32_t magnitude(uint64_t number)
{
	unsigned bits = number < 2 ? (int)number : 65 - __builtin_clzll(number - 1);

	return bits <= 18 ? bits : 18 + bits / 16;
}

/* Addresses, keys, names and payload words differ without meaning anything. */
static bool is_significant(enum bf_field field)
{
	static const enum bf_field noise[] = { BF_F_IOVA,    BF_F_IMM,	     BF_F_COMPARE,
					       BF_F_SWAP,    BF_F_PSN,	     BF_F_QKEY,
					       BF_F_APP_TAG, BF_F_REF_TAG,   BF_F_REORDER,
					       BF_F_SIDE,    BF_F_WQE_VALUE, BF_F_COMMAND_VALUE,
					       BF_F_TIMEOUT, BF_F_RNR_TIMER };

	for (size_t i = 0; i < BF_COUNT(noise); i++)
		if (field == noise[i])
			return false;
	return bf_fields[field].type == BF_TYPE_NUMBER || bf_fields[field].type == BF_TYPE_CHOICE ||
	       bf_fields[field].type == BF_TYPE_FLAGS;
}

static void add_class(struct bf_feedback *feedback, enum bf_field field, uint64_t class)
{
	if (feedback->call_count < BF_COUNT(feedback->call))
		feedback->call[feedback->call_count++] = mix(field, class);
}

static void classify(struct bf_feedback *feedback, const struct bf_record *record)
{
	const uint16_t *fields = feedback->parameters[record->op];

	feedback->call_count = 0;
	for (size_t i = 0; fields[i]; i++) {
		uint64_t value = bf_get(record, fields[i]);
		uint64_t changed = value ^ feedback->fallbacks[record->op][i];

		if (!changed || !bf_has(record, fields[i]))
			continue;
		if (bf_fields[fields[i]].type == BF_TYPE_NUMBER)
			add_class(feedback, fields[i], magnitude(value));
		else if (bf_fields[fields[i]].type == BF_TYPE_CHOICE)
			add_class(feedback, fields[i], value);
		else if (fields[i] != BF_F_OPS)
			for (; changed; changed &= changed - 1)
				add_class(feedback, fields[i], __builtin_ctzll(changed));
	}
}

static struct object *object_at(struct bf_feedback *feedback, uint64_t id)
{
	return &feedback->objects[id % OBJECT_SLOTS];
}

static void see_call(struct bf_feedback *feedback, const struct bf_record *record)
{
	struct object *created = object_at(feedback, bf_get(record, BF_F_ID));

	classify(feedback, record);
	feedback->call_target = bf_get(record, BF_F_TARGET);
	if (!bf_has(record, BF_F_ID))
		return;
	created->last_event = 0;
	created->option_count = BF_MIN(feedback->call_count, MAX_OPTIONS);
	memcpy(created->options, feedback->call, created->option_count * sizeof(uint32_t));
}

static void see_return(struct bf_feedback *feedback, const struct bf_record *record)
{
	uint64_t result = bf_get(record, BF_F_RESULT);
	bool routine = record->op == BF_OP_BATCH || record->op == BF_OP_POLL ||
		       record->op == BF_OP_QUERY_QP || !feedback->call_target;

	for (unsigned i = 0; i < feedback->call_count; i++)
		mark(feedback, FAMILY_ARGUMENT, mix(record->op, !result), feedback->call[i]);
	if (!record->statement || (routine && !result) || record->op == BF_OP_MODIFY_QP)
		return;
	feedback->last_event = mix(record->op, result);
	object_at(feedback, feedback->call_target)->last_event = feedback->last_event;
}

static void see_request(struct bf_feedback *feedback, const struct bf_record *record)
{
	struct request *request = &feedback->requests[bf_get(record, BF_F_WR_ID) % REQUEST_SLOTS];
	uint64_t length = bf_get(record, BF_F_LEN);

	classify(feedback, record);
	request->target = bf_get(record, BF_F_TARGET);
	request->kind = mix(record->op, bf_get(record, BF_F_OP));
	request->shape = mix(mix(request->kind, bf_get(record, BF_F_API)),
			     BF_MIN(record->sge_count, 3) * 4 + (length > 32) + (length > 64));
	for (unsigned i = 0; i < feedback->call_count; i++)
		mark(feedback, FAMILY_ARGUMENT, request->kind, feedback->call[i]);
}

static void mark_object(struct bf_feedback *feedback, uint64_t id, uint32_t kind, bool failed)
{
	const struct object *object = object_at(feedback, id);

	for (unsigned i = 0; i < object->option_count; i++)
		mark(feedback, FAMILY_OPTION, failed ? 0 : kind, object->options[i]);
	mark(feedback, FAMILY_HISTORY, mix(kind, failed), object->last_event);
}

static void see_completion(struct bf_feedback *feedback, const struct bf_record *record)
{
	const struct request *request =
		&feedback->requests[bf_get(record, BF_F_WR_ID) % REQUEST_SLOTS];
	bool failed = bf_get(record, BF_F_STATUS);

	mark(feedback, FAMILY_SHAPE, request->shape, failed);
	mark(feedback, FAMILY_HISTORY, failed, feedback->last_event);
	mark_object(feedback, request->target, request->kind, failed);
	mark_object(feedback, bf_get(record, BF_F_CQ), request->kind, failed);
}

static void summarise(struct bf_feedback *feedback, const struct bf_record *record)
{
	struct bf_run_summary *summary = &feedback->summary;
	uint64_t statement = record->statement && record->statement <= BF_SUMMARY_STATEMENTS
				     ? BF_BIT(record->statement - 1)
				     : 0;

	summary->records++;
	if (record->kind == BF_RECORD_SKIP) {
		summary->skipped |= statement;
	} else if (record->kind == BF_RECORD_REQUEST) {
		feedback->batch |= statement;
	} else if (record->kind == BF_RECORD_RETURN) {
		*(bf_get(record, BF_F_RESULT) ? &summary->refused : &summary->accepted) |=
			statement | feedback->batch;
		feedback->batch = 0;
	}
}

static void finish_summary(struct bf_run_summary *summary, const struct bf_program *program,
			   const struct bf_outcome *outcome)
{
	const struct bf_verdict *verdict = &outcome->verdict;

	summary->completes = verdict->completions;
	summary->was_cut = outcome->cut;
	summary->inexact_requests = verdict->requests - verdict->exact_requests;
	for (size_t i = 0; i < BF_MIN(program->statement_count, BF_SUMMARY_STATEMENTS); i++)
		if (bf_op_is(program->statements[i].op, BF_TRAIT_REQUEST) &&
		    (verdict->inexact_lines & BF_BIT(program->statements[i].line % 64)))
			summary->inexact |= BF_BIT(i);
}

static void see(void *feedback, const struct bf_record *record)
{
	static void (*const observers[BF_RECORD_KIND_COUNT])(struct bf_feedback *,
							     const struct bf_record *) = {
		[BF_RECORD_CALL] = see_call,
		[BF_RECORD_RETURN] = see_return,
		[BF_RECORD_REQUEST] = see_request,
		[BF_RECORD_COMPLETION] = see_completion,
	};

	summarise(feedback, record);
	if (observers[record->kind])
		observers[record->kind](feedback, record);
}

struct bf_feedback *bf_feedback_new(const struct bf_device *device, uint8_t *history)
{
	struct bf_feedback *feedback = bf_alloc(1, sizeof(*feedback));
	const struct bf_parameter *parameter;
	struct bf_error unavailable;

	feedback->history = history;
	if (!(device->features & BF_BIT(BF_HAS_VIRTUAL)))
		feedback->kcov = bf_kcov_open(&unavailable);
	for (enum bf_op op = 0; op < BF_OP_COUNT; op++) {
		for (size_t i = 0, count = 0; (parameter = bf_parameter_at(op, i)); i++) {
			if (!is_significant(parameter->field))
				continue;
			feedback->parameters[op][count] = parameter->field;
			feedback->fallbacks[op][count++] = parameter->fallback;
		}
	}
	return feedback;
}

void bf_feedback_execute(struct bf_feedback *feedback, struct bf_executor *executor,
			 const struct bf_program *program, struct bf_execution execution,
			 struct bf_outcome *outcome, uint8_t *map)
{
	struct bf_trace_sink sink = { see, feedback };

	feedback->map = map;
	feedback->last_event = 0;
	feedback->summary = (struct bf_run_summary){ 0 };
	feedback->batch = 0;
	memset(feedback->requests, 0, sizeof(feedback->requests));
	if (feedback->kcov)
		bf_kcov_collect(feedback->kcov, &(uint8_t){ 0 }, 1);
	execution.sink = &sink;
	bf_execute(executor, program, &execution, outcome);
	if (feedback->kcov)
		bf_kcov_collect(feedback->kcov, map, BF_MAP_SIZE);
	for (size_t i = 0; i < outcome->verdict.feature_count; i++)
		mark(feedback, FAMILY_JUDGE, outcome->verdict.features[i], 0);
	mark(feedback, FAMILY_ALWAYS, 0, 0);
	finish_summary(&feedback->summary, program, outcome);
}

const struct bf_run_summary *bf_feedback_summary(const struct bf_feedback *feedback)
{
	return &feedback->summary;
}
