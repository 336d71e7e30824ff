/* Reading the text of triggers and repairs, which has the words and numbers of programs. */
#include <ctype.h>
#include <string.h>

#include "harness/trigger/table.h"
#include "src/program/value.h"

static const struct bf_word kinds[] = {
	{ "none", 0 },
	{ "context", BF_KIND_CONTEXT },
	{ "pd", BF_KIND_PD },
	{ "td", BF_KIND_TD },
	{ "mr", BF_KIND_MR },
	{ "mw", BF_KIND_MW },
	{ "mkey", BF_KIND_MKEY },
	{ "devx", BF_KIND_DEVX },
	{ "counter", BF_KIND_COUNTER },
	{ "dm", BF_KIND_DM },
	{ "dmah", BF_KIND_DMAH },
	{ "buf", BF_KIND_BUF },
	{ "channel", BF_KIND_CHANNEL },
	{ "cq", BF_KIND_CQ },
	{ "srq", BF_KIND_SRQ },
	{ "xrcd", BF_KIND_XRCD },
	{ "qp", BF_KIND_QP },
	{ "ah", BF_KIND_AH },
	{ 0 },
};

static bool is_word(struct bf_token token, const char *word)
{
	return bf_word_is(word, token.text, token.length);
}

static bool takes_symbols(struct bf_line *line, const char *symbols)
{
	const char *at = bf_line_skip(line);
	size_t length = strlen(symbols);

	if ((size_t)(line->end - at) < length || memcmp(at, symbols, length) != 0)
		return false;
	line->at += length;
	return true;
}

/* Takes "WORD." if that stands here. */
static bool takes_prefix(struct bf_line *line, const char *word)
{
	struct bf_line ahead = *line;

	if (!is_word(bf_line_word(&ahead), word) || !bf_line_takes(&ahead, '.'))
		return false;
	*line = ahead;
	return true;
}

static int parse_operations(struct bf_line *line, bool operations[BF_OP_COUNT])
{
	if (bf_line_takes(line, '*')) {
		for (enum bf_op op = 0; op < BF_OP_COUNT; op++)
			operations[op] = !bf_op_is(op, BF_TRAIT_NO_CALL);
		return 0;
	}
	do {
		struct bf_token word = bf_line_word(line);
		struct bf_suggestion suggestion = { .text = word.text, .length = word.length };
		enum bf_op op = bf_operation_find(word.text, word.length);

		if (!word.length)
			return bf_line_unexpected(line, "an operation");
		for (enum bf_op other = 0; op == BF_OP_COUNT && other < BF_OP_COUNT; other++)
			bf_suggest(&suggestion, bf_operations[other].name);
		if (op == BF_OP_COUNT)
			return bf_line_unknown(line, "operation", &suggestion);
		if (bf_op_is(op, BF_TRAIT_NO_CALL))
			return bf_line_fail(line, word.text,
					    "`%.*s` is no call; name one of those that it makes",
					    BF_TOKEN(word));
		operations[op] = true;
	} while (bf_line_takes(line, '|'));
	return 0;
}

/* `state` is an argument of a call, and a fact of an object. */
static int parse_step(struct bf_line *line, bool of_object, uint16_t *step)
{
	struct bf_token word = bf_line_word(line);
	struct bf_suggestion suggestion = { .text = word.text, .length = word.length };

	if (!word.length)
		return bf_line_unexpected(line, "a field or a fact");
	*step = bf_field_find(word.text, word.length);
	if (bf_is_member(*step))
		*step = BF_F_NONE;
	for (enum bf_fact fact = 0; fact < BF_FACT_COUNT; fact++) {
		bool is_objects = bf_facts[fact].owners & BF_KIND_ANY_OBJECT;

		if (!is_word(word, bf_facts[fact].name))
			continue;
		if (is_objects == of_object)
			*step = BF_FIRST_FACT + fact;
		else if (!*step)
			return bf_line_fail(line, word.text, "`%.*s` is a fact of %s",
					    BF_TOKEN(word),
					    is_objects ? "an object; put `target.` before it"
						       : "the call itself, not of an object");
	}
	for (enum bf_fact fact = 0; !*step && fact < BF_FACT_COUNT; fact++)
		bf_suggest(&suggestion, bf_facts[fact].name);
	for (enum bf_field field = 1; !*step && field < BF_FIELD_COUNT; field++)
		bf_suggest(&suggestion, bf_fields[field].name);
	return *step ? 0 : bf_line_unknown(line, "field or fact", &suggestion);
}

