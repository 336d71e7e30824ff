/* A sweep or a campaign as a Slurm job array, and a last job that merges its tasks. */
#ifndef BF_HARNESS_RUN_SLURM_H
#define BF_HARNESS_RUN_SLURM_H

#include "src/util/string_list.h"

/* In a job's folder, a run folder for each task. */
#define BF_TASKS_FOLDER "tasks"
/* And a file that says how many "tasks" there should be. */
#define BF_JOB_FILE "job.json"
#define BF_JOB_FORMAT 1

struct bf_submission {
	const char *folder;	   /* which every node can reach at this path */
	struct bf_strings command; /* "sweep" or "fuzz", and its arguments */
	struct bf_strings sbatch;  /* more options for the array */
	unsigned tasks;
	uint64_t seed;	/* task N of a campaign has this plus N */
	bool two_nodes; /* for each task, of which the second is its --peer-host */
	bool wait;
	bool dry_run; /* write the scripts, and only print the commands that would submit them */
};

/* Returns 0 or, if it waits, the exit status of the merge. */
int bf_submit(const struct bf_submission *submission, struct bf_error *error);

#endif
