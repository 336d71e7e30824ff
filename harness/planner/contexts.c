#include "harness/planner/contexts.h"

#include <infiniband/mlx5dv.h>

#include "config.h"
#include "harness/planner/context.h"
#include "harness/trace/environment.h"

#define MOST_CONTEXTS 8 /* each takes descriptors, and doorbell pages of which a card has few */
#define MOST_UUARS 64	/* four times libmlx5's own number */

/* Whether an object that is no context, and was made after the one with this id, is alive. */
static bool has_objects_after(const struct bf_planner *p, uint32_t id)
{
	for (size_t i = 0; i < OBJECT_KINDS; i++) {
		const struct object *last = TAILQ_LAST(&p->objects.living[i], object_list);

		if (last && last->kind != BF_KIND_CONTEXT && last->id > id)
			return true;
	}
	return false;
}

/* The newest that is open and was adopted, or NULL for the run's. */
static const struct object *programs_context(const struct bf_planner *p)
{
	const struct object *context, *newest = NULL;

	TAILQ_FOREACH(context, LIVING(p, BF_KIND_CONTEXT), living)
		if (context->device)
			newest = context;
	return newest;
}

static uint32_t programs_file(const struct bf_planner *p)
{
	return programs_context(p) ? programs_context(p)->id + 1 : 1;
}

bool plan_has_programs_objects(const struct bf_planner *p, const struct object *context)
{
	return context == programs_context(p) || context->copy_of == programs_file(p);
}

static const char *opening_obstacle(const struct bf_planner *p, const struct bf_record *call)
{
	const struct object *context;
	unsigned count = 0;

	if (p->link->shared)
		return "threads share the run's context and environment";
	if (bf_variable_number(call, BF_F_ENV_UUARS, 0) > MOST_UUARS && !FEATURE(p, EXCLUSIVE))
		return "so many doorbell pages need --exclusive";
	TAILQ_FOREACH(context, LIVING(p, BF_KIND_CONTEXT), living)
		count++;
	return count < MOST_CONTEXTS ? NULL : "over the budget of contexts";
}

static void adopt(struct bf_planner *p, struct object *context, struct bf_device copies[2])
{
	const struct bf_program *program = p->run.program;
	struct bf_device *device = &p->link->device;

	copies[0] = *device;
	p->objects.runs_device = p->objects.runs_device ?: &copies[0];
	bf_device_follow(device, &p->calls.reply);
	copies[1] = *device;
	context->device = &copies[1];
	if ((program->needs & ~device->features) ||
	    (program->shuns & bf_features_of_either(device)))
		plan_stop(p, "this context does not meet the program's needs");
}

int plan_open_context(struct bf_planner *p, struct bf_record *call)
{
	const char *obstacle = opening_obstacle(p, call);
	struct bf_device *copies;
	int result;

#ifndef HAVE_MLX5_CONTEXT_FDS
	if (HAS(call, OPEN_FDS))
		return plan_skip(p, "this rdma-core takes no descriptors");
#else
	if (HAS(call, OPEN_FDS))
		SET(call, OPEN_MASK, GET(call, OPEN_MASK) | MLX5DV_CONTEXT_ATTR_MASK_FD_ARRAY);
#endif
	if (obstacle)
		return plan_skip_case(p, obstacle);
	copies = plan_scratch(p, 2, sizeof(*copies));
	if (!copies)
		return SKIPPED;
	SET(call, ADOPTED, !has_objects_after(p, 0));
	result = plan_create(p, call, 0);
	if (!result && call->op == BF_OP_IMPORT_DEVICE)
		OBJECT(p, call, ID)->copy_of = programs_file(p);
	if (!result && GET(call, ADOPTED))
		adopt(p, OBJECT(p, call, ID), copies);
	return result;
}

static bool may_have_objects(const struct bf_planner *p, const struct object *context)
{
	return (context->in_use || context == programs_context(p)) &&
	       has_objects_after(p, context->id);
}

int plan_set_context_attr(struct bf_planner *p, struct bf_record *call)
{
	if (may_have_objects(p, OBJECT(p, call, TARGET)))
		return plan_skip(p, "allocators are set before a context has objects");
	return plan_call(p, call);
}

int plan_close_context(struct bf_planner *p, struct bf_record *call)
{
	const struct object *context;
	int result;

	if (may_have_objects(p, OBJECT(p, call, TARGET)))
		return plan_skip(p, "a context's objects are destroyed before it is closed");
	result = plan_destroy_object(p, OBJECT(p, call, TARGET));
	context = programs_context(p);
	if (context)
		p->link->device = *context->device;
	else
		plan_leave_contexts(p);
	return result;
}

void plan_leave_contexts(struct bf_planner *p)
{
	if (p->objects.runs_device)
		p->link->device = *p->objects.runs_device;
}
