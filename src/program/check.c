#include "src/program/check.h"

#include <stdarg.h>

static BF_PRINTF(2, 3) int refuse(struct bf_checker *checker, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(checker->cause, sizeof(checker->cause), format, arguments);
	va_end(arguments);
	return -1;
}

static bool is_defined(const struct bf_checker *checker, bf_name_id id)
{
	return checker->defined[id / 64] & BF_BIT(id % 64);
}

static int check_defined(struct bf_checker *checker, bf_name_id id)
{
	if (!id || id >= checker->program->name_count)
		return refuse(checker, "a name is missing");
	if (!is_defined(checker, id))
		return refuse(checker, "`%s` is used before it is defined",
			      checker->program->names[id].text);
	return 0;
}

static int check_kind(struct bf_checker *checker, bf_name_id id, unsigned kinds)
{
	const struct bf_name *name;
	char wanted[100] = "";
	size_t length = 0;

	if (check_defined(checker, id))
		return -1;
	name = &checker->program->names[id];
	if (name->kind & kinds)
		return 0;
	for (unsigned kind = 1; kind <= kinds; kind <<= 1)
		if (kinds & kind)
			length += snprintf(wanted + length, sizeof(wanted) - length, "%s%s",
					   length ? " or " : "", bf_kind_name(kind));
	return refuse(checker, "`%s` is of kind %s; this takes %s", name->text,
		      bf_kind_name(name->kind), wanted);
}

/* A name has the fields of its kind, and the results of the operation that defines it. */
static bool has_field(const struct bf_checker *checker, bf_name_id id, enum bf_field field)
{
	const struct bf_statement *statement = checker->program->statements;

	if (bf_fields[field].owners & checker->program->names[id].kind)
		return true;
	while (statement->results[0] != id && statement->results[1] != id)
		statement++;
	return bf_result_find(statement->op, field) || bf_op_answers(statement->op, field);
}

static int check_value(struct bf_checker *checker, const struct bf_value *value, enum bf_type type)
{
	const struct bf_field_info *field = &bf_fields[value->field];
	unsigned owner = BF_KIND_DEVICE;

	if (value->base == BF_BASE_NAME) {
		if (check_defined(checker, value->name))
			return -1;
		owner = checker->program->names[value->name].kind;
	}
	if (type == BF_TYPE_KEY && value->base != BF_BASE_NAME)
		return refuse(checker, "a key comes from a region, as in `mr.rkey` or `mr.lkey+1`");
	if (value->base == BF_BASE_NONE)
		return 0;
	if (value->base == BF_BASE_ROUND)
		return checker->repeats ? 0 : refuse(checker, "`i` is used outside `repeat`");
	if (value->base == BF_BASE_NAME ? !has_field(checker, value->name, value->field)
					: !(field->owners & owner))
		return refuse(checker, "no %s has `%s`", bf_kind_name(owner), field->name);
	if (field->type != type)
		return refuse(checker, "`%s` is not a %s", field->name,
			      type == BF_TYPE_KEY ? "key" : "number");
	return 0;
}

static int check_location(struct bf_checker *checker, const struct bf_argument *argument,
			  unsigned kinds)
{
	if (check_kind(checker, argument->name, kinds) ||
	    check_value(checker, &argument->value, BF_TYPE_NUMBER) ||
	    check_value(checker, &argument->length, BF_TYPE_NUMBER))
		return -1;
	if (argument->key.base == BF_BASE_NONE)
		return 0;
	return check_value(checker, &argument->key, BF_TYPE_KEY);
}

static int check_content(struct bf_checker *checker, const struct bf_argument *argument,
			 unsigned kinds)
{
	const struct bf_field_info *field = &bf_fields[argument->field];

	switch (field->type) {
	case BF_TYPE_NUMBER:
	case BF_TYPE_KEY:
		if (argument->is_range && check_value(checker, &argument->length, field->type))
			return -1;
		return check_value(checker, &argument->value, field->type);
	case BF_TYPE_OBJECT:
		return check_kind(checker, argument->name, kinds);
	case BF_TYPE_SPAN:
	case BF_TYPE_PLACE:
		return check_location(checker, argument, kinds);
	case BF_TYPE_CHOICE:
		if (!bf_word_text(field->words, argument->value.constant))
			return refuse(checker, "`%s` has no such value", field->name);
		break;
	case BF_TYPE_FLAGS:
		break;
	}
	if (argument->value.base != BF_BASE_NONE)
		return refuse(checker, "`%s` takes only words", field->name);
	return 0;
}

