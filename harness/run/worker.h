/*
 * A worker is a long-lived child process that holds a device open and runs programs, so that a
 * crash, sanitizer report or hang is a finding. It is started again as needed, and dies with its
 * parent. The parent must have one thread and must not have opened a device itself.
 */
#ifndef BF_HARNESS_RUN_WORKER_H
#define BF_HARNESS_RUN_WORKER_H

#include "harness/results/finding.h"

struct bf_worker;

/* Returns when the preflight has passed. The target's strings must outlive the worker. */
struct bf_worker *bf_worker_new(const struct bf_target *target, struct bf_error *error);

/* Kills it, and does not wait for a process that cannot be killed. Takes NULL. */
void bf_worker_free(struct bf_worker *worker);

const struct bf_device *bf_worker_device(const struct bf_worker *worker);
const char *bf_worker_summary(const struct bf_worker *worker);

/* A failure that says nothing of the device: the host refuses a process, or keeps killing it. */
#define BF_WORKER_NO_PROCESS (-2)

/* Starts its process if it has none. Returns the process's id, BF_WORKER_NO_PROCESS or -1. */
int bf_worker_process(struct bf_worker *worker, struct bf_error *error);

bool bf_worker_is_running(const struct bf_worker *worker);

/* The next program gets a new process, which nothing that ran before can have harmed. */
void bf_worker_refresh(struct bf_worker *worker);

/* All zeros gives the defaults. */
struct bf_job {
	struct bf_execution execution; /* its breadcrumb, observations and sink are not used */
	bool trace;
	bool features;
	double hang_seconds; /* how long a call may take; by default as the device needs */
};

/* What came of one run of a program. All zeros is empty; one attempt may be filled many times. */
struct bf_attempt {
	struct bf_findings findings;	 /* in order; their lines are those of `program` */
	struct bf_findings expectations; /* every `expect` line that failed, finding or not */
	bf_trigger_set met;
	struct bf_outcome
		outcome; /* it has no violations or observations, and features only if asked */
	bool died;	 /* it crashed or hung, so the outcome is empty */
	bool unkillable; /* and the process is still there */
	bool killed;	 /* from outside, at every try, so it proves nothing and has skipped */
	char *program;	 /* the canonical text that ran */
	char *trace;	 /* if asked, also of a program that died; otherwise NULL */
	uint32_t *features;
};

void bf_attempt_free(struct bf_attempt *attempt);

/*
 * Runs one program. Fails only if no process can be started or kept alive, if the device no longer
 * opens, or when bf_stop_requested.
 */
int bf_worker_run(struct bf_worker *worker, const struct bf_program *program,
		  const struct bf_job *job, struct bf_attempt *attempt, struct bf_error *error);

/* The same in steps, for several workers at once. The program must last until it is collected. */
int bf_worker_start(struct bf_worker *worker, const struct bf_program *program,
		    const struct bf_job *job, struct bf_error *error);

/* Waits up to a tenth of a second. Returns the index of a started worker that is done, or -1. */
int bf_workers_wait(struct bf_worker *const *workers, size_t count);
void bf_worker_collect(struct bf_worker *worker, struct bf_attempt *attempt);

/* A healthy round trip. Returns 0, BF_WORKER_NO_PROCESS or -1. */
int bf_worker_check_health(struct bf_worker *worker, struct bf_error *error);

/* Turns a stack's addresses into functions and lines. It is slow: do it once, before saving. */
void bf_finding_symbolize(struct bf_finding *finding);

#endif
