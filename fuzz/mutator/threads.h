/* Mutations that make threads and change their schedule. Each is false if it cannot apply. */
#ifndef BF_FUZZ_MUTATOR_THREADS_H
#define BF_FUZZ_MUTATOR_THREADS_H

#include "fuzz/mutator/mutation.h"

/* Runs some statements side by side, or one beside a copy of itself. */
bool bf_run_side_by_side(struct mutation *mutation);
bool bf_reschedule(struct mutation *mutation);

#endif
