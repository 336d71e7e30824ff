#include "fuzz/stress/stress.h"

#include <stdlib.h>

#include "cli/command.h"
#include "cli/options.h"
#include "cli/report/summary.h"

#define MOST_JOBS 256

static int run(int argc, char **argv, struct bf_error *error)
{
	struct bf_stress_options stress = { .seconds = 30, .jobs = 2 };
	const struct bf_option options[] = {
		{ "duration", 'D', BF_OPTION_DURATION, .value = &stress.seconds },
		{ "jobs", 'j', BF_OPTION_COUNT, &stress.jobs, 1, MOST_JOBS },
		BF_NO_EFFECT("record"),
		{ 0 },
	};
	struct bf_settings settings;
	char *folder = NULL;
	int status = bf_options_parse(argc, argv, options, &settings, &stress.paths, error)
			     ?: bf_stress(&settings, &stress, &folder, error);

	if (folder)
		status = bf_conclude(folder, status, error);
	free(folder);
	bf_strings_free(&stress.paths);
	bf_settings_free(&settings);
	return status;
}

const struct bf_command bf_command_stress = {
	.name = "stress",
	.summary = "run bad flows in threads, beside healthy traffic that must not notice",
	/* clang-format off */
	.help = "Usage: badflow stress [OPTION]... [PATH]...\n"
		"\n"
		"Threads that share one device context run the scenarios, or the programs given, in a loop,\n"
		"while a bystander carries checked traffic. It reports harm to the bystander, its speed\n"
		"beside that of running alone, and growth in memory, descriptors and kernel objects.\n"
		"\n"
		"Load:\n"
		"  -D, --duration TIME    on each device (30s)\n"
		"  -j, --jobs N           threads that run bad flows (2)\n"
		BF_SHARED_OPTIONS_HELP "\n"
		"Examples:\n"
		"  badflow stress -D 1m\n"
		"  badflow stress -d mlx5_0 -j 16 -D 1h -o runs/stress\n",
	/* clang-format on */
	.run = run,
};
