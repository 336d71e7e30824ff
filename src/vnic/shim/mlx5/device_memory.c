/* Memory on the card, which a program maps and registers. */
#include "src/vnic/shim/mlx5/mlx5.h"

#include <rdma/mlx5_user_ioctl_verbs.h>

#define BLOCK_ORDER 6
#define MAX_ALIGNMENT_ORDER 12
#define OPERATIONS 2
#define LAST_ICM_TYPE 4

/* A handle's first pages are the memory, and the others those of its operations. */
struct shim_pages *bf_mlx5_dm_pages(const struct shim_context *context, uint64_t index)
{
	const struct shim_handle *dm;

	TAILQ_FOREACH(dm, &context->objects, link)
		for (size_t i = 0; dm->type == UVERBS_OBJECT_DM && i < BF_COUNT(dm->pages); i++)
			if (dm->pages[i] && dm->pages[i]->index == index)
				return dm->pages[i];
	return NULL;
}

/* The index follows the object's number, so that it can be chosen as large. */
static struct shim_pages *indexed_pages(struct shim_handle *dm)
{
	uint16_t index = dm->object->number;
	struct shim_pages *pages = bf_shim_pages_new(dm->context, dm->dm.length);

	while (bf_mlx5_dm_pages(dm->context, index))
		index++;
	if (pages)
		pages->index = index;
	return pages;
}

/* In every method the attribute of the pages' index follows that of the offset. */
static void output_place(struct shim_call *call, uint16_t offset_id, const struct shim_handle *dm,
			 const struct shim_pages *pages)
{
	uint64_t offset = dm->dm.offset;
	uint16_t index = pages->index;

	SHIM_OUTPUT(call, offset_id, offset);
	SHIM_OUTPUT(call, offset_id + 1, index);
}

static uint64_t taken(const struct nic_device *device)
{
	const struct nic_object *object;
	uint64_t bytes = 0;

	TAILQ_FOREACH(object, &bf_nic_live[NIC_OTHER], in_kind)
		if (object->device == device && bf_shim_handle(object)->type == UVERBS_OBJECT_DM)
			bytes += bf_nic_round_up(bf_shim_handle(object)->dm.length,
						 bf_nic.page_size);
	return bytes;
}

/* The firmware places it anywhere within as many pages as its length takes. */
static uint32_t chosen_offset(uint64_t length, uint64_t alignment_order)
{
	uint64_t unit = BF_BIT(BF_MAX(alignment_order, BLOCK_ORDER));
	uint64_t spare = bf_nic_round_up(length, bf_nic.page_size) - length;

	return bf_nic.choices[BF_VNIC_DM_START] % (spare / unit + 1) * unit;
}

int bf_mlx5_alloc_dm(struct shim_call *call)
{
	uint64_t type = bf_shim_input_number(call, MLX5_IB_ATTR_ALLOC_DM_REQ_TYPE, 0);
	uint64_t length = bf_shim_input_number(call, UVERBS_ATTR_ALLOC_DM_LENGTH, 0);
	uint64_t alignment_order = bf_shim_input_number(call, UVERBS_ATTR_ALLOC_DM_ALIGNMENT, 0);
	struct nic_object *object;
	struct shim_handle *dm;

	/* The other types hold steering tables, and need CAP_SYS_RAWIO. */
	if (type != MLX5_IB_UAPI_DM_TYPE_MEMIC)
		return type <= LAST_ICM_TYPE ? EPERM : EOPNOTSUPP;
	if (SHIM_LACKS(call->context, DM))
		return EOPNOTSUPP;
	if (!length || alignment_order > MAX_ALIGNMENT_ORDER)
		return EINVAL;
	if (length > MLX5_DM_SIZE - taken(call->device))
		return ENOMEM;
	object = bf_shim_object_new(call->context, NIC_OTHER, UVERBS_OBJECT_DM);
	if (!object)
		return ENOMEM;
	dm = bf_shim_handle(object);
	dm->dm.length = length;
	dm->dm.offset = chosen_offset(length, alignment_order);
	dm->pages[0] = indexed_pages(dm);
	if (!dm->pages[0])
		return bf_shim_keep_unless(ENOMEM, object);
	output_place(call, MLX5_IB_ATTR_ALLOC_DM_RESP_START_OFFSET, dm, dm->pages[0]);
	bf_shim_output_handle(call, UVERBS_ATTR_ALLOC_DM_HANDLE, object);
	return 0;
}

int bf_mlx5_query_dm(struct shim_call *call)
{
	void *object =
		bf_shim_input_object(call, MLX5_IB_ATTR_QUERY_DM_REQ_HANDLE, UVERBS_OBJECT_DM);
	const struct shim_handle *dm;
	uint64_t length;

	if (!object)
		return ENOENT;
	dm = bf_shim_handle(object);
	length = dm->dm.length;
	output_place(call, MLX5_IB_ATTR_QUERY_DM_RESP_START_OFFSET, dm, dm->pages[0]);
	SHIM_OUTPUT(call, MLX5_IB_ATTR_QUERY_DM_RESP_LENGTH, length);
	return 0;
}

/* A store to such an address is an atomic operation on a card. Here it is plain memory. */
int bf_mlx5_map_dm_operation(struct shim_call *call)
{
	void *object = bf_shim_input_object(call, MLX5_IB_ATTR_DM_MAP_OP_ADDR_REQ_HANDLE,
					    UVERBS_OBJECT_DM);
	struct shim_pages **pages;
	uint8_t operation;

	if (!object)
		return ENOENT;
	if (bf_shim_input(call, MLX5_IB_ATTR_DM_MAP_OP_ADDR_REQ_OP, &operation,
			  sizeof(operation)) != sizeof(operation))
		return EINVAL;
	if (operation >= OPERATIONS)
		return EOPNOTSUPP;
	pages = &bf_shim_handle(object)->pages[1 + operation];
	if (!*pages)
		*pages = indexed_pages(bf_shim_handle(object));
	if (!*pages)
		return ENOMEM;
	output_place(call, MLX5_IB_ATTR_DM_MAP_OP_ADDR_RESP_START_OFFSET, bf_shim_handle(object),
		     *pages);
	return 0;
}
