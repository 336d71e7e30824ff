/* Finds locks that a program's calls take in a cycle, whether or not threads meet there. */
#ifndef BF_HARNESS_BACKEND_LOCK_ORDER_H
#define BF_HARNESS_BACKEND_LOCK_ORDER_H

#include "harness/backend/conflicts.h"

#define MOST_HELD 4

/* The locks that a call holds, and the code that took each. */
struct held_locks {
	const void *addresses[MOST_HELD], *sites[MOST_HELD];
	size_t count;
};

/* Free threads may use one at the same time. */
struct lock_order;

struct lock_order *lock_order_new(void);
void lock_order_free(struct lock_order *order);

/* The actor is about to take the lock, at its `site`. */
void lock_order_take(struct lock_order *order, const struct actor *actor, const void *lock,
		     const struct held_locks *held);
/* A new lock has the address. */
void lock_order_forget(struct lock_order *order, const void *lock);
/* Gives the sink a CONFLICT record for each cycle, and starts afresh. */
void lock_order_finish(struct lock_order *order, const struct bf_backend_sink *sink);

#endif
