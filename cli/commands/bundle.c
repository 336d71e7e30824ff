#include "harness/results/bundle.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "src/util/files.h"
#include "src/util/terminal.h"

static int pack(const char *folder, const char *output, struct bf_error *error)
{
	char absolute[PATH_MAX];
	const char *usual = BF_PATH("%s.tar.gz", basename(realpath(folder, absolute) ?: folder));
	const char *path = output ?: usual;

	if (bf_check_output(path, "gz", error) || bf_bundle_pack(folder, path, error))
		return -1;
	if (!bf_file_exists(BF_PATH("%s/traces", folder)))
		bf_say(stderr, BF_PLAIN,
		       "The run was made without --record, so only its findings have traces.");
	bf_say(stdout, BF_PLAIN, "%s", path);
	return 0;
}

static int run(struct bf_command_line *line, struct bf_error *error)
{
	const char *output = NULL;
	const struct bf_option options[] = {
		{ "output", 'o', BF_OPTION_TEXT, .value = &output },
		{ 0 },
	};

	if (bf_options_parse(line, options, BF_TAKES_OPERANDS, error))
		return -1;
	if (line->operands.count != 1)
		return bf_fail(error, BF_EXIT_USAGE, "bundle needs one run folder");
	return pack(line->operands.items[0], output, error);
}

const struct bf_command bf_command_bundle = {
	.name = "bundle",
	.summary = "pack a run to send to someone, without host names or addresses",
	.help = "Usage: badflow bundle [-o FILE] RUN\n"
		"\n"
		"Packs the results, findings and traces into a .tar.gz, and prints its name. The host's\n"
		"name, network addresses, home folders and the command line are taken out.\n"
		"\n"
		"Options:\n"
		"  -o, --output FILE      the bundle (the run's name and .tar.gz, in the current folder)\n"
		"\n"
		"Examples:\n"
		"  badflow sweep -d mlx5_0 --record -o first\n"
		"  badflow bundle first\n",
	.run = run,
};
