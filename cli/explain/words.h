/* A line as plain words, in which `vendor_err=129` and `Vendor err: 129` are one. */
#ifndef BF_CLI_EXPLAIN_WORDS_H
#define BF_CLI_EXPLAIN_WORDS_H

#include "src/util/util.h"

/* Programs print hex with and without 0x, so digits alone have two readings. */
struct bf_number {
	bool is_given;
	unsigned value; /* decimal, unless only hex fits */
	unsigned hex;
	bool is_hex;
};

/* Lower case, with a space before and after each word. For the caller to free. */
char *bf_words_of(const char *line);

/* The word after the first place where the words hold the phrase, or NULL. */
const char *bf_words_after(const char *words, const char *phrase);

/* Whether they hold one of the phrases, whose list ends with NULL. */
bool bf_words_have(const char *words, const char *const *phrases);

/* The word after this one, or the end of the text. */
const char *bf_next_word(const char *word);

/* Reads a word that ends at a space or with the text. */
struct bf_number bf_word_number(const char *word);

#endif
