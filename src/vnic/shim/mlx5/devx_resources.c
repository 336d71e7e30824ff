/* What the kernel itself makes or looks up for DevX: UMEMs, VARs, pacing entries and numbers. */
#include "src/vnic/shim/mlx5/devx.h"
#include "src/vnic/shim/pin.h"

#include <rdma/mlx5_user_ioctl_verbs.h>

#define UMEM_RIGHTS                                                                                \
	(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ |               \
	 IBV_ACCESS_RELAXED_ORDERING)
#define VAR_TLP 1
#define PACING_CONTEXT 48
#define DATA_DIRECT_PATH "/devices/pci0000:00/0000:00:02.0"

static struct nic_object *other_new(struct shim_call *call, uint16_t type, enum mlx5_role role)
{
	struct nic_object *object = bf_shim_object_new(call->context, NIC_OTHER, type);

	if (object)
		((struct mlx5_other *)object->data)->role = role;
	return object;
}

/* The host's pages are never contiguous, so no larger size fits. */
static bool has_fitting_page(uint64_t page_sizes)
{
	return page_sizes & (2 * bf_nic.page_size - BF_BIT(MLX5_UAR_ORDER));
}

static int take_memory(struct shim_call *call, struct nic_object *object)
{
	uint64_t address = bf_shim_input_number(call, MLX5_IB_ATTR_DEVX_UMEM_REG_ADDR, 0);
	struct mlx5_other *umem = object->data;

	umem->address = address;
	if (!bf_shim_attribute(call, MLX5_IB_ATTR_DEVX_UMEM_REG_DMABUF_FD))
		return bf_shim_pin(address, umem->length, umem->is_writable);
	return bf_shim_dmabuf_attach(
		&bf_shim_handle(object)->dmabuf,
		(int)bf_shim_input_number(call, MLX5_IB_ATTR_DEVX_UMEM_REG_DMABUF_FD, -1), address,
		umem->length, &umem->address);
}

int bf_mlx5_register_umem(struct shim_call *call)
{
	uint64_t rights = bf_shim_input_number(call, MLX5_IB_ATTR_DEVX_UMEM_REG_ACCESS, 0);
	struct nic_object *object;
	struct mlx5_other *umem;
	int error;

	if (!bf_mlx5_has_devx(call) || (rights & ~UMEM_RIGHTS) ||
	    ((rights & IBV_ACCESS_REMOTE_WRITE) && !(rights & IBV_ACCESS_LOCAL_WRITE)) ||
	    !has_fitting_page(
		    bf_shim_input_number(call, MLX5_IB_ATTR_DEVX_UMEM_REG_PGSZ_BITMAP, -1)))
		return EINVAL;
	object = other_new(call, MLX5_IB_OBJECT_DEVX_UMEM, MLX5_ROLE_UMEM);
	if (!object)
		return ENOMEM;
	umem = object->data;
	umem->length = bf_shim_input_number(call, MLX5_IB_ATTR_DEVX_UMEM_REG_LEN, 0);
	umem->is_writable = rights & IBV_ACCESS_LOCAL_WRITE;
	error = take_memory(call, object);
	if (error)
		return bf_shim_keep_unless(error, object);
	SHIM_OUTPUT(call, MLX5_IB_ATTR_DEVX_UMEM_REG_OUT_ID, object->number);
	bf_shim_output_handle(call, MLX5_IB_ATTR_DEVX_UMEM_REG_HANDLE, object);
	return 0;
}

/* Each type has a table with a stride of its own. */
int bf_mlx5_alloc_var(struct shim_call *call)
{
	uint64_t flags = bf_shim_input_number(call, MLX5_ATTRIBUTE_VAR_FLAGS, 0);
	uint32_t length = flags ? 2 * bf_nic.page_size : bf_nic.page_size;
	struct nic_object *object;
	struct shim_pages *pages;

	if (flags & ~VAR_TLP)
		return EINVAL;
	object = other_new(call, MLX5_IB_OBJECT_VAR, MLX5_ROLE_VAR);
	if (!object)
		return ENOMEM;
	pages = bf_shim_handle(object)->pages[0] = bf_shim_pages_new(call->context, length);
	if (!pages)
		return bf_shim_keep_unless(ENOMEM, object);
	SHIM_OUTPUT(call, MLX5_IB_ATTR_VAR_OBJ_ALLOC_MMAP_OFFSET, pages->offset);
	SHIM_OUTPUT(call, MLX5_IB_ATTR_VAR_OBJ_ALLOC_MMAP_LENGTH, length);
	SHIM_OUTPUT(call, MLX5_IB_ATTR_VAR_OBJ_ALLOC_PAGE_ID, object->number);
	bf_shim_output_handle(call, MLX5_IB_ATTR_VAR_OBJ_ALLOC_HANDLE, object);
	return 0;
}

