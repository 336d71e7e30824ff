#include "src/util/util.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

void bf_set_error(struct bf_error *error, enum bf_exit status, const char *format, ...)
{
	va_list arguments;

	error->status = status;
	va_start(arguments, format);
	vsnprintf(error->message, sizeof(error->message), format, arguments);
	va_end(arguments);
}

void bf_set_error_at(struct bf_error *error, const char *path, const char *text, size_t offset,
		     const char *format, va_list arguments)
{
	char cause[sizeof(error->message)];
	unsigned line = 1, column = 1;

	for (size_t i = 0; i < offset; i++) {
		bool ends_line = text[i] == '\r' || text[i] == '\n';

		line += ends_line && !(i && text[i - 1] == '\r' && text[i] == '\n');
		/* Columns count characters, as editors do, so not the bytes that continue one. */
		column = ends_line ? 1 : column + ((text[i] & 0xc0) != 0x80);
	}
	vsnprintf(cause, sizeof(cause), format, arguments);
	bf_set_error(error, BF_EXIT_USAGE, "%s:%u:%u: %s", path, line, column, cause);
}

static void *or_die(void *memory)
{
	if (!memory) {
		fputs("badflow: out of memory\n", stderr);
		_exit(BF_EXIT_ENVIRONMENT);
	}
	return memory;
}

void *bf_alloc(size_t count, size_t size)
{
	return or_die(calloc(count ? count : 1, size ? size : 1));
}

void *bf_resize(void *memory, size_t count, size_t size)
{
	return or_die(reallocarray(memory, count ? count : 1, size));
}

char *bf_strdup(const char *text)
{
	return or_die(strdup(text));
}

char *bf_format(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	return or_die(text);
}

FILE *bf_text_open(char **text, size_t *length)
{
	return or_die(open_memstream(text, length));
}

void bf_text_close(FILE *out)
{
	if (fclose(out))
		or_die(NULL);
}

void *bf_reserve(void *array, size_t *capacity, size_t count, size_t size)
{
	if (count <= *capacity)
		return array;
	*capacity = BF_MAX(*capacity * 2, count + 8);
	return bf_resize(array, *capacity, size);
}

void bf_mend_line_ends(char *text)
{
	for (; (text = strchr(text, '\r')); text++)
		if (text[1] != '\n')
			*text = '\n';
}

uint64_t bf_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}
