#include "fuzz/campaign/device_campaign.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "fuzz/corpus/distill.h"
#include "fuzz/engine/monitor.h"
#include "src/util/files.h"
#include "src/util/json.h"
#include "src/util/process.h"
#include "src/util/terminal.h"

#define SYNC_INTERVAL 5000000000ULL
#define LEAST_ENTRY_AGE 10 /* libFuzzer soon replaces most new entries with shorter ones */
#define MOST_FAILED_STARTS 20
#define JOURNALS_BEFORE_OURS 1000
#define JOURNALS_PER_DEVICE 1000

static const char first_seed[] = "badflow 1\na, b = pair\npost_recv b\npost a\n";

int bf_device_campaign_prepare(struct bf_device_campaign *campaign,
			       const struct bf_settings *settings, size_t index,
			       struct bf_error *error)
{
	const struct bf_campaign_options *options = campaign->options;
	struct bf_target target = bf_settings_target(settings, index, options->jobs + 1);
	const struct bf_device *device;

	campaign->supervisor = bf_supervisor_prepare(settings, index, error);
	if (!campaign->supervisor)
		return -1;
	device = bf_supervisor_device(campaign->supervisor);
	campaign->shared = bf_shared_new(&target, device, options->jobs, error);
	campaign->engines = bf_alloc(options->jobs, sizeof(*campaign->engines));
	if (!campaign->shared)
		return -1;
	return bf_load_seeds(&campaign->seeds, &options->seeds, settings->require, device, error);
}

static int take_from(struct bf_device_campaign *campaign, const char *folder, unsigned seconds,
		     struct bf_error *error)
{
	size_t room = BF_MAX_CORPUS - BF_MIN(campaign->corpus_size, BF_MAX_CORPUS);
	int count = bf_corpus_copy_new(&campaign->copier, folder, campaign->corpus, seconds, room,
				       error);

	campaign->corpus_size += BF_MAX(count, 0);
	return BF_MIN(count, 0);
}

static int collect_entries(struct bf_device_campaign *campaign, unsigned seconds,
			   struct bf_error *error)
{
	char **workers = bf_list_folder(BF_PATH("%s/" BF_ENGINE_AFL, campaign->work));
	int status =
		take_from(campaign, BF_PATH("%s/" BF_ENGINE_POOL, campaign->work), seconds, error);

	for (char **worker = workers; *worker && !status; worker++)
		status = take_from(
			campaign, BF_PATH("%s/" BF_ENGINE_AFL "/%s/queue", campaign->work, *worker),
			BF_MIN(seconds, 2), error);
	bf_free_names(workers);
	return status;
}

/* libFuzzer reads its pool again now and then. AFL++ gets these entries when it next starts. */
static int exchange_entries(struct bf_device_campaign *campaign, bool takes, struct bf_error *error)
{
	const char *pool = BF_PATH("%s/" BF_ENGINE_POOL, campaign->work),
		   *exchange = campaign->exchange;
	struct bf_corpus_copier *copier = &campaign->copier;

	if (!exchange)
		return 0;
	if (bf_corpus_copy_new(copier, campaign->corpus, exchange, 0, SIZE_MAX, error) < 0)
		return -1;
	return -(takes && bf_corpus_copy_new(copier, exchange, pool, 0, SIZE_MAX, error) < 0);
}

static int check_device(struct bf_device_campaign *campaign, struct bf_error *error)
{
	if (bf_supervisor_check(campaign->supervisor, error))
		return -1;
	campaign->shared->fatal = false;
	return 0;
}

static int take_candidates(struct bf_device_campaign *campaign, struct bf_error *error)
{
	bf_json_tally(campaign->run->folder.run, "kills",
		      bf_monitor_report_kills(campaign->shared));
	if (bf_triage_candidates(campaign->triage, campaign->deadline, error))
		return -1;
	return campaign->shared->fatal ? check_device(campaign, error) : 0;
}

