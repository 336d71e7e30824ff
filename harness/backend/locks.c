#include "harness/backend/locks.h"

#include <pthread.h>
#include <stdlib.h>

#include "harness/backend/lock_order.h"
#include "harness/backend/redirect.h"
#include "harness/backend/threads.h"

struct lock {
	void *address;
	const void *site;
	bool is_mutex;
	bool is_pretended; /* so that the program goes on after a deadlock */
	uint32_t session;  /* the id of the CQ that keeps it between calls, or 0 */
};

static __thread struct {
	const struct bf_backend *backend;
	const struct bf_record *call; /* NULL between calls */
	enum bf_lock worst;
	struct lock *held;
	size_t count, capacity;
} thread;

static struct lock *find(const void *address)
{
	for (size_t i = thread.count; i--;)
		if (thread.held[i].address == address)
			return &thread.held[i];
	return NULL;
}

static void forget(struct lock *lock)
{
	if (lock)
		*lock = thread.held[--thread.count];
}

static int note(enum bf_lock what)
{
	thread.worst = BF_MAX(thread.worst, what);
	return 0;
}

static int taken(struct lock lock, int error)
{
	if (error || !thread.call)
		return error;
	thread.held =
		bf_reserve(thread.held, &thread.capacity, thread.count + 1, sizeof(*thread.held));
	thread.held[thread.count++] = lock;
	backend_took_lock(lock.address);
	return 0;
}

static int release(void *address, bool is_mutex)
{
	struct lock *lock = find(address);
	bool is_pretended = lock && lock->is_pretended;

	if (!lock && thread.call)
		return note(BF_LOCK_NOT_HELD);
	if (lock)
		backend_released_lock(address);
	forget(lock);
	if (is_pretended)
		return 0;
	return is_mutex ? pthread_mutex_unlock(address) : pthread_spin_unlock(address);
}

/*
 * A call that a program makes inside a poll session is in an order of the program's making. And on
 * a shared context, other executors give addresses to new locks unseen.
 */
static void note_order(const struct lock *new)
{
	struct held_locks held = { 0 };
	struct actor actor;
	bool is_step;

	if (!thread.call || thread.backend->devices->shared)
		return;
	is_step = thread.call->op == BF_OP_NEXT_POLL || thread.call->op == BF_OP_END_POLL;
	for (size_t i = 0; i < thread.count && held.count < MOST_HELD; i++) {
		const struct lock *lock = &thread.held[i];

		if (lock->session && !(is_step && lock->session == GET(thread.call, TARGET)))
			continue;
		held.sites[held.count] = lock->site;
		held.addresses[held.count++] = lock->address;
	}
	actor = backend_actor(thread.backend, thread.call);
	actor.site = new->site;
	lock_order_take(thread.backend->lock_order, &actor, new->address, &held);
}

/* The libraries wait for a lock after they have tried it, so a try counts for the order too. */
static bool approach(struct lock *lock, bool waits)
{
	bool is_free = backend_approach_lock(lock->address, &lock->site, waits);

	if (thread.count && !find(lock->address))
		note_order(lock);
	return is_free;
}

static int try_to_take(void *address, bool is_mutex, const void *site)
{
	struct lock lock = { address, site, .is_mutex = is_mutex };

	approach(&lock, false);
	return taken(lock,
		     is_mutex ? pthread_mutex_trylock(address) : pthread_spin_trylock(address));
}

/* Only a recursive mutex can be taken again. For any other lock the thread would wait for ever. */
static int take(void *address, bool is_mutex, const void *site)
{
	struct lock lock = { address, site, .is_mutex = is_mutex };

	if (find(address))
		return !is_mutex || try_to_take(address, true, site) ? note(BF_LOCK_TAKEN_TWICE)
								     : 0;
	lock.is_pretended = !approach(&lock, true);
	if (lock.is_pretended)
		return taken(lock, 0);
	return taken(lock, is_mutex ? pthread_mutex_lock(address) : pthread_spin_lock(address));
}

static int watched_mutex_trylock(void *mutex)
{
	return try_to_take(mutex, true, __builtin_return_address(0));
}

static int watched_spin_trylock(void *spinlock)
{
	return try_to_take(spinlock, false, __builtin_return_address(0));
}

static int watched_mutex_lock(void *mutex)
{
	return take(mutex, true, __builtin_return_address(0));
}

static int watched_spin_lock(void *spinlock)
{
	return take(spinlock, false, __builtin_return_address(0));
}

static int watched_mutex_unlock(void *mutex)
{
	return release(mutex, true);
}

static int watched_spin_unlock(void *spinlock)
{
	return release(spinlock, false);
}

/* Its memory is about to be freed, so it cannot be released when the call ends. */
static void release_before_destroy(void *address, bool is_mutex)
{
	while (find(address)) {
		note(BF_LOCK_DESTROYED);
		release(address, is_mutex);
	}
}

static int watched_mutex_destroy(void *mutex)
{
	release_before_destroy(mutex, true);
	return pthread_mutex_destroy(mutex);
}

static int watched_spin_destroy(void *spinlock)
{
	release_before_destroy(spinlock, false);
	return pthread_spin_destroy(spinlock);
}

static void note_new_lock(const void *address)
{
	if (thread.call)
		lock_order_forget(thread.backend->lock_order, address);
}

static int watched_mutex_init(void *mutex, const pthread_mutexattr_t *attributes)
{
	note_new_lock(mutex);
	return pthread_mutex_init(mutex, attributes);
}

static int watched_spin_init(void *spinlock, int is_shared)
{
	note_new_lock(spinlock);
	return pthread_spin_init(spinlock, is_shared);
}

void backend_watch_locks(void)
{
	static const struct replacement replacements[] = {
		{ "pthread_mutex_init", watched_mutex_init },
		{ "pthread_mutex_lock", watched_mutex_lock },
		{ "pthread_mutex_trylock", watched_mutex_trylock },
		{ "pthread_mutex_unlock", watched_mutex_unlock },
		{ "pthread_mutex_destroy", watched_mutex_destroy },
		{ "pthread_spin_init", watched_spin_init },
		{ "pthread_spin_lock", watched_spin_lock },
		{ "pthread_spin_trylock", watched_spin_trylock },
		{ "pthread_spin_unlock", watched_spin_unlock },
		{ "pthread_spin_destroy", watched_spin_destroy },
		{ 0 },
	};

	backend_redirect(replacements);
}

void backend_release_locks(void)
{
	while (thread.count)
		release(thread.held->address, thread.held->is_mutex);
}

void backend_forget_locks(void)
{
	free(thread.held);
	thread.held = NULL;
	thread.count = thread.capacity = 0;
}

void backend_begin_locks(const struct bf_backend *b, const struct bf_record *call)
{
	thread.backend = b;
	thread.call = call;
	thread.worst = 0;
}

void backend_end_locks(struct bf_record *reply)
{
	const struct bf_record *call = thread.call;
	bool opens = call->op == BF_OP_START_POLL && !bf_get(reply, BF_F_RESULT);
	uint32_t ended = call->op == BF_OP_END_POLL ? bf_get(call, BF_F_TARGET) : 0;

	thread.call = NULL;
	for (size_t i = thread.count; i--;) {
		struct lock *lock = &thread.held[i];

		if (lock->session && lock->session != ended)
			continue;
		note(BF_LOCK_KEPT);
		if (opens)
			lock->session = bf_get(call, BF_F_TARGET);
		else
			release(lock->address, lock->is_mutex);
	}
	if (thread.worst)
		bf_set(reply, BF_F_LOCK, thread.worst);
}
