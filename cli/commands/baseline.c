#include <string.h>

#include "cli/command.h"
#include "cli/report/document.h"
#include "cli/report/draft.h"
#include "fuzz/draft/entry.h"
#include "src/util/files.h"
#include "src/util/terminal.h"

static int draft(const struct bf_loaded_runs *runs, const struct bf_settings *settings,
		 struct bf_error *error)
{
	struct bf_document document;
	struct bf_combined combined;
	json_t *baseline;
	size_t untried;
	int status = -1;

	bf_combine_all(&combined, runs);
	baseline = bf_draft_baseline(&combined, settings, &untried, error);
	if (baseline) {
		FILE *out = bf_document_open(&document);

		json_dumpf(baseline, out, JSON_INDENT(2));
		fputc('\n', out);
		status = bf_document_save(&document, settings->output, error);
	}
	if (!status && untried)
		bf_say(stderr, BF_YELLOW,
		       "%zu finding%s did not show again here, and got no trigger. For one, draft "
		       "with the libraries of the run, and name a real device with -d.",
		       untried, bf_plural(untried));
	if (!status && combined.new_count)
		bf_say(stderr, BF_PLAIN,
		       "Look into each entry that says \"" BF_UNREVIEWED
		       "\" and write down its cause.");
	json_decref(baseline);
	bf_combined_free(&combined);
	return status;
}

static int run(struct bf_command_line *line, struct bf_error *error)
{
	struct bf_loaded_runs runs = { 0 };
	int status = bf_options_parse(line, NULL, BF_TAKES_SHARED | BF_TAKES_OPERANDS, error)
			     ?: bf_loaded_runs_read(&runs, &line->operands, error);
	const char *output = line->settings.output = line->settings.output ?: "-";

	/* The reasons in a baseline are somebody's work. */
	if (!status && strcmp(output, "-") != 0 && bf_file_exists(output))
		status = bf_fail(error, BF_EXIT_USAGE,
				 "%s exists; draft into a new file, and copy over what you want",
				 output);
	status = status ?: draft(&runs, &line->settings, error);
	bf_loaded_runs_free(&runs);
	return status;
}

const struct bf_command bf_command_baseline = {
	.name = "baseline",
	.summary = "draft a baseline of known findings from a run",
	.help = "Usage: badflow baseline [-d DEV] [-o FILE] RUN...\n"
		"\n"
		"Prints the baseline that the runs had, with entries for what they found new. It runs those\n"
		"programs again, minimises them and tries other values, to give each entry a narrow trigger\n"
		"and reproducers. The reasons are yours to write. It takes the device options of `badflow replay`.\n"
		"\n"
		"Options:\n"
		"  -d, --ib-dev DEV       a real device of the runs that it may use; virtual NICs need none\n"
		"  -o, --output FILE      a new file to write it to\n"
		"      --baseline FILE    start from this baseline, or from `none`\n"
		"\n"
		"Examples:\n"
		"  badflow baseline -d mlx5_0 -o lab.json runs/first\n"
		"  badflow sweep -d mlx5_0 --baseline lab.json\n",
	.without_effect = { "on-fatal", "strict", "require", "record" },
	.run = run,
};
