#include "fuzz/mutator/products.h"

#include "fuzz/mutator/cursor.h"
#include "fuzz/mutator/lifetimes.h"
#include "fuzz/mutator/names.h"
#include "fuzz/mutator/statements.h"
#include "fuzz/mutator/values.h"

/* Whether it means the same in any program. */
static bool is_portable(const struct bf_argument *argument)
{
	return !argument->name &&
	       (argument->value.base == BF_BASE_NONE || argument->value.base == BF_BASE_DEVICE);
}

static size_t shared_arguments(const struct bf_statement *source, const struct bf_statement *taker)
{
	size_t count = 0;

	for (size_t i = 0; i < source->argument_count; i++)
		count += is_portable(&source->arguments[i]) &&
			 bf_parameter_find(taker->op, source->arguments[i].field);
	return count;
}

/* The arguments of one statement often need each other, so they mostly go together. */
bool bf_borrow_arguments(struct mutation *mutation, const struct bf_program *from)
{
	const struct bf_statement *source = NULL;
	struct bf_statement *taker;
	size_t total = 0;

	if (!bf_go_to(mutation, one_in(mutation, 2) ? bf_is_creation : is_changeable))
		return false;
	taker = current(mutation);
	for (size_t i = 0; i < from->statement_count; i++) {
		const struct bf_statement *each = &from->statements[i];

		if (bf_operations[each->op].result == bf_operations[taker->op].result &&
		    replaces(mutation, shared_arguments(each, taker), &total))
			source = each;
	}
	for (size_t i = 0; source && i < source->argument_count; i++) {
		const struct bf_argument *argument = &source->arguments[i];

		if (is_portable(argument) && bf_parameter_find(taker->op, argument->field) &&
		    !bf_is_hopeless(mutation, argument) && !one_in(mutation, 6))
			bf_edit_set(taker, argument);
	}
	if (bf_statement_find(taker, BF_F_LEN) || bf_statement_find(taker, BF_F_SGES))
		bf_edit_unset(taker, BF_F_SGE);
	return source;
}

/* A region serves a request only in the PD of the QP that reaches it. */
static void move_to_domain(struct bf_program *program, bf_name_id region, bf_name_id qp)
{
	size_t definition = bf_definition(program, region);
	struct bf_statement *creation = &program->statements[definition];
	size_t qp_definition = bf_definition(program, qp);

	if (!qp || program->names[qp].kind != BF_KIND_QP)
		return;
	if (qp_definition < definition && bf_parameter_find(creation->op, BF_F_PD))
		bf_edit_set_name(creation, BF_F_PD, qp);
	else if (bf_parameter_find(creation->op, BF_F_SIDE) && !bf_named(creation, BF_F_PD))
		bf_edit_set_constant(creation, BF_F_SIDE,
				     program->statements[qp_definition].results[1] == qp
					     ? BF_SIDE_PEER
					     : BF_SIDE_LOCAL);
}

static void give_object(struct mutation *mutation, enum bf_field field, bf_name_id name)
{
	struct bf_statement *statement = current(mutation);
	struct bf_argument argument = { .field = field, .name = name };
	bf_name_id owner = bf_named(statement, BF_F_TARGET);

	if (bf_fields[field].type == BF_TYPE_SPAN) {
		argument.length = constant(bf_constant(statement, BF_F_LEN) ?: 64);
		bf_edit_unset(statement, BF_F_LEN);
		bf_edit_unset(statement, BF_F_SGES);
	}
	bf_edit_set(statement, &argument);
	if (bf_fields[field].type != BF_TYPE_OBJECT)
		move_to_domain(mutation->program, name,
			       field == BF_F_REMOTE ? bf_partner(mutation->program, owner) : owner);
}

static bool takes_object(const struct bf_parameter *parameter, unsigned kind)
{
	enum bf_type type = bf_fields[parameter->field].type;

	return (type == BF_TYPE_OBJECT || type == BF_TYPE_SPAN || type == BF_TYPE_PLACE) &&
	       parameter->field != BF_F_TARGET && (bf_parameter_kinds(parameter) & kind);
}

bool bf_use_idle_object(struct mutation *mutation)
{
	const struct bf_program *program = mutation->program;
	bool in_traffic[program->name_count + 1];
	const struct bf_parameter *parameter;
	enum bf_field field = BF_F_NONE;
	bf_name_id name = BF_NO_NAME;
	size_t seen = 0;

	bf_find_traffic(program, in_traffic);
	for (size_t i = 0; i < program->statement_count; i++) {
		const struct bf_statement *creation = &program->statements[i];
		bf_name_id idle = creation->results[0];

		if (!idle || in_traffic[idle] || !bf_is_creation(creation) ||
		    creation->op == BF_OP_PAIR)
			continue;
		for (size_t j = i + 1; j < program->statement_count; j++) {
			const struct bf_statement *user = &program->statements[j];

			if (!bf_is_request(user) && !in_traffic[user->results[0]])
				continue;
			for (size_t k = 0; (parameter = bf_parameter_at(user->op, k)); k++) {
				if (takes_object(parameter, program->names[idle].kind) &&
				    one_in(mutation, ++seen)) {
					mutation->at = j;
					field = parameter->field;
					name = idle;
				}
			}
		}
	}
	if (name)
		give_object(mutation, field, name);
	return name;
}

bool bf_make_choice(struct mutation *mutation)
{
	if (!device_has(mutation, HAS(VIRTUAL)))
		return false;
	mutation->at = 0;
	if (one_in(mutation, 3))
		bf_go_to_gap(mutation);
	if (mutation->at == mutation->program->statement_count ||
	    current(mutation)->op != BF_OP_CHOOSE)
		bf_program_insert(mutation->program, mutation->at, BF_OP_CHOOSE);
	bf_add_options(mutation);
	return true;
}

static enum bf_op pick_opening(struct mutation *mutation)
{
	enum bf_op picked = BF_OP_OPEN_DEVICE;
	size_t total = 0;

	for (enum bf_op op = 0; op < BF_OP_COUNT; op++)
		if (bf_operations[op].result == BF_KIND_CONTEXT &&
		    replaces(mutation, bf_operation_weight(mutation, op), &total))
			picked = op;
	return one_in(mutation, 2) ? picked : BF_OP_OPEN_DEVICE;
}

/* A context is the program's only if it comes before every other object. */
bool bf_use_own_context(struct mutation *mutation)
{
	const struct bf_program *program = mutation->program;

	for (mutation->at = 0; mutation->at < program->statement_count &&
			       current(mutation)->op == BF_OP_CHOOSE &&
			       !bf_injects_failure(current(mutation));)
		mutation->at++;
	if ((mutation->at == program->statement_count || !opens_context(current(mutation))) &&
	    !bf_generate(mutation, pick_opening(mutation)))
		return false;
	if (!one_in(mutation, 3))
		bf_add_options(mutation);
	if (device_has(mutation, HAS(VIRTUAL)) && !one_in(mutation, 3)) {
		bf_program_insert(mutation->program, mutation->at, BF_OP_CHOOSE);
		bf_add_options(mutation);
	}
	return true;
}
