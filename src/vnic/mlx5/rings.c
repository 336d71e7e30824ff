/* Takes WQEs from mlx5's send, receive and shared receive rings, as their doorbell records say. */
#include "src/vnic/mlx5/mlx5.h"

#define GUARD_SIZE 64
#define GUARD_BYTE 0xa5
#define SEGMENT_COUNT_MASK 0x7f

static uint16_t doorbell(const uint32_t *record, unsigned index)
{
	return be32toh(bf_nic_load(&record[index]));
}

static uint8_t *send_block(const struct mlx5_qp *mlx5, uint32_t index)
{
	return mlx5->send_ring + (index & (mlx5->send_blocks - 1)) * MLX5_SEND_WQE_BB;
}

static uint8_t *padding(const struct mlx5_qp *mlx5)
{
	return mlx5->send_ring + mlx5->send_blocks * MLX5_SEND_WQE_BB;
}

/*
 * The library pads its rings, where AddressSanitizer cannot see an overrun: to a whole page,
 * unless the program brings an allocator of its own, as only somebody else's may.
 */
void bf_mlx5_guard_padding(struct nic_qp *qp)
{
	struct mlx5_qp *mlx5 = qp->object.data;
	size_t size = padding(mlx5) - mlx5->receive_ring;

	mlx5->is_padded = !bf_nic.free_running &&
			  size + GUARD_SIZE <= bf_nic_round_up(size, bf_nic.page_size);
	if (mlx5->is_padded)
		memset(padding(mlx5), GUARD_BYTE, GUARD_SIZE);
}

static void check_padding(struct nic_qp *qp)
{
	static const uint8_t guard[GUARD_SIZE] = { [0 ... GUARD_SIZE - 1] = GUARD_BYTE };
	struct mlx5_qp *mlx5 = qp->object.data;

	if (!memcmp(padding(mlx5), guard, GUARD_SIZE))
		return;
	MLX5_COMPLAIN(qp, "ring.padding",
		      "bytes past the end of the ring of %u blocks were written",
		      mlx5->send_blocks);
	mlx5->is_padded = false;
}

/* Only a QP in SQD may have its WQEs rewritten. */
static void check_witness(struct nic_qp *qp, uint16_t posted)
{
	struct mlx5_qp *mlx5 = qp->object.data;
	uint16_t waiting = posted - mlx5->run.sent;

	if (mlx5->run.has_witness && (uint16_t)(mlx5->run.witnessed - mlx5->run.sent) < waiting &&
	    memcmp(mlx5->run.witness, send_block(mlx5, mlx5->run.witnessed), MLX5_SEND_WQE_BB) != 0)
		MLX5_COMPLAIN(qp, "wqe.rewritten", "block %u changed after it was posted",
			      mlx5->run.witnessed);
	mlx5->run.has_witness = waiting && !mlx5->run.drains_on_error;
	if (!mlx5->run.has_witness)
		return;
	mlx5->run.witnessed = posted - 1;
	bf_nic_dma(mlx5->run.witness, send_block(mlx5, mlx5->run.witnessed), MLX5_SEND_WQE_BB);
}

void bf_mlx5_observe(struct nic_qp *qp)
{
	const struct mlx5_qp *mlx5 = qp->object.data;

	if (mlx5->is_padded)
		check_padding(qp);
	if (mlx5->send_blocks && qp->state >= IBV_QPS_RTS)
		check_witness(qp, doorbell(mlx5->record, MLX5_SND_DBR));
}

void bf_mlx5_reset(struct nic_qp *qp)
{
	struct mlx5_qp *mlx5 = qp->object.data;

	memset(&mlx5->run, 0, sizeof(mlx5->run));
}

static bool frame_is_sound(struct nic_qp *qp, const struct mlx5_wqe_ctrl_seg *control,
			   uint32_t segments, uint16_t waiting)
{
	const struct mlx5_qp *mlx5 = qp->object.data;
	uint16_t index = be32toh(control->opmod_idx_opcode) >> 8;
	uint32_t number = be32toh(control->qpn_ds) >> 8;

	if (waiting > mlx5->send_blocks)
		MLX5_COMPLAIN(qp, "ring.overflow", "%u blocks wait in a send ring of %u", waiting,
			      mlx5->send_blocks);
	else if (index != mlx5->run.sent)
		MLX5_COMPLAIN(qp, "wqe.index", "the WQE at block %u says %u", mlx5->run.sent,
			      index);
	else if (number != qp->object.number)
		MLX5_COMPLAIN(qp, "wqe.qpn", "the WQE at block %u is for QP %u", index, number);
	else if (!segments || segments * MLX5_SEGMENT > MLX5_MAX_SEND_WQE ||
		 segments * MLX5_SEGMENT > waiting * (uint32_t)MLX5_SEND_WQE_BB)
		MLX5_COMPLAIN(qp, "wqe.size", "the WQE at block %u has %u segments, in %u blocks",
			      index, segments, waiting);
	else
		return true;
	return false;
}

