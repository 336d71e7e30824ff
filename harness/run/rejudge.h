/* Judges a recorded run again with today's rules, profiles and baseline, and with no device. */
#ifndef BF_HARNESS_RUN_REJUDGE_H
#define BF_HARNESS_RUN_REJUDGE_H

#include "harness/run/settings.h"

/* `recorded` is a run folder. *folder is as for bf_sweep. */
int bf_rejudge(const struct bf_settings *settings, const char *recorded, char **folder,
	       struct bf_error *error);

#endif
