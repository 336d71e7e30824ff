#include "harness/backend/threads.h"

#include <execinfo.h>
#include <fnmatch.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "harness/backend/allocators.h"
#include "harness/backend/locks.h"
#include "harness/backend/races.h"
#include "harness/backend/redirect.h"
#include "harness/backend/scheduler.h"

#define MOST_OWN_FRAMES 8 /* between a library and backtrace, with a sanitizer's */

struct thread {
	struct threads *all;
	struct actor actor; /* its `call` is NULL between calls */
	bool is_polling, is_stopping, was_switched;
	enum phase phase; /* of its call, in a free run */
	bool has_entered_round;
	bool has_met_stop;   /* one of the same round, which may have returned first */
	bool has_noted_lock; /* the one that it is about to take */
	uintptr_t stack_top;
	/* The backend's, for its call. */
	const struct bf_packed_request *requests;
	const struct bf_backend_sink *sink;
	struct bf_record *reply;
};

struct threads {
	struct bf_backend *backend;
	struct scheduler *scheduler;
	struct races *races;
	struct conflicts conflicts;
	struct bf_threads given;
	size_t older_objects;
	bool has_deadlocked; /* two threads then run under one lock, and race */
	struct thread each[BF_MAX_THREADS];
	char posted, completed; /* their addresses are the keys of the order that a device gives */
};

int bf_running_threads;

/* The hooks have no context. */
static __thread struct thread *self __attribute__((tls_model("initial-exec")));

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
const char *__asan_locate_address(void *address, char *name, size_t name_size, void **region,
				  size_t *region_size) __attribute__((weak));

/*
 * A device's registers take writes from any thread, and the program's buffers are its own affair.
 * A global that threads write and do not read is a flag that they all raise.
 */
static bool is_library_state(const void *address, enum bf_conflict kind)
{
	const char *place;

	if (!__asan_locate_address)
		return true;
	place = __asan_locate_address((void *)address, NULL, 0, NULL, NULL) ?: "";
	return !strcmp(place, "heap") ||
	       (!strcmp(place, "global") && kind == BF_CONFLICT_READ_WRITE);
}

static struct threads *new_threads(struct bf_backend *b)
{
	struct threads *all = bf_alloc(1, sizeof(*all));

	all->backend = b;
	all->scheduler = scheduler_new();
	all->races = races_new(&all->conflicts, is_library_state);
	return all;
}

void backend_free_threads(struct bf_backend *b)
{
	if (!b->threads)
		return;
	scheduler_free(b->threads->scheduler);
	races_free(b->threads->races);
	conflicts_free(&b->threads->conflicts);
	free(b->threads);
}

static void resumed(void *context, unsigned number)
{
	struct threads *all = context;
	struct thread *thread = &all->each[number];
	struct bf_backend *b = all->backend;
	struct bf_record record;

	thread->was_switched = true;
	b->requests = thread->requests;
	b->sink = thread->sink;
	b->reply = thread->reply;
	bf_record_init(&record, BF_RECORD_SWITCH, 0);
	SET(&record, THREAD, number + 1);
	for (unsigned i = 0; i < all->given.count; i++) {
		const struct thread *other = &all->each[i];

		if (other != thread && (other->is_polling || other->phase == PHASE_STOP))
			SET(&record, BESIDE_POLL, true);
		if (other != thread && (other->is_stopping || thread->has_met_stop))
			SET(&record, BESIDE_STOP, true);
	}
	if (all->given.free_run)
		SET(&record, FREE_RUN, all->given.free_run);
	all->given.sink->take(all->given.sink->context, &record);
}

static void run_thread(void *context, unsigned number)
{
	struct threads *all = context;

	self = &all->each[number];
	self->stack_top = (uintptr_t)__builtin_frame_address(0);
	backend_expect_callbacks(all->backend);
	all->given.body(all->given.context, number);
	backend_release_locks();
	if (number)
		backend_forget_locks();
	self = NULL;
}

