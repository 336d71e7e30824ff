#include "src/util/suggest.h"

#include <ctype.h>
#include <string.h>

#define LONGEST 40

static bool same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, replacements and swaps of neighbours each count as one. */
static unsigned edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	unsigned cost[LONGEST + 1][LONGEST + 1];

	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			unsigned least;

			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}
			least = BF_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
			least = BF_MIN(least,
				       cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
			    same_letter(a[i - 2], b[j - 1]))
				least = BF_MIN(least, cost[i - 2][j - 2] + 1);
			cost[i][j] = least;
		}
	}
	return cost[a_length][b_length];
}

void bf_suggest(struct bf_suggestion *suggestion, const char *candidate)
{
	size_t length = strlen(candidate);
	unsigned distance;

	if (length > LONGEST || suggestion->length > LONGEST)
		return;
	distance = edit_distance(suggestion->text, suggestion->length, candidate, length);
	if (distance > BF_MAX(length, suggestion->length) / 3)
		return;
	if (!suggestion->best || distance < suggestion->distance) {
		suggestion->best = candidate;
		suggestion->distance = distance;
	}
}