static int while_distilling(void *context, struct bf_error *error)
{
	struct bf_device_campaign *campaign = context;

	bf_progress("%s: running the seeds", campaign->shared->device.name);
	if (take_candidates(campaign, error))
		return -1;
	return bf_stop_requested() || bf_now() > campaign->deadline;
}

static int fill_pool(struct bf_device_campaign *campaign, struct bf_error *error)
{
	const char *pool = BF_PATH("%s/" BF_ENGINE_POOL, campaign->work);
	struct bf_texts *seeds = &campaign->seeds;
	int status;

	campaign->corpus_size = bf_count_entries(campaign->corpus);
	/* An engine that was killed may have left entries that the corpus does not have yet. */
	if (collect_entries(campaign, 0, error))
		return -1;
	bf_remove_tree(campaign->work);
	bf_corpus_copier_free(&campaign->copier);
	bf_corpus_read(seeds, campaign->corpus);
	status = bf_make_folders(pool, error)
			 ?: bf_distill(seeds, campaign->shared, while_distilling, campaign, error);
	if (!seeds->count)
		bf_texts_add(seeds, bf_strdup(first_seed));
	for (size_t i = 0; i < seeds->count && !status; i++)
		status = -(bf_corpus_write(pool, seeds->items[i], error) < 0);
	bf_texts_free(seeds);
	return status ?: collect_entries(campaign, 0, error);
}

static int start_engine(struct bf_device_campaign *campaign, unsigned slot, struct bf_error *error)
{
	struct bf_engine_process *started = &campaign->engines[slot];
	/* A resumed campaign must not walk the same way again. */
	uint64_t seed = campaign->options->seed + (uint64_t)campaign->run->folder.earlier_seconds;

	started->executions = campaign->shared->slots[slot].tally.executions;
	started->process = bf_engine_start(campaign->engine, campaign->shared, slot, campaign->work,
					   seed, error);
	return BF_MIN(started->process, 0);
}

int bf_device_campaign_start(struct bf_device_campaign *campaign, struct bf_run *run, size_t index,
			     struct bf_error *error)
{
	struct bf_shared_state *shared = campaign->shared;
	char *folder = realpath(run->folder.path, NULL);

	if (!folder)
		return bf_file_fail(error, "read", run->folder.path);
	campaign->run = run;
	campaign->corpus = bf_format("%s/corpus/%s", folder, shared->device.name);
	campaign->work = bf_format("%s/engine/%s", folder, shared->device.name);
	BF_SET_TEXT(shared->run, folder);
	free(folder);
	if (campaign->options->exchange)
		campaign->exchange =
			bf_format("%s/%s", campaign->options->exchange, shared->device.name);
	shared->first_journal = JOURNALS_BEFORE_OURS + index * JOURNALS_PER_DEVICE;
	shared->keeps_known = true;
	campaign->triage = bf_triage_new(run, shared, bf_supervisor_defects(campaign->supervisor));
	bf_remove_partials(campaign->corpus);
	if (bf_make_folders(campaign->corpus, error) ||
	    (campaign->exchange && bf_make_folders(campaign->exchange, error)) ||
	    fill_pool(campaign, error))
		return -1;
	for (unsigned slot = 0; slot < shared->slot_count; slot++)
		if (start_engine(campaign, slot, error))
			return -1;
	return 0;
}

