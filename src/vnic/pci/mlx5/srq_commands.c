#include "src/vnic/pci/mlx5/srq_commands.h"

#include "src/vnic/device/mlx5/queue_memory.h"
#include "src/vnic/device/mlx5/rings.h"
#include "src/vnic/device/mlx5/tag_list.h"
#include "src/vnic/device/tags.h"

/* Two kinds describe their ring alike, from the bit `wq` on. */
#define PLAIN_WQ 0x280
#define TAG_WQ 0x480
#define WQ_PAGE_OFFSET(wq) (wq) + 0x2b, 5
#define WQ_LIMIT(wq) (wq) + 0x30, 16
#define WQ_PD(wq) (wq) + 0x48, 24
#define WQ_RECORD(wq) (wq) + 0x80, 64
#define WQ_LOG_STRIDE(wq) (wq) + 0x10c, 4
#define WQ_LOG_PAGE(wq) (wq) + 0x113, 5
#define WQ_LOG_SIZE(wq) (wq) + 0x11b, 5
#define WQ_HAS_UMEM(wq) ((wq) + 0x121)
#define WQ_LIST(wq) ((wq) + 0x600)

#define XRC(offset) (0x80 + (offset))
#define XRC_LOG_SIZE XRC(0x04), 4
#define XRC_LOG_SEGMENTS XRC(0x25), 3
#define XRC_DOMAIN XRC(0x28), 24
#define XRC_PAGE_OFFSET XRC(0x40), 6
#define XRC_CQ XRC(0x48), 24
#define XRC_LOG_PAGE XRC(0x82), 6
#define XRC_USER_INDEX XRC(0x88), 24
#define XRC_PD XRC(0xc8), 24
#define XRC_RECORD XRC(0x140), 64
#define XRC_HAS_UMEM 0x2e0

#define TAG(offset) (0x80 + (offset))
#define TAG_TOPOLOGY TAG(0x14), 4
#define TAG_USER_INDEX TAG(0x28), 24
#define TAG_CQ TAG(0x48), 24
#define TAG_LOG_LIST_SIZE TAG(0x100), 4
#define TAG_MATCHING 1
#define IN_LIMIT 0x70, 16

struct ring {
	unsigned list;
	unsigned umem_bit;
	unsigned log_page;
	unsigned page_offset;
	uint32_t size;
	uint32_t stride;
	uint64_t record;
	uint32_t pd;
};

static struct ring ring_of(const struct mlx5_command *command, unsigned wq)
{
	return (struct ring){
		.list = WQ_LIST(wq),
		.umem_bit = WQ_HAS_UMEM(wq),
		.log_page = bf_mlx5_get(command, WQ_LOG_PAGE(wq)),
		.page_offset = bf_mlx5_get(command, WQ_PAGE_OFFSET(wq)),
		.size = BF_BIT(bf_mlx5_get(command, WQ_LOG_SIZE(wq))),
		.stride = BF_BIT(bf_mlx5_get(command, WQ_LOG_STRIDE(wq))),
		.record = bf_mlx5_get(command, WQ_RECORD(wq)),
		.pd = bf_mlx5_get(command, WQ_PD(wq)),
	};
}

/* DevX cannot make one here. */
static enum mlx5_status create(struct mlx5_command *command, struct ring ring)
{
	struct nic_srq *srq;
	uint64_t address;

	if (!bf_mlx5_is_of_driver(command, ring.umem_bit))
		return MLX5_BAD_OPERATION;
	srq = bf_nic_object_new(command->device, NIC_SRQ);
	if (!srq)
		return MLX5_LIMIT_EXCEEDED;
	command->object = &srq->object;
	srq->pd = bf_mlx5_take_object(command, NIC_PD, ring.pd);
	if (!srq->pd)
		return MLX5_BAD_RESOURCE;
	address = bf_mlx5_take_pages(command, ring.list, ring.log_page, ring.page_offset,
				     (uint64_t)ring.size * ring.stride);
	if (!address || !bf_mlx5_start_srq(srq, address, ring.record, ring.size, ring.stride))
		return MLX5_BAD_PARAMETER;
	bf_mlx5_set(command, OUT_NUMBER, srq->object.number);
	return MLX5_OK;
}

