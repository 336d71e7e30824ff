/* A sweep gives each case a result on each device. A replay is a sweep that never resumes. */
#ifndef BF_HARNESS_RUN_SWEEP_H
#define BF_HARNESS_RUN_SWEEP_H

#include "harness/run/selection.h"

struct bf_sweep_options {
	struct bf_selection selection;
	unsigned jobs; /* 0: one for a real device, and as the CPUs allow for a virtual one */
	unsigned repeat;
	bool no_expect;
	bool is_replay;
};

/*
 * Prints findings as they come. Once there is a run folder, *folder is its path, for the caller to
 * free, and the folder says how far the sweep came, whether or not this fails.
 */
int bf_sweep(const struct bf_settings *settings, const struct bf_sweep_options *options,
	     char **folder, struct bf_error *error);

#endif
