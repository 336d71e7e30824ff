/*
 * Drafts the entries of a baseline on a device. Each is put to the same experiment as a run would
 * make, so a draft explains the programs that it was made from.
 */
#ifndef BF_FUZZ_DRAFT_DRAFTER_H
#define BF_FUZZ_DRAFT_DRAFTER_H

#include "harness/baseline/baseline.h"

struct bf_drafter;

/*
 * `entries` is the list of a baseline of format 2, to which it adds. `findings` are those to be
 * accepted. The list must outlive it, and nobody else may change it meanwhile.
 */
struct bf_drafter *bf_drafter_new(const struct bf_target *target, json_t *entries,
				  const struct bf_findings *findings, struct bf_error *error);
/* Takes NULL. */
void bf_drafter_free(struct bf_drafter *drafter);

/*
 * Adds to the entries until a program shows none of the findings as new. Returns 0 if it shows
 * nothing like `finding` here, 1 if it does, or -1.
 */
int bf_drafter_explain(struct bf_drafter *drafter, const struct bf_finding *finding,
		       const char *program, struct bf_error *error);

#endif
