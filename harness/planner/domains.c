/* Parent domains, further handles of an object, and what keeps a handle from being given up. */
#include "harness/planner/context.h"
#include "harness/planner/contexts.h"
#include "harness/planner/resources.h"

int plan_parent_domain(struct bf_planner *p, struct bf_record *call)
{
	struct object *pd = plan_choose_pd(p, call);
	int result;

	if (!pd)
		return SKIPPED;
	/* `allocator` alone decides on this bit. */
	SET(call, DOMAIN_FLAGS,
	    (uint32_t)GET(call, DOMAIN_FLAGS) & ~IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS);
	result = plan_create(p, call, 0);
	if (!result)
		OBJECT(p, call, ID)->domain.has_allocator = GET(call, ALLOCATOR);
	return result;
}

static int import(struct bf_planner *p, struct bf_record *call)
{
	struct object *source = OBJECT(p, call, TARGET), *context = OBJECT(p, call, CONTEXT);
	struct object *handle;
	struct region own;
	int result;

	if (context && (!plan_has_programs_objects(p, context) ||
			!plan_same_device(p, context->side, source->side)))
		return plan_skip(p, "the handle means nothing in this context");
	if (context)
		context->in_use = 1;
	SET(call, SIDE, source->side);
	result = plan_create(p, call, 0);
	if (result)
		return result;
	handle = OBJECT(p, call, ID);
	handle->original = source->original = source->original ?: source;
	if (handle->kind == BF_KIND_PD) {
		handle->domain.is_foreign = context;
		return 0;
	}
	own = handle->region;
	handle->region = source->region;
	handle->region.lkey = own.lkey;
	handle->region.rkey = handle->region.old_rkey = own.rkey;
	return 0;
}

int plan_import_pd(struct bf_planner *p, struct bf_record *call)
{
	if (OBJECT(p, call, TARGET)->pd)
		return plan_skip(p, "a parent domain has no handle of its own in the kernel");
	return import(p, call);
}

static const struct object *kernel_pd(const struct object *pd)
{
	return pd->domain.root->original ?: pd->domain.root;
}

int plan_import_mr(struct bf_planner *p, struct bf_record *call)
{
	const struct object *mr = OBJECT(p, call, TARGET);

	SET_DEFAULT(call, PD, mr->pd->id);
	if (mr->region.backing == BF_BACKING_NULL)
		return plan_skip(p, "a null MR has no handle in the kernel");
	if (mr->region.unusable)
		return plan_skip(p, "a re-registration has left the MR unusable");
	if (!OBJECT(p, call, PD)->alive || kernel_pd(OBJECT(p, call, PD)) != kernel_pd(mr->pd))
		return plan_skip(p, "an MR is imported with a handle of its own PD");
	return import(p, call);
}

int plan_import_dm(struct bf_planner *p, struct bf_record *call)
{
	if (!OBJECT(p, call, TARGET)->region.memory)
		return plan_skip(p, "this device memory cannot be mapped");
	return import(p, call);
}

typedef bool member_test(const struct object *member);

static bool has_member(const struct bf_planner *p, const struct object *pd, member_test *test)
{
	for (size_t i = 0; i < p->objects.count; i++) {
		const struct object *member = &p->objects.table[i];

		if (member->alive && member->pd == pd && test(member))
			return true;
	}
	return false;
}

static bool is_named(const struct object *member)
{
	return !member->implicit;
}

/* It will be freed through its domain, and nothing makes that wait for it. */
static bool needs_domain(const struct object *member)
{
	return member->kind == BF_KIND_BUF ||
	       (member->kind == BF_KIND_SRQ && member->pd->domain.has_allocator);
}

/* The kernel may not know of it, and so would let its PD go through another handle. */
static bool is_unknown_to_kernel(const struct object *member)
{
	if (member->kind == BF_KIND_MR)
		return member->region.backing == BF_BACKING_NULL;
	return member->kind & (BF_KIND_PD | BF_KIND_BUF | BF_KIND_MKEY | BF_KIND_AH);
}

static const char *pd_obstacle(struct bf_planner *p, const struct object *pd)
{
	if (has_member(p, pd, needs_domain))
		return "the domain has to outlive the memory that came from it";
	for (struct object *other = NULL; (other = plan_other_handle(p, pd, other));)
		if (has_member(p, other, is_unknown_to_kernel))
			return "another handle of the PD is still in use";
	return NULL;
}

const char *plan_release_obstacle(struct bf_planner *p, const struct bf_record *call)
{
	const struct object *object = OBJECT(p, call, TARGET);

	if (call->op == BF_OP_UNIMPORT) {
		if (!object->is_stale && !plan_other_handle(p, object, NULL))
			return "the last handle of an object has to destroy it";
		if (object->kind == BF_KIND_PD && has_member(p, object, is_named))
			return "objects still point to this handle of the PD";
		return NULL;
	}
	if (object->kind == BF_KIND_BUF && object->region.is_watched)
		return "memory that has been registered stays until the program ends";
	return object->kind == BF_KIND_PD ? pd_obstacle(p, object) : NULL;
}
