/* Text that is built in memory and saved whole, and the ways to put outside text into it safely. */
#ifndef BF_CLI_REPORT_DOCUMENT_H
#define BF_CLI_REPORT_DOCUMENT_H

#include <jansson.h>

#include "src/util/util.h"

struct bf_document {
	FILE *out;
	char *text;
	size_t length;
};

/* Returns the stream to write to. The document must stay where it is until it is closed. */
FILE *bf_document_open(struct bf_document *document);

/* Closes it and returns the text, for the caller to free. */
char *bf_document_text(struct bf_document *document);

/* Closes it and replaces the file. "-" is standard output. */
int bf_document_save(struct bf_document *document, const char *path, struct bf_error *error);

/*
 * Prints HTML or XML. The format is markup, and whatever a %s brings in stays text, in an element
 * or in a quoted attribute. The other conversions are %zu, %.Nf and %%, and with the ' flag a
 * number has commas between its thousands.
 */
void bf_markup(FILE *out, const char *format, ...) BF_PRINTF(2, 3);

/* The text on one line, with control bytes and invalid UTF-8 as \xNN, for the caller to free. */
char *bf_visible_line(const char *text);

/* Takes the value. */
void bf_print_json_line(FILE *out, json_t *value);

/* "s" unless the count is 1. */
const char *bf_plural(size_t count);

#endif
