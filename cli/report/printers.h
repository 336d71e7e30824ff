/* A printer for each format of a report. */
#ifndef BF_CLI_REPORT_PRINTERS_H
#define BF_CLI_REPORT_PRINTERS_H

#include "cli/report/report.h"

int bf_html_print(FILE *out, const struct bf_report *report, struct bf_error *error);
int bf_junit_print(FILE *out, const struct bf_report *report, struct bf_error *error);
int bf_tap_print(FILE *out, const struct bf_report *report, struct bf_error *error);

#endif
