#include "fuzz/mutator/lifetimes.h"

#include <string.h>

#include "fuzz/mutator/cursor.h"
#include "fuzz/mutator/names.h"
#include "fuzz/mutator/statements.h"
#include "fuzz/mutator/values.h"

/* Choices are told apart by their names: `fail_mmap=N` fails the Nth, and `reuse_qpn=yes` reuses.
 */
#define FAILS "fail_"
#define REUSES "reuse_"

static bool is_choice(enum bf_field field, const char *prefix, enum bf_type type)
{
	return bf_fields[field].type == type &&
	       !strncmp(bf_fields[field].name, prefix, strlen(prefix));
}

static enum bf_field pick_choice(struct mutation *mutation, const char *prefix, enum bf_type type)
{
	const struct bf_parameter *parameter;
	enum bf_field picked = BF_F_NONE;

	for (size_t i = 0, seen = 0; (parameter = bf_parameter_at(BF_OP_CHOOSE, i)); i++)
		if (is_choice(parameter->field, prefix, type) && one_in(mutation, ++seen))
			picked = parameter->field;
	return picked;
}

bool bf_injects_failure(const struct bf_statement *statement)
{
	for (size_t i = 0; statement->op == BF_OP_CHOOSE && i < statement->argument_count; i++)
		if (is_choice(statement->arguments[i].field, FAILS, BF_TYPE_NUMBER))
			return true;
	return false;
}

/* The current statement's first step fails, or a later one. Returns the choice that says so. */
static enum bf_field put_failure(struct mutation *mutation)
{
	enum bf_field field = pick_choice(mutation, FAILS, BF_TYPE_NUMBER);
	size_t most = bf_is_creation(current(mutation)) ? 16 : 3;
	struct bf_statement *choice = bf_put(mutation, BF_OP_CHOOSE);

	bf_edit_set_constant(choice, field, 1 + below(mutation, 1 + below(mutation, most)));
	if (one_in(mutation, 4))
		bf_edit_set_constant(choice, BF_F_FAIL_ERRNO,
				     bf_draw_word(mutation, BF_F_FAIL_ERRNO));
	return field;
}

static bool makes_call(const struct bf_statement *statement)
{
	return !bf_op_is(statement->op, BF_TRAIT_NO_CALL | BF_TRAIT_BLOCK) ||
	       bf_op_is(statement->op, BF_TRAIT_COMMAND);
}

static bool sends_command(const struct bf_statement *statement)
{
	return bf_op_is(statement->op, BF_TRAIT_COMMAND);
}

bool bf_inject_failure(struct mutation *mutation)
{
	enum bf_field field;

	if (!device_has(mutation, HAS(VIRTUAL)) ||
	    !bf_go_to(mutation, one_in(mutation, 4) ? makes_call : sends_command) ||
	    bf_enclosing_batch(mutation->program, mutation->at) != mutation->at)
		return false;
	field = put_failure(mutation);
	if (one_in(mutation, 4))
		return true;
	bf_put_copy(mutation, mutation->at);
	bf_edit_set_constant(bf_put(mutation, BF_OP_CHOOSE), field, 0);
	return true;
}

/* After it, requests are in flight, completions wait, a session is open or an event is due. */
static bool leaves_work(const struct bf_statement *statement)
{
	return is_send(statement) || statement->op == BF_OP_ARM_CQ || statement->op == BF_OP_STEP ||
	       (bf_op_is(statement->op, BF_TRAIT_POLL) && statement->op != BF_OP_END_POLL) ||
	       (statement->op == BF_OP_SETTLE && !bf_constant(statement, BF_F_POLL));
}

static bool works_on(enum bf_op op, unsigned kind)
{
	const struct bf_parameter *target = bf_parameter_find(op, BF_F_TARGET);

	return target && (bf_parameter_kinds(target) & kind) &&
	       !bf_op_is(op, BF_TRAIT_REQUEST | BF_TRAIT_BLOCK | BF_TRAIT_EXPECTATION);
}

static enum bf_op pick_call_on(struct mutation *mutation, unsigned kind)
{
	enum bf_op picked = BF_OP_DESTROY;
	size_t total = 0;

	for (enum bf_op op = 0; op < BF_OP_COUNT; op++) {
		size_t weight = bf_operation_weight(mutation, op);

		if (bf_op_is(op, BF_TRAIT_STARTS_WORK))
			weight *= 4;
		if (works_on(op, kind) && replaces(mutation, weight, &total))
			picked = op;
	}
	return picked;
}

/* One like it, or of any kind, since several kinds share the libraries' tables. */
static void put_successor(struct mutation *mutation, bf_name_id destroyed)
{
	if (device_has(mutation, HAS(VIRTUAL)) && !one_in(mutation, 4))
		bf_edit_set_constant(bf_put(mutation, BF_OP_CHOOSE),
				     pick_choice(mutation, REUSES, BF_TYPE_CHOICE), true);
	if (one_in(mutation, 3)) {
		bf_generate(mutation, BF_OP_PAIR);
	} else {
		bf_put_copy(mutation, bf_definition(mutation->program, destroyed));
		mutation->at--;
	}
	if (one_in(mutation, 2))
		bf_drop_some_options(mutation);
}

bool bf_interrupt(struct mutation *mutation)
{
	bool follows_request;
	bf_name_id name;
	enum bf_op op;

	if (!bf_go_to(mutation, one_in(mutation, 5) ? is_not_end : leaves_work))
		return false;
	follows_request = bf_is_request(current(mutation));
	mutation->at++;
	bf_leave_batch(mutation);
	name = bf_pick_name(mutation, BF_KIND_ANY_OBJECT);
	if (!name)
		return false;
	if (follows_request && !one_in(mutation, 3))
		bf_edit_set_constant(bf_put(mutation, BF_OP_SETTLE), BF_F_POLL, false);
	op = one_in(mutation, 3) ? BF_OP_DESTROY
				 : pick_call_on(mutation, mutation->program->names[name].kind);
	if (!bf_generate(mutation, op))
		return false;
	for (size_t count = op == BF_OP_DESTROY ? 0 : 1 + below(mutation, 2); count > 0; count--)
		bf_change_argument(mutation);
	bf_edit_set_name(current(mutation), BF_F_TARGET, name);
	if (device_has(mutation, HAS(VIRTUAL)) && one_in(mutation, 6))
		put_failure(mutation);
	mutation->at++;
	if (op == BF_OP_DESTROY && one_in(mutation, 2))
		put_successor(mutation, name);
	return true;
}
