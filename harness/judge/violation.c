/* Turns what the other parts find into violations with stable keys, and into features. */
#include <stdarg.h>
#include <string.h>
#include <xxhash.h>

#include "harness/judge/parts.h"

/* clang-format off */
static const struct {
	const char *name;
	enum bf_law law;
	const char *phrase;
	const char *basis;
} checks[CHECK_COUNT] = {
	[CHECK_PHANTOM] = { "completion.extra", BF_LAW_COMPLETION, "a completion that nothing owes", "ibv_poll_cq(3)" },
	[CHECK_MISSING] = { "completion.missing", BF_LAW_COMPLETION, "a completion never came", "ibv_post_send(3); " FROM_MEMORY },
	[CHECK_ORDER] = { "completion.order", BF_LAW_COMPLETION, "a completion was skipped or overtaken", FROM_MEMORY },
	[CHECK_FIELD] = { "completion", BF_LAW_COMPLETION, "a wrong field in the completion", "ibv_poll_cq(3)" },
	[CHECK_STATUS] = { "completion.status", BF_LAW_STATUS, "a wrong status", FROM_MEMORY },
	[CHECK_DATA] = { "memory.data", BF_LAW_MEMORY, "wrong bytes were delivered", "ibv_post_send(3)" },
	[CHECK_STRAY] = { "memory.stray", BF_LAW_MEMORY, "bytes changed that nothing may write", "ibv_reg_mr(3)" },
	[CHECK_SIGNATURE] = { "signature", BF_LAW_MEMORY, "a wrong signature report", "mlx5dv_mkey_check(3)" },
	[CHECK_POLL] = { "poll.result", BF_LAW_RETURN, "polling failed", "ibv_poll_cq(3), ibv_create_cq_ex(3)" },
	[CHECK_STATE] = { "qp.state", BF_LAW_STATE, "a QP is in the wrong state", FROM_MEMORY },
	[CHECK_EVENT_MISSING] = { "event.missing", BF_LAW_STATE, "an async event never came", "ibv_get_async_event(3); " FROM_MEMORY },
	[CHECK_EVENT_EXTRA] = { "event.extra", BF_LAW_STATE, "an async event with no cause", "ibv_get_async_event(3)" },
	[CHECK_NOTIFICATION] = { "event.notification", BF_LAW_STATE, "a missing or extra completion event", "ibv_req_notify_cq(3)" },
	[CHECK_RESULT] = { "call.result", BF_LAW_RETURN, "a wrong result", "the call's man page" },
	[CHECK_ERRNO] = { "call.errno", BF_LAW_RETURN, "a wrong error code", "the call's man page" },
	[CHECK_BAD_WR] = { "call.bad_wr", BF_LAW_RETURN, "bad_wr does not name the refused request", "ibv_post_send(3), ibv_post_recv(3)" },
	[CHECK_CAPS] = { "call.caps", BF_LAW_RETURN, "a wrong size was returned", "the call's man page" },
	[CHECK_WQE] = { "wqe", BF_LAW_COMPLETION, "the device got another request than was posted", "ibv_post_send(3), ibv_wr_post(3)" },
	[CHECK_COMPLAINT] = { "device", BF_LAW_COMPLETION, "the library gave the device something malformed", "the device's queue format" },
	[CHECK_LEAK] = { "leak", BF_LAW_RESOURCES, "something was not given back", "the man pages of the destroying calls" },
};

static const char *const action_names[ACTION_COUNT] = {
	"post.send", "post.write", "post.read", "post.atomic", "post.local_inv", "post_bind",
	"post_memcpy", "post_mkey", "post.invalid", "post_recv",
};
/* clang-format on */

const char *bfj_word(const struct bf_word *words, uint64_t value)
{
	const char *text = bf_word_text(words, value);

	return text ? text : "other";
}

const char *bfj_words(const struct bf_word *words, uint32_t set, char text[WORDS_SIZE])
{
	size_t length = 0;

	if (__builtin_popcount(set) > 8)
		return "error";
	for (; words->text && length < WORDS_SIZE; words++)
		if (set & bfj_bit(words->value))
			length += snprintf(text + length, WORDS_SIZE - length, "%s%s",
					   length ? "|" : "", words->text);
	return length ? text : "none";
}

uint32_t bfj_lowest(uint32_t set)
{
	return set ? __builtin_ctz(set) : 0;
}

uint32_t bfj_magnitude(uint64_t number)
{
	return number ? 64 - __builtin_clzll(number) : 0;
}

/* The opcode is part of the key only where it can matter, and not for a flush or a dead peer. */
static void describe_request(struct charge *charge)
{
	const struct request *request = charge->request;
	const char *operation = action_names[request->action];
	const char *fault = bfj_faults[request->fault].name;

	if (request->action == ACTION_RECEIVE)
		operation = request->qp ? "post_recv" : "post_srq_recv";
	else if (charge->check == CHECK_WQE)
		fault = "none";
	else if (charge->check != CHECK_FIELD &&
		 (request->fault == FAULT_FLUSHED || request->fault == FAULT_NO_PEER))
		operation = "post";
	charge->operation = charge->operation ? charge->operation : operation;
	charge->fault = charge->fault ? charge->fault : fault;
	charge->line = charge->line ? charge->line : request->line;
}

