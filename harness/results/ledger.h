/* The results of a sweep as they come: each is in the run folder before the next case runs. */
#ifndef BF_HARNESS_RESULTS_LEDGER_H
#define BF_HARNESS_RESULTS_LEDGER_H

#include "harness/results/results.h"
#include "harness/run/require.h"
#include "harness/run/supervisor.h"

struct bf_ledger {
	struct bf_run *run;
	const struct bf_required *required;
	struct bf_results results;
	size_t earlier; /* the first so many are from earlier sittings, and sorted */
	size_t tally[BF_RESULT_KINDS];
	int descriptor;
	uint64_t synced; /* by bf_now */
};

/* Takes up the results that the folder has, but for those that are incomplete. */
int bf_ledger_open(struct bf_ledger *ledger, struct bf_run *run, const struct bf_required *required,
		   struct bf_error *error);

/* Whether an earlier sitting gave the case its result. */
bool bf_ledger_has(const struct bf_ledger *ledger, const char *name, const char *device);

/* For a case that did not run here, and so has no findings. */
int bf_ledger_add_unrun(struct bf_ledger *ledger, const struct bf_case *unrun, const char *device,
			enum bf_result_kind kind, const char *reason, struct bf_error *error);

/* Decides a trial's result, and with --record keeps its trace. */
int bf_ledger_add_trial(struct bf_ledger *ledger, const struct bf_trial *trial,
			const struct bf_device *device, struct bf_error *error);

/* Sorts and saves the results, and gives each finding the number of cases that met it. */
int bf_ledger_finish(struct bf_ledger *ledger, struct bf_error *error);
void bf_ledger_close(struct bf_ledger *ledger);

/* What starts each line of the program, at the end of a recorded trace. */
#define BF_PROGRAM_MARK "#| "

/* Where --record keeps a case's trace, relative to the run folder. The caller frees it. */
char *bf_trace_path(const char *device, const char *name);

#endif
