/* The canonical text of a program. */
#include <inttypes.h>
#include <stdio_ext.h>

#include "src/program/value.h"

/* Larger numbers are easier to read as 2^31-1, 3m or in hex. */
#define PLAIN_LIMIT 100000
#define NEAR 64
#define MEBI BF_BIT(20)

static void print_magnitude(FILE *out, uint64_t number)
{
	if (number < PLAIN_LIMIT)
		fprintf(out, "%" PRIu64, number);
	else if (!(number & (number - 1)))
		fprintf(out, "2^%d", __builtin_ctzll(number));
	else if (number % MEBI == 0 && number / MEBI < PLAIN_LIMIT)
		fprintf(out, "%" PRIu64 "m", (uint64_t)(number / MEBI));
	else
		fprintf(out, "%#" PRIx64, number);
}

static void print_number(FILE *out, uint64_t number)
{
	uint64_t power;

	if (-number < PLAIN_LIMIT && number) {
		fprintf(out, "%" PRId64, (int64_t)number);
		return;
	}
	power = BF_BIT(63 - __builtin_clzll(number + NEAR));
	if (number < PLAIN_LIMIT || number == power || number > power + NEAR)
		print_magnitude(out, number);
	else
		fprintf(out, "2^%d%+" PRId64, __builtin_ctzll(power), (int64_t)(number - power));
}

static void print_reference(FILE *out, const struct bf_program *program,
			    const struct bf_value *value)
{
	if (value->base == BF_BASE_ROUND)
		fputc('i', out);
	else
		fprintf(out, "%s.%s",
			value->base == BF_BASE_NAME ? program->names[value->name].text : "dev",
			bf_fields[value->field].name);
	if (value->multiplier > 1)
		fprintf(out, "*%" PRIu32, value->multiplier);
	if (value->divisor > 1)
		fprintf(out, "/%u", value->divisor);
	if ((int64_t)value->constant < 0) {
		fputc('-', out);
		print_magnitude(out, -value->constant);
	} else if (value->constant) {
		fputc('+', out);
		print_number(out, value->constant);
	}
}

static void print_value(FILE *out, const struct bf_program *program, const struct bf_value *value,
			unsigned bits, bool in_hex)
{
	uint64_t number = value->constant & (UINT64_MAX >> (64 - bits));

	if (value->base)
		print_reference(out, program, value);
	else if (in_hex && number > 9)
		fprintf(out, "%#" PRIx64, number);
	else
		print_number(out, number);
}

static void print_location(FILE *out, const struct bf_program *program,
			   const struct bf_argument *argument)
{
	fputs(program->names[argument->name].text, out);
	fputc(':', out);
	print_value(out, program, &argument->value, 64, false);
	if (bf_fields[argument->field].type == BF_TYPE_SPAN) {
		fputc(':', out);
		print_value(out, program, &argument->length, bf_value_bits(argument->field), false);
	}
	if (argument->key.base) {
		fputc(':', out);
		print_reference(out, program, &argument->key);
	}
}

static void print_content(FILE *out, const struct bf_program *program,
			  const struct bf_argument *argument)
{
	const struct bf_field_info *field = &bf_fields[argument->field];

	switch (field->type) {
	case BF_TYPE_CHOICE:
	case BF_TYPE_FLAGS:
		bf_field_print_words(out, argument->field, argument->value.constant);
		break;
	case BF_TYPE_OBJECT:
		fputs(program->names[argument->name].text, out);
		break;
	case BF_TYPE_SPAN:
	case BF_TYPE_PLACE:
		print_location(out, program, argument);
		break;
	default:
		print_value(out, program, &argument->value, field->bits, field->is_hex);
		if (argument->is_range) {
			fputs("..", out);
			print_value(out, program, &argument->length, field->bits, field->is_hex);
		}
	}
}

static void print_alternatives(FILE *out, const struct bf_program *program,
			       const struct bf_statement *statement,
			       const struct bf_argument *first)
{
	const struct bf_argument *end = statement->arguments + statement->argument_count;

	for (const struct bf_argument *argument = first + 1; argument < end; argument++) {
		if (argument->field == first->field) {
			fputc('|', out);
			print_content(out, program, argument);
		}
	}
}

static bool is_printed_by_name(const struct bf_statement *statement,
			       const struct bf_argument *argument)
{
	const struct bf_parameter *parameter = bf_parameter_find(statement->op, argument->field);

	if (parameter)
		return parameter->presence != BF_POSITIONAL;
	return bf_statement_find(statement, argument->field) == argument;
}

void bf_statement_print(FILE *out, const struct bf_program *program,
			const struct bf_statement *statement)
{
	const struct bf_parameter *parameter;

	for (size_t i = 0; i < 2 && statement->results[i]; i++) {
		fputs(program->names[statement->results[i]].text, out);
		fputs(!i && statement->results[1] ? ", " : " = ", out);
	}
	fputs(bf_operations[statement->op].name, out);
	for (size_t i = 0; (parameter = bf_parameter_at(statement->op, i)) &&
			   parameter->presence == BF_POSITIONAL;
	     i++) {
		const struct bf_argument *argument = bf_statement_find(statement, parameter->field);

		if (argument) {
			fputc(' ', out);
			print_content(out, program, argument);
		}
	}
	for (size_t i = 0; i < statement->argument_count; i++) {
		const struct bf_argument *argument = &statement->arguments[i];

		if (!is_printed_by_name(statement, argument))
			continue;
		fputc(' ', out);
		fputs(bf_fields[argument->field].name, out);
		fputs(bf_word_text(bf_relations, argument->relation), out);
		print_content(out, program, argument);
		if (statement->op == BF_OP_EXPECT)
			print_alternatives(out, program, statement, argument);
	}
}

static void print_needs(FILE *out, const struct bf_program *program)
{
	const char *separator = "needs ";

	for (const struct bf_word *word = bf_words_features; word->text; word++) {
		if (word->value & (program->needs | program->shuns)) {
			fprintf(out, "%s%s%s", separator, word->value & program->needs ? "" : "!",
				word->text);
			separator = ", ";
		}
	}
	fputc('\n', out);
}

unsigned bf_program_first_line(const struct bf_program *program)
{
	return program->needs || program->shuns ? 3 : 2;
}

char *bf_program_text(const struct bf_program *program, size_t *length)
{
	unsigned depth = 0;
	size_t size;
	char *text;
	FILE *out = bf_text_open(&text, &size);

	__fsetlocking(out, FSETLOCKING_BYCALLER);
	fprintf(out, "badflow %d\n", BF_PROGRAM_FORMAT);
	if (program->needs || program->shuns)
		print_needs(out, program);
	for (size_t i = 0; i < program->statement_count; i++) {
		const struct bf_statement *statement = &program->statements[i];

		if (statement->op == BF_OP_END && depth)
			depth--;
		for (unsigned level = 0; level < depth; level++)
			fputs("  ", out);
		bf_statement_print(out, program, statement);
		fputc('\n', out);
		if (bf_op_is(statement->op, BF_TRAIT_BLOCK))
			depth++;
	}
	bf_text_close(out);
	if (length)
		*length = size;
	return text;
}
