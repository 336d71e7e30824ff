#include "cli/report/merge.h"

#include "cli/command.h"
#include "cli/report/loaded.h"
#include "harness/results/folder.h"

/* A pattern may name the output too. That is harmless if all its sources are named again. */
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

static int run(struct bf_command_line *line, struct bf_error *error)
{
	const struct bf_option options[] = {
		{ "output", 'o', BF_OPTION_TEXT, .value = &line->settings.output },
		{ 0 },
	};

	if (bf_options_parse(line, options, BF_TAKES_OPERANDS, error) ||
	    drop_output(&line->operands, line->settings.output, error))
		return -1;
	return bf_merge(&line->settings, &line->operands, &line->folder, error);
}

const struct bf_command bf_command_merge = {
	.name = "merge",
	.summary = "join shards or the runs of many hosts into one run",
	.help = "Usage: badflow merge [-o RUN] RUN...\n"
		"\n"
		"Writes one run folder, with a finding for each defect, the worst result of each case,\n"
		"and every corpus entry. It exits as that one run would have; a missing shard or an\n"
		"unfinished run gives 3. The runs themselves are not changed.\n"
		"\n"
		"Options:\n"
		"  -o, --output RUN       the merged run; an earlier merge there is replaced\n"
		"\n"
		"Examples:\n"
		"  badflow merge -o night hosts/*\n",
	.run = run,
};
