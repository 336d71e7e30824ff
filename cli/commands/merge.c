#include "cli/report/merge.h"

#include <stdlib.h>

#include "cli/command.h"
#include "cli/options.h"
#include "cli/report/loaded.h"
#include "cli/report/summary.h"
#include "harness/results/folder.h"

/*
 * A pattern may name the output too. That is harmless if all that it was made from is named again.
 */
static int drop_output(struct bf_strings *paths, const char *output, struct bf_error *error)
{
	struct bf_error ignored;
	const json_t *source;
	size_t count, index;
	json_t *earlier;
	int status = 0;

	bf_drop_repeated_paths(paths, NULL);
	count = paths->count;
	bf_drop_repeated_paths(paths, output);
	earlier = count > paths->count ? bf_run_load(output, &ignored) : NULL;
	count = paths->count;
	json_array_foreach(json_object_get(earlier, "merged"), index, source) {
		bf_strings_add(paths, json_string_value(source) ?: "");
		bf_drop_repeated_paths(paths, NULL);
		if (paths->count > count)
			status = bf_fail(error, BF_EXIT_USAGE,
					 "%s cannot be merged into itself; give -o a new folder",
					 output);
		paths->count = count;
	}
	json_decref(earlier);
	return status;
}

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
	status = drop_output(&paths, settings.output, error) ?: bf_merge(&settings, &paths, &folder, error) ?: bf_conclude(folder, 0, error);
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
