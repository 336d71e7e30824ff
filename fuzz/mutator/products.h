/* Mutations that bring a feature to the objects which already carry traffic. Each may not apply. */
#ifndef BF_FUZZ_MUTATOR_PRODUCTS_H
#define BF_FUZZ_MUTATOR_PRODUCTS_H

#include "fuzz/mutator/mutation.h"

/* Gives a statement some words and numbers that a statement of `from` has for the same fields. */
bool bf_borrow_arguments(struct mutation *mutation, const struct bf_program *from);

/* Has a request, or an object that requests depend on, use an object that nothing uses yet. */
bool bf_use_idle_object(struct mutation *mutation);

/* Makes one of a virtual NIC's choices, mostly before anything is created. */
bool bf_make_choice(struct mutation *mutation);

/* Runs the whole program on a context of its own, with options, or changes those that it has. */
bool bf_use_own_context(struct mutation *mutation);

#endif
