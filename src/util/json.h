/* The JSON that badflow writes and reads back. lenient.h reads what people type. */
#ifndef BF_UTIL_JSON_H
#define BF_UTIL_JSON_H

#include <jansson.h>

#include "src/util/util.h"

/* A copy in which invalid UTF-8 has become U+FFFD, for the caller to free. */
char *bf_valid_text(const char *text);

/* A JSON string of any bytes, by the same rule. */
json_t *bf_json_text(const char *text);

/* A member's text, or "" if it is missing or no string. */
const char *bf_json_string(const json_t *object, const char *name);

/* A member's value, or 0 if it is missing, negative or no integer. */
uint64_t bf_json_count(const json_t *object, const char *name);

/* Adds to a member's value, and returns the sum. */
uint64_t bf_json_tally(json_t *object, const char *name, uint64_t more);

int bf_json_write(const char *path, const json_t *value, struct bf_error *error);

/* Reads an object whose "format" is from 1 to `newest`. */
json_t *bf_json_read(const char *path, int newest, struct bf_error *error);
int bf_json_check_format(const json_t *object, const char *path, int newest,
			 struct bf_error *error);

#endif
