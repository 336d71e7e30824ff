#include "fuzz/stress/stress.h"

#include "cli/command.h"

#define MOST_JOBS 256

static int run(struct bf_command_line *line, struct bf_error *error)
{
	struct bf_stress_options stress = { .seconds = 30, .jobs = 2 };
	const struct bf_option options[] = {
		{ "duration", 'D', BF_OPTION_DURATION, .value = &stress.seconds },
		{ "jobs", 'j', BF_OPTION_COUNT, &stress.jobs, 1, MOST_JOBS },
		{ 0 },
	};

	if (bf_options_parse(line, options, BF_TAKES_SHARED | BF_TAKES_OPERANDS, error))
		return -1;
	stress.paths = line->operands;
	return bf_stress(&line->settings, &stress, &line->folder, error);
}

const struct bf_command bf_command_stress = {
	.name = "stress",
	.summary = "run bad flows in threads, beside healthy traffic that must not notice",
	.help = "Usage: badflow stress [OPTION]... [PATH]...\n"
		"\n"
		"Threads that share one device context run the scenarios, or the programs given, in a loop,\n"
		"while a bystander carries checked traffic. It reports harm to the bystander, its speed\n"
		"beside that of running alone, and growth in memory, descriptors and kernel objects.\n"
		"In one run of eight, free threads also share QPs, a CQ, an SRQ and an MR.\n"
		"\n"
		"Load:\n"
		"  -D, --duration TIME    on each device (30s)\n"
		"  -j, --jobs N           threads that run bad flows (2)\n" BF_SHARED_OPTIONS_HELP
		"Examples:\n"
		"  badflow stress -D 1m\n"
		"  badflow stress -d mlx5_0 -j 16 -D 1h -o runs/stress\n",
	.without_effect = { "record" },
	.run = run,
};
