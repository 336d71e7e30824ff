/* The index of a table of triggers, by which a record is matched against few of its terms. */
#ifndef BF_HARNESS_TRIGGER_TABLE_H
#define BF_HARNESS_TRIGGER_TABLE_H

#include "harness/trigger/trigger.h"

/* The subject of a term whose left side has a value for each SGE. */
#define SUBJECT_OF_SGE 0

/* Enters the patterns from this one on, and their terms. */
void trigger_index_patterns(struct bf_triggers *triggers, unsigned first_pattern);

#endif