bool bf_mlx5_take_send(struct nic_qp *qp, struct nic_send *send)
{
	_Alignas(MLX5_SEGMENT) uint8_t wqe[MLX5_MAX_SEND_WQE];
	const struct mlx5_wqe_ctrl_seg *control = (const void *)wqe;
	struct mlx5_qp *mlx5 = qp->object.data;
	uint32_t segments, blocks;
	uint16_t waiting;

	waiting = mlx5->send_blocks ? doorbell(mlx5->record, MLX5_SND_DBR) - mlx5->run.sent : 0;
	if (!waiting)
		return false;
	bf_nic_dma(wqe, send_block(mlx5, mlx5->run.sent), MLX5_SEND_WQE_BB);
	if (mlx5->run.met_signature_error && qp->state == IBV_QPS_RTS &&
	    (control->fm_ce_se & MLX5_WQE_CTRL_FENCE)) {
		mlx5->run.met_signature_error = false;
		bf_nic_qp_drain(qp);
		return false;
	}
	segments = be32toh(control->qpn_ds) & SEGMENT_COUNT_MASK;
	blocks = (segments * MLX5_SEGMENT + MLX5_SEND_WQE_BB - 1) / MLX5_SEND_WQE_BB;
	send->id = mlx5->run.sent;
	send->device_opcode = be32toh(control->opmod_idx_opcode) & 0xff;
	if (frame_is_sound(qp, control, segments, waiting)) {
		for (uint32_t i = 1; i < blocks; i++)
			bf_nic_dma(wqe + i * MLX5_SEND_WQE_BB, send_block(mlx5, mlx5->run.sent + i),
				   MLX5_SEND_WQE_BB);
		bf_mlx5_decode(qp, wqe, segments * MLX5_SEGMENT, send);
	} else {
		send->opcode = NIC_OP_LOCAL;
		send->status = IBV_WC_LOC_QP_OP_ERR;
		send->fault = NIC_FAULT_MALFORMED;
	}
	mlx5->run.sent += BF_MIN(BF_MAX(blocks, 1), waiting);
	return true;
}

static void decode_receive(const uint8_t *segments, uint32_t size, struct nic_receive *receive)
{
	for (uint32_t offset = 0; offset < size; offset += MLX5_SEGMENT) {
		struct mlx5_wqe_data_seg segment;

		bf_nic_dma(&segment, segments + offset, sizeof(segment));
		if (segment.lkey == htobe32(MLX5_INVALID_LKEY))
			break;
		receive->sge[receive->sge_count++] = bf_mlx5_sge(&segment);
	}
}

bool bf_mlx5_take_receive(struct nic_qp *qp, struct nic_receive *receive)
{
	struct mlx5_qp *mlx5 = qp->object.data;
	uint32_t skipped = mlx5->has_wqe_signatures ? MLX5_SEGMENT : 0;
	uint32_t index = mlx5->run.received & (mlx5->receive_depth - 1);
	uint16_t waiting = 0;

	if (mlx5->receive_depth)
		waiting = doorbell(mlx5->record, MLX5_RCV_DBR) - mlx5->run.received;
	if (!waiting)
		return false;
	if (waiting > mlx5->receive_depth)
		MLX5_COMPLAIN(qp, "ring.overflow", "%u WQEs wait in a receive ring of %u", waiting,
			      mlx5->receive_depth);
	receive->id = mlx5->run.received++;
	decode_receive(mlx5->receive_ring + index * mlx5->receive_stride + skipped,
		       mlx5->receive_stride - skipped, receive);
	return true;
}

uint32_t bf_mlx5_shared_receives(struct nic_srq *srq)
{
	const struct mlx5_srq *mlx5 = srq->object.data;

	return (uint16_t)(doorbell(mlx5->record, 0) - mlx5->taken);
}

bool bf_mlx5_take_shared_receive(struct nic_srq *srq, struct nic_receive *receive)
{
	struct mlx5_srq *mlx5 = srq->object.data;
	const uint8_t *wqe = mlx5->ring + mlx5->next * mlx5->stride;
	struct mlx5_wqe_srq_next_seg link;

	if (!bf_mlx5_shared_receives(srq))
		return false;
	bf_nic_dma(&link, wqe, sizeof(link));
	decode_receive(wqe + sizeof(link), mlx5->stride - sizeof(link), receive);
	receive->id = mlx5->next;
	if (be16toh(link.next_wqe_index) > srq->max_wr)
		bf_nic_complain("srq.link", 0, "WQE %u of an SRQ of %u leads to WQE %u", mlx5->next,
				srq->max_wr + 1, be16toh(link.next_wqe_index));
	mlx5->next = be16toh(link.next_wqe_index) & srq->max_wr;
	mlx5->taken++;
	return true;
}
