/* Which cases a command is about. */
#ifndef BF_HARNESS_RUN_SELECTION_H
#define BF_HARNESS_RUN_SELECTION_H

#include "harness/run/settings.h"
#include "src/program/scenario.h"

/* All zeros is every shipped scenario. */
struct bf_selection {
	struct bf_strings paths;    /* programs, findings, run folders, or folders of them */
	struct bf_strings patterns; /* a name has to match one of them */
	struct bf_shard shard;
};

/* Loads the cases of the paths, sorted by name. Where two share a name, the later gets a number. */
int bf_selection_load(const struct bf_selection *selection, struct bf_cases *cases,
		      struct bf_error *error);

/* Drops those that the patterns and the shard leave out. A pattern that matches none fails. */
int bf_selection_narrow(const struct bf_selection *selection, struct bf_cases *cases,
			struct bf_error *error);

/* As a command line, for the caller to free. */
char *bf_selection_text(const struct bf_selection *selection);

#endif
