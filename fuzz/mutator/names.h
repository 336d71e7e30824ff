/* Finds the objects that the current statement may name, and the place for new ones. */
#ifndef BF_FUZZ_MUTATOR_NAMES_H
#define BF_FUZZ_MUTATOR_NAMES_H

#include "fuzz/mutator/mutation.h"

/* Marks the names that requests use, and all that those depend on. `in_traffic` has one for each.
 */
void bf_find_traffic(const struct bf_program *program, bool *in_traffic);
/* One that is defined before the current statement, mostly alive and in traffic; or BF_NO_NAME. */
bf_name_id bf_pick_name(struct mutation *mutation, unsigned kinds);
/* The QP that `pair` or `connect` joined to this one, or BF_NO_NAME. */
bf_name_id bf_partner(const struct bf_program *program, bf_name_id qp);
/* The SRQ of a QP, or else the QP itself. */
bf_name_id bf_receive_queue(const struct bf_program *program, bf_name_id qp);
/* Inserts a statement ahead of the current one, outside any batch. */
struct bf_statement *bf_insert_ahead(struct mutation *mutation, enum bf_op op);

#endif
