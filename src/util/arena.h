/* Address space that is reserved once, handed out in order and taken back all at once. */
#ifndef BF_SRC_UTIL_ARENA_H
#define BF_SRC_UTIL_ARENA_H

#include "src/util/util.h"

struct bf_arena {
	uint8_t *base;
	size_t size, used;
};

/* At `address`, or anywhere if that is 0. On failure errno says why. */
bool bf_arena_reserve(struct bf_arena *arena, uintptr_t address, size_t size);
/* NULL if there is no room. The alignment is a power of two. */
void *bf_arena_take(struct bf_arena *arena, size_t length, size_t alignment);
void bf_arena_recycle(struct bf_arena *arena);
void bf_arena_release(struct bf_arena *arena);

#endif
