#include <stdlib.h>
#include <sys/stat.h>

#include "cli/command.h"
#include "cli/options.h"
#include "cli/report/summary.h"
#include "harness/results/bundle.h"
#include "harness/run/rejudge.h"
#include "src/util/files.h"

static int judge(const struct bf_settings *settings, const char *path, struct bf_error *error)
{
	struct stat file;
	bool is_folder = !stat(path, &file) && S_ISDIR(file.st_mode);
	char *unpacked = is_folder ? NULL : bf_bundle_unpack(path, error);
	char *folder = NULL;
	int status =
		is_folder || unpacked ? bf_rejudge(settings, unpacked ?: path, &folder, error) : -1;

	if (unpacked)
		bf_remove_tree(unpacked);
	status = status ?: bf_conclude(folder, 0, error);
	free(folder);
	free(unpacked);
	return status;
}

static int run(int argc, char **argv, struct bf_error *error)
{
	struct bf_settings settings = { .arguments = { .items = (const char **)argv,
						       .count = argc } };
	const struct bf_option options[] = {
		{ "output", 'o', BF_OPTION_TEXT, .value = &settings.output },
		{ "baseline", 0, BF_OPTION_TEXT, .value = &settings.baseline },
		{ "profile", 0, BF_OPTION_TEXT, .value = &settings.target.profile },
		{ "strict", 0, BF_OPTION_FLAG, .value = &settings.strict },
		{ 0 },
	};
	struct bf_strings paths = { 0 };
	int status = bf_options_parse(argc, argv, options, NULL, &paths, error);

	if (!status)
		status = paths.count == 1 ? judge(&settings, paths.items[0], error)
					  : bf_fail(error, BF_EXIT_USAGE,
						    "judge needs one bundle or recorded run");
	bf_strings_free(&paths);
	return status;
}

const struct bf_command bf_command_judge = {
	.name = "judge",
	.summary = "judge a bundle or a recorded run again, with no device",
	.help = "Usage: badflow judge [OPTION]... BUNDLE\n"
		"\n"
		"Puts each trace before today's judge, and writes a new run folder. Crashes, "
		"kernel\n"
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
