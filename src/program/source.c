#include "src/program/source.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

#include "src/program/program.h"

#define BOM "\xef\xbb\xbf"

/* What editors and web pages leave behind: a BOM, and no-break, zero-width and wide spaces. */
static const char *const unicode_spaces[] = { BOM, "\xc2\xa0", "\xe2\x80\x8b", "\xe3\x80\x80" };

static bool starts_with(const char *at, const char *end, const char *prefix)
{
	return (size_t)(end - at) >= strlen(prefix) && !memcmp(at, prefix, strlen(prefix));
}

static const char *find_newline(const char *at, const char *end)
{
	while (at < end && *at != '\n' && *at != '\r')
		at++;
	return at;
}

static const char *past_newline(const char *at, const char *end)
{
	return starts_with(at, end, "\r\n") ? at + 2 : at + (at < end);
}

/* Most bytes: those that start no space, comment or continuation. */
static bool is_plain(unsigned char byte)
{
	return byte > '#' && byte < 0x80 && byte != '\\';
}

static size_t blank_length(const char *at, const char *end)
{
	if ((unsigned char)*at < 0x80)
		return *at == ' ' || (*at >= '\t' && *at <= '\r');
	for (size_t i = 0; i < BF_COUNT(unicode_spaces); i++)
		if (starts_with(at, end, unicode_spaces[i]))
			return strlen(unicode_spaces[i]);
	return 0;
}

static const char *past_blanks(const char *at, const char *end)
{
	while (at < end && blank_length(at, end))
		at += blank_length(at, end);
	return at;
}

size_t bf_line_space(const struct bf_line *line, const char *at)
{
	const char *newline, *rest;

	if (at == line->end)
		return 0;
	if (*at != '#' && *at != '\\')
		return blank_length(at, line->end);
	newline = find_newline(at, line->end);
	rest = *at == '#' ? at : past_blanks(at + 1, newline);
	return rest == newline || *rest == '#' ? newline - at : 0;
}

const char *bf_line_skip(struct bf_line *line)
{
	size_t length;

	while (line->at < line->end && !is_plain(*line->at) &&
	       (length = bf_line_space(line, line->at)))
		line->at += length;
	return line->at;
}

bool bf_line_ended(struct bf_line *line)
{
	return bf_line_skip(line) == line->end;
}

bool bf_line_sees(struct bf_line *line, char symbol)
{
	return !bf_line_ended(line) && *line->at == symbol;
}

bool bf_line_takes(struct bf_line *line, char symbol)
{
	bool seen = bf_line_sees(line, symbol);

	line->at += seen;
	return seen;
}

static bool is_word_letter(char letter)
{
	return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
	       (letter >= '0' && letter <= '9') || letter == '_';
}

bool bf_line_takes_all(struct bf_line *line, const char *symbols)
{
	const char *start = line->at;

	while (*symbols && bf_line_takes(line, *symbols))
		symbols++;
	if (*symbols)
		line->at = start;
	return !*symbols;
}

struct bf_token bf_line_word(struct bf_line *line)
{
	const char *start = bf_line_skip(line);

	while (line->at < line->end && is_word_letter(*line->at))
		line->at++;
	return (struct bf_token){ start, line->at - start };
}

bool bf_line_takes_keyword(struct bf_line *line, const char *keyword)
{
	struct bf_token word = bf_line_word(line);

	if (bf_word_is(keyword, word.text, word.length) && !bf_line_sees(line, '=') &&
	    !bf_line_sees(line, ','))
		return true;
	line->at = word.text;
	return false;
}

/* The last byte of a physical line that is neither space nor comment, or 0. */
static char last_symbol(const char *at, const char *newline)
{
	char last = 0;

	while (at < newline && *at != '#') {
		size_t blank = is_plain(*at) ? 0 : blank_length(at, newline);

		if (!blank)
			last = *at;
		at += blank ? blank : 1;
	}
	return last;
}

bool bf_source_next(struct bf_source *source, struct bf_line *line)
{
	const char *end = source->text + source->length;
	const char *at = source->text + source->next;
	bool goes_on = false;

	*line = (struct bf_line){ .source = source };
	while (at < end && (!line->start || goes_on)) {
		const char *newline = find_newline(at, end);
		char last = last_symbol(at, newline);

		source->number++;
		if (last && !line->start) {
			line->start = at;
			line->number = source->number;
		}
		if (last) {
			line->end = newline;
			goes_on = last == ',' || last == '\\';
		}
		at = past_newline(newline, end);
	}
	source->next = at - source->text;
	line->at = line->start;
	return line->start;
}

