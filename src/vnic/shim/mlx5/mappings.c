/* The pages of a context that a program maps: its clock, and the UARs that hold its doorbells. */
#include "src/vnic/shim/bus.h"
#include "src/vnic/shim/mlx5/mlx5.h"

#include <rdma/mlx5_user_ioctl_verbs.h>
#include <sys/mman.h>

#define CLOCK_SHIFT 23
#define CLOCK_BITS 41
#define CLOCK_FRACTION 0x2468a
#define WALL_CLOCK 1700000000000000000ULL /* when the device's was 0 */
#define HIGH_UAR BF_BIT(17)

static uint32_t registers_of_page(void)
{
	return (bf_nic.page_size >> MLX5_UAR_ORDER) * MLX5_REGISTERS_OF_UAR;
}

int bf_mlx5_count_registers(struct mlx5_context *context,
			    const struct mlx5_ib_alloc_ucontext_req_v2 *request)
{
	if (!request->total_num_bfregs)
		return EINVAL;
	if (request->total_num_bfregs > MLX5_MAX_STATIC_REGISTERS)
		return ENOMEM;
	context->static_registers = bf_nic_round_up(request->total_num_bfregs, registers_of_page());
	return 0;
}

bool bf_mlx5_register_is_mapped(const struct mlx5_context *context, uint32_t dynamic_index)
{
	return context->static_registers && dynamic_index < MLX5_DYNAMIC_REGISTERS &&
	       context->uars[(context->static_registers + dynamic_index) / registers_of_page()];
}

/* A dynamic page is made by its one mapping. */
static struct shim_pages *uar_page(struct shim_context *context, uint64_t index, bool is_dynamic)
{
	struct mlx5_context *mlx5 = context->data;
	uint32_t fixed = mlx5->static_registers / registers_of_page();
	struct shim_pages **pages;

	if (!fixed || index >= (is_dynamic ? MLX5_DYNAMIC_REGISTERS / registers_of_page() : fixed))
		return NULL;
	pages = &mlx5->uars[is_dynamic ? fixed + index : index];
	if (*pages)
		return is_dynamic ? NULL : *pages;
	*pages = bf_shim_pages_new(context, bf_nic.page_size);
	return *pages;
}

static struct shim_pages *clock_page(struct shim_context *context)
{
	struct mlx5_context *mlx5 = context->data;
	uint32_t offset = SHIM_CHOICE(context, CLOCK_OFFSET) % 256 * sizeof(uint64_t);

	if (!mlx5->clock)
		mlx5->clock = bf_shim_pages_new(context, bf_nic.page_size);
	if (mlx5->clock)
		context->clock = bf_shim_pages_address(mlx5->clock, offset);
	bf_shim_show_time();
	return mlx5->clock;
}

/* The clock runs a little slow, as a time service would have found. */
static struct shim_pages *clock_info_page(struct shim_context *context)
{
	struct mlx5_context *mlx5 = context->data;

	if (mlx5->clock_info)
		return mlx5->clock_info;
	mlx5->clock_info = bf_shim_pages_new(context, bf_nic.page_size);
	if (mlx5->clock_info)
		*(struct mlx5_ib_clock_info *)mlx5->clock_info->bytes = (struct mlx5_ib_clock_info){
			.nsec = WALL_CLOCK + bf_nic.clock + bf_nic.ticks,
			.cycles = bf_nic.clock + bf_nic.ticks,
			.frac = CLOCK_FRACTION,
			.mult = BF_BIT(CLOCK_SHIFT) + 77,
			.shift = CLOCK_SHIFT,
			.mask = BF_BIT(CLOCK_BITS) - 1,
			.overflow_period = BF_BIT(CLOCK_BITS - 2),
		};
	return mlx5->clock_info;
}

