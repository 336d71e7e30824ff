/* Picks the programs that add coverage. */
#ifndef BF_FUZZ_CORPUS_DISTILL_H
#define BF_FUZZ_CORPUS_DISTILL_H

#include "fuzz/corpus/corpus.h"
#include "fuzz/engine/shared_state.h"
#include "harness/run/settings.h"

/*
 * Appends the cases under the paths, or with none the shipped scenarios, that can run on the
 * device, without their `expect` lines. It fails if one that the file `require` (or NULL) lists
 * cannot.
 */
int bf_load_seeds(struct bf_texts *texts, const struct bf_strings *paths, const char *require,
		  const struct bf_device *device, struct bf_error *error);

typedef int bf_between(void *context, struct bf_error *error);

/*
 * Runs the programs in child processes on the first slot, shortest first, and drops each
 * that adds nothing or shows a finding. `between` is called often, and may fail; it may return 1 to
 * say that time is up, and then the rest are dropped.
 */
int bf_distill(struct bf_texts *texts, struct bf_shared_state *shared, bf_between *between,
	       void *context, struct bf_error *error);

#endif
