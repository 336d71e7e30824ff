/* Runs a program's statements in order: loops, batches, and what each name comes to stand for. */
#include "harness/planner/interpret.h"

#include "harness/planner/context.h"
#include "harness/planner/contexts.h"
#include "harness/planner/counters.h"
#include "harness/planner/devx.h"
#include "harness/planner/expect.h"
#include "harness/planner/faults.h"
#include "harness/planner/forks.h"
#include "harness/planner/peer.h"
#include "harness/planner/queries.h"
#include "harness/planner/repair.h"
#include "harness/planner/resources.h"
#include "harness/planner/wait.h"

/* Work requests go to plan_request, and other operations without a row to plan_simple_call. */
static plan_handler *const handlers[BF_OP_COUNT] = {
	[BF_OP_OPEN_DEVICE] = plan_open_context,
	[BF_OP_IMPORT_DEVICE] = plan_open_context,
	[BF_OP_SET_CONTEXT_ATTR] = plan_set_context_attr,
	[BF_OP_PARENT_DOMAIN] = plan_parent_domain,
	[BF_OP_IMPORT_PD] = plan_import_pd,
	[BF_OP_IMPORT_MR] = plan_import_mr,
	[BF_OP_IMPORT_DM] = plan_import_dm,
	[BF_OP_UNIMPORT] = plan_destroy,
	[BF_OP_ALLOC_DM] = plan_alloc_dm,
	[BF_OP_COPY_TO_DM] = plan_copy_dm,
	[BF_OP_COPY_FROM_DM] = plan_copy_dm,
	[BF_OP_REG_DM_MR] = plan_reg_dm_mr,
	[BF_OP_MAP_DM_OP] = plan_map_dm_op,
	[BF_OP_ALLOC_DMAH] = plan_alloc_dmah,
	[BF_OP_ALLOC_BUF] = plan_alloc_buf,
	[BF_OP_ALLOC_NULL_MR] = plan_alloc_null_mr,
	[BF_OP_ADVISE_MR] = plan_advise_mr,
	[BF_OP_REG_MR] = plan_reg_mr,
	[BF_OP_REREG_MR] = plan_rereg_mr,
	[BF_OP_ALLOC_MW] = plan_alloc_mw,
	[BF_OP_CREATE_CQ] = plan_create_cq,
	[BF_OP_RESIZE_CQ] = plan_resize_cq,
	[BF_OP_ARM_CQ] = plan_verbs_call,
	[BF_OP_GET_CQ_EVENT] = plan_get_cq_event,
	[BF_OP_CREATE_SRQ] = plan_create_srq,
	[BF_OP_MODIFY_SRQ] = plan_modify_srq,
	[BF_OP_MODIFY_CQ] = plan_verbs_call,
	[BF_OP_ACK_CQ_EVENTS] = plan_ack_cq_events,
	[BF_OP_OPEN_XRCD] = plan_verbs_call,
	[BF_OP_CREATE_AH] = plan_create_ah,
	[BF_OP_INIT_AH_FROM_WC] = plan_init_ah_from_wc,
	[BF_OP_CREATE_AH_FROM_WC] = plan_create_ah_from_wc,
	[BF_OP_ATTACH_MCAST] = plan_change_membership,
	[BF_OP_DETACH_MCAST] = plan_change_membership,
	[BF_OP_ADD_TAG] = plan_add_tag,
	[BF_OP_REMOVE_TAG] = plan_remove_tag,
	[BF_OP_SYNC_TAGS] = plan_sync_tags,
	[BF_OP_OPEN_QP] = plan_open_qp,
	[BF_OP_MODIFY_QP_RATE_LIMIT] = plan_verbs_call,
	[BF_OP_SET_ECE] = plan_verbs_call,
	[BF_OP_QUERY_ECE] = plan_verbs_call,
	[BF_OP_QUERY_QP_DATA_IN_ORDER] = plan_verbs_call,
	[BF_OP_RESET_STREAM] = plan_verbs_call,
	[BF_OP_CREATE_QP] = plan_create_qp,
	[BF_OP_MODIFY_QP] = plan_modify_qp,
	[BF_OP_QUERY_QP] = plan_query_qp,
	[BF_OP_CONNECT] = plan_connect,
	[BF_OP_PAIR] = plan_pair,
	[BF_OP_DESTROY] = plan_destroy,
	[BF_OP_BATCH] = plan_open_batch,
	[BF_OP_CANCEL] = plan_cancel,
	[BF_OP_CREATE_COUNTER] = plan_create_counter,
	[BF_OP_ATTACH_COUNTER] = plan_attach_counter,
	[BF_OP_REG_UMEM] = plan_reg_umem,
	[BF_OP_CREATE_DEVX] = plan_create_devx,
	[BF_OP_MAP_DEVX] = plan_map_devx,
	[BF_OP_EXPORT_UAR] = plan_map_devx,
	[BF_OP_REIMPORT_DEVX] = plan_reimport_devx,
	[BF_OP_FREE_QPN] = plan_free_qpn,
	[BF_OP_DEVX_GENERAL] = plan_devx_call,
	[BF_OP_DEVX_QUERY] = plan_devx_command,
	[BF_OP_DEVX_MODIFY] = plan_devx_command,
	[BF_OP_SUBSCRIBE_DEVX] = plan_subscribe_devx,
	[BF_OP_READ_DEVX] = plan_read_devx,
	[BF_OP_QUERY_LAG_PORT] = plan_devx_call,
	[BF_OP_SET_LAG_PORT] = plan_devx_call,
	[BF_OP_SET_UDP_SPORT] = plan_devx_call,
	[BF_OP_MAP_AH] = plan_devx_call,
	[BF_OP_POLL] = plan_poll,
	[BF_OP_START_POLL] = plan_start_poll,
	[BF_OP_NEXT_POLL] = plan_next_poll,
	[BF_OP_END_POLL] = plan_end_poll,
	[BF_OP_SETTLE] = plan_settle,
	[BF_OP_STEP] = plan_step,
	[BF_OP_CHOOSE] = plan_choose,
	[BF_OP_FAULT] = plan_fault,
	[BF_OP_SIGNAL_PEER] = plan_signal_peer,
	[BF_OP_FILL] = plan_fill,
	[BF_OP_FORK] = plan_fork,
	[BF_OP_KILL_CHILDREN] = plan_kill_children,
};

