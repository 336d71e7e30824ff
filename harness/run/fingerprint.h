/*
 * A fingerprint of all that a sweep's results depend on, so that a resumed sweep mixes no others.
 */
#ifndef BF_HARNESS_RUN_FINGERPRINT_H
#define BF_HARNESS_RUN_FINGERPRINT_H

#include "harness/run/run.h"
#include "src/program/scenario.h"

/* Call it once the devices are described. `options` is any further text. The caller frees it. */
char *bf_inputs_fingerprint(const struct bf_run *run, const struct bf_cases *cases,
			    const char *options);

/* The same for the cases alone, which is equal on every host that has them. */
char *bf_cases_fingerprint(const struct bf_cases *cases);

#endif
