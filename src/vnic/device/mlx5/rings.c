#include "src/vnic/device/mlx5/rings.h"

#include "src/vnic/device/mlx5/wqe.h"
#include "src/vnic/device/mlx5/wqe_checks.h"
#include "src/vnic/device/qp.h"

#define SEGMENT_COUNT_MASK 0x7f
#define MAX_SHARED_RECEIVE_WQE (NIC_MAX_SGE * MLX5_SEGMENT)

static const uint8_t guard[MLX5_GUARD_SIZE] = { [0 ... MLX5_GUARD_SIZE - 1] = 0xa5 };

static bool ring_is_legal(uint64_t ring, uint32_t size, uint32_t stride, uint32_t max_stride)
{
	return !size || (size <= BF_BIT(MLX5_LOG_MAX_QUEUE) && stride && stride <= max_stride &&
			 stride % MLX5_SEGMENT == 0 && bf_nic_ring_is_legal(ring, size, stride));
}

static uint64_t padding(const struct mlx5_rings *rings)
{
	return rings->send_ring + rings->send_blocks * MLX5_SEND_WQE_BB;
}

bool bf_mlx5_start_qp(struct nic_qp *qp, const struct mlx5_rings *rings)
{
	if (!ring_is_legal(rings->send_ring, rings->send_blocks, MLX5_SEND_WQE_BB,
			   MLX5_SEND_WQE_BB) ||
	    !ring_is_legal(rings->receive_ring, rings->receive_depth, rings->receive_stride,
			   MLX5_MAX_RECEIVE_WQE) ||
	    (rings->is_padded && !bf_nic.bus->write(padding(rings), guard, sizeof(guard))))
		return false;
	((struct mlx5_qp *)qp->object.data)->rings = *rings;
	return true;
}

bool bf_mlx5_start_srq(struct nic_srq *srq, uint64_t ring, uint64_t record, uint32_t size,
		       uint32_t stride)
{
	if (!size || !ring_is_legal(ring, size, stride, MAX_SHARED_RECEIVE_WQE))
		return false;
	srq->max_wr = size - 1;
	*(struct mlx5_srq *)srq->object.data =
		(struct mlx5_srq){ .ring = ring, .record = record, .stride = stride };
	return true;
}

/* How far a counter in the QP's doorbell record is ahead of what has been taken. */
static uint16_t waiting_in(struct nic_qp *qp, unsigned counter, uint16_t taken)
{
	const struct mlx5_qp *mlx5 = qp->object.data;

	return bf_mlx5_read_record(&qp->object, mlx5->rings.record + counter * sizeof(uint32_t),
				   taken) -
	       taken;
}

static void check_padding(struct nic_qp *qp)
{
	struct mlx5_qp *mlx5 = qp->object.data;
	uint8_t found[sizeof(guard)];

	if (!bf_nic.bus->read(padding(&mlx5->rings), found, sizeof(found)) ||
	    !memcmp(found, guard, sizeof(guard)))
		return;
	MLX5_COMPLAIN(qp, "ring.padding",
		      "bytes past the end of the ring of %u blocks were written",
		      mlx5->rings.send_blocks);
	mlx5->rings.is_padded = false;
}

/* Only a QP in SQD may have its WQEs rewritten. */
static void check_snapshot(struct nic_qp *qp)
{
	struct mlx5_qp *mlx5 = qp->object.data;
	uint16_t waiting = waiting_in(qp, MLX5_SND_DBR, mlx5->run.sent);
	uint8_t block[MLX5_SEND_WQE_BB];

	if (mlx5->run.has_snapshot &&
	    (uint16_t)(mlx5->run.snapshot_index - mlx5->run.sent) < waiting &&
	    bf_mlx5_read_block(qp, mlx5->run.snapshot_index, block) &&
	    memcmp(mlx5->run.snapshot, block, sizeof(block)) != 0)
		MLX5_COMPLAIN(qp, "wqe.rewritten", "block %u changed after it was posted",
			      mlx5->run.snapshot_index);
	mlx5->run.snapshot_index = mlx5->run.sent + waiting - 1;
	mlx5->run.has_snapshot =
		waiting && !mlx5->run.drains_on_error &&
		bf_mlx5_read_block(qp, mlx5->run.snapshot_index, mlx5->run.snapshot);
}

void bf_mlx5_check_rings(struct nic_qp *qp)
{
	const struct mlx5_qp *mlx5 = qp->object.data;

	if (mlx5->rings.is_padded)
		check_padding(qp);
	if (mlx5->rings.send_blocks && qp->state >= IBV_QPS_RTS)
		check_snapshot(qp);
}

