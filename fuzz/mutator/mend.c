#include "fuzz/mutator/mend.h"

#include "fuzz/mutator/cursor.h"
#include "fuzz/mutator/lifetimes.h"
#include "fuzz/mutator/names.h"
#include "fuzz/mutator/statements.h"
#include "src/program/requests.h"

/* A few requests that race with a change are what a bad flow is made of. */
#define FEW_INEXACT 3
#define AFFORDABLE_RECORDS 1500
#define LEAST_SRD_SEND_DEPTH 32U /* libefa rounds up to it */

static bool has_bit(uint64_t mask, size_t statement)
{
	return statement < BF_SUMMARY_STATEMENTS && (mask & BF_BIT(statement));
}

static bool is_named_later(const struct bf_program *program, size_t index)
{
	const bf_name_id *results = program->statements[index].results;

	for (size_t i = index + 1; i < program->statement_count; i++)
		for (size_t j = 0; j < 2 && results[j]; j++)
			if (bf_statement_uses(&program->statements[i], results[j]))
				return true;
	return false;
}

/* Drops the options that are known to fail, or else about half of them. */
static void drop_options(struct mutation *mutation, struct bf_statement *statement)
{
	size_t before = statement->argument_count;

	for (int by_chance = 0; by_chance < 2 && statement->argument_count == before; by_chance++) {
		for (size_t i = statement->argument_count; i-- > 0;) {
			const struct bf_argument *argument = &statement->arguments[i];

			if (bf_is_optional(statement->op, argument->field) &&
			    (by_chance ? !one_in(mutation, 3)
				       : bf_argument_fails(mutation->experience, mutation->program,
							   statement->op, argument)))
				bf_statement_remove(statement, i);
		}
	}
}

static void shorten_loops_around(struct mutation *mutation, size_t index)
{
	const struct bf_program *program = mutation->program;

	for (size_t block; (block = bf_enclosing(program, index)) != index; index = block)
		if (is_repeat(&program->statements[block]))
			bf_edit_set_constant(&program->statements[block], BF_F_COUNT,
					     1 + below(mutation, 2));
}

/* Returns the first creation that failed and that others depend on, or the statement count. */
static size_t mend_creation(struct mutation *mutation, const struct bf_run_summary *summary)
{
	struct bf_program *program = mutation->program;
	size_t i = 0;

	while (i < program->statement_count &&
	       !(has_bit(summary->refused | summary->skipped, i) &&
		 bf_is_creation(&program->statements[i]) && is_named_later(program, i)))
		i++;
	if (i < program->statement_count)
		drop_options(mutation, &program->statements[i]);
	return i;
}

/* With nothing refused at its creation, a QP is not ready or its requests are of the wrong kind. */
static void mend_traffic(struct mutation *mutation, const struct bf_run_summary *summary)
{
	struct bf_program *program = mutation->program;

	for (size_t i = 0; i < program->statement_count; i++) {
		struct bf_statement *statement = &program->statements[i];

		if (is_pair(statement) ||
		    (bf_is_request(statement) && has_bit(summary->refused | summary->skipped, i)))
			drop_options(mutation, statement);
		else if (is_repeat(statement) && !bf_constant(statement, BF_F_COUNT))
			bf_edit_set_constant(statement, BF_F_COUNT, 1);
	}
}

static bool is_dispensable(struct mutation *mutation, const struct bf_run_summary *summary,
			   size_t index, size_t failed_creation)
{
	const struct bf_program *program = mutation->program;
	const struct bf_statement *statement = &program->statements[index];

	if (failed_creation < program->statement_count && index >= failed_creation)
		return false;
	if (bf_injects_failure(statement))
		return !summary->completes || failed_creation < program->statement_count;
	if (!summary->completes)
		return !bf_is_creation(statement) && !is_pair(statement) &&
		       bf_op_is(statement->op, BF_TRAIT_COMMAND) &&
		       bf_op_is(statement->op, BF_TRAIT_STARTS_WORK);
	if (has_bit(summary->accepted, index) || is_named_later(program, index))
		return false;
	return has_bit(summary->skipped, index) ||
	       (has_bit(summary->refused, index) && one_in(mutation, 3));
}

