/* Shrinks a program on a device, for as long as it shows the same finding in a fresh process. */
#ifndef BF_FUZZ_MINIMIZER_ON_DEVICE_H
#define BF_FUZZ_MINIMIZER_ON_DEVICE_H

#include "harness/baseline/experiment.h"

struct bf_minimization {
	struct bf_worker *worker;
	const struct bf_known_defects *defects;
	struct bf_job job;	   /* under which the program shows it */
	struct bf_finding finding; /* what to keep; afterwards, as the program now shows it */
	double seconds;		   /* after which it keeps what it has */
};

/* The finding that has the wanted symptom, or NULL. A crash may lose circumstances. */
const struct bf_finding *bf_findings_show(const struct bf_findings *findings,
					  const struct bf_finding *wanted);

/* The conclusion that has the wanted id or symptom, or NULL. Where two have, `known` decides. */
struct bf_conclusion *bf_conclusions_find(const struct bf_conclusions *conclusions,
					  const struct bf_finding *wanted);

/*
 * The other known defects are repaired meanwhile, so that the program does not turn into one that
 * has the same symptom. Fails only if the worker does.
 */
int bf_minimize_on_device(struct bf_minimization *minimization, struct bf_program *program,
			  struct bf_error *error);

#endif
