#include "src/program/axes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "src/program/program.h"

static size_t row_count(const struct bf_axis *axis)
{
	return axis->cell_count / axis->column_count;
}

static const char *cell_at(const struct bf_axis *axis, size_t row, size_t column)
{
	return axis->cells[row * axis->column_count + column];
}

static bool cell_is(const char *cell, struct bf_token text)
{
	return !strncasecmp(cell, text.text, text.length) && !cell[text.length];
}

static const struct bf_axis *find_column(const struct bf_axes *axes, struct bf_token name,
					 size_t *column)
{
	for (const struct bf_axis *axis = axes->axes; axis < axes->axes + axes->count; axis++)
		for (*column = 0; *column < axis->column_count; ++*column)
			if (axis->columns[*column].length == name.length &&
			    !strncasecmp(axis->columns[*column].text, name.text, name.length))
				return axis;
	return NULL;
}

static const struct bf_axis *parse_column(const struct bf_axes *axes, struct bf_line *line,
					  size_t *column)
{
	struct bf_token name = bf_line_word(line);
	const struct bf_axis *axis = find_column(axes, name, column);

	if (!name.length)
		bf_line_unexpected(line, "a name from a `vary` line");
	else if (!axis)
		bf_line_fail(line, name.text, "no `vary` line has `%.*s`", BF_TOKEN(name));
	return axis;
}

/* Plain ASCII up to a space or one of `stops`, or anything between quotes. */
static int parse_text(struct bf_line *line, const char *stops, struct bf_token *text)
{
	bool quoted = bf_line_takes(line, '"');

	*text = (struct bf_token){ line->at, 0 };
	for (; line->at < line->end; line->at++) {
		if (quoted ? !isprint((unsigned char)*line->at) && *line->at != '\t'
			   : !isgraph((unsigned char)*line->at) || strchr(stops, *line->at))
			break;
		if (*line->at == '"' || *line->at == '#' || *line->at == '\\')
			break;
	}
	text->length = line->at - text->text;
	if (quoted && (line->at == line->end || *line->at++ != '"'))
		return bf_line_fail(line, text->text - 1, "this quote is not closed");
	return quoted || text->length ? 0 : bf_line_unexpected(line, "a value");
}

static void add_cell(struct bf_axis *axis, char *cell)
{
	axis->cells = bf_reserve(axis->cells, &axis->cell_capacity, axis->cell_count + 1,
				 sizeof(*axis->cells));
	axis->cells[axis->cell_count++] = cell;
}

static int add_label(struct bf_axis *axis, struct bf_line *line, struct bf_token label)
{
	char *cell = bf_format("%.*s", (int)label.length, label.text);

	add_cell(axis, cell);
	if (!*cell || strpbrk(cell, " \t/,="))
		return bf_line_fail(
			line, label.text,
			"the first value of a row goes into the case's name, so it cannot "
			"be empty or hold a space, `/`, `,` or `=`; put a label before it");
	for (char *letter = cell; *letter; letter++)
		*letter = tolower((unsigned char)*letter);
	for (size_t i = 0; i + 1 < axis->cell_count; i += axis->column_count)
		if (!strcmp(axis->cells[i], cell))
			return bf_line_fail(line, label.text, "`%.*s` is in this axis twice",
					    BF_TOKEN(label));
	return 0;
}

static bool is_range(struct bf_token text, unsigned *first, unsigned *last)
{
	char copy[24] = "", *dots, *end;

	if (text.length >= sizeof(copy) || !text.length || !isdigit((unsigned char)text.text[0]))
		return false;
	memcpy(copy, text.text, text.length);
	*first = BF_MIN(strtoull(copy, &dots, 10), UINT32_MAX - 1);
	if (strncmp(dots, "..", 2) != 0 || !isdigit((unsigned char)dots[2]))
		return false;
	*last = BF_MIN(strtoull(dots + 2, &end, 10), UINT32_MAX - 1);
	return !*end;
}

static int add_range(struct bf_axis *axis, struct bf_line *line, struct bf_token text,
		     unsigned first, unsigned last)
{
	size_t earlier = axis->cell_count;

	if (last < first || last - first >= BF_MAX_CASES)
		return bf_line_fail(line, text.text,
				    "a range counts upwards, over at most %d numbers",
				    BF_MAX_CASES);
	for (size_t i = 0; i < earlier; i++) {
		char *end;
		unsigned long number = strtoul(axis->cells[i], &end, 10);

		if (!*end && number >= first && number <= last)
			return bf_line_fail(line, text.text, "`%lu` is in this axis twice", number);
	}
	for (unsigned number = first; number <= last; number++)
		add_cell(axis, bf_format("%u", number));
	return 0;
}

static int parse_row(struct bf_axis *axis, struct bf_line *line)
{
	struct bf_token text;
	unsigned first, last;

	if (parse_text(line, ",", &text))
		return -1;
	if (axis->column_count == 1 && is_range(text, &first, &last))
		return add_range(axis, line, text, first, last);
	if (add_label(axis, line, text))
		return -1;
	for (size_t column = 1; column < axis->column_count; column++) {
		if (parse_text(line, ",", &text))
			return -1;
		add_cell(axis, bf_format("%.*s", (int)text.length, text.text));
	}
	return 0;
}

static int parse_columns(struct bf_axes *axes, struct bf_axis *axis, struct bf_line *line)
{
	do {
		struct bf_token name = bf_line_word(line);
		size_t column;

		if (!name.length)
			return bf_line_unexpected(line, axis->column_count ? "`=`" : "a name");
		if (find_column(axes, name, &column))
			return bf_line_fail(line, name.text, "`%.*s` is varied twice",
					    BF_TOKEN(name));
		if (axis->column_count == BF_MAX_COLUMNS)
			return bf_line_fail(line, name.text, "more than %d names", BF_MAX_COLUMNS);
		axis->columns[axis->column_count++] = name;
	} while (!bf_line_takes(line, '='));
	return 0;
}

