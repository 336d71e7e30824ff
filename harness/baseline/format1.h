/* Entries of format 1, whose `fault` may be a word that stands for a trigger. */
#ifndef BF_HARNESS_BASELINE_FORMAT1_H
#define BF_HARNESS_BASELINE_FORMAT1_H

#include "harness/baseline/baseline.h"

/* Appends an entry with that trigger for each such word of the entry at `index`. */
void bf_baseline_translate(struct bf_baseline *baseline, size_t index);

#endif
