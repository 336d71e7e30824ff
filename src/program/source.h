/*
 * Reading a program's text as people type it: lines, comments, spacing and words, and errors that
 * point at a line and column.
 */
#ifndef BF_PROGRAM_SOURCE_H
#define BF_PROGRAM_SOURCE_H

#include "src/util/suggest.h"

struct bf_source {
	const char *path;
	const char *text;
	size_t length;
	struct bf_error *error;
	size_t next;	 /* the offset of the next line */
	unsigned number; /* of the last line read */
};

/* A statement's text, with the lines that continue it, and a position in it. */
struct bf_line {
	struct bf_source *source;
	unsigned number;
	const char *start, *at, *end;
	/* For text that was rewritten: the source offset of each byte, and of the end. */
	const uint32_t *origins;
};

struct bf_token {
	const char *text;
	size_t length;
};

/* For "%.*s". Long tokens are cut short. */
#define BF_TOKEN(token) (int)BF_MIN((token).length, 60), (token).text

/* Checks the size and the encoding. */
int bf_source_start(struct bf_source *source, const char *text, size_t length, const char *path,
		    struct bf_error *error);

/* The same for a program: it also checks the `badflow 1` line, and moves past it. */
int bf_source_open(struct bf_source *source, const char *text, size_t length, const char *path,
		   struct bf_error *error);

/* The next line that is not blank. A comma or backslash at its end continues it. */
bool bf_source_next(struct bf_source *source, struct bf_line *line);

/* The first run of comment lines, joined with spaces, for the caller to free. */
char *bf_source_first_comment(const struct bf_source *source);

/* Each of these first skips spaces and comments. */
const char *bf_line_skip(struct bf_line *line);
bool bf_line_ended(struct bf_line *line);
bool bf_line_sees(struct bf_line *line, char symbol);
bool bf_line_takes(struct bf_line *line, char symbol);
/* Symbols that may have spaces between them, or none of them. */
bool bf_line_takes_all(struct bf_line *line, const char *symbols);
/* Letters, digits and underscores; empty if there are none. */
struct bf_token bf_line_word(struct bf_line *line);
/* Takes the word if it stands here and is not being given a value. */
bool bf_line_takes_keyword(struct bf_line *line, const char *keyword);

/* How many bytes of space or comment start at `at`. */
size_t bf_line_space(const struct bf_line *line, const char *at);
size_t bf_line_origin(const struct bf_line *line, const char *at);

/* These fill in the source's error and return -1. */
int bf_line_fail(const struct bf_line *line, const char *at, const char *format, ...)
	BF_PRINTF(3, 4);
/* "expected WANTED, found ...", at the current position. */
int bf_line_unexpected(struct bf_line *line, const char *wanted);
/* "unknown WHAT `word`", with the suggestion if there is one. */
int bf_line_unknown(const struct bf_line *line, const char *what,
		    const struct bf_suggestion *suggestion);

#endif
