#include "src/program/parse.h"

#include <ctype.h>
#include <string.h>

#include "src/program/value.h"

static const char *const scenario_keywords[] = { "vary", "when", "omit" };

/* A statement on its way in, and where its parts stand in the line. */
struct draft {
	struct bf_statement *statement;
	const char *start;
	struct bf_token results[2];
	const char *arguments[BF_MAX_ARGUMENTS];
	size_t positionals;
};

static int parse_needs(struct bf_program *program, struct bf_line *line)
{
	while (!bf_line_ended(line)) {
		const char *start = line->at;
		uint64_t *set = bf_line_takes(line, '!') ? &program->shuns : &program->needs;
		uint64_t feature;

		if (bf_parse_word(line, bf_words_features, "feature", &feature))
			return -1;
		*set |= feature;
		if (program->needs & program->shuns)
			return bf_line_fail(line, start, "no device both has and lacks `%s`",
					    bf_word_text(bf_words_features, feature));
		bf_line_takes(line, ',');
	}
	return 0;
}

static int check_new_name(struct bf_line *line, struct bf_token name)
{
	if (!name.length || isdigit((unsigned char)name.text[0])) {
		line->at = name.text;
		return bf_line_unexpected(line, "a name");
	}
	if (name.length > BF_MAX_NAME_LENGTH)
		return bf_line_fail(line, name.text, "a name has at most %d letters",
				    BF_MAX_NAME_LENGTH);
	if (bf_word_is("i", name.text, name.length) || bf_word_is("dev", name.text, name.length))
		return bf_line_fail(line, name.text, "the name `%.*s` is reserved", BF_TOKEN(name));
	return 0;
}

static int parse_results(struct bf_line *line, struct draft *draft)
{
	struct bf_token first = bf_line_word(line);

	if (!bf_line_sees(line, '=') && !bf_line_sees(line, ',')) {
		line->at = first.text;
		return 0;
	}
	draft->results[0] = first;
	if (check_new_name(line, first))
		return -1;
	if (bf_line_takes(line, ',')) {
		draft->results[1] = bf_line_word(line);
		if (check_new_name(line, draft->results[1]))
			return -1;
	}
	return bf_line_takes(line, '=') ? 0 : bf_line_unexpected(line, "`=`");
}

static int parse_operation(struct bf_line *line, enum bf_op *op)
{
	struct bf_token word = bf_line_word(line);
	struct bf_suggestion suggestion = { .text = word.text, .length = word.length };

	*op = bf_operation_find(word.text, word.length);
	if (*op < BF_OP_COUNT)
		return 0;
	if (!word.length)
		return bf_line_unexpected(line, "an operation");
	for (size_t i = 0; i < BF_COUNT(scenario_keywords); i++) {
		if (bf_word_is(scenario_keywords[i], word.text, word.length))
			return bf_line_fail(line, word.text,
					    "`%s` starts a line of a scenario with many cases, and "
					    "a single case is wanted here",
					    scenario_keywords[i]);
		bf_suggest(&suggestion, scenario_keywords[i]);
	}
	bf_suggest(&suggestion, "needs");
	bf_suggest(&suggestion, "mirrors");
	for (enum bf_op other = 0; other < BF_OP_COUNT; other++)
		bf_suggest(&suggestion, bf_operations[other].name);
	return bf_line_unknown(line, "operation", &suggestion);
}

static int find_argument(struct bf_line *line, enum bf_op op, struct bf_token word,
			 enum bf_field *field)
{
	struct bf_suggestion suggestion = { .text = word.text, .length = word.length };
	const struct bf_operation *operation = &bf_operations[op];

	for (size_t list = 0; list < BF_MAX_PARAMETER_LISTS; list++) {
		for (const struct bf_parameter *p = operation->lists[list]; p && p->field; p++) {
			*field = p->field;
			if (bf_word_is(bf_fields[p->field].name, word.text, word.length))
				return 0;
		}
	}
	*field = bf_field_find(word.text, word.length);
	if (op == BF_OP_EXPECT && *field)
		return 0;
	if (*field)
		return bf_line_fail(line, word.text, "`%s` takes no `%s`", operation->name,
				    bf_fields[*field].name);
	for (enum bf_field other = 0; other < BF_MEMBERS_END; other++)
		if (bf_parameter_find(op, other) || op == BF_OP_EXPECT)
			bf_suggest(&suggestion, bf_fields[other].name);
	return bf_line_unknown(line, "argument", &suggestion);
}

/* clang-format off */
const struct bf_word bf_relations[] = {
	{ "=", BF_IS }, { "!=", BF_IS_NOT }, { ">=", BF_AT_LEAST }, { "<=", BF_AT_MOST },
	{ ">", BF_ABOVE }, { "<", BF_BELOW }, { NULL, 0 },
};
/* clang-format on */

/* Reads `NAME=`, `NAME!=` and the like, or finds which positional argument stands here. */
static int parse_argument_name(struct bf_line *line, struct draft *draft,
			       struct bf_argument *argument)
{
	struct bf_token word = bf_line_word(line);
	const struct bf_parameter *next;

	for (const struct bf_word *sign = bf_relations; word.length && sign->text; sign++) {
		if (bf_line_takes_all(line, sign->text)) {
			argument->relation = sign->value;
			return find_argument(line, draft->statement->op, word, &argument->field);
		}
	}
	line->at = word.text;
	next = bf_parameter_at(draft->statement->op, draft->positionals++);
	if (!next || next->presence != BF_POSITIONAL)
		return bf_line_unexpected(line, "an argument, as NAME=VALUE");
	argument->field = next->field;
	return 0;
}

