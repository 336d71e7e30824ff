/* The index of a table of triggers, by which a record is matched against few of its terms. */
#ifndef BF_HARNESS_TRIGGER_TABLE_H
#define BF_HARNESS_TRIGGER_TABLE_H

#include "harness/trigger/trigger.h"

/* The subject of a term whose left side has a value for each SGE. */
#define SUBJECT_OF_SGE 0

/* Appends a pattern whose terms are the last of the table. */
void trigger_add_pattern(struct bf_triggers *triggers, struct bf_pattern pattern,
			 const bool operations[BF_OP_COUNT]);

/* Takes back the patterns from this one on, and the terms from that one on. */
void trigger_truncate(struct bf_triggers *triggers, unsigned pattern_count, unsigned term_count);

/* Closes the trigger whose terms start at this one, and returns its index. */
int trigger_finish(struct bf_triggers *triggers, unsigned first_term);

#endif
