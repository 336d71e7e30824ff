/* The formats of a report, and writing one in any of them. */
#ifndef BF_CLI_REPORT_FORMATS_H
#define BF_CLI_REPORT_FORMATS_H

#include "cli/report/report.h"

struct bf_report_format {
	const char *name;
	const char *extension;
	const char *file; /* its name in a run folder, or NULL */
	int (*print)(FILE *out, const struct bf_report *report, struct bf_error *error);
};

int bf_html_print(FILE *out, const struct bf_report *report, struct bf_error *error);
int bf_junit_print(FILE *out, const struct bf_report *report, struct bf_error *error);
int bf_tap_print(FILE *out, const struct bf_report *report, struct bf_error *error);

/* Ends with a NULL name. */
extern const struct bf_report_format bf_report_formats[];

/* `path` is replaced whole; "-" is standard output. */
int bf_report_write(const struct bf_report *report, const struct bf_report_format *format,
		    const char *path, struct bf_error *error);

#endif
