#include "fuzz/engine/counters.h"

#define MAX_LIBRARIES 64

/* The hook has no context, and is called before main. */
static struct library {
	uint8_t *counters;
	size_t size;
} libraries[MAX_LIBRARIES];
static size_t library_count;

void __sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end)
{
	for (size_t i = 0; i < library_count; i++)
		if (libraries[i].counters == start)
			return;
	if (library_count < MAX_LIBRARIES)
		libraries[library_count++] = (struct library){ start, end - start };
}

/* A sanitizer would see the gaps between the counters of two functions as out of bounds. */
__attribute__((no_sanitize("address"))) static void take(const struct library *library, size_t base,
							 uint8_t *map)
{
	for (size_t i = 0; i < library->size; i++) {
		size_t index = (base + i) % BF_MAP_SIZE;
		uint64_t word = 1;

		if (i % sizeof(word) == 0 && i + sizeof(word) <= library->size)
			__builtin_memcpy(&word, library->counters + i, sizeof(word));
		if (!word)
			i += sizeof(word) - 1;
		if (!word || !library->counters[i])
			continue;
		if (map)
			map[index] |= library->counters[i];
		library->counters[i] = 0;
	}
}

void bf_counters_take(uint8_t *map)
{
	for (size_t i = 0, base = 0; i < library_count; base += libraries[i++].size)
		take(&libraries[i], base, map);
}
