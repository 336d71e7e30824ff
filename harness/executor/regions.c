/* Domains and what is registered in them: PDs, MRs, windows and indirect mkeys. */
#include "harness/executor/internal.h"

#include <unistd.h>

#define BUFFER_ALIGNMENT 64

int exec_alloc_pd(struct bf_executor *x, struct bf_record *call)
{
	struct object *pd = exec_create(x, call, 0);

	if (!pd)
		return SKIPPED;
	pd->domain.root = pd;
	exec_created(x, pd, ibv_alloc_pd(exec_context(x, pd->side)));
	return exec_reply(x);
}

int exec_alloc_td(struct bf_executor *x, struct bf_record *call)
{
	struct ibv_td_init_attr attributes = { 0 };
	struct object *td = exec_create(x, call, 0);

	if (!td)
		return SKIPPED;
	exec_created(x, td, ibv_alloc_td(exec_context(x, td->side), &attributes));
	return exec_reply(x);
}

int exec_parent_domain(struct bf_executor *x, struct bf_record *call)
{
	struct object *pd = exec_choose_pd(x, call);
	struct ibv_parent_domain_init_attr attributes = { 0 };
	struct object *parent;

	if (!pd)
		return SKIPPED;
	if (pd->domain.root != pd)
		return exec_skip(x, "a parent domain needs a plain PD");
	attributes.pd = pd->handle;
	attributes.td = HAS(call, TD) ? OBJECT(x, call, TD)->handle : NULL;
	parent = exec_create(x, call, 0);
	if (!parent)
		return SKIPPED;
	parent->domain.root = pd;
	exec_created(x, parent, ibv_alloc_parent_domain(exec_context(x, pd->side), &attributes));
	return exec_reply(x);
}

uint64_t exec_remote_rights(const struct bf_executor *x)
{
	return (FEATURE(x, WRITE) ? IBV_ACCESS_REMOTE_WRITE : 0) |
	       (FEATURE(x, READ) ? IBV_ACCESS_REMOTE_READ : 0) |
	       (FEATURE(x, ATOMIC) ? IBV_ACCESS_REMOTE_ATOMIC : 0);
}

static uint64_t every_right(const struct bf_executor *x)
{
	return IBV_ACCESS_LOCAL_WRITE | exec_remote_rights(x) |
	       (FEATURE(x, MW1) || FEATURE(x, MW2) ? IBV_ACCESS_MW_BIND : 0);
}

static void take_keys(struct bf_executor *x, struct region *region, uint32_t lkey, uint32_t rkey)
{
	region->old_rkey = region->rkey ? region->rkey : rkey;
	region->lkey = lkey;
	region->rkey = rkey;
	SET(&x->reply, LKEY, lkey);
	SET(&x->reply, RKEY, rkey);
}

/* The part of the memory that an MR first had, from `offset`. */
static uint8_t *part_of(struct bf_executor *x, const struct region *region, uint64_t offset,
			uint64_t length)
{
	if (offset <= region->first_length && length <= region->first_length - offset)
		return region->first_memory + offset;
	exec_skip(x, "the range lies outside the MR's memory");
	return NULL;
}

static uint8_t *choose_memory(struct bf_executor *x, const struct bf_record *call)
{
	if (HAS(call, ADDRESS))
		return (uint8_t *)(uintptr_t)GET(call, ADDRESS);
	if (HAS(call, OVER))
		return part_of(x, &OBJECT(x, call, OVER)->region, GET(call, OFFSET),
			       GET(call, LEN));
	/* The kernel wants the iova and the address to lie at the same offset in their pages. */
	return exec_new_buffer(x, GET(call, LEN), GET(call, OFFSET),
			       HAS(call, IOVA) ? getpagesize() : BUFFER_ALIGNMENT);
}

int exec_reg_mr(struct bf_executor *x, struct bf_record *call)
{
	struct object *pd = exec_choose_pd(x, call);
	uint8_t *memory = pd ? choose_memory(x, call) : NULL;
	uint64_t length = GET(call, LEN);
	struct ibv_mr *handle;
	struct object *mr;

	if (!memory)
		return SKIPPED;
	SET(call, ADDRESS, (uintptr_t)memory);
	SET_DEFAULT(call, IOVA, (uintptr_t)memory);
	SET_DEFAULT(call, ACCESS, every_right(x));
	mr = exec_create(x, call, length);
	if (!mr)
		return SKIPPED;
	mr->region.base = GET(call, IOVA);
	mr->region.length = mr->region.first_length = length;
	mr->region.memory = mr->region.first_memory = memory;
	handle = ibv_reg_mr_iova2(pd->handle, memory, length, GET(call, IOVA), GET(call, ACCESS));
	if (!exec_created(x, mr, handle))
		take_keys(x, &mr->region, handle->lkey, handle->rkey);
	return exec_reply(x);
}

struct object *exec_register_pool(struct bf_executor *x, struct object *pd, uint8_t *memory,
				  uint64_t length)
{
	struct bf_record call;

	exec_new_call(x, &call, BF_OP_REG_MR);
	SET(&call, PD, pd->id);
	SET(&call, ADDRESS, (uintptr_t)memory);
	SET(&call, LEN, length);
	return exec_implicit(x, &call);
}

