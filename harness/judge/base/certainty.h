/* The judge's logic has three values, because a real device runs when it likes. */
#ifndef BF_HARNESS_JUDGE_BASE_CERTAINTY_H
#define BF_HARNESS_JUDGE_BASE_CERTAINTY_H

#include "src/util/util.h"

/* The values are the degrees of truth, which the functions below compute with. */
enum certainty {
	NEVER = 0,
	MAYBE = 1,
	SURELY = 2,
};

static inline enum certainty surely_if(bool condition)
{
	return condition ? SURELY : NEVER;
}

static inline enum certainty maybe_if(bool condition)
{
	return condition ? MAYBE : NEVER;
}

static inline enum certainty both(enum certainty first, enum certainty second)
{
	return BF_MIN(first, second);
}

static inline enum certainty either(enum certainty first, enum certainty second)
{
	return BF_MAX(first, second);
}

static inline enum certainty opposite(enum certainty certainty)
{
	return SURELY - certainty;
}

/* What holds in one of two cases, when nobody knows which is true. */
static inline enum certainty join(enum certainty first, enum certainty second)
{
	return first == second ? first : MAYBE;
}

/* Whether the true member of a set is one of `wanted`. */
static inline enum certainty certainty_in(uint32_t set, uint32_t wanted)
{
	if (!(set & wanted))
		return NEVER;
	return set & ~wanted ? MAYBE : SURELY;
}

static inline bool is_surer(enum certainty first, enum certainty second)
{
	return first > second;
}

#endif
