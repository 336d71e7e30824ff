/* Why a set of runs is less than it seems: a reader must not take their silence for a pass. */
#ifndef BF_CLI_REPORT_PROBLEMS_H
#define BF_CLI_REPORT_PROBLEMS_H

#include "cli/report/loaded.h"

/* A new array of sentences, on the runs that did not finish and the shards that are missing. */
json_t *bf_problems_of(const struct bf_loaded_run *const *runs, size_t count);

void bf_add_missing_shards(json_t *problems, const struct bf_loaded_run *const *runs, size_t count);

#endif
