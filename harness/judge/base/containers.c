#include "harness/judge/base/containers.h"

#include <stdlib.h>
#include <string.h>

#define CHUNK_BYTES (256 << 10)
#define NEIGHBOURS 8
#define ALIGNMENT 16
#define FIRST_CAPACITY 64
#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

struct chunk {
	struct chunk *next;
	size_t size;
	_Alignas(ALIGNMENT) unsigned char bytes[];
};

struct slot {
	uint64_t key;
	uint64_t stamp; /* the map's generation plus one while the slot is in use */
	void *value;
};

/* A kept chunk that is too small is replaced, so the arena never outgrows its largest program. */
static void next_chunk(struct arena *arena, size_t size)
{
	struct chunk **link = arena->current ? &arena->current->next : &arena->first;

	if (!*link || (*link)->size < size) {
		size_t bytes = BF_MAX(size, (size_t)CHUNK_BYTES);
		struct chunk *chunk = bf_resize(NULL, 1, sizeof(*chunk) + bytes);

		chunk->size = bytes;
		chunk->next = *link ? (*link)->next : NULL;
		free(*link);
		*link = chunk;
	}
	arena->current = *link;
	arena->used = 0;
}

void *bfj_arena_take(struct arena *arena, size_t size)
{
	void *memory;

	size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
	if (!arena->current || arena->current->size - arena->used < size)
		next_chunk(arena, size);
	memory = arena->current->bytes + arena->used;
	arena->used += size;
	arena->total += size;
	return memory;
}

void *bfj_arena_zeroed(struct arena *arena, size_t size)
{
	return memset(bfj_arena_take(arena, size), 0, size);
}

void bfj_arena_empty(struct arena *arena)
{
	arena->current = NULL;
	arena->total = 0;
}

void bfj_arena_free(struct arena *arena)
{
	while (arena->first) {
		struct chunk *next = arena->first->next;

		free(arena->first);
		arena->first = next;
	}
}

static bool in_use(const struct map *map, const struct slot *slot)
{
	return slot->stamp == map->generation + 1;
}

/* Most keys are counted up, and neighbours lie together, for fewer cache misses in a large map. */
static struct slot *find_slot(const struct map *map, uint64_t key)
{
	size_t group = (key / NEIGHBOURS * GOLDEN_RATIO) >> (64 - __builtin_ctzll(map->capacity));
	size_t index = group ^ key % NEIGHBOURS;

	while (in_use(map, &map->slots[index]) && map->slots[index].key != key)
		index = (index + 1) & (map->capacity - 1);
	return &map->slots[index];
}

static void grow(struct map *map)
{
	struct slot *old = map->slots;
	size_t old_capacity = map->capacity;

	map->capacity = old_capacity ? old_capacity * 2 : FIRST_CAPACITY;
	map->slots = bf_alloc(map->capacity, sizeof(*map->slots));
	for (size_t i = 0; i < old_capacity; i++)
		if (in_use(map, &old[i]))
			*find_slot(map, old[i].key) = old[i];
	free(old);
}

void *bfj_map_get(const struct map *map, uint64_t key)
{
	const struct slot *slot;

	if (!map->count)
		return NULL;
	slot = find_slot(map, key);
	return in_use(map, slot) ? slot->value : NULL;
}

void bfj_map_put(struct map *map, uint64_t key, void *value)
{
	struct slot *slot;

	if (map->count * 2 >= map->capacity)
		grow(map);
	slot = find_slot(map, key);
	map->count += !in_use(map, slot);
	*slot = (struct slot){ key, map->generation + 1, value };
}

void *bfj_map_entry(struct map *map, uint64_t key, struct arena *arena, size_t size)
{
	void *value = bfj_map_get(map, key);

	if (!value) {
		value = bfj_arena_zeroed(arena, size);
		bfj_map_put(map, key, value);
	}
	return value;
}

void bfj_map_empty(struct map *map)
{
	map->generation++;
	map->count = 0;
}

void bfj_map_free(struct map *map)
{
	free(map->slots);
}