static bool leads_to_object(uint16_t step)
{
	return step < BF_FIRST_FACT &&
	       (bf_fields[step].type == BF_TYPE_OBJECT || bf_fields[step].type == BF_TYPE_KEY);
}

static int parse_path(struct bf_line *line, struct bf_operand *operand)
{
	for (;;) {
		const char *start = bf_line_skip(line);
		uint16_t *step = &operand->path[operand->length];

		if (parse_step(line, operand->length++, step))
			return -1;
		if (*step == BF_F_SGE)
			return bf_line_fail(line, start, "an SGE has only `sge.len`");
		if (!bf_line_takes(line, '.'))
			return 0;
		if (!leads_to_object(*step) || operand->source == BF_FROM_DEVICE)
			return bf_line_fail(line, start, "only an object or a key has fields");
		if (operand->length == BF_COUNT(operand->path))
			return bf_line_fail(line, start, "a path has at most %zu steps",
					    BF_COUNT(operand->path));
	}
}

static bool sees_digit(struct bf_line *line)
{
	return !bf_line_ended(line) && isdigit((unsigned char)*line->at);
}

static int parse_operand(struct bf_line *line, struct bf_operand *operand)
{
	if (sees_digit(line))
		return bf_parse_number(line, &operand->constant);
	if (takes_prefix(line, "sge")) {
		operand->source = BF_FROM_SGE;
		return takes_symbols(line, "len") ? 0 : bf_line_unexpected(line, "`len`");
	}
	operand->source = takes_prefix(line, "dev") ? BF_FROM_DEVICE : BF_FROM_RECORD;
	takes_prefix(line, "this");
	return parse_path(line, operand);
}

static int parse_sum(struct bf_line *line, struct bf_sum *sum)
{
	char joint = '+';

	for (;;) {
		if (sum->count == BF_COUNT(sum->operands))
			return bf_line_fail(line, line->at, "a sum has at most %zu parts",
					    BF_COUNT(sum->operands));
		sum->operands[sum->count].joint = joint;
		if (parse_operand(line, &sum->operands[sum->count++]))
			return -1;
		if (bf_line_ended(line) || !strchr("+-/%", *line->at))
			return 0;
		joint = *line->at++;
	}
}

static int parse_comparison(struct bf_line *line, struct bf_term *term)
{
	static const struct {
		const char *symbols;
		enum bf_test test;
		bool is_negated;
	} comparisons[] = {
		{ "!=", BF_TEST_EQUAL, true },	 { "<=", BF_TEST_GREATER, true },
		{ ">=", BF_TEST_LESS, true },	 { "==", BF_TEST_EQUAL, false },
		{ "=", BF_TEST_EQUAL, false },	 { "<", BF_TEST_LESS, false },
		{ ">", BF_TEST_GREATER, false },
	};

	for (size_t i = 0; i < BF_COUNT(comparisons); i++) {
		if (!takes_symbols(line, comparisons[i].symbols))
			continue;
		term->test = comparisons[i].test;
		term->is_negated = comparisons[i].is_negated;
		return 0;
	}
	return bf_line_unexpected(line, "one of = != < <= > >=");
}

static int parse_word_or_number(struct bf_line *line, const struct bf_word *words, bool is_flags,
				uint64_t *value)
{
	struct bf_line ahead = *line;

	*value = 0;
	if (!words || (is_flags && sees_digit(line)))
		return bf_parse_number(line, value);
	if (!is_flags || !is_word(bf_line_word(&ahead), "none"))
		return bf_parse_word(line, words, "word", value);
	*line = ahead;
	return 0;
}

