/*
 * A program's threads, as the libraries meet them: tells the scheduler and the checks of each call,
 * lock, command, load and store. Outside such a thread all of this does nothing.
 */
#ifndef BF_HARNESS_BACKEND_THREADS_H
#define BF_HARNESS_BACKEND_THREADS_H

#include "harness/backend/conflicts.h"
#include "harness/backend/objects.h"

void backend_watch_commands(void);
void backend_free_threads(struct bf_backend *b);

/* Around a call. The second returns whether another thread has run in between. */
void backend_enter_call(struct bf_backend *b, const struct bf_record *call);
bool backend_leave_call(struct bf_backend *b, const struct bf_record *call);
/* Who makes the call that is under way, in a thread or not. */
struct actor backend_actor(const struct bf_backend *b, const struct bf_record *call);
/* The thread has learnt of an object that another may have created. */
void backend_take_over(const struct object *object);
/*
 * Around the library's part of a call, which in a free run overlaps with those of other threads.
 * In between, nothing of the backend may change, and its `requests` and `reply` are another's.
 */
void backend_enter_round(void);
void backend_leave_round(void);

#define OVERLAPPING(expression)                                                                    \
	({                                                                                         \
		backend_enter_round();                                                             \
		__auto_type overlapping_result = (expression);                                     \
		backend_leave_round();                                                             \
		overlapping_result;                                                                \
	})

/* Between two statements, or with `idle` until the calls of all other threads have returned. */
void backend_yield(struct bf_backend *b, const struct bf_record *control);

/* While one is, a virtual NIC must not run: it would act on a call that the judge has not seen. */
bool backend_has_suspended_call(void);
void backend_note_device_run(void);

/*
 * Before a lock call; `site` is its return address, and is moved beyond a wrapper. With `waits`, it
 * returns once the lock is free. If that can never be it reports the deadlock, and returns false.
 */
bool backend_approach_lock(const void *lock, const void **site, bool waits);
void backend_took_lock(const void *lock);
void backend_released_lock(const void *lock);

/* A library has just allocated the block, or is about to free it. */
void backend_forget_block(void *block);

/* For instrumented libraries, which reach these by name: see scripts/lib/accesses.h. */
extern int bf_running_threads;
void bf_library_access(const void *address, unsigned size, int is_write, const void *site,
		       const void *caller);
/* After a compare-and-swap that has succeeded. */
void bf_library_exchange(const void *address);

#endif
