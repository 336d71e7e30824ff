/* A fingerprint of all that a sweep's results depend on, so that resuming mixes in no others. */
#ifndef BF_HARNESS_RUN_FINGERPRINT_H
#define BF_HARNESS_RUN_FINGERPRINT_H

#include "harness/run/run.h"
#include "src/program/scenario.h"

/*
 * Call it once the devices are described. `options` is any further text. With no run it is of the
 * cases alone, and equal on every host that has them. The caller frees it.
 */
char *bf_fingerprint(const struct bf_run *run, const struct bf_cases *cases, const char *options);

#endif
