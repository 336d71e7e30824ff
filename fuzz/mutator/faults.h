/* Faults that take more than one argument: each needs an object that is wrong in one way. */
#ifndef BF_FUZZ_MUTATOR_FAULTS_H
#define BF_FUZZ_MUTATOR_FAULTS_H

#include "fuzz/mutator/mutation.h"

/* Makes the current statement, a request, faulty in one way. */
bool bf_plant_fault(struct mutation *mutation);

#endif