/* Returns 1 if the slot's engine has ended and may start again. */
static int check_engine(struct bf_device_campaign *campaign, unsigned index, struct bf_error *error)
{
	struct bf_worker_slot *slot = &campaign->shared->slots[index];
	struct bf_engine_process *started = &campaign->engines[index];
	int ending;

	if (slot->error.message[0]) {
		*error = slot->error;
		return campaign->shared->device.features & BF_BIT(BF_HAS_VIRTUAL) ? -1 : check_device(campaign, error) ?: -1;
	}
	if (waitpid(started->process, &ending, WNOHANG) != started->process) {
		bf_monitor_check_hang(campaign->shared, slot);
		return 0;
	}
	started->process = 0;
	/* afl-fuzz runs no program itself, and answers SIGTERM by exiting with 0. */
	if (campaign->engine->is_afl && ending && !bf_process_was_killed(ending))
		bf_monitor_record_death(campaign->shared, slot);
	else
		bf_monitor_reap(campaign->shared, slot, 1,
				campaign->engine->is_afl ? W_EXITCODE(0, SIGTERM) : ending);
	started->failed_starts =
		slot->tally.executions != started->executions ? 0 : started->failed_starts + 1;
	if (started->failed_starts < MOST_FAILED_STARTS)
		return 1;
	return bf_fail(error, BF_EXIT_ENVIRONMENT, "the engine keeps ending; see %s/worker%u.log%s",
		       campaign->work, index,
		       campaign->engine->is_afl ? ", and run again with AFL_DEBUG=1 for more" : "");
}

int bf_device_campaign_poll(struct bf_device_campaign *campaign, struct bf_error *error)
{
	for (unsigned slot = 0; slot < campaign->shared->slot_count; slot++)
		if (check_engine(campaign, slot, error) < 0)
			return -1;
	/* Triage comes first, so that a new engine already steps around what killed the last. */
	if (take_candidates(campaign, error))
		return -1;
	for (unsigned slot = 0; slot < campaign->shared->slot_count; slot++)
		if (!campaign->engines[slot].process && start_engine(campaign, slot, error))
			return -1;
	if (bf_now() < campaign->next_sync)
		return 0;
	campaign->next_sync = bf_now() + SYNC_INTERVAL * (1 + campaign->corpus_size / 5000);
	return -(collect_entries(campaign, LEAST_ENTRY_AGE, error) ||
		 exchange_entries(campaign, true, error) ||
		 bf_triage_flush(campaign->triage, false, error) || check_device(campaign, error));
}

void bf_device_campaign_stop(struct bf_device_campaign *campaign)
{
	struct bf_error ignored;

	for (unsigned slot = 0; campaign->run && slot < campaign->shared->slot_count; slot++) {
		if (campaign->engines[slot].process > 0)
			bf_engine_stop(campaign->engine, campaign->engines[slot].process);
		campaign->engines[slot].process = 0;
		bf_journal_close(bf_shared_journal(campaign->shared, slot, &ignored));
	}
}

int bf_device_campaign_finish(struct bf_device_campaign *campaign, struct bf_error *error)
{

	if (!campaign->run)
		return 0;
	bf_json_tally(bf_folder_by_device(&campaign->run->folder, "device_requests"),
		      campaign->shared->device.name,
		      bf_shared_tally(campaign->shared, (struct bf_tally){ 0 }).requests);
	if (bf_triage_candidates(campaign->triage, 0, error) ||
	    bf_triage_flush(campaign->triage, true, error) || collect_entries(campaign, 0, error) ||
	    exchange_entries(campaign, false, error))
		return -1;
	bf_remove_tree(BF_PATH("%s/" BF_ENGINE_POOL, campaign->work));
	return 0;
}

void bf_device_campaign_free(struct bf_device_campaign *campaign)
{
	bf_triage_free(campaign->triage);
	bf_supervisor_free(campaign->supervisor);
	bf_shared_free(campaign->shared);
	bf_texts_free(&campaign->seeds);
	bf_corpus_copier_free(&campaign->copier);
	free(campaign->engines);
	free(campaign->corpus);
	free(campaign->work);
	free(campaign->exchange);
	*campaign = (struct bf_device_campaign){ 0 };
}

size_t bf_device_campaign_features(const struct bf_device_campaign *campaign)
{
	size_t count = 0;

	for (size_t i = 0; i < BF_MAP_SIZE; i++)
		count += campaign->shared->features[i];
	return count;
}
