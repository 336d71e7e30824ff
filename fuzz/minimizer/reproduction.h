/* What `minimize` and `export` work on: a program, a device, and the finding that shows there. */
#ifndef BF_FUZZ_MINIMIZER_REPRODUCTION_H
#define BF_FUZZ_MINIMIZER_REPRODUCTION_H

#include "fuzz/minimizer/on_device.h"
#include "harness/run/settings.h"
#include "src/program/scenario.h"

struct bf_reproduction {
	struct bf_cases cases; /* just one */
	struct bf_finding saved;
	struct bf_baseline baseline;
	struct bf_known_defects *defects;
	struct bf_conclusions conclusions;
	const struct bf_conclusion *conclusion; /* the chosen one of them, with its trace */
	struct bf_minimization minimization;
};

/*
 * Loads a program or a finding's folder, and runs it on each device until it shows a finding: the
 * folder's own, or else the first that is new, or else the first. A finding of a virtual NIC goes
 * back there unless -d was given.
 */
int bf_reproduction_open(struct bf_reproduction *reproduction, const struct bf_settings *settings,
			 const struct bf_strings *paths, struct bf_error *error);
void bf_reproduction_close(struct bf_reproduction *reproduction);

/* Writes text to a file, or with NULL to standard output. */
int bf_reproduction_write(const char *path, const char *text, struct bf_error *error);

#endif
