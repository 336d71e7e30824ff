/* Runs a program's statements in order: loops, batches, and what each name comes to stand for. */
#include "harness/executor/internal.h"

static exec_handler *const handlers[BF_OP_COUNT] = {
	[BF_OP_ALLOC_PD] = exec_alloc_pd,
	[BF_OP_ALLOC_TD] = exec_alloc_td,
	[BF_OP_PARENT_DOMAIN] = exec_parent_domain,
	[BF_OP_REG_MR] = exec_reg_mr,
	[BF_OP_REREG_MR] = exec_rereg_mr,
	[BF_OP_ALLOC_MW] = exec_alloc_mw,
	[BF_OP_CREATE_MKEY] = exec_create_mkey,
	[BF_OP_CHECK_MKEY] = exec_check_mkey,
	[BF_OP_CREATE_CHANNEL] = exec_create_channel,
	[BF_OP_CREATE_CQ] = exec_create_cq,
	[BF_OP_RESIZE_CQ] = exec_resize_cq,
	[BF_OP_ARM_CQ] = exec_arm_cq,
	[BF_OP_GET_CQ_EVENT] = exec_get_cq_event,
	[BF_OP_OPEN_XRCD] = exec_open_xrcd,
	[BF_OP_CREATE_SRQ] = exec_create_srq,
	[BF_OP_MODIFY_SRQ] = exec_modify_srq,
	[BF_OP_QUERY_SRQ] = exec_query_srq,
	[BF_OP_CREATE_AH] = exec_create_ah,
	[BF_OP_CREATE_QP] = exec_create_qp,
	[BF_OP_MODIFY_QP] = exec_modify_qp,
	[BF_OP_QUERY_QP] = exec_query_qp,
	[BF_OP_CONNECT] = exec_connect,
	[BF_OP_PAIR] = exec_pair,
	[BF_OP_DESTROY] = exec_destroy,
	[BF_OP_POST] = exec_request,
	[BF_OP_POST_RECV] = exec_request,
	[BF_OP_POST_BIND] = exec_request,
	[BF_OP_POST_MEMCPY] = exec_request,
	[BF_OP_POST_MKEY] = exec_request,
	[BF_OP_BATCH] = exec_open_batch,
	[BF_OP_CANCEL] = exec_cancel,
	[BF_OP_POLL] = exec_poll,
	[BF_OP_START_POLL] = exec_start_poll,
	[BF_OP_NEXT_POLL] = exec_next_poll,
	[BF_OP_END_POLL] = exec_end_poll,
	[BF_OP_SETTLE] = exec_settle,
	[BF_OP_STEP] = exec_step,
	[BF_OP_CHOOSE] = exec_choose,
	[BF_OP_FILL] = exec_fill,
};

static const enum bf_field call_facts[] = {
	BF_F_COUNT, BF_F_STATE,	 BF_F_MAX_WR,	BF_F_MAX_SGE, BF_F_LIMIT,
	BF_F_ERROR, BF_F_ACTUAL, BF_F_EXPECTED, BF_F_OFFSET,
};

struct object *exec_implicit(struct bf_executor *x, struct bf_record *call)
{
	struct object *object;

	if (handlers[call->op](x, call)) {
		exec_skip(x, "an implicit object could not be created");
		return NULL;
	}
	object = OBJECT(x, call, ID);
	object->implicit = true;
	return object;
}

struct binding *exec_bind_result(struct bf_executor *x, bf_name_id name, int result)
{
	struct binding *binding = &x->bindings[name];

	binding->statement = x->run.statement - x->run.program->statements;
	binding->defined = true;
	binding->is_repaired = x->run.repaired_parts;
	binding->skipped = result == SKIPPED ? x->run.skip_reason : NULL;
	binding->result = result;
	binding->object = NULL;
	binding->fact_count = 0;
	return binding;
}

static void keep_call_facts(struct binding *binding, const struct bf_record *reply)
{
	for (size_t i = 0; i < BF_COUNT(call_facts) && binding->fact_count < MAX_FACTS; i++)
		if (bf_has(reply, call_facts[i]))
			binding->facts[binding->fact_count++] =
				(struct fact){ call_facts[i], reply->values[call_facts[i]] };
}

static struct object *created(struct bf_executor *x, uint64_t id)
{
	struct object *object = exec_object(x, id);

	return object && object->alive ? object : NULL;
}

static bool calls_library(enum bf_op op)
{
	return op != BF_OP_SETTLE && op != BF_OP_STEP && op != BF_OP_CHOOSE && op != BF_OP_FILL;
}

