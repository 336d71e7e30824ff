/*
 * The edge counters of instrumented libraries, for AFL++ and for distilling. libFuzzer collects
 * them itself under the same hook, so its entry point must not link this.
 */
#ifndef BF_FUZZ_ENGINE_COUNTERS_H
#define BF_FUZZ_ENGINE_COUNTERS_H

#include "fuzz/engine/feedback.h"

/* Moves the counts into a map of BF_MAP_SIZE, or with NULL drops them. */
void bf_counters_take(uint8_t *map);

#endif
