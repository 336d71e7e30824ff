#include "cli/report/test_list.h"

#include <stdlib.h>
#include <string.h>

#include "cli/report/document.h"
#include "cli/report/verdict.h"

static const enum bf_grade grades[BF_RESULT_KINDS] = {
	[BF_PASS] = BF_GRADE_PASSED,	   [BF_FAIL] = BF_GRADE_FAILED,
	[BF_KNOWN] = BF_GRADE_EXPECTED,	   [BF_FIXED] = BF_GRADE_PASSED,
	[BF_FLAKY] = BF_GRADE_PASSED,	   [BF_SKIP] = BF_GRADE_SKIPPED,
	[BF_INCOMPLETE] = BF_GRADE_BROKEN,
};

static void add(struct bf_test_list *tests, const struct bf_listed_test *test)
{
	tests->items = bf_reserve(tests->items, &tests->capacity, tests->count + 1, sizeof(*test));
	tests->items[tests->count++] = *test;
}

/* Marks the result's defects in `met`. */
static void add_case(struct bf_test_list *tests, const struct bf_combined *combined,
		     const struct bf_result *result, bool *met)
{
	struct bf_listed_test test = {
		.suite = result->device,
		.family = *result->family ? result->family : "cases",
		.name = bf_strdup(result->name),
		.grade = grades[result->kind],
	};
	struct bf_document details;
	FILE *out = bf_document_open(&details);
	char id[BF_FINDING_ID_SIZE];

	if (result->kind == BF_KNOWN && combined->strict)
		test.grade = BF_GRADE_FAILED;
	if (result->kind == BF_PASS || result->kind == BF_FAIL || result->kind == BF_SKIP)
		test.message = bf_strdup(result->reason);
	else
		test.message = bf_format("%s: %s", bf_result_names[result->kind], result->reason);
	for (const char *cursor = result->findings; bf_next_finding_id(&cursor, id);) {
		const struct bf_merged_defect *defect = bf_combined_defect(combined, id);

		if (defect && test.grade == BF_GRADE_FAILED) {
			char *text = bf_defect_text(defect);

			fputs(text, out);
			free(text);
		}
		/* A case that passes as known here must not absorb what is new in another run. */
		if (defect && (test.grade == BF_GRADE_FAILED || result->kind == BF_FLAKY ||
			       !bf_defect_fails(combined, defect)))
			met[defect - combined->defects] = true;
	}
	test.details = bf_document_text(&details);
	add(tests, &test);
}

static void add_defect(struct bf_test_list *tests, const struct bf_combined *combined,
		       const struct bf_merged_defect *defect)
{
	const struct bf_finding *finding = defect->finding;
	struct bf_listed_test test = {
		.suite = finding->device,
		.family = "findings",
		.name = bf_format("%s %s", finding->id, finding->title),
		.grade = bf_defect_fails(combined, defect) ? BF_GRADE_FAILED : BF_GRADE_EXPECTED,
		.message = finding->known ? bf_format("known: %s", finding->reason)
					  : bf_strdup(finding->title),
		.details = bf_defect_text(defect),
	};

	add(tests, &test);
}

/* Without this, a campaign that found nothing would look like a run in which nothing ran. */
static void add_runs(struct bf_test_list *tests, const struct bf_combined *combined)
{
	struct bf_listed_test test = { .suite = "badflow", .family = "run" };
	double executions = bf_combined_sum(combined, "executions");
	json_t *problem;
	size_t index;

	if (!combined->results.count || bf_nothing_ran(combined)) {
		test.name = bf_combined_text(combined, "command");
		test.grade = bf_nothing_ran(combined) ? BF_GRADE_BROKEN : BF_GRADE_PASSED;
		test.message = bf_nothing_ran(combined)
				       ? bf_strdup("nothing could run")
				       : bf_format("%.0f programs ran", executions);
		test.details = bf_strdup("");
		add(tests, &test);
	}
	json_array_foreach(combined->problems, index, problem) {
		test.name = bf_strdup(json_string_value(problem));
		test.grade = BF_GRADE_BROKEN;
		test.message = bf_strdup(test.name);
		test.details = bf_strdup("");
		add(tests, &test);
	}
}

static int compare_tests(const void *left, const void *right)
{
	const struct bf_listed_test *a = left;
	const struct bf_listed_test *b = right;
	int order = strcmp(a->suite, b->suite);

	return order ? order : strcmp(a->name, b->name);
}

void bf_test_list_fill(struct bf_test_list *tests, const struct bf_combined *combined)
{
	bool *met = bf_alloc(combined->defect_count, sizeof(*met));

	*tests = (struct bf_test_list){ 0 };
	add_runs(tests, combined);
	for (size_t i = 0; i < combined->results.count; i++)
		add_case(tests, combined, &combined->results.items[i], met);
	for (size_t i = 0; i < combined->defect_count; i++)
		if (!met[i])
			add_defect(tests, combined, &combined->defects[i]);
	if (tests->count)
		qsort(tests->items, tests->count, sizeof(*tests->items), compare_tests);
	free(met);
}

void bf_test_list_free(struct bf_test_list *tests)
{
	for (size_t i = 0; i < tests->count; i++) {
		free(tests->items[i].name);
		free(tests->items[i].message);
		free(tests->items[i].details);
	}
	free(tests->items);
}
