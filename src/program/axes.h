/* The `vary` axes of a scenario: their rows, conditions on them, and `$name` in a line. */
#ifndef BF_PROGRAM_AXES_H
#define BF_PROGRAM_AXES_H

#include "src/program/source.h"

#define BF_MAX_AXES 16
#define BF_MAX_COLUMNS 16 /* of an axis */

/* A table. The first column names the axis and labels its rows. */
struct bf_axis {
	struct bf_token columns[BF_MAX_COLUMNS];
	size_t column_count;
	char **cells; /* row by row */
	size_t cell_count, cell_capacity;
	size_t row; /* of the current case */
};

/* All zeros is no axes, which is one case. */
struct bf_axes {
	struct bf_axis axes[BF_MAX_AXES];
	size_t count;
	/* Refuse a condition on a value that no row has. Once for each line is enough. */
	bool checks_values;
	/* The last line that was rewritten. */
	char *text;
	uint32_t *origins;
	size_t text_capacity, origin_capacity;
};

/* Adds the axis that follows the word `vary`. */
int bf_axes_parse(struct bf_axes *axes, struct bf_line *line);
void bf_axes_free(struct bf_axes *axes);

/* How many combinations there are. */
size_t bf_axes_size(const struct bf_axes *axes);

/* Moves to the next combination, the last axis fastest. Returns false after the last. */
bool bf_axes_next(struct bf_axes *axes);

/* Prints the current one as "api=wr,op=send". */
void bf_axes_print(const struct bf_axes *axes, FILE *out);

/* Reads conditions such as `api=wr op!=read|write`, up to a colon or the end of the line. */
int bf_axes_test(const struct bf_axes *axes, struct bf_line *line, bool *holds);

/* Replaces each `$name` in the rest of the line. The text lasts until the next call. */
int bf_axes_substitute(struct bf_axes *axes, struct bf_line *line);

#endif
