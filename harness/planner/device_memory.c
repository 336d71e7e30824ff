/*
 * Device memory. Each piece has an image in the process, whose addresses stand for its own: the
 * judge follows those, and memory.c copies between the two with the library's calls.
 */
#include "harness/planner/context.h"
#include "harness/planner/preconditions.h"
#include "harness/planner/resources.h"

/* A length that the device does not have at all takes nothing. */
static int check_share(struct bf_planner *p, uint64_t length)
{
	const struct object *dm;

	if (FEATURE(p, EXCLUSIVE) || length > LIMIT(p, MAX_DM))
		return 0;
	TAILQ_FOREACH(dm, LIVING(p, BF_KIND_DM), living)
		length += plan_other_handle(p, dm, dm) ? 0 : dm->region.length;
	if (length <= p->link->dm_share)
		return 0;
	return plan_skip_case(p, "more than the run's share of device memory needs --exclusive");
}

int plan_alloc_dm(struct bf_planner *p, struct bf_record *call)
{
	uint64_t length = GET(call, LEN);
	struct object *dm;
	int result;

	if (HAS(call, EXTRA_DV_MASK))
		SET_DEFAULT(call, DM_TYPE, 0);
	if (HAS(call, DM_TYPE) && !FEATURE(p, MLX5))
		return plan_skip(p, "only mlx5 has types of device memory");
	if (check_share(p, length))
		return SKIPPED;
	if (length && length <= LIMIT(p, MAX_DM) && !GET(call, DM_TYPE)) {
		SET(call, ADDRESS, plan_new_image(p, GET(call, SIDE), length));
		if (!GET(call, ADDRESS))
			return SKIPPED;
	}
	result = plan_create(p, call, 0);
	if (result)
		return result;
	dm = OBJECT(p, call, ID);
	dm->region.memory = GET(call, ADDRESS);
	dm->region.length = length;
	plan_fill_image(p, dm);
	return 0;
}

/* Only MEMIC has the functions that copy, and a mapping. */
static int check_mapped(struct bf_planner *p, const struct bf_record *call)
{
	return plan_skip(p, OBJECT(p, call, TARGET)->region.memory
				    ? NULL
				    : "this device memory cannot be mapped");
}

int plan_copy_dm(struct bf_planner *p, struct bf_record *call)
{
	const struct object *dm = OBJECT(p, call, TARGET);
	uint64_t length = GET(call, LEN), address = GET(call, BYTES);
	/* A longer copy is refused, and needs no memory. */
	uint64_t needed = BF_MIN(length, dm->region.length + GUARD);

	if (check_mapped(p, call))
		return SKIPPED;
	if (GET(call, OFFSET) + length < length &&
	    plan_check_danger(p,
			      BF_ONLY_VIRTUAL("a range that wraps may reach a neighbour's memory")))
		return SKIPPED;
	if (!HAS(call, BYTES))
		address = plan_new_buffer(p, dm->side, needed, 0, GUARD);
	else if (!plan_is_mapped(p, address, needed))
		return plan_skip(p, "the other end of the copy must lie in mapped memory");
	if (!address)
		return SKIPPED;
	UNSET(call, BYTES);
	SET(call, ADDRESS, address);
	return plan_call(p, call);
}

int plan_reg_dm_mr(struct bf_planner *p, struct bf_record *call)
{
	const struct object *dm = OBJECT(p, call, TARGET), *pd;
	uint64_t offset = GET(call, OFFSET);
	struct region *region;
	int result;

	SET(call, SIDE, dm->side);
	pd = check_mapped(p, call) ? NULL : plan_choose_pd(p, call);
	if (!pd)
		return SKIPPED;
	if (!plan_same_device(p, pd->side, dm->side))
		return plan_skip(p, "the objects belong to different devices");
	SET_DEFAULT(call, LEN, dm->region.length - BF_MIN(offset, dm->region.length));
	SET_DEFAULT(call, ACCESS,
		    IBV_ACCESS_ZERO_BASED | IBV_ACCESS_LOCAL_WRITE | plan_remote_rights(p));
	result = plan_create(p, call, 0);
	if (result)
		return result;
	region = &OBJECT(p, call, ID)->region;
	region->backing = BF_BACKING_DM;
	region->memory = dm->region.memory + offset;
	region->length = GET(call, LEN);
	return 0;
}

int plan_map_dm_op(struct bf_planner *p, struct bf_record *call)
{
	SET(call, LEN, OBJECT(p, call, TARGET)->region.length);
	return check_mapped(p, call) ?: plan_call(p, call);
}