static bool same_key(const struct bf_violation *one, const struct bf_violation *other)
{
	return !strcmp(one->check, other->check) && !strcmp(one->operation, other->operation) &&
	       !strcmp(one->fault, other->fault) && !strcmp(one->expected, other->expected) &&
	       !strcmp(one->observed, other->observed);
}

/* Whatever goes wrong while a CQ may have overrun is taken as a sign that it has. */
static bool is_excused(struct bf_judge *judge, const struct charge *charge)
{
	if (judge->run.gave_up && charge->check != CHECK_LEAK)
		return true;
	if (judge->run.strained && charge->check < CHECK_RESULT) {
		for (struct cq *cq = judge->run.cqs; cq; cq = cq->next)
			if (cq->strained)
				bfj_break_cq(judge, cq);
		return true;
	}
	return charge->request && charge->request->owner->tainted;
}

#define COPY(member, ...) snprintf(member, sizeof(member), __VA_ARGS__)

static void fill_in(struct bf_violation *violation, const struct charge *charge)
{
	bool in_library = charge->check == CHECK_WQE || charge->check == CHECK_COMPLAINT ||
			  charge->check == CHECK_BAD_WR;
	bool has_fault = strcmp(charge->fault, "none") != 0;

	*violation = (struct bf_violation){
		.law = checks[charge->check].law,
		.basis = charge->basis ? charge->basis : checks[charge->check].basis,
		.line = charge->line,
		.layer = in_library ? BF_LAYER_LIBRARY : BF_LAYER_UNKNOWN,
		.late = charge->late,
		.field = charge->field,
		.subject = charge->subject,
		.wanted = charge->wanted,
	};
	COPY(violation->check, "%s%s%s", checks[charge->check].name, charge->aspect ? "." : "",
	     charge->aspect ? charge->aspect : "");
	COPY(violation->operation, "%s", charge->operation);
	COPY(violation->fault, "%s", charge->fault);
	COPY(violation->expected, "%s", charge->expected);
	COPY(violation->observed, "%s", charge->observed);
	COPY(violation->title, "%s%s%s%s: %s (%s%s%s, not %s)", charge->operation,
	     has_fault ? " [" : "", has_fault ? charge->fault : "", has_fault ? "]" : "",
	     checks[charge->check].phrase, charge->aspect ? charge->aspect : "",
	     charge->aspect ? " " : "", charge->observed, charge->expected);
}

/* A charge that names nothing is about the call under way, if there is one. */
static void name_objects(const struct bf_judge *judge, const struct charge *charge,
			 struct bf_violation *violation)
{
	const struct request *request = charge->request;

	if (request) {
		const struct request *other = request->sender ?: request->arrival.receive;

		violation->objects[0] = request->owner->id;
		violation->objects[1] = other ? other->owner->id : 0;
		violation->requests[0] = request->wr_id;
		violation->requests[1] = other ? other->wr_id : 0;
	} else if (charge->object) {
		violation->objects[0] = charge->object->id;
	} else if (judge->run.has_call) {
		violation->objects[0] = ARGUMENT(judge, TARGET) ?: ARGUMENT(judge, ID);
	}
}

void bfj_report(struct bf_judge *judge, const struct charge *given, const char *detail, ...)
{
	struct bf_violation *violation = &judge->violations[judge->run.violation_count];
	struct charge charge = *given;
	va_list arguments;

	if (is_excused(judge, &charge) || judge->run.violation_count == MAX_VIOLATIONS)
		return;
	if (charge.request)
		describe_request(&charge);
	if (!charge.operation)
		charge.operation = bf_operations[judge->call.op].name;
	if (!charge.fault)
		charge.fault = "none";
	if (!charge.line && judge->run.has_call)
		charge.line = judge->call.line;
	fill_in(violation, &charge);
	name_objects(judge, &charge, violation);
	for (const struct bf_violation *old = judge->violations; old < violation; old++)
		if (same_key(old, violation))
			return;
	va_start(arguments, detail);
	vsnprintf(violation->detail, sizeof(violation->detail), detail, arguments);
	va_end(arguments);
	violation->serial = ++judge->run.reports;
	if (++judge->run.violation_count == MAX_VIOLATIONS)
		bfj_give_up(judge, "the program has too many violations");
}

void bfj_replace(struct bf_judge *judge, size_t index)
{
	judge->violations[index] = judge->violations[--judge->run.violation_count];
}

void bfj_feature(struct bf_judge *judge, enum feature_kind kind, uint32_t first, uint32_t second,
		 uint32_t third)
{
	const uint32_t parts[] = { kind, first, second, third };
	uint32_t hash = XXH3_64bits(parts, sizeof(parts));

	if (bfj_map_get(&judge->seen_features, hash))
		return;
	bfj_map_put(&judge->seen_features, hash, judge);
	APPEND(judge->features) = hash;
}
