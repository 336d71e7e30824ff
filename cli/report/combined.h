/* Several runs as one: a finding for each defect, and a result for each case and device. */
#ifndef BF_CLI_REPORT_COMBINED_H
#define BF_CLI_REPORT_COMBINED_H

#include "cli/report/loaded.h"

/* One defect, however many runs met it. It is known only if every one of them knew it. */
struct bf_merged_defect {
	const struct bf_finding *finding; /* the one that stands for the others */
	const struct bf_loaded_run *run;  /* which holds that one */
	size_t count;
	json_t *hosts; /* a set: the names are the keys */
};

/* It points into the runs, which must outlive it. */
struct bf_combined {
	const struct bf_loaded_run **runs;
	size_t run_count;
	struct bf_merged_defect *defects; /* the new ones first */
	size_t defect_count, new_count;
	json_t *defect_of;	   /* the index of the defect for each finding's id */
	struct bf_results results; /* sorted; where runs disagree, the worst */
	size_t tally[BF_RESULT_KINDS];
	struct bf_timeline timeline;
	double seconds; /* of the longest run */
	bool strict;
	json_t *problems; /* sentences on runs that did not finish, and shards that are missing */
};

/* Takes over `runs`, an array from bf_alloc of at least one. */
void bf_combine(struct bf_combined *combined, const struct bf_loaded_run **runs, size_t count);
void bf_combine_all(struct bf_combined *combined, const struct bf_loaded_runs *runs);
void bf_combined_free(struct bf_combined *combined);

/* The defect that a finding's id belongs to, or NULL. */
struct bf_merged_defect *bf_combined_defect(const struct bf_combined *combined, const char *id);

/* The sum of a member of run.json. */
double bf_combined_sum(const struct bf_combined *combined, const char *name);

/* The distinct values of a member of run.json, joined by commas, for the caller to free. */
char *bf_combined_text(const struct bf_combined *combined, const char *name);

/* Whether the defect fails the runs: it is new, or they are strict. */
bool bf_defect_fails(const struct bf_combined *combined, const struct bf_merged_defect *defect);

/* The folder of its finding, and its bug report in plain text, for the caller to free. */
char *bf_defect_folder(const struct bf_merged_defect *defect);
char *bf_defect_text(const struct bf_merged_defect *defect);

/* Makes each part of a text with commas a key of the set. */
void bf_add_parts(json_t *set, const char *text);
/* The keys of an object with the separator between them, for the caller to free. */
char *bf_join_keys(json_t *set, const char *separator);

#endif
