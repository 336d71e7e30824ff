/* Growing lists of strings. */
#ifndef BF_UTIL_STRING_LIST_H
#define BF_UTIL_STRING_LIST_H

#include "src/util/util.h"

/* A list of strings that it does not own. All zeros is the empty list. */
struct bf_strings {
	const char **items;
	size_t count, capacity;
};

void bf_strings_add(struct bf_strings *strings, const char *item);
bool bf_strings_contain(const struct bf_strings *strings, const char *item);
void bf_strings_free(struct bf_strings *strings);

/* Texts that it owns. All zeros is the empty list. */
struct bf_texts {
	char **items;
	size_t count, capacity;
};

void bf_texts_add(struct bf_texts *texts, char *text);
void bf_texts_sort(struct bf_texts *texts); /* in byte order */
void bf_texts_free(struct bf_texts *texts);

#endif
