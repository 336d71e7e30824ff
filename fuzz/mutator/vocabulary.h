/*
 * What the table of operations does not say: which values are usual, which words need a feature,
 * and which parameters matter most. A field that is missing here is still mutated, by its width.
 */
#ifndef BF_FUZZ_MUTATOR_VOCABULARY_H
#define BF_FUZZ_MUTATOR_VOCABULARY_H

#include "fuzz/mutator/mutation.h"

uint64_t bf_usual_number(struct mutation *mutation, enum bf_op op, enum bf_field field);
bool bf_word_suits(const struct mutation *mutation, enum bf_field field,
		   const struct bf_word *word);
/* How often a parameter deserves a change, from 0 (never) up. */
unsigned bf_parameter_weight(const struct mutation *mutation, enum bf_op op,
			     const struct bf_parameter *parameter);

#endif
