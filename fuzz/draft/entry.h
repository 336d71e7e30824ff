/* The entries of a baseline that is being drafted, as JSON. */
#ifndef BF_FUZZ_DRAFT_ENTRY_H
#define BF_FUZZ_DRAFT_ENTRY_H

#include "harness/results/finding.h"

/* The reason of an entry that nobody has looked at yet starts with this. */
#define BF_UNREVIEWED "NOT REVIEWED: "

/* Appends an entry with the finding's exact symptom, and a name that no other has. */
json_t *bf_entry_append(json_t *entries, const struct bf_finding *finding);

/* A member that has several values is a list. Returns how many it has. */
size_t bf_entry_add_value(json_t *entry, const char *member, const char *text);

/* Whether it has the whole key of a finding. */
bool bf_entry_is_exact(const json_t *entry);

/* Leaves only the provider and the check of that, and the signal of a crash. */
void bf_entry_open_symptom(json_t *entry);

/* Makes it like an earlier copy again: in place, and with the members in their order. */
void bf_entry_restore(json_t *entry, json_t *copy);

#endif
