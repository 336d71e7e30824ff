/* Turns the journal of a host that has died into findings. */
#ifndef BF_HARNESS_RUN_RECOVERY_H
#define BF_HARNESS_RUN_RECOVERY_H

#include "harness/baseline/baseline.h"

/*
 * For the folder's owner, before it runs anything. Entries that were written before the host last
 * booted become findings, which are also appended to `found`, and their cases get the result
 * `fail` so that they are not run again. Other entries were left by a killed process, and are
 * dropped. `console` is the end of the dead host's console log, or NULL.
 */
int bf_journal_recover(const char *run, const struct bf_baseline *baseline, const char *console,
		       struct bf_findings *found, struct bf_error *error);

#endif