static bool frame_is_sound(struct nic_qp *qp, const struct mlx5_wqe_ctrl_seg *control,
			   uint32_t segments, uint16_t waiting)
{
	const struct mlx5_qp *mlx5 = qp->object.data;
	uint16_t index = be32toh(control->opmod_idx_opcode) >> 8;
	uint32_t number = be32toh(control->qpn_ds) >> 8;

	if (waiting > mlx5->rings.send_blocks)
		MLX5_COMPLAIN(qp, "ring.overflow", "%u blocks wait in a send ring of %u", waiting,
			      mlx5->rings.send_blocks);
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

	if (mlx5->awaits_doorbells && !mlx5->run.is_rung && qp->state == IBV_QPS_RTS)
		return false;
	waiting = mlx5->rings.send_blocks ? waiting_in(qp, MLX5_SND_DBR, mlx5->run.sent) : 0;
	mlx5->run.is_rung = waiting;
	if (!waiting || !bf_mlx5_read_block(qp, mlx5->run.sent, wqe))
		return false;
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
			if (!bf_mlx5_read_block(qp, mlx5->run.sent + i, wqe + i * MLX5_SEND_WQE_BB))
				return false;
		bf_mlx5_check_control(qp, wqe, segments * MLX5_SEGMENT);
		bf_mlx5_decode(qp, wqe, segments * MLX5_SEGMENT, send);
	} else {
		send->opcode = NIC_OP_LOCAL;
		send->status = IBV_WC_LOC_QP_OP_ERR;
	}
	mlx5->run.sent += BF_MIN(BF_MAX(blocks, 1), waiting);
	return true;
}

static void decode_receive(const struct mlx5_wqe_data_seg *segments, uint32_t first, uint32_t size,
			   struct nic_receive *receive)
{
	for (uint32_t i = first;
	     i < size / MLX5_SEGMENT && segments[i].lkey != htobe32(MLX5_INVALID_LKEY); i++)
		receive->sge[receive->sge_count++] = bf_mlx5_sge(&segments[i]);
}

bool bf_mlx5_take_receive(struct nic_qp *qp, struct nic_receive *receive)
{
	struct mlx5_wqe_data_seg wqe[MLX5_MAX_RECEIVE_WQE / MLX5_SEGMENT];
	struct mlx5_qp *mlx5 = qp->object.data;
	const struct mlx5_rings *rings = &mlx5->rings;
	uint32_t offset = (mlx5->run.received & (rings->receive_depth - 1)) * rings->receive_stride;
	uint16_t waiting =
		rings->receive_depth ? waiting_in(qp, MLX5_RCV_DBR, mlx5->run.received) : 0;

	if (!waiting || !bf_nic_read_queue(&qp->object, rings->receive_ring + offset, wqe,
					   rings->receive_stride))
		return false;
	if (waiting > rings->receive_depth)
		MLX5_COMPLAIN(qp, "ring.overflow", "%u WQEs wait in a receive ring of %u", waiting,
			      rings->receive_depth);
	decode_receive(wqe, rings->has_wqe_signatures, rings->receive_stride, receive);
	if (rings->has_wqe_signatures)
		bf_mlx5_check_receive_signature(qp, wqe, receive->sge_count);
	receive->id = mlx5->run.received++;
	return true;
}

uint32_t bf_mlx5_shared_receives(struct nic_srq *srq)
{
	const struct mlx5_srq *mlx5 = srq->object.data;

	return (uint16_t)(bf_mlx5_read_record(&srq->object, mlx5->record, mlx5->taken) -
			  mlx5->taken);
}

bool bf_mlx5_take_shared_receive(struct nic_srq *srq, struct nic_receive *receive)
{
	struct mlx5_wqe_data_seg wqe[MAX_SHARED_RECEIVE_WQE / MLX5_SEGMENT];
	struct mlx5_srq *mlx5 = srq->object.data;
	uint32_t waiting = bf_mlx5_shared_receives(srq);
	struct mlx5_wqe_srq_next_seg link;

	if (waiting > srq->max_wr)
		bf_nic_complain("ring.overflow", 0, "%u WQEs wait in an SRQ that holds %u", waiting,
				srq->max_wr);
	if (!waiting || !bf_nic_read_queue(&srq->object, mlx5->ring + mlx5->next * mlx5->stride,
					   wqe, mlx5->stride))
		return false;
	memcpy(&link, wqe, sizeof(link));
	decode_receive(wqe, 1, mlx5->stride, receive);
	receive->id = mlx5->next;
	if (be16toh(link.next_wqe_index) > srq->max_wr)
		bf_nic_complain("srq.link", 0, "WQE %u of an SRQ of %u leads to WQE %u", mlx5->next,
				srq->max_wr + 1, be16toh(link.next_wqe_index));
	mlx5->next = be16toh(link.next_wqe_index) & srq->max_wr;
	mlx5->taken++;
	return true;
}
