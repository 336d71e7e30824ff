#include "harness/backend/lock_order.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define MOST_NESTINGS 512 /* beyond these, new ones are checked but not remembered */

/* A call took `inner` while it held `outer`, which is one of `held`. */
struct nesting {
	const void *outer, *inner, *outer_site;
	struct held_locks held;
	struct actor actor;
	uint64_t search; /* the last that has come here */
};

/* The `inner` of each nesting is the `outer` of the one after it. */
struct path {
	const struct nesting *nesting;
	const struct path *before;
};

struct lock_order {
	pthread_mutex_t mutex;
	struct nesting nestings[MOST_NESTINGS];
	size_t count;
	uint64_t searches;
	struct conflicts conflicts;
};

struct lock_order *lock_order_new(void)
{
	struct lock_order *order = bf_alloc(1, sizeof(*order));

	pthread_mutex_init(&order->mutex, NULL);
	return order;
}

void lock_order_free(struct lock_order *order)
{
	pthread_mutex_destroy(&order->mutex);
	conflicts_free(&order->conflicts);
	free(order);
}

/* Two calls that hold the same lock cannot meet. */
static bool can_meet(const struct held_locks *held, const struct path *path)
{
	for (; path; path = path->before)
		for (size_t i = 0; i < held->count; i++)
			for (size_t j = 0; j < path->nesting->held.count; j++)
				if (held->addresses[i] == path->nesting->held.addresses[j])
					return false;
	return true;
}

/* The key has the first and the last call by name, so it is the same wherever the cycle closes. */
static void report(struct lock_order *order, const struct path *cycle)
{
	const struct actor *first = &cycle->nesting->actor, *last = first;
	struct conflict *conflict;

	for (const struct path *path = cycle; path; path = path->before) {
		const struct actor *actor = &path->nesting->actor;

		first = strcmp(actor->call, first->call) < 0 ? actor : first;
		last = strcmp(actor->call, last->call) > 0 ? actor : last;
	}
	conflict = conflicts_add(&order->conflicts, BF_CONFLICT_BOTH_ORDERS, first, last);
	for (const struct path *path = cycle; conflict && path; path = path->before) {
		conflict_say_actor(conflict, &path->nesting->actor);
		conflict_say(conflict, " takes one lock in ");
		conflict_say_site(conflict, path->nesting->outer_site);
		conflict_say(conflict, " and the next in ");
		conflict_say_site(conflict, path->nesting->actor.site);
		conflict_say(conflict, "%s", path->before ? "; " : "");
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): a search comes to each nesting once */
static void search(struct lock_order *order, const struct path *path, const void *goal)
{
	for (struct nesting *next = order->nestings; next < order->nestings + order->count;
	     next++) {
		if (next->outer != path->nesting->inner || next->search == order->searches ||
		    !can_meet(&next->held, path))
			continue;
		next->search = order->searches;
		if (next->inner == goal)
			report(order, &(struct path){ next, path });
		else
			search(order, &(struct path){ next, path }, goal);
	}
}

static bool is_known(const struct lock_order *order, const struct nesting *new)
{
	for (const struct nesting *old = order->nestings + order->count; old-- > order->nestings;)
		if (old->outer == new->outer && old->inner == new->inner &&
		    old->actor.call == new->actor.call &&
		    !memcmp(old->held.addresses, new->held.addresses, sizeof(new->held.addresses)))
			return true;
	return false;
}

void lock_order_take(struct lock_order *order, const struct actor *actor, const void *lock,
		     const struct held_locks *held)
{
	pthread_mutex_lock(&order->mutex);
	for (size_t i = 0; i < held->count; i++) {
		struct nesting new = { held->addresses[i], lock, held->sites[i], *held, *actor, 0 };

		if (is_known(order, &new))
			continue;
		order->searches++;
		search(order, &(struct path){ &new, NULL }, new.outer);
		if (order->count < MOST_NESTINGS)
			order->nestings[order->count++] = new;
	}
	pthread_mutex_unlock(&order->mutex);
}

void lock_order_forget(struct lock_order *order, const void *lock)
{
	pthread_mutex_lock(&order->mutex);
	for (size_t i = order->count; i--;)
		if (order->nestings[i].outer == lock || order->nestings[i].inner == lock)
			order->nestings[i] = order->nestings[--order->count];
	pthread_mutex_unlock(&order->mutex);
}

void lock_order_finish(struct lock_order *order, const struct bf_backend_sink *sink)
{
	conflicts_emit(&order->conflicts, sink);
	order->count = 0;
}
