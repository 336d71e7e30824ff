/*
 * Runs as a flat list of tests, which is all that JUnit and TAP can hold: each case on each device,
 * each finding that no case met, and each campaign or unfinished run itself.
 */
#ifndef BF_CLI_REPORT_TEST_LIST_H
#define BF_CLI_REPORT_TEST_LIST_H

#include "cli/report/combined.h"

enum bf_grade {
	BF_GRADE_PASSED,
	BF_GRADE_FAILED,
	BF_GRADE_EXPECTED, /* it failed by a known finding */
	BF_GRADE_SKIPPED,
	BF_GRADE_BROKEN, /* it should have run and did not */
	BF_GRADES,
};

struct bf_listed_test {
	const char *suite; /* the device, or "badflow" */
	const char *family;
	char *name;
	enum bf_grade grade;
	char *message; /* one line, or "" */
	char *details; /* the bug reports of its findings, or "" */
};

/* Those of a suite are together. It points into the combined runs. */
struct bf_test_list {
	struct bf_listed_test *items;
	size_t count, capacity;
};

void bf_test_list_fill(struct bf_test_list *tests, const struct bf_combined *combined);
void bf_test_list_free(struct bf_test_list *tests);

#endif
