#include "cli/report/summary.h"

#include <stdlib.h>
#include <string.h>

#include "cli/report/document.h"
#include "cli/report/formats.h"
#include "cli/report/groups.h"
#include "cli/report/verdict.h"
#include "harness/results/account.h"
#include "src/util/files.h"
#include "src/util/json.h"
#include "src/util/terminal.h"

#define CASES_NAMED 10
#define SKIP_REASONS_NAMED 5

/* Scripts read this line. */
static void print_defect(const struct bf_merged_defect *defect)
{
	const struct bf_finding *finding = defect->finding;

	bf_say(stdout, finding->known ? BF_YELLOW : BF_RED, "%-5s  %s  %s: %s (%zu time%s)",
	       finding->known ? "known" : "new", finding->id, finding->key.provider, finding->title,
	       defect->count, bf_plural(defect->count));
}

static void print_new_group(const struct bf_group *group, size_t number)
{
	for (size_t i = 0; i < group->count; i++) {
		const struct bf_group_member *member = &group->members[i];
		const struct bf_finding *finding = member->defect->finding;
		struct bf_account account;

		bf_finding_account(finding, &account);
		if (!i)
			bf_say(stdout, BF_BOLD, "%zu. %s: %s", number, bf_harm_name(member->harm),
			       account.headline);
		print_defect(member->defect);
		bf_say(stdout, BF_PLAIN, "       Expected %s. Observed: %s.", account.expected,
		       account.observed);
		bf_say(stdout, BF_DIM, "       On %s, a %s%s%s.%s", finding->device, account.device,
		       *account.standing ? "; the " : "", account.standing,
		       i ? " Likely the same cause." : "");
	}
	putchar('\n');
}

static void print_defects(const struct bf_combined *combined)
{
	struct bf_groups groups;

	bf_groups_fill(&groups, combined, false);
	if (combined->new_count > 1)
		bf_say(stdout, BF_PLAIN, "%zu findings with %zu likely cause%s, the worst first:",
		       combined->new_count, groups.count, bf_plural(groups.count));
	for (size_t i = 0; i < groups.count; i++)
		print_new_group(&groups.items[i], i + 1);
	bf_groups_free(&groups);
	bf_groups_fill(&groups, combined, true);
	for (size_t i = 0; i < groups.count; i++)
		for (size_t at = 0; at < groups.items[i].count; at++)
			print_defect(groups.items[i].members[at].defect);
	bf_groups_free(&groups);
}

static void print_gone(const struct bf_loaded_run *run)
{
	for (size_t i = 0; i < run->gone.count; i++) {
		const struct bf_finding *finding = &run->gone.items[i];

		bf_say(stdout, BF_GREEN, "gone   %s  %s: %s (found with rdma-core %s; %s)",
		       finding->id, finding->key.provider, finding->title, finding->library,
		       finding->gone);
	}
}

static void print_fixed_entries(const struct bf_loaded_run *run)
{
	const char *device, *name;
	json_t *standings, *standing;

	json_object_foreach(json_object_get(run->facts, "entries"), device, standings)
		json_object_foreach(standings, name, standing)
			if (!strcmp(json_string_value(standing) ?: "", "fixed"))
				bf_say(stdout, BF_GREEN,
				       "fixed  entry %s on %s: a reproducer no longer shows it, so "
				       "it does not count",
				       name, device);
}

/* The results that need a look and that no finding stands for. */
static void print_cases(const struct bf_combined *combined, enum bf_result_kind kind,
			enum bf_colour colour)
{
	size_t count = 0;

	for (size_t i = 0; i < combined->results.count; i++) {
		const struct bf_result *result = &combined->results.items[i];

		if (result->kind == kind && !*result->findings && count++ < CASES_NAMED)
			bf_say(stdout, colour, "%-5s  %s on %s: %s", bf_result_names[kind],
			       result->name, result->device, result->reason);
	}
	if (count > CASES_NAMED)
		bf_say(stdout, colour, "%-5s  and %zu more", bf_result_names[kind],
		       count - CASES_NAMED);
}

