/* timeline.jsonl: a run's progress, and that of several runs side by side. */
#ifndef BF_CLI_REPORT_TIMELINE_H
#define BF_CLI_REPORT_TIMELINE_H

#include "src/util/util.h"

enum bf_measure {
	BF_MEASURE_SECONDS,
	BF_MEASURE_EXECUTIONS,
	BF_MEASURE_CORPUS,
	BF_MEASURE_FEATURES,
	BF_MEASURE_COVERAGE,
	BF_MEASURE_FINDINGS,
	BF_MEASURES,
};

struct bf_point {
	double value[BF_MEASURES];
};

/* In the order of time. All zeros is the empty one, and the owner frees `points`. */
struct bf_timeline {
	struct bf_point *points;
	size_t count, capacity;
};

/* A run may have none. A line that a killed run left damaged is passed over. */
int bf_timeline_load(struct bf_timeline *timeline, const char *run, struct bf_error *error);
int bf_timeline_save(const struct bf_timeline *timeline, const char *run, struct bf_error *error);

/*
 * Joins timelines as if the runs had started together. Executions are summed. Runs overlap in what
 * they find, so every other measure is the highest that one of them reached.
 */
void bf_timeline_join(struct bf_timeline *joined, const struct bf_timeline *const *parts,
		      size_t count);

#endif
