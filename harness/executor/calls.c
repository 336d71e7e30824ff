/* What happens around every library call: records, breadcrumbs, avoidances and skips. */
#include "harness/executor/internal.h"

#include <stdlib.h>

#include "src/vnic/control.h"

static void locate(const struct bf_executor *x, struct bf_record *record)
{
	const struct bf_statement *statement = x->run.statement;

	record->line = statement ? statement->line : 0;
	record->statement = statement ? statement - x->run.program->statements + 1 : 0;
}

void exec_record(struct bf_executor *x, struct bf_record *record)
{
	const struct bf_trace_sink *sink = x->run.execution->sink;

	if (x->run.abandoned)
		return;
	locate(x, record);
	if (sink)
		sink->write(sink->context, record);
	bf_tracker_record(x->tracker, record);
}

int exec_skip(struct bf_executor *x, const char *reason)
{
	if (!x->run.skip_reason)
		x->run.skip_reason = reason;
	return SKIPPED;
}

static void proves_nothing(struct bf_executor *x, const char *reason)
{
	struct bf_outcome *outcome = x->run.outcome;

	if (outcome->skipped[0] || reason == exec_left_out)
		return;
	if (x->run.statement && x->run.statement->line)
		snprintf(outcome->skipped, sizeof(outcome->skipped), "line %u: %s",
			 x->run.statement->line, reason);
	else
		snprintf(outcome->skipped, sizeof(outcome->skipped), "%s", reason);
}

int exec_forbid(struct bf_executor *x, const char *reason)
{
	proves_nothing(x, reason);
	return exec_skip(x, reason);
}

void exec_stop(struct bf_executor *x, const char *reason)
{
	proves_nothing(x, reason);
	x->run.stopped = true;
}

void exec_record_skip(struct bf_executor *x)
{
	size_t index = x->run.statement - x->run.program->statements;
	struct bf_record skip;

	bf_record_init(&skip, BF_RECORD_SKIP, x->run.statement->op);
	/* With other arguments it may be skipped for any reason, which is the repair's doing. */
	if (x->run.repaired_parts)
		x->run.skip_reason = exec_left_out;
	skip.text = x->run.tries_again ? "repaired for a known defect" : x->run.skip_reason;
	exec_record(x, &skip);
	if (x->run.skip_reason == exec_left_out && !x->run.meets_trigger && !x->run.repaired_parts)
		x->run.outcome->lost_statements[index / 64] |= BF_BIT(index % 64);
	if (x->run.skip_reason == exec_left_out)
		return;
	x->run.outcome->skipped_statements++;
	if (!x->run.first_skipped) {
		x->run.first_skipped = skip.text;
		x->run.first_skipped_line = x->run.statement->line;
	}
}

static bool is_avoided(const struct bf_execution *execution, const struct bf_breadcrumb *call)
{
	for (size_t i = 0; i < execution->avoid_count; i++) {
		const struct bf_avoidance *avoid = &execution->avoid[i];

		if (avoid->op == call->op && !(avoid->circumstances & ~call->circumstances) &&
		    (!avoid->line || avoid->line == call->line))
			return true;
	}
	return false;
}

bool exec_announce(struct bf_executor *x, struct bf_record *call)
{
	const struct bf_meeting *meeting = bf_tracker_announce(x->tracker, call);
	const struct bf_execution *execution = x->run.execution;
	struct bf_breadcrumb *breadcrumb = x->breadcrumb;

	locate(x, call);
	x->run.announced = call->op;
	breadcrumb->polled_cq = 0;
	/* The ways to poll share their code, so a crash in any of them has one key. */
	breadcrumb->op =
		call->op > BF_OP_POLL && call->op <= BF_OP_END_POLL ? BF_OP_POLL : call->op;
	breadcrumb->line = call->line;
	breadcrumb->circumstances = meeting->circumstances;
	if (is_avoided(execution, breadcrumb))
		x->run.outcome->avoided_calls++;
	else if (!exec_needs_repair(x, call, meeting))
		return true;
	exec_skip(x, exec_left_out);
	/* Without this call, the judge would miss completions and objects that are not lost. */
	if (call->op == BF_OP_POLL || call->op == BF_OP_END_POLL || !x->run.statement) {
		exec_stop(x, "a poll or the teardown met a known defect");
		x->run.abandoned = true;
	}
	return false;
}

static uint64_t injected_failures(void)
{
	struct bf_vnic_census census;

	bf_vnic_census(&census);
	return census.injected_failures + exec_failed_allocations();
}

void exec_enter_library(struct bf_executor *x)
{
	if (x->run.injecting)
		x->run.injected = injected_failures();
	x->breadcrumb->progress++;
	x->breadcrumb->in_library = true;
	errno = 0;
}

static bool is_command(enum bf_op op)
{
	return op < BF_OP_POST && op != BF_OP_CHECK_MKEY && op != BF_OP_ARM_CQ &&
	       op != BF_OP_GET_CQ_EVENT;
}

bool exec_enter(struct bf_executor *x, struct bf_record *call)
{
	if (!exec_announce(x, call))
		return false;
	exec_record(x, call);
	x->run.outcome->commands += is_command(call->op);
	exec_enter_library(x);
	return true;
}

static int start_reply(struct bf_executor *x, int result)
{
	x->breadcrumb->in_library = false;
	bf_record_init(&x->reply, BF_RECORD_RETURN, x->run.announced);
	SET(&x->reply, RESULT, result);
	if (x->run.injecting && injected_failures() != x->run.injected)
		SET(&x->reply, INJECTED, true);
	return result;
}

static int cause_in_errno(void)
{
	return errno ? abs(errno) : BF_RESULT_REFUSED;
}

int exec_leave(struct bf_executor *x, int returned)
{
	int result = start_reply(x, returned == -1 ? cause_in_errno() : abs(returned));

	SET(&x->reply, RETURNED, (int64_t)returned);
	return result;
}

int exec_leave_with(struct bf_executor *x, const void *handle)
{
	return start_reply(x, handle ? 0 : cause_in_errno());
}

int exec_reply(struct bf_executor *x)
{
	exec_record(x, &x->reply);
	return GET(&x->reply, RESULT);
}

int exec_return(struct bf_executor *x, int returned)
{
	exec_leave(x, returned);
	return exec_reply(x);
}
