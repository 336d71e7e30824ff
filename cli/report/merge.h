/* Many run folders into one, which can be reported on, compared and merged again. */
#ifndef BF_CLI_REPORT_MERGE_H
#define BF_CLI_REPORT_MERGE_H

#include "harness/run/settings.h"

/*
 * Writes to settings->output, or to a new folder, and changes none of the runs. *path is that
 * on success, for the caller to free.
 */
int bf_merge(const struct bf_settings *settings, const struct bf_strings *paths, char **path,
	     struct bf_error *error);

#endif
