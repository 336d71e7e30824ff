/* Run folders read into memory. No lock is taken, so a run may still be writing to them. */
#ifndef BF_CLI_REPORT_LOADED_H
#define BF_CLI_REPORT_LOADED_H

#include "cli/report/timeline.h"
#include "harness/results/results.h"
#include "harness/run/settings.h"

struct bf_loaded_run {
	char *path;		   /* as the user gave it, less a final slash */
	json_t *facts;		   /* run.json */
	struct bf_results results; /* sorted */
	struct bf_findings findings;
	struct bf_findings gone; /* no longer shown, so no verdict counts them */
	struct bf_timeline timeline;
};

struct bf_loaded_runs {
	struct bf_loaded_run *items;
	size_t count, capacity;
};

/*
 * Loads at least one, in the order given. The folder of a Slurm job stands for its tasks. On
 * failure nothing is left to free.
 */
int bf_loaded_runs_read(struct bf_loaded_runs *runs, const struct bf_strings *paths,
			struct bf_error *error);
void bf_loaded_runs_free(struct bf_loaded_runs *runs);

/* Drops the paths that name the same folder as an earlier one, or as `unwanted` (may be NULL). */
void bf_drop_repeated_paths(struct bf_strings *paths, const char *unwanted);

/* Members of run.json; "" or 0 if they are missing. */
const char *bf_run_text(const struct bf_loaded_run *run, const char *name);
double bf_run_number(const struct bf_loaded_run *run, const char *name);

/* Whether the run was made with --strict, so that known findings fail it too. */
bool bf_run_is_strict(const struct bf_loaded_run *run);

/* Adds the number of results of each kind to `counts`: of one device, or with NULL of all. */
void bf_results_tally(const struct bf_result *results, size_t count, const char *device,
		      size_t counts[BF_RESULT_KINDS]);

/* How much of a case's name is that of its scenario. */
size_t bf_scenario_length(const char *name);

/* Copies the next of a result's finding ids and moves the cursor on. False at the end. */
bool bf_next_finding_id(const char **cursor, char id[BF_FINDING_ID_SIZE]);

#endif
