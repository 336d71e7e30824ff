/* Reports on run folders, finished or not. docs/reports.md describes them. */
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

struct bf_report_format {
	const char *name;
	const char *extension;
	const char *file; /* its name in a run folder, or NULL */
	int (*print)(FILE *out, const struct bf_report *report, struct bf_error *error);
};

/* Ends with a NULL name. */
extern const struct bf_report_format bf_report_formats[];

int bf_report_open(struct bf_report *report, const struct bf_strings *paths,
		   struct bf_error *error);
void bf_report_close(struct bf_report *report);

/* The latest earlier run of the same sweep, or NULL. */
const struct bf_loaded_run *bf_report_previous(const struct bf_report *report,
					       const struct bf_loaded_run *run);

/* `path` is replaced whole; "-" is standard output. */
int bf_report_write(const struct bf_report *report, const struct bf_report_format *format,
		    const char *path, struct bf_error *error);

/* Writes report.html and junit.xml into a folder. */
int bf_report_write_folder(const struct bf_report *report, const char *folder,
			   struct bf_error *error);

int bf_html_print(FILE *out, const struct bf_report *report, struct bf_error *error);
int bf_junit_print(FILE *out, const struct bf_report *report, struct bf_error *error);
int bf_tap_print(FILE *out, const struct bf_report *report, struct bf_error *error);

#endif
