/* What runs come to: their exit status, and the same in a few words. */
#ifndef BF_CLI_REPORT_VERDICT_H
#define BF_CLI_REPORT_VERDICT_H

#include "cli/report/combined.h"

bool bf_nothing_ran(const struct bf_combined *combined);

/* 1 if a finding or a case fails the runs; else 3 if they are unfinished or nothing ran; else 0. */
enum bf_exit bf_combined_status(const struct bf_combined *combined);

/* "2 new findings", "Nothing new" and the like, for the caller to free. */
char *bf_combined_headline(const struct bf_combined *combined);

#endif