static void print_device(const struct bf_combined *combined, const char *device)
{
	size_t tally[BF_RESULT_KINDS] = { 0 };
	struct bf_document line;
	FILE *out = bf_document_open(&line);

	bf_results_tally(combined->results.items, combined->results.count, device, tally);
	for (size_t kind = 0; kind < BF_RESULT_KINDS; kind++)
		if (tally[kind])
			fprintf(out, "%s%zu %s", ftell(out) ? ", " : "", tally[kind],
				bf_result_names[kind]);
	bf_say(stdout, BF_PLAIN, "%-10s %s", device, bf_document_text(&line));
	free(line.text);
}

static void print_tallies(const struct bf_combined *combined)
{
	json_t *devices = json_object(), *reasons = json_object(), *count;
	size_t named = 0;
	const char *key;

	for (size_t i = 0; i < combined->results.count; i++) {
		bf_json_tally(devices, combined->results.items[i].device, 1);
		if (combined->results.items[i].kind == BF_SKIP)
			bf_json_tally(reasons, combined->results.items[i].reason, 1);
	}
	json_object_foreach(devices, key, count)
		print_device(combined, key);
	json_object_foreach(reasons, key, count)
		if (bf_nothing_ran(combined) && named++ < SKIP_REASONS_NAMED)
			bf_say(stdout, BF_PLAIN, "%" JSON_INTEGER_FORMAT " skipped: %s",
			       json_integer_value(count), key);
	json_decref(reasons);
	json_decref(devices);
}

static void print_summary(const struct bf_combined *combined, const char *folder)
{
	static const enum bf_colour colours[] = { [BF_EXIT_OK] = BF_GREEN,
						  [BF_EXIT_FINDINGS] = BF_RED,
						  [BF_EXIT_ENVIRONMENT] = BF_YELLOW };
	double requests = bf_combined_sum(combined, "requests");
	size_t programs = bf_combined_sum(combined, "executions");
	size_t gave_up = bf_combined_sum(combined, "gave_up");
	char *headline = bf_combined_headline(combined);
	char duration[32], exact[96] = "";
	json_t *problem;
	size_t index;

	print_defects(combined);
	print_gone(combined->runs[0]);
	print_cases(combined, BF_FAIL, BF_RED);
	if (!json_array_size(combined->problems))
		print_cases(combined, BF_INCOMPLETE, BF_YELLOW);
	print_cases(combined, BF_FLAKY, BF_YELLOW);
	print_cases(combined, BF_FIXED, BF_GREEN);
	print_fixed_entries(combined->runs[0]);
	print_tallies(combined);
	if (requests > 0)
		snprintf(exact, sizeof(exact), "; %.1f%% of %.0f work requests judged exactly",
			 100 * bf_combined_sum(combined, "exact_requests") / requests, requests);
	bf_say(stdout, BF_PLAIN, "%zu program%s in %s%s", programs, bf_plural(programs),
	       bf_duration_text(combined->seconds, duration, sizeof(duration)), exact);
	if (gave_up)
		bf_say(stdout, BF_PLAIN, "The judge gave up part of the way through %zu of them.",
		       gave_up);
	json_array_foreach(combined->problems, index, problem)
		bf_say(stdout, BF_YELLOW, "%s", json_string_value(problem));
	bf_say(stdout, colours[bf_combined_status(combined)], "%s. Report: %s/report.html",
	       headline, folder);
	free(headline);
}

int bf_conclude(const char *folder, int status, struct bf_error *error)
{
	struct bf_strings paths = { .items = &folder, .count = 1 };
	struct bf_error later, *next_error = status < 0 ? &later : error;
	struct bf_report report;
	enum bf_exit verdict;

	if (bf_report_open(&report, &paths, next_error))
		return -1;
	for (const struct bf_report_format *format = bf_report_formats; format->name; format++) {
		if (format->file &&
		    bf_report_write(&report, format, BF_PATH("%s/%s", folder, format->file),
				    next_error)) {
			bf_report_close(&report);
			return -1;
		}
	}
	print_summary(&report.current, folder);
	verdict = bf_combined_status(&report.current);
	bf_report_close(&report);
	if (status >= 0)
		return verdict;
	if (verdict == BF_EXIT_FINDINGS)
		error->status = verdict;
	return -1;
}
