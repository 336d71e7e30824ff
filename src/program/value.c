#include "src/program/value.h"

#include <ctype.h>
#include <inttypes.h>

/* Constants are folded exactly, so that 2^64-1 is a number and 2^64 is an error. */
typedef __int128 wide;
#define WIDE_LIMIT ((wide)1 << 64)

/* clang-format off */
static const struct bf_word units[] = {
	{ "k", 10 }, { "kib", 10 }, { "m", 20 }, { "mib", 20 }, { "g", 30 }, { "gib", 30 },
	{ "t", 40 }, { "tib", 40 }, { NULL, 0 },
};
/* clang-format on */

unsigned bf_value_bits(enum bf_field field)
{
	if (field == BF_F_SGE)
		return 32;
	return bf_fields[field].type == BF_TYPE_SPAN ? 64 : bf_fields[field].bits;
}

static int multiply(struct bf_line *line, const char *at, wide *product, wide factor)
{
	if (factor && *product > WIDE_LIMIT / factor)
		return bf_line_fail(line, at, "the number does not fit in 64 bits");
	*product *= factor;
	return 0;
}

static int digit_value(char letter)
{
	if (!isxdigit((unsigned char)letter))
		return 16;
	return letter <= '9' ? letter - '0' : tolower((unsigned char)letter) - 'a' + 10;
}

static int apply_unit(struct bf_line *line, struct bf_token word, size_t digits, wide *number)
{
	const char *unit = word.text + digits;
	size_t length = word.length - digits;
	const struct bf_word *known = bf_word_find(units, unit, length);

	if (known)
		return multiply(line, word.text, number, (wide)1 << known->value);
	if (length == 2 && tolower((unsigned char)unit[1]) == 'b' && bf_word_find(units, unit, 1))
		return bf_line_fail(
			line, unit,
			"`%.2s` may count in 1000s or in 1024s; write `%.1siB` for 1024s", unit,
			unit);
	return bf_line_fail(line, word.text, "`%.*s` is not a number", BF_TOKEN(word));
}

static int parse_literal(struct bf_line *line, wide *number)
{
	struct bf_token word = bf_line_word(line);
	bool is_hex = word.length > 2 && bf_word_is("0x", word.text, 2);
	int radix = is_hex ? 16 : 10;
	size_t i = is_hex ? 2 : 0;

	*number = 0;
	if (!word.length || digit_value(word.text[i]) >= radix) {
		line->at = word.text;
		return bf_line_unexpected(line, "a number");
	}
	if (word.length > 1 && word.text[0] == '0' && isdigit((unsigned char)word.text[1]))
		return bf_line_fail(line, word.text,
				    "`%.*s` may be octal or decimal; drop the leading zero",
				    BF_TOKEN(word));
	for (; i < word.length && digit_value(word.text[i]) < radix; i++) {
		*number = *number * radix + digit_value(word.text[i]);
		if (*number >= WIDE_LIMIT)
			return bf_line_fail(line, word.text, "the number does not fit in 64 bits");
	}
	return i == word.length ? 0 : apply_unit(line, word, i, number);
}

static int parse_power(struct bf_line *line, wide *number)
{
	const char *start = bf_line_skip(line);
	wide base, exponent;

	if (parse_literal(line, number))
		return -1;
	if (!bf_line_takes(line, '^'))
		return 0;
	if (parse_literal(line, &exponent))
		return -1;
	base = *number;
	*number = 1;
	/* By 65 rounds any base but 0 and 1 has overflowed. */
	for (int round = 0; round < BF_MIN(exponent, 65); round++)
		if (multiply(line, start, number, base))
			return -1;
	return 0;
}

int bf_parse_number(struct bf_line *line, uint64_t *value)
{
	const char *start = bf_line_skip(line);
	wide number;

	if (parse_power(line, &number))
		return -1;
	*value = number;
	return number > UINT64_MAX ? bf_line_fail(line, start, "the number does not fit in 64 bits")
				   : 0;
}

static int parse_name(struct bf_line *line, const struct bf_program *program, bf_name_id *id)
{
	struct bf_token word = bf_line_word(line);
	struct bf_suggestion suggestion = { .text = word.text, .length = word.length };

	if (!word.length)
		return bf_line_unexpected(line, "a name");
	*id = bf_program_find_name(program, word.text, word.length);
	if (*id)
		return 0;
	for (size_t other = 1; other < program->name_count; other++)
		bf_suggest(&suggestion, program->names[other].text);
	return bf_line_unknown(line, "name", &suggestion);
}