static int check_expected_field(struct bf_checker *checker, const struct bf_statement *statement,
				const struct bf_argument *argument)
{
	const struct bf_field_info *field = &bf_fields[argument->field];
	const struct bf_argument *target = bf_statement_find(statement, BF_F_TARGET);
	const struct bf_name *name;

	if (check_defined(checker, target->name))
		return -1;
	name = &checker->program->names[target->name];
	if (!has_field(checker, target->name, argument->field))
		return refuse(checker, "`%s` is of kind %s, which has no `%s`", name->text,
			      bf_kind_name(name->kind), field->name);
	if (argument->relation > BF_IS_NOT && field->type != BF_TYPE_NUMBER)
		return refuse(checker, "`%s` is no number, so it takes only `=` and `!=`",
			      field->name);
	if (argument->relation > BF_IS_NOT &&
	    (argument->is_range || bf_statement_find(statement, argument->field) != argument))
		return refuse(checker, "`%s` takes a single number",
			      bf_word_text(bf_relations, argument->relation));
	if (argument->is_range && !argument->value.base && !argument->length.base &&
	    argument->value.constant > argument->length.constant)
		return refuse(checker, "the range ends before it starts");
	return 0;
}

static int check_argument(struct bf_checker *checker, const struct bf_statement *statement,
			  const struct bf_argument *argument)
{
	const struct bf_parameter *parameter = bf_parameter_find(statement->op, argument->field);
	const struct bf_field_info *field = &bf_fields[argument->field];
	bool is_expected = !parameter && statement->op == BF_OP_EXPECT;
	bool may_repeat = argument->field == BF_F_SGE || is_expected;

	if (!parameter && !is_expected)
		return refuse(checker, "`%s` takes no `%s`", bf_operations[statement->op].name,
			      field->name);
	if (is_expected && check_expected_field(checker, statement, argument))
		return -1;
	if (!may_repeat && bf_statement_find(statement, argument->field) != argument)
		return refuse(checker, "`%s` is given twice", field->name);
	if ((argument->relation || argument->is_range) && !is_expected)
		return refuse(checker, "`%s` is only for the fields that an expect line checks",
			      argument->is_range ? ".."
						 : bf_word_text(bf_relations, argument->relation));
	return check_content(checker, argument, parameter ? bf_parameter_kinds(parameter) : 0);
}

static int check_required(struct bf_checker *checker, const struct bf_statement *statement)
{
	const struct bf_operation *operation = &bf_operations[statement->op];

	for (size_t list = 0; list < BF_MAX_PARAMETER_LISTS; list++)
		for (const struct bf_parameter *p = operation->lists[list]; p && p->field; p++)
			if (!bf_parameter_is_optional(p) && !bf_statement_find(statement, p->field))
				return refuse(checker, "`%s` needs `%s`: %s", operation->name,
					      bf_fields[p->field].name, bf_fields[p->field].help);
	return 0;
}

static int check_arguments(struct bf_checker *checker, const struct bf_statement *statement)
{
	size_t conditions = !!bf_statement_find(statement, BF_F_IF) +
			    !!bf_statement_find(statement, BF_F_UNLESS);

	if (statement->argument_count > BF_MAX_ARGUMENTS)
		return refuse(checker, "more than %d arguments", BF_MAX_ARGUMENTS);
	if (check_required(checker, statement))
		return -1;
	for (size_t i = 0; i < statement->argument_count; i++) {
		if (check_argument(checker, statement, &statement->arguments[i])) {
			checker->argument = i;
			return -1;
		}
	}
	if (bf_op_is(statement->op, BF_TRAIT_EXPECTATION) &&
	    statement->argument_count == 1 + conditions)
		return refuse(checker, "this line checks nothing");
	return 0;
}

static int define_results(struct bf_checker *checker, const struct bf_statement *statement)
{
	const struct bf_operation *operation = &bf_operations[statement->op];

	if (statement->op == BF_OP_PAIR && !(statement->results[0] && statement->results[1]))
		return refuse(checker, "`pair` makes two QPs: write `a, b = pair`");
	if (statement->op != BF_OP_PAIR && statement->results[1])
		return refuse(checker, "`%s` has only one result", operation->name);
	for (size_t i = 0; i < 2 && statement->results[i]; i++) {
		bf_name_id id = statement->results[i];

		if (id >= checker->program->name_count ||
		    checker->program->names[id].kind != operation->result || !operation->result)
			return refuse(checker, "`%s` has no result for this name", operation->name);
		if (is_defined(checker, id))
			return refuse(checker, "`%s` is already defined",
				      checker->program->names[id].text);
		checker->defined[id / 64] |= BF_BIT(id % 64);
	}
	return 0;
}

static int check_in_batch(struct bf_checker *checker, const struct bf_statement *statement)
{
	if (statement->op == BF_OP_REPEAT || statement->op == BF_OP_END)
		return 0;
	if (!bf_op_is(statement->op, BF_TRAIT_REQUEST))
		return refuse(checker, "a batch holds only requests, and `%s` is none",
			      bf_operations[statement->op].name);
	if (bf_statement_find(statement, BF_F_TARGET)->name != checker->batch_target)
		return refuse(checker, "this batch is for `%s`",
			      checker->program->names[checker->batch_target].text);
	if (statement->op == BF_OP_POST_RECV)
		checker->batch_receives = true;
	else
		checker->batch_sends = true;
	if (checker->batch_receives && checker->batch_sends)
		return refuse(checker, "a batch holds either sends or receives");
	return 0;
}

