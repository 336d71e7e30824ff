/*
 * Feedback that needs no instrumentation: the judge's features, which options of a queue met which
 * kind of work, and the kernel's edges where it has KCOV. One program always gives the same.
 */
#ifndef BF_FUZZ_ENGINE_FEEDBACK_H
#define BF_FUZZ_ENGINE_FEEDBACK_H

#include "fuzz/mutator/experience.h"
#include "harness/executor/executor.h"

/* The size of the map of counters that an engine reads. */
#define BF_MAP_SIZE (1 << 17)

struct bf_feedback;

/* `history` is a map in which every counter that was ever set is marked, or NULL. */
struct bf_feedback *bf_feedback_new(const struct bf_device *device, uint8_t *history);

/* Runs a program, and sets counters of `map` for what happened. */
void bf_feedback_execute(struct bf_feedback *feedback, struct bf_executor *executor,
			 const struct bf_program *program, struct bf_execution execution,
			 struct bf_outcome *outcome, uint8_t *map);

/* Of the last program. */
const struct bf_run_summary *bf_feedback_summary(const struct bf_feedback *feedback);

#endif
