/*
 * Takes a program around the triggers that it is to have repaired. A call that meets one is not
 * made. Its statement is run again with the repair's arguments, and is left out if that does not
 * help.
 */
#include "harness/executor/internal.h"

const char exec_left_out[] = "left out for a known defect";

/* Returns whether some part of the call gets a repair that it has not had. */
static bool plan_repairs(struct bf_executor *x, const struct bf_meeting *meeting)
{
	const struct bf_execution *execution = x->run.execution;
	bf_trigger_set usable = execution->repairs & bf_triggers_with_settings(execution->triggers);
	struct run *run = &x->run;
	bool is_new = false;

	x->repairs = bf_reserve(x->repairs, &x->repair_capacity, meeting->part_count,
				sizeof(*x->repairs));
	while (run->repaired_parts < meeting->part_count)
		x->repairs[run->repaired_parts++] = 0;
	for (size_t i = 0; i < meeting->part_count; i++) {
		is_new |= (meeting->of_part[i] & usable & ~x->repairs[i]) != 0;
		x->repairs[i] |= meeting->of_part[i] & usable;
	}
	return is_new;
}

bool exec_needs_repair(struct bf_executor *x, const struct bf_record *call,
		       const struct bf_meeting *meeting)
{
	bf_trigger_set met = meeting->triggers & x->run.execution->repairs;
	bool is_statements_own =
		x->run.statement && (call->op == BF_OP_BATCH || !x->batch.statement);

	for (size_t i = 0; i < x->run.repaired_parts; i++)
		bf_tracker_touch(x->tracker, call, x->repairs[i]);
	if (!met)
		return false;
	x->run.outcome->repaired |= met;
	x->run.meets_trigger = true;
	x->run.tries_again =
		is_statements_own && call->op != BF_OP_POLL && plan_repairs(x, meeting);
	return true;
}

static void set_argument(struct bf_record *call, const struct bf_setting *setting)
{
	const struct bf_parameter *parameter = bf_parameter_find(call->op, setting->field);
	uint64_t value = setting->value;

	if (!parameter ||
	    (setting->change == BF_CHANGE_DEFAULT && parameter->presence < BF_DEFAULTED))
		return;
	if (setting->change == BF_CHANGE_ADD_FLAGS)
		value |= bf_get(call, setting->field);
	if (setting->change == BF_CHANGE_REMOVE_FLAGS)
		value = bf_get(call, setting->field) & ~value;
	bf_set(call, setting->field,
	       setting->change == BF_CHANGE_DEFAULT ? parameter->fallback : value);
	if (setting->change == BF_CHANGE_DEFAULT && parameter->presence == BF_OPTIONAL)
		call->present[setting->field / 64] &= ~BF_BIT(setting->field % 64);
	/* These describe buffers that are made for the request. */
	if (setting->field == BF_F_LEN || setting->field == BF_F_SGES || setting->field == BF_F_SGE)
		call->sge_count = 0;
}

static void limit_sges(struct bf_executor *x, struct bf_record *request,
		       const struct bf_setting *setting)
{
	uint64_t total = 0;

	for (size_t i = 0; i < request->sge_count; i++) {
		uint32_t *length = &x->operands.sges[i].length;

		*length = setting->change == BF_CHANGE_SHORTEST_SGE
				  ? BF_MAX(*length, setting->value)
				  : BF_MIN(*length, setting->value);
		total += *length;
	}
	if (request->sge_count)
		SET(request, LEN, total);
}

/* Flushes the statement's QPs, and polls all that is owed. */
static void drain(struct bf_executor *x, const struct bf_record *call)
{
	struct object *objects[] = { OBJECT(x, call, TARGET),
				     call->op == BF_OP_CONNECT ? OBJECT(x, call, PEER) : NULL };

	exec_end_sessions(x);
	for (size_t i = 0; i < BF_COUNT(objects); i++)
		if (objects[i] && objects[i]->kind == BF_KIND_QP)
			exec_flush_qp(x, objects[i]);
	exec_await(x, GOAL_EVERYTHING);
}

/* The head of a batch takes the repairs of all its requests, for its `api`. */
static bf_trigger_set repairs_of(const struct bf_executor *x, const struct bf_record *call)
{
	bf_trigger_set repairs = 0;

	for (size_t i = 0; i < x->run.repaired_parts; i++)
		if (call->op == BF_OP_BATCH || i == (x->batch.statement ? x->batch.count : 0))
			repairs |= x->repairs[i];
	return repairs;
}

void exec_repair(struct bf_executor *x, struct bf_record *call)
{
	const struct bf_triggers *triggers = x->run.execution->triggers;
	bf_trigger_set repairs = repairs_of(x, call);

	for (unsigned i = 0; repairs && i < triggers->count; i++) {
		const struct bf_repair *repair = &triggers->repairs[i];

		for (size_t j = 0; (repairs & BF_TRIGGER(i)) && j < repair->count; j++) {
			const struct bf_setting *setting = &repair->settings[j];
			bool is_drain = setting->change == BF_CHANGE_DRAIN;

			if (is_drain && call->kind == BF_RECORD_CALL && !x->batch.statement)
				drain(x, call);
			else if (setting->field && call->kind == BF_RECORD_CALL)
				set_argument(call, setting);
			else if (!is_drain && !setting->field && call->kind == BF_RECORD_REQUEST)
				limit_sges(x, call, setting);
		}
	}
}