char *bf_source_first_comment(const struct bf_source *source)
{
	const char *end = source->text + source->length;
	char *comment = bf_alloc(source->length + 1, 1);
	size_t length = 0;

	for (const char *at = source->text, *newline; at < end; at = past_newline(newline, end)) {
		newline = find_newline(at, end);
		at = past_blanks(at, newline);
		if (length &&
		    (at == newline || *at != '#' || past_blanks(at + 1, newline) == newline))
			break;
		if (at == newline || *at != '#')
			continue;
		while ((at = past_blanks(at + (*at == '#'), newline)) < newline) {
			if (length)
				comment[length++] = ' ';
			while (at < newline && !blank_length(at, newline))
				comment[length++] = *at++;
			if (at == newline)
				break;
		}
	}
	return bf_resize(comment, length + 1, 1);
}

size_t bf_line_origin(const struct bf_line *line, const char *at)
{
	return line->origins ? line->origins[at - line->start] : (size_t)(at - line->source->text);
}

int bf_line_fail(const struct bf_line *line, const char *at, const char *format, ...)
{
	const struct bf_source *source = line->source;
	size_t offset = bf_line_origin(line, at);
	size_t mark = starts_with(source->text, source->text + offset, BOM) ? strlen(BOM) : 0;
	va_list arguments;

	va_start(arguments, format);
	bf_set_error_at(source->error, source->path, source->text + mark, offset - mark, format,
			arguments);
	va_end(arguments);
	return -1;
}

int bf_line_unexpected(struct bf_line *line, const char *wanted)
{
	struct bf_token word = bf_line_word(line);

	if (word.text == line->end)
		return bf_line_fail(line, word.text, "expected %s before the end of the line",
				    wanted);
	if (!word.length && !isgraph((unsigned char)*word.text))
		return bf_line_fail(
			line, word.text,
			"expected %s, found the byte 0x%02x; only comments may hold more "
			"than plain ASCII",
			wanted, (unsigned char)*word.text);
	word.length = BF_MAX(word.length, 1);
	return bf_line_fail(line, word.text, "expected %s, found `%.*s`", wanted, BF_TOKEN(word));
}

int bf_line_unknown(const struct bf_line *line, const char *what,
		    const struct bf_suggestion *suggestion)
{
	if (!suggestion->best)
		return bf_line_fail(line, suggestion->text, "unknown %s `%.*s`", what,
				    BF_TOKEN(*suggestion));
	return bf_line_fail(line, suggestion->text, "unknown %s `%.*s`; did you mean `%s`?", what,
			    BF_TOKEN(*suggestion), suggestion->best);
}

static int read_version(struct bf_line *line)
{
	struct bf_token version;
	char known[16];

	if (!bf_line_takes_keyword(line, "badflow"))
		return bf_line_unexpected(line, "`badflow 1`, with which a program starts");
	version = bf_line_word(line);
	snprintf(known, sizeof(known), "%d", BF_PROGRAM_FORMAT);
	if (!version.length)
		return bf_line_unexpected(line, "the format's version");
	if (!bf_word_is(known, version.text, version.length))
		return bf_line_fail(line, version.text,
				    "this badflow reads programs of format %s, not %.*s", known,
				    BF_TOKEN(version));
	return bf_line_ended(line) ? 0 : bf_line_unexpected(line, "the end of the line");
}

int bf_source_start(struct bf_source *source, const char *text, size_t length, const char *path,
		    struct bf_error *error)
{
	struct bf_line line = { .source = source };
	const char *end = text + length, *nul;

	*source = (struct bf_source){ path, text, length, error, 0, 0 };
	if (length > BF_MAX_FILE_BYTES)
		return bf_line_fail(&line, text + BF_MAX_FILE_BYTES,
				    "the file is longer than %d bytes", BF_MAX_FILE_BYTES);
	if (starts_with(text, end, "\xff\xfe") || starts_with(text, end, "\xfe\xff"))
		return bf_line_fail(&line, text, "the file is UTF-16; save it as UTF-8");
	nul = length ? memchr(text, 0, length) : NULL;
	return nul ? bf_line_fail(&line, nul, "a NUL byte: this is not a text file") : 0;
}

int bf_source_open(struct bf_source *source, const char *text, size_t length, const char *path,
		   struct bf_error *error)
{
	struct bf_line line;

	if (bf_source_start(source, text, length, path, error))
		return -1;
	if (!bf_source_next(source, &line))
		return bf_line_fail(&line, text,
				    "the file is empty; a program starts with `badflow 1`");
	return read_version(&line);
}
