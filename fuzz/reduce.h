/* Shrinks a program on a device, for as long as it shows the same finding first. */
#ifndef BF_FUZZ_REDUCE_H
#define BF_FUZZ_REDUCE_H

#include "run/worker.h"

struct bf_reduction {
	struct bf_worker *worker;
	struct bf_job job;
	struct bf_finding finding; /* what to keep; afterwards, as the program now shows it */
	double seconds;		   /* after which it keeps what it has */
};

/* The finding of an attempt that is the wanted defect, or NULL. A crash may lose circumstances. */
const struct bf_finding *bf_attempt_shows(const struct bf_attempt *attempt,
					  const struct bf_finding *wanted);

/* Fails only if the worker does. */
int bf_reduce(struct bf_reduction *reduction, struct bf_program *program, struct bf_error *error);

#endif
