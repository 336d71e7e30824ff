/*
 * What runs inside an engine. Under `badflow fuzz` it reports to the campaign's board and goes on.
 * On its own it reads BADFLOW_DEVICE and BADFLOW_BASELINE, and aborts at a new finding, which is
 * how an engine is told of one.
 */
#ifndef BF_FUZZ_HARNESS_H
#define BF_FUZZ_HARNESS_H

#include "fuzz/board.h"

struct bf_harness;

/*
 * On its own, it tries the baseline's reproducers. bf_harness_start does that too, but an engine
 * that forks its processes calls this once before. On failure it prints the cause and ends the
 * process.
 */
void bf_harness_prepare(void);

/* As the environment says. On failure it prints the cause and ends the process. */
struct bf_harness *bf_harness_start(void);

/* For a child of the campaign itself. On failure the cause is in the seat. */
struct bf_harness *bf_harness_join(struct bf_board *board, struct bf_seat *seat);

/*
 * Another harness on the same device context, for a thread that has its own seat. Make them all
 * before the threads start.
 */
struct bf_harness *bf_harness_share(struct bf_harness *original, struct bf_seat *seat);

/* Runs one input and sets counters of `map`, which may be NULL. Returns false, with the map
 * cleared, if it showed something or is no program. */
bool bf_harness_run(struct bf_harness *harness, struct bf_text input, uint8_t *map);

/*
 * If the last input was cut short and the ration of time allows, runs it whole. Call it where the
 * engine is not collecting coverage.
 */
void bf_harness_catch_up(struct bf_harness *harness);

uint64_t bf_harness_features(const struct bf_harness *harness);

#endif
