/* Mutations that take a program to where a library's counting changes. Each may not apply. */
#ifndef BF_FUZZ_MUTATOR_BOUNDARIES_H
#define BF_FUZZ_MUTATOR_BOUNDARIES_H

#include "fuzz/mutator/mutation.h"

/* Puts traffic before a request, so that it meets its rings at another slot or lap. */
bool bf_advance_rings(struct mutation *mutation);

/* Creates so many objects before one like them that it falls near the end of a page or a table. */
bool bf_fill_table(struct mutation *mutation);

/* Gives two numbers a product or a sum that is about 2^16, 2^31 or 2^32. */
bool bf_cross_width(struct mutation *mutation);

#endif
