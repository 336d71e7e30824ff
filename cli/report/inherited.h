/* The entries that a drafted baseline takes over, since it is to take the place of theirs. */
#ifndef BF_CLI_REPORT_INHERITED_H
#define BF_CLI_REPORT_INHERITED_H

#include "cli/report/combined.h"

/*
 * The entries for the runs' providers, of the chosen baseline or, with NULL, of the runs' own. They
 * hold the texts of their reproducers, so that the draft can be kept anywhere. NULL on failure.
 */
json_t *bf_inherited_entries(const struct bf_combined *combined, const char *choice,
			     struct bf_error *error);

/* Whether the entry by which a run knew the finding is among them. */
bool bf_inherited_knows(const json_t *entries, const struct bf_finding *finding);

#endif