static int parse_field(struct bf_line *line, unsigned owner, enum bf_field *field)
{
	struct bf_suggestion suggestion;
	struct bf_token word;

	if (!bf_line_takes(line, '.'))
		return bf_line_unexpected(line, "`.` and a field, as in `mr.end` or `mr.rkey`,");
	word = bf_line_word(line);
	if (!word.length)
		return bf_line_unexpected(line, "a field");
	*field = bf_field_find(word.text, word.length);
	if (*field)
		return 0;
	suggestion = (struct bf_suggestion){ .text = word.text, .length = word.length };
	for (enum bf_field other = 0; other < BF_FIELD_COUNT; other++)
		if (bf_fields[other].owners & owner)
			bf_suggest(&suggestion, bf_fields[other].name);
	return bf_line_unknown(line, "field", &suggestion);
}

static int parse_reference(struct bf_line *line, const struct bf_program *program,
			   struct bf_value *value)
{
	struct bf_token word = bf_line_word(line);

	if (value->base)
		return bf_line_fail(line, word.text, "a value can depend on only one other");
	if (bf_word_is("i", word.text, word.length)) {
		value->base = BF_BASE_ROUND;
		return 0;
	}
	if (bf_word_is("dev", word.text, word.length)) {
		value->base = BF_BASE_DEVICE;
		return parse_field(line, BF_KIND_DEVICE, &value->field);
	}
	line->at = word.text;
	value->base = BF_BASE_NAME;
	if (parse_name(line, program, &value->name))
		return -1;
	return parse_field(line, program->names[value->name].kind, &value->field);
}

static bool sees_letter(struct bf_line *line)
{
	return !bf_line_ended(line) && (isalpha((unsigned char)*line->at) || *line->at == '_');
}

/* FACTOR [* FACTOR]... [/ NUMBER], where one factor may be a reference. */
struct term {
	bool has_reference;
	wide product;
	wide divisor;
};

static int parse_term(struct bf_line *line, const struct bf_program *program,
		      struct bf_value *value, struct term *term)
{
	const char *start = bf_line_skip(line);
	wide factor;

	*term = (struct term){ .product = 1, .divisor = 1 };
	do {
		if (sees_letter(line)) {
			term->has_reference = true;
			if (parse_reference(line, program, value))
				return -1;
		} else if (parse_power(line, &factor) ||
			   multiply(line, start, &term->product, factor)) {
			return -1;
		}
	} while (bf_line_takes(line, '*'));
	if (bf_line_takes(line, '/') && parse_power(line, &term->divisor))
		return -1;
	return term->divisor ? 0 : bf_line_fail(line, start, "division by zero");
}

static int scale_reference(struct bf_line *line, const char *start, const struct term *term,
			   struct bf_value *value)
{
	if (term->product > UINT32_MAX || term->divisor > UINT16_MAX)
		return bf_line_fail(line, start,
				    "a multiplier must be below 2^32, and a divisor below 2^16");
	value->multiplier = term->product == 1 ? 0 : term->product;
	value->divisor = term->divisor == 1 ? 0 : term->divisor;
	if (!term->product)
		*value = (struct bf_value){ 0 };
	return 0;
}

static int parse_sum(struct bf_line *line, const struct bf_program *program, struct bf_value *value,
		     wide *sum)
{
	*sum = 0;
	do {
		const char *start = bf_line_skip(line);
		bool is_negative = false;
		struct term term;

		while (bf_line_sees(line, '+') || bf_line_sees(line, '-'))
			is_negative ^= *line->at++ == '-';
		if (parse_term(line, program, value, &term))
			return -1;
		if (!term.has_reference)
			*sum += (is_negative ? -term.product : term.product) / term.divisor;
		else if (is_negative)
			return bf_line_fail(line, start, "only numbers can be subtracted");
		else if (scale_reference(line, start, &term, value))
			return -1;
	} while (bf_line_sees(line, '+') || bf_line_sees(line, '-'));
	return 0;
}

static int parse_value(struct bf_line *line, const struct bf_program *program, unsigned bits,
		       struct bf_value *value)
{
	const char *start = bf_line_skip(line);
	wide sum, limit;

