#include "report/merge.h"

#include <stdlib.h>

#include "cli/command.h"
#include "cli/options.h"
#include "report/summary.h"

static int run(int argc, char **argv, struct bf_error *error)
{
	struct bf_settings settings = { .arguments = { .items = (const char **)argv,
						       .count = argc } };
	const struct bf_option options[] = {
		{ "output", 'o', BF_OPTION_TEXT, .value = &settings.output },
		{ 0 },
	};
	struct bf_strings paths = { 0 };
	char *folder = NULL;
	int status;

	if (bf_options_parse(argc, argv, options, NULL, &paths, error))
		return -1;
	bf_drop_repeated_paths(&paths, settings.output);
	status = bf_merge(&settings, &paths, &folder, error) ?: bf_conclude(folder, 0, error);
	free(folder);
	bf_strings_free(&paths);
	return status;
}

const struct bf_command bf_command_merge = {
	.name = "merge",
	.summary = "join shards or the runs of many hosts into one run",
	.help = "Usage: badflow merge [-o RUN] RUN...\n"
		"\n"
		"Writes one run folder, with a finding for each defect, the worst result of each "
		"case,\n"
		"and every corpus entry. It exits as that one run would have; a missing shard or "
		"an\n"
		"unfinished run gives 3. The runs themselves are not changed.\n"
		"\n"
		"Options:\n"
		"  -o, --output RUN       the merged run; an earlier merge there is replaced\n"
		"\n"
		"Examples:\n"
		"  badflow merge -o night hosts/*\n",
	.run = run,
};
