/* A mutation under way: its program, its cursor and its random numbers. */
#ifndef BF_FUZZ_MUTATOR_MUTATION_H
#define BF_FUZZ_MUTATOR_MUTATION_H

#include "fuzz/edit/edit.h"
#include "fuzz/mutator/mutator.h"

#define HAS(feature) BF_BIT(BF_HAS_##feature)
#define ONE_OF(mutation, array) ((array)[below((mutation), BF_COUNT(array))])

struct mutation {
	struct bf_program *program;
	struct bf_text donor;
	uint64_t features;
	const struct bf_experience *experience; /* may be NULL */
	uint64_t random;
	/* The statement being worked on. It moves along when objects are created ahead of it. */
	size_t at;
	bool valid_only; /* draw only values that a device should accept */
	unsigned depth;	 /* of objects created for the sake of others */
};

/* SplitMix64. */
static inline uint64_t draw(struct mutation *mutation)
{
	uint64_t mixed = mutation->random += 0x9e3779b97f4a7c15;

	mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
	mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
	return mixed ^ (mixed >> 31);
}

static inline size_t below(struct mutation *mutation, size_t bound)
{
	return ((draw(mutation) >> 32) * bound) >> 32;
}

static inline bool one_in(struct mutation *mutation, size_t count)
{
	return below(mutation, count) == 0;
}

static inline bool device_has(const struct mutation *mutation, uint64_t features)
{
	return (mutation->features & features) == features;
}

static inline struct bf_statement *current(const struct mutation *mutation)
{
	return &mutation->program->statements[mutation->at];
}

/* Picks from a series by weight: whether this one replaces the pick so far. `total` starts at 0. */
static inline bool replaces(struct mutation *mutation, size_t weight, size_t *total)
{
	*total += weight;
	return weight && below(mutation, *total) < weight;
}

#endif
