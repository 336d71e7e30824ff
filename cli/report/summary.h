/* The last words of a run, and its exit status. */
#ifndef BF_CLI_REPORT_SUMMARY_H
#define BF_CLI_REPORT_SUMMARY_H

#include "cli/report/combined.h"

bool bf_nothing_ran(const struct bf_combined *combined);

/* 1 if a finding or a case fails the runs; else 3 if they are unfinished or nothing ran; else 0. */
enum bf_exit bf_combined_status(const struct bf_combined *combined);

/* "2 new findings", "Nothing new" and the like, for the caller to free. */
char *bf_combined_headline(const struct bf_combined *combined);

/*
 * Ends a command that has closed its run folder: writes report.html and junit.xml, prints the
 * summary, and returns what the command should. `status` is negative if the run failed, with the
 * cause in `error`.
 */
int bf_conclude(const char *folder, int status, struct bf_error *error);

#endif
