/* Moves a mutation's cursor, and inserts statements there. */
#ifndef BF_FUZZ_MUTATOR_CURSOR_H
#define BF_FUZZ_MUTATOR_CURSOR_H

#include "fuzz/mutator/mutation.h"

typedef bool bf_statement_test(const struct bf_statement *statement);

static inline bool is_pair(const struct bf_statement *statement)
{
	return statement->op == BF_OP_PAIR || statement->op == BF_OP_CONNECT;
}

/* A request for a QP's send queue. */
static inline bool is_send(const struct bf_statement *statement)
{
	return bf_is_request(statement) && statement->op != BF_OP_POST_RECV &&
	       bf_parameter_kinds(bf_parameter_at(statement->op, 0)) == BF_KIND_QP;
}

static inline bool opens_context(const struct bf_statement *statement)
{
	return bf_operations[statement->op].result == BF_KIND_CONTEXT;
}

static inline bool is_not_end(const struct bf_statement *statement)
{
	return statement->op != BF_OP_END;
}

static inline bool is_repeat(const struct bf_statement *statement)
{
	return statement->op == BF_OP_REPEAT;
}

static inline bool is_changeable(const struct bf_statement *statement)
{
	return bf_parameter_at(statement->op, 0);
}

/* The index of any statement that passes a test; the statement count if none does. */
size_t bf_pick_statement(struct mutation *mutation, const struct bf_program *program,
			 bf_statement_test *wanted);
/* Goes to one that passes, and mostly to one whose objects carry traffic. False if there is none.
 */
bool bf_go_to(struct mutation *mutation, bf_statement_test *wanted);
/* Goes between two statements, mostly where there is a pair to work on. */
void bf_go_to_gap(struct mutation *mutation);
/* From inside a batch, goes past its end. */
void bf_leave_batch(struct mutation *mutation);
/* Goes back to the head of the outermost block, if the cursor is in one. */
void bf_go_before_blocks(struct mutation *mutation);

/* How many statements a run of up to `wanted` whole ones takes, within its block. */
size_t bf_run_length(const struct bf_program *program, size_t first, size_t wanted);

/* These insert a statement before the cursor, which stays on the one that it was on. */
struct bf_statement *bf_put(struct mutation *mutation, enum bf_op op);
struct bf_statement *bf_put_on(struct mutation *mutation, enum bf_op op, bf_name_id target);
/* The copy gets names of its own. */
struct bf_statement *bf_put_copy(struct mutation *mutation, size_t original);

#endif