static int parse_alternatives(struct bf_line *line, const struct bf_word *words,
			      struct bf_term *term)
{
	do {
		uint64_t value;

		if (term->value_count == BF_COUNT(term->values))
			return bf_line_fail(line, line->at, "a term has at most %zu alternatives",
					    BF_COUNT(term->values));
		if (parse_word_or_number(line, words, term->test == BF_TEST_FLAGS, &value))
			return -1;
		term->values[term->value_count++] = value;
		term->mask |= term->test == BF_TEST_POSSIBLE ? BF_BIT(value % 64) : value;
	} while (bf_line_takes(line, '|'));
	return 0;
}

static bool sees_path(struct bf_line line)
{
	return bf_line_word(&line).length && bf_line_sees(&line, '.');
}

static bool sees_numbers(struct bf_line line)
{
	struct bf_error *error = line.source->error, ignored;
	uint64_t number;
	bool sees;

	line.source->error = &ignored;
	sees = !bf_parse_number(&line, &number) && bf_line_sees(&line, '|');
	line.source->error = error;
	return sees;
}

/* The words that the left side takes, and how they are tested. NULL if it is a number. */
static const struct bf_word *words_of(const struct bf_line *line, const struct bf_sum *left,
				      enum bf_test *test)
{
	const struct bf_operand *operand = left->operands;
	uint16_t step = operand->length ? operand->path[operand->length - 1] : BF_F_LEN;

	*test = BF_TEST_EQUAL;
	if (left->count > 1 || sees_path(*line))
		return NULL;
	if (step >= BF_FIRST_FACT) {
		const struct bf_fact_info *fact = &bf_facts[step - BF_FIRST_FACT];

		*test = fact->type == BF_FACT_IS_FLAGS ? BF_TEST_FLAGS : BF_TEST_POSSIBLE;
		return fact->words;
	}
	if (leads_to_object(step))
		*test = BF_TEST_KIND;
	else if (bf_fields[step].type == BF_TYPE_FLAGS)
		*test = BF_TEST_FLAGS;
	return leads_to_object(step) ? kinds : bf_fields[step].words;
}

static int parse_term(struct bf_line *line, struct bf_term *term)
{
	const struct bf_word *words;
	const char *comparison;
	enum bf_test test;

	*term = (struct bf_term){ 0 };
	if (parse_sum(line, &term->left))
		return -1;
	comparison = bf_line_skip(line);
	if (parse_comparison(line, term))
		return -1;
	words = words_of(line, &term->left, &test);
	if (!words && (term->test != BF_TEST_EQUAL || !sees_numbers(*line)))
		return parse_sum(line, &term->right);
	if (term->test != BF_TEST_EQUAL)
		return bf_line_fail(line, comparison, "words have no order; use = or !=");
	term->test = words ? test : BF_TEST_EQUAL;
	return parse_alternatives(line, words, term);
}

static int parse_pattern(struct bf_line *line, struct bf_triggers *triggers)
{
	struct bf_pattern pattern = { .trigger = triggers->count,
				      .first_term = triggers->term_count };
	bool operations[BF_OP_COUNT] = { 0 };

	if (parse_operations(line, operations))
		return -1;
	for (; !bf_line_ended(line); pattern.term_count++) {
		if (triggers->term_count == BF_MAX_TERMS)
			return bf_line_fail(line, line->at,
					    "the triggers of a device have over %d terms",
					    BF_MAX_TERMS);
		if (parse_term(line, &triggers->terms[triggers->term_count++]))
			return -1;
	}
	trigger_add_pattern(triggers, pattern, operations);
	return 0;
}

static int parse_sge_setting(struct bf_line *line, struct bf_setting *setting)
{
	if (!takes_symbols(line, "len"))
		return bf_line_unexpected(line, "`len`");
	if (takes_symbols(line, ">="))
		setting->change = BF_CHANGE_SHORTEST_SGE;
	else if (takes_symbols(line, "<="))
		setting->change = BF_CHANGE_LONGEST_SGE;
	else
		return bf_line_unexpected(line, ">= or <=");
	return bf_parse_number(line, &setting->value);
}

