/* Domains and what is registered in them: MRs, windows, and the pools of implicit buffers. */
#include <unistd.h>

#include "harness/planner/context.h"
#include "harness/planner/resources.h"

#define BUFFER_ALIGNMENT 64
#define POOL_GUARD 16ULL
#define FIRST_POOL_BYTES (16 << 10)
#define LAST_POOL_BYTES (1 << 20)
#define LARGEST_POOLED (8 << 10)

int plan_parent_domain(struct bf_planner *p, struct bf_record *call)
{
	struct object *pd = plan_choose_pd(p, call);

	if (!pd)
		return SKIPPED;
	if (pd->domain.root != pd)
		return plan_skip(p, "a parent domain needs a plain PD");
	return plan_create(p, call, 0);
}

uint64_t plan_remote_rights(const struct bf_planner *p)
{
	return (FEATURE(p, WRITE) ? IBV_ACCESS_REMOTE_WRITE : 0) |
	       (FEATURE(p, READ) ? IBV_ACCESS_REMOTE_READ : 0) |
	       (FEATURE(p, ATOMIC) ? IBV_ACCESS_REMOTE_ATOMIC : 0);
}

static uint64_t every_right(const struct bf_planner *p)
{
	return IBV_ACCESS_LOCAL_WRITE | plan_remote_rights(p) |
	       (FEATURE(p, MW1) || FEATURE(p, MW2) ? IBV_ACCESS_MW_BIND : 0);
}

/* The part of the memory that an MR first had, from `offset`. */
static uint64_t part_of(struct bf_planner *p, const struct region *region, uint64_t offset,
			uint64_t length)
{
	if (offset <= region->first_length && length <= region->first_length - offset)
		return region->first_memory + offset;
	plan_skip(p, "the range lies outside the MR's memory");
	return 0;
}

static uint64_t choose_memory(struct bf_planner *p, const struct bf_record *call)
{
	if (HAS(call, ADDRESS))
		return GET(call, ADDRESS);
	if (HAS(call, OVER))
		return part_of(p, &OBJECT(p, call, OVER)->region, GET(call, OFFSET),
			       GET(call, LEN));
	/* The kernel wants the iova and the address to lie at the same offset in their pages. */
	return plan_new_buffer(p, GET(call, SIDE), GET(call, LEN), GET(call, OFFSET),
			       HAS(call, IOVA) ? getpagesize() : BUFFER_ALIGNMENT);
}

int plan_reg_mr(struct bf_planner *p, struct bf_record *call)
{
	struct object *pd = plan_choose_pd(p, call);
	uint64_t memory = pd ? choose_memory(p, call) : 0;
	struct region *region;
	int result;

	if (!memory)
		return SKIPPED;
	SET(call, ADDRESS, memory);
	SET_DEFAULT(call, IOVA, memory);
	SET_DEFAULT(call, ACCESS, every_right(p));
	result = plan_create(p, call, GET(call, LEN));
	if (result)
		return result;
	region = &OBJECT(p, call, ID)->region;
	region->base = GET(call, IOVA);
	region->length = region->first_length = GET(call, LEN);
	region->memory = region->first_memory = memory;
	return 0;
}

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
		SET_DEFAULT(call, ACCESS, every_right(p));
	if (HAS(call, PD) && !plan_same_device(p, OBJECT(p, call, PD)->side, mr->side))
		return plan_skip(p, "the objects belong to different devices");
	if (!moves && !(GET(call, CHANGE) & IBV_REREG_MR_CHANGE_TRANSLATION))
		return 0;
	SET_DEFAULT(call, OFFSET, region->memory - region->first_memory);
	SET_DEFAULT(call, LEN, region->length);
	memory = part_of(p, region, GET(call, OFFSET), GET(call, LEN));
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
