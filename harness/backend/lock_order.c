#include "harness/backend/lock_order.h"

#include <string.h>

#define MOST_HELD 8
#define MOST_NESTINGS 4096

/* A thread took `inner` while it held `outer`, which is one of `held`. */
struct nesting {
	const void *outer, *inner;
	const void *held[MOST_HELD]; /* NULL after the last */
	const void *outer_site;
	struct actor actor;
};

/* A lock that both hold keeps them from meeting. */
static bool share_a_lock(const struct nesting *one, const struct nesting *other)
{
	for (size_t i = 0; i < MOST_HELD && one->held[i]; i++)
		for (size_t j = 0; j < MOST_HELD; j++)
			if (one->held[i] == other->held[j])
				return true;
	return false;
}

static void say_nesting(struct conflict *conflict, const struct nesting *nesting)
{
	conflict_say_actor(conflict, &nesting->actor);
	conflict_say(conflict, " takes them in ");
	conflict_say_site(conflict, nesting->outer_site);
	conflict_say(conflict, " and in ");
	conflict_say_site(conflict, nesting->actor.site);
}

static void report(struct conflicts *conflicts, const struct nesting *old,
		   const struct nesting *new)
{
	struct conflict *conflict =
		conflicts_add(conflicts, BF_CONFLICT_BOTH_ORDERS, &old->actor, &new->actor);

	if (!conflict)
		return;
	say_nesting(conflict, old);
	conflict_say(conflict, "; ");
	say_nesting(conflict, new);
}

static void add(struct lock_order *order, struct conflicts *conflicts, const struct nesting *new)
{
	bool is_known = order->count == MOST_NESTINGS;

	for (const struct nesting *old = order->nestings; old < order->nestings + order->count;
	     old++)
		if (old->actor.thread == new->actor.thread)
			is_known |= !memcmp(old, new, offsetof(struct nesting, outer_site));
		else if (old->outer == new->inner && old->inner == new->outer &&
			 !share_a_lock(old, new))
			report(conflicts, old, new);
	if (is_known)
		return;
	order->nestings = bf_reserve(order->nestings, &order->capacity, order->count + 1,
				     sizeof(*order->nestings));
	order->nestings[order->count++] = *new;
}

void lock_order_take(struct lock_order *order, struct conflicts *conflicts,
		     const struct actor *actor, const void *lock, const struct held_lock *held,
		     size_t held_count)
{
	struct nesting nesting = { .inner = lock, .actor = *actor };
	const void *sites[MOST_HELD];
	size_t count = 0;

	for (size_t i = 0; i < held_count && count < MOST_HELD; i++) {
		if (held[i].thread == actor->thread) {
			sites[count] = held[i].site;
			nesting.held[count++] = held[i].address;
		}
	}
	for (size_t i = 0; i < count; i++) {
		nesting.outer = nesting.held[i];
		nesting.outer_site = sites[i];
		add(order, conflicts, &nesting);
	}
}

void lock_order_forget(struct lock_order *order, const void *start, size_t size)
{
	for (size_t i = order->count; i--;)
		if ((uintptr_t)order->nestings[i].outer - (uintptr_t)start < size ||
		    (uintptr_t)order->nestings[i].inner - (uintptr_t)start < size)
			order->nestings[i] = order->nestings[--order->count];
}
