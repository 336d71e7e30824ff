/* `badflow stress`: bad flows from many threads, beside healthy traffic that must not notice. */
#ifndef BF_FUZZ_STRESS_STRESS_H
#define BF_FUZZ_STRESS_STRESS_H

#include "harness/run/settings.h"

struct bf_stress_options {
	double seconds;		 /* on each device */
	unsigned jobs;		 /* threads, without the bystander's */
	struct bf_strings paths; /* none means the shipped scenarios */
};

/* *folder is the run's, for the caller to free, or NULL if it failed before it had one. */
int bf_stress(const struct bf_settings *settings, const struct bf_stress_options *options,
	      char **folder, struct bf_error *error);

#endif
