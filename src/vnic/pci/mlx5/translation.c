#include "src/vnic/pci/mlx5/translation.h"

#include "src/vnic/device/memory.h"
#include "src/vnic/device/mlx5/queue_memory.h"
#include "src/vnic/pci/mlx5/page_faults.h"
#include "src/vnic/pci/mlx5/pages.h"

#define PRESENT (MLX5_PAGE_READABLE | MLX5_PAGE_WRITABLE)

/* The part of an access that one entry serves. */
struct piece {
	uint64_t index;
	uint64_t offset;
	uint64_t length;
};

static uint64_t entry_count(const struct mlx5_translation *translation)
{
	return translation->capacity >> translation->lists_keys;
}

static struct piece piece_at(const struct nic_key *key, uint64_t offset, uint64_t length)
{
	unsigned shift = ((const struct mlx5_translation *)bf_pci_data(key))->page_shift;
	uint64_t size = BF_BIT(shift), place = key->start % size + offset;

	return (struct piece){ place >> shift, place % size, BF_MIN(length, size - place % size) };
}

static bool writes(const struct nic_access *access)
{
	return access->right & ~IBV_ACCESS_REMOTE_READ;
}

/* A check if there are no bytes, and otherwise a move. */
static bool reach_key(const __be64 entry[2], const struct nic_access *access, struct piece piece,
		      uint8_t *bytes, enum nic_direction direction)
{
	uint64_t address = be64toh(entry[1]) + piece.offset;
	uint32_t key = be64toh(entry[0]);
	struct nic_access below = *access;

	below.right = writes(access) ? IBV_ACCESS_LOCAL_WRITE : 0;
	below.depth++;
	return bytes ? bf_nic_key_move(&below, key, address, bytes, piece.length, direction)
		     : bf_nic_key_check(&below, key, address, piece.length);
}

static bool reach_page(uint64_t entry, struct piece piece, uint8_t *bytes,
		       enum nic_direction direction)
{
	uint64_t address = bf_mlx5_page_of(entry) + piece.offset;

	if (!bytes)
		return true;
	return direction == NIC_FROM_MEMORY ? bf_pci_dma_read(address, bytes, piece.length)
					    : bf_pci_dma_write(address, bytes, piece.length);
}

static bool move(struct nic_key *key, const struct nic_access *access, uint64_t offset, void *bytes,
		 size_t length, enum nic_direction direction)
{
	const struct mlx5_translation *translation = bf_pci_data(key);
	unsigned needed = writes(access) ? MLX5_PAGE_WRITABLE : MLX5_PAGE_READABLE;

	for (uint64_t done = 0; done < length;) {
		struct piece piece = piece_at(key, offset + done, length - done);
		uint8_t *next = bytes ? (uint8_t *)bytes + done : NULL;
		const __be64 *entry;

		if (piece.index >= entry_count(translation))
			return false;
		entry = &translation->list[piece.index << translation->lists_keys];
		if (!translation->lists_keys && !(be64toh(*entry) & needed)) {
			bf_mlx5_ask_for_pages(access->qp, key, key->start + offset + done,
					      length - done);
			return false;
		}
		if (translation->lists_keys ? !reach_key(entry, access, piece, next, direction)
					    : !reach_page(be64toh(*entry), piece, next, direction))
			return false;
		done += piece.length;
	}
	return true;
}

static bool check(struct nic_key *key, const struct nic_access *access, uint64_t offset,
		  uint64_t length)
{
	return access->is_bind || move(key, access, offset, NULL, length, NIC_FROM_MEMORY);
}

bool bf_mlx5_start_translation(struct nic_key *key, uint32_t words, bool lists_keys)
{
	struct mlx5_translation *translation = bf_pci_data(key);

	translation->capacity = words;
	translation->lists_keys = lists_keys;
	translation->list = bf_nic_alloc(words * sizeof(*translation->list));
	return translation->list;
}

static bool has_all_pages(const struct mlx5_translation *translation, uint64_t count)
{
	for (uint64_t i = 0; i < count; i++)
		if ((be64toh(translation->list[i]) & PRESENT) != PRESENT)
			return false;
	return true;
}

/* A key that has all its pages lies on the bus in one piece, as any region does. */
bool bf_mlx5_translate(struct nic_key *key)
{
	static const struct nic_layout by_entries = { check, move };
	const struct mlx5_translation *translation = bf_pci_data(key);
	struct pci_range **range = bf_pci_object(key)->ranges;
	uint64_t count;

	bf_pci_range_free(*range);
	*range = NULL;
	key->layout = &by_entries;
	if (!key->is_valid || key->length == UINT64_MAX || !key->length)
		return translation->page_shift >= MLX5_LOG_SMALLEST_PAGE;
	count = piece_at(key, key->length - 1, 1).index + 1;
	if (translation->page_shift < MLX5_LOG_SMALLEST_PAGE || count > entry_count(translation))
		return false;
	if (!translation->lists_keys && has_all_pages(translation, count))
		*range = bf_pci_list_new(count, translation->page_shift);
	if (!*range)
		return true;
	for (uint64_t i = 0; i < count; i++)
		(*range)->pages[i] = bf_mlx5_page_of(be64toh(translation->list[i]));
	key->memory = (*range)->address + piece_at(key, 0, 0).offset;
	key->layout = NULL;
	return true;
}

void bf_mlx5_end_translation(struct nic_key *key)
{
	const struct mlx5_translation *translation = bf_pci_data(key);

	bf_nic_free(translation->list, translation->capacity * sizeof(*translation->list));
}
