/* Applies the settings of the repairs that calls.c has chosen for the statement. */
#include "harness/planner/repair.h"

#include "harness/planner/context.h"
#include "harness/planner/resources.h"
#include "harness/planner/wait.h"

static void set_argument(struct bf_record *call, const struct bf_setting *setting)
{
	const struct bf_parameter *parameter = bf_parameter_find(call->op, setting->field);
	uint64_t value = setting->value;

	if (!parameter ||
	    (setting->change == BF_CHANGE_DEFAULT && !bf_parameter_is_optional(parameter)))
		return;
	if (setting->change == BF_CHANGE_ADD_FLAGS)
		value |= bf_get(call, setting->field);
	if (setting->change == BF_CHANGE_REMOVE_FLAGS)
		value = bf_get(call, setting->field) & ~value;
	bf_set(call, setting->field,
	       setting->change == BF_CHANGE_DEFAULT ? parameter->fallback : value);
	if (setting->change == BF_CHANGE_DEFAULT && parameter->presence == BF_OPTIONAL)
		bf_unset(call, setting->field);
	/* These describe buffers that are made for the request. */
	if (setting->field == BF_F_LEN || setting->field == BF_F_SGES || setting->field == BF_F_SGE)
		call->sge_count = 0;
}

static void limit_sges(struct bf_planner *p, struct bf_record *request,
		       const struct bf_setting *setting)
{
	uint64_t total = 0;

	for (size_t i = 0; i < request->sge_count; i++) {
		uint32_t *length = &p->names.operands.sges[i].length;

		*length = setting->change == BF_CHANGE_SHORTEST_SGE
				  ? BF_MAX(*length, setting->value)
				  : BF_MIN(*length, setting->value);
		total += *length;
	}
	if (request->sge_count)
		SET(request, LEN, total);
}

/* Flushes the statement's QPs, and polls all that is owed. */
static void drain(struct bf_planner *p, const struct bf_record *call)
{
	struct object *objects[] = { OBJECT(p, call, TARGET),
				     call->op == BF_OP_CONNECT ? OBJECT(p, call, PEER) : NULL };

	/* In a thread, any open session is another thread's. */
	if (!p->threads.current)
		plan_end_sessions(p);
	for (size_t i = 0; i < BF_COUNT(objects); i++)
		if (objects[i] && objects[i]->kind == BF_KIND_QP)
			plan_flush_qp(p, objects[i]);
	plan_await(p, GOAL_EVERYTHING);
}

/* The head of a batch takes the repairs of all its requests, for its `api`. */
static bf_trigger_set repairs_of(const struct bf_planner *p, const struct bf_record *call)
{
	bf_trigger_set repairs = 0;

	for (size_t i = 0; i < p->run.repaired_parts; i++)
		if (call->op == BF_OP_BATCH || i == (p->batch.statement ? p->batch.count : 0))
			repairs |= p->calls.repairs[i];
	return repairs;
}

void plan_repair(struct bf_planner *p, struct bf_record *call)
{
	const struct bf_triggers *triggers = p->run.execution->triggers;
	bf_trigger_set repairs = repairs_of(p, call);

	for (unsigned i = 0; repairs && i < triggers->count; i++) {
		const struct bf_repair *repair = &triggers->repairs[i];

		for (size_t j = 0; (repairs & BF_TRIGGER(i)) && j < repair->count; j++) {
			const struct bf_setting *setting = &repair->settings[j];
			bool is_drain = setting->change == BF_CHANGE_DRAIN;

			if (is_drain && call->kind == BF_RECORD_CALL && !p->batch.statement)
				drain(p, call);
			else if (setting->field && call->kind == BF_RECORD_CALL)
				set_argument(call, setting);
			else if (!is_drain && !setting->field && call->kind == BF_RECORD_REQUEST)
				limit_sges(p, call, setting);
		}
	}
}
