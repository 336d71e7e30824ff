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

const struct bf_hazard bf_hazards[BF_HAZARD_COUNT] = {
	[BF_HAZARD_QUEUE_FULL] = { "wr_complete", "after_queue_full" },
	[BF_HAZARD_NO_SGE] = { "post_recv", "after_no_sge" },
	[BF_HAZARD_SRQ_NO_SGE] = { "post_srq_recv", "after_no_sge" },
	[BF_HAZARD_SRQ_EMPTY_SGE] = { "post_srq_recv", "after_empty_sge" },
	[BF_HAZARD_2GIB_SGE] = { "post", "after_2gib_sge" },
	[BF_HAZARD_ONE_WAY_QP] = { "destroy_qp", "after_one_way_qp" },
	[BF_HAZARD_RESET_WITH_WORK] = { "modify_qp", "after_reset_with_work" },
	[BF_HAZARD_LONG_STRIDE] = { "post_mkey", "after_long_stride" },
	[BF_HAZARD_POLL_AFTER_DESTROY] = { "poll", "after_destroy" },
	[BF_HAZARD_CROWDED_MKEY] = { "post_mkey", "after_crowded_mkey" },
	[BF_HAZARD_MKEY_WITH_ERROR] = { "destroy_mkey", "after_signature_error" },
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

/*
 * The opcode is part of the key only where it can matter. Damage by a refused batch, a flush and a
 * dead peer are the same defect whatever request met them.
 */
static void describe_request(const struct bf_judge *judge, const struct shapes *shapes,
			     struct charge *charge)
{
	const struct request *request = charge->request;
	const char *operation = action_names[request->action];
	const char *fault = bfj_faults[request->fault].name;
	bool is_damage = charge->check != CHECK_FIELD && !charge->fault &&
			 (!request->fault || charge->check == CHECK_WQE);

	if (is_damage && bfj_follows_refusal(request)) {
		operation =
			request->qp->history.api == BF_API_POST_SEND ? "post_send" : "wr_complete";
		fault = request->qp->history.name;
		charge->has_suspect = true;
	} else if (request->action == ACTION_RECEIVE) {
		operation = request->qp ? "post_recv" : "post_srq_recv";
	} else if (charge->check == CHECK_WQE) {
		fault = "none";
	} else if (charge->check != CHECK_FIELD &&
		   (request->fault == FAULT_FLUSHED || request->fault == FAULT_NO_PEER)) {
		operation = "post";
	}
	if (request->fault == FAULT_FLUSHED && bfj_may_be_stepped_over(judge, charge->check))
		fault = "cq_ex";
	if (charge->check == CHECK_DATA && charge->fault)
		operation = request->action == ACTION_RECEIVE ? operation : "post";
	if (!strcmp(fault, "none") && !charge->fault && shapes->chief) {
		fault = shapes->chief;
		charge->has_suspect = true;
		operation = request->action == ACTION_RECEIVE ? operation : "post";
	}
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
	if (judge->run.surrendered && charge->check != CHECK_LEAK)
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
		.has_suspect = charge->has_suspect,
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

static bool may_be_stale(const struct bf_judge *judge)
{
	return judge->run.haunted && judge->run.haunted->stale;
}

/* A stale entry that is taken for a new request's can be wrong in any way. It is one defect. */
static void blame_stale_entry(struct bf_judge *judge, struct charge *charge)
{
	if (!may_be_stale(judge) || charge->field == BF_F_OPCODE)
		return;
	charge->check = CHECK_PHANTOM;
	charge->aspect = NULL;
	charge->operation = "poll";
	charge->has_suspect = true;
	charge->fault = judge->run.haunted->loss;
	charge->expected = "none";
	charge->observed = "completion";
}

static uint64_t symptom_of(const struct charge *charge)
{
	const char *const parts[] = { charge->aspect ?: "", charge->expected, charge->observed };
	uint64_t hash = charge->check;

	for (size_t i = 0; i < BF_COUNT(parts); i++)
		hash = XXH3_64bits_withSeed(parts[i], strlen(parts[i]), hash);
	return hash;
}

void bfj_note_hazard(struct bf_judge *judge, enum bf_hazard_id hazard)
{
	judge->run.hazard = hazard;
	judge->run.hazards |= BF_BIT(hazard);
}

static bool follows_hazard(const struct bf_judge *judge, const struct charge *charge)
{
	return judge->run.hazard && !charge->has_suspect && !may_be_stale(judge) &&
	       charge->field != BF_F_OPCODE &&
	       (charge->check < CHECK_RESULT || charge->check == CHECK_WQE ||
		(charge->check == CHECK_RESULT && charge->request) ||
		charge->check == CHECK_COMPLAINT);
}

static void append_aliases(struct bf_violation *violation, const char *lines)
{
	size_t used = strlen(violation->aliases), length = strlen(lines);

	if (used + length < sizeof(violation->aliases))
		memcpy(violation->aliases + used, lines, length + 1);
}

static void add_alias(struct bf_violation *violation, const char *operation, const char *fault,
		      const struct bf_violation *symptom)
{
	char alias[sizeof(violation->aliases)];

	COPY(alias, "%s %s %s %s %s\n", operation, symptom->check, fault, symptom->expected,
	     symptom->observed);
	append_aliases(violation, alias);
}

/* A request can be unusual in several ways, and its key names only one. */
static void add_shapes(struct bf_violation *violation, const struct request *request,
		       const struct shapes *shapes)
{
	for (size_t i = 0; i < shapes->count; i++) {
		const char *operation = request->action != ACTION_RECEIVE ? "post"
					: request->qp			  ? "post_recv"
									  : "post_srq_recv";

		if (strcmp(shapes->names[i], violation->fault) != 0)
			add_alias(violation, operation, shapes->names[i], violation);
	}
}

static void add_traits(struct bf_violation *violation, uint32_t traits)
{
	static const struct bf_violation harm = { .check = "aftermath",
						  .expected = "no_harm",
						  .observed = "harm" };

	for (size_t i = 0; i < TRAIT_COUNT; i++)
		if (traits & BF_BIT(i))
			add_alias(violation, bfj_traits[i].operation, bfj_traits[i].fault, &harm);
}

/* The title keeps the symptom, and so does an alias. */
static void merge_symptoms(struct bf_violation *violation, const struct charge *plain,
			   uint32_t hazards)
{
	add_alias(violation, plain->operation, plain->fault, violation);
	violation->hazards = hazards;
	COPY(violation->check, "aftermath");
	COPY(violation->expected, "no_harm");
	COPY(violation->observed, "harm");
}

void bfj_report(struct bf_judge *judge, const struct charge *given, const char *detail, ...)
{
	struct bf_violation *violation = &judge->violations[judge->run.violation_count];
	struct charge charge = *given, plain;
	struct shapes shapes = { 0 };
	va_list arguments;

	if (is_excused(judge, &charge) || judge->run.violation_count == MAX_VIOLATIONS)
		return;
	if (charge.request) {
		bfj_find_shapes(judge, charge.request, charge.check, &shapes);
		describe_request(judge, &shapes, &charge);
	}
	blame_stale_entry(judge, &charge);
	if (!charge.operation)
		charge.operation = bf_operations[judge->call.op].name;
	if (!charge.fault)
		charge.fault = "none";
	if (!charge.line && judge->run.has_call)
		charge.line = judge->call.line;
	plain = charge;
	if (follows_hazard(judge, given)) {
		charge.operation = bf_hazards[judge->run.hazard].operation;
		charge.fault = bf_hazards[judge->run.hazard].name;
		charge.has_suspect = true;
	}
	fill_in(violation, &charge);
	violation->symptom = symptom_of(given);
	add_shapes(violation, charge.request, &shapes);
	if (charge.alias)
		add_alias(violation, plain.operation, charge.alias, violation);
	if (charge.check == CHECK_STATE &&
	    bfj_may_be_overtaken(judge, ((const struct qp *)charge.object)->sends.first))
		add_alias(violation, plain.operation, "before_error", violation);
	if (follows_hazard(judge, given))
		merge_symptoms(violation, &plain, judge->run.hazards);
	if (charge.check < CHECK_RESULT || (charge.check == CHECK_RESULT && charge.object))
		add_traits(violation, bfj_traits_of(judge, &charge));
	for (const struct bf_violation *old = judge->violations; old < violation; old++)
		if (same_key(old, violation))
			return;
	va_start(arguments, detail);
	vsnprintf(violation->detail, sizeof(violation->detail), detail, arguments);
	va_end(arguments);
	judge->run.violation_count++;
}

void bfj_replace(struct bf_judge *judge, size_t index)
{
	struct bf_violation *echo = &judge->violations[index];
	struct bf_violation *cause = &judge->violations[--judge->run.violation_count];

	/* Baselines may know the echo, under any of its names. */
	if (strcmp(echo->check, cause->check) != 0) {
		add_alias(cause, echo->operation, echo->fault, echo);
		append_aliases(cause, echo->aliases);
	}
	*echo = *cause;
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
