/* A fuzzing campaign: engines on each device, until the time or the executions are spent. */
#ifndef BF_FUZZ_CAMPAIGN_CAMPAIGN_H
#define BF_FUZZ_CAMPAIGN_CAMPAIGN_H

#include "harness/run/settings.h"

struct bf_campaign_options {
	const char *engine;
	double seconds;	     /* over all invocations */
	uint64_t executions; /* likewise; 0 for no limit */
	unsigned jobs;	     /* on each device */
	uint64_t seed;
	struct bf_strings seeds; /* none means the shipped scenarios */
	const char *exchange;	 /* a folder through which campaigns trade entries, or NULL */
};

/* *folder is the run's, for the caller to free, or NULL if it failed before it had one. */
int bf_campaign(const struct bf_settings *settings, const struct bf_campaign_options *options,
		char **folder, struct bf_error *error);

#endif
