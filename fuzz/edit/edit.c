#include "fuzz/edit/edit.h"

bool bf_is_optional(enum bf_op op, enum bf_field field)
{
	const struct bf_parameter *parameter = bf_parameter_find(op, field);

	return !parameter || bf_parameter_is_optional(parameter);
}

bf_name_id bf_named(const struct bf_statement *statement, enum bf_field field)
{
	const struct bf_argument *argument = bf_statement_find(statement, field);

	return argument ? argument->name : BF_NO_NAME;
}

uint64_t bf_constant(const struct bf_statement *statement, enum bf_field field)
{
	const struct bf_argument *argument = bf_statement_find(statement, field);
	const struct bf_parameter *parameter;

	if (argument)
		return argument->value.constant;
	parameter = bf_parameter_find(statement->op, field);
	return parameter ? parameter->fallback : 0;
}

size_t bf_definition(const struct bf_program *program, bf_name_id name)
{
	size_t i = 0;

	while (i < program->statement_count && program->statements[i].results[0] != name &&
	       program->statements[i].results[1] != name)
		i++;
	return i;
}

size_t bf_enclosing(const struct bf_program *program, size_t index)
{
	unsigned closed = 0;

	for (size_t i = index; i-- > 0;) {
		if (program->statements[i].op == BF_OP_END)
			closed++;
		else if (bf_is_block(&program->statements[i]) && closed-- == 0)
			return i;
	}
	return index;
}

size_t bf_enclosing_batch(const struct bf_program *program, size_t index)
{
	size_t batch = index;

	for (size_t block; (block = bf_enclosing(program, index)) != index; index = block)
		if (program->statements[block].op == BF_OP_BATCH)
			batch = block;
	return batch;
}

void bf_edit_set(struct bf_statement *statement, const struct bf_argument *argument)
{
	struct bf_argument *slot = bf_statement_find(statement, argument->field);

	if (!slot)
		slot = bf_statement_add(statement, argument->field);
	*slot = *argument;
}

void bf_edit_set_constant(struct bf_statement *statement, enum bf_field field, uint64_t constant)
{
	bf_edit_set(statement, &(struct bf_argument){ .field = field, .value.constant = constant });
}

void bf_edit_set_name(struct bf_statement *statement, enum bf_field field, bf_name_id name)
{
	bf_edit_set(statement, &(struct bf_argument){ .field = field, .name = name });
}

void bf_edit_unset(struct bf_statement *statement, enum bf_field field)
{
	for (size_t i = statement->argument_count; i-- > 0;)
		if (statement->arguments[i].field == field)
			bf_statement_remove(statement, i);
}

void bf_edit_rename(struct bf_program *program, bf_name_id from, bf_name_id to)
{
	for (size_t i = 0; i < program->statement_count; i++) {
		struct bf_statement *statement = &program->statements[i];

		for (size_t j = 0; j < statement->argument_count; j++) {
			bf_name_id *names[] = BF_ARGUMENT_NAMES(&statement->arguments[j]);

			for (size_t k = 0; k < BF_COUNT(names); k++)
				if (*names[k] == from)
					*names[k] = to;
		}
	}
}

static bool mentions_any(struct bf_argument *argument, const bool *gone)
{
	bf_name_id *names[] = BF_ARGUMENT_NAMES(argument);

	for (size_t i = 0; i < BF_COUNT(names); i++)
		if (*names[i] && gone[*names[i]])
			return true;
	return false;
}

/* Drops the arguments that mention a name that is gone. False if one of them is needed. */
static bool do_without(struct bf_statement *statement, const bool *gone)
{
	for (size_t i = statement->argument_count; i-- > 0;) {
		enum bf_field field = statement->arguments[i].field;

		if (!mentions_any(&statement->arguments[i], gone))
			continue;
		if (!bf_is_optional(statement->op, field) || field == BF_F_INVALIDATE)
			return false;
		bf_statement_remove(statement, i);
	}
	return true;
}

/* Returns the number of statements removed. */
static size_t remove_whole(struct bf_program *program, size_t index, bool *gone)
{
	size_t count = bf_program_block_end(program, index) - index + 1;

	for (size_t i = index; i < index + count; i++) {
		gone[program->statements[i].results[0]] = true;
		gone[program->statements[i].results[1]] = true;
	}
	bf_program_remove(program, index, count);
	return count;
}

static void remove_empty_blocks(struct bf_program *program)
{
	for (size_t i = program->statement_count; i-- > 1;)
		if (i < program->statement_count && program->statements[i].op == BF_OP_END &&
		    bf_is_block(&program->statements[i - 1]) &&
		    program->statements[i - 1].op != BF_OP_BATCH)
			bf_program_remove(program, i - 1, 2);
}

void bf_edit_remove(struct bf_program *program, size_t index, size_t count)
{
	bool gone[program->name_count + 1];
	size_t seen = 0;

	__builtin_memset(gone, 0, sizeof(gone));
	while (index < program->statement_count) {
		struct bf_statement *statement = &program->statements[index];

		if (statement->op != BF_OP_END && (seen < count || !do_without(statement, gone))) {
			seen += remove_whole(program, index, gone);
		} else {
			seen++;
			index++;
		}
	}
	remove_empty_blocks(program);
}

static void unwrap(struct bf_program *program, size_t index)
{
	bf_program_remove(program, bf_program_block_end(program, index), 1);
	bf_program_remove(program, index, 1);
}

/* A `thread` cannot stand without its `parallel`. */
void bf_edit_unwrap(struct bf_program *program, size_t index)
{
	for (size_t i = bf_program_block_end(program, index); i > index; i--)
		if (program->statements[i].op == BF_OP_THREAD && bf_enclosing(program, i) == index)
			unwrap(program, i);
	unwrap(program, index);
}

void bf_edit_drop_expectations(struct bf_program *program)
{
	for (size_t i = program->statement_count; i-- > 0;)
		if (bf_op_is(program->statements[i].op, BF_TRAIT_EXPECTATION))
			bf_program_remove(program, i, 1);
	remove_empty_blocks(program);
}
