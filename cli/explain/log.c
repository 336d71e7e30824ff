#include "cli/explain/log.h"

#include <stdlib.h>
#include <string.h>

#include "cli/explain/readings.h"
#include "src/util/files.h"
#include "src/util/json.h"
#include "src/util/terminal.h"

#define MAX_LINE_BYTES (1 << 20)
#define QUOTED_BYTES 240
#define ESCAPE 0x1b

struct kind {
	struct bf_logged_error logged;
	char *quoted; /* the first line of this kind */
	size_t number, count;
};

struct log {
	FILE *in;
	char *line, *first_line;
	size_t number, filled_lines;
	struct bf_wordings wordings;
	struct kind *kinds;
	size_t count, capacity;
	json_t *index_of; /* the kind for each set of codes */
};

static bool is_line_end(int byte)
{
	return byte == EOF || byte == '\n' || byte == '\r';
}

/* After an ESC. Returns the first byte that is no part of the colour code. */
static int skip_colour(FILE *in)
{
	int byte = getc_unlocked(in);

	if (byte != '[')
		return byte;
	do
		byte = getc_unlocked(in);
	while (byte >= ' ' && byte < '@');
	return is_line_end(byte) ? byte : getc_unlocked(in);
}

/*
 * Drops colour codes, and NULs, with which UTF-16 also becomes readable. A CR ends a line too, as
 * after a progress bar, but only an LF counts one. Returns the byte that ended it.
 */
static int read_line(struct log *log)
{
	size_t length = 0;
	int byte;

	do {
		byte = getc_unlocked(log->in);
		while (byte == ESCAPE)
			byte = skip_colour(log->in);
		if (byte && !is_line_end(byte))
			log->line[length++] = byte;
	} while (!is_line_end(byte) && length < MAX_LINE_BYTES);
	log->line[length] = '\0';
	return byte;
}

/* Without blanks and byte order marks at its start, and blanks at its end. */
static char *trim(char *line)
{
	size_t length;

	line += strspn(line, " \t\xef\xbb\xbf\xfe\xff");
	for (length = strlen(line); length && strchr(" \t", line[length - 1]);)
		line[--length] = '\0';
	return line;
}

/* A line has its time and host first, and its error last. */
static char *quote(const char *line)
{
	size_t length = strlen(line);

	if (length <= QUOTED_BYTES)
		return bf_strdup(line);
	for (line += length - QUOTED_BYTES; *line && !bf_character_length(line);)
		line++;
	return bf_format("...%s", line);
}

static void describe(FILE *out, const struct bf_logged_error *logged)
{
	fprintf(out, "%s %s", logged->named ? logged->named->name : "", logged->queue ?: "");
	for (size_t i = 0; i < BF_LOGGED_FIELDS; i++)
		fprintf(out, " %d:%u", logged->numbers[i].is_given, logged->numbers[i].value);
	fprintf(out, " %s", logged->provider ?: "");
}

static void count_line(struct log *log, const char *line)
{
	struct bf_logged_error logged;
	size_t length;
	char *codes;
	FILE *out;

	if (!bf_log_line_read(&logged, line, false, &log->wordings))
		return;
	out = bf_text_open(&codes, &length);
	describe(out, &logged);
	bf_text_close(out);
	if (!json_object_get(log->index_of, codes)) {
		json_object_set_new(log->index_of, codes, json_integer(log->count));
		log->kinds =
			bf_reserve(log->kinds, &log->capacity, log->count + 1, sizeof(*log->kinds));
		log->kinds[log->count++] = (struct kind){ logged, quote(line), log->number, 0 };
	}
	log->kinds[bf_json_count(log->index_of, codes)].count++;
	free(codes);
}

/* The first line waits, since it is read more freely if it turns out to be the only one. */
static void read_lines(struct log *log)
{
	size_t number = 1;

	for (int end = 0; end != EOF; number += end == '\n') {
		const char *line;

		end = read_line(log);
		line = trim(log->line);
		if (!*line)
			continue;
		if (log->filled_lines++ == 1)
			count_line(log, log->first_line);
		log->number = number;
		if (log->first_line)
			count_line(log, line);
		else
			log->first_line = bf_strdup(line);
	}
}

static void print_kind(struct bf_explainer *explainer, const struct kind *kind)
{
	bf_say(stdout, BF_DIM, "line %zu%s: %s", kind->number,
	       kind->count > 1 ? BF_PATH(", the first of %zu", kind->count) : "", kind->quoted);
	bf_explain_logged(explainer, &kind->logged);
}

static bool explain_only_line(struct log *log)
{
	struct bf_explainer explainer = { 0 };
	struct bf_logged_error logged;

	if (bf_explain_knows(log->first_line))
		bf_explain_word(&explainer, log->first_line);
	else if (bf_log_line_read(&logged, log->first_line, true, &log->wordings))
		bf_explain_logged(&explainer, &logged);
	else
		return false;
	return true;
}

bool bf_explain_log(FILE *in)
{
	struct log log = { .in = in,
			   .line = bf_alloc(MAX_LINE_BYTES + 1, 1),
			   .index_of = json_object() };
	struct bf_explainer explainer = { 0 };
	bool found;

	bf_wordings_init(&log.wordings);
	read_lines(&log);
	found = log.filled_lines == 1 ? explain_only_line(&log) : log.count > 0;
	for (size_t i = 0; i < log.count; i++) {
		if (i)
			putchar('\n');
		print_kind(&explainer, &log.kinds[i]);
		free(log.kinds[i].quoted);
	}
	bf_wordings_free(&log.wordings);
	json_decref(log.index_of);
	free(log.kinds);
	free(log.first_line);
	free(log.line);
	return found;
}
