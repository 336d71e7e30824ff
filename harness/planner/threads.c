/* Each thread runs the planner's own code. A switch exchanges what belongs to a statement. */
#include <stdlib.h>
#include <string.h>

#include "harness/planner/context.h"
#include "harness/planner/interpret.h"
#include "harness/planner/wait.h"

struct thread {
	size_t first, end; /* its statements */
	struct run run;
	struct calls calls;
	struct batch batch;
	struct bf_breadcrumb breadcrumb;
	struct loop loops[BF_MAX_DEPTH];
	size_t depth;
	struct operands operands;
};

static void put_aside(const struct bf_planner *p, struct thread *thread)
{
	thread->run = p->run;
	thread->calls = p->calls;
	thread->batch = p->batch;
	thread->breadcrumb = *p->calls.breadcrumb;
	memcpy(thread->loops, p->names.loops, sizeof(thread->loops));
	thread->depth = p->names.depth;
	thread->operands = p->names.operands;
}

static void take_up(struct bf_planner *p, const struct thread *thread)
{
	struct bf_breadcrumb now = *p->calls.breadcrumb;
	uint64_t changes = p->calls.changes;

	p->run.statement = thread->run.statement;
	p->run.skip_reason = thread->run.skip_reason;
	p->run.danger = thread->run.danger;
	p->run.tries_again = thread->run.tries_again;
	p->run.met_triggers = thread->run.met_triggers;
	p->run.repaired_parts = thread->run.repaired_parts;
	p->calls = thread->calls;
	p->calls.changes = changes + 1;
	p->batch = thread->batch;
	*p->calls.breadcrumb = thread->breadcrumb;
	p->calls.breadcrumb->progress = now.progress + 1;
	p->calls.breadcrumb->steps = now.steps;
	memcpy(p->names.loops, thread->loops, sizeof(thread->loops));
	p->names.depth = thread->depth;
	p->names.operands = thread->operands;
}

/* A call that was under way is recorded again, so that it stands next to its results. */
static void switch_thread(struct bf_planner *p, struct bf_record *record)
{
	struct bf_record request;

	/* It may never return, and then a reproducer needs it. */
	if (p->calls.open == &p->calls.poll)
		plan_record(p, &p->calls.poll);
	put_aside(p, &p->threads.each[p->threads.current]);
	p->threads.current = GET(record, THREAD);
	take_up(p, &p->threads.each[p->threads.current]);
	p->threads.beside_stop = GET(record, BESIDE_STOP) && GET(record, FREE_RUN);
	plan_record(p, record);
	if (!p->calls.open)
		return;
	if (p->calls.open->op == BF_OP_BATCH) {
		if (p->batch.count)
			bf_request_unpack(p->batch.packed, &request);
		plan_record_requests(p, &request);
	}
	request = *p->calls.open;
	plan_announce_again(p, &request);
	if (p->calls.open != &p->calls.poll)
		plan_record(p, &request);
}

/*
 * A post is checked for triggers before it is made, and those of one round cannot see each other.
 * So they must not fill a queue between them, which libraries are known to crash on.
 */
void plan_await_other_posts(struct bf_planner *p)
{
	const struct object *target = p->batch.target;
	const struct queue_usage *usage =
		p->batch.receives ? &target->qp.receives : &target->qp.sends;
	struct bf_record yield, reply;
	size_t others = 0;

	if (!p->run.execution->free_run || target->kind != BF_KIND_QP)
		return;
	for (unsigned i = 1; i <= p->threads.count; i++) {
		const struct thread *other = &p->threads.each[i];

		if (i != p->threads.current && other->calls.open && other->batch.target == target &&
		    other->batch.receives == p->batch.receives)
			others += other->batch.count;
	}
	if (!others ||
	    usage->posted - usage->retired + others + p->batch.count <=
		    (p->batch.receives ? target->qp.caps.max_recv_wr : target->qp.caps.max_send_wr))
		return;
	bf_record_init(&yield, BF_RECORD_YIELD, 0);
	SET(&yield, IDLE, true);
	plan_control(p, &yield, &reply);
}

