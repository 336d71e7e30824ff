#include "src/vnic/pci/mlx5/keys.h"

#include "src/vnic/device/mlx5/firmware.h"
#include "src/vnic/device/mlx5/queue_memory.h"
#include "src/vnic/device/mlx5/umr.h"
#include "src/vnic/device/mlx5/wqe.h"
#include "src/vnic/pci/mlx5/device_memory.h"
#include "src/vnic/pci/mlx5/pages.h"
#include "src/vnic/pci/mlx5/translation.h"

#define KEY_PAGES_HAVE_RIGHTS 0x60, 1
#define KEY_MODE_HIGH 0x83, 3
#define KEY_MODE_LOW 0x96, 2
#define KEY_CONTEXT_BYTE 0x10
#define KEY_SEGMENTS 0x220, 32
#define KEY_LISTED_SEGMENTS 0x300, 32
#define WHOLE_RANGE (1U << 31) /* beside the PD */
#define PAGE_SHIFT_MASK 0x3f
#define WORDS_OF_SEGMENT 2
#define SEGMENTS_OF_BLOCK 4
#define MAX_SEGMENTS (1U << 21)

#define MASK(name) MLX5_WQE_UMR_CTRL_MKEY_MASK_##name
#define MASK_PAGE_SIZE (1U << 1)
#define MASK_PD (1U << 7)
#define MUST_BE_FREE (1U << 5)
#define MUST_BE_IN_USE (1U << 6)

enum mode {
	PHYSICAL = 0,
	PAGES = 1,
	INDIRECT = 2,
	KEYS_OF_ONE_SIZE = 3,
	DEVICE_MEMORY = 5,
};

struct umr {
	struct mlx5_wqe_ctrl_seg control;
	uint8_t flags;
	uint8_t reserved[3];
	__be16 segments;
	__be16 first_segment;
	__be64 mask;
	__be32 first_segment_high;
	uint8_t more_reserved[28];
	uint8_t context[sizeof(struct mlx5_wqe_mkey_context_seg)];
	struct mlx5_wqe_data_seg list;
};

static bool set_pd(struct nic_key *key, uint32_t number)
{
	struct nic_pd *pd = bf_nic_by_number(key->object.device, NIC_PD, number);

	if (!pd)
		return false;
	bf_nic_object_drop(&key->object, key->pd);
	key->pd = bf_nic_object_hold(&key->object, pd);
	return true;
}

/* Takes the fields that the mask names from a key's context, be that of a command or of a UMR. */
static bool apply(struct nic_key *key, const uint8_t *bytes, uint64_t mask)
{
	struct mlx5_translation *translation = bf_pci_data(key);
	struct mlx5_wqe_mkey_context_seg context;

	memcpy(&context, bytes, sizeof(context));
	if ((mask & MASK_PD) && !set_pd(key, be32toh(context.flags_pd) & MLX5_24_BITS))
		return false;
	if (mask & MASK(FREE))
		key->is_valid = !(context.free & MLX5_WQE_MKEY_CONTEXT_FREE);
	if (mask & MASK(MKEY))
		key->value = key->object.number << 8 | (be32toh(context.qpn_mkey) & 0xff);
	if (mask & MASK(START_ADDR))
		key->start = be64toh(context.start_addr);
	if (mask & MASK(LEN))
		key->length =
			be32toh(context.flags_pd) & WHOLE_RANGE ? UINT64_MAX : be64toh(context.len);
	if (mask & MASK_PAGE_SIZE)
		translation->page_shift = context.log_page_size & PAGE_SHIFT_MASK;
	key->rights = bf_mlx5_rights_after(mask, context.access_flags, key->rights);
	return true;
}

static enum mlx5_status take_list(struct mlx5_command *command, struct nic_key *key,
				  bool lists_keys)
{
	uint64_t listed = bf_mlx5_get(command, KEY_LISTED_SEGMENTS) * WORDS_OF_SEGMENT;
	uint64_t segments = bf_mlx5_get(command, KEY_SEGMENTS);
	const uint8_t *entries = bf_mlx5_entries(command, MLX5_PAGE_LIST, listed);
	const struct mlx5_translation *translation = bf_pci_data(key);

	if (!entries)
		return MLX5_BAD_INPUT_LENGTH;
	if (segments > MAX_SEGMENTS || listed > segments * WORDS_OF_SEGMENT)
		return MLX5_BAD_PARAMETER;
	/* A UMR brings whole blocks. */
	if (!bf_mlx5_start_translation(
		    key, bf_nic_round_up(segments, SEGMENTS_OF_BLOCK) * WORDS_OF_SEGMENT,
		    lists_keys))
		return MLX5_LIMIT_EXCEEDED;
	memcpy(translation->list, entries, listed * sizeof(*translation->list));
	if (!lists_keys && !bf_mlx5_get(command, KEY_PAGES_HAVE_RIGHTS))
		for (uint64_t i = 0; i < listed; i++)
			translation->list[i] |= htobe64(MLX5_PAGE_READABLE | MLX5_PAGE_WRITABLE);
	return bf_mlx5_translate(key) ? MLX5_OK : MLX5_BAD_PARAMETER;
}