/* A page's number has a command in its second byte, and an index in the others. */
struct shim_pages *bf_mlx5_map(struct shim_context *context, uint64_t offset, int protection)
{
	uint64_t page = offset / bf_nic.page_size, index = (page & 0xff) | page >> 16 << 8;
	bool may_show_clock = !index && !(protection & PROT_WRITE);

	switch (page >> 8 & 0xff) {
	case MLX5_IB_MMAP_REGULAR_PAGE:
	case MLX5_IB_MMAP_WC_PAGE:
		return uar_page(context, index, false);
	case MLX5_IB_MMAP_NC_PAGE:
		return bf_mlx5_is_oldest(context) ? NULL : uar_page(context, index, false);
	case MLX5_IB_MMAP_ALLOC_WC:
		return SHIM_LACKS(context, BLUEFLAME) ? NULL : uar_page(context, index, true);
	case MLX5_IB_MMAP_CORE_CLOCK:
		return may_show_clock && !SHIM_LACKS(context, CLOCK) ? clock_page(context) : NULL;
	case MLX5_IB_MMAP_CLOCK_INFO:
		return may_show_clock && !SHIM_LACKS(context, CLOCK_INFO) ? clock_info_page(context)
									  : NULL;
	case MLX5_IB_MMAP_DEVICE_MEM:
		return bf_mlx5_dm_pages(context, index);
	default:
		return NULL;
	}
}

bool bf_mlx5_is_retired(uint64_t offset)
{
	return offset < SHIM_FIRST_OFFSET &&
	       (offset / bf_nic.page_size >> 8 & 0xff) == MLX5_IB_MMAP_GET_CONTIGUOUS_PAGES;
}

/* Only a CQ's own method can name such a UAR. */
static void move_up(struct shim_context *context, struct nic_object *uar)
{
	struct nic_table *numbers = &context->device->numbers[NIC_OTHER];

	if (!SHIM_CHOICE(context, HIGH_UARS) || SHIM_CHOICE(context, COMMANDS) != BF_VNIC_METHODS ||
	    !bf_nic_table_put(numbers, uar, uar->number + HIGH_UAR))
		return;
	bf_nic_table_remove(numbers, uar->number);
	uar->number += HIGH_UAR;
}

int bf_mlx5_alloc_uar(struct shim_call *call)
{
	uint64_t type = bf_shim_input_number(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_TYPE, 0);
	uint32_t length = bf_nic.page_size;
	struct nic_object *object;
	struct shim_pages *pages;

	if (type > MLX5_IB_UAPI_UAR_ALLOC_TYPE_NC ||
	    (type == MLX5_IB_UAPI_UAR_ALLOC_TYPE_BF && SHIM_LACKS(call->context, BLUEFLAME)))
		return EOPNOTSUPP;
	object = bf_shim_object_new(call->context, NIC_OTHER, MLX5_IB_OBJECT_UAR);
	if (!object)
		return ENOMEM;
	((struct mlx5_other *)object->data)->role = MLX5_ROLE_UAR;
	move_up(call->context, object);
	pages = bf_shim_handle(object)->pages[0] = bf_shim_pages_new(call->context, length);
	if (!pages)
		return bf_shim_keep_unless(ENOMEM, object);
	pages->is_uar = true;
	SHIM_OUTPUT(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_OFFSET, pages->offset);
	SHIM_OUTPUT(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_MMAP_LENGTH, length);
	SHIM_OUTPUT(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_PAGE_ID, object->number);
	bf_shim_output_handle(call, MLX5_IB_ATTR_UAR_OBJ_ALLOC_HANDLE, object);
	return 0;
}

void bf_mlx5_release_pages(struct shim_context *context)
{
	struct mlx5_context *mlx5 = context->data;

	bf_shim_pages_release(mlx5->clock);
	bf_shim_pages_release(mlx5->clock_info);
	for (size_t i = 0; mlx5->static_registers && i < BF_COUNT(mlx5->uars); i++)
		bf_shim_pages_release(mlx5->uars[i]);
}