void bf_mend(struct mutation *mutation, const struct bf_run_summary *summary)
{
	struct bf_program *program = mutation->program;
	size_t failed_creation = mend_creation(mutation, summary);
	size_t count = BF_MIN(program->statement_count, BF_SUMMARY_STATEMENTS);
	bool is_costly = summary->was_cut || summary->records > AFFORDABLE_RECORDS;
	uint64_t dispensable = 0;

	if (!summary->completes && failed_creation == program->statement_count)
		mend_traffic(mutation, summary);
	for (size_t i = 0; i < count; i++) {
		if (has_bit(summary->inexact, i) && summary->inexact_requests > FEW_INEXACT)
			shorten_loops_around(mutation, i);
		if (is_costly && is_repeat(&program->statements[i]) && !one_in(mutation, 3))
			shorten_loops_around(mutation, i + 1);
		if (!bf_is_block(&program->statements[i]) && is_not_end(&program->statements[i]) &&
		    is_dispensable(mutation, summary, i, failed_creation) &&
		    !is_named_later(program, i))
			dispensable |= BF_BIT(i);
	}
	while (count-- > 0)
		if (has_bit(dispensable, count))
			bf_program_remove(program, count, 1);
}

static void give_srq(struct mutation *mutation)
{
	bf_name_id srq;

	if (bf_named(current(mutation), BF_F_SRQ) || !bf_generate(mutation, BF_OP_CREATE_SRQ))
		return;
	srq = current(mutation)->results[0];
	mutation->at++;
	bf_edit_set_name(current(mutation), BF_F_SRQ, srq);
}

void bf_put_options_to_use(struct mutation *mutation)
{
	bool wants_srq = false;

	for (mutation->at = 0; mutation->at < mutation->program->statement_count; mutation->at++) {
		struct bf_statement *statement = current(mutation);

		if (statement->op == BF_OP_OPEN_DEVICE)
			wants_srq = bf_constant(statement, BF_F_ENV_SRQ_SIGNATURE);
		if (statement->op != BF_OP_PAIR)
			continue;
		if (bf_statement_find(statement, BF_F_LOG_STREAMS) &&
		    device_has(mutation, HAS(DCI_STREAMS)) &&
		    !bf_statement_find(statement, BF_F_TYPE))
			bf_edit_set_constant(statement, BF_F_TYPE, BF_QP_DC);
		if (wants_srq && device_has(mutation, HAS(MLX5) | HAS(SRQ)))
			give_srq(mutation);
		wants_srq = false;
	}
}

static bool has_receive(const struct bf_program *program, size_t first, size_t end)
{
	while (first < end && program->statements[first].op != BF_OP_POST_RECV)
		first++;
	return first < end;
}

/*
 * SRD gives receives to sends in any order. So if a full send queue meets a shallower receive
 * queue, nobody can say which sends must complete.
 */
static void deepen_receive_queue(struct mutation *mutation, const struct bf_statement *loop)
{
	const struct bf_value *count = &bf_statement_find(loop, BF_F_COUNT)->value;
	struct bf_statement *pair;
	uint64_t depth;

	if (count->base != BF_BASE_NAME || count->field != BF_F_MAX_SEND_WR ||
	    !bf_opcode_is(bf_constant(current(mutation), BF_F_OP), BF_REQUEST_RECEIVED))
		return;
	pair = &mutation->program->statements[bf_definition(mutation->program, count->name)];
	depth = BF_MAX(bf_constant(pair, BF_F_MAX_SEND_WR), LEAST_SRD_SEND_DEPTH);
	if (pair->op == BF_OP_PAIR && bf_constant(pair, BF_F_MAX_RECV_WR) <= depth &&
	    depth <= BF_BIT(8))
		bf_edit_set_constant(pair, BF_F_MAX_RECV_WR, 2 * depth);
}

void bf_provide_receives(struct mutation *mutation)
{
	const struct bf_program *program = mutation->program;
	bool is_thorough = !one_in(mutation, 8);

	for (mutation->at = 0; mutation->at < program->statement_count; mutation->at++) {
		struct bf_statement *statement = current(mutation);
		size_t loop;

		if (statement->op == BF_OP_POST_RECV && is_thorough &&
		    bf_enclosing_batch(program, mutation->at) == mutation->at)
			bf_edit_set_name(
				statement, BF_F_TARGET,
				bf_receive_queue(program, bf_named(statement, BF_F_TARGET)));
		if (statement->op != BF_OP_POST)
			continue;
		loop = bf_enclosing(program, mutation->at);
		if (!is_repeat(&program->statements[loop]))
			continue;
		if (is_thorough && device_has(mutation, HAS(SRD)))
			deepen_receive_queue(mutation, &program->statements[loop]);
		if (!has_receive(program, loop - BF_MIN(loop, 2),
				 bf_program_block_end(program, loop)))
			bf_support_request(mutation);
	}
}
