/*
 * The run folder, as docs/run-folder.md describes it. One process owns a folder and keeps run.json
 * and the timeline. Findings and journals may be saved by any process that knows
 * the folder's path.
 */
#ifndef BF_HARNESS_RESULTS_FOLDER_H
#define BF_HARNESS_RESULTS_FOLDER_H

#include "harness/results/finding.h"
#include "src/util/string_list.h"

#define BF_RUN_FORMAT 1

/* If this names a file, the absolute path of each run folder is appended to it, on a line. */
#define BF_RUN_LIST_VARIABLE "BADFLOW_RUN_LIST"

/* One start of badflow on a folder. A run that is resumed has several. */
struct bf_invocation {
	const char *output; /* the folder, or NULL for a new one under ./badflow-runs */
	const struct bf_strings *arguments; /* as typed, from the command's name on */
	const struct bf_strings *devices;
	const char *selection; /* any text, such as the options that select the cases */
	bool strict;
};

struct bf_folder {
	char *path;
	json_t *earlier;     /* run.json as it was found, or NULL */
	json_t *run;	     /* run.json; the owner may set further members */
	uint64_t executions; /* over all invocations; the owner adds to it */
	bool resumed;
	double earlier_seconds; /* of the invocations before this one */
	uint64_t opened;	/* by bf_now */
	double next_sample;
	int lock;
};

/*
 * Creates or resumes the folder, and locks it. It refuses one that is in use, that holds other
 * files, or whose run had another command, other devices or another selection.
 */
int bf_folder_open(struct bf_folder *folder, struct bf_invocation invocation,
		   struct bf_error *error);

/* Locks a run folder as it is, whatever its command. */
int bf_folder_reopen(struct bf_folder *folder, const char *path, struct bf_error *error);

/* Moves the results, findings and traces so far to previous/, and starts the counts again. */
int bf_folder_restart(struct bf_folder *folder, struct bf_error *error);

/* Enters a device, with its executor's summary, for the next bf_folder_save. */
void bf_folder_describe(struct bf_folder *folder, const struct bf_device *device,
			const char *summary);

/* A member of run.json that has a value for each device. It is made if need be. */
json_t *bf_folder_by_device(struct bf_folder *folder, const char *member);

/* Warns if a site's profile (or NULL) is for none of the devices that have been entered. */
void bf_folder_check_profile(const struct bf_folder *folder, const char *profile);

/* Over all invocations. */
double bf_folder_seconds(const struct bf_folder *folder);

/* Writes run.json. `state` is "running", "complete", "interrupted" or "aborted". */
int bf_folder_save(struct bf_folder *folder, const char *state, struct bf_error *error);

/* Saves the state that `status` stands for, and keeps the error of a run that has failed. */
int bf_folder_finish(struct bf_folder *folder, int status, struct bf_error *error);

struct bf_sample {
	uint64_t corpus, features, findings;
};

/*
 * Call it as often as you like. When a sample is due, it appends to timeline.jsonl and writes
 * run.json. Samples grow rarer as a run grows older, which bounds the file.
 */
int bf_folder_sample(struct bf_folder *folder, const struct bf_sample *sample,
		     struct bf_error *error);

/* Unlocks it, and writes nothing. */
void bf_folder_close(struct bf_folder *folder);

/* Reads the run.json of a folder, without a lock. It checks the rest with bf_check_plain. */
json_t *bf_run_load(const char *run, struct bf_error *error);

/* In a new finding's folder: the programs of the further cases that met it. */
#define BF_CASES_FOLDER "cases"

/* What is stored beside finding.json. Each may be NULL. repro.c is made from the trace. */
struct bf_evidence {
	const char *program; /* its text */
	const char *trace;
	const char *profile; /* the site's overrides under which it was judged, or NULL */
};

/*
 * Saves a finding. If it repeats a saved one, it takes that one's id and its count is added there.
 * Returns 1 if it is the first of its kind, 0 if it is not, or -1.
 */
int bf_finding_save(const char *run, struct bf_finding *finding, const struct bf_evidence *evidence,
		    struct bf_error *error);

/* Adds to the count of a saved finding. */
int bf_finding_count(const char *run, const char *id, uint64_t more, struct bf_error *error);

/* Rewrites the finding.json of a saved finding. */
int bf_finding_update(const char *run, const struct bf_finding *finding, struct bf_error *error);
/* The text of repro.c, or NULL. It closes `trace`, which is NULL if `path` did not open. */
char *bf_finding_export(const struct bf_finding *finding, FILE *trace, const char *path,
			const char *profile, bool has_two_hosts, struct bf_error *error);

/* Adds programs that ran before a saved finding and may be its cause, as suspects/NNNN.bf. */
int bf_finding_save_suspects(const char *run, const char *id, const struct bf_strings *programs,
			     struct bf_error *error);

#endif