static bool take_cq(struct mlx5_command *command, uint32_t number, uint32_t user_index)
{
	struct nic_srq *srq = (struct nic_srq *)command->object;

	((struct mlx5_srq *)srq->object.data)->user_index = user_index;
	srq->cq = bf_mlx5_take_object(command, NIC_CQ, number);
	return srq->cq;
}

enum mlx5_status bf_mlx5_command_create_plain_srq(struct mlx5_command *command)
{
	return create(command, ring_of(command, PLAIN_WQ));
}

enum mlx5_status bf_mlx5_command_create_xrc_srq(struct mlx5_command *command)
{
	struct ring ring = {
		.list = MLX5_PAGE_LIST,
		.umem_bit = XRC_HAS_UMEM,
		.log_page = bf_mlx5_get(command, XRC_LOG_PAGE),
		.page_offset = bf_mlx5_get(command, XRC_PAGE_OFFSET),
		.size = BF_BIT(bf_mlx5_get(command, XRC_LOG_SIZE)),
		.stride = MLX5_SEGMENT << bf_mlx5_get(command, XRC_LOG_SEGMENTS),
		.record = bf_mlx5_get(command, XRC_RECORD),
		.pd = bf_mlx5_get(command, XRC_PD),
	};
	enum mlx5_status status = create(command, ring);
	struct nic_srq *srq = (struct nic_srq *)command->object;

	if (status)
		return status;
	srq->xrcd = bf_mlx5_take_object(command, NIC_XRCD, bf_mlx5_get(command, XRC_DOMAIN));
	return srq->xrcd && take_cq(command, bf_mlx5_get(command, XRC_CQ),
				    bf_mlx5_get(command, XRC_USER_INDEX))
		       ? MLX5_OK
		       : MLX5_BAD_RESOURCE;
}

enum mlx5_status bf_mlx5_command_create_tag_srq(struct mlx5_command *command)
{
	uint64_t log_size = bf_mlx5_get(command, TAG_LOG_LIST_SIZE);
	enum mlx5_status status;

	if (bf_mlx5_get(command, TAG_TOPOLOGY) != TAG_MATCHING || log_size > MLX5_LOG_TAGS)
		return MLX5_BAD_PARAMETER;
	status = create(command, ring_of(command, TAG_WQ));
	if (status)
		return status;
	if (!take_cq(command, bf_mlx5_get(command, TAG_CQ), bf_mlx5_get(command, TAG_USER_INDEX)))
		return MLX5_BAD_RESOURCE;
	return bf_nic_start_tags((struct nic_srq *)command->object, BF_BIT(log_size))
		       ? MLX5_OK
		       : MLX5_LIMIT_EXCEEDED;
}

enum mlx5_status bf_mlx5_command_query_tag_srq(struct mlx5_command *command)
{
	const struct nic_srq *srq = (const struct nic_srq *)command->object;

	if (!srq->tags)
		return MLX5_BAD_RESOURCE;
	bf_mlx5_set(command, WQ_LOG_SIZE(TAG_WQ), bf_nic_order(srq->max_wr + 1));
	bf_mlx5_set(command, WQ_PD(TAG_WQ), srq->pd->object.number);
	bf_mlx5_set(command, WQ_LIMIT(TAG_WQ), srq->limit);
	return MLX5_OK;
}

enum mlx5_status bf_mlx5_command_arm_tag_srq(struct mlx5_command *command)
{
	struct nic_srq *srq = (struct nic_srq *)command->object;

	if (!srq->tags)
		return MLX5_BAD_RESOURCE;
	if (bf_mlx5_get(command, IN_LIMIT) > srq->max_wr)
		return MLX5_BAD_PARAMETER;
	srq->limit = bf_mlx5_get(command, IN_LIMIT);
	return MLX5_OK;
}
