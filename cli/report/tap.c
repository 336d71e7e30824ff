/* TAP version 13. A known finding is a TODO test, which fails without failing the run. */
#include <stdlib.h>
#include <string.h>

#include "cli/report/checks.h"
#include "cli/report/document.h"
#include "cli/report/report.h"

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

static void print_check(FILE *out, const struct bf_check *check, size_t number)
{
	const char *directive = forms[check->grade].directive;

	fprintf(out, "%s %zu -", forms[check->grade].result, number);
	print_word(out, check->suite);
	print_word(out, check->name);
	if (directive) {
		fprintf(out, " # %s", directive);
		print_word(out, check->message);
	}
	fputc('\n', out);
	if (!directive)
		print_comment(out, *check->details ? check->details : check->message);
}

int bf_tap_print(FILE *out, const struct bf_report *report, struct bf_error *error BF_UNUSED)
{
	struct bf_checks checks;

	bf_checks_list(&checks, &report->current);
	fprintf(out, "TAP version 13\n1..%zu\n", checks.count);
	for (size_t i = 0; i < checks.count; i++)
		print_check(out, &checks.items[i], i + 1);
	bf_checks_free(&checks);
	return 0;
}
