/* A baseline drafted from what runs have found. */
#ifndef BF_CLI_REPORT_DRAFT_H
#define BF_CLI_REPORT_DRAFT_H

#include "cli/report/combined.h"

/*
 * The baselines that the runs had, with entries for what they found new. The programs of findings
 * run again on the virtual NICs, and on those real devices that the settings name, so that their
 * entries get triggers. `untried` counts the findings whose entries have only their symptoms. NULL
 * on failure.
 */
json_t *bf_draft_baseline(const struct bf_combined *combined, const struct bf_settings *settings,
			  size_t *untried, struct bf_error *error);

#endif
