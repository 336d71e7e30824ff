/*
 * Decides by experiment which findings of a program are known defects. A finding is the defect of a
 * trigger only if the trigger touched its objects, and it is gone when the program runs again with
 * that trigger repaired. Whatever that run still shows is judged afresh.
 */
#ifndef BF_HARNESS_BASELINE_EXPERIMENT_H
#define BF_HARNESS_BASELINE_EXPERIMENT_H

#include "harness/baseline/reproducer.h"

/* A finding, known or new, and the run that showed it. */
struct bf_conclusion {
	struct bf_finding finding;
	char *trace; /* or NULL */
	bf_trigger_set repairs;
	struct bf_avoidances avoided;
	struct bf_findings others; /* further symptoms of the same known defect */
};

/* All zeros is empty. */
struct bf_conclusions {
	struct bf_conclusion *items; /* one for each id, in the order in which they showed */
	size_t count, capacity;
	const char *gave_up; /* why some of the program was judged in no run, or NULL */
	bool is_partial; /* the first run skipped the program, or a call that takes the host down */
};

void bf_conclusions_free(struct bf_conclusions *conclusions);

/* The first that is new, or NULL. */
struct bf_conclusion *bf_first_new(const struct bf_conclusions *conclusions);

/* The job under which a conclusion showed. It points into the conclusion. */
struct bf_job bf_conclusion_job(const struct bf_conclusion *conclusion, struct bf_job job);

struct bf_experiment {
	const struct bf_known_defects *defects;
	struct bf_runner runner;
	const struct bf_program *program;
	struct bf_job job;
	/* Even a program that shows nothing is also run with every repair, as in a campaign. */
	bool tries_repairs;
};

/* `first` is the program's run under the job, which watched for the triggers. */
int bf_experiment_conclude(const struct bf_experiment *experiment, const struct bf_attempt *first,
			   struct bf_conclusions *conclusions, struct bf_error *error);

/* The same, and it makes the first run itself. */
int bf_experiment_run(const struct bf_experiment *experiment, struct bf_conclusions *conclusions,
		      struct bf_error *error);

#endif
