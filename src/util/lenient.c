#include "src/util/lenient.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "src/util/files.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_FILE_BYTES (1 << 20)
#define BLANKS " \t\r\n"

/* From its opening quote to just past its closing one. */
static char *skip_string(char *text)
{
	for (text++; *text && *text != '"' && *text != '\n'; text++)
		text += text[0] == '\\' && text[1];
	return text + (*text == '"');
}

static char *comment_end(char *text)
{
	char *end;

	if (text[0] == '#' || !strncmp(text, "//", 2))
		return text + strcspn(text, "\n");
	if (strncmp(text, "/*", 2) != 0)
		return text;
	end = strstr(text + 2, "*/");
	return end ? end + 2 : NULL;
}

/* Returns NULL, or the start of a comment that is not closed. */
static const char *make_strict(char *text)
{
	char *last = NULL, *comma = NULL;

	while (*(text += strspn(text, BLANKS))) {
		char *end = comment_end(text);

		if (!end)
			return text;
		if (end != text) {
			for (; text < end; text++)
				*text = *text == '\n' ? '\n' : ' ';
			continue;
		}
		if (comma && strchr("]}", *text))
			*comma = ' ';
		comma = *text == ',' && last && !strchr("[{,", *last) ? text : NULL;
		last = text;
		text = *text == '"' ? skip_string(text) : text + 1;
	}
	return NULL;
}

int bf_lenient_fail(const struct bf_lenient *document, size_t offset, struct bf_error *error,
		    const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	bf_set_error_at(error, document->path, document->text, BF_MIN(offset, document->length),
			format, arguments);
	va_end(arguments);
	return -1;
}

static int load(struct bf_lenient *document, struct bf_error *error)
{
	const char *open_comment;
	json_error_t cause;

	if (strlen(document->text) < document->length)
		return bf_lenient_fail(document, strlen(document->text), error,
				       "a NUL byte; save the file as UTF-8 text");
	open_comment = make_strict(document->text);
	if (open_comment)
		return bf_lenient_fail(document, open_comment - document->text, error,
				       "this comment is not closed");
	document->root =
		json_loadb(document->text, document->length, JSON_REJECT_DUPLICATES, &cause);
	if (!document->root)
		return bf_fail(error, BF_EXIT_USAGE, "%s:%d:%d: %s", document->path, cause.line,
			       BF_MAX(cause.column, 1), cause.text);
	return 0;
}

int bf_lenient_parse(struct bf_lenient *document, const char *text, size_t length, const char *path,
		     struct bf_error *error)
{
	size_t mark = strlen(BYTE_ORDER_MARK);

	if (length < mark || memcmp(text, BYTE_ORDER_MARK, mark) != 0)
		mark = 0;
	*document = (struct bf_lenient){ .path = path, .length = length - mark };
	document->text = memcpy(bf_alloc(length + 1, 1), text + mark, length - mark);
	bf_mend_line_ends(document->text);
	if (!load(document, error))
		return 0;
	bf_lenient_free(document);
	return -1;
}

int bf_lenient_load(struct bf_lenient *document, const char *path, struct bf_error *error)
{
	size_t length;
	char *text = bf_file_read_start(path, MAX_FILE_BYTES + 1, &length, error);
	int status;

	if (!text)
		return -1;
	if (length > MAX_FILE_BYTES)
		status = bf_fail(error, BF_EXIT_USAGE, "%s: larger than the limit of %d bytes",
				 path, MAX_FILE_BYTES);
	else
		status = bf_lenient_parse(document, text, length, path, error);
	free(text);
	return status;
}

void bf_lenient_free(struct bf_lenient *document)
{
	json_decref(document->root);
	free(document->text);
	*document = (struct bf_lenient){ 0 };
}

/* Just past the first of `stops` that is in no string and no nested value, and past blanks. */
static size_t skip_past(const struct bf_lenient *document, size_t offset, const char *stops)
{
	char *text = document->text + offset;
	int depth = 0;

	while (*text && (depth || !strchr(stops, *text))) {
		depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
		text = *text == '"' ? skip_string(text) : text + 1;
	}
	text += *text != '\0';
	return text + strspn(text, BLANKS) - document->text;
}

size_t bf_lenient_next(const struct bf_lenient *document, size_t offset)
{
	return skip_past(document, offset, ",]}");
}

size_t bf_lenient_child(const struct bf_lenient *document, size_t offset)
{
	return skip_past(document, offset, "[{");
}
