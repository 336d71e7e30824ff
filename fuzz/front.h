/* One device's part of a campaign: its board, its engines, its corpus and its triage. */
#ifndef BF_FUZZ_FRONT_H
#define BF_FUZZ_FRONT_H

#include "fuzz/campaign.h"
#include "fuzz/corpus.h"
#include "fuzz/engine.h"
#include "fuzz/triage.h"
#include "harness/run/supervisor.h"

struct bf_front {
	const struct bf_campaign_options *options;
	const struct bf_engine *engine;
	struct bf_supervisor *supervisor;
	struct bf_texts seeds;
	struct bf_run *run;
	struct bf_board *board;
	struct bf_triage *triage;
	char *corpus, *work, *exchange; /* folders */
	struct bf_courier courier;
	size_t corpus_size;
	uint64_t deadline, next_chores; /* by bf_now */
	struct bf_post {
		pid_t process;
		uint64_t executions; /* when it started */
		unsigned false_starts;
	} * posts;
};

/* Opens the device and reads the seeds, before there is a run folder. Set the first two members. */
int bf_front_prepare(struct bf_front *front, const struct bf_settings *settings, size_t index,
		     struct bf_error *error);

/* Sifts the seeds, and starts the engines from them and from the run's corpus. */
int bf_front_start(struct bf_front *front, struct bf_run *run, size_t index,
		   struct bf_error *error);

/* Call it often. It starts engines that have died, triages, and keeps the corpus. */
int bf_front_tend(struct bf_front *front, struct bf_error *error);

/* Stops the engines, and then saves all that they left. */
void bf_front_halt(struct bf_front *front);
int bf_front_finish(struct bf_front *front, struct bf_error *error);
void bf_front_free(struct bf_front *front);

void bf_front_tally(const struct bf_front *front, struct bf_tally *sum);
size_t bf_front_features(const struct bf_front *front);

#endif
