/* Looks ahead through a program, because some defaults depend on how a name will be used. */
#include <string.h>

#include "harness/planner/builders.h"
#include "harness/planner/context.h"

/* Choices are constants, so they can be read before the program runs. */
static void read_choices(const struct bf_statement *statement, struct bf_record *choices)
{
	bf_record_init(choices, BF_RECORD_REQUEST, statement->op);
	SET(choices, OP, IBV_WR_SEND);
	for (size_t i = 0; i < statement->argument_count; i++) {
		const struct bf_argument *argument = &statement->arguments[i];

		bf_set(choices, argument->field,
		       argument->field == BF_F_TARGET ? argument->name : argument->value.constant);
	}
}

/* Reads a request or a batch, and returns the index of its last statement. */
static size_t note_post(struct bf_planner *p, size_t first)
{
	const struct bf_program *program = p->run.program;
	size_t last = bf_program_block_end(program, first);
	struct bf_record choices;
	struct binding *target;
	uint64_t ops = 0, api;

	read_choices(&program->statements[first], &choices);
	target = &p->names.bindings[GET(&choices, TARGET)];
	api = GET(&choices, API);
	for (size_t i = first; i <= last; i++) {
		const struct bf_statement *statement = &program->statements[i];

		if (!bf_op_is(statement->op, BF_TRAIT_REQUEST))
			continue;
		if (statement->op == BF_OP_POST_RECV)
			return last;
		if (i != first)
			read_choices(statement, &choices);
		ops |= plan_builder_needed(&choices);
	}
	if (!ops)
		ops = IBV_QP_EX_WITH_SEND;
	if (api == BF_API_RAW)
		target->named_ops |= ops | DV_OP(RAW_WQE);
	else if (api == BF_API_WR || ops >> BF_OPS_DV_SHIFT ||
		 (ops & (BF_OPS_FLUSH | BF_OPS_ATOMIC_WRITE)) ||
		 (api == BF_API_AUTO &&
		  bf_statement_find(&program->statements[first], BF_F_FINISH)))
		target->named_ops |= ops;
	else
		target->auto_ops |= ops;
	return last;
}

static struct binding *target_of(struct bf_planner *p, const struct bf_statement *statement)
{
	return &p->names.bindings[bf_statement_find(statement, BF_F_TARGET)->name];
}

static void note_expectation(struct bf_planner *p, const struct bf_statement *statement)
{
	const struct bf_argument *data = bf_statement_find(statement, BF_F_DATA);
	bool unchanged = bf_statement_find(statement, BF_F_UNCHANGED);

	p->memory.keeps_shadows |= unchanged;
	if (data)
		p->names.bindings[data->name].contents_wanted = true;
	if (statement->op == BF_OP_EXPECT && (data || unchanged))
		target_of(p, statement)->contents_wanted = true;
}

static void note_read(struct bf_planner *p, bf_name_id name)
{
	p->names.bindings[name].is_read = true;
	p->requests.keeps_completions |= name && p->run.program->names[name].kind == BF_KIND_WR;
}

static void note_reads(struct bf_planner *p, const struct bf_statement *statement)
{
	for (size_t i = 0; i < statement->argument_count; i++) {
		const struct bf_argument *argument = &statement->arguments[i];

		note_read(p, argument->value.name);
		note_read(p, argument->length.name);
		note_read(p, argument->key.name);
		if (statement->op == BF_OP_EXPECT || argument->field == BF_F_REQUEST)
			note_read(p, argument->name);
	}
}

void plan_look_ahead(struct bf_planner *p)
{
	const struct bf_program *program = p->run.program;
	size_t names = program->name_count + 1;

	p->names.bindings = bf_reserve(p->names.bindings, &p->names.binding_capacity, names,
				       sizeof(*p->names.bindings));
	memset(p->names.bindings, 0, names * sizeof(*p->names.bindings));
	for (size_t i = 0; i < program->statement_count; i++)
		note_reads(p, &program->statements[i]);
	for (size_t i = 0; i < program->statement_count; i++) {
		const struct bf_statement *statement = &program->statements[i];
		unsigned traits = bf_operations[statement->op].traits;

		if (statement->op == BF_OP_BATCH || (traits & BF_TRAIT_REQUEST))
			i = note_post(p, i);
		else if (statement->op == BF_OP_CANCEL)
			target_of(p, statement)->named_ops |= IBV_QP_EX_WITH_SEND;
		else if (statement->op == BF_OP_START_POLL)
			target_of(p, statement)->polled_stepwise = true;
		else if ((traits & BF_TRAIT_EXPECTATION) && !p->run.execution->ignore_expectations)
			note_expectation(p, statement);
	}
}
