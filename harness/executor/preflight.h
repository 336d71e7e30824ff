/* Proves that a real device carries traffic before any program is judged, and times it. */
#ifndef BF_HARNESS_EXECUTOR_PREFLIGHT_H
#define BF_HARNESS_EXECUTOR_PREFLIGHT_H

#include "harness/executor/runner.h"

/* Picks a GID that works, and fills in the link's times and the summary. */
int preflight_run(struct bf_executor *executor, struct bf_error *error);

#endif
