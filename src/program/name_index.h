/* Finds a row of a fixed table by its name, in any letter case, without reading every row. */
#ifndef BF_PROGRAM_NAME_INDEX_H
#define BF_PROGRAM_NAME_INDEX_H

#include <stddef.h>
#include <stdint.h>

#define NAME_INDEX_SLOTS 4096
#define NAME_INDEX_ROWS (NAME_INDEX_SLOTS / 2)

/* All zeros is the empty one. */
struct name_index {
	uint16_t slots[NAME_INDEX_SLOTS]; /* a row plus one, or 0 */
	const char *names[NAME_INDEX_ROWS];
};

/* Of rows with one name, the first is found. */
void bf_name_index_add(struct name_index *index, const char *name, size_t row);

/* Returns the row, or `absent`. */
size_t bf_name_index_find(const struct name_index *index, const char *text, size_t length,
			  size_t absent);

#endif
