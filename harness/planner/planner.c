/* A planner's memory, and the start and end of each program. */
#include "harness/planner/planner.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "harness/planner/context.h"
#include "harness/planner/interpret.h"

#define SCRATCH_BYTES (512ULL << 20)

struct bf_planner *bf_planner_new(struct bf_link *link, struct bf_backend *backend,
				  struct bf_router *router, struct bf_error *error)
{
	size_t objects = BF_MAX_OBJECTS * sizeof(struct object);
	size_t requests = BF_MAX_STEPS * sizeof(struct request);
	size_t watches = MAX_WATCHES * sizeof(struct watch);
	struct bf_planner *p = bf_alloc(1, sizeof(*p));

	if (!bf_arena_reserve(&p->tables, 0, objects + requests + watches) ||
	    !bf_arena_reserve(&p->scratch, 0, SCRATCH_BYTES)) {
		bf_set_error(error, BF_EXIT_ENVIRONMENT, BF_NO_ADDRESS_SPACE, strerror(errno));
		bf_planner_free(p);
		return NULL;
	}
	p->link = link;
	p->objects.table = bf_arena_take(&p->tables, objects, 1);
	p->requests.table = bf_arena_take(&p->tables, requests, 1);
	p->memory.watches = bf_arena_take(&p->tables, watches, 1);
	plan_connect_backend(p, backend, router);
	plan_index_signatures(p);
	return p;
}

void bf_planner_free(struct bf_planner *p)
{
	if (!p)
		return;
	bf_arena_release(&p->tables);
	bf_arena_release(&p->scratch);
	plan_free_threads(p);
	free(p->calls.repairs);
	free(p->names.bindings);
	free(p->batch.requests);
	free(p->batch.packed);
	free(p);
}

static void begin(struct bf_planner *p)
{
	struct bf_record control, reply;

	p->calls.breadcrumb = p->run.execution->breadcrumb ?: &p->calls.own_breadcrumb;
	p->calls.breadcrumb->is_excused = false;
	p->calls.breadcrumb->is_free_run = p->run.execution->free_run;
	p->calls.announced = 0;
	p->names.depth = 0;
	p->requests = (struct requests){ .table = p->requests.table };
	p->objects = (struct objects){ .table = p->objects.table };
	for (size_t i = 0; i < OBJECT_KINDS; i++)
		TAILQ_INIT(&p->objects.living[i]);
	if (p->calls.router)
		bf_router_place(p->calls.router, p->run.execution->placement);
	bf_record_init(&control, BF_RECORD_BEGIN, 0);
	plan_control(p, &control, &reply);
	plan_start_memory(p, GET(&reply, ADDRESS));
	plan_look_ahead(p);
}

static void finish(struct bf_planner *p, struct bf_record *census)
{
	struct bf_record control;

	plan_new_finish(p, &control);
	plan_control(p, &control, census);
	__atomic_sub_fetch(&p->link->pinned, p->memory.resident, __ATOMIC_RELAXED);
	bf_arena_recycle(&p->scratch);
}

static void list_qps(const struct bf_planner *p, struct bf_outcome *outcome)
{
	for (size_t i = 0; i < p->objects.count; i++) {
		const struct object *object = &p->objects.table[i];

		if (object->kind == BF_KIND_QP && object->qp.numbered)
			bf_qp_numbers_add(&outcome->qps[FEATURE(p, LOOPBACK) ? 0 : object->side],
					  object->qp.number);
	}
}

static void conclude(struct bf_planner *p, struct bf_outcome *outcome)
{
	const struct run *run = &p->run;

	if ((run->expects || !run->operations) && run->first_skipped && !outcome->skipped[0])
		snprintf(outcome->skipped, sizeof(outcome->skipped), "line %u: %s",
			 run->first_skipped_line, run->first_skipped);
	if (!run->operations && !outcome->skipped[0] && !outcome->repaired &&
	    !outcome->avoided_calls)
		snprintf(outcome->skipped, sizeof(outcome->skipped), "it calls no library");
	outcome->abandoned = run->abandoned;
}

bool bf_planner_run(struct bf_planner *p, const struct bf_program *program,
		    const struct bf_execution *execution, struct bf_tracker *tracker,
		    struct bf_outcome *outcome, struct bf_record *census)
{
	bool clean;

	p->run = (struct run){
		.program = program, .execution = execution, .outcome = outcome, .tracker = tracker
	};
	begin(p);
	plan_run_statements(p, 0, program->statement_count);
	clean = plan_tear_down(p);
	finish(p, census);
	if (!FEATURE(p, VIRTUAL))
		list_qps(p, outcome);
	conclude(p, outcome);
	return clean;
}
