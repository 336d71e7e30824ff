#include "fuzz/campaign/campaign.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "fuzz/campaign/device_campaign.h"
#include "fuzz/mutator/motif_files.h"
#include "fuzz/triage/resume.h"
#include "src/util/json.h"
#include "src/util/terminal.h"

#define TICK_NANOSECONDS 50000000
#define VIEW_NANOSECONDS 500000000ULL

struct campaign {
	const struct bf_campaign_options *options;
	struct bf_engine engine;
	struct bf_device_campaign *devices;
	size_t device_count;
	struct bf_run run;
	struct bf_tally counted; /* of this invocation, already in run.json */
	uint64_t deadline, next_view, last_finding;
	size_t findings;
};

static void count(struct campaign *campaign)
{
	struct bf_tally sum = { 0 }, *counted = &campaign->counted;
	struct bf_folder *folder = &campaign->run.folder;

	for (size_t i = 0; i < campaign->device_count; i++)
		sum = bf_shared_tally(campaign->devices[i].shared, sum);
	folder->executions += sum.executions - counted->executions;
	bf_json_tally(folder->run, "completing", sum.completing - counted->completing);
	bf_json_tally(folder->run, "requests", sum.requests - counted->requests);
	bf_json_tally(folder->run, "exact_requests", sum.exact_requests - counted->exact_requests);
	bf_json_tally(folder->run, "commands", sum.commands - counted->commands);
	bf_json_tally(folder->run, "gave_up", sum.gave_up - counted->gave_up);
	bf_json_tally(folder->run, "restarts", sum.deaths - counted->deaths);
	*counted = sum;
}

static int show(struct campaign *campaign, struct bf_error *error)
{
	struct bf_run *run = &campaign->run;
	struct bf_sample sample = { .findings = run->findings.count };
	size_t fresh = bf_run_new_findings(run);
	uint64_t now = bf_now();
	double seconds_left = now < campaign->deadline ? (campaign->deadline - now) / 1e9 : 0;
	bool is_timed = !campaign->options->executions;
	char left[32], quiet[32];

	for (size_t i = 0; i < campaign->device_count; i++) {
		sample.corpus += campaign->devices[i].corpus_size;
		sample.features += bf_device_campaign_features(&campaign->devices[i]);
	}
	if (fresh != campaign->findings)
		campaign->last_finding = now;
	campaign->findings = fresh;
	campaign->next_view = now + VIEW_NANOSECONDS;
	json_object_set_new(run->folder.run, "corpus", json_integer(sample.corpus));
	json_object_set_new(run->folder.run, "features", json_integer(sample.features));
	bf_progress("%s%s%.0f/s; corpus %" PRIu64 "; features %" PRIu64
		    "; %zu new, %zu known; nothing new for %s",
		    is_timed ? bf_duration_text(seconds_left, left, sizeof(left)) : "",
		    is_timed ? " left; " : "",
		    campaign->counted.executions * 1e9 / (now - run->folder.opened + 1),
		    sample.corpus, sample.features, fresh, run->findings.count - fresh,
		    bf_duration_text((now - campaign->last_finding) / 1e9, quiet, sizeof(quiet)));
	return bf_folder_sample(&run->folder, &sample, error);
}

static bool is_over(const struct campaign *campaign)
{
	uint64_t most = campaign->options->executions;

	return bf_now() >= campaign->deadline || (most && campaign->run.folder.executions >= most);
}

static int run_engines(struct campaign *campaign, struct bf_error *error)
{
	for (size_t i = 0; i < campaign->device_count; i++) {
		campaign->devices[i].deadline = campaign->deadline;
		if (bf_device_campaign_start(&campaign->devices[i], &campaign->run, i, error))
			return -1;
	}
	while (!is_over(campaign)) {
		if (bf_stop_requested())
			return bf_fail(error, BF_EXIT_ENVIRONMENT, "interrupted");
		for (size_t i = 0; i < campaign->device_count; i++)
			if (bf_device_campaign_poll(&campaign->devices[i], error))
				return -1;
		count(campaign);
		if (bf_now() >= campaign->next_view && show(campaign, error))
			return -1;
		nanosleep(&(struct timespec){ .tv_nsec = TICK_NANOSECONDS }, NULL);
	}
	return 0;
}

