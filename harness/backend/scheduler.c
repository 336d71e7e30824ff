#include "harness/backend/scheduler.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define POINT_SCALES 4	/* a switch comes within 2, 4, 8 or 16 points of the last, */
#define ACCESS_SCALES 9 /* and then within 1 to 256 accesses */

#define PHASE_SHIFT 48 /* of a ticket, in a round */
/* Nanoseconds for which a thread spins until the others are awake. */
#define LONGEST_MEETING 200000
#define DELAY_SCALES 11 /* its call then starts up to 1 to 1,024 turns of a loop late */

struct thread {
	struct scheduler *scheduler;
	pthread_t handle;
	sem_t turn;

	/* The rest starts afresh in each run. */
	int priority;
	bool has_ended;
	bool in_call, is_leaving;
	enum switching switching;
	bool has_effect; /* other threads can tell that its call, or its poll session, has begun */
	uint64_t ticket; /* the place of its call's last command among all, or 0 */
	const void *awaited;
	bool awaits_returns;

	enum phase phase;
	bool is_ready; /* for the next round */
	bool in_round;
	bool sleeps; /* in a round, until a lock is released */
};

/* Its threads are kept from run to run, since a sanitizer never frees its record of one. */
struct scheduler {
	struct thread threads[BF_MAX_THREADS];
	unsigned started;
	struct schedule schedule; /* with no body, the threads are to exit */
	struct thread *current;
	uint64_t draws, tickets;
	int lowest;
	unsigned points, accesses; /* before the next switch */
	struct held_lock *held;
	size_t held_count, held_capacity;

	pthread_mutex_t round_lock;
	unsigned running; /* threads of the round that have not returned, and do not sleep */
	unsigned absent;  /* those that have yet to wake up; atomic */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `t` */
#define FOR_EACH_THREAD(s, t)                                                                      \
	for (__auto_type t = (s)->threads; (t) < (s)->threads + (s)->schedule.count; (t)++)
/* NOLINTEND(bugprone-macro-parentheses) */

static unsigned number_of(const struct thread *thread)
{
	return thread - thread->scheduler->threads;
}

static unsigned below(struct scheduler *s, unsigned bound)
{
	s->draws++;
	return XXH3_64bits_withSeed(&s->draws, sizeof(s->draws), s->schedule.seed) % bound;
}

/* Fewer switches leave the earlier ones where they were, so a schedule can be minimised. */
static void draw_switch(struct scheduler *s)
{
	s->points = 1 + below(s, 2U << below(s, POINT_SCALES));
	s->accesses = below(s, 1U << below(s, ACCESS_SCALES));
}

static const struct held_lock *held_by_another(const struct thread *thread, const void *lock)
{
	const struct scheduler *s = thread->scheduler;

	for (size_t i = 0; lock && i < s->held_count; i++)
		if (s->held[i].address == lock && s->held[i].thread != number_of(thread))
			return &s->held[i];
	return NULL;
}

static bool holds_a_lock(const struct thread *thread)
{
	const struct scheduler *s = thread->scheduler;

	for (size_t i = 0; i < s->held_count; i++)
		if (s->held[i].thread == number_of(thread))
			return true;
	return false;
}

static bool is_blocked(const struct thread *thread)
{
	if (thread->has_ended || thread->is_ready || held_by_another(thread, thread->awaited))
		return true;
	FOR_EACH_THREAD(thread->scheduler, other)
		if ((thread->is_leaving && other->ticket && other->ticket < thread->ticket) ||
		    (thread->awaits_returns && other->in_call))
			return true;
	return false;
}

/* Whether its call could see half of the effect of another. */
static bool is_held_back(const struct thread *thread)
{
	if (!thread->in_call || thread->has_effect)
		return false;
	FOR_EACH_THREAD(thread->scheduler, other)
		if (other->has_effect &&
		    (thread->switching != SWITCH_ANYWHERE || other->switching != SWITCH_ANYWHERE))
			return true;
	return false;
}

static bool is_awaited(const struct thread *thread)
{
	FOR_EACH_THREAD(thread->scheduler, other) {
		const struct held_lock *lock = held_by_another(other, other->awaited);

		if (lock && lock->thread == number_of(thread))
			return true;
	}
	return false;
}

static bool is_free(const struct thread *thread)
{
	return !is_blocked(thread) && !is_held_back(thread);
}

/* It goes first, so that others plan their next calls on what it has done. */
static bool can_return(const struct thread *thread)
{
	return thread->is_leaving && !is_blocked(thread);
}

static bool is_needed(const struct thread *thread)
{
	return !is_blocked(thread) && is_awaited(thread);
}

static bool is_in_deadlock(const struct thread *thread)
{
	return held_by_another(thread, thread->awaited) && is_awaited(thread);
}

static bool waits_for_lock(const struct thread *thread)
{
	return thread->awaited;
}

static bool is_ready(const struct thread *thread)
{
	return thread->is_ready;
}

/* When all have ended, it is thread 0's turn to return. */
static struct thread *pick(struct scheduler *s)
{
	static bool (*const ranks[])(const struct thread *) = { can_return,	is_free,
								is_needed,	is_in_deadlock,
								waits_for_lock, is_ready };
	struct thread *best = NULL;