/* A creating handler leaves its object in the call's `id`, and `pair` its second in `peer`. */
static void bind_results(struct bf_executor *x, const struct bf_record *call, int result)
{
	const struct bf_statement *statement = x->run.statement;
	enum bf_kind kind = bf_operations[statement->op].result;
	struct binding *binding;

	if (statement->results[1] != BF_NO_NAME)
		exec_bind_result(x, statement->results[1], result)->object =
			created(x, GET(call, PEER));
	if (statement->results[0] == BF_NO_NAME || (kind == BF_KIND_WR && result != SKIPPED))
		return;
	binding = exec_bind_result(x, statement->results[0], result);
	binding->subject = GET(call, TARGET) ?: GET(call, ID);
	if (kind & BF_KIND_ANY_OBJECT)
		binding->object = created(x, GET(call, ID));
	else if (result != SKIPPED)
		keep_call_facts(binding, &x->reply);
}

static void conclude(struct bf_executor *x, const struct bf_record *call, int result)
{
	if (result == SKIPPED)
		exec_record_skip(x);
	else if (!x->batch.statement && calls_library(x->run.statement->op))
		x->run.operations++;
	bind_results(x, call, result);
	if (!x->batch.statement && !x->run.tries_again)
		x->run.repaired_parts = 0;
}

static int perform(struct bf_executor *x, struct bf_record *call)
{
	const struct bf_statement *statement = x->run.statement;

	bf_record_init(call, BF_RECORD_CALL, statement->op);
	if (bf_operations[statement->op].needs & ~x->link->device.features)
		return exec_skip(x, "the device lacks this operation");
	if (exec_resolve(x, statement, call))
		return SKIPPED;
	if (x->run.repaired_parts)
		exec_repair(x, call);
	x->run.settled = false;
	return handlers[statement->op](x, call);
}

/* Each of the following returns the index of the statement to run next. */

static size_t open_loop(struct bf_executor *x, size_t index)
{
	struct bf_record call;

	if (exec_resolve(x, x->run.statement, &call))
		exec_record_skip(x);
	if (!GET(&call, COUNT))
		return bf_program_block_end(x->run.program, index) + 1;
	x->run.loops[x->run.depth++] =
		(struct loop){ index, 0, GET(&call, COUNT), x->run.request_count };
	return index + 1;
}

static size_t close_block(struct bf_executor *x, size_t index)
{
	struct loop *loop = x->run.depth ? &x->run.loops[x->run.depth - 1] : NULL;
	struct bf_record nothing;

	if (!loop || (x->batch.statement &&
		      x->batch.statement > &x->run.program->statements[loop->statement])) {
		x->run.statement = x->batch.statement;
		bf_record_init(&nothing, BF_RECORD_CALL, BF_OP_BATCH);
		SET(&nothing, TARGET, x->batch.target->id);
		conclude(x, &nothing, exec_post_batch(x));
		return x->run.tries_again ? (size_t)(x->run.statement - x->run.program->statements)
					  : index + 1;
	}
	if (++loop->round == loop->rounds) {
		x->run.depth--;
		return index + 1;
	}
	loop->first_request = x->run.request_count;
	return loop->statement + 1;
}

static size_t skip_batch(struct bf_executor *x, size_t index)
{
	const struct bf_program *program = x->run.program;
	size_t end = bf_program_block_end(program, index);

	for (size_t i = index + 1; i < end; i++)
		if (program->statements[i].results[0] != BF_NO_NAME)
			exec_bind_result(x, program->statements[i].results[0], SKIPPED);
	return end + 1;
}

static size_t run_statement(struct bf_executor *x, size_t index)
{
	const struct bf_statement *statement = &x->run.program->statements[index];
	struct bf_record call;
	int result;

	x->run.statement = statement;
	x->run.skip_reason = NULL;
	x->run.tries_again = x->run.meets_trigger = false;
	if (statement->op == BF_OP_REPEAT)
		return open_loop(x, index);
	if (statement->op == BF_OP_END)
		return close_block(x, index);
	if (bf_operations[statement->op].traits & BF_TRAIT_EXPECTATION) {
		x->run.expects = true;
		if (!x->run.execution->ignore_expectations)
			exec_expect(x, statement);
		return index + 1;
	}
	result = perform(x, &call);
	conclude(x, &call, result);
	if (x->run.tries_again)
		return index;
	return statement->op == BF_OP_BATCH && result == SKIPPED ? skip_batch(x, index) : index + 1;
}

void exec_interpret(struct bf_executor *x)
{
	uint64_t deadline = x->run.execution->deadline;
	unsigned most = x->run.execution->max_steps;
	size_t index = 0;

	if (!most || most > BF_MAX_STEPS)
		most = BF_MAX_STEPS;
	for (unsigned steps = 0; index < x->run.program->statement_count; steps++) {
		if (steps == most || (deadline && bf_now() > deadline)) {
			x->run.outcome->cut = true;
			exec_stop(x, "the program runs too many statements");
		}
		if (x->run.stopped)
			break;
		index = run_statement(x, index);
	}
	x->batch.statement = NULL;
	x->batch.count = 0;
}
