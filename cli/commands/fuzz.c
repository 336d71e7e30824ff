#include <sys/random.h>

#include "cli/command.h"
#include "fuzz/campaign/campaign.h"

#define DEFAULT_SECONDS 60
#define FOR_EVER 1e9
#define MOST_JOBS 256

static int run(struct bf_command_line *line, struct bf_error *error)
{
	struct bf_campaign_options campaign = { .engine = "libfuzzer", .seconds = -1, .jobs = 1 };
	const struct bf_option options[] = {
		{ "engine", 0, BF_OPTION_TEXT, .value = &campaign.engine },
		{ "duration", 'D', BF_OPTION_DURATION, .value = &campaign.seconds },
		{ "runs", 0, BF_OPTION_NUMBER, .value = &campaign.executions },
		{ "jobs", 'j', BF_OPTION_COUNT, &campaign.jobs, 1, MOST_JOBS },
		{ "seed", 0, BF_OPTION_NUMBER, .value = &campaign.seed },
		{ "seeds", 0, BF_OPTION_LIST, .value = &campaign.seeds },
		{ "exchange", 0, BF_OPTION_TEXT, .value = &campaign.exchange },
		{ 0 },
	};
	uint32_t seed = 1;
	int status;

	if (getrandom(&seed, sizeof(seed), 0) > 0)
		campaign.seed = seed;
	status = bf_options_parse(line, options, BF_TAKES_SHARED, error);
	if (campaign.seconds < 0)
		campaign.seconds = campaign.executions ? FOR_EVER : DEFAULT_SECONDS;
	status = status ?: bf_campaign(&line->settings, &campaign, &line->folder, error);
	bf_strings_free(&campaign.seeds);
	return status;
}

const struct bf_command bf_command_fuzz = {
	.name = "fuzz",
	.summary = "mutate programs with libFuzzer or AFL++, and minimise what they find",
	.help = "Usage: badflow fuzz [OPTION]...\n"
		"\n"
		"Runs a campaign on each device. A crash or hang is a finding, and the campaign goes on.\n"
		"\n"
		"Campaign:\n"
		"      --engine NAME      libfuzzer or afl (libfuzzer)\n"
		"  -D, --duration TIME    in all, if the run is resumed: 90s, 2m, 12h, 7d (1m)\n"
		"      --runs N           stop after about N programs\n"
		"  -j, --jobs N           workers on each device (1)\n"
		"      --seed N           of the random choices (a random one, kept in run.json)\n"
		"      --seeds PATH       start from these programs, not the scenarios; may be repeated\n"
		"      --exchange DIR     trade corpus entries with other campaigns through DIR\n" BF_SHARED_OPTIONS_HELP
		"Examples:\n"
		"  badflow fuzz -D 5m\n"
		"  badflow fuzz -d virt_efa --engine afl -j 4 -D 1h -o runs/efa\n"
		"  badflow fuzz -d mlx5_0 --seeds distilled -D 2d -o runs/weekend\n",
	.without_effect = { "record" },
	.run = run,
};
