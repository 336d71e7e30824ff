#include "fuzz/corpus/distill.h"

#include "cli/command.h"
#include "fuzz/engine/monitor.h"
#include "harness/baseline/reproducer.h"
#include "src/util/files.h"
#include "src/util/terminal.h"

/* Findings are a campaign's business. Here the candidates are only thrown away. */
static int discard_candidates(void *shared, BF_UNUSED struct bf_error *error)
{
	struct bf_worker_slot *slot = ((struct bf_shared_state *)shared)->slots;

	slot->taken = slot->queued;
	bf_monitor_report_kills(shared);
	return 0;
}

static struct bf_shared_state *new_shared_state(const struct bf_target *target, const char *option,
						struct bf_error *error)
{
	struct bf_known_defects *defects = NULL;
	struct bf_shared_state *shared = NULL;
	struct bf_baseline baseline;
	struct bf_worker *worker;

	if (bf_baseline_load(&baseline, option, error))
		return NULL;
	worker = bf_worker_new(target, error);
	if (worker)
		defects = bf_known_defects_tried(&baseline, worker, error);
	if (defects)
		shared = bf_shared_new(target, &defects->device, 1, error);
	if (shared)
		bf_shared_avoid_known(shared, defects);
	bf_known_defects_free(defects);
	bf_worker_free(worker);
	bf_baseline_free(&baseline);
	return shared;
}

static int distill_for(const struct bf_settings *settings, const struct bf_target *target,
		       const struct bf_strings *paths, struct bf_error *error)
{
	const char *folder = settings->output;
	struct bf_shared_state *shared = new_shared_state(target, settings->baseline, error);
	struct bf_texts texts = { 0 };
	size_t before;
	int status;

	if (!shared)
		return -1;
	status = -(bf_load_seeds(&texts, paths, settings->require, &shared->device, error) ||
		   bf_make_folders(folder, error));
	before = texts.count;
	status = status ?: bf_distill(&texts, shared, discard_candidates, shared, error);
	for (size_t i = 0; i < texts.count && !status; i++)
		status = -(bf_corpus_write(folder, texts.items[i], error) < 0);
	if (!status)
		bf_say(stdout, BF_PLAIN, "%s: kept %zu of %zu programs in %s", target->device,
		       texts.count, before, folder);
	bf_texts_free(&texts);
	bf_shared_free(shared);
	return status;
}

static int run(struct bf_command_line *line, struct bf_error *error)
{
	int status = bf_options_parse(line, NULL, BF_TAKES_SHARED | BF_TAKES_OPERANDS, error);

	if (!status && (!line->settings.output || !line->operands.count))
		status = bf_fail(error, BF_EXIT_USAGE,
				 "distill needs programs, and -o with a folder for those it keeps");
	for (size_t i = 0; !status && i < line->settings.devices.count; i++) {
		struct bf_target target = bf_settings_target(&line->settings, i, 1);

		status = distill_for(&line->settings, &target, &line->operands, error);
	}
	return status;
}

const struct bf_command bf_command_distill = {
	.name = "distill",
	.summary = "copy the programs of a corpus that add coverage",
	.help = "Usage: badflow distill [-d DEV]... -o FOLDER PATH...\n"
		"\n"
		"Runs the programs, shortest first, and copies to FOLDER each one that adds coverage on a\n"
		"device and shows no finding. It takes the device options of `badflow fuzz`.\n"
		"\n"
		"Examples:\n"
		"  badflow distill -d virt_mlx5 -o distilled runs/monday/corpus\n",
	.without_effect = { "on-fatal", "strict", "record" },
	.run = run,
};
