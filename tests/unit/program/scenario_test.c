/* A scenario expands to named cases, and the shipped ones are distinct and print back. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "src/program/scenario.h"
#include "src/util/resource.h"

#include <cmocka.h>

#define PATH "/nowhere/family/engine.bf"

static const char engine[] = "badflow 1\n"
			     "# The first comment\r\n"
			     "#   is the #1 contract.\n"
			     "#\n"
			     "# This is not.\n"
			     "needs rc\n"
			     "vary API = post_send, WR\n"
			     "vary edge size more = small 1 \"\", # costs $0\n"
			     "  large 4k \"sges=2 op=write\"\n"
			     "omit api=wr edge=small\n"
			     "when api=wr: needs wr_api\n"
			     "when edge!=small api=post_send|wr: mirrors test_one, test_$edge\n"
			     "a, b = pair\n"
			     "post a api=$api len=${size}+1 $more # not $this\n";

/* clang-format off */
static const char *const text_and_error[][2] = {
	{ "vary x = 1, 2\nsettle poll=$x", ":3:13: unknown poll `1`; it is one of no, yes (in case x=1)" },
	{ "vary x = yes\nsettle poll=$x qeury=no", ":3:16: unknown argument `qeury`" },
	{ "settle poll=$x", ":2:14: no `vary` line has `x`" },
	{ "vary x = a, A", ":2:13: `A` is in this axis twice" },
	{ "vary x = 2, 1..3", ":2:13: `2` is in this axis twice" },
	{ "vary x = a\nvary X = b", ":3:6: `X` is varied twice" },
	{ "vary x y = a 1, b", ":2:18: expected a value" },
	{ "vary x = a b", ":2:12: expected `,` after a full row" },
	{ "vary x = a/2", ":2:10: the first value of a row goes into the case's name" },
	{ "vary x y = a \"b", ":2:14: this quote is not closed" },
	{ "vary x = 3..1", ":2:10: a range counts upwards" },
	{ "vary x = 1..101\nvary y = 1..100", ":3:10: the axes make more than 10000 cases" },
	{ "vary x = a, b\nomit x=a\nwhen x=c: step", ":4:8: `x` is never `c`" },
	{ "vary x = a\nwhen x=a step", ":3:10: no `vary` line has `step`" },
	{ "vary x = a\nwhen x=a:", ":3:10: expected `:` and a statement" },
	{ "vary x = a\nomit x=a", "`omit` leaves no case" },
};
/* clang-format on */

static void assert_case(const struct bf_case *one, const char *name, const char *text)
{
	char *printed = bf_program_text(&one->program, NULL);

	assert_string_equal(one->name, name);
	assert_string_equal(printed, text);
	free(printed);
}

static void axes_expand_in_order(void **state BF_UNUSED)
{
	struct bf_cases cases = { 0 };
	struct bf_error error;

	if (bf_cases_parse(&cases, engine, strlen(engine), PATH, &error))
		fail_msg("%s", error.message);
	assert_int_equal(cases.count, 3);
	assert_case(&cases.cases[0], "family/engine/api=post_send,edge=small",
		    "badflow 1\nneeds rc\na, b = pair\npost a api=post_send len=2\n");
	assert_case(&cases.cases[2], "family/engine/api=wr,edge=large",
		    "badflow 1\nneeds rc, wr_api\na, b = pair\n"
		    "post a api=wr len=4097 sges=2 op=write\n");
	assert_string_equal(cases.cases[2].contract, "The first comment is the #1 contract.");
	assert_string_equal(cases.cases[2].family, "family");
	assert_int_equal(cases.cases[2].program.statements[1].line, 14);
	assert_int_equal(cases.cases[0].mirror_count, 0);
	assert_int_equal(cases.cases[1].mirror_count, 2);
	assert_string_equal(cases.cases[1].mirrors[1], "test_large");
	bf_cases_free(&cases);
}

static void errors_point_into_the_file(void **state BF_UNUSED)
{
	struct bf_cases cases = { 0 };
	struct bf_error error;

	for (size_t i = 0; i < BF_COUNT(text_and_error); i++) {
		char *text = bf_format("badflow 1\n%s", text_and_error[i][0]);

		assert_int_equal(bf_cases_parse(&cases, text, strlen(text), PATH, &error), -1);
		if (!strstr(error.message, text_and_error[i][1]))
			fail_msg("\"%s\" in place of \"%s\"", error.message, text_and_error[i][1]);
		assert_int_equal(cases.count, 0);
		free(text);
	}
	assert_int_equal(bf_cases_load(&cases, PATH, &error), -1);
	assert_string_equal(error.message, PATH ": No such file or directory");
	bf_cases_free(&cases);
}

struct printed_case {
	const char *name;
	char *text;
};

static int compare_texts(const void *a, const void *b)
{
	return strcmp(((const struct printed_case *)a)->text,
		      ((const struct printed_case *)b)->text);
}

static void assert_prints_back(const char *text)
{
	struct bf_program program = { 0 };
	struct bf_error error;
	char *again;

	if (bf_program_parse(&program, text, strlen(text), "printed", &error))
		fail_msg("%s\n%s", error.message, text);
	again = bf_program_text(&program, NULL);
	assert_string_equal(again, text);
	free(again);
	bf_program_free(&program);
}

/* What a case does, apart from what it needs and expects. */
static char *actions_of(struct bf_program *program)
{
	for (size_t i = program->statement_count; i > 0; i--)
		if (bf_operations[program->statements[i - 1].op].traits & BF_TRAIT_EXPECTATION)
			bf_program_remove(program, i - 1, 1);
	program->needs = 0;
	program->shuns = 0;
	return bf_program_text(program, NULL);
}

static void shipped_cases_differ_and_print_back(void **state BF_UNUSED)
{
	struct bf_cases cases = { 0 };
	struct bf_error error;
	char *path = bf_resource_path("scenarios", &error);
	struct printed_case *printed;
	unsigned faults = 0;

	if (!path || bf_cases_load(&cases, path, &error))
		fail_msg("%s", error.message);
	assert_true(cases.count > 0);
	printed = bf_alloc(cases.count, sizeof(*printed));
	for (size_t i = 0; i < cases.count; i++) {
		struct bf_case *one = &cases.cases[i];
		size_t statements = one->program.statement_count;
		char *text = bf_program_text(&one->program, NULL);

		assert_prints_back(text);
		free(text);
		printed[i] = (struct printed_case){ one->name, actions_of(&one->program) };
		if (!*one->contract || statements == one->program.statement_count) {
			print_error("%s has no contract or expects nothing\n", one->name);
			faults++;
		}
	}
	qsort(printed, cases.count, sizeof(*printed), compare_texts);
	for (size_t i = 0; i < cases.count; i++) {
		if (i + 1 < cases.count && !compare_texts(&printed[i], &printed[i + 1])) {
			print_error("%s does what %s does\n", printed[i].name, printed[i + 1].name);
			faults++;
		}
		free(printed[i].text);
	}
	assert_int_equal(faults, 0);
	free(printed);
	free(path);
	bf_cases_free(&cases);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(axes_expand_in_order),
		cmocka_unit_test(errors_point_into_the_file),
		cmocka_unit_test(shipped_cases_differ_and_print_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
