#include "src/vnic/pci/mlx5/write_combining.h"

#include "src/vnic/device/mlx5/queue_memory.h"

#define SQC(offset) (0x100 + (offset))
#define SQC_CQ SQC(0x48), 24
#define SQC_UAR SQC(0x1e8), 24

/* To the device it is a UD QP with no PD and no rings. */
enum mlx5_status bf_mlx5_command_create_bare_queue(struct mlx5_command *command)
{
	struct nic_qp *qp;

	if (bf_mlx5_get(command, IN_CONTEXT))
		return MLX5_BAD_OPERATION;
	qp = bf_nic_object_new(command->device, NIC_QP);
	if (!qp)
		return MLX5_LIMIT_EXCEEDED;
	command->object = &qp->object;
	qp->transport = NIC_UD;
	qp->send_cq = bf_mlx5_take_object(command, NIC_CQ, bf_mlx5_get(command, SQC_CQ));
	((struct mlx5_qp *)qp->object.data)->ringing_uar = bf_mlx5_get(command, SQC_UAR);
	bf_mlx5_set(command, OUT_NUMBER, qp->object.number);
	return qp->send_cq ? MLX5_OK : MLX5_BAD_RESOURCE;
}

void bf_mlx5_run_copy(struct nic_qp *qp, const struct mlx5_wqe_ctrl_seg *control)
{
	struct nic_completion completion = {
		.opcode = NIC_OP_LOCAL,
		.device_opcode = MLX5_OPCODE_NOP,
		.id = (uint16_t)(be32toh(control->opmod_idx_opcode) >> 8),
	};

	if (qp->transport == NIC_UD && !qp->pd && (control->fm_ce_se & MLX5_WQE_CTRL_CQ_UPDATE))
		bf_nic_complete(qp, qp->send_cq, &completion);
}
