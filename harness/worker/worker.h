/*
 * A worker is a long-lived child process that holds a device open and runs programs, so that a
 * crash, sanitizer report or hang is a finding. It is started again as needed, and dies with its
 * parent. The parent must have one thread and must not have opened a device itself.
 */
#ifndef BF_HARNESS_WORKER_WORKER_H
#define BF_HARNESS_WORKER_WORKER_H

#include "harness/worker/attempt.h"

struct bf_worker;

/* Returns when the preflight has passed. The target's strings must outlive the worker. */
struct bf_worker *bf_worker_new(const struct bf_target *target, struct bf_error *error);

/* Kills it, and does not wait for a process that cannot be killed. Takes NULL. */
void bf_worker_free(struct bf_worker *worker);

bool bf_worker_makes_fault(const struct bf_worker *worker, const struct bf_program *program);
const struct bf_device *bf_worker_device(const struct bf_worker *worker);
const char *bf_worker_summary(const struct bf_worker *worker);

/* A failure that says nothing of the device: the host refuses a process, or keeps killing it. */
#define BF_WORKER_NO_PROCESS (-2)
/* Neither does this: the second host cannot be reached. */
#define BF_WORKER_NO_PEER (-3)

/* Starts its process if it has none. Returns the process's id, one of those two or -1. */
int bf_worker_process(struct bf_worker *worker, struct bf_error *error);

bool bf_worker_is_running(const struct bf_worker *worker);

/* The next program gets a new process, which nothing that ran before can have harmed. */
void bf_worker_refresh(struct bf_worker *worker);

/* The same, if the program wants ibv_fork_init and the process has not called it, or the reverse.
 */
void bf_worker_suit(struct bf_worker *worker, const struct bf_program *program);

/*
 * Runs one program. Fails only if no process can be started or kept alive, if the device no longer
 * opens, or when bf_stop_requested.
 */
int bf_worker_run(struct bf_worker *worker, const struct bf_program *program,
		  const struct bf_job *job, struct bf_attempt *attempt, struct bf_error *error);

/* The same in steps, for several workers at once. The program must last until it is collected. */
int bf_worker_start(struct bf_worker *worker, const struct bf_program *program,
		    const struct bf_job *job, struct bf_error *error);

int bf_worker_collect(struct bf_worker *worker, struct bf_attempt *attempt, struct bf_error *error);

/* A healthy round trip. Returns 0, BF_WORKER_NO_PROCESS, BF_WORKER_NO_PEER or -1. */
int bf_worker_check_health(struct bf_worker *worker, struct bf_error *error);

#endif
