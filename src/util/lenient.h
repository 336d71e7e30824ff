/*
 * JSON as people type it: with a BOM, comments (#, // and C's) and trailing commas. It also keeps
 * what jansson does not: where each thing stood, for messages.
 */
#ifndef BF_UTIL_LENIENT_H
#define BF_UTIL_LENIENT_H

#include <jansson.h>

#include "src/util/util.h"

struct bf_lenient {
	json_t *root;
	const char *path;
	char *text; /* strict JSON, with everything in its old place */
	size_t length;
};

/* Errors read "PATH:LINE:COLUMN: cause". On failure there is nothing to free. */
int bf_lenient_parse(struct bf_lenient *document, const char *text, size_t length, const char *path,
		     struct bf_error *error);
/* The same for a file of settings, which may have a MiB. */
int bf_lenient_load(struct bf_lenient *document, const char *path, struct bf_error *error);
void bf_lenient_free(struct bf_lenient *document);

/*
 * Where the first member or element starts, in the object or array that is the value of the
 * thing at `offset`. Both are offsets into the text; the root is at 0.
 */
size_t bf_lenient_child(const struct bf_lenient *document, size_t offset);

/* The same for the thing after the one at `offset`. */
size_t bf_lenient_next(const struct bf_lenient *document, size_t offset);

/* Fills in the error with the place of `offset` and the cause, and returns -1. */
int bf_lenient_fail(const struct bf_lenient *document, size_t offset, struct bf_error *error,
		    const char *format, ...) BF_PRINTF(4, 5);

#endif