static uint64_t current_rounds(const struct bf_checker *checker)
{
	return checker->depth ? checker->blocks[checker->depth - 1].rounds : 1;
}

/* BF_OP_END if none is open. */
static enum bf_op innermost_block(const struct bf_checker *checker)
{
	if (!checker->depth)
		return BF_OP_END;
	return checker->program->statements[checker->blocks[checker->depth - 1].statement].op;
}

static int check_threads(struct bf_checker *checker, const struct bf_statement *statement)
{
	bool starts_thread =
		innermost_block(checker) == BF_OP_PARALLEL && statement->op != BF_OP_END;

	if (statement->op == BF_OP_PARALLEL && checker->in_parallel)
		return refuse(checker, "a `parallel` cannot stand inside another");
	if (statement->op == BF_OP_THREAD && !starts_thread)
		return refuse(checker, "a `thread` stands directly inside a `parallel`");
	if (starts_thread && ++checker->threads > BF_MAX_THREADS)
		return refuse(
			checker,
			"a `parallel` has at most %d threads; `thread` makes one of several lines",
			BF_MAX_THREADS);
	return 0;
}

static int open_block(struct bf_checker *checker, const struct bf_statement *statement)
{
	uint64_t rounds = current_rounds(checker);

	if (checker->depth == BF_MAX_DEPTH)
		return refuse(checker, "blocks are nested more than %d deep", BF_MAX_DEPTH);
	if (statement->op == BF_OP_BATCH) {
		checker->batch_target = bf_statement_find(statement, BF_F_TARGET)->name;
		checker->batch_sends = false;
		checker->batch_receives = false;
	} else if (statement->op == BF_OP_PARALLEL) {
		checker->in_parallel = true;
		checker->threads = 0;
	} else if (statement->op == BF_OP_REPEAT) {
		const struct bf_value *count = &bf_statement_find(statement, BF_F_COUNT)->value;

		/* The executor stops a program whose symbolic counts come to too much. */
		if (count->base == BF_BASE_NONE)
			rounds *= (uint32_t)count->constant;
		checker->repeats++;
	}
	checker->blocks[checker->depth++] = (struct bf_open_block){ checker->statement, rounds };
	return 0;
}

static int close_block(struct bf_checker *checker)
{
	enum bf_op block = innermost_block(checker);

	if (!checker->depth)
		return refuse(checker, "`end` has no `repeat` or `batch` to close");
	checker->depth--;
	if (block == BF_OP_BATCH)
		checker->batch_target = BF_NO_NAME;
	else if (block == BF_OP_PARALLEL)
		checker->in_parallel = false;
	else if (block == BF_OP_REPEAT)
		checker->repeats--;
	return 0;
}

int bf_check_statement(struct bf_checker *checker, size_t index)
{
	const struct bf_statement *statement = &checker->program->statements[index];

	checker->statement = index;
	checker->argument = BF_NO_ARGUMENT;
	if (index >= BF_MAX_STATEMENTS)
		return refuse(checker, "more than %d statements", BF_MAX_STATEMENTS);
	checker->steps += current_rounds(checker);
	if (checker->steps > BF_MAX_STEPS)
		return refuse(checker, "with its repeats the program runs more than %d statements",
			      BF_MAX_STEPS);
	if (check_arguments(checker, statement) || define_results(checker, statement))
		return -1;
	if (checker->batch_target && check_in_batch(checker, statement))
		return -1;
	if (check_threads(checker, statement))
		return -1;
	if (bf_op_is(statement->op, BF_TRAIT_BLOCK))
		return open_block(checker, statement);
	return statement->op == BF_OP_END ? close_block(checker) : 0;
}

int bf_check_end(struct bf_checker *checker)
{
	if (!checker->depth)
		return 0;
	checker->statement = checker->blocks[checker->depth - 1].statement;
	checker->argument = BF_NO_ARGUMENT;
	return refuse(checker, "this `%s` has no `end`",
		      bf_operations[checker->program->statements[checker->statement].op].name);
}

const char *bf_program_check(const struct bf_program *program, size_t *where)
{
	static __thread struct bf_checker checker;
	size_t index = 0;

	checker = (struct bf_checker){ .program = program };
	while (index < program->statement_count && !bf_check_statement(&checker, index))
		index++;
	if (index == program->statement_count && !bf_check_end(&checker))
		return NULL;
	if (where)
		*where = checker.statement;
	return checker.cause;
}
