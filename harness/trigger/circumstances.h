/*
 * The shipped table of words, corpus/words.json. Its circumstances say what is unusual about a
 * call: with the operation and the signal they are the key of a crash. The rest of it is for
 * baselines of format 1.
 */
#ifndef BF_HARNESS_TRIGGER_CIRCUMSTANCES_H
#define BF_HARNESS_TRIGGER_CIRCUMSTANCES_H

#include <jansson.h>

#include "harness/trigger/trigger.h"

#define BF_MAX_CIRCUMSTANCES 64

/* Reads the table, once. Until then there are no circumstances. */
int bf_circumstances_load(struct bf_error *error);

/* A member of the table: "histories", "symptoms" or "none". */
json_t *bf_format1_words(const char *name);

/* Trigger N of these is circumstance N. */
const struct bf_triggers *bf_circumstances(void);

/* NULL for a bit that has no meaning. */
const char *bf_circumstance_name(unsigned bit);

#endif
