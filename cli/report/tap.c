/* TAP version 13. A known finding is a TODO test, which fails without failing the run. */
#include <stdlib.h>
#include <string.h>

#include "cli/report/document.h"
#include "cli/report/formats.h"
#include "cli/report/test_list.h"

static const struct {
	const char *result, *directive;
} forms[BF_GRADES] = {
	[BF_GRADE_PASSED] = { "ok", NULL },	    [BF_GRADE_FAILED] = { "not ok", NULL },
	[BF_GRADE_EXPECTED] = { "not ok", "TODO" }, [BF_GRADE_SKIPPED] = { "ok", "SKIP" },
	[BF_GRADE_BROKEN] = { "not ok", NULL },
};

/* On a test's line, a bare # would start a directive. */
static void print_word(FILE *out, const char *text)
{
	char *line = bf_visible_line(text);

	fputc(' ', out);
	for (const char *at = line; *at; at++) {
		if (*at == '#' || *at == '\\')
			fputc('\\', out);
		fputc(*at, out);
	}
	free(line);
}

static void print_comment(FILE *out, const char *text)
{
	char *copy = bf_strdup(text);
	char *rest = copy;

	for (const char *raw; (raw = strsep(&rest, "\n"));) {
		char *line = bf_visible_line(raw);

		if (*line)
			fprintf(out, "# %s\n", line);
		free(line);
	}
	free(copy);
}

static void print_test(FILE *out, const struct bf_listed_test *test, size_t number)
{
	const char *directive = forms[test->grade].directive;

	fprintf(out, "%s %zu -", forms[test->grade].result, number);
	print_word(out, test->suite);
	print_word(out, test->name);
	if (directive) {
		fprintf(out, " # %s", directive);
		print_word(out, test->message);
	}
	fputc('\n', out);
	if (!directive)
		print_comment(out, *test->details ? test->details : test->message);
}

int bf_tap_print(FILE *out, const struct bf_report *report, struct bf_error *error BF_UNUSED)
{
	struct bf_test_list tests;

	bf_test_list_fill(&tests, &report->current);
	fprintf(out, "TAP version 13\n1..%zu\n", tests.count);
	for (size_t i = 0; i < tests.count; i++)
		print_test(out, &tests.items[i], i + 1);
	bf_test_list_free(&tests);
	return 0;
}
