/* Copies statements from one program into another, and gives their names a meaning there. */
#ifndef BF_FUZZ_MUTATOR_SPLICE_H
#define BF_FUZZ_MUTATOR_SPLICE_H

#include "fuzz/mutator/mutation.h"

/*
 * Copies statements to the cursor, and leaves it after them. Names from outside the range become
 * objects of the same kind, or bring their definitions along. Returns where the copy starts.
 */
size_t bf_splice(struct mutation *mutation, const struct bf_program *from, size_t first,
		 size_t count);

/*
 * Makes the first pair of `from` one with a pair of the program, which gets its arguments and what
 * comes before it. Then the flows of both run on the same QPs. False if either has no pair.
 */
bool bf_overlay(struct mutation *mutation, const struct bf_program *from);

#endif