static int parse_argument(struct bf_parser *parser, struct bf_line *line, struct draft *draft)
{
	struct bf_statement *statement = draft->statement;
	const char *start = bf_line_skip(line);
	struct bf_argument named = { 0 };
	bool has_alternatives;

	if (parse_argument_name(line, draft, &named))
		return -1;
	has_alternatives =
		statement->op == BF_OP_EXPECT && !bf_parameter_find(BF_OP_EXPECT, named.field);
	/* Written twice, it could mean either of them or both. */
	if (has_alternatives && bf_statement_find(statement, named.field))
		return bf_line_fail(
			line, start,
			"`%s` is given twice; `a|b` allows either, and `a..b` what lies between",
			bf_fields[named.field].name);
	do {
		struct bf_argument argument = named;

		if (statement->argument_count == BF_MAX_ARGUMENTS)
			return bf_line_fail(line, start, "more than %d arguments",
					    BF_MAX_ARGUMENTS);
		if (bf_parse_argument_value(line, parser->program, &argument))
			return -1;
		draft->arguments[statement->argument_count] = start;
		*bf_statement_add(statement, argument.field) = argument;
	} while (has_alternatives && bf_line_takes(line, '|'));
	return 0;
}

static int name_results(struct bf_parser *parser, struct bf_line *line, struct draft *draft)
{
	for (size_t i = 0; i < 2 && draft->results[i].length; i++) {
		struct bf_token name = draft->results[i];
		char text[BF_MAX_NAME_LENGTH + 1] = "";

		if (bf_program_find_name(parser->program, name.text, name.length))
			return bf_line_fail(line, name.text, "`%.*s` is already defined",
					    BF_TOKEN(name));
		memcpy(text, name.text, name.length);
		draft->statement->results[i] = bf_program_add_name(
			parser->program, text, bf_operations[draft->statement->op].result);
	}
	return 0;
}

static struct bf_statement *append(struct bf_parser *parser, const struct bf_line *line,
				   enum bf_op op)
{
	struct bf_program *program = parser->program;
	struct bf_statement *statement = bf_program_insert(program, program->statement_count, op);

	statement->line = line->number;
	return statement;
}

static int check_last(struct bf_parser *parser, const struct bf_line *line,
		      const struct draft *draft)
{
	struct bf_checker *checker = &parser->checker;
	unsigned depth = checker->depth;

	if (bf_check_statement(checker, parser->program->statement_count - 1))
		return bf_line_fail(line,
				    checker->argument == BF_NO_ARGUMENT
					    ? draft->start
					    : draft->arguments[checker->argument],
				    "%s", checker->cause);
	if (checker->depth > depth)
		parser->block_origins[depth] = bf_line_origin(line, draft->start);
	return 0;
}

/* Stops at the end of the line, or at the colon of `repeat N: STATEMENT`. */
static int parse_statement(struct bf_parser *parser, struct bf_line *line, struct draft *draft)
{
	enum bf_op op;

	draft->start = bf_line_skip(line);
	draft->results[0] = draft->results[1] = (struct bf_token){ 0 };
	draft->positionals = 0;
	if (parse_results(line, draft) || parse_operation(line, &op))
		return -1;
	draft->statement = append(parser, line, op);
	while (!bf_line_ended(line) && !(op == BF_OP_REPEAT && bf_line_sees(line, ':')))
		if (parse_argument(parser, line, draft))
			return -1;
	if (name_results(parser, line, draft))
		return -1;
	return check_last(parser, line, draft);
}

static int parse_statements(struct bf_parser *parser, struct bf_line *line)
{
	unsigned one_line_repeats = 0;
	struct draft draft;

	for (;;) {
		if (parse_statement(parser, line, &draft))
			return -1;
		if (!bf_line_takes(line, ':'))
			break;
		one_line_repeats++;
	}
	if (one_line_repeats &&
	    (draft.statement->op == BF_OP_END || bf_op_is(draft.statement->op, BF_TRAIT_BLOCK)))
		return bf_line_fail(line, draft.start,
				    "`repeat N:` takes one statement; for a block, drop the colon");
	while (one_line_repeats--) {
		append(parser, line, BF_OP_END);
		if (check_last(parser, line, &draft))
			return -1;
	}
	return 0;
}

void bf_parser_start(struct bf_parser *parser, struct bf_program *program, struct bf_source *source)
{
	*parser = (struct bf_parser){ .program = program, .source = source };
	parser->checker.program = program;
}

int bf_parser_line(struct bf_parser *parser, struct bf_line *line)
{
	if (bf_line_ended(line) || bf_line_takes_keyword(line, "mirrors"))
		return 0;
	if (bf_line_takes_keyword(line, "needs"))
		return parse_needs(parser->program, line);
	return parse_statements(parser, line);
}

int bf_parser_finish(struct bf_parser *parser)
{
	struct bf_line whole = { .source = parser->source };
	struct bf_checker *checker = &parser->checker;

	if (!bf_check_end(checker))
		return 0;
	return bf_line_fail(&whole,
			    parser->source->text + parser->block_origins[checker->depth - 1], "%s",
			    checker->cause);
}

int bf_program_parse(struct bf_program *program, const char *text, size_t length, const char *path,
		     struct bf_error *error)
{
	struct bf_source source;
	struct bf_parser parser;
	struct bf_line line;
	int failed = bf_source_open(&source, text, length, path, error);

	bf_parser_start(&parser, program, &source);
	while (!failed && bf_source_next(&source, &line))
		failed = bf_parser_line(&parser, &line);
	if (!failed && !bf_parser_finish(&parser))
		return 0;
	bf_program_free(program);
	return -1;
}
