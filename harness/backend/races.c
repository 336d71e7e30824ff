#include "harness/backend/races.h"

#include <stdlib.h>
#include <string.h>

#include "src/program/program.h"

#define WORD 8
#define BUCKETS 4096
#define MOST_ACCESSES (1 << 16) /* beyond these, new ones are checked but not remembered */

/* For each thread, the last of its epochs that is ordered before. A release ends an epoch. */
struct clock {
	uint32_t of[BF_MAX_THREADS];
};

struct release {
	const void *key;
	struct clock clock;
};

/* The last time that an instruction read, or wrote, these bytes in one kind of call of a thread. */
struct access {
	uintptr_t word;
	uint8_t bytes; /* a bit for each */
	bool is_write;
	bool has_raced; /* a read that has been reported; later writes there are the same race */
	uint32_t epoch;
	uint32_t next; /* in its bucket: an index, plus one */
	struct actor actor;
};

struct races {
	struct conflicts *conflicts;
	race_filter *counts;
	struct clock clocks[BF_MAX_THREADS];
	/* The epochs whose writes a thread has read in a race. */
	struct clock glimpsed[BF_MAX_THREADS];
	struct release *releases;
	size_t release_count, release_capacity;
	struct access *accesses;
	size_t access_count, access_capacity;
	uint32_t buckets[BUCKETS];
};

struct races *races_new(struct conflicts *conflicts, race_filter *counts)
{
	struct races *races = bf_alloc(1, sizeof(*races));

	races->conflicts = conflicts;
	races->counts = counts;
	races_reset(races);
	return races;
}

void races_free(struct races *races)
{
	free(races->releases);
	free(races->accesses);
	free(races);
}

void races_reset(struct races *races)
{
	memset(races->clocks, 0, sizeof(races->clocks));
	memset(races->glimpsed, 0, sizeof(races->glimpsed));
	memset(races->buckets, 0, sizeof(races->buckets));
	races->release_count = races->access_count = 0;
	for (size_t i = 0; i < BF_MAX_THREADS; i++)
		races->clocks[i].of[i] = 1;
}

static void join(struct clock *into, const struct clock *from)
{
	for (size_t i = 0; i < BF_MAX_THREADS; i++)
		into->of[i] = BF_MAX(into->of[i], from->of[i]);
}

static struct clock *find_release(const struct races *races, const void *key)
{
	for (size_t i = races->release_count; i--;)
		if (races->releases[i].key == key)
			return &races->releases[i].clock;
	return NULL;
}

static void release(struct races *races, const void *key, struct clock clock)
{
	struct clock *earlier = find_release(races, key);

	if (earlier) {
		join(earlier, &clock);
		return;
	}
	races->releases = bf_reserve(races->releases, &races->release_capacity,
				     races->release_count + 1, sizeof(*races->releases));
	races->releases[races->release_count++] = (struct release){ key, clock };
}

void races_release(struct races *races, unsigned thread, const void *key)
{
	release(races, key, races->clocks[thread]);
	races->clocks[thread].of[thread]++;
}

void races_acquire(struct races *races, unsigned thread, const void *key)
{
	const struct clock *released = find_release(races, key);

	if (released)
		join(&races->clocks[thread], released);
}

void races_pass_on(struct races *races, const void *from, const void *to)
{
	const struct clock *released = find_release(races, from);

	if (released)
		release(races, to, *released);
}

static void say_access(struct conflict *conflict, const struct party *party, bool is_write)
{
	conflict_say_actor(conflict, &party->actor);
	conflict_say(conflict, " %s in ", is_write ? "writes" : "reads");
	conflict_say_site(conflict, party->actor.site);
}

static void report(struct races *races, const struct access *old, const struct access *new)
{
	const struct access *first = new->is_write ? old : new, *second = first == old ? new : old;
	enum bf_conflict kind = first->is_write ? BF_CONFLICT_WRITE_WRITE : BF_CONFLICT_READ_WRITE;
	uintptr_t address = new->word + __builtin_ctz(old->bytes & new->bytes);
	struct conflict *conflict;

	if (!conflicts_would_add(races->conflicts, kind, &first->actor, &second->actor) ||
	    !races->counts((const void *)address, kind))
		return;
	conflict = conflicts_add(races->conflicts, kind, &first->actor, &second->actor);
	say_access(conflict, &conflict->first, first->is_write);
	conflict_say(conflict, ", and ");
	say_access(conflict, &conflict->second, true);
	conflict_say(conflict, ", with no lock to order them");
}

/*
 * A thread that learns by a racing read that a slot is free goes on to overwrite what the other
 * thread read there. That is the same race, and is not reported again.
 */
static void check(struct races *races, struct access *old, const struct access *new)
{
	unsigned self = new->actor.thread, other = old->actor.thread;
	uint32_t *glimpsed = &races->glimpsed[self].of[other];

	if (!(old->bytes & new->bytes) || !(old->is_write || new->is_write) ||
	    old->epoch <= races->clocks[self].of[other] ||
	    (!old->is_write && (old->epoch <= *glimpsed || old->has_raced)))
		return;
	if (!new->is_write)
		*glimpsed = BF_MAX(*glimpsed, old->epoch);
	old->has_raced = !old->is_write;
	report(races, old, new);
}

static bool replaces(const struct access *new, const struct access *old)
{
	return old->actor.thread == new->actor.thread && old->actor.call == new->actor.call &&
	       old->actor.site == new->actor.site && old->bytes == new->bytes &&
	       old->is_write == new->is_write;
}

static void access_word(struct races *races, struct access *new)
{
	uint32_t *bucket = &races->buckets[new->word / WORD % BUCKETS];
	struct access *slot = NULL;

	for (uint32_t i = *bucket; i; i = races->accesses[i - 1].next) {
		struct access *old = &races->accesses[i - 1];

		if (old->word != new->word)
			continue;
		check(races, old, new);
		if (replaces(new, old))
			slot = old;
	}
	if (slot) {
		new->next = slot->next;
		*slot = *new;
	} else if (races->access_count < MOST_ACCESSES) {
		races->accesses = bf_reserve(races->accesses, &races->access_capacity,
					     races->access_count + 1, sizeof(*races->accesses));
		new->next = *bucket;
		races->accesses[races->access_count++] = *new;
		*bucket = races->access_count;
	}
}

void races_access(struct races *races, const struct actor *actor, const void *address, size_t size,
		  bool is_write)
{
	struct access access = { .is_write = is_write, .actor = *actor };

	access.epoch = races->clocks[actor->thread].of[actor->thread];
	for (uintptr_t at = (uintptr_t)address, end = at + size; at < end;
	     at = access.word + WORD) {
		access.word = at - at % WORD;
		access.bytes = (BF_BIT(BF_MIN(end - access.word, WORD)) - 1) & -BF_BIT(at % WORD);
		access_word(races, &access);
	}
}

void races_forget(struct races *races, const void *start, size_t size)
{
	for (size_t i = 0; i < races->access_count; i++)
		if (races->accesses[i].word - (uintptr_t)start < size)
			races->accesses[i].bytes = 0;
	for (size_t i = races->release_count; i--;)
		if ((uintptr_t)races->releases[i].key - (uintptr_t)start < size)
			races->releases[i] = races->releases[--races->release_count];
}
