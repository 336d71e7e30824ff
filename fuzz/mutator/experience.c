#include "fuzz/mutator/experience.h"

#include <xxhash.h>

#include "fuzz/edit/edit.h"

#define HOPELESS 24 /* failures in a row */
#define MAX_CLASSES 128

/* The counters that an argument or a statement falls under. */
struct classes {
	uint16_t items[MAX_CLASSES];
	size_t count;
};

static uint16_t class_of(enum bf_op op, enum bf_field field, uint64_t value)
{
	uint64_t parameter = ((uint64_t)op * BF_FIELD_COUNT + field + 1) * 0x9e3779b97f4a7c15;

	return (parameter ^ value) * 0xbf58476d1ce4e5b9 >> 48;
}

/* A value of 0 stands for any. */
static void add(struct classes *classes, enum bf_op op, enum bf_field field, uint64_t value)
{
	if (classes->count < MAX_CLASSES)
		classes->items[classes->count++] = class_of(op, field, value);
}

/* Small numbers each for themselves, larger ones by their bits, and limits by the side they are on.
 */
static uint64_t number_class(const struct bf_value *value)
{
	bool is_above = (int64_t)value->constant > 0 || value->multiplier > 1;

	if (value->base != BF_BASE_NONE)
		return ((uint64_t)value->field * 4 + value->base) << 8 | is_above;
	return value->constant <= 8 ? value->constant : 72U - __builtin_clzll(value->constant - 1);
}

static void classify(struct classes *classes, const struct bf_program *program, enum bf_op op,
		     const struct bf_argument *argument)
{
	const struct bf_parameter *parameter = bf_parameter_find(op, argument->field);
	enum bf_field field = argument->field;
	size_t definition;

	if (!parameter)
		return;
	add(classes, op, field, 0);
	switch (bf_fields[field].type) {
	case BF_TYPE_NUMBER:
		add(classes, op, field, 1 + number_class(&argument->value));
		break;
	case BF_TYPE_CHOICE:
		add(classes, op, field, 1 + argument->value.constant);
		break;
	case BF_TYPE_FLAGS:
		for (uint64_t bits = argument->value.constant ^ parameter->fallback; bits;
		     bits &= bits - 1)
			add(classes, op, field, 1 + __builtin_ctzll(bits));
		break;
	default:
		definition = bf_definition(program, argument->name);
		if (argument->name && definition < program->statement_count)
			add(classes, op, field, 1 + program->statements[definition].op);
	}
}

static bool any_is_hopeless(const struct bf_experience *experience, const struct classes *classes)
{
	for (size_t i = 0; i < classes->count; i++)
		if (experience->failures_in_a_row[classes->items[i]] >= HOPELESS)
			return true;
	return false;
}

static void add_example(struct bf_experience *experience, const struct bf_argument *argument)
{
	struct bf_examples *examples = &experience->examples[argument->field];
	uint8_t count = examples->count;

	for (size_t i = 0; i < count; i++)
		if (examples->values[i] == argument->value.constant)
			return;
	if (count < BF_MAX_EXAMPLES) {
		examples->values[count] = argument->value.constant;
		examples->count = count + 1;
	}
}

/* A success clears all of a statement's arguments. A failure that one of them explains blames none.
 */
static void add_statement(struct bf_experience *experience, const struct bf_program *program,
			  const struct bf_statement *statement, bool has_failed)
{
	struct classes classes;

	classes.count = 0;
	add(&classes, statement->op, BF_F_NONE, 0);
	for (size_t i = 0; i < statement->argument_count; i++) {
		const struct bf_argument *argument = &statement->arguments[i];

		classify(&classes, program, statement->op, argument);
		if (!has_failed && bf_parameter_find(statement->op, argument->field) &&
		    bf_fields[argument->field].type == BF_TYPE_NUMBER && !argument->value.base)
			add_example(experience, argument);
	}
	if (has_failed && any_is_hopeless(experience, &classes))
		return;
	for (size_t i = 0; i < classes.count; i++) {
		uint8_t *failures = &experience->failures_in_a_row[classes.items[i]];

		*failures = has_failed ? *failures + 1 : 0;
	}
}

void bf_experience_add(struct bf_experience *experience, struct bf_text text,
		       const struct bf_program *program, const struct bf_run_summary *summary)
{
	uint64_t hash = XXH3_64bits(text.bytes, text.length);
	bool lacks_object = false;

	experience->runs[hash % BF_COUNT(experience->runs)] =
		(struct bf_remembered_run){ hash, *summary };
	for (size_t i = 0; i < BF_MIN(program->statement_count, BF_SUMMARY_STATEMENTS); i++) {
		const struct bf_statement *statement = &program->statements[i];
		bool accepted = summary->accepted & BF_BIT(i);
		bool refused = summary->refused & BF_BIT(i);
		bool skipped = (summary->skipped & BF_BIT(i)) && !lacks_object;
		/* A creation may be several calls, and a request in a loop may fill its queue. */
		bool has_failed = (refused || skipped) && (!accepted || bf_is_creation(statement));

		if (has_failed || (accepted && !refused))
			add_statement(experience, program, statement, has_failed);
		lacks_object |= has_failed && bf_is_creation(statement);
	}
}

bool bf_experience_recall(const struct bf_experience *experience, struct bf_text text,
			  struct bf_run_summary *summary)
{
	uint64_t hash = XXH3_64bits(text.bytes, text.length);
	const struct bf_remembered_run *run = &experience->runs[hash % BF_COUNT(experience->runs)];

	*summary = run->summary;
	return run->hash == hash;
}

bool bf_parameter_fails(const struct bf_experience *experience, enum bf_op op, enum bf_field field)
{
	return experience && experience->failures_in_a_row[class_of(op, field, 0)] >= HOPELESS;
}

bool bf_operation_fails(const struct bf_experience *experience, enum bf_op op)
{
	return bf_parameter_fails(experience, op, BF_F_NONE);
}

bool bf_argument_fails(const struct bf_experience *experience, const struct bf_program *program,
		       enum bf_op op, const struct bf_argument *argument)
{
	struct classes classes;

	if (!experience)
		return false;
	classes.count = 0;
	classify(&classes, program, op, argument);
	return any_is_hopeless(experience, &classes);
}
