/* JUnit XML as Jenkins and GitLab read it: a suite for each device. */
#include <stdlib.h>
#include <string.h>

#include "cli/report/document.h"
#include "cli/report/formats.h"
#include "cli/report/test_list.h"

static const char *const elements[BF_GRADES] = {
	[BF_GRADE_FAILED] = "failure",
	[BF_GRADE_EXPECTED] = "skipped",
	[BF_GRADE_SKIPPED] = "skipped",
	[BF_GRADE_BROKEN] = "error",
};

static const char *const properties[] = { "host", "kernel", "rdma-core", "firmware", "badflow" };

/* Prints the attributes that count the tests. */
static void print_counts(FILE *out, const struct bf_listed_test *tests, size_t count, bool skipped)
{
	size_t tally[BF_GRADES] = { 0 };

	for (size_t i = 0; i < count; i++)
		tally[tests[i].grade]++;
	bf_markup(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"", count,
		  tally[BF_GRADE_FAILED], tally[BF_GRADE_BROKEN]);
	if (skipped)
		bf_markup(out, " skipped=\"%zu\"",
			  tally[BF_GRADE_SKIPPED] + tally[BF_GRADE_EXPECTED]);
}

static void print_case(FILE *out, const struct bf_listed_test *test)
{
	const char *element = elements[test->grade];

	bf_markup(out, "    <testcase classname=\"%s.%s\" name=\"%s\"", test->suite, test->family,
		  test->name);
	if (element)
		bf_markup(out, ">\n      <%s message=\"%s\">%s</%s>\n    </testcase>\n", element,
			  test->message, test->details, element);
	else if (*test->message)
		bf_markup(out, ">\n      <system-out>%s</system-out>\n    </testcase>\n",
			  test->message);
	else
		fputs("/>\n", out);
}

static void print_suite(FILE *out, const struct bf_combined *combined,
			const struct bf_listed_test *tests, size_t count)
{
	bf_markup(out, "  <testsuite name=\"%s\"", tests->suite);
	print_counts(out, tests, count, true);
	fputs(">\n    <properties>\n", out);
	for (size_t i = 0; i < BF_COUNT(properties); i++) {
		char *value = bf_combined_text(combined, properties[i]);

		bf_markup(out, "      <property name=\"%s\" value=\"%s\"/>\n", properties[i],
			  value);
		free(value);
	}
	fputs("    </properties>\n", out);
	for (size_t i = 0; i < count; i++)
		print_case(out, &tests[i]);
	fputs("  </testsuite>\n", out);
}

int bf_junit_print(FILE *out, const struct bf_report *report, struct bf_error *error BF_UNUSED)
{
	struct bf_test_list tests;

	bf_test_list_fill(&tests, &report->current);
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"badflow\"", out);
	print_counts(out, tests.items, tests.count, false);
	bf_markup(out, " time=\"%.3f\">\n", report->current.seconds);
	for (size_t first = 0, end = 0; first < tests.count; first = end) {
		while (end < tests.count &&
		       !strcmp(tests.items[first].suite, tests.items[end].suite))
			end++;
		print_suite(out, &report->current, tests.items + first, end - first);
	}
	fputs("</testsuites>\n", out);
	bf_test_list_free(&tests);
	return 0;
}
