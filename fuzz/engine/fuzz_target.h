/*
 * The fuzz target: what runs inside an engine. Under `badflow fuzz` it reports to the campaign and
 * goes on. On its own it reads BADFLOW_DEVICE and BADFLOW_BASELINE, and aborts at a new finding,
 * which is how an engine is told of one.
 */
#ifndef BF_FUZZ_ENGINE_FUZZ_TARGET_H
#define BF_FUZZ_ENGINE_FUZZ_TARGET_H

#include "fuzz/engine/shared_state.h"

struct bf_fuzz_target;

/*
 * On its own, it tries the baseline's reproducers. bf_fuzz_target_start does that too, but an
 * engine that forks its processes calls this once before. On failure it prints the cause and ends
 * the process.
 */
void bf_fuzz_target_prepare(void);

/* As the environment says. On failure it prints the cause and ends the process. */
struct bf_fuzz_target *bf_fuzz_target_start(void);

/* For a child of the campaign itself. On failure the cause is in the slot. */
struct bf_fuzz_target *bf_fuzz_target_join(struct bf_shared_state *shared,
					   struct bf_worker_slot *slot);

/* Another on the same device context, for a thread with its own slot. Make all, then start. */
struct bf_fuzz_target *bf_fuzz_target_share(struct bf_fuzz_target *original,
					    struct bf_worker_slot *slot);

/*
 * Runs one input and sets counters of `map`, which may be NULL. Returns false, with the map
 * cleared, if it showed something or is no program.
 */
bool bf_fuzz_target_run(struct bf_fuzz_target *fuzz_target, struct bf_text input, uint8_t *map);

/*
 * If the last input was cut short and the share of time allows, runs it whole. Call it where the
 * engine is not collecting coverage.
 */
void bf_fuzz_target_run_whole(struct bf_fuzz_target *fuzz_target);

struct bf_mutator_device bf_fuzz_target_device(const struct bf_fuzz_target *fuzz_target);

struct bf_executor *bf_fuzz_target_executor(const struct bf_fuzz_target *fuzz_target);

#endif
