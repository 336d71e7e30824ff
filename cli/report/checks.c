#include "cli/report/checks.h"

#include <stdlib.h>
#include <string.h>

#include "cli/report/document.h"
#include "cli/report/summary.h"

static const enum bf_grade grades[BF_RESULT_KINDS] = {
	[BF_PASS] = BF_GRADE_PASSED,	   [BF_FAIL] = BF_GRADE_FAILED,
	[BF_KNOWN] = BF_GRADE_EXPECTED,	   [BF_FIXED] = BF_GRADE_PASSED,
	[BF_FLAKY] = BF_GRADE_PASSED,	   [BF_SKIP] = BF_GRADE_SKIPPED,
	[BF_INCOMPLETE] = BF_GRADE_BROKEN,
};

static void add(struct bf_checks *checks, const struct bf_check *check)
{
	checks->items =
		bf_reserve(checks->items, &checks->capacity, checks->count + 1, sizeof(*check));
	checks->items[checks->count++] = *check;
}

/* Marks the result's defects in `met`. */
static void add_case(struct bf_checks *checks, const struct bf_combined *combined,
		     const struct bf_result *result, bool *met)
{
	struct bf_check check = {
		.suite = result->device,
		.family = *result->family ? result->family : "cases",
		.name = bf_strdup(result->name),
		.grade = grades[result->kind],
	};
	struct bf_document details;
	FILE *out = bf_document_open(&details);
	char id[BF_FINDING_ID_SIZE];

	if (result->kind == BF_KNOWN && combined->strict)
		check.grade = BF_GRADE_FAILED;
	if (result->kind == BF_PASS || result->kind == BF_FAIL || result->kind == BF_SKIP)
		check.message = bf_strdup(result->reason);
	else
		check.message = bf_format("%s: %s", bf_result_names[result->kind], result->reason);
	for (const char *cursor = result->findings; bf_next_finding_id(&cursor, id);) {
		const struct bf_merged_defect *defect = bf_combined_defect(combined, id);

		if (defect && check.grade == BF_GRADE_FAILED) {
			char *text = bf_defect_text(defect);

			fputs(text, out);
			free(text);
		}
		/* A case that passes as known here must not absorb what is new in another run. */
		if (defect && (check.grade == BF_GRADE_FAILED || result->kind == BF_FLAKY ||
			       !bf_defect_fails(combined, defect)))
			met[defect - combined->defects] = true;
	}
	check.details = bf_document_text(&details);
	add(checks, &check);
}

static void add_defect(struct bf_checks *checks, const struct bf_combined *combined,
		       const struct bf_merged_defect *defect)
{
	const struct bf_finding *finding = defect->finding;
	struct bf_check check = {
		.suite = finding->device,
		.family = "findings",
		.name = bf_format("%s %s", finding->id, finding->title),
		.grade = bf_defect_fails(combined, defect) ? BF_GRADE_FAILED : BF_GRADE_EXPECTED,
		.message = finding->known ? bf_format("known: %s", finding->reason)
					  : bf_strdup(finding->title),
		.details = bf_defect_text(defect),
	};

	add(checks, &check);
}

/* Without this, a campaign that found nothing would look like a run in which nothing ran. */
static void add_runs(struct bf_checks *checks, const struct bf_combined *combined)
{
	struct bf_check check = { .suite = "badflow", .family = "run" };
	double executions = bf_combined_sum(combined, "executions");
	json_t *problem;
	size_t index;

	if (!combined->results.count || bf_nothing_ran(combined)) {
		check.name = bf_combined_text(combined, "command");
		check.grade = bf_nothing_ran(combined) ? BF_GRADE_BROKEN : BF_GRADE_PASSED;
		check.message = bf_nothing_ran(combined)
					? bf_strdup("nothing could run")
					: bf_format("%.0f programs ran", executions);
		check.details = bf_strdup("");
		add(checks, &check);
	}
	json_array_foreach(combined->problems, index, problem) {
		check.name = bf_strdup(json_string_value(problem));
		check.grade = BF_GRADE_BROKEN;
		check.message = bf_strdup(check.name);
		check.details = bf_strdup("");
		add(checks, &check);
	}
}

static int compare_checks(const void *left, const void *right)
{
	const struct bf_check *a = left;
	const struct bf_check *b = right;
	int order = strcmp(a->suite, b->suite);

	return order ? order : strcmp(a->name, b->name);
}

void bf_checks_list(struct bf_checks *checks, const struct bf_combined *combined)
{
	bool *met = bf_alloc(combined->defect_count, sizeof(*met));

	*checks = (struct bf_checks){ 0 };
	add_runs(checks, combined);
	for (size_t i = 0; i < combined->results.count; i++)
		add_case(checks, combined, &combined->results.items[i], met);
	for (size_t i = 0; i < combined->defect_count; i++) {
		if (!met[i])
			add_defect(checks, combined, &combined->defects[i]);
	}
	if (checks->count)
		qsort(checks->items, checks->count, sizeof(*checks->items), compare_checks);
	free(met);
}

void bf_checks_free(struct bf_checks *checks)
{
	for (size_t i = 0; i < checks->count; i++) {
		free(checks->items[i].name);
		free(checks->items[i].message);
		free(checks->items[i].details);
	}
	free(checks->items);
}
