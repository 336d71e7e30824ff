#include "cli/report/document.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "src/util/files.h"
#include "src/util/terminal.h"

FILE *bf_document_open(struct bf_document *document)
{
	document->out = bf_text_open(&document->text, &document->length);
	return document->out;
}

char *bf_document_text(struct bf_document *document)
{
	bf_text_close(document->out);
	return document->text;
}

/* A pipe, a device or a link is written through, since a rename would replace it with a file. */
static int write_through(const struct bf_document *document, const char *path,
			 struct bf_error *error)
{
	FILE *out = strcmp(path, "-") ? fopen(path, "we") : stdout;
	bool whole = out && fwrite(document->text, 1, document->length, out) == document->length;

	if (!out || (out == stdout ? fflush(out) : fclose(out)) || !whole)
		return bf_file_fail(error, "write", out == stdout ? "standard output" : path);
	return 0;
}

int bf_document_save(struct bf_document *document, const char *path, struct bf_error *error)
{
	char *text = bf_document_text(document);
	struct stat file;
	int status;

	if (!strcmp(path, "-") || (!lstat(path, &file) && !S_ISREG(file.st_mode)))
		status = write_through(document, path, error);
	else
		status = bf_file_write(path, text, document->length, error);
	free(text);
	return status;
}

/* Line ends and tabs are kept. */
static char *visible(const char *text)
{
	struct bf_document document;
	FILE *out = bf_document_open(&document);

	while (*text) {
		int length = strcspn(text, "\t\n");
		char *piece = bf_format("%.*s", length, text);

		bf_print_text(out, piece);
		free(piece);
		text += length;
		if (*text)
			fputc(*text++, out);
	}
	return bf_document_text(&document);
}

char *bf_visible_line(const char *text)
{
	char *line = visible(text);

	for (char *gap = line; (gap = strpbrk(gap, "\t\n"));)
		*gap = ' ';
	return line;
}

static bool is_plain(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return !*text;
}

static void print_escaped(FILE *out, const char *text)
{
	/* XML has no place for U+FFFE and U+FFFF, although they are valid UTF-8. */
	static const struct {
		const char *raw, *escaped;
	} escapes[] = {
		{ "&", "&amp;" },
		{ "<", "&lt;" },
		{ ">", "&gt;" },
		{ "\"", "&quot;" },
		{ "'", "&#39;" },
		{ "\xef\xbf\xbe", "\\xef\\xbf\\xbe" },
		{ "\xef\xbf\xbf", "\\xef\\xbf\\xbf" },
		{ "\xef", "\xef" },
	};
	char *safe = is_plain(text) ? NULL : visible(text);

	for (const char *at = safe ?: text; *at;) {
		size_t i = 0;

		at += fwrite(at, 1, strcspn(at, "&<>\"'\xef"), out);
		while (i < BF_COUNT(escapes) &&
		       strncmp(at, escapes[i].raw, strlen(escapes[i].raw)) != 0)
			i++;
		if (i == BF_COUNT(escapes))
			break;
		fputs(escapes[i].escaped, out);
		at += strlen(escapes[i].raw);
	}
	free(safe);
}

static void print_number(FILE *out, double number, int decimals, bool grouped)
{
	char digits[400];
	size_t whole;

	snprintf(digits, sizeof(digits), "%.*f", decimals, isfinite(number) ? number : 0);
	whole = grouped ? strspn(digits, "0123456789") : 0;
	for (size_t i = 0; digits[i]; i++) {
		if (i && i < whole && (whole - i) % 3 == 0)
			fputc(',', out);
		fputc(digits[i], out);
	}
}

/* Prints the conversion that follows a %, and returns what follows that. */
static const char *convert(FILE *out, const char *format, va_list *arguments)
{
	bool grouped = *format == '\'';

	format += grouped;
	switch (*format) {
	case 's':
		print_escaped(out, va_arg(*arguments, const char *));
		return format + 1;
	case 'z':
		print_number(out, va_arg(*arguments, size_t), 0, grouped);
		return format + strlen("zu");
	case '.':
		print_number(out, va_arg(*arguments, double), format[1] - '0', grouped);
		return format + strlen(".Nf");
	default:
		assert(*format == '%');
		fputc('%', out);
		return format + 1;
	}
}

void bf_markup(FILE *out, const char *format, ...)
{
	const char *percent;
	va_list arguments;

	va_start(arguments, format);
	while ((percent = strchr(format, '%'))) {
		fwrite(format, 1, percent - format, out);
		format = convert(out, percent + 1, &arguments);
	}
	fputs(format, out);
	va_end(arguments);
}

void bf_print_json_line(FILE *out, json_t *value)
{
	json_dumpf(value, out, JSON_COMPACT);
	fputc('\n', out);
	json_decref(value);
}

const char *bf_plural(size_t count)
{
	return count == 1 ? "" : "s";
}
