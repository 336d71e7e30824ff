/*
 * A reproducer for two hosts. Both run the same file, and take turns: each makes the calls of its
 * side, and then sends the other the keys, numbers and completions that it has got. With one host
 * none of these functions does anything.
 */
#ifndef BF_HARNESS_EXPORT_HOSTS_H
#define BF_HARNESS_EXPORT_HOSTS_H

#include "harness/export/writer.h"

/* What comes next is for the host that has this side. */
void export_turn_to(struct writer *w, enum bf_side side);
/* The same for the host of a record's objects or memory. One that has neither changes nothing. */
void export_follow_record(struct writer *w, const struct bf_record *record);
/* The same for the host that has the memory at an address. */
void export_follow_address(struct writer *w, uint64_t address);
/* What comes next is for both, once each knows all that the other does. */
void export_end_turns(struct writer *w);

/* The storage class of a variable whose value the other host needs. */
const char *export_shared(const struct writer *w);
/* "own" or "other", for the port to which a call's address leads. */
const char *export_destination(const struct writer *w, const struct bf_record *call);

#endif
