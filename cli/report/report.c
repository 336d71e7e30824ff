#include "cli/report/report.h"

#include <string.h>

/* A campaign has no cases, and what it does not meet again may well be there still. */
static bool same_sweep(const struct bf_loaded_run *a, const struct bf_loaded_run *b)
{
	static const char *const shared[] = { "command", "device", "selection", "shard" };

	for (size_t i = 0; i < BF_COUNT(shared); i++)
		if (strcmp(bf_run_text(a, shared[i]), bf_run_text(b, shared[i])) != 0)
			return false;
	return a->results.count && b->results.count;
}

const struct bf_loaded_run *bf_report_previous(const struct bf_report *report,
					       const struct bf_loaded_run *run)
{
	for (size_t i = run - report->runs.items; i-- > 0;)
		if (same_sweep(&report->runs.items[i], run))
			return &report->runs.items[i];
	return NULL;
}

/* By insertion, which keeps the user's order among runs that started in the same second. */
static void sort_by_start(struct bf_loaded_runs *runs)
{
	for (size_t i = 1; i < runs->count; i++) {
		struct bf_loaded_run run = runs->items[i];
		const char *started = bf_run_text(&run, "started");
		size_t at = i;

		for (; at && strcmp(bf_run_text(&runs->items[at - 1], "started"), started) > 0;
		     at--)
			runs->items[at] = runs->items[at - 1];
		runs->items[at] = run;
	}
}

int bf_report_open(struct bf_report *report, const struct bf_strings *paths, struct bf_error *error)
{
	const struct bf_loaded_run **current;
	size_t count = 0;

	if (bf_loaded_runs_read(&report->runs, paths, error))
		return -1;
	sort_by_start(&report->runs);
	current = bf_alloc(report->runs.count, sizeof(*current));
	for (size_t i = 0; i < report->runs.count; i++) {
		const struct bf_loaded_run *previous;

		current[i] = &report->runs.items[i];
		previous = bf_report_previous(report, current[i]);
		if (previous)
			current[previous - report->runs.items] = NULL;
	}
	for (size_t i = 0; i < report->runs.count; i++)
		if (current[i])
			current[count++] = current[i];
	bf_combine(&report->current, current, count);
	return 0;
}

void bf_report_close(struct bf_report *report)
{
	bf_combined_free(&report->current);
	bf_loaded_runs_free(&report->runs);
}
