/* The results of a sweep as they come: each is in the run folder before the next case runs. */
#ifndef BF_HARNESS_RUN_RESULT_LOG_H
#define BF_HARNESS_RUN_RESULT_LOG_H

#include "harness/results/results.h"
#include "harness/run/require.h"
#include "harness/run/supervisor.h"

struct bf_result_log {
	struct bf_run *run;
	const struct bf_required *required;
	struct bf_results results;
	size_t earlier; /* the first so many are from earlier invocations, and sorted */
	size_t tally[BF_RESULT_KINDS];
	int descriptor;
	uint64_t synced; /* by bf_now */
};

/* Takes up the results that the folder has, but for those that are incomplete. */
int bf_result_log_open(struct bf_result_log *log, struct bf_run *run,
		       const struct bf_required *required, struct bf_error *error);

/* Whether an earlier invocation gave the case its result. */
bool bf_result_log_has(const struct bf_result_log *log, const char *name, const char *device);

/* For a case that did not run here, and so has no findings. */
int bf_result_log_add_unrun(struct bf_result_log *log, const struct bf_case *unrun,
			    const char *device, enum bf_result_kind kind, const char *reason,
			    struct bf_error *error);

/* Decides a trial's result, and with --record keeps its trace. */
int bf_result_log_add_trial(struct bf_result_log *log, const struct bf_trial *trial,
			    const struct bf_device *device, struct bf_error *error);

/* Sorts and saves the results, and gives each finding the number of cases that met it. */
int bf_result_log_finish(struct bf_result_log *log, struct bf_error *error);
void bf_result_log_close(struct bf_result_log *log);

/* What starts each line of the program, at the end of a recorded trace. */
#define BF_PROGRAM_MARK "#| "

/* Where --record keeps a case's trace, relative to the run folder. The caller frees it. */
char *bf_trace_path(const char *device, const char *name);

#endif
