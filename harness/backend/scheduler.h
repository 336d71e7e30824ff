/*
 * Runs real threads one at a time, in an order that a seed decides. As in PCT, the thread of the
 * highest priority that can run does, and at each of a few seeded points it drops to the lowest.
 *
 * It also sees to it that calls take effect in the order in which they return, which is the order
 * that the judge is told. docs/threads.md has the rules and their reasons.
 *
 * Free threads take turns only outside the libraries. Each goes as far as its next library call,
 * and then all of these calls start at once: a round. They return by phase, and within a phase in
 * the order in which they got their first locks.
 */
#ifndef BF_HARNESS_BACKEND_SCHEDULER_H
#define BF_HARNESS_BACKEND_SCHEDULER_H

#include "src/program/program.h"

/* Where a call may have to give way. */
enum switching {
	SWITCH_NEVER,	      /* only where it waits */
	SWITCH_BEFORE_EFFECT, /* up to its first unlock or command to the kernel */
	SWITCH_ANYWHERE,      /* but after that point only to other calls of this kind */
};

/* Where a call stands among those of its round. */
enum phase {
	PHASE_NONE, /* it runs alone */
	PHASE_SEND,
	PHASE_RECEIVE,
	PHASE_CHANGE,
	PHASE_POLL,
	PHASE_STOP, /* it discards completions */
	PHASE_CREATE,
};

struct schedule {
	unsigned count; /* of threads, which are numbered from 0 */
	uint64_t seed;
	unsigned switches;
	void (*body)(void *context, unsigned thread);
	/* Called in a thread whenever it gets its turn, also before `body`. */
	void (*resumed)(void *context, unsigned thread);
	void *context;
};

struct held_lock {
	const void *address;
	const void *site; /* the code that took it */
	unsigned thread;
};

struct scheduler;

struct scheduler *scheduler_new(void);
void scheduler_free(struct scheduler *s);

/* The caller is thread 0. Returns 0 when all have ended, or the errno of pthread_create. */
int scheduler_run(struct scheduler *s, const struct schedule *schedule);

/*
 * A thread that is in a round has no turn. It holds the scheduler around whatever it does below,
 * and may share other state with the round under it. For any other thread these do nothing.
 */
void scheduler_hold(struct scheduler *s, unsigned thread);
void scheduler_let_go(struct scheduler *s);
bool scheduler_is_in_round(const struct scheduler *s, unsigned thread);
/* Returns with the turn, once the calls that stand before this one have left. */
void scheduler_leave_round(struct scheduler *s, unsigned thread);

/* All the rest is for the thread whose turn it is, or that holds the scheduler. */

/* Gives up the turn, and returns when the round starts. False if the call has to run alone. */
bool scheduler_enter_round(struct scheduler *s, enum phase phase);
/* Waits until no other thread is in a call. */
void scheduler_await_returns(struct scheduler *s);

/* A point between two statements, or before a lock call or a command. */
void scheduler_point(struct scheduler *s);
/* A point before a load or a store. */
void scheduler_access(struct scheduler *s);

void scheduler_enter_call(struct scheduler *s, enum switching switching);
/* The call is about to send the kernel a command. */
void scheduler_command(struct scheduler *s);
/* Waits for the calls that were in the kernel before this one. */
void scheduler_leave_call(struct scheduler *s);
bool scheduler_is_in_call(const struct scheduler *s, unsigned thread);

/* Waits until no other thread holds the lock. Returns false if that can never be. */
bool scheduler_await(struct scheduler *s, const void *lock);
void scheduler_took(struct scheduler *s, const void *lock, const void *site);
void scheduler_released(struct scheduler *s, const void *lock);

/* The lock that a thread waits for, as another holds it, or NULL. */
const struct held_lock *scheduler_awaited(const struct scheduler *s, unsigned thread);

#endif
