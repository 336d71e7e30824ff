/* Picks the word that a mistyped one was most likely meant to be. */
#ifndef BF_UTIL_SUGGEST_H
#define BF_UTIL_SUGGEST_H

#include "src/util/util.h"

/* Set `text` and `length`, zero the rest, offer each candidate, then read `best`. */
struct bf_suggestion {
	const char *text; /* need not end in a NUL */
	size_t length;
	const char *best; /* NULL if nothing came close */
	unsigned distance;
};

void bf_suggest(struct bf_suggestion *suggestion, const char *candidate);

#endif
