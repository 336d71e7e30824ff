/* results.jsonl: a line for each case and device. */
#ifndef BF_HARNESS_RESULTS_RESULTS_H
#define BF_HARNESS_RESULTS_RESULTS_H

#include "harness/results/finding.h"

enum bf_result_kind {
	BF_PASS,
	BF_FAIL,
	BF_KNOWN,
	BF_FIXED,
	BF_FLAKY,
	BF_SKIP,
	BF_INCOMPLETE,
	BF_RESULT_KINDS,
};

extern const char *const bf_result_names[BF_RESULT_KINDS];

/* In a list, it owns its strings, and none is NULL. */
struct bf_result {
	char *name, *device, *family;
	enum bf_result_kind kind;
	char *reason;
	char *findings; /* their ids, joined by spaces */
};

/* All zeros is the empty list. */
struct bf_results {
	struct bf_result *items;
	size_t count, capacity;
};

/* Appends a deep copy. NULL strings become "". */
void bf_results_add(struct bf_results *results, const struct bf_result *result);
void bf_results_free(struct bf_results *results);

/* The stable order of two results: by name, then by device, as bytes. */
int bf_result_order(const void *left, const void *right);
void bf_results_sort(struct bf_results *results);

/* Searches a sorted list. */
struct bf_result *bf_results_find(const struct bf_results *results, const char *name,
				  const char *device);

json_t *bf_result_json(const struct bf_result *result);
/* The line with its newline, for the caller to free. */
char *bf_result_line(const struct bf_result *result);

/*
 * Appends the results of a run folder, which may have none. It stops at an unfinished line, or at
 * the NUL bytes that a host's death can leave.
 */
int bf_results_load(struct bf_results *results, const char *run, struct bf_error *error);

/* The same into an empty list. If `facts`, its run.json, says "complete", none may be missing. */
int bf_results_load_checked(struct bf_results *results, const char *run, const json_t *facts,
			    struct bf_error *error);

/* Replaces the results of a run folder. */
int bf_results_save(const struct bf_results *results, const char *run, struct bf_error *error);

#endif