	if (parse_sum(line, program, value, &sum))
		return -1;
	if (value->base)
		bits = 64;
	limit = (wide)1 << bits;
	if (sum >= limit || sum < -limit / 2)
		return bf_line_fail(line, start, "the number does not fit in %u bits", bits);
	value->constant = sum & (limit - 1);
	return 0;
}

static int fail_on_word(struct bf_line *line, struct bf_token word, const struct bf_word *words,
			const char *what)
{
	struct bf_suggestion suggestion = { .text = word.text, .length = word.length };
	char list[800] = "";
	size_t length = 0;

	for (; words->text; words++) {
		bf_suggest(&suggestion, words->text);
		if (length < sizeof(list))
			length += snprintf(list + length, sizeof(list) - length, "%s%s",
					   length ? ", " : "", words->text);
	}
	if (suggestion.best)
		return bf_line_unknown(line, what, &suggestion);
	return bf_line_fail(line, word.text, "unknown %s `%.*s`; it is one of %s", what,
			    BF_TOKEN(word), list);
}

int bf_parse_word(struct bf_line *line, const struct bf_word *words, const char *what,
		  uint64_t *value)
{
	struct bf_token word = bf_line_word(line);
	const struct bf_word *known = bf_word_find(words, word.text, word.length);

	if (!word.length)
		return bf_line_unexpected(line, "a word");
	/* Sizes such as an MTU are words too, and may be written 4k or 0x200. */
	if (!known && isdigit((unsigned char)word.text[0])) {
		char decimal[24];
		wide number;

		line->at = word.text;
		if (parse_literal(line, &number))
			return -1;
		known = bf_word_find(
			words, decimal,
			snprintf(decimal, sizeof(decimal), "%" PRIu64, (uint64_t)number));
	}
	if (!known)
		return fail_on_word(line, word, words, what);
	*value = known->value;
	return 0;
}

static int parse_flags(struct bf_line *line, const struct bf_field_info *field, uint64_t *flags)
{
	do {
		struct bf_token word = bf_line_word(line);
		bool is_number = word.length && isdigit((unsigned char)word.text[0]);
		uint64_t flag = 0;
		wide number = 0;

		if (bf_word_is("none", word.text, word.length))
			continue;
		line->at = word.text;
		if (is_number ? parse_literal(line, &number)
			      : bf_parse_word(line, field->words, "flag", &flag))
			return -1;
		*flags |= flag | number;
	} while (bf_line_takes(line, '|'));
	return 0;
}

static int parse_location(struct bf_line *line, const struct bf_program *program,
			  struct bf_argument *argument)
{
	bool is_span = bf_fields[argument->field].type == BF_TYPE_SPAN;
	const char *form =
		is_span ? "`:`, as in REGION:OFFSET:LENGTH," : "`:`, as in REGION:OFFSET,";
	const char *key;

	if (parse_name(line, program, &argument->name))
		return -1;
	if (!bf_line_takes(line, ':'))
		return bf_line_unexpected(line, form);
	if (parse_value(line, program, 64, &argument->value))
		return -1;
	if (is_span && !bf_line_takes(line, ':'))
		return bf_line_unexpected(line, form);
	if (is_span &&
	    parse_value(line, program, bf_value_bits(argument->field), &argument->length))
		return -1;
	if (!bf_line_takes(line, ':'))
		return 0;
	key = bf_line_skip(line);
	if (parse_value(line, program, 32, &argument->key))
		return -1;
	if (!argument->key.base)
		return bf_line_fail(line, key, "expected a key, such as `mr.rkey` or `mr.lkey+1`");
	return 0;
}

int bf_parse_argument_value(struct bf_line *line, const struct bf_program *program,
			    struct bf_argument *argument)
{
	const struct bf_field_info *field = &bf_fields[argument->field];

	switch (field->type) {
	case BF_TYPE_CHOICE:
		return bf_parse_word(line, field->words, field->name, &argument->value.constant);
	case BF_TYPE_FLAGS:
		return parse_flags(line, field, &argument->value.constant);
	case BF_TYPE_OBJECT:
		return parse_name(line, program, &argument->name);
	case BF_TYPE_SPAN:
	case BF_TYPE_PLACE:
		return parse_location(line, program, argument);
	default:
		if (parse_value(line, program, field->bits, &argument->value))
			return -1;
		argument->is_range = bf_line_takes_all(line, "..");
		return argument->is_range
			       ? parse_value(line, program, field->bits, &argument->length)
			       : 0;
	}
}
