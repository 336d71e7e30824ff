/*
 * What differs between two runs. If each ran on one device, the two devices are compared with each
 * other whatever their names, and the provider is left out of a finding's identity.
 */
#ifndef BF_CLI_REPORT_CHANGES_H
#define BF_CLI_REPORT_CHANGES_H

#include "cli/report/loaded.h"

/* A member of run.json that says what was tested. */
struct bf_fact_change {
	const char *name, *before, *after;
};

/*
 * `before` is NULL if it appeared and `after` if it is gone. With both, the same check now observes
 * something else, or the finding has entered or left the baseline.
 */
struct bf_finding_change {
	const struct bf_finding *before, *after;
	bool worse; /* the second run fails by it, and the first did not */
};

struct bf_case_change {
	const struct bf_result *before, *after; /* NULL where the run lacks the case */
	char *transition;			/* "pass -> fail (general_err)" */
	bool worse;
};

/* It points into the runs, which must outlive it. */
struct bf_changes {
	const struct bf_loaded_run *before, *after;
	bool across_devices;
	struct bf_fact_change facts[8];
	size_t fact_count;
	struct bf_finding_change *findings; /* the worse ones first */
	size_t finding_count;
	struct bf_case_change *cases; /* the worse ones first, and equal transitions together */
	size_t case_count, unchanged;
	bool worse;
};

void bf_changes_find(struct bf_changes *changes, const struct bf_loaded_run *before,
		     const struct bf_loaded_run *after);
void bf_changes_free(struct bf_changes *changes);

/* "appeared", "gone" or "changed". */
const char *bf_finding_change_name(const struct bf_finding_change *change);

/* How many cases from `first` on share its transition. */
size_t bf_changes_group(const struct bf_changes *changes, size_t first);

/* Prints them for people, naming at most `most` cases of each transition, or as JSON lines. */
void bf_changes_print(FILE *out, const struct bf_changes *changes, size_t most);
void bf_changes_print_json(FILE *out, const struct bf_changes *changes);

#endif
