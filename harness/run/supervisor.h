/*
 * The supervisor runs programs on one device and turns what happens into saved findings. It writes
 * the journal first, watches the host, runs a new finding again to see how often it repeats, checks
 * the device's health, and gives up on a device that has died.
 */
#ifndef BF_HARNESS_RUN_SUPERVISOR_H
#define BF_HARNESS_RUN_SUPERVISOR_H

#include "harness/baseline/experiment.h"
#include "harness/run/run.h"

#define BF_MAX_TOGETHER 64

/* A program, and what became of it. Set the first group, and leave the rest zero. */
struct bf_trial {
	const struct bf_program *program;
	const char *name, *family, *path; /* of a case; NULL in the run of a reproducer */
	struct bf_job job;
	unsigned repeat;    /* run it at least this often */
	bool tries_repairs; /* as in struct bf_experiment */

	struct bf_attempt attempt;   /* the first one */
	struct bf_findings findings; /* all are saved; counting the repeats is the caller's job */
	char flaky[200];	     /* what was late once and not again, or "" */
	const char *gave_up;	     /* why some of it was judged in no run, or NULL */
	bool postponed; /* job.execution.no_slow_waits stopped it, and nothing was concluded */
	bool done;	/* it ran, even if bf_supervise then failed */
};

void bf_trial_free(struct bf_trial *trial);

struct bf_supervisor;

/*
 * For the device at `index` in the settings. It runs the preflight before there is a run, so that a
 * wrong device leaves no folder. Then attach the run to those of all its devices.
 */
struct bf_supervisor *bf_supervisor_prepare(const struct bf_settings *settings, size_t index,
					    struct bf_error *error);
int bf_supervisors_attach(struct bf_supervisor *const *supervisors, struct bf_run *run,
			  struct bf_error *error);

/* Notes the counters and the baseline's entries in run.json, and ends the workers. Takes NULL. */
void bf_supervisor_free(struct bf_supervisor *supervisor);

const struct bf_device *bf_supervisor_device(const struct bf_supervisor *supervisor);

struct bf_known_defects *bf_supervisor_defects(const struct bf_supervisor *supervisor);

/* Tries the reproducers of all the baseline's entries. Fails as bf_supervise does. */
int bf_supervisor_try_known(struct bf_supervisor *supervisor, struct bf_error *error);

/*
 * Runs up to BF_MAX_TOGETHER trials at once, and concludes them in order. Fails if the run cannot
 * go on: it was asked to stop, the disk is full, or the device has died, which is then a finding.
 */
int bf_supervise(struct bf_supervisor *supervisor, struct bf_trial *trials, size_t count,
		 struct bf_error *error);

/* A healthy round trip and a look at the watchers, with no program. Fails as bf_supervise does. */
int bf_supervisor_check(struct bf_supervisor *supervisor, struct bf_error *error);

#endif
