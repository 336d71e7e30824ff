/*
 * Findings in order of harm, and in groups that likely have one cause. This is for reading only: it
 * points into the combined runs, and changes nothing in them.
 */
#ifndef BF_CLI_REPORT_GROUPS_H
#define BF_CLI_REPORT_GROUPS_H

#include "cli/report/combined.h"
#include "harness/results/harm.h"

struct bf_group_member {
	const struct bf_merged_defect *defect;
	enum bf_harm harm;
	json_t *scenarios; /* the set of those whose cases met it; NULL in a campaign */
	const char *link;  /* why it is with an earlier member; NULL for the first */
};

struct bf_group {
	struct bf_group_member *members; /* the worst first */
	size_t count, capacity;
};

struct bf_groups {
	struct bf_group *items; /* by their first members */
	size_t count, capacity;
};

/* Of the new findings, or of the known ones. */
void bf_groups_fill(struct bf_groups *groups, const struct bf_combined *combined, bool known);
void bf_groups_free(struct bf_groups *groups);

#endif
