/* Mutations that meddle with an object while others depend on it. Each is false if it cannot apply.
 */
#ifndef BF_FUZZ_MUTATOR_LIFETIMES_H
#define BF_FUZZ_MUTATOR_LIFETIMES_H

#include "fuzz/mutator/mutation.h"

/*
 * Destroys an object that traffic depends on, or makes any other call on it, mostly where work is
 * under way. A destroyed one may get a successor, which takes over its numbers.
 */
bool bf_interrupt(struct mutation *mutation);

/* Has a virtual NIC fail some step of any call, which is mostly then made again. */
bool bf_inject_failure(struct mutation *mutation);

bool bf_injects_failure(const struct bf_statement *statement);

#endif