static struct object *created(struct bf_planner *p, uint64_t id)
{
	struct object *object = plan_object(&p->objects, id);

	return object && object->alive ? object : NULL;
}

static bool calls_library(enum bf_op op)
{
	return op != BF_OP_SETTLE && op != BF_OP_STEP && op != BF_OP_CHOOSE && op != BF_OP_FILL;
}

/* A creating handler leaves its object in the call's `id`, and `pair` its second in `peer`. */
static void bind_results(struct bf_planner *p, const struct bf_record *call, int result)
{
	const struct bf_statement *statement = p->run.statement;
	enum bf_kind kind = bf_operations[statement->op].result;
	struct binding *binding;

	if (statement->results[1] != BF_NO_NAME)
		plan_bind_result(p, statement->results[1], result)->object =
			created(p, GET(call, PEER));
	if (statement->results[0] == BF_NO_NAME || (kind == BF_KIND_WR && result != SKIPPED))
		return;
	binding = plan_bind_result(p, statement->results[0], result);
	binding->subject = GET(call, TARGET) ?: GET(call, ID);
	if (kind & BF_KIND_ANY_OBJECT)
		binding->object = created(p, GET(call, ID));
	/* The last call of a `pair` or a `connect` is not the one that the name stands for. */
	if (binding->is_read && result != SKIPPED && p->calls.reply.op == statement->op)
		binding->reply = plan_keep(p, &p->calls.reply);
}

static void conclude(struct bf_planner *p, const struct bf_record *call, int result)
{
	if (result == SKIPPED)
		plan_record_skip(p);
	else if (!p->batch.statement && calls_library(p->run.statement->op))
		p->run.operations++;
	bind_results(p, call, result);
	if (!p->batch.statement && !p->run.tries_again)
		p->run.repaired_parts = 0;
}

