#include "cli/explain/words.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* A minus stays with its number, so that a negative errno is not taken for a code. */
static bool is_minus(const char *line, const char *at)
{
	return *at == '-' && isdigit((unsigned char)at[1]) &&
	       (at == line || !isalnum((unsigned char)at[-1]));
}

char *bf_words_of(const char *line)
{
	char *words = bf_alloc(2 * strlen(line) + sizeof("  "), 1), *end = words;

	*end++ = ' ';
	for (const char *at = line; *at; at++) {
		/* Some releases of UCX print "wrid 0x2vendor_err". */
		if (*at == 'v' && end[-1] != ' ' && !strncmp(at, "vendor_", strlen("vendor_")))
			*end++ = ' ';
		if (isalnum((unsigned char)*at) || is_minus(line, at))
			*end++ = tolower((unsigned char)*at);
		else if (end[-1] != ' ')
			*end++ = ' ';
	}
	if (end[-1] != ' ')
		*end = ' ';
	return words;
}

const char *bf_words_after(const char *words, const char *phrase)
{
	size_t length = strlen(phrase);

	for (const char *at = words; (at = strstr(at, phrase)); at++)
		if (at[-1] == ' ' && at[length] == ' ')
			return at + length + 1;
	return NULL;
}

bool bf_words_have(const char *words, const char *const *phrases)
{
	while (*phrases && !bf_words_after(words, *phrases))
		phrases++;
	return *phrases;
}

const char *bf_next_word(const char *word)
{
	word += strcspn(word, " ");
	return word + (*word == ' ');
}

struct bf_number bf_word_number(const char *word)
{
	size_t length = strcspn(word, " ");
	bool is_hex = strspn(word, "0123456789") < length;
	char *end;
	unsigned long long hex = strtoull(word, &end, 16);

	if (!isxdigit((unsigned char)*word) || end != word + length || hex > UINT_MAX)
		return (struct bf_number){ 0 };
	return (struct bf_number){ true, is_hex ? hex : strtoul(word, NULL, 10), hex, is_hex };
}
