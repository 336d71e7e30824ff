#include <string.h>

#include "cli/command.h"
#include "harness/results/finding.h"
#include "harness/run/sweep.h"
#include "src/util/terminal.h"
#include "src/vnic/control.h"

static bool is_run_of_one_device(const char *path, struct bf_finding *first)
{
	struct bf_findings findings = { 0 };
	struct bf_error ignored;
	bool agree = !bf_findings_load(&findings, path, &ignored) && findings.count;

	for (size_t i = 0; i < findings.count; i++)
		agree &= !strcmp(findings.items[i].device, findings.items[0].device);
	if (agree)
		*first = findings.items[0];
	bf_findings_free(&findings);
	return agree;
}

/* A finding of a virtual NIC goes back to that NIC. A real device is used only if it is named. */
static void follow_finding(struct bf_settings *settings, const char *path,
			   struct bf_finding *finding)
{
	struct bf_error ignored;

	if (bf_finding_load(finding, path, &ignored) && !is_run_of_one_device(path, finding))
		return;
	if (!bf_vnic_is_device(finding->device)) {
		bf_say(stderr, BF_PLAIN,
		       "This was found with `%s`. With no -d, it runs on the virtual NICs.",
		       finding->options);
		return;
	}
	bf_target_follow_finding(&settings->target, finding->options);
	settings->devices.count = 0;
	bf_strings_add(&settings->devices, finding->device);
}

static int run(struct bf_command_line *line, struct bf_error *error)
{
	struct bf_sweep_options sweep = { .is_replay = true, .jobs = 1 };
	const struct bf_option options[] = {
		{ "repeat", 0, BF_OPTION_COUNT, &sweep.repeat, 1, 0 },
		{ "match", 'k', BF_OPTION_LIST, .value = &sweep.selection.patterns },
		{ "no-expect", 0, BF_OPTION_FLAG, .value = &sweep.no_expect },
		{ 0 },
	};
	struct bf_finding finding;
	int status = bf_options_parse(line, options, BF_TAKES_SHARED | BF_TAKES_OPERANDS, error);

	sweep.selection.paths = line->operands;
	if (!status && !line->operands.count)
		status = bf_fail(error, BF_EXIT_USAGE,
				 "replay needs a program, a finding or a folder of them");
	if (!status && line->settings.has_default_devices && line->operands.count == 1)
		follow_finding(&line->settings, line->operands.items[0], &finding);
	status = status ?: bf_sweep(&line->settings, &sweep, &line->folder, error);
	bf_strings_free(&sweep.selection.patterns);
	return status;
}

const struct bf_command bf_command_replay = {
	.name = "replay",
	.summary = "run programs or findings again",
	.help = "Usage: badflow replay [OPTION]... PATH...\n"
		"\n"
		"A PATH is a program, a finding, a folder of either, or a run folder, which stands for\n"
		"its findings. Known findings are shown in full, and fail the run only with --strict.\n"
		"\n"
		"Programs:\n"
		"      --repeat N         run each N times, and count how often a finding shows\n"
		"  -k, --match PATTERN    only names that match a shell pattern or hold a word\n"
		"      --no-expect        ignore `expect` lines, and leave it all to the judge\n" BF_SHARED_OPTIONS_HELP
		"Examples:\n"
		"  badflow replay out/findings/3f9a1c07be42\n"
		"  badflow replay -d mlx5_0 --repeat 100 mine.bf\n"
		"  badflow replay -d virt_efa out/corpus/virt_efa\n",
	.run = run,
};