int bf_backend_run_threads(struct bf_backend *b, const struct bf_threads *threads)
{
	struct threads *all = b->threads = b->threads ?: new_threads(b);
	struct schedule schedule = {
		.count = threads->count,
		.seed = threads->schedule | (uint64_t)threads->free_run << 32,
		.switches = threads->switches,
		.body = run_thread,
		.resumed = resumed,
		.context = all,
	};
	int error;

	all->given = *threads;
	all->older_objects = b->object_count;
	all->has_deadlocked = false;
	races_reset(all->races);
	for (unsigned i = 0; i < threads->count; i++)
		all->each[i] = (struct thread){ all, .actor.thread = i };
	__atomic_add_fetch(&bf_running_threads, 1, __ATOMIC_RELAXED);
	error = scheduler_run(all->scheduler, &schedule);
	__atomic_sub_fetch(&bf_running_threads, 1, __ATOMIC_RELAXED);
	conflicts_emit(&all->conflicts, threads->sink);
	return error;
}

static const char *destructor_name(enum bf_kind kind)
{
	static const struct bf_word names[] = {
		{ "destroy_qp", BF_KIND_QP },	  { "destroy_cq", BF_KIND_CQ },
		{ "destroy_srq", BF_KIND_SRQ },	  { "destroy_mkey", BF_KIND_MKEY },
		{ "destroy_devx", BF_KIND_DEVX }, { 0 },
	};

	return bf_word_text(names, kind) ?: "destroy";
}

static const char *call_name(const struct bf_backend *b, const struct bf_record *call)
{
	const struct object *target = OBJECT(b, call, TARGET);

	if (bf_op_is(call->op, BF_TRAIT_POLL))
		return "poll";
	if (call->op == BF_OP_DESTROY)
		return destructor_name(target->kind);
	if (call->op == BF_OP_ADD_TAG || call->op == BF_OP_REMOVE_TAG ||
	    call->op == BF_OP_SYNC_TAGS)
		return "post_srq_ops";
	if (call->op != BF_OP_BATCH)
		return bf_operations[call->op].name;
	if (target->kind == BF_KIND_SRQ)
		return "post_srq_recv";
	return GET(call, COUNT) && b->requests[0].op == BF_OP_POST_RECV ? "post_recv" : "post_send";
}

struct actor backend_actor(const struct bf_backend *b, const struct bf_record *call)
{
	return self ? self->actor
		    : (struct actor){ call_name(b, call), NO_THREAD, .line = call->line };
}

/* Injected failures and a domain's callbacks are counted for one call at a time. */
static enum switching switching_of(const struct bf_backend *b, enum bf_op op)
{
	static const enum switching kinds[BF_OP_COUNT] = {
		[BF_OP_BATCH] = SWITCH_BEFORE_EFFECT,	   [BF_OP_POLL] = SWITCH_BEFORE_EFFECT,
		[BF_OP_START_POLL] = SWITCH_BEFORE_EFFECT, [BF_OP_RESIZE_CQ] = SWITCH_BEFORE_EFFECT,
		[BF_OP_MODIFY_QP] = SWITCH_BEFORE_EFFECT,  [BF_OP_CREATE_QP] = SWITCH_ANYWHERE,
		[BF_OP_CREATE_CQ] = SWITCH_ANYWHERE,	   [BF_OP_CREATE_SRQ] = SWITCH_ANYWHERE,
		[BF_OP_CREATE_MKEY] = SWITCH_ANYWHERE,	   [BF_OP_DESTROY] = SWITCH_ANYWHERE,
	};

	return backend_drives_device(b) && !b->injecting && !backend_has_callbacks(b)
		       ? kinds[op]
		       : SWITCH_NEVER;
}

/* docs/threads.md says why this order is one that the judge can always accept. */
static enum phase phase_of(const struct bf_backend *b, const struct bf_record *call)
{
	switch (call->op) {
	case BF_OP_BATCH:
		return GET(call, COUNT) && b->requests[0].op == BF_OP_POST_RECV ? PHASE_RECEIVE
										: PHASE_SEND;
	case BF_OP_MODIFY_QP:
		return HAS(call, STATE) && GET(call, STATE) == IBV_QPS_RESET ? PHASE_STOP
									     : PHASE_CHANGE;
	case BF_OP_DESTROY:
		/* A CQ lets go of its channel under its last lock, and not its first. */
		if (OBJECT(b, call, TARGET)->kind == BF_KIND_CHANNEL)
			return PHASE_NONE;
		return OBJECT(b, call, TARGET)->kind & (BF_KIND_QP | BF_KIND_SRQ) ? PHASE_STOP
										  : PHASE_CHANGE;
	case BF_OP_POLL:
	case BF_OP_START_POLL:
	case BF_OP_RESIZE_CQ:
		return PHASE_POLL;
	default:
		return HAS(call, ID) ? PHASE_CREATE : PHASE_NONE;
	}
}