static int perform(struct bf_planner *p, struct bf_record *call)
{
	const struct bf_statement *statement = p->run.statement;

	bf_record_init(call, BF_RECORD_CALL, statement->op);
	if (bf_operations[statement->op].needs & ~p->link->device.features)
		return plan_skip(p, "the device lacks this operation");
	if (plan_resolve(p, statement, call))
		return SKIPPED;
	if (p->run.repaired_parts)
		plan_repair(p, call);
	if (p->threads.current && plan_skip(p, plan_sharing_obstacle(p, call)))
		return SKIPPED;
	p->run.settled = false;
	if (bf_op_is(statement->op, BF_TRAIT_REQUEST))
		return plan_request(p, call);
	if (bf_op_is(statement->op, BF_TRAIT_QUERY))
		return plan_query(p, call);
	return (handlers[statement->op] ?: plan_simple_call)(p, call);
}

/* Each of the following returns the index of the statement to run next. */

static size_t open_loop(struct bf_planner *p, size_t index)
{
	struct bf_record call;

	if (plan_resolve(p, p->run.statement, &call))
		plan_record_skip(p);
	if (!GET(&call, COUNT))
		return bf_program_block_end(p->run.program, index) + 1;
	p->names.loops[p->names.depth++] =
		(struct loop){ index, 0, GET(&call, COUNT), p->requests.count };
	return index + 1;
}

static size_t close_block(struct bf_planner *p, size_t index)
{
	struct loop *loop = p->names.depth ? &p->names.loops[p->names.depth - 1] : NULL;
	struct bf_record batch;

	if (!loop || (p->batch.statement &&
		      p->batch.statement > &p->run.program->statements[loop->statement])) {
		p->run.statement = p->batch.statement;
		bf_record_init(&batch, BF_RECORD_CALL, BF_OP_BATCH);
		SET(&batch, TARGET, p->batch.target->id);
		conclude(p, &batch, plan_post_batch(p));
		return p->run.tries_again ? (size_t)(p->run.statement - p->run.program->statements)
					  : index + 1;
	}
	if (++loop->round == loop->rounds) {
		p->names.depth--;
		return index + 1;
	}
	loop->first_request = p->requests.count;
	return loop->statement + 1;
}

static size_t skip_batch(struct bf_planner *p, size_t index)
{
	const struct bf_program *program = p->run.program;
	size_t end = bf_program_block_end(program, index);

	for (size_t i = index + 1; i < end; i++)
		if (program->statements[i].results[0] != BF_NO_NAME)
			plan_bind_result(p, program->statements[i].results[0], SKIPPED);
	return end + 1;
}

static size_t run_statement(struct bf_planner *p, size_t index)
{
	const struct bf_statement *statement = &p->run.program->statements[index];
	struct bf_record call;
	int result;

	p->run.statement = statement;
	p->run.skip_reason = NULL;
	p->run.tries_again = false;
	p->run.met_triggers = 0;
	if (statement->op == BF_OP_REPEAT)
		return open_loop(p, index);
	if (statement->op == BF_OP_END)
		return close_block(p, index);
	if (statement->op == BF_OP_PARALLEL)
		return plan_parallel(p, index);
	p->run.expects |= bf_op_is(statement->op, BF_TRAIT_EXPECTATION);
	if (bf_op_is(statement->op, BF_TRAIT_EXPECTATION) && !p->threads.current) {
		/* The lines are written for a link that loses nothing. */
		if (!p->run.execution->ignore_expectations && !plan_crosses_lossy_link(p))
			plan_expect(p, statement);
		return index + 1;
	}
	result = perform(p, &call);
	conclude(p, &call, result);
	if (p->run.tries_again)
		return index;
	return statement->op == BF_OP_BATCH && result == SKIPPED ? skip_batch(p, index) : index + 1;
}

void plan_run_statements(struct bf_planner *p, size_t first, size_t end)
{
	uint64_t deadline = p->run.execution->deadline;
	unsigned most = p->run.execution->max_steps;

	if (!most || most > BF_MAX_STEPS)
		most = BF_MAX_STEPS;
	for (size_t index = first; index < end;) {
		if (p->threads.current && !p->batch.statement)
			plan_ask(p, BF_RECORD_YIELD);
		/* A statement may take two of the table's requests. */
		if (p->run.steps >= most || p->requests.count + 2 > BF_MAX_STEPS ||
		    (deadline && bf_now() > deadline)) {
			p->run.outcome->cut = true;
			plan_stop(p, "the program runs too many statements");
		}
		if (p->run.stopped)
			break;
		p->calls.breadcrumb->steps = ++p->run.steps;
		index = run_statement(p, index);
	}
	p->batch.statement = NULL;
	p->batch.count = 0;
}
