/* The end of a command that made a run: its reports, its summary and its exit status. */
#ifndef BF_CLI_REPORT_SUMMARY_H
#define BF_CLI_REPORT_SUMMARY_H

#include "src/util/util.h"

/*
 * Ends a command that has closed its run folder: writes report.html and junit.xml, prints the
 * summary, and returns what the command should. `status` is negative if the run failed, with the
 * cause in `error`.
 */
int bf_conclude(const char *folder, int status, struct bf_error *error);

#endif
