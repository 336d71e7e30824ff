/* Compares each field of an `expect` line with its name's, and reports those that differ. */
#include "harness/planner/expect.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "harness/planner/context.h"
#include "harness/planner/wait.h"

#define LANDING_TIME (500 * BF_MILLISECOND)
#define COMPARED_AT_ONCE 4096

static void name_operation(const struct bf_planner *p, bf_name_id name, char *text, size_t size)
{
	const struct bf_statement *statement =
		&p->run.program->statements[p->names.bindings[name].statement];
	const struct bf_argument *op = bf_statement_find(statement, BF_F_OP);

	if (statement->op == BF_OP_POST)
		snprintf(text, size, "post.%s",
			 bf_word_text(bf_words_op, op ? op->value.constant : IBV_WR_SEND));
	else
		snprintf(text, size, "%s", bf_operations[statement->op].name);
}

/* `observed` is a class, since it enters the finding's key; `value` is for people. */
static void fail(struct bf_planner *p, enum bf_field field, const char *expected,
		 const char *observed, const char *value)
{
	const struct bf_statement *statement = p->run.statement;
	const struct bf_argument *subject = bf_statement_find(
		statement, statement->op == BF_OP_EXPECT ? BF_F_TARGET : BF_F_BYTES);
	const struct binding *binding = &p->names.bindings[subject->name];
	struct bf_violation violation = { .law = BF_LAW_EXPECTATION,
					  .fault = "none",
					  .basis = "the program's own expect line",
					  .standing = BF_STANDING_DOCUMENTED,
					  .line = statement->line,
					  .field = field };
	const char *departure;

	/* The line was written for a program in which nothing is skipped. */
	if (p->run.first_skipped || p->run.outcome->skipped[0])
		return;
	violation.objects[0] = binding->object ? binding->object->id : binding->subject;
	if (binding->request) {
		violation.objects[0] = binding->request->queue->id;
		violation.requests[0] = plan_wr_id(p, binding->request);
	}
	/* And for the course that the contract gives it. */
	departure = bf_judge_departure(bf_tracker_judge(p->run.tracker), violation.objects[0]);
	if (departure) {
		plan_skip_case(p, departure);
		return;
	}
	p->run.expectation_failed = true;
	name_operation(p, subject->name, violation.operation, sizeof(violation.operation));
	snprintf(violation.check, sizeof(violation.check), "expect.%s", bf_fields[field].name);
	snprintf(violation.expected, sizeof(violation.expected), "%s", expected);
	snprintf(violation.observed, sizeof(violation.observed), "%s", observed);
	snprintf(violation.title, sizeof(violation.title), "%s of %.40s is %.40s, not %.40s",
		 bf_fields[field].name, violation.operation, observed, expected);
	snprintf(violation.detail, sizeof(violation.detail), "%s.%s is %s",
		 p->run.program->names[subject->name].text, bf_fields[field].name, value);
	bf_tracker_fail_expectation(p->run.tracker, &violation);
}

static void print_value(FILE *out, enum bf_field field, uint64_t value)
{
	if (field == BF_F_EVENT)
		bf_field_print_words(out, field, value ? __builtin_ctzll(value) : BF_EVENT_NONE);
	else if (bf_fields[field].words)
		bf_field_print_words(out, field, value);
	else
		fprintf(out, bf_field_is_hex(field) ? "%#" PRIx64 : "%" PRIu64, value);
}

static void fail_field(struct bf_planner *p, enum bf_field field, bool known, uint64_t observed)
{
	const struct bf_statement *statement = p->run.statement;
	bool has_words = bf_fields[field].words;
	const char *separator = bf_statement_find(statement, field)->relation ? "other than " : "";
	char *expected, *value;
	size_t length;
	FILE *out = bf_text_open(&expected, &length);

	for (size_t i = 0; has_words && i < statement->argument_count; i++) {
		if (statement->arguments[i].field != field)
			continue;
		fputs(separator, out);
		bf_field_print_words(out, field, statement->arguments[i].value.constant);
		separator = "|";
	}
	bf_text_close(out);
	out = bf_text_open(&value, &length);
	if (known)
		print_value(out, field, observed);
	else
		fputs("missing", out);
	bf_text_close(out);
	fail(p, field, has_words ? expected : "the stated value",
	     has_words || !known ? value : "another value", value);
	free(expected);
	free(value);
}

