/* The calls on device memory. */
#include <errno.h>
#include <infiniband/mlx5dv.h>
#include <unistd.h>

#include "harness/backend/handlers.h"

static void alloc_dm(struct bf_backend *b, const struct bf_record *call, struct object *dm)
{
	struct ibv_alloc_dm_attr attributes = {
		.length = GET(call, LEN),
		.log_align_req = GET(call, LOG_ALIGN),
		.comp_mask = GET(call, EXTRA_MASK),
	};
	struct mlx5dv_alloc_dm_attr direct = { .type = GET(call, DM_TYPE),
					       .comp_mask = GET(call, EXTRA_DV_MASK) };
	struct ibv_dm *handle = HAS(call, DM_TYPE)
					? mlx5dv_alloc_dm(dm->context, &attributes, &direct)
					: ibv_alloc_dm(dm->context, &attributes);

	if (!backend_created_in_context(b, dm, handle))
		SET(b->reply, HAS_HANDLE, !!(handle->comp_mask & IBV_DM_MASK_HANDLE));
}

static void import_dm(struct bf_backend *b, const struct bf_record *call, struct object *dm)
{
	const struct ibv_dm *original = HANDLE(b, call, TARGET);

	backend_created_in_context(b, dm, ibv_import_dm(dm->context, original->handle));
}

static void copy_to_dm(struct bf_backend *b, const struct bf_record *call, struct object *dm)
{
	backend_returned(b,
			 ibv_memcpy_to_dm(dm->handle, GET(call, OFFSET),
					  (void *)(uintptr_t)GET(call, ADDRESS), GET(call, LEN)));
}

static void copy_from_dm(struct bf_backend *b, const struct bf_record *call, struct object *dm)
{
	backend_returned(b, ibv_memcpy_from_dm((void *)(uintptr_t)GET(call, ADDRESS), dm->handle,
					       GET(call, OFFSET), GET(call, LEN)));
}

static void reg_dm_mr(struct bf_backend *b, const struct bf_record *call, struct object *mr)
{
	backend_created_mr(b, mr,
			   ibv_reg_dm_mr(mr->pd->handle, HANDLE(b, call, TARGET), GET(call, OFFSET),
					 GET(call, LEN), GET(call, ACCESS)));
}

/* No verb gives the mapping back. It has the length of the memory, from the start of its page. */
static void map_dm_op(struct bf_backend *b, const struct bf_record *call, struct object *dm)
{
	uint8_t *address = mlx5dv_dm_map_op_addr(dm->handle, GET(call, DM_OP));

	SET(b->reply, RESULT, address ? 0 : errno ?: BF_RESULT_REFUSED);
	if (!address)
		return;
	SET(b->reply, OFFSET, (uintptr_t)address % getpagesize());
	backend_unmap_for_library(address - GET(b->reply, OFFSET), GET(call, LEN));
}

backend_calls backend_dm_calls = {
	[BF_OP_ALLOC_DM] = alloc_dm,	 [BF_OP_IMPORT_DM] = import_dm,
	[BF_OP_COPY_TO_DM] = copy_to_dm, [BF_OP_COPY_FROM_DM] = copy_from_dm,
	[BF_OP_REG_DM_MR] = reg_dm_mr,	 [BF_OP_MAP_DM_OP] = map_dm_op,
};
