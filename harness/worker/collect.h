/* Turns what a child left in its mailbox and files into findings and a trace. */
#ifndef BF_HARNESS_WORKER_COLLECT_H
#define BF_HARNESS_WORKER_COLLECT_H

#include "harness/worker/process.h"

struct bf_finished_job {
	const struct bf_child *child; /* it has answered, died or hung */
	const struct bf_target *target;
	const struct bf_device *device;
	const struct bf_program *program;
	bool has_trace;
};

/* Fills in all of the attempt but its `program`. */
void bf_attempt_collect(const struct bf_finished_job *job, struct bf_attempt *attempt);

#endif
