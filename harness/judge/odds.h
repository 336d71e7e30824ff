/* The judge's logic has three values, because a real device runs when it likes. */
#ifndef BF_HARNESS_JUDGE_ODDS_H
#define BF_HARNESS_JUDGE_ODDS_H

#include "src/util/util.h"

enum odds {
	NEVER,
	MAYBE,
	SURELY,
};

static inline enum odds surely_if(bool condition)
{
	return condition ? SURELY : NEVER;
}

static inline enum odds maybe_if(bool condition)
{
	return condition ? MAYBE : NEVER;
}

static inline enum odds both(enum odds first, enum odds second)
{
	return BF_MIN(first, second);
}

static inline enum odds either(enum odds first, enum odds second)
{
	return BF_MAX(first, second);
}

static inline enum odds opposite(enum odds odds)
{
	return SURELY - odds;
}

/* The odds of something in one of two worlds, when nobody knows in which. */
static inline enum odds join(enum odds first, enum odds second)
{
	return first == second ? first : MAYBE;
}

/* The odds that the true member of a set is one of `wanted`. */
static inline enum odds odds_in(uint32_t set, uint32_t wanted)
{
	if (!(set & wanted))
		return NEVER;
	return set & ~wanted ? MAYBE : SURELY;
}

#endif
