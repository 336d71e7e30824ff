#include "harness/backend/own_memory.h"

#include "harness/backend/allocators.h"
#include "harness/trace/access.h"

static _Thread_local struct bf_backend *calling;

void backend_guard_memory(struct bf_backend *b)
{
	calling = b;
}

static bool guards(const struct bf_arena *arena, uintptr_t start, size_t length)
{
	uintptr_t base = arena ? (uintptr_t)arena->base : 0, first = BF_MAX(start, base);

	if (!base || first - base >= arena->size || first - start >= length)
		return false;
	SET(calling->reply, UNMAPPED, first);
	return true;
}

bool backend_refuse_unmap(const void *address, size_t length)
{
	uintptr_t start = (uintptr_t)address;

	if (!calling)
		return false;
	for (size_t i = 0; i < calling->mapping_count; i++)
		if (guards(&calling->mappings[i], start, length))
			return true;
	return guards(&calling->buffers, start, length) || guards(&calling->rings, start, length) ||
	       guards(backend_allocators_arena(calling), start, length);
}