/* `last` is the end of a range, or else `wanted` again. */
static bool matches(const struct bf_argument *argument, uint64_t wanted, uint64_t last,
		    uint64_t observed)
{
	if (argument->field == BF_F_RESULT && wanted == BF_RESULT_REFUSED)
		return observed;
	/* A device may announce a connection whenever its first packet comes. */
	if (argument->field == BF_F_EVENT)
		return wanted == BF_EVENT_NONE ? !(observed & ~BF_BIT(IBV_EVENT_COMM_EST))
					       : observed & BF_BIT(wanted);
	if (argument->relation == BF_IS_NOT && bf_fields[argument->field].type == BF_TYPE_FLAGS &&
	    wanted)
		return observed & wanted;
	if ((argument->field == BF_F_WC_FLAGS || argument->field == BF_F_FEATURES ||
	     (bf_is_member(argument->field) && bf_fields[argument->field].type == BF_TYPE_FLAGS)) &&
	    wanted)
		return (observed & wanted) == wanted;
	/* clang-format off */
	switch (argument->relation) {
	case BF_AT_LEAST: return observed >= wanted;
	case BF_AT_MOST:  return observed <= wanted;
	case BF_ABOVE:	  return observed > wanted;
	case BF_BELOW:	  return observed < wanted;
	default:	  return observed >= wanted && observed <= last;
	}
	/* clang-format on */
}

static void check_field(struct bf_planner *p, enum bf_field field, bool known, uint64_t observed)
{
	const struct bf_statement *statement = p->run.statement;
	bool is_forbidden = bf_statement_find(statement, field)->relation == BF_IS_NOT;
	bool matched = false;

	for (size_t i = 0; known && !matched && i < statement->argument_count; i++) {
		const struct bf_argument *argument = &statement->arguments[i];
		uint64_t wanted = 0, last = 0;

		if (argument->field != field)
			continue;
		if (plan_evaluate(p, &argument->value, &wanted) ||
		    plan_evaluate(p, argument->is_range ? &argument->length : &argument->value,
				  &last)) {
			plan_skip_case(p, p->run.skip_reason);
			return;
		}
		matched = matches(argument, wanted, last, observed);
	}
	if (!known || matched == is_forbidden)
		fail_field(p, field, known, observed);
}

/* The same name's request of the round before, unless that round belongs to a loop that runs. */
static const struct request *earlier(const struct bf_planner *p, const struct request *request)
{
	size_t first = p->names.depth ? p->names.loops[p->names.depth - 1].first_request : 0;

	return request->previous && request->previous >= &p->requests.table[first]
		       ? request->previous
		       : NULL;
}

/* In any round. One that was skipped for another reason has made the program's lines void. */
static bool was_left_out(const struct bf_planner *p, const struct request *request)
{
	while (request && request->result != SKIPPED)
		request = earlier(p, request);
	return request;
}

/* A write that nobody acknowledges may complete before a real device has delivered it. */
static bool has_written(struct bf_planner *p, const struct request *writer,
			const struct request *source_request)
{
	struct timespec pause = { .tv_nsec = BF_MILLISECOND };
	struct wait wait = { 0 };

	while (!plan_wrote(p, writer->contents, source_request->contents)) {
		if (FEATURE(p, VIRTUAL) || p->run.expectation_failed ||
		    wait.waited > LANDING_TIME * p->link->timeout_scale)
			return false;
		wait.turns++;
		plan_count_time(&wait);
		p->calls.breadcrumb->progress++;
		nanosleep(&pause, NULL);
	}
	return true;
}

static void check_data(struct bf_planner *p, const struct request *writer, bf_name_id name)
{
	const struct request *source_request = p->names.bindings[name].request;

	if (was_left_out(p, source_request))
		return;
	for (; writer && source_request;
	     writer = earlier(p, writer), source_request = earlier(p, source_request)) {
		if (!writer->contents || !writer->contents->destination ||
		    !source_request->contents || !source_request->contents->carried)
			plan_skip_case(p, "`data` cannot follow these bytes; use expect_bytes");
		else if (!has_written(p, writer, source_request))
			fail(p, BF_F_DATA, "what was carried", "other bytes", "other bytes");
	}
}

static bool is_untouched(struct bf_planner *p, const struct contents *contents)
{
	for (size_t i = 0; i < contents->destination_count; i++)
		if (!plan_is_unchanged(p, &contents->destination[i]))
			return false;
	return true;
}

/* Whether the line names the contract's value, and the request got the profile's in its place. */
static bool is_met_by_profile(struct bf_planner *p, const struct request *request,
			      enum bf_field field)
{
	const struct bf_statement *statement = p->run.statement;

	for (size_t i = 0; i < statement->argument_count; i++)
		if (statement->arguments[i].field == field && !statement->arguments[i].relation &&
		    bf_judge_stands_for(bf_tracker_judge(p->run.tracker), plan_wr_id(p, request),
					field, statement->arguments[i].value.constant))
			return true;
	return false;
}

static void check_requests(struct bf_planner *p, const struct request *request, enum bf_field field)
{
	bool is_total = field == BF_F_COUNT || field == BF_F_COMPLETIONS;
	uint64_t total = 0, value = 0;

	for (; request; request = earlier(p, request)) {
		bool known = plan_request_field(request, field, &value);

		if (field != BF_F_UNCHANGED) {
			total += value;
			if (!is_total && !is_met_by_profile(p, request, field))
				check_field(p, field, known, value);
		} else if (request->contents && request->contents->destination) {
			check_field(p, field, true, is_untouched(p, request->contents));
		} else {
			plan_skip_case(p,
				       "`unchanged` cannot follow these bytes; use expect_bytes");
		}
	}
	if (is_total)
		check_field(p, field, true, total);
}

