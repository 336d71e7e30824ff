#include "fuzz/mutator/threads.h"

#include "fuzz/mutator/cursor.h"

#define MOST_THREADS 3
#define MOST_SWITCHES 4 /* few races need more */

static bool is_parallel(const struct bf_statement *statement)
{
	return statement->op == BF_OP_PARALLEL;
}

/* The calls that work on what several objects share. */
static bool may_race(const struct bf_statement *statement)
{
	enum bf_op op = statement->op;

	return bf_op_is(op, BF_TRAIT_REQUEST | BF_TRAIT_STARTS_WORK) || op == BF_OP_POLL ||
	       op == BF_OP_RESIZE_CQ || op == BF_OP_CREATE_QP || op == BF_OP_CREATE_SRQ ||
	       op == BF_OP_CREATE_CQ || op == BF_OP_CREATE_MKEY || op == BF_OP_CANCEL ||
	       op == BF_OP_GET_CQ_EVENT || op == BF_OP_ACK_CQ_EVENTS ||
	       op == BF_OP_GET_ASYNC_EVENTS;
}

static void draw_schedule(struct mutation *mutation)
{
	bf_edit_set_constant(current(mutation), BF_F_SCHEDULE, below(mutation, UINT16_MAX));
	bf_edit_set_constant(current(mutation), BF_F_SWITCHES, below(mutation, MOST_SWITCHES + 1));
}

bool bf_reschedule(struct mutation *mutation)
{
	if (!bf_go_to(mutation, is_parallel))
		return false;
	draw_schedule(mutation);
	return true;
}

static bool is_beside_threads(const struct bf_program *program, size_t index, size_t count)
{
	for (size_t i = index; i < index + count; i++)
		if (is_parallel(&program->statements[i]))
			return true;
	for (size_t block; (block = bf_enclosing(program, index)) != index; index = block)
		if (is_parallel(&program->statements[block]))
			return true;
	return false;
}

/* If another thread is left beside them. `count` statements follow the `parallel`. */
static void group_first_two(struct bf_program *program, size_t first, size_t count)
{
	size_t length = bf_run_length(program, first, 2);

	if (length == count)
		return;
	bf_program_insert(program, first + length, BF_OP_END);
	bf_program_insert(program, first, BF_OP_THREAD);
}

bool bf_run_side_by_side(struct mutation *mutation)
{
	struct bf_program *program = mutation->program;
	size_t count;

	if (!bf_go_to(mutation, may_race))
		return false;
	mutation->at = bf_enclosing_batch(program, mutation->at);
	if (!bf_is_block(current(mutation)) && current(mutation)->op != BF_OP_DESTROY &&
	    one_in(mutation, 2)) {
		bf_put_copy(mutation, mutation->at);
		mutation->at--;
	}
	count = bf_run_length(program, mutation->at, 2 + below(mutation, MOST_THREADS - 1));
	if (is_beside_threads(program, mutation->at, count))
		return false;
	bf_program_insert(program, mutation->at + count, BF_OP_END);
	bf_program_insert(program, mutation->at, BF_OP_PARALLEL);
	if (one_in(mutation, 2))
		group_first_two(program, mutation->at + 1, count);
	draw_schedule(mutation);
	return true;
}