void backend_enter_round(void)
{
	if (self && self->phase)
		self->has_entered_round = scheduler_enter_round(self->all->scheduler, self->phase);
}

void backend_leave_round(void)
{
	if (!self || !self->has_entered_round)
		return;
	self->has_entered_round = false;
	scheduler_leave_round(self->all->scheduler, self->actor.thread);
}

/* An application would hand another thread its new object under a lock. */
void backend_take_over(const struct object *object)
{
	if (self && object && object->id > self->all->older_objects)
		races_acquire(self->all->races, self->actor.thread, object);
}

static void take_over(enum bf_field field, uint64_t id)
{
	if (bf_fields[field].type == BF_TYPE_OBJECT && field != BF_F_PEER)
		backend_take_over(backend_object(self->all->backend, id));
}

static void take_over_operands(const struct bf_backend *b, const struct bf_record *call)
{
	for (enum bf_field field = BF_F_NONE + 1; field < BF_FIELD_COUNT; field++)
		if (bf_has(call, field))
			take_over(field, call->values[field]);
	for (size_t i = 0; call->op == BF_OP_BATCH && i < GET(call, COUNT); i++)
		for (size_t j = 0; j < b->requests[i].field_count; j++)
			take_over(b->requests[i].fields[j].field, b->requests[i].fields[j].value);
}

void backend_enter_call(struct bf_backend *b, const struct bf_record *call)
{
	if (!self)
		return;
	self->requests = b->requests;
	self->sink = b->sink;
	self->reply = b->reply;
	self->actor.call = call_name(b, call);
	self->actor.line = call->line;
	self->actor.object = GET(call, ID) ?: GET(call, TARGET);
	scheduler_enter_call(self->all->scheduler, switching_of(b, call->op));
	self->was_switched = false;
	self->is_polling = bf_op_is(call->op, BF_TRAIT_POLL);
	self->is_stopping = phase_of(b, call) == PHASE_STOP;
	if (self->all->given.free_run && !backend_has_callbacks(b))
		self->phase = phase_of(b, call);
	for (unsigned i = 0; self->phase == PHASE_STOP && i < self->all->given.count; i++)
		self->all->each[i].has_met_stop |=
			i != self->actor.thread && self->all->each[i].phase;
	take_over_operands(b, call);
	if (self->is_polling)
		races_acquire(self->all->races, self->actor.thread, &self->all->completed);
}

bool backend_leave_call(struct bf_backend *b, const struct bf_record *call)
{
	struct threads *all = self ? self->all : NULL;

	if (!all)
		return false;
	scheduler_leave_call(all->scheduler);
	/* A `pair` hands over its QPs when they are connected. */
	if (HAS(call, ID) || call->op == BF_OP_MODIFY_QP || call->op == BF_OP_CONNECT)
		races_release(all->races, self->actor.thread,
			      backend_object(b, self->actor.object));
	if (bf_op_is(call->op, BF_TRAIT_STARTS_WORK))
		races_release(all->races, self->actor.thread, &all->posted);
	/* A change of state may flush at once. */
	if (!backend_drives_device(b) || call->op == BF_OP_MODIFY_QP)
		backend_note_device_run();
	self->actor.call = NULL;
	self->is_polling = self->is_stopping = self->has_met_stop = false;
	self->phase = PHASE_NONE;
	return self->was_switched;
}

void backend_yield(BF_UNUSED struct bf_backend *b, const struct bf_record *control)
{
	if (self && GET(control, IDLE))
		scheduler_await_returns(self->all->scheduler);
	else if (self)
		scheduler_point(self->all->scheduler);
}

bool backend_has_suspended_call(void)
{
	for (unsigned i = 0; self && i < self->all->given.count; i++)
		if (scheduler_is_in_call(self->all->scheduler, i))
			return true;
	return false;
}

void backend_note_device_run(void)
{
	if (self)
		races_pass_on(self->all->races, &self->all->posted, &self->all->completed);
}

static bool is_in_call(void)
{
	return self && self->actor.call;
}