static void take_record(void *context, struct bf_record *record)
{
	if (record->kind == BF_RECORD_SWITCH)
		switch_thread(context, record);
	else
		plan_record(context, record);
}

static void run_thread(void *context, unsigned number)
{
	struct bf_planner *p = context;
	const struct thread *thread = &p->threads.each[number + 1];
	struct object *session;

	plan_run_statements(p, thread->first, thread->end);
	session = plan_own_session(p);
	if (session)
		plan_end_session(p, session);
}

/* It starts where the program stands, but with buffers of its own. */
static void prepare(struct bf_planner *p, struct thread *thread, size_t first, size_t last)
{
	bool is_block = p->run.program->statements[first].op == BF_OP_THREAD;
	struct batch batch = thread->batch;
	bf_trigger_set *repairs = thread->calls.repairs;
	size_t repair_capacity = thread->calls.repair_capacity;

	put_aside(p, thread);
	thread->run.statement = &p->run.program->statements[first];
	thread->first = first + is_block;
	thread->end = last + !is_block;
	thread->batch = batch;
	thread->calls.repairs = repairs;
	thread->calls.repair_capacity = repair_capacity;
}

static void run_threads(struct bf_planner *p, unsigned count, const struct bf_record *call)
{
	struct bf_backend_sink sink = { take_record, p };
	struct bf_threads threads = {
		count, GET(call, SCHEDULE),	   GET(call, SWITCHES), run_thread, p,
		&sink, p->run.execution->free_run,
	};
	struct bf_record join;

	p->threads.count = count;
	if (count > 1 && !bf_link_drives_device(p->link))
		p->run.outcome->free_runs = BF_MAX(p->run.outcome->free_runs, GET(call, FREE_RUNS));
	for (size_t i = 0; i < p->objects.count; i++)
		p->objects.table[i].users = p->objects.table[i].owners = 0;
	if (bf_backend_run_threads(p->calls.backend, &threads)) {
		plan_stop(p, "a thread could not be started");
		return;
	}
	bf_record_init(&join, BF_RECORD_SWITCH, 0);
	SET(&join, THREAD, 0);
	switch_thread(p, &join);
}

static bool lacks_locks(const struct bf_planner *p)
{
	const char *setting = getenv("MLX5_SINGLE_THREADED");

	return EITHER_HAS(p, MLX5) &&
	       (p->objects.is_single_threaded || (setting && *setting == '1'));
}

size_t plan_parallel(struct bf_planner *p, size_t index)
{
	const struct bf_program *program = p->run.program;
	size_t end = bf_program_block_end(program, index);
	struct bf_record call;
	unsigned count = 0;

	if (plan_resolve(p, p->run.statement, &call) ||
	    (lacks_locks(p) && plan_skip(p, "with MLX5_SINGLE_THREADED libmlx5 takes no locks"))) {
		plan_record_skip(p);
		return end + 1;
	}
	plan_end_sessions(p);
	if (!p->threads.each)
		p->threads.each = bf_alloc(BF_MAX_THREADS + 1, sizeof(*p->threads.each));
	for (size_t first = index + 1, last; first < end; first = last + 1) {
		last = bf_program_block_end(program, first);
		prepare(p, &p->threads.each[++count], first, last);
	}
	if (count)
		run_threads(p, count, &call);
	return end + 1;
}

/* The buffers of the program's own thread are in the planner. */
void plan_free_threads(struct bf_planner *p)
{
	for (size_t i = 1; p->threads.each && i <= BF_MAX_THREADS; i++) {
		free(p->threads.each[i].calls.repairs);
		free(p->threads.each[i].batch.requests);
		free(p->threads.each[i].batch.packed);
	}
	free(p->threads.each);
}