/* Entries of one rate share an index, unless they are dedicated. 0 means that the table is full. */
static uint16_t rate_index(const struct nic_device *device, uint32_t shared_rate)
{
	const struct nic_object *object;
	uint16_t highest = 0;

	TAILQ_FOREACH(object, &bf_nic_live[NIC_OTHER], in_kind) {
		const struct mlx5_other *entry = object->data;

		if (object->device != device)
			continue;
		if (shared_rate && entry->shared_rate == shared_rate)
			return entry->rate_index;
		highest = BF_MAX(highest, entry->rate_index);
	}
	return highest + 1;
}

int bf_mlx5_alloc_pacing(struct shim_call *call)
{
	uint64_t flags = bf_shim_input_number(call, MLX5_IB_ATTR_PP_OBJ_ALLOC_FLAGS, 0);
	uint32_t rate;
	size_t size = bf_shim_input(call, MLX5_IB_ATTR_PP_OBJ_ALLOC_CTX, &rate, sizeof(rate));
	uint16_t index = rate_index(call->device, flags ? 0 : rate);
	struct nic_object *object;
	struct mlx5_other *entry;

	if (!bf_mlx5_has_devx(call) || !size || size > PACING_CONTEXT || !rate ||
	    (flags & ~MLX5_IB_UAPI_PP_ALLOC_FLAGS_DEDICATED_INDEX))
		return EINVAL;
	object = index ? other_new(call, MLX5_IB_OBJECT_PP, MLX5_ROLE_PACING) : NULL;
	if (!object)
		return ENOMEM;
	entry = object->data;
	entry->shared_rate = flags ? 0 : rate;
	entry->rate_index = index;
	SHIM_OUTPUT(call, MLX5_IB_ATTR_PP_OBJ_ALLOC_INDEX, index);
	bf_shim_output_handle(call, MLX5_IB_ATTR_PP_OBJ_ALLOC_HANDLE, object);
	return 0;
}

int bf_mlx5_query_eqn(struct shim_call *call)
{
	uint32_t vector = bf_shim_input_number(call, MLX5_IB_ATTR_DEVX_QUERY_EQN_USER_VEC, 0);
	uint32_t number = MLX5_FIRST_EQ + vector;

	if (vector >= call->device->vectors)
		return EINVAL;
	SHIM_OUTPUT(call, MLX5_IB_ATTR_DEVX_QUERY_EQN_DEV_EQN, number);
	return 0;
}

/* An older kernel knows a register by its index. Its page gets a number when one is asked for. */
int bf_mlx5_query_uar(struct shim_call *call)
{
	uint32_t index = bf_shim_input_number(call, MLX5_IB_ATTR_DEVX_QUERY_UAR_USER_IDX, 0);
	struct mlx5_context *context = call->context->data;
	struct nic_object **uar;

	if (!bf_mlx5_register_is_mapped(context, index))
		return EINVAL;
	uar = &context->numbered_uars[index / MLX5_REGISTERS_OF_UAR /
				      (bf_nic.page_size >> MLX5_UAR_ORDER)];
	*uar = *uar ?: bf_nic_object_new(call->device, NIC_OTHER);
	if (!*uar)
		return ENOMEM;
	((struct mlx5_other *)(*uar)->data)->role = MLX5_ROLE_UAR;
	SHIM_OUTPUT(call, MLX5_IB_ATTR_DEVX_QUERY_UAR_DEV_IDX, (*uar)->number);
	return 0;
}

void bf_mlx5_release_uar_numbers(struct mlx5_context *context)
{
	for (size_t i = 0; context->static_registers && i < BF_COUNT(context->numbered_uars); i++)
		if (context->numbered_uars[i])
			bf_nic_object_release(context->numbered_uars[i]);
}

/* Only the InfiniBand NIC has such a companion. */
int bf_mlx5_query_data_direct(struct shim_call *call)
{
	size_t room;

	if (call->device->is_roce)
		return ENODEV;
	bf_shim_output_bytes(call, MLX5_ATTRIBUTE_DATA_DIRECT_PATH, &room);
	if (room < sizeof(DATA_DIRECT_PATH))
		return ENOSPC;
	bf_shim_output(call, MLX5_ATTRIBUTE_DATA_DIRECT_PATH, DATA_DIRECT_PATH,
		       sizeof(DATA_DIRECT_PATH));
	return 0;
}
