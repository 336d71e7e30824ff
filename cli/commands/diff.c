#include "cli/command.h"
#include "cli/report/changes.h"
#include "cli/report/verdict.h"

#define CASES_NAMED 5

static int check_finished(struct bf_loaded_run *run, struct bf_error *error)
{
	struct bf_combined combined;
	int status = 0;

	bf_combine_all(&combined, &(struct bf_loaded_runs){ .items = run, .count = 1 });
	if (json_array_size(combined.problems))
		status = bf_fail(error, BF_EXIT_ENVIRONMENT,
				 "%s, so what is gone may only not have run",
				 json_string_value(json_array_get(combined.problems, 0)));
	else if (bf_nothing_ran(&combined))
		status = bf_fail(error, BF_EXIT_ENVIRONMENT, "nothing could run in %s", run->path);
	else if (combined.tally[BF_INCOMPLETE])
		status = bf_fail(error, BF_EXIT_ENVIRONMENT,
				 "%s has incomplete cases, so what is gone may only not have run",
				 run->path);
	bf_combined_free(&combined);
	return status;
}

static int compare(const struct bf_loaded_runs *runs, bool json, bool all, struct bf_error *error)
{
	struct bf_changes changes;
	int status;

	if (runs->count != 2)
		return bf_fail(error, BF_EXIT_USAGE,
			       "diff needs two runs; of a Slurm job, name FOLDER/merged");
	bf_changes_find(&changes, &runs->items[0], &runs->items[1]);
	if (json)
		bf_changes_print_json(stdout, &changes);
	else
		bf_changes_print(stdout, &changes, all ? SIZE_MAX : CASES_NAMED);
	status = changes.worse ? BF_EXIT_FINDINGS : check_finished(&runs->items[1], error);
	bf_changes_free(&changes);
	return status;
}

static int run(struct bf_command_line *line, struct bf_error *error)
{
	bool json = false, all = false;
	const struct bf_option options[] = {
		{ "json", 0, BF_OPTION_FLAG, .value = &json },
		{ "all", 0, BF_OPTION_FLAG, .value = &all },
		{ 0 },
	};
	struct bf_loaded_runs runs = { 0 };
	int status = bf_options_parse(line, options, BF_TAKES_OPERANDS, error)
			     ?: bf_loaded_runs_read(&runs, &line->operands, error);

	status = status ?: compare(&runs, json, all, error);
	bf_loaded_runs_free(&runs);
	return status;
}

const struct bf_command bf_command_diff = {
	.name = "diff",
	.summary = "show what changed between two nights, kernels, firmwares or devices",
	.help = "Usage: badflow diff [OPTION]... RUN RUN\n"
		"\n"
		"Shows the versions, findings and results that differ. If each run has one device, the\n"
		"two are compared whatever their names. It exits 1 if the second run has new failures, and else 3 if it did not finish.\n"
		"\n"
		"Options:\n"
		"      --all              name every case that changed\n"
		"      --json             an object a line\n"
		"\n"
		"Examples:\n"
		"  badflow diff runs/monday runs/tuesday\n",
	.run = run,
};
