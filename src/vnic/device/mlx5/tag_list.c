#include "src/vnic/device/mlx5/tag_list.h"

#include "src/vnic/device/mlx5/wqe.h"
#include "src/vnic/device/tags.h"

#define OPCODE_SHIFT 4
#define HAS_COUNT 0x40
#define WANTS_CQE 0x80

struct list_wqe {
	struct mlx5_wqe_ctrl_seg control;
	struct mlx5_wqe_tm_seg list;
	struct mlx5_wqe_data_seg buffer; /* only to add a tag */
};

static bool decode(const struct nic_send *send, struct nic_tag_operation *operation)
{
	static const enum nic_match kinds[] = { NIC_MATCH_SYNC, NIC_MATCH_ADD, NIC_MATCH_REMOVE };
	struct list_wqe wqe = { 0 };
	unsigned opcode;

	memcpy(&wqe, send->bytes, BF_MIN(send->byte_count, sizeof(wqe)));
	opcode = wqe.list.opcode >> OPCODE_SHIFT;
	if (opcode >= BF_COUNT(kinds) || wqe.list.opcode != opcode << OPCODE_SHIFT ||
	    (wqe.list.flags & ~(HAS_COUNT | WANTS_CQE)))
		return false;
	*operation = (struct nic_tag_operation){
		.kind = kinds[opcode],
		.is_signaled = wqe.list.flags & WANTS_CQE,
		.reports_count = wqe.list.flags & HAS_COUNT,
		.count = be16toh(wqe.list.sw_cnt),
		.index = be16toh(wqe.list.index),
		.tag = be64toh(wqe.list.append_tag),
		.mask = be64toh(wqe.list.append_mask),
	};
	if (operation->kind != NIC_MATCH_ADD)
		return send->byte_count == offsetof(struct list_wqe, buffer);
	if (wqe.buffer.lkey != htobe32(MLX5_INVALID_LKEY))
		operation->buffer = bf_mlx5_sge(&wqe.buffer);
	return send->byte_count == sizeof(wqe);
}

enum ibv_wc_status bf_mlx5_change_tags(struct nic_qp *qp, const struct nic_send *send)
{
	struct nic_tag_operation operation;

	if (!qp->srq || !qp->srq->tags)
		return IBV_WC_LOC_QP_OP_ERR;
	if (!decode(send, &operation))
		MLX5_COMPLAIN(qp, "tags.operation",
			      "the list operation at block %u has a wrong opcode, flag or size",
			      (unsigned)send->id);
	else if (!bf_nic_change_tags(qp, &operation))
		MLX5_COMPLAIN(qp, "tags.index",
			      "the tag at block %u takes a place in use, or leads to place %u",
			      (unsigned)send->id, operation.index);
	else
		return IBV_WC_SUCCESS;
	return IBV_WC_LOC_QP_OP_ERR;
}
