/* Makes statements and changes their arguments, for any operation, from its declaration. */
#ifndef BF_FUZZ_MUTATOR_STATEMENTS_H
#define BF_FUZZ_MUTATOR_STATEMENTS_H

#include "fuzz/mutator/mutation.h"

/* How often an operation deserves to be inserted, from 0 (never) up. */
unsigned bf_operation_weight(const struct mutation *mutation, enum bf_op op);
/* Whether to do without an argument for the current statement, since it has always failed. */
bool bf_is_hopeless(struct mutation *mutation, const struct bf_argument *argument);
/* Gives a parameter a new value. False if there is none to give. */
bool bf_draw_argument(struct mutation *mutation, const struct bf_parameter *parameter);
/* The same for any one parameter. */
bool bf_change_argument(struct mutation *mutation);
/* Sets several options that are unusual but should work. */
void bf_add_options(struct mutation *mutation);
/* Takes the statement back towards its defaults. False if that has changed nothing. */
bool bf_drop_some_options(struct mutation *mutation);
/* Inserts a statement at the cursor, with the arguments that it cannot do without. */
bool bf_generate(struct mutation *mutation, enum bf_op op);
/* Gives a request what its opcode needs: a key to invalidate, or a receive at the peer. */
void bf_support_request(struct mutation *mutation);

#endif