static void report_deadlock(struct threads *all)
{
	unsigned number = self->actor.thread;
	const struct held_lock *lock = scheduler_awaited(all->scheduler, number);
	struct conflict *conflict;

	all->has_deadlocked = true;
	if (!all->each[lock->thread].actor.call)
		all->each[lock->thread].actor.call = "none";
	conflict = conflicts_add(&all->conflicts, BF_CONFLICT_DEADLOCK, &self->actor,
				 &all->each[lock->thread].actor);
	for (unsigned told = 0; conflict && lock && !(told & BF_BIT(number));) {
		conflict_say(conflict, "%s", told ? "; " : "");
		conflict_say_actor(conflict, &all->each[number].actor);
		conflict_say(conflict, " waits for the lock that thread %u took in ",
			     lock->thread + 1);
		conflict_say_site(conflict, lock->site);
		told |= BF_BIT(number);
		number = lock->thread;
		lock = scheduler_awaited(all->scheduler, number);
	}
}

static struct threads *hold(void)
{
	scheduler_hold(self->all->scheduler, self->actor.thread);
	return self->all;
}

/* Where a provider's own wrapper has not been inlined, all its locks are taken at one site. */
static const void *beyond_wrapper(struct threads *all, const void *site)
{
	void *frames[MOST_OWN_FRAMES];

	if (fnmatch("*spin*lock", conflicts_function_of(&all->conflicts, site), 0))
		return site;
	for (int i = backtrace(frames, BF_COUNT(frames)) - 1; i > 0; i--)
		if (frames[i - 1] == site)
			return frames[i];
	return site;
}

bool backend_approach_lock(const void *lock, const void **site, bool waits)
{
	struct threads *all;
	bool is_free;

	if (!is_in_call())
		return true;
	all = hold();
	scheduler_point(all->scheduler);
	self->actor.site = *site = beyond_wrapper(all, *site);
	is_free = !waits || scheduler_await(all->scheduler, lock);
	if (!is_free)
		report_deadlock(all);
	/* Or another call of the round could get it first, and this one would wait unseen. */
	self->has_noted_lock = waits && scheduler_is_in_round(all->scheduler, self->actor.thread);
	if (self->has_noted_lock)
		scheduler_took(all->scheduler, lock, self->actor.site);
	scheduler_let_go(all->scheduler);
	return is_free;
}

void backend_took_lock(const void *lock)
{
	struct threads *all;

	if (!is_in_call() || self->has_noted_lock)
		return;
	all = hold();
	scheduler_took(all->scheduler, lock, self->actor.site);
	races_acquire(all->races, self->actor.thread, lock);
	scheduler_let_go(all->scheduler);
}

void backend_released_lock(const void *lock)
{
	struct threads *all;

	if (!self)
		return;
	all = hold();
	races_release(all->races, self->actor.thread, lock);
	scheduler_released(all->scheduler, lock);
	scheduler_let_go(all->scheduler);
}

void backend_forget_block(void *block)
{
	struct threads *all;

	if (!self || !block)
		return;
	all = hold();
	races_forget(all->races, block, malloc_usable_size(block));
	scheduler_let_go(all->scheduler);
}

static void note_command(void)
{
	if (!is_in_call())
		return;
	scheduler_command(hold()->scheduler);
	scheduler_let_go(self->all->scheduler);
}

static int watched_ioctl(int descriptor, unsigned long request, void *argument)
{
	note_command();
	return ioctl(descriptor, request, argument);
}

static ssize_t watched_write(int descriptor, const void *bytes, size_t count)
{
	note_command();
	return write(descriptor, bytes, count);
}

void backend_watch_commands(void)
{
	static const struct replacement replacements[] = {
		{ "ioctl", watched_ioctl },
		{ "write", watched_write },
		{ 0 },
	};

	backend_redirect(replacements);
}

/*
 * Other executors on a shared context take locks that nothing here sees. And the check would keep
 * free threads apart, where the run by the schedule has made it already.
 */
void bf_library_access(const void *address, unsigned size, int is_write, const void *site,
		       const void *caller)
{
	uintptr_t at = (uintptr_t)address;

	if (!is_in_call() || self->all->backend->devices->shared || self->all->given.free_run ||
	    (at >= (uintptr_t)__builtin_frame_address(0) && at < self->stack_top))
		return;
	scheduler_access(self->all->scheduler);
	self->actor.site = site;
	self->actor.caller = caller;
	if (!self->all->has_deadlocked)
		races_access(self->all->races, &self->actor, address, size, is_write);
}

void bf_library_exchange(const void *address)
{
	if (!is_in_call() || self->all->given.free_run)
		return;
	races_acquire(self->all->races, self->actor.thread, address);
	races_release(self->all->races, self->actor.thread, address);
}
