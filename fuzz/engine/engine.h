/* Starts libFuzzer or AFL++ in a slot of the shared state. Both read and add to a folder. */
#ifndef BF_FUZZ_ENGINE_ENGINE_H
#define BF_FUZZ_ENGINE_ENGINE_H

#include "fuzz/engine/shared_state.h"

/* The device's features, for a mutator that runs in the engine's own process. */
#define BF_FEATURES_VARIABLE "BADFLOW_FEATURES"

/* An engine's folder holds these, and a log for each slot. */
#define BF_ENGINE_POOL "pool" /* the inputs that it starts from, and those that come later */
#define BF_ENGINE_AFL "afl"   /* AFL++'s own output, with a folder for each slot */

struct bf_engine {
	bool is_afl;
	char *harness, *mutator;
};

/* Fails with the package to install, if the engine was not built or is missing. */
int bf_engine_find(struct bf_engine *engine, const char *name, struct bf_error *error);
void bf_engine_free(struct bf_engine *engine);

/* Returns the process, which leads a group and dies with its parent, or -1. */
pid_t bf_engine_start(const struct bf_engine *engine, struct bf_shared_state *shared, unsigned slot,
		      const char *folder, uint64_t seed, struct bf_error *error);
void bf_engine_stop(const struct bf_engine *engine, pid_t process);

#endif
