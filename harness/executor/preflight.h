/* Proves that a real device carries traffic before any program is judged, and times it. */
#ifndef BF_HARNESS_EXECUTOR_PREFLIGHT_H
#define BF_HARNESS_EXECUTOR_PREFLIGHT_H

#include "harness/executor/runner.h"

/* Picks a GID that works, and fills in the link's times. Errors name the cause and the remedy. */
int preflight_run(struct runner *runner, struct bf_error *error);
int preflight_check_health(struct runner *runner, struct bf_error *error);
/* What it picked and measured, as one line. */
void preflight_summarise(const struct runner *runner, char *text, size_t size);

#endif