int bf_axes_parse(struct bf_axes *axes, struct bf_line *line)
{
	struct bf_axis *axis;

	if (axes->count == BF_MAX_AXES)
		return bf_line_fail(line, line->start, "more than %d `vary` lines", BF_MAX_AXES);
	axis = &axes->axes[axes->count++];
	if (parse_columns(axes, axis, line))
		return -1;
	do {
		const char *start = bf_line_skip(line);

		if (parse_row(axis, line))
			return -1;
		if (bf_axes_size(axes) > BF_MAX_CASES)
			return bf_line_fail(line, start, "the axes make more than %d cases",
					    BF_MAX_CASES);
	} while (bf_line_takes(line, ','));
	return bf_line_ended(line) ? 0 : bf_line_unexpected(line, "`,` after a full row");
}

void bf_axes_free(struct bf_axes *axes)
{
	for (struct bf_axis *axis = axes->axes; axis < axes->axes + axes->count; axis++) {
		for (size_t i = 0; i < axis->cell_count; i++)
			free(axis->cells[i]);
		free(axis->cells);
	}
	free(axes->text);
	free(axes->origins);
}

size_t bf_axes_size(const struct bf_axes *axes)
{
	size_t size = 1;

	for (size_t i = 0; i < axes->count; i++)
		size *= row_count(&axes->axes[i]);
	return size;
}

bool bf_axes_next(struct bf_axes *axes)
{
	for (size_t i = axes->count; i > 0; i--) {
		struct bf_axis *axis = &axes->axes[i - 1];

		if (++axis->row < row_count(axis))
			return true;
		axis->row = 0;
	}
	return false;
}

void bf_axes_print(const struct bf_axes *axes, FILE *out)
{
	for (size_t i = 0; i < axes->count; i++) {
		const struct bf_axis *axis = &axes->axes[i];

		if (i)
			fputc(',', out);
		for (size_t letter = 0; letter < axis->columns[0].length; letter++)
			fputc(tolower((unsigned char)axis->columns[0].text[letter]), out);
		fprintf(out, "=%s", cell_at(axis, axis->row, 0));
	}
}

static bool column_has(const struct bf_axis *axis, size_t column, struct bf_token text)
{
	for (size_t row = 0; row < row_count(axis); row++)
		if (cell_is(cell_at(axis, row, column), text))
			return true;
	return false;
}

static int test_condition(const struct bf_axes *axes, struct bf_line *line, bool *holds)
{
	bool is_negated, matches = false;
	size_t column;
	const struct bf_axis *axis = parse_column(axes, line, &column);

	if (!axis)
		return -1;
	is_negated = bf_line_takes(line, '!');
	if (!bf_line_takes(line, '='))
		return bf_line_unexpected(line, "`=` or `!=`");
	do {
		struct bf_token text;

		if (parse_text(line, "|:", &text))
			return -1;
		if (axes->checks_values && !column_has(axis, column, text))
			return bf_line_fail(line, text.text, "`%.*s` is never `%.*s`",
					    BF_TOKEN(axis->columns[column]), BF_TOKEN(text));
		matches |= cell_is(cell_at(axis, axis->row, column), text);
	} while (bf_line_takes(line, '|'));
	*holds &= matches != is_negated;
	return 0;
}

int bf_axes_test(const struct bf_axes *axes, struct bf_line *line, bool *holds)
{
	do {
		if (test_condition(axes, line, holds))
			return -1;
	} while (!bf_line_ended(line) && !bf_line_sees(line, ':'));
	return 0;
}

static void emit(struct bf_axes *axes, size_t *length, const char *text, size_t count,
		 size_t origin)
{
	axes->text = bf_reserve(axes->text, &axes->text_capacity, *length + count + 1, 1);
	axes->origins = bf_reserve(axes->origins, &axes->origin_capacity, *length + count + 1,
				   sizeof(*axes->origins));
	for (size_t i = 0; i < count; i++) {
		axes->text[*length] = text[i];
		axes->origins[(*length)++] = origin;
	}
	axes->origins[*length] = origin;
}

static const char *parse_variable(const struct bf_axes *axes, struct bf_line *line)
{
	bool is_braced = bf_line_takes(line, '{');
	size_t column;
	const struct bf_axis *axis = parse_column(axes, line, &column);

	if (!axis)
		return NULL;
	if (is_braced && !bf_line_takes(line, '}')) {
		bf_line_unexpected(line, "`}`");
		return NULL;
	}
	return cell_at(axis, axis->row, column);
}

int bf_axes_substitute(struct bf_axes *axes, struct bf_line *line)
{
	size_t length = 0;

	if (!memchr(line->at, '$', line->end - line->at))
		return 0;
	while (line->at < line->end) {
		const char *start = line->at, *value;
		size_t space = bf_line_space(line, start);

		line->at += space ? space : 1;
		if (space || *start != '$') {
			emit(axes, &length, space ? " " : start, 1, bf_line_origin(line, start));
			continue;
		}
		value = parse_variable(axes, line);
		if (!value)
			return -1;
		emit(axes, &length, value, strlen(value), bf_line_origin(line, start));
		if (length > BF_MAX_FILE_BYTES)
			return bf_line_fail(line, start, "the line grows beyond %d bytes",
					    BF_MAX_FILE_BYTES);
	}
	emit(axes, &length, "", 0, bf_line_origin(line, line->end));
	line->start = line->at = axes->text;
	line->end = axes->text + length;
	line->origins = axes->origins;
	return 0;
}
