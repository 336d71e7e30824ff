/*
 * The judge's containers. Both are emptied in constant time and keep their memory, so that judging
 * one program after another allocates nothing. All zeros is the empty one.
 *
 * Names that start with bfj_ are private to the judge.
 */
#ifndef BF_HARNESS_JUDGE_BASE_CONTAINERS_H
#define BF_HARNESS_JUDGE_BASE_CONTAINERS_H

#include "src/util/util.h"

/* Memory that never moves and is given back all at once. */
struct arena {
	struct chunk *first, *current;
	size_t used;  /* of the current chunk */
	size_t total; /* handed out since it was emptied */
};

void *bfj_arena_take(struct arena *arena, size_t size);
void *bfj_arena_zeroed(struct arena *arena, size_t size);
void bfj_arena_empty(struct arena *arena);
void bfj_arena_free(struct arena *arena);

/* A hash table from numbers to pointers. */
struct map {
	struct slot *slots;
	size_t capacity, count;
	uint64_t generation;
};

/* NULL if the key is absent. */
void *bfj_map_get(const struct map *map, uint64_t key);
void bfj_map_put(struct map *map, uint64_t key, void *value);
/* The value of a key. An absent one is given `size` zeroed bytes of the arena. */
void *bfj_map_entry(struct map *map, uint64_t key, struct arena *arena, size_t size);
void bfj_map_empty(struct map *map);
void bfj_map_free(struct map *map);

/* An array that grows, and a new last element of it. */
#define VECTOR(type)                                                                               \
	struct {                                                                                   \
		type *items;                                                                       \
		size_t count, capacity;                                                            \
	}

#define APPEND(vector)                                                                             \
	(*((vector).items = bf_reserve((vector).items, &(vector).capacity, (vector).count + 1,     \
				       sizeof(*(vector).items)),                                   \
	   &(vector).items[(vector).count++]))

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

/* Zeroes a struct from one member to its end. */
#define CLEAR_FROM(state, member)                                                                  \
	__builtin_memset((char *)(state) + offsetof(typeof(*(state)), member), 0,                  \
			 sizeof(*(state)) - offsetof(typeof(*(state)), member))

/* A sum that stops at the top of the range, for ends of ranges that a trace has made up. */
static inline uint64_t bfj_end_of(uint64_t start, uint64_t length)
{
	return length > UINT64_MAX - start ? UINT64_MAX : start + length;
}

#endif
