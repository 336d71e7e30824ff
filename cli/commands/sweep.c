#include "harness/run/sweep.h"

#include "cli/command.h"
#include "harness/run/supervisor.h"

static int run(struct bf_command_line *line, struct bf_error *error)
{
	struct bf_sweep_options sweep = { 0 };
	const struct bf_option options[] = {
		{ "match", 'k', BF_OPTION_LIST, .value = &sweep.selection.patterns },
		{ "shard", 0, BF_OPTION_SHARD, .value = &sweep.selection.shard },
		{ "jobs", 'j', BF_OPTION_COUNT, &sweep.jobs, 1, BF_MAX_TOGETHER },
		{ "no-expect", 0, BF_OPTION_FLAG, .value = &sweep.no_expect },
		{ 0 },
	};
	int status = bf_options_parse(line, options, BF_TAKES_SHARED | BF_TAKES_OPERANDS, error);

	sweep.selection.paths = line->operands;
	status = status ?: bf_sweep(&line->settings, &sweep, &line->folder, error);
	bf_strings_free(&sweep.selection.patterns);
	return status;
}

const struct bf_command bf_command_sweep = {
	.name = "sweep",
	.summary = "run every bad-flow scenario, and judge what the device does",
	.help = "Usage: badflow sweep [OPTION]... [PATH]...\n"
		"\n"
		"Runs each case of the shipped scenarios, or of the files and folders given, on each\n"
		"device. A crash or hang is a finding, and the sweep goes on.\n"
		"\n"
		"Cases:\n"
		"  -k, --match PATTERN    only names that match a shell pattern or hold a word; may be repeated\n"
		"      --shard I/N        only the Ith of N equal parts, from 1\n"
		"  -j, --jobs N           cases at once (on a real device, one, but for slow ones)\n"
		"      --no-expect        ignore `expect` lines, and leave it all to the judge\n" BF_SHARED_OPTIONS_HELP
		"Examples:\n"
		"  badflow sweep\n"
		"  badflow sweep -d virt_efa -k 'protection/*'\n"
		"  badflow sweep -d mlx5_0 -x 3 --baseline lab.json -o runs/monday\n",
	.run = run,
};
