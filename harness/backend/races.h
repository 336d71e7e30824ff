/*
 * Finds data races by vector clocks: two threads touch the same byte, one of them writes, and no
 * chain of releases and acquisitions leads from the one access to the other.
 */
#ifndef BF_HARNESS_BACKEND_RACES_H
#define BF_HARNESS_BACKEND_RACES_H

#include "harness/backend/conflicts.h"

struct races;

/* Whether a race at this address is to be reported. */
typedef bool race_filter(const void *address, enum bf_conflict kind);

struct races *races_new(struct conflicts *conflicts, race_filter *counts);
void races_free(struct races *races);
/* All that came before is ordered before all that follows. */
void races_reset(struct races *races);

/* What a thread did before a release is ordered before what follows an acquisition of that key. */
void races_release(struct races *races, unsigned thread, const void *key);
void races_acquire(struct races *races, unsigned thread, const void *key);
/* What has been released under one key is now released under another too. */
void races_pass_on(struct races *races, const void *from, const void *to);

void races_access(struct races *races, const struct actor *actor, const void *address, size_t size,
		  bool is_write);
/* The memory starts or ends a life. */
void races_forget(struct races *races, const void *start, size_t size);

#endif