static int finish(struct campaign *campaign, int status, struct bf_error *error)
{
	struct bf_error later;

	for (size_t i = 0; i < campaign->device_count; i++)
		bf_device_campaign_stop(&campaign->devices[i]);
	for (size_t i = 0; i < campaign->device_count; i++)
		if (bf_device_campaign_finish(&campaign->devices[i], status ? &later : error))
			status = -1;
	count(campaign);
	show(campaign, &later);
	bf_progress_clear();
	for (size_t i = 0; i < campaign->device_count; i++)
		bf_device_campaign_free(&campaign->devices[i]);
	return bf_folder_finish(&campaign->run.folder, status, error);
}

static int open_run(struct campaign *campaign, const struct bf_settings *settings,
		    struct bf_error *error)
{
	const struct bf_campaign_options *options = campaign->options;
	struct bf_supervisor *supervisors[campaign->device_count];
	struct bf_run *run = &campaign->run;

	if (bf_engine_find(&campaign->engine, options->engine, error))
		return -1;
	for (size_t i = 0; i < campaign->device_count; i++) {
		campaign->devices[i] = (struct bf_device_campaign){ .options = options,
								    .engine = &campaign->engine };
		if (bf_device_campaign_prepare(&campaign->devices[i], settings, i, error))
			return -1;
		supervisors[i] = campaign->devices[i].supervisor;
	}
	if (bf_resume(run, settings, supervisors, error))
		return -1;
	json_object_set_new(run->folder.run, "engine",
			    json_string(campaign->engine.is_afl ? "afl" : "libfuzzer"));
	campaign->last_finding = bf_now();
	campaign->deadline =
		bf_now() + BF_MAX(options->seconds - bf_folder_seconds(&run->folder), 0) * 1e9;
	campaign->findings = bf_run_new_findings(run);
	return 0;
}

/* A folder of an older badflow has only `seed`. */
static void note_seed(struct bf_folder *folder, uint64_t seed)
{
	json_t *seeds = json_object_get(folder->run, "seeds");

	if (!json_is_array(seeds)) {
		seeds = json_array();
		json_object_set_new(folder->run, "seeds", seeds);
		if (folder->executions)
			json_array_append(seeds, json_object_get(folder->run, "seed"));
	}
	json_array_append_new(seeds, json_integer(seed & INT64_MAX));
	json_object_set(folder->run, "seed", json_array_get(seeds, 0));
}

int bf_campaign(const struct bf_settings *settings, const struct bf_campaign_options *options,
		char **folder, struct bf_error *error)
{
	struct campaign campaign = { options, .device_count = settings->devices.count,
				     .devices = bf_alloc(settings->devices.count,
							 sizeof(struct bf_device_campaign)) };
	int status;

	/* A mistake in a motif ends the process, and an engine would only be started again. */
	bf_motifs();
	status = open_run(&campaign, settings, error);
	*folder = status ? NULL : bf_strdup(campaign.run.folder.path);
	if (!status && is_over(&campaign)) {
		bf_say(stderr, BF_PLAIN, "%s has had all its time. To go on, give a longer -D.",
		       *folder);
		status = bf_folder_save(&campaign.run.folder, "complete", error);
	} else if (!status) {
		note_seed(&campaign.run.folder, options->seed);
		status = finish(&campaign,
				bf_folder_save(&campaign.run.folder, "running", error)
					?: run_engines(&campaign, error),
				error);
	}
	for (size_t i = 0; i < campaign.device_count; i++)
		bf_device_campaign_free(&campaign.devices[i]);
	free(campaign.devices);
	bf_run_close(&campaign.run);
	bf_engine_free(&campaign.engine);
	return status;
}
