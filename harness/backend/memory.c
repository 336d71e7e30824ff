/* The buffers. They are reserved once and recycled, and the planner lays them out. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "harness/backend/allocators.h"
#include "harness/backend/handlers.h"
#include "harness/trace/pattern.h"

#define RINGS_BYTES (64 << 20)

int backend_reserve_memory(struct bf_backend *b, struct bf_error *error)
{
	size_t objects = BF_MAX_OBJECTS * sizeof(*b->objects);

	if (!bf_arena_reserve(&b->tables, 0, objects) ||
	    !bf_arena_reserve(&b->buffers, 0, BF_BUFFER_BYTES) ||
	    !bf_arena_reserve(&b->rings, 0, RINGS_BYTES))
		return bf_fail(error, BF_EXIT_ENVIRONMENT, BF_NO_ADDRESS_SPACE, strerror(errno));
	b->objects = bf_arena_take(&b->tables, objects, 1);
	return 0;
}

void backend_recycle_memory(struct bf_backend *b, size_t used)
{
	while (b->mapping_count)
		bf_arena_release(&b->mappings[--b->mapping_count]);
	b->buffers.used = BF_MIN(used, b->buffers.size);
	bf_arena_recycle(&b->buffers);
	bf_arena_recycle(&b->rings);
	backend_release_allocators(b);
}

void backend_release_memory(struct bf_backend *b)
{
	backend_recycle_memory(b, 0);
	bf_arena_release(&b->tables);
	bf_arena_release(&b->buffers);
	bf_arena_release(&b->rings);
	free(b->mappings);
}

void backend_place_buffers(struct bf_backend *b, const struct bf_record *control)
{
	struct bf_arena before = b->buffers;

	if (HAS(control, ADDRESS) && GET(control, ADDRESS) != (uintptr_t)before.base &&
	    bf_arena_reserve(&b->buffers, GET(control, ADDRESS), BF_BUFFER_BYTES))
		bf_arena_release(&before);
	SET(b->reply, ADDRESS, (uintptr_t)b->buffers.base);
}

void *backend_map_for_program(struct bf_backend *b, uint64_t address, size_t length)
{
	b->mappings = bf_reserve(b->mappings, &b->mapping_capacity, b->mapping_count + 1,
				 sizeof(*b->mappings));
	if (!bf_arena_reserve(&b->mappings[b->mapping_count], address, length))
		return NULL;
	return b->mappings[b->mapping_count++].base;
}

void backend_map(struct bf_backend *b, const struct bf_record *control)
{
	void *start = backend_map_for_program(b, GET(control, ADDRESS), GET(control, LEN));

	if (start)
		SET(b->reply, ADDRESS, (uintptr_t)start);
}

static uint8_t *start_of(const struct bf_record *control)
{
	return (uint8_t *)(uintptr_t)GET(control, ADDRESS);
}

static void show_bytes(struct bf_backend *b, enum bf_record_kind kind,
		       const struct bf_record *control)
{
	b->reply->kind = kind;
	SET(b->reply, ADDRESS, GET(control, ADDRESS));
	if (HAS(control, SIDE))
		SET(b->reply, SIDE, GET(control, SIDE));
	b->reply->bytes = start_of(control);
	b->reply->byte_count = GET(control, LEN);
}

void backend_pattern(struct bf_backend *b, const struct bf_record *control)
{
	bf_pattern_fill(start_of(control), GET(control, LEN), GET(control, OFFSET));
	show_bytes(b, BF_RECORD_WRITE, control);
}

void backend_write(struct bf_backend *b, const struct bf_record *control)
{
	memcpy(start_of(control), control->bytes, control->byte_count);
	show_bytes(b, BF_RECORD_WRITE, control);
	b->reply->byte_count = control->byte_count;
}

void backend_read(struct bf_backend *b, const struct bf_record *control)
{
	show_bytes(b, BF_RECORD_MEMORY, control);
}
