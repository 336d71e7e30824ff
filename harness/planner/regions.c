/* What is done with registered memory: changes, advice, windows, and pools of implicit buffers. */
#include "harness/planner/context.h"
#include "harness/planner/resources.h"

#define POOL_GUARD 16ULL
#define FIRST_POOL_BYTES (16 << 10)
#define LAST_POOL_BYTES (1 << 20)
#define LARGEST_POOLED (8 << 10)

static struct object *register_pool(struct bf_planner *p, struct object *pd, uint64_t memory,
				    uint64_t length)
{
	struct bf_record call;

	plan_new_call(p, &call, BF_OP_REG_MR);
	SET(&call, PD, pd->id);
	SET(&call, ADDRESS, memory);
	SET(&call, LEN, length);
	return plan_implicit(p, &call, plan_reg_mr(p, &call));
}

/* Fills in what `change` calls for and the statement leaves out. */
static int complete_rereg(struct bf_planner *p, struct bf_record *call, const struct object *mr)
{
	const struct region *region = &mr->region;
	bool moves = HAS(call, LEN) || HAS(call, OFFSET);
	uint64_t memory;

	SET_DEFAULT(call, CHANGE,
		    (moves ? IBV_REREG_MR_CHANGE_TRANSLATION : 0) |
			    (HAS(call, PD) ? IBV_REREG_MR_CHANGE_PD : 0) |
			    (HAS(call, ACCESS) ? IBV_REREG_MR_CHANGE_ACCESS : 0));
	if (GET(call, CHANGE) & IBV_REREG_MR_CHANGE_PD)
		SET_DEFAULT(call, PD, mr->pd->id);
	if (GET(call, CHANGE) & IBV_REREG_MR_CHANGE_ACCESS)
		SET_DEFAULT(call, ACCESS, plan_every_right(p));
	if (HAS(call, PD) && !plan_same_device(p, OBJECT(p, call, PD)->side, mr->side))
		return plan_skip(p, "the objects belong to different devices");
	if (HAS(call, PD) && (OBJECT(p, call, PD)->domain.is_foreign || mr->pd->domain.is_foreign))
		return plan_skip(p, "an MR stays in its context");
	if (!moves && !(GET(call, CHANGE) & IBV_REREG_MR_CHANGE_TRANSLATION))
		return 0;
	if (region->backing == BF_BACKING_DM)
		return plan_skip(p, "device memory has no address in the process");
	SET_DEFAULT(call, OFFSET, region->memory - region->first_memory);
	SET_DEFAULT(call, LEN, region->length);
	memory = plan_part_of(p, region, GET(call, OFFSET), GET(call, LEN));
	SET(call, ADDRESS, memory);
	return memory ? 0 : SKIPPED;
}

int plan_rereg_mr(struct bf_planner *p, struct bf_record *call)
{
	struct object *mr = OBJECT(p, call, TARGET);
	int result, returned;

	if (mr->region.unusable)
		return plan_skip(p, "a failed re-registration has left the MR unusable");
	result = complete_rereg(p, call, mr) ?: plan_call_on_target(p, call);
	if (result == SKIPPED)
		return SKIPPED;
	returned = GET(&p->calls.reply, RETURNED);
	/* The other handles keep the keys that they had. */
	for (struct object *other = NULL;
	     returned != IBV_REREG_MR_ERR_INPUT && (other = plan_other_handle(p, mr, other));)
		other->region.unusable = true;
	mr->region.unusable = returned == IBV_REREG_MR_ERR_CMD ||
			      returned == IBV_REREG_MR_ERR_CMD_AND_DO_FORK_NEW;
	if (!returned && (GET(call, CHANGE) & IBV_REREG_MR_CHANGE_PD))
		mr->pd = OBJECT(p, call, PD);
	if (!returned && (GET(call, CHANGE) & IBV_REREG_MR_CHANGE_TRANSLATION)) {
		mr->region.memory = mr->region.base = GET(call, ADDRESS);
		mr->region.length = GET(call, LEN);
	}
	return result;
}

int plan_advise_mr(struct bf_planner *p, struct bf_record *call)
{
	struct object *pd = call->sge_count ? p->names.operands.regions[0]->pd : NULL;

	if (pd && !HAS(call, PD) && pd->alive && !pd->is_stale)
		SET(call, PD, pd->id);
	if (!plan_choose_pd(p, call))
		return SKIPPED;
	for (size_t i = 0; i < call->sge_count; i++)
		if (plan_check_ring_size(p, call->sges[i].length) ||
		    plan_skip(p,
			      plan_reach_obstacle(p, call->sges[i].address, call->sges[i].length)))
			return SKIPPED;
	return plan_call(p, call);
}

int plan_alloc_mw(struct bf_planner *p, struct bf_record *call)
{
	int result;

	if (GET(call, MW_TYPE) == IBV_MW_TYPE_1 ? !FEATURE(p, MW1) : !FEATURE(p, MW2))
		return plan_skip(p, "the device lacks this type of window");
	result = plan_simple_call(p, call);
	if (!result)
		OBJECT(p, call, ID)->region.mw_type = GET(call, MW_TYPE);
	return result;
}

static int grow_pool(struct bf_planner *p, struct object *pd)
{
	struct domain *domain = &pd->domain;
	uint64_t length = FIRST_POOL_BYTES;
	uint64_t memory;

	if (domain->pool)
		length = BF_MIN(4 * domain->pool->region.length, LAST_POOL_BYTES);
	memory = plan_take_memory(p, length, GUARD);
	if (!memory)
		return SKIPPED;
	domain->pool = register_pool(p, pd, memory, length);
	domain->pool_used = 0;
	return domain->pool ? 0 : SKIPPED;
}

int plan_fresh_bytes(struct bf_planner *p, struct object *pd, struct request *owner,
		     struct span *span)
{
	struct domain *domain = &pd->domain.root->domain;
	uint64_t room = ((span->length + POOL_GUARD - 1) / POOL_GUARD + 2) * POOL_GUARD;
	uint64_t start;

	if (span->length > LARGEST_POOLED) {
		start = plan_new_buffer(p, domain->root->side, span->length, 0, GUARD);
		span->region = start ? register_pool(p, domain->root, start, span->length) : NULL;
		span->address = start;
		return span->region ? 0 : SKIPPED;
	}
	if ((!domain->pool || !domain->pool->alive ||
	     domain->pool_used + room > domain->pool->region.length) &&
	    grow_pool(p, domain->root))
		return SKIPPED;
	assert(domain->pool);
	start = domain->pool->region.memory + domain->pool_used;
	domain->pool_used += room;
	span->region = domain->pool;
	span->address = start + POOL_GUARD;
	return plan_watch(p, &(struct extent){ domain->root->side, start, room }, owner);
}
