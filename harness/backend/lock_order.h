/* Finds two locks that two threads take in opposite orders, whether or not they meet. */
#ifndef BF_HARNESS_BACKEND_LOCK_ORDER_H
#define BF_HARNESS_BACKEND_LOCK_ORDER_H

#include "harness/backend/conflicts.h"
#include "harness/backend/scheduler.h"

/* All zeros is empty, and so is one whose count has been set to 0. */
struct lock_order {
	struct nesting *nestings;
	size_t count, capacity;
};

/* The actor is about to take the lock. `held` has the locks of all threads. */
void lock_order_take(struct lock_order *order, struct conflicts *conflicts,
		     const struct actor *actor, const void *lock, const struct held_lock *held,
		     size_t held_count);
/* The locks in this memory are gone. */
void lock_order_forget(struct lock_order *order, const void *start, size_t size);

#endif
