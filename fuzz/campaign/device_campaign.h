/* One device's part of a campaign: its shared state, its engines, its corpus and its triage. */
#ifndef BF_FUZZ_CAMPAIGN_DEVICE_CAMPAIGN_H
#define BF_FUZZ_CAMPAIGN_DEVICE_CAMPAIGN_H

#include "fuzz/campaign/campaign.h"
#include "fuzz/corpus/corpus.h"
#include "fuzz/engine/engine.h"
#include "fuzz/triage/triage.h"
#include "harness/run/supervisor.h"

struct bf_device_campaign {
	const struct bf_campaign_options *options;
	const struct bf_engine *engine;
	struct bf_supervisor *supervisor;
	struct bf_texts seeds;
	struct bf_run *run;
	struct bf_shared_state *shared;
	struct bf_triage *triage;
	char *corpus, *work, *exchange; /* folders */
	struct bf_corpus_copier copier;
	size_t corpus_size;
	uint64_t deadline, next_sync; /* by bf_now */
	struct bf_engine_process {
		pid_t process;
		uint64_t executions; /* when it started */
		unsigned failed_starts;
	} * engines;
};

/* Opens the device and reads the seeds, before there is a run folder. Set the first two members. */
int bf_device_campaign_prepare(struct bf_device_campaign *campaign,
			       const struct bf_settings *settings, size_t index,
			       struct bf_error *error);

/* Distils the seeds, and starts the engines from them and from the run's corpus. */
int bf_device_campaign_start(struct bf_device_campaign *campaign, struct bf_run *run, size_t index,
			     struct bf_error *error);

/* Call it often. It starts engines that have died, triages, and keeps the corpus. */
int bf_device_campaign_poll(struct bf_device_campaign *campaign, struct bf_error *error);

/* Stops the engines, and then saves all that they left. */
void bf_device_campaign_stop(struct bf_device_campaign *campaign);
int bf_device_campaign_finish(struct bf_device_campaign *campaign, struct bf_error *error);
void bf_device_campaign_free(struct bf_device_campaign *campaign);

size_t bf_device_campaign_features(const struct bf_device_campaign *campaign);

#endif