	for (size_t i = 0; i < BF_COUNT(ranks) && !best; i++)
		FOR_EACH_THREAD(s, thread)
			if (ranks[i](thread) && (!best || thread->priority > best->priority))
				best = thread;
	return best ?: s->threads;
}

static void wait_for_turn(struct thread *thread)
{
	while (sem_wait(&thread->turn))
		continue;
}

static void start_round(struct scheduler *s)
{
	struct thread *members[BF_MAX_THREADS];
	unsigned count = 0;

	FOR_EACH_THREAD(s, thread) {
		if (thread->is_ready)
			members[count++] = thread;
		thread->in_round = thread->is_ready;
		thread->is_ready = false;
	}
	s->running = s->absent = count;
	while (count--)
		sem_post(&members[count]->turn);
}

/* To a thread that is ready for a round, it is given together with all others that are. */
static void give_turn(struct scheduler *s, struct thread *thread)
{
	s->current = thread;
	if (thread->is_ready)
		start_round(s);
	else
		sem_post(&thread->turn);
}

static void reschedule(struct scheduler *s)
{
	struct thread *self = s->current, *next = pick(s);
	int error = errno;

	if (next == self)
		return;
	give_turn(s, next);
	wait_for_turn(self);
	s->schedule.resumed(s->schedule.context, number_of(self));
	errno = error;
}

static void run_body(struct thread *self)
{
	struct scheduler *s = self->scheduler;

	s->schedule.resumed(s->schedule.context, number_of(self));
	s->schedule.body(s->schedule.context, number_of(self));
	self->has_ended = true;
	self->has_effect = false;
	give_turn(s, pick(s));
}

static void *serve(void *context)
{
	struct thread *self = context;

	for (wait_for_turn(self); self->scheduler->schedule.body; wait_for_turn(self))
		run_body(self);
	return NULL;
}

struct scheduler *scheduler_new(void)
{
	struct scheduler *s = bf_alloc(1, sizeof(*s));

