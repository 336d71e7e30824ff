#include <string.h>

#include "cli/command.h"
#include "cli/options.h"
#include "report/document.h"
#include "report/draft.h"
#include "run/files.h"
#include "run/terminal.h"

static int draft(const struct bf_loaded_runs *runs, const char *output, struct bf_error *error)
{
	struct bf_document document;
	FILE *out = bf_document_open(&document);
	struct bf_combined combined;
	json_t *baseline;
	int status;

	bf_combine_all(&combined, runs);
	baseline = bf_draft_baseline(&combined);
	json_dumpf(baseline, out, JSON_INDENT(2));
	fputc('\n', out);
	status = bf_document_save(&document, output, error);
	if (!status && combined.new_count)
		bf_say(stderr, BF_PLAIN,
		       "Look into each entry that says \"" BF_UNREVIEWED
		       "\" and write down its cause.");
	json_decref(baseline);
	bf_combined_free(&combined);
	return status;
}

static int run(int argc, char **argv, struct bf_error *error)
{
	const char *output = "-";
	const struct bf_option options[] = {
		{ "output", 'o', BF_OPTION_TEXT, .value = &output },
		{ 0 },
	};
	struct bf_loaded_runs runs = { 0 };
	struct bf_strings paths = { 0 };
	int status = bf_options_parse(argc, argv, options, NULL, &paths, error)
			     ?: bf_loaded_runs_read(&runs, &paths, error);

	/* The reasons in a baseline are somebody's work. */
	if (!status && strcmp(output, "-") != 0 && bf_file_exists(output))
		status = bf_fail(error, BF_EXIT_USAGE,
				 "%s exists; draft into a new file, and copy over what you want",
				 output);
	status = status ?: draft(&runs, output, error);
	bf_loaded_runs_free(&runs);
	bf_strings_free(&paths);
	return status;
}

const struct bf_command bf_command_baseline = {
	.name = "baseline",
	.summary = "draft a baseline of known findings from a run",
	.help = "Usage: badflow baseline [-o FILE] RUN...\n"
		"\n"
		"Prints a baseline with an entry for each finding of the runs, held to the "
		"versions\n"
		"that they ran on. Known findings keep their reasons; the others need one from "
		"you.\n"
		"\n"
		"Options:\n"
		"  -o, --output FILE      a new file to write it to\n"
		"\n"
		"Examples:\n"
		"  badflow baseline -o lab.json runs/first\n"
		"  badflow sweep -d mlx5_0 --baseline lab.json\n",
	.run = run,
};
