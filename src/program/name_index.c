#include "src/program/name_index.h"

#include <string.h>

#include "src/program/words.h"

#define LOWER_CASE_BIT 0x20
#define MULTIPLIER 31

/* That of the name, or else the free one where it belongs. */
static size_t find_slot(const struct name_index *index, const char *text, size_t length)
{
	size_t slot = 0;

	for (size_t i = 0; i < length; i++)
		slot = slot * MULTIPLIER + (text[i] | LOWER_CASE_BIT);
	for (slot %= NAME_INDEX_SLOTS; index->slots[slot]; slot = (slot + 1) % NAME_INDEX_SLOTS)
		if (bf_word_is(index->names[index->slots[slot] - 1], text, length))
			break;
	return slot;
}

void bf_name_index_add(struct name_index *index, const char *name, size_t row)
{
	uint16_t *slot = &index->slots[find_slot(index, name, strlen(name))];

	index->names[row] = name;
	*slot = *slot ?: row + 1;
}

size_t bf_name_index_find(const struct name_index *index, const char *text, size_t length,
			  size_t absent)
{
	size_t entry = index->slots[find_slot(index, text, length)];

	return entry ? entry - 1 : absent;
}
