/* From night to night: what each sweep changed since the one before, and a table of the runs. */
#include "cli/report/changes.h"
#include "cli/report/html.h"

#define CASES_NAMED 50

static void print_finding(FILE *out, const struct bf_finding_change *change)
{
	const struct bf_finding *finding = change->after ?: change->before;
	const char *tone = change->after ? "known" : "pass";

	bf_markup(out, "<p><span class=\"%s\">%s</span> %s: %s", change->worse ? "fail" : tone,
		  bf_finding_change_name(change), finding->key.provider, finding->title);
	if (change->before && change->after)
		bf_markup(out, " <span class=\"soft\">(%s &rarr; %s)</span>",
			  change->before->key.observed, change->after->key.observed);
	fputs("</p>\n", out);
}

static void print_group(FILE *out, const struct bf_case_change *group, size_t count)
{
	bf_markup(out, "<details><summary><span class=\"%s\">%'zu case%s</span> %s</summary><pre>",
		  group->worse ? "fail" : "skip", count, bf_plural(count), group->transition);
	for (size_t i = 0; i < BF_MIN(count, CASES_NAMED); i++) {
		const struct bf_result *result = group[i].after ?: group[i].before;

		bf_markup(out, "%s on %s\n", result->name, result->device);
	}
	if (count > CASES_NAMED)
		fputs("and more, which `badflow diff --all` names\n", out);
	fputs("</pre></details>\n", out);
}

static void print_changes(FILE *out, const struct bf_loaded_run *before,
			  const struct bf_loaded_run *after)
{
	struct bf_changes changes;

	bf_changes_find(&changes, before, after);
	bf_markup(out, "<div class=\"card\"><b>%s &rarr; %s</b>\n", before->path, after->path);
	for (size_t i = 0; i < changes.fact_count; i++)
		bf_markup(out, "<p class=\"soft\">%s: %s &rarr; %s</p>\n", changes.facts[i].name,
			  changes.facts[i].before, changes.facts[i].after);
	for (size_t i = 0; i < changes.finding_count; i++)
		print_finding(out, &changes.findings[i]);
	for (size_t first = 0, count; first < changes.case_count; first += count) {
		count = bf_changes_group(&changes, first);
		print_group(out, &changes.cases[first], count);
	}
	bf_markup(out, "<p class=\"soft\">%'zu case%s did not change.</p></div>\n",
		  changes.unchanged, bf_plural(changes.unchanged));
	bf_changes_free(&changes);
}

static void print_history(FILE *out, const struct bf_loaded_runs *runs)
{
	fputs("<div class=\"card scroll\"><table><tr><th>Started</th><th>Run</th><th>Kernel</th>"
	      "<th>rdma-core</th><th>Results</th></tr>\n",
	      out);
	for (size_t i = runs->count; i-- > 0;) {
		const struct bf_loaded_run *run = &runs->items[i];
		size_t tally[BF_RESULT_KINDS] = { 0 };

		bf_markup(out, "<tr><td>%s</td><td>%s</td><td>%s</td><td>%s</td><td>",
			  bf_run_text(run, "started"), run->path, bf_run_text(run, "kernel"),
			  bf_run_text(run, "rdma-core"));
		bf_results_tally(run->results.items, run->results.count, NULL, tally);
		bf_html_tally(out, tally);
		fputs("</td></tr>\n", out);
	}
	fputs("</table></div>\n", out);
}

void bf_html_changes(FILE *out, const struct bf_report *report)
{
	if (report->runs.count == report->current.run_count)
		return;
	fputs("<h2 id=\"changes\">Changes</h2>\n", out);
	for (size_t i = 0; i < report->current.run_count; i++) {
		const struct bf_loaded_run *previous =
			bf_report_previous(report, report->current.runs[i]);

		if (previous)
			print_changes(out, previous, report->current.runs[i]);
	}
	print_history(out, &report->runs);
}
