/* Checks `expect` lines against what the executor saw. They are a witness apart from the judge. */
#include "harness/executor/internal.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#define LANDING_MILLISECONDS 500

static void name_operation(const struct bf_executor *x, bf_name_id name, char *text, size_t size)
{
	const struct bf_statement *statement =
		&x->run.program->statements[x->bindings[name].statement];
	const struct bf_argument *op = bf_statement_find(statement, BF_F_OP);

	if (statement->op == BF_OP_POST)
		snprintf(text, size, "post.%s",
			 bf_word_text(bf_words_op, op ? op->value.constant : IBV_WR_SEND));
	else
		snprintf(text, size, "%s", bf_operations[statement->op].name);
}

/* `observed` is a class, since it enters the finding's key; `value` is for people. */
static void fail(struct bf_executor *x, enum bf_field field, const char *expected,
		 const char *observed, const char *value)
{
	const struct bf_statement *statement = x->run.statement;
	const struct bf_argument *subject = bf_statement_find(
		statement, statement->op == BF_OP_EXPECT ? BF_F_TARGET : BF_F_BYTES);
	const struct binding *binding = &x->bindings[subject->name];
	struct bf_violation failed = { .law = BF_LAW_EXPECTATION,
				       .fault = "none",
				       .basis = "the program's own expect line",
				       .line = statement->line,
				       .field = field };
	struct bf_violation *violation = &failed;

	/* The line was written for a program in which nothing is skipped. */
	if (x->run.first_skipped || x->run.outcome->skipped[0])
		return;
	x->run.expectation_failed = true;
	violation->objects[0] = binding->object ? binding->object->id : binding->subject;
	if (binding->request) {
		violation->objects[0] = binding->request->queue->id;
		violation->requests[0] = exec_wr_id(x, binding->request);
	}
	name_operation(x, subject->name, violation->operation, sizeof(violation->operation));
	snprintf(violation->check, sizeof(violation->check), "expect.%s", bf_fields[field].name);
	snprintf(violation->expected, sizeof(violation->expected), "%s", expected);
	snprintf(violation->observed, sizeof(violation->observed), "%s", observed);
	snprintf(violation->title, sizeof(violation->title), "%s of %.40s is %.40s, not %.40s",
		 bf_fields[field].name, violation->operation, observed, expected);
	snprintf(violation->detail, sizeof(violation->detail), "%s.%s is %s",
		 x->run.program->names[subject->name].text, bf_fields[field].name, value);
	bf_tracker_fail_expectation(x->tracker, violation);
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

static void fail_field(struct bf_executor *x, enum bf_field field, bool known, uint64_t observed)
{
	const struct bf_statement *statement = x->run.statement;
	bool has_words = bf_fields[field].words;
	const char *separator = "";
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
	fail(x, field, has_words ? expected : "the stated value",
	     has_words || !known ? value : "another value", value);
	free(expected);
	free(value);
}

static bool allows(const struct bf_argument *argument, uint64_t wanted, uint64_t observed)
{
	if (argument->field == BF_F_RESULT && wanted == BF_RESULT_REFUSED)
		return observed;
	/* A device may announce a connection whenever its first packet comes. */
	if (argument->field == BF_F_EVENT)
		return wanted == BF_EVENT_NONE ? !(observed & ~BF_BIT(IBV_EVENT_COMM_EST))
					       : observed & BF_BIT(wanted);
	if (argument->field == BF_F_WC_FLAGS && wanted)
		return (observed & wanted) == wanted;
	return argument->at_least ? observed >= wanted : observed == wanted;
}

static void check_field(struct bf_executor *x, enum bf_field field, bool known, uint64_t observed)
{
	const struct bf_statement *statement = x->run.statement;

	for (size_t i = 0; known && i < statement->argument_count; i++) {
		const struct bf_argument *argument = &statement->arguments[i];
		uint64_t wanted = 0;

		if (argument->field != field)
			continue;
		if (exec_evaluate(x, &argument->value, &wanted)) {
			exec_forbid(x, x->run.skip_reason);
			return;
		}
		if (allows(argument, wanted, observed))
			return;
	}
	fail_field(x, field, known, observed);
}

/* The same name's request of the round before, unless that round belongs to a loop that runs. */
static const struct request *earlier(const struct bf_executor *x, const struct request *request)
{
	size_t first = x->run.depth ? x->run.loops[x->run.depth - 1].first_request : 0;

	return request->previous && request->previous >= &x->requests[first] ? request->previous
									     : NULL;
}

/* In any round. One that was skipped for another reason has made the program's lines void. */
static bool was_left_out(const struct bf_executor *x, const struct request *request)
{
	while (request && request->result != SKIPPED)
		request = earlier(x, request);
	return request;
}

/* A write that nobody acknowledges may complete before a real device has delivered it. */
static bool has_written(struct bf_executor *x, const struct request *writer,
			const struct request *carrier)
{
	struct timespec pause = { .tv_nsec = MILLISECOND };

	for (unsigned turn = 0; !exec_wrote(x, writer->contents, carrier->contents); turn++) {
		if (x->link->is_virtual || x->run.expectation_failed ||
		    turn > LANDING_MILLISECONDS * x->link->timeout_scale)
			return false;
		x->breadcrumb->progress++;
		nanosleep(&pause, NULL);
	}
	return true;
}

static void check_data(struct bf_executor *x, const struct request *writer, bf_name_id name)
{
	const struct request *carrier = x->bindings[name].request;

	if (was_left_out(x, carrier))
		return;
	for (; writer && carrier; writer = earlier(x, writer), carrier = earlier(x, carrier)) {
		if (!writer->contents || !writer->contents->destination || !carrier->contents ||
		    !carrier->contents->carried)
			exec_forbid(x, "`data` cannot follow these bytes; use expect_bytes");
		else if (!has_written(x, writer, carrier))
			fail(x, BF_F_DATA, "what was carried", "other bytes", "other bytes");
	}
}

static bool is_untouched(const struct bf_executor *x, const struct contents *contents)
{
	for (size_t i = 0; i < contents->destination_count; i++)
		if (!exec_is_unchanged(x, &contents->destination[i]))
			return false;
	return true;
}

static void check_requests(struct bf_executor *x, const struct request *request,
			   enum bf_field field)
{
	bool is_total = field == BF_F_COUNT || field == BF_F_COMPLETIONS;
	uint64_t total = 0, value = 0;

	for (; request; request = earlier(x, request)) {
		bool known = exec_request_fact(request, field, &value);

		if (field != BF_F_UNCHANGED) {
			total += value;
			if (!is_total)
				check_field(x, field, known, value);
		} else if (request->contents && request->contents->destination) {
			check_field(x, field, true, is_untouched(x, request->contents));
		} else {
			exec_forbid(x, "`unchanged` cannot follow these bytes; use expect_bytes");
		}
	}
	if (is_total)
		check_field(x, field, true, total);
}

static void expect_fields(struct bf_executor *x, const struct bf_statement *statement)
{
	const struct binding *binding =
		&x->bindings[bf_statement_find(statement, BF_F_TARGET)->name];

	if (!binding->defined || binding->skipped) {
		exec_forbid(x, binding->skipped ? binding->skipped : "the statement never ran");
		return;
	}
	if (binding->is_repaired || was_left_out(x, binding->request))
		return;
	for (size_t i = 0; i < statement->argument_count; i++) {
		enum bf_field field = statement->arguments[i].field;
		uint64_t value = 0;

		if (field == BF_F_TARGET || field == BF_F_IF || field == BF_F_UNLESS)
			continue;
		if (field == BF_F_DATA) {
			check_data(x, binding->request, statement->arguments[i].name);
		} else if (binding->request) {
			check_requests(x, binding->request, field);
		} else {
			bool known = exec_fact(binding, field, &value);

			check_field(x, field, known, value);
		}
	}
}

static bool holds_only(const struct extent *bytes, uint8_t byte)
{
	for (size_t i = 0; i < bytes->length; i++)
		if (bytes->start[i] != byte)
			return false;
	return true;
}

static uint64_t big_endian(const struct extent *bytes)
{
	uint64_t number = 0;

	for (size_t i = 0; i < bytes->length; i++)
		number = number << 8 | bytes->start[i];
	return number;
}

static void expect_bytes(struct bf_executor *x, const struct bf_statement *statement)
{
	struct bf_record call;
	struct extent bytes;

	if (exec_resolve(x, statement, &call) ||
	    !exec_is_mapped(x, GET(&call, BYTES), GET(&call, LEN)) ||
	    (HAS(&call, SAME_AS) && !exec_is_mapped(x, GET(&call, SAME_AS), GET(&call, LEN)))) {
		exec_forbid(x, x->run.skip_reason == exec_left_out
				       ? exec_left_out
				       : "the bytes to check are not there");
		return;
	}
	bytes = (struct extent){ (uint8_t *)(uintptr_t)GET(&call, BYTES), GET(&call, LEN) };
	assert(bytes.start);
	if (HAS(&call, SAME_AS) &&
	    memcmp(bytes.start, (const void *)(uintptr_t)GET(&call, SAME_AS), bytes.length) != 0)
		fail(x, BF_F_BYTES, "a copy", "other bytes", "not the same as the other range");
	if (HAS(&call, BYTE) && !holds_only(&bytes, GET(&call, BYTE)))
		fail(x, BF_F_BYTES, "one value", "other bytes", "not all the stated byte");
	if (HAS(&call, UNCHANGED))
		check_field(x, BF_F_UNCHANGED, true, exec_is_unchanged(x, &bytes));
	if (HAS(&call, NUMBER))
		check_field(x, BF_F_NUMBER, true, big_endian(&bytes));
}

static uint64_t features_in(const struct bf_statement *statement, enum bf_field field)
{
	const struct bf_argument *argument = bf_statement_find(statement, field);

	return argument ? argument->value.constant : 0;
}

void exec_expect(struct bf_executor *x, const struct bf_statement *statement)
{
	uint64_t features = x->link->device.features;

	if ((features_in(statement, BF_F_IF) & ~features) ||
	    (features_in(statement, BF_F_UNLESS) & features))
		return;
	if (statement->op == BF_OP_EXPECT)
		expect_fields(x, statement);
	else
		expect_bytes(x, statement);
}