	for (size_t i = 0; i < BF_MAX_THREADS; i++) {
		s->threads[i].scheduler = s;
		sem_init(&s->threads[i].turn, 0, 0);
	}
	pthread_mutex_init(&s->round_lock, NULL);
	s->started = 1;
	return s;
}

void scheduler_free(struct scheduler *s)
{
	s->schedule.body = NULL;
	for (unsigned i = 1; i < s->started; i++) {
		sem_post(&s->threads[i].turn);
		pthread_join(s->threads[i].handle, NULL);
	}
	for (size_t i = 0; i < BF_MAX_THREADS; i++)
		sem_destroy(&s->threads[i].turn);
	pthread_mutex_destroy(&s->round_lock);
	free(s->held);
	free(s);
}

static void draw_priorities(struct scheduler *s)
{
	s->lowest = 0;
	FOR_EACH_THREAD(s, thread) {
		unsigned number = number_of(thread);
		struct thread *other =
			s->schedule.seed ? &s->threads[below(s, number + 1)] : thread;

		memset(&thread->priority, 0, sizeof(*thread) - offsetof(struct thread, priority));
		thread->priority = other->priority;
		other->priority = --s->lowest;
	}
}

int scheduler_run(struct scheduler *s, const struct schedule *schedule)
{
	for (; s->started < schedule->count; s->started++) {
		struct thread *thread = &s->threads[s->started];
		int error = pthread_create(&thread->handle, NULL, serve, thread);

		if (error)
			return error;
	}
	s->schedule = *schedule;
	s->draws = s->tickets = s->held_count = 0;
	draw_priorities(s);
	draw_switch(s);
	give_turn(s, pick(s));
	wait_for_turn(s->threads);
	run_body(s->threads);
	wait_for_turn(s->threads);
	return 0;
}

/* Waking up takes a hundred times as long as a post, so without this no two would ever meet. */
static void meet_the_others(struct scheduler *s, unsigned delay)
{
	uint64_t deadline = bf_now() + LONGEST_MEETING;

	__atomic_sub_fetch(&s->absent, 1, __ATOMIC_RELAXED);
	while (__atomic_load_n(&s->absent, __ATOMIC_RELAXED) && bf_now() < deadline)
		continue;
	for (volatile unsigned turn = 0; turn < delay; turn++)
		continue;
}

bool scheduler_enter_round(struct scheduler *s, enum phase phase)
{
	struct thread *self = s->current;
	unsigned delay = below(s, 1U << below(s, DELAY_SCALES));
	int error = errno;

	if (self->has_effect)
		return false;
	self->phase = phase;
	self->is_ready = true;
	give_turn(s, pick(s));
	wait_for_turn(self);
	meet_the_others(s, delay);
	errno = error;
	return true;
}

bool scheduler_is_in_round(const struct scheduler *s, unsigned thread)
{
	return s->threads[thread].in_round;
}

void scheduler_hold(struct scheduler *s, unsigned thread)
{
	if (!s->threads[thread].in_round)
		return;
	pthread_mutex_lock(&s->round_lock);
	s->current = &s->threads[thread];
}

void scheduler_let_go(struct scheduler *s)
{
	if (s->current->in_round)
		pthread_mutex_unlock(&s->round_lock);
}

static void take_ticket(struct scheduler *s, struct thread *thread)
{
	if (!thread->ticket)
		thread->ticket = (uint64_t)thread->phase << PHASE_SHIFT | ++s->tickets;
}

/*
 * A call that still sleeps waits for a poll session, or for ever. It goes on alone, after the
 * others. But one that has been in the kernel keeps its place, for the numbers that it has freed.
 */
static void end_round(struct scheduler *s)
{
	FOR_EACH_THREAD(s, thread) {
		if (thread->sleeps && thread->phase < PHASE_STOP)
			thread->ticket = 0;
		else if (thread->sleeps && thread->has_effect)
			take_ticket(s, thread);
		thread->in_round = thread->sleeps = false;
	}
	give_turn(s, pick(s));
}

/* Returns holding the scheduler if the round still lasts, and otherwise with the turn. */
static void stop_running(struct scheduler *s, struct thread *self)
{
	int error = errno;

	if (!--s->running)
		end_round(s);
	pthread_mutex_unlock(&s->round_lock);
	wait_for_turn(self);
	if (self->in_round)
		scheduler_hold(s, number_of(self));
	else
		s->schedule.resumed(s->schedule.context, number_of(self));
	errno = error;
}

void scheduler_leave_round(struct scheduler *s, unsigned thread)
{
	struct thread *self = &s->threads[thread];

	scheduler_hold(s, thread);
	self->is_leaving = self->has_effect = true;
	if (self->in_round) {
		take_ticket(s, self);
		stop_running(s, self);
	} else if (is_blocked(self)) {
		reschedule(s);
	}
}

void scheduler_await_returns(struct scheduler *s)
{
	struct thread *self = s->current;

	self->awaits_returns = true;
	reschedule(s);
	self->awaits_returns = false;
}

static bool may_switch(const struct thread *thread)
{
	if (!thread->in_call)
		return !thread->has_effect;
	return thread->switching == SWITCH_ANYWHERE ||
	       (thread->switching == SWITCH_BEFORE_EFFECT && !thread->has_effect);
}

static void make_switch(struct scheduler *s)
{
	s->current->priority = --s->lowest;
	s->schedule.switches--;
	draw_switch(s);
}

/* A switch whose accesses have not all come is made at the next point. */
void scheduler_point(struct scheduler *s)
{
	if (!may_switch(s->current))
		return;
	if (s->schedule.switches && (!s->points || (!--s->points && !s->accesses)))
		make_switch(s);
	reschedule(s);
}

void scheduler_access(struct scheduler *s)
{
	if (!s->schedule.switches || s->points || !may_switch(s->current) || --s->accesses)
		return;
	make_switch(s);
	reschedule(s);
}

void scheduler_enter_call(struct scheduler *s, enum switching switching)
{
	struct thread *self = s->current;

	self->in_call = true;
	self->switching = self->has_effect ? SWITCH_NEVER : switching;
	if (!self->has_effect)
		reschedule(s);
}

void scheduler_command(struct scheduler *s)
{
	scheduler_point(s);
	s->current->has_effect = true;
	if (s->current->switching == SWITCH_ANYWHERE)
		s->current->ticket = ++s->tickets;
}

void scheduler_leave_call(struct scheduler *s)
{
	struct thread *self = s->current;

	self->is_leaving = true;
	if (is_blocked(self))
		reschedule(s);
	self->is_leaving = self->in_call = false;
	self->ticket = 0;
	self->has_effect = holds_a_lock(self);
}

bool scheduler_is_in_call(const struct scheduler *s, unsigned thread)
{
	return s->threads[thread].in_call;
}

bool scheduler_await(struct scheduler *s, const void *lock)
{
	struct thread *self = s->current;

	self->awaited = lock;
	while (self->in_round && held_by_another(self, lock)) {
		self->sleeps = true;
		stop_running(s, self);
	}
	if (held_by_another(self, lock))
		reschedule(s);
	if (held_by_another(self, lock))
		return false;
	self->awaited = NULL;
	return true;
}

void scheduler_took(struct scheduler *s, const void *lock, const void *site)
{
	s->current->awaited = NULL;
	if (s->current->in_round)
		take_ticket(s, s->current);
	s->held = bf_reserve(s->held, &s->held_capacity, s->held_count + 1, sizeof(*s->held));
	s->held[s->held_count++] = (struct held_lock){ lock, site, number_of(s->current) };
}

void scheduler_released(struct scheduler *s, const void *lock)
{
	s->current->has_effect = true;
	FOR_EACH_THREAD(s, thread) {
		if (thread->sleeps && thread->awaited == lock) {
			thread->sleeps = false;
			s->running++;
			sem_post(&thread->turn);
		}
	}
	for (size_t i = s->held_count; i--;) {
		if (s->held[i].address == lock && s->held[i].thread == number_of(s->current)) {
			memmove(&s->held[i], &s->held[i + 1],
				(--s->held_count - i) * sizeof(*s->held));
			return;
		}
	}
}

const struct held_lock *scheduler_awaited(const struct scheduler *s, unsigned thread)
{
	return held_by_another(&s->threads[thread], s->threads[thread].awaited);
}
