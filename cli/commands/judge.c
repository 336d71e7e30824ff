#include <stdlib.h>
#include <sys/stat.h>

#include "cli/command.h"
#include "harness/results/bundle.h"
#include "harness/run/rejudge.h"
#include "src/util/files.h"

static int run(struct bf_command_line *line, struct bf_error *error)
{
	const struct bf_option options[] = {
		{ "output", 'o', BF_OPTION_TEXT, .value = &line->settings.output },
		{ "baseline", 0, BF_OPTION_TEXT, .value = &line->settings.baseline },
		{ "profile", 0, BF_OPTION_TEXT, .value = &line->settings.target.profile },
		{ "strict", 0, BF_OPTION_FLAG, .value = &line->settings.strict },
		{ 0 },
	};
	struct stat file;
	char *unpacked;
	int status;

	if (bf_options_parse(line, options, BF_TAKES_OPERANDS, error))
		return -1;
	if (line->operands.count != 1)
		return bf_fail(error, BF_EXIT_USAGE, "judge needs one bundle or recorded run");
	if (!stat(line->operands.items[0], &file) && S_ISDIR(file.st_mode))
		return bf_rejudge(&line->settings, line->operands.items[0], &line->folder, error);
	unpacked = bf_bundle_unpack(line->operands.items[0], error);
	if (!unpacked)
		return -1;
	status = bf_rejudge(&line->settings, unpacked, &line->folder, error);
	bf_remove_tree(unpacked);
	free(unpacked);
	return status;
}

const struct bf_command bf_command_judge = {
	.name = "judge",
	.summary = "judge a bundle or a recorded run again, with no device",
	.help = "Usage: badflow judge [OPTION]... BUNDLE\n"
		"\n"
		"Puts each trace before today's judge, and writes a new run folder. Crashes, kernel\n"
		"reports and failed `expect` lines stand as they were found.\n"
		"\n"
		"Options:\n"
		"  -o, --output RUN       the new run folder\n"
		"      --baseline FILE    known findings, or `none` (the shipped baseline)\n"
		"      --profile FILE     a site's overrides of the provider's profile\n"
		"      --strict           known findings fail too\n"
		"\n"
		"Examples:\n"
		"  badflow judge first.tar.gz\n"
		"  badflow judge --profile site.profile runs/first\n",
	.run = run,
};
