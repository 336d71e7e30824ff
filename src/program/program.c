/* Building and editing programs in memory. */
#include "src/program/program.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void *duplicate(const void *array, size_t count, size_t size)
{
	return count ? memcpy(bf_resize(NULL, count, size), array, count * size) : NULL;
}

void bf_program_copy(struct bf_program *copy, const struct bf_program *program)
{
	*copy = *program;
	copy->statement_capacity = program->statement_count;
	copy->statements = duplicate(program->statements, program->statement_count,
				     sizeof(struct bf_statement));
	copy->name_capacity = program->name_count;
	copy->names = duplicate(program->names, program->name_count, sizeof(struct bf_name));
	for (size_t i = 0; i < copy->statement_count; i++) {
		struct bf_statement *statement = &copy->statements[i];

		statement->arguments = duplicate(statement->arguments, statement->argument_count,
						 sizeof(struct bf_argument));
	}
}

void bf_program_free(struct bf_program *program)
{
	for (size_t i = 0; i < program->statement_count; i++)
		free(program->statements[i].arguments);
	free(program->statements);
	free(program->names);
	*program = (struct bf_program){ 0 };
}

bf_name_id bf_program_find_name(const struct bf_program *program, const char *text, size_t length)
{
	for (size_t id = program->name_count; id > 1; id--)
		if (bf_word_is(program->names[id - 1].text, text, length))
			return id - 1;
	return BF_NO_NAME;
}

static void lower(char *text)
{
	for (; *text; text++)
		*text = tolower((unsigned char)*text);
}

static void make_up_name(const struct bf_program *program, struct bf_name *name)
{
	const char *stem = name->kind == BF_KIND_WR ? "w" : bf_kind_name(name->kind);
	unsigned number = 1;

	for (size_t id = 1; id < program->name_count; id++)
		number += program->names[id].kind == name->kind;
	do {
		snprintf(name->text, sizeof(name->text), "%s%u", stem, number++);
		for (char *space; (space = strchr(name->text, ' '));)
			*space = '_';
	} while (bf_program_find_name(program, name->text, strlen(name->text)));
}

bf_name_id bf_program_add_name(struct bf_program *program, const char *text, enum bf_kind kind)
{
	struct bf_name name = { .kind = kind };

	if (text)
		strncpy(name.text, text, BF_MAX_NAME_LENGTH);
	else
		make_up_name(program, &name);
	lower(name.text);
	program->names = bf_reserve(program->names, &program->name_capacity,
				    program->name_count + 2, sizeof(name));
	if (!program->name_count)
		program->names[program->name_count++] = (struct bf_name){ 0 };
	program->names[program->name_count] = name;
	return program->name_count++;
}

struct bf_statement *bf_program_insert(struct bf_program *program, size_t index, enum bf_op op)
{
	struct bf_statement *statement;

	program->statements = bf_reserve(program->statements, &program->statement_capacity,
					 program->statement_count + 1, sizeof(*statement));
	statement = &program->statements[index];
	memmove(statement + 1, statement,
		(program->statement_count++ - index) * sizeof(*statement));
	*statement = (struct bf_statement){ .op = op };
	return statement;
}

void bf_program_remove(struct bf_program *program, size_t index, size_t count)
{
	struct bf_statement *first;

	if (!count)
		return;
	first = &program->statements[index];
	for (size_t i = 0; i < count; i++)
		free(first[i].arguments);
	program->statement_count -= count;
	memmove(first, first + count, (program->statement_count - index) * sizeof(*first));
}

size_t bf_program_block_end(const struct bf_program *program, size_t index)
{
	int depth = 0;

	for (size_t i = index; i < program->statement_count; i++) {
		enum bf_op op = program->statements[i].op;

		if (bf_op_is(op, BF_TRAIT_BLOCK))
			depth++;
		else if (op == BF_OP_END)
			depth--;
		if (depth <= 0)
			return i;
	}
	return index;
}

struct bf_argument *bf_statement_find(const struct bf_statement *statement, enum bf_field field)
{
	for (size_t i = 0; i < statement->argument_count; i++)
		if (statement->arguments[i].field == field)
			return &statement->arguments[i];
	return NULL;
}

struct bf_argument *bf_statement_add(struct bf_statement *statement, enum bf_field field)
{
	size_t count = statement->argument_count++;

	/* With no room to spare: a sweep holds every case, and each fork copies its page tables. */
	statement->arguments =
		bf_resize(statement->arguments, count + 1, sizeof(struct bf_argument));
	statement->arguments[count] = (struct bf_argument){ .field = field };
	return &statement->arguments[count];
}

void bf_statement_remove(struct bf_statement *statement, size_t index)
{
	struct bf_argument *argument = &statement->arguments[index];

	memmove(argument, argument + 1, (--statement->argument_count - index) * sizeof(*argument));
}

static bool value_uses(const struct bf_value *value, bf_name_id name)
{
	return value->base == BF_BASE_NAME && value->name == name;
}

bool bf_statement_uses(const struct bf_statement *statement, bf_name_id name)
{
	for (size_t i = 0; name && i < statement->argument_count; i++) {
		const struct bf_argument *argument = &statement->arguments[i];

		if (argument->name == name || value_uses(&argument->value, name) ||
		    value_uses(&argument->length, name) || value_uses(&argument->key, name))
			return true;
	}
	return false;
}

bool bf_program_has(const struct bf_program *program, enum bf_op op)
{
	for (size_t i = 0; i < program->statement_count; i++)
		if (program->statements[i].op == op)
			return true;
	return false;
}

bool bf_program_inits_fork(const struct bf_program *program)
{
	const struct bf_argument *early =
		program->statement_count ? bf_statement_find(program->statements, BF_F_EARLY)
					 : NULL;

	return early && early->value.constant;
}
