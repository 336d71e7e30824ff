/* The run folders that a report is about, finished or not. docs/reports.md describes reports. */
#ifndef BF_CLI_REPORT_REPORT_H
#define BF_CLI_REPORT_REPORT_H

#include "cli/report/combined.h"

/*
 * A sweep that was run again later, with the same cases and devices, is history. All the other
 * runs are current, and the report is about those.
 */
struct bf_report {
	struct bf_loaded_runs runs; /* the oldest first */
	struct bf_combined current;
};

int bf_report_open(struct bf_report *report, const struct bf_strings *paths,
		   struct bf_error *error);
void bf_report_close(struct bf_report *report);

/* The latest earlier run of the same sweep, or NULL. */
const struct bf_loaded_run *bf_report_previous(const struct bf_report *report,
					       const struct bf_loaded_run *run);

#endif
