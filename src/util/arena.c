/* An arena is one anonymous mapping, which costs nothing until it is touched. */
#include "src/util/arena.h"

#include <sys/mman.h>

#define KEPT_BYTES (8 << 20) /* what was touched beyond this goes back to the kernel */

bool bf_arena_reserve(struct bf_arena *arena, uintptr_t address, size_t size)
{
	int flags =
		MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED_NOREPLACE : 0);
	void *base = mmap((void *)address, size, PROT_READ | PROT_WRITE, flags, -1, 0);

	if (base == MAP_FAILED)
		return false;
	*arena = (struct bf_arena){ .base = base, .size = size };
	return true;
}

void *bf_arena_take(struct bf_arena *arena, size_t length, size_t alignment)
{
	size_t start = (arena->used + alignment - 1) & ~(alignment - 1);

	if (start > arena->size || length > arena->size - start)
		return NULL;
	arena->used = start + length;
	return arena->base + start;
}

void bf_arena_recycle(struct bf_arena *arena)
{
	if (arena->used > KEPT_BYTES)
		madvise(arena->base + KEPT_BYTES, arena->used - KEPT_BYTES, MADV_DONTNEED);
	arena->used = 0;
}

void bf_arena_release(struct bf_arena *arena)
{
	if (arena->base)
		munmap(arena->base, arena->size);
	*arena = (struct bf_arena){ 0 };
}
