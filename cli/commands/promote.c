#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/report/document.h"
#include "harness/results/finding.h"
#include "src/util/files.h"
#include "src/util/terminal.h"

/* The first comment of a program is its contract, which `badflow list --json` shows. */
static int write_regression(const struct bf_finding *finding, const char *program, const char *path,
			    struct bf_error *error)
{
	int version_length = strcspn(program, "\n");
	struct bf_document document;
	FILE *out = bf_document_open(&document);

	fprintf(out, "%.*s\n", version_length, program);
	bf_say(out, BF_PLAIN, "# Regression of %s: %s.", finding->key.provider, finding->title);
	bf_say(out, BF_PLAIN, "# Finding %s on %s: expected %s, observed %s.", finding->id,
	       finding->device, finding->key.expected, finding->key.observed);
	fputs(program + version_length + !!program[version_length], out);
	return bf_document_save(&document, path, error);
}

static int promote(const char *folder, const char *output, struct bf_error *error)
{
	size_t length = strlen(output);
	bool is_file = length > strlen(".bf") && !strcmp(output + length - strlen(".bf"), ".bf");
	struct bf_finding finding;
	char *program, *path;
	int status;

	if (bf_file_exists(BF_PATH("%s/run.json", folder)))
		return bf_fail(error, BF_EXIT_USAGE, "%s is a run; name one of %s/findings/*",
			       folder, folder);
	if (bf_finding_load(&finding, folder, error) ||
	    (!is_file && bf_make_folders(output, error)))
		return -1;
	program = bf_file_read(BF_PATH("%s/program.bf", folder), BF_MAX_FILE_BYTES, NULL, error);
	if (!program)
		return -1;
	path = is_file ? bf_strdup(output) : bf_format("%s/%s.bf", output, finding.id);
	if (bf_file_exists(path))
		status = bf_fail(error, BF_EXIT_USAGE, "%s exists already", path);
	else
		status = write_regression(&finding, program, path, error);
	if (!status)
		bf_say(stdout, BF_PLAIN, "%s", path);
	free(path);
	free(program);
	return status;
}

static int run(struct bf_command_line *line, struct bf_error *error)
{
	const char *output = "regressions";
	const struct bf_option options[] = {
		{ "output", 'o', BF_OPTION_TEXT, .value = &output },
		{ 0 },
	};
	int status = bf_options_parse(line, options, BF_TAKES_OPERANDS, error);

	if (!status && !line->operands.count)
		status = bf_fail(error, BF_EXIT_USAGE,
				 "promote needs a finding, such as RUN/findings/ID");
	for (size_t i = 0; i < line->operands.count && !status; i++)
		status = promote(line->operands.items[i], output, error);
	return status;
}

const struct bf_command bf_command_promote = {
	.name = "promote",
	.summary = "keep a finding's program as a regression",
	.help = "Usage: badflow promote [-o PATH] FINDING...\n"
		"\n"
		"Copies the program out of its run folder, under a comment that says what it showed.\n"
		"Minimise it first. `badflow sweep FOLDER` then runs it with the other regressions.\n"
		"\n"
		"Options:\n"
		"  -o, --output PATH      a folder, or a new file that ends in .bf (regressions)\n"
		"\n"
		"Examples:\n"
		"  badflow promote -o regressions/no_recv_sge.bf out/findings/3f9a1c07be42\n",
	.run = run,
};