/* The context has its place in the BAR, and its addresses count from zero. */
static enum mlx5_status take_device_memory(struct nic_key *key)
{
	uint8_t *bytes = bf_mlx5_device_memory(key->start, key->length);
	struct pci_range **range = bf_pci_object(key)->ranges;

	if (!bytes)
		return MLX5_BAD_PARAMETER;
	*range = bf_pci_range_new(bytes, key->length);
	if (!*range)
		return MLX5_LIMIT_EXCEEDED;
	key->start = 0;
	key->memory = (*range)->address;
	return MLX5_OK;
}

static enum mlx5_status create_region(struct mlx5_command *command, enum mode mode)
{
	struct nic_key *key = bf_nic_region_new(command->device);

	if (!key)
		return MLX5_LIMIT_EXCEEDED;
	command->object = &key->object;
	if (!apply(key, command->input + KEY_CONTEXT_BYTE, UINT64_MAX))
		return MLX5_BAD_RESOURCE;
	bf_mlx5_set(command, OUT_NUMBER, key->object.number);
	key->memory = key->start;
	if (mode == PHYSICAL)
		return MLX5_OK;
	return mode == DEVICE_MEMORY ? take_device_memory(key)
				     : take_list(command, key, mode == KEYS_OF_ONE_SIZE);
}

/* An indirect key is a window unless it is of DevX. Only one of type 2 can be invalidated. */
static enum mlx5_status create_indirect_key(struct mlx5_command *command)
{
	enum mlx5_status status = bf_mlx5_run_command(command);
	struct nic_key *key = (struct nic_key *)command->object;

	if (!status && !bf_mlx5_get(command, IN_CONTEXT))
		key->window_type = key->remote_invalidate ? IBV_MW_TYPE_2 : IBV_MW_TYPE_1;
	return status;
}

enum mlx5_status bf_mlx5_command_create_key(struct mlx5_command *command)
{
	enum mode mode =
		bf_mlx5_get(command, KEY_MODE_HIGH) << 2 | bf_mlx5_get(command, KEY_MODE_LOW);

	if (mode == INDIRECT)
		return create_indirect_key(command);
	if (command->input_size < MLX5_LONG_COMMAND)
		return MLX5_BAD_INPUT_LENGTH;
	if (bf_mlx5_get(command, IN_CONTEXT) || (mode > KEYS_OF_ONE_SIZE && mode != DEVICE_MEMORY))
		return MLX5_BAD_PARAMETER;
	return create_region(command, mode);
}

/* The list may lie under a key of any PD, as the QP has none. */
static enum ibv_wc_status load_entries(struct nic_qp *qp, struct nic_key *key,
				       const struct umr *umr)
{
	const struct mlx5_translation *translation = bf_pci_data(key);
	struct nic_sge list = bf_mlx5_sge(&umr->list);
	const struct nic_key *list_key = bf_nic_key_find(qp->object.device, list.key);
	struct nic_access access = { .qp = qp,
				     .pd = list_key ? list_key->pd : NULL,
				     .cq = qp->send_cq };
	uint64_t count = be16toh(umr->segments) * WORDS_OF_SEGMENT, first = 0;

	if (!count)
		return IBV_WC_SUCCESS;
	if (umr->flags & MLX5_WQE_UMR_CTRL_FLAG_TRNSLATION_OFFSET)
		first = ((uint64_t)be32toh(umr->first_segment_high) << 16 |
			 be16toh(umr->first_segment)) *
			WORDS_OF_SEGMENT;
	if ((umr->flags & MLX5_WQE_UMR_CTRL_FLAG_INLINE) || list.length < count * sizeof(uint64_t))
		return IBV_WC_LOC_QP_OP_ERR;
	if (first + count > translation->capacity)
		return IBV_WC_MW_BIND_ERR;
	return list_key && !list_key->layout &&
			       bf_nic_key_move(&access, list.key, list.address,
					       translation->list + first, count * sizeof(uint64_t),
					       NIC_FROM_MEMORY)
		       ? IBV_WC_SUCCESS
		       : IBV_WC_LOC_PROT_ERR;
}

enum ibv_wc_status bf_mlx5_change_region(struct nic_qp *qp, const struct nic_send *send)
{
	struct nic_key *key = bf_nic_by_number(qp->object.device, NIC_KEY, send->immediate >> 8);
	enum ibv_wc_status status;
	struct umr umr = { 0 };

	if (send->device_opcode != MLX5_OPCODE_UMR)
		return IBV_WC_LOC_QP_OP_ERR;
	memcpy(&umr, send->bytes, BF_MIN(send->byte_count, sizeof(umr)));
	if (!key || !((const struct mlx5_translation *)bf_pci_data(key))->list ||
	    (umr.flags & (key->is_valid ? MUST_BE_FREE : MUST_BE_IN_USE)))
		return IBV_WC_MW_BIND_ERR;
	status = load_entries(qp, key, &umr);
	if (status)
		return status;
	if (apply(key, umr.context, be64toh(umr.mask)) && bf_mlx5_translate(key))
		return IBV_WC_SUCCESS;
	key->is_valid = false;
	return IBV_WC_MW_BIND_ERR;
}
