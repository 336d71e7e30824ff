/*
 * Ranges of versions, as people write them: "6.12", "44..65", "..56.1", ">=6.1 <6.13", "*mlnx*",
 * and alternatives between commas. A bound is compared only as far as it goes, so "..6.12" holds
 * 6.12.57.
 */
#ifndef BF_UTIL_VERSION_H
#define BF_UTIL_VERSION_H

#include "src/util/util.h"

/* NULL, or what is wrong with the range. */
const char *bf_range_problem(const char *range);

/* A NULL range holds everything. An empty version is in no other. */
bool bf_range_holds(const char *range, const char *version);

#endif