/* Fills in what `change` calls for and the statement leaves out. */
static int complete_rereg(struct bf_executor *x, struct bf_record *call, const struct object *mr)
{
	const struct region *region = &mr->region;
	bool moves = HAS(call, LEN) || HAS(call, OFFSET);
	uint8_t *memory;

	SET_DEFAULT(call, CHANGE,
		    (moves ? IBV_REREG_MR_CHANGE_TRANSLATION : 0) |
			    (HAS(call, PD) ? IBV_REREG_MR_CHANGE_PD : 0) |
			    (HAS(call, ACCESS) ? IBV_REREG_MR_CHANGE_ACCESS : 0));
	if (GET(call, CHANGE) & IBV_REREG_MR_CHANGE_PD)
		SET_DEFAULT(call, PD, mr->pd->id);
	if (GET(call, CHANGE) & IBV_REREG_MR_CHANGE_ACCESS)
		SET_DEFAULT(call, ACCESS, every_right(x));
	if (HAS(call, PD) && !exec_same_device(x, OBJECT(x, call, PD)->side, mr->side))
		return exec_skip(x, "the objects belong to different devices");
	if (!moves && !(GET(call, CHANGE) & IBV_REREG_MR_CHANGE_TRANSLATION))
		return 0;
	SET_DEFAULT(call, OFFSET, region->memory - region->first_memory);
	SET_DEFAULT(call, LEN, region->length);
	memory = part_of(x, region, GET(call, OFFSET), GET(call, LEN));
	SET(call, ADDRESS, (uintptr_t)memory);
	return memory ? 0 : SKIPPED;
}

int exec_rereg_mr(struct bf_executor *x, struct bf_record *call)
{
	struct object *mr = OBJECT(x, call, TARGET);
	struct ibv_mr *handle = mr->handle;
	struct object *pd;
	uint8_t *memory;
	int returned;

	if (mr->region.unusable)
		return exec_skip(x, "a failed re-registration has left the MR unusable");
	if (complete_rereg(x, call, mr) || !exec_enter(x, call))
		return SKIPPED;
	pd = OBJECT(x, call, PD);
	memory = (uint8_t *)(uintptr_t)GET(call, ADDRESS);
	returned = ibv_rereg_mr(handle, GET(call, CHANGE), pd ? pd->handle : NULL, memory,
				GET(call, LEN), GET(call, ACCESS));
	/* The return value is an ibv_rereg_mr_err_code, and the cause is in errno. */
	exec_leave(x, returned ? -1 : 0);
	SET(&x->reply, RETURNED, (int64_t)returned);
	take_keys(x, &mr->region, handle->lkey, handle->rkey);
	mr->region.unusable = returned == IBV_REREG_MR_ERR_CMD ||
			      returned == IBV_REREG_MR_ERR_CMD_AND_DO_FORK_NEW;
	if (!returned && (GET(call, CHANGE) & IBV_REREG_MR_CHANGE_PD))
		mr->pd = pd;
	if (!returned && (GET(call, CHANGE) & IBV_REREG_MR_CHANGE_TRANSLATION)) {
		mr->region.memory = memory;
		mr->region.base = (uintptr_t)memory;
		mr->region.length = GET(call, LEN);
	}
	return exec_reply(x);
}

int exec_alloc_mw(struct bf_executor *x, struct bf_record *call)
{
	struct ibv_mw *handle;
	struct object *mw;

	if ((GET(call, MW_TYPE) == IBV_MW_TYPE_1 && !FEATURE(x, MW1)) ||
	    (GET(call, MW_TYPE) != IBV_MW_TYPE_1 && !FEATURE(x, MW2)))
		return exec_skip(x, "the device lacks this type of window");
	mw = exec_choose_pd(x, call) ? exec_create(x, call, 0) : NULL;
	if (!mw)
		return SKIPPED;
	handle = ibv_alloc_mw(mw->pd->handle, GET(call, MW_TYPE));
	if (!exec_created(x, mw, handle)) {
		mw->region.rkey = mw->region.old_rkey = handle->rkey;
		SET(&x->reply, RKEY, handle->rkey);
	}
	return exec_reply(x);
}

int exec_create_mkey(struct bf_executor *x, struct bf_record *call)
{
	struct object *mkey = exec_choose_pd(x, call) ? exec_create(x, call, 0) : NULL;
	struct mlx5dv_mkey_init_attr attributes = {
		.create_flags = GET(call, MKEY_FLAGS),
		.max_entries = GET(call, MAX_ENTRIES),
	};
	struct mlx5dv_mkey *handle;

	if (!mkey)
		return SKIPPED;
	attributes.pd = mkey->pd->handle;
	handle = mlx5dv_create_mkey(&attributes);
	if (!exec_created(x, mkey, handle)) {
		take_keys(x, &mkey->region, handle->lkey, handle->rkey);
		mkey->region.max_entries = attributes.max_entries;
		SET(&x->reply, MAX_ENTRIES, attributes.max_entries);
	}
	return exec_reply(x);
}

int exec_check_mkey(struct bf_executor *x, struct bf_record *call)
{
	struct mlx5dv_mkey_err found = { 0 };

	if (!exec_enter(x, call))
		return SKIPPED;
	if (!exec_leave(x, mlx5dv_mkey_check(OBJECT(x, call, TARGET)->handle, &found))) {
		SET(&x->reply, ERROR, found.err_type);
		SET(&x->reply, ACTUAL, found.err.sig.actual_value);
		SET(&x->reply, EXPECTED, found.err.sig.expected_value);
		SET(&x->reply, OFFSET, found.err.sig.offset);
	}
	return exec_reply(x);
}
