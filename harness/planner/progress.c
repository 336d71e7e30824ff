#include "harness/planner/progress.h"

#include "harness/planner/context.h"

const char plan_left_out[] = "left out for a known defect";

void plan_record(struct bf_planner *p, struct bf_record *record)
{
	const struct bf_trace_sink *sink = p->run.execution->sink;

	if (p->run.abandoned)
		return;
	plan_locate(&p->run, record);
	if (sink)
		sink->write(sink->context, record);
	bf_tracker_record(p->run.tracker, record);
}

int plan_skip(struct bf_planner *p, const char *reason)
{
	if (!p->run.skip_reason)
		p->run.skip_reason = reason;
	return reason ? SKIPPED : 0;
}

static void proves_nothing(struct bf_planner *p, const char *reason)
{
	struct bf_outcome *outcome = p->run.outcome;

	if (outcome->skipped[0] || reason == plan_left_out)
		return;
	if (p->run.statement && p->run.statement->line)
		snprintf(outcome->skipped, sizeof(outcome->skipped), "line %u: %s",
			 p->run.statement->line, reason);
	else
		snprintf(outcome->skipped, sizeof(outcome->skipped), "%s", reason);
}

int plan_skip_case(struct bf_planner *p, const char *reason)
{
	proves_nothing(p, reason);
	return plan_skip(p, reason);
}

void plan_stop(struct bf_planner *p, const char *reason)
{
	proves_nothing(p, reason);
	p->run.stopped = true;
}

/* The queues and keys that a statement names lose it too, even where it would have made another. */
static void touch_named(struct bf_planner *p)
{
	static const enum bf_field fields[] = {
		BF_F_TARGET,  BF_F_PEER, BF_F_CQ, BF_F_RECV_CQ, BF_F_PEER_CQ,
		BF_F_CHANNEL, BF_F_SRQ,	 BF_F_MW, BF_F_MKEY,
	};

	for (size_t i = 0; i < BF_COUNT(fields); i++) {
		const struct bf_argument *argument = bf_statement_find(p->run.statement, fields[i]);
		const struct object *object =
			argument ? p->names.bindings[argument->name].object : NULL;

		if (object)
			bf_tracker_touch_object(p->run.tracker, object->id,
						p->run.outcome->left_out);
	}
}

static void note_left_out(struct bf_planner *p)
{
	size_t index = p->run.statement - p->run.program->statements;
	struct bf_outcome *outcome = p->run.outcome;

	if (!p->run.met_triggers && !p->run.repaired_parts)
		outcome->lost_statements[index / 64] |= BF_BIT(index % 64);
	if (p->run.tries_again)
		return;
	outcome->left_out |= p->run.met_triggers;
	for (size_t i = 0; i < p->run.repaired_parts; i++)
		outcome->left_out |= p->calls.repairs[i];
	touch_named(p);
}

void plan_record_skip(struct bf_planner *p)
{
	struct bf_record skip;

	p->run.danger = NULL;
	bf_record_init(&skip, BF_RECORD_SKIP, p->run.statement->op);
	/* With other arguments it may be skipped for any reason, which is the repair's doing. */
	if (p->run.repaired_parts)
		p->run.skip_reason = plan_left_out;
	skip.text = p->run.tries_again ? "repaired for a known defect" : p->run.skip_reason;
	plan_record(p, &skip);
	if (p->run.skip_reason == plan_left_out) {
		note_left_out(p);
		return;
	}
	p->run.outcome->skipped_statements++;
	if (!p->run.first_skipped) {
		p->run.first_skipped = skip.text;
		p->run.first_skipped_line = p->run.statement->line;
	}
}

void plan_abandon(struct bf_planner *p, const char *reason)
{
	plan_stop(p, reason);
	p->run.abandoned = true;
}

int plan_run_out(struct bf_planner *p)
{
	static const char reason[] = "the program needs more memory than the executor keeps";

	plan_stop(p, reason);
	return plan_skip(p, reason);
}

void *plan_scratch(struct bf_planner *p, size_t count, size_t size)
{
	void *memory = bf_arena_take(&p->scratch, count * size, sizeof(uint64_t));

	if (!memory)
		plan_run_out(p);
	return memory;
}