/* The events that a line asks for, of which any will do. */
static uint64_t wanted_events(const struct bf_statement *statement)
{
	uint64_t events = 0;

	for (size_t i = 0; i < statement->argument_count; i++) {
		const struct bf_argument *argument = &statement->arguments[i];

		if (argument->field != BF_F_EVENT)
			continue;
		if (argument->relation || argument->value.constant == BF_EVENT_NONE)
			return 0;
		events |= BF_BIT(argument->value.constant % 64);
	}
	return events;
}

static void expect_fields(struct bf_planner *p, const struct bf_statement *statement)
{
	const struct binding *binding =
		&p->names.bindings[bf_statement_find(statement, BF_F_TARGET)->name];

	if (!binding->defined || binding->skipped) {
		plan_skip_case(p, binding->skipped ?: "the statement never ran");
		return;
	}
	if (binding->is_repaired || was_left_out(p, binding->request))
		return;
	if (!FEATURE(p, VIRTUAL) && binding->object && wanted_events(statement))
		plan_await_events(p, binding->object, wanted_events(statement));
	for (size_t i = 0; i < statement->argument_count; i++) {
		enum bf_field field = statement->arguments[i].field;
		uint64_t value = 0;

		if (field == BF_F_TARGET || field == BF_F_IF || field == BF_F_UNLESS ||
		    bf_statement_find(statement, field) != &statement->arguments[i])
			continue;
		if (field == BF_F_DATA) {
			check_data(p, binding->request, statement->arguments[i].name);
		} else if (binding->request) {
			check_requests(p, binding->request, field);
		} else {
			bool known = plan_field(binding, field, &value);

			check_field(p, field, known, value);
		}
	}
}

static bool holds_only(struct bf_planner *p, const struct extent *range, uint8_t byte)
{
	const uint8_t *bytes = plan_read(p, range);

	for (size_t i = 0; i < range->length; i++)
		if (bytes[i] != byte)
			return false;
	return true;
}

static uint64_t big_endian(struct bf_planner *p, const struct extent *range)
{
	const uint8_t *bytes = plan_read(p, range);
	uint64_t number = 0;

	for (size_t i = 0; i < range->length; i++)
		number = number << 8 | bytes[i];
	return number;
}

static bool is_copy(struct bf_planner *p, const struct extent *range, enum bf_side side,
		    uint64_t start)
{
	uint8_t bytes[COMPARED_AT_ONCE];

	for (uint64_t done = 0; done < range->length; done += sizeof(bytes)) {
		uint64_t length = BF_MIN(range->length - done, sizeof(bytes));

		memcpy(bytes,
		       plan_read(p, &(struct extent){ range->side, range->start + done, length }),
		       length);
		if (memcmp(bytes, plan_read(p, &(struct extent){ side, start + done, length }),
			   length) != 0)
			return false;
	}
	return true;
}

static void expect_bytes(struct bf_planner *p, const struct bf_statement *statement)
{
	struct bf_record call;
	struct extent bytes;

	if (plan_resolve(p, statement, &call) ||
	    !plan_is_readable(p, GET(&call, BYTES), GET(&call, LEN)) ||
	    (HAS(&call, SAME_AS) && !plan_is_readable(p, GET(&call, SAME_AS), GET(&call, LEN)))) {
		plan_skip_case(p, p->run.skip_reason == plan_left_out
					  ? plan_left_out
					  : "the bytes to check are not there");
		return;
	}
	bytes = (struct extent){ p->names.operands.places[BF_F_BYTES]->side, GET(&call, BYTES),
				 GET(&call, LEN) };
	if (HAS(&call, SAME_AS) &&
	    !is_copy(p, &bytes, p->names.operands.places[BF_F_SAME_AS]->side, GET(&call, SAME_AS)))
		fail(p, BF_F_BYTES, "a copy", "other bytes", "not the same as the other range");
	if (HAS(&call, BYTE) && !holds_only(p, &bytes, GET(&call, BYTE)))
		fail(p, BF_F_BYTES, "one value", "other bytes", "not all the stated byte");
	if (HAS(&call, UNCHANGED))
		check_field(p, BF_F_UNCHANGED, true, plan_is_unchanged(p, &bytes));
	if (HAS(&call, NUMBER))
		check_field(p, BF_F_NUMBER, true, big_endian(p, &bytes));
}

static uint64_t features_in(const struct bf_statement *statement, enum bf_field field)
{
	const struct bf_argument *argument = bf_statement_find(statement, field);

	return argument ? argument->value.constant : 0;
}

void plan_expect(struct bf_planner *p, const struct bf_statement *statement)
{
	uint64_t features = p->link->device.features;

	if ((features_in(statement, BF_F_IF) & ~features) ||
	    (features_in(statement, BF_F_UNLESS) & features))
		return;
	if (statement->op == BF_OP_EXPECT)
		expect_fields(p, statement);
	else
		expect_bytes(p, statement);
}
