#include "src/vnic/pci/mlx5/pages.h"

#include "src/vnic/device/mlx5/object_commands.h"
#include "src/vnic/device/mlx5/queue_memory.h"

#define UMEM(offset) (0x80 + (offset))
#define UMEM_LOG_PAGE UMEM(0x9b), 5
#define UMEM_OFFSET UMEM(0xa0), 32
#define UMEM_PAGE_COUNT UMEM(0xc0), 64
#define UMEM_LIST UMEM(0x100)
#define UMEM_FIRST_ENTRY UMEM_LIST, 64

const uint8_t *bf_mlx5_entries(const struct mlx5_command *command, unsigned list, uint64_t count)
{
	size_t start = list / 8;

	if (start > command->input_size || count > (command->input_size - start) / sizeof(uint64_t))
		return NULL;
	return command->whole_input + start;
}

struct pci_range *bf_mlx5_list_pages(const struct mlx5_command *command, unsigned list,
				     unsigned page_shift, uint64_t size)
{
	uint64_t count = bf_nic_round_up(size, BF_BIT(page_shift)) >> page_shift;
	const uint8_t *entries = bf_mlx5_entries(command, list, count);
	struct pci_range *range = entries ? bf_pci_list_new(count, page_shift) : NULL;

	if (!range)
		return NULL;
	memcpy(range->pages, entries, count * sizeof(*range->pages));
	for (uint64_t i = 0; i < count; i++)
		range->pages[i] = bf_mlx5_page_of(be64toh(range->pages[i]));
	return range;
}

uint64_t bf_mlx5_map_pages(struct mlx5_command *command, unsigned list, unsigned page_shift,
			   uint64_t size)
{
	struct pci_range **place = bf_pci_object(command->object)->ranges;

	place += !!*place;
	*place = bf_mlx5_list_pages(command, list, page_shift, size);
	return *place ? (*place)->address : 0;
}

/* The driver gives no length, so a UMEM ends with its last page. */
enum mlx5_status bf_mlx5_command_create_umem(struct mlx5_command *command)
{
	unsigned shift = MLX5_LOG_SMALLEST_PAGE + bf_mlx5_get(command, UMEM_LOG_PAGE);
	uint64_t count = bf_mlx5_get(command, UMEM_PAGE_COUNT);
	uint64_t offset = bf_mlx5_get(command, UMEM_OFFSET), start;
	struct mlx5_other *umem;

	if (!count || shift > MLX5_LOG_LARGEST_PAGE || offset >= BF_BIT(shift))
		return MLX5_BAD_PARAMETER;
	if (!bf_mlx5_entries(command, UMEM_LIST, count))
		return MLX5_BAD_INPUT_LENGTH;
	umem = bf_mlx5_make_other(command, MLX5_ROLE_UMEM);
	start = umem ? bf_mlx5_map_pages(command, UMEM_LIST, shift, count << shift) : 0;
	if (!start)
		return MLX5_LIMIT_EXCEEDED;
	umem->address = start + offset;
	umem->length = (count << shift) - offset;
	umem->is_writable = bf_mlx5_get(command, UMEM_FIRST_ENTRY) & MLX5_PAGE_WRITABLE;
	bf_mlx5_set(command, OUT_NUMBER, command->object->number);
	return MLX5_OK;
}