static int parse_setting(struct bf_line *line, struct bf_setting *setting)
{
	const char *start = bf_line_skip(line);
	const struct bf_field_info *info;
	struct bf_term values = { 0 };
	uint16_t step = 0;

	*setting = (struct bf_setting){ 0 };
	if (bf_line_takes_keyword(line, "drain")) {
		setting->change = BF_CHANGE_DRAIN;
		return 0;
	}
	if (takes_prefix(line, "sge"))
		return parse_sge_setting(line, setting);
	if (parse_step(line, false, &step))
		return -1;
	if (step >= BF_FIRST_FACT)
		return bf_line_fail(line, start, "a repair sets arguments, and this is a fact");
	setting->field = step;
	info = &bf_fields[step];
	if (info->type == BF_TYPE_FLAGS && takes_symbols(line, "+="))
		setting->change = BF_CHANGE_ADD_FLAGS;
	else if (info->type == BF_TYPE_FLAGS && takes_symbols(line, "-="))
		setting->change = BF_CHANGE_REMOVE_FLAGS;
	else if (!bf_line_takes(line, '='))
		return bf_line_unexpected(line, "=");
	else if (takes_symbols(line, "default"))
		setting->change = BF_CHANGE_DEFAULT;
	if (setting->change == BF_CHANGE_DEFAULT)
		return 0;
	if (info->type != BF_TYPE_NUMBER && !info->words)
		return bf_line_fail(line, start, "`%s` can only be set to `default`", info->name);
	if (info->type != BF_TYPE_FLAGS)
		return parse_word_or_number(line, info->words, false, &setting->value);
	values.test = BF_TEST_FLAGS;
	if (parse_alternatives(line, info->words, &values))
		return -1;
	setting->value = values.mask;
	return 0;
}

static int parse_repair(struct bf_line *line, struct bf_triggers *triggers)
{
	struct bf_repair *repair = &triggers->repairs[triggers->count];

	while (!bf_line_ended(line)) {
		if (repair->count == BF_MAX_SETTINGS)
			return bf_line_fail(line, line->at, "a repair sets at most %d arguments",
					    BF_MAX_SETTINGS);
		if (parse_setting(line, &repair->settings[repair->count++]))
			return -1;
	}
	return 0;
}

static int parse_text(const char *text, int (*parse)(struct bf_line *, struct bf_triggers *),
		      struct bf_triggers *triggers, struct bf_error *error)
{
	struct bf_error cause;
	struct bf_source source = { "", text, strlen(text), .error = &cause };
	struct bf_line line = { &source, 1, text, text, text + source.length, NULL };

	if (!parse(&line, triggers))
		return 0;
	/* The cause reads ":LINE:COLUMN: ...". */
	return bf_fail(error, BF_EXIT_USAGE, "in `%.200s`, column %.700s", text,
		       strchr(cause.message + 1, ':') + 1);
}

int bf_triggers_add(struct bf_triggers *triggers, const char *const *patterns, size_t count,
		    const char *repair, struct bf_error *error)
{
	unsigned pattern_count = triggers->pattern_count, term_count = triggers->term_count;
	int status;

	if (triggers->count == BF_MAX_TRIGGERS || pattern_count + count > BF_MAX_PATTERNS)
		return bf_fail(error, BF_EXIT_USAGE,
			       "a device may have %d triggers, with %d patterns in all",
			       BF_MAX_TRIGGERS, BF_MAX_PATTERNS);
	triggers->repairs[triggers->count].count = 0;
	status = repair ? parse_text(repair, parse_repair, triggers, error) : 0;
	for (size_t i = 0; i < count && !status; i++)
		status = parse_text(patterns[i], parse_pattern, triggers, error);
	if (!status)
		return trigger_finish(triggers, term_count);
	trigger_truncate(triggers, pattern_count, term_count);
	return -1;
}
