/*
 * With two hosts, a symptom at one end may be the work of the other. So the program runs again with
 * both ends on the first host, and with both on the second, and those that show it are to blame.
 */
#ifndef BF_HARNESS_BASELINE_BLAME_H
#define BF_HARNESS_BASELINE_BLAME_H

#include "harness/baseline/reproducer.h"

/* `job` is the one under which the finding showed. A finding that has its blame keeps it. */
int bf_blame(const struct bf_runner *runner, const struct bf_program *program, struct bf_job job,
	     struct bf_finding *finding, struct bf_error *error);

#endif
