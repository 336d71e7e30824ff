/* An entry of a baseline counts only while its reproducers show it on the device under test. */
#ifndef BF_HARNESS_BASELINE_REPRODUCER_H
#define BF_HARNESS_BASELINE_REPRODUCER_H

#include "harness/baseline/known.h"
#include "harness/worker/worker.h"
#include "src/program/scenario.h"

/* Runs a program on the device, and looks after its journal and watchers if it has any. */
struct bf_runner {
	int (*run)(void *context, const struct bf_program *program, const struct bf_job *job,
		   struct bf_attempt *attempt, struct bf_error *error);
	void *context;
};

/* One that has only a worker, and gives it a new process after a finding or a trigger. */
struct bf_runner bf_worker_runner(struct bf_worker *worker);

/* Makes a job watch for the triggers, and keep away from what takes the host down. */
void bf_job_protect_host(struct bf_job *job, const struct bf_known_defects *defects);

/* The finding of an attempt that has the same key and line, or NULL. */
const struct bf_finding *bf_attempt_repeats(const struct bf_attempt *attempt,
					    const struct bf_finding *finding);

/* Fails if a reproducer of any entry cannot be read. */
int bf_reproducers_check(const struct bf_known_defects *defects, struct bf_error *error);

/* Whether rdma-core was built with ASan. */
bool bf_has_sanitizer(void);

/* Gives an entry its state, if it has none yet. */
int bf_known_try(const struct bf_known_defects *defects, struct bf_known_defect *defect,
		 const struct bf_runner *runner, struct bf_error *error);
int bf_known_try_all(const struct bf_known_defects *defects, const struct bf_runner *runner,
		     struct bf_error *error);

/* The baseline's entries for a worker's device, all tried there. NULL on failure. */
struct bf_known_defects *bf_known_defects_tried(const struct bf_baseline *baseline,
						struct bf_worker *worker, struct bf_error *error);

#endif
