#include "src/vnic/pci/mlx5/dc_targets.h"

#include "src/vnic/device/mlx5/cq.h"
#include "src/vnic/device/mlx5/qp_context.h"
#include "src/vnic/device/mlx5/queue_memory.h"
#include "src/vnic/device/qp.h"
#include "src/vnic/pci/mlx5/event_queues.h"

#define DCTC(offset) (0x80 + (offset))
#define DCTC_USER_INDEX DCTC(0x28), 24
#define DCTC_CQ DCTC(0x48), 24
#define DCTC_RIGHTS DCTC(0x6c), 3
#define DCTC_SCATTER DCTC(0x88), 8
#define DCTC_RNR_TIMER DCTC(0x93), 5
#define DCTC_DATA_IN_ORDER DCTC(0x1d), 1
#define DCTC_SRQ DCTC(0xa8), 24
#define DCTC_PD DCTC(0xc8), 24
#define DCTC_TRAFFIC_CLASS DCTC(0xe0), 8
#define DCTC_FLOW_LABEL DCTC(0xec), 20
#define DCTC_KEY DCTC(0x100), 64
#define DCTC_MTU DCTC(0x145), 3
#define DCTC_PORT DCTC(0x148), 8
#define DCTC_PKEY_INDEX DCTC(0x150), 16
#define DCTC_GID_INDEX DCTC(0x168), 8
#define DCTC_HOP_LIMIT DCTC(0x178), 8
#define DCTC_ECE DCTC(0x1e0), 32

static struct ib_uverbs_modify_qp attributes_of(const struct mlx5_command *command)
{
	return (struct ib_uverbs_modify_qp){
		.qp_access_flags = bf_mlx5_remote_rights(bf_mlx5_get(command, DCTC_RIGHTS)),
		.min_rnr_timer = bf_mlx5_get(command, DCTC_RNR_TIMER),
		.path_mtu = bf_mlx5_get(command, DCTC_MTU),
		.port_num = bf_mlx5_get(command, DCTC_PORT),
		.pkey_index = bf_mlx5_get(command, DCTC_PKEY_INDEX),
		.dest = { .traffic_class = bf_mlx5_get(command, DCTC_TRAFFIC_CLASS),
			  .flow_label = bf_mlx5_get(command, DCTC_FLOW_LABEL),
			  .sgid_index = bf_mlx5_get(command, DCTC_GID_INDEX),
			  .hop_limit = bf_mlx5_get(command, DCTC_HOP_LIMIT) },
	};
}

enum mlx5_status bf_mlx5_command_create_target(struct mlx5_command *command)
{
	struct ib_uverbs_modify_qp attributes = attributes_of(command);
	struct mlx5_qp *mlx5;
	struct nic_qp *qp;

	if (attributes.port_num != 1 || attributes.path_mtu < IBV_MTU_256 ||
	    attributes.path_mtu > IBV_MTU_4096 ||
	    attributes.pkey_index >= command->device->port.pkey_tbl_len)
		return MLX5_BAD_PARAMETER;
	qp = bf_nic_object_new(command->device, NIC_QP);
	if (!qp)
		return MLX5_LIMIT_EXCEEDED;
	command->object = &qp->object;
	qp->transport = NIC_DC_TARGET;
	qp->pd = bf_mlx5_take_object(command, NIC_PD, bf_mlx5_get(command, DCTC_PD));
	qp->receive_cq = bf_mlx5_take_object(command, NIC_CQ, bf_mlx5_get(command, DCTC_CQ));
	qp->srq = bf_mlx5_take_object(command, NIC_SRQ, bf_mlx5_get(command, DCTC_SRQ));
	if (!qp->pd || !qp->receive_cq || !qp->srq)
		return MLX5_BAD_RESOURCE;
	qp->attributes = attributes;
	qp->dc_key = bf_mlx5_get(command, DCTC_KEY);
	bf_mlx5_scatter_receives(qp, bf_mlx5_scatter_limit(bf_mlx5_get(command, DCTC_SCATTER)));
	bf_nic_qp_move(qp, IBV_QPS_RTR);
	mlx5 = qp->object.data;
	mlx5->user_index = bf_mlx5_get(command, DCTC_USER_INDEX);
	bf_mlx5_set(command, OUT_ECE, bf_mlx5_get(command, DCTC_ECE) & MLX5_CONNECTION_OPTIONS);
	bf_mlx5_set(command, OUT_NUMBER, qp->object.number);
	return MLX5_OK;
}

enum mlx5_status bf_mlx5_command_query_target(struct mlx5_command *command)
{
	const struct nic_qp *qp = (const struct nic_qp *)command->object;
	const struct ib_uverbs_modify_qp *stored = &qp->attributes;

	if (qp->transport != NIC_DC_TARGET)
		return MLX5_BAD_RESOURCE;
	bf_mlx5_set(command, DCTC_DATA_IN_ORDER, true);
	bf_mlx5_set(command, DCTC_RIGHTS, bf_mlx5_bits_of_rights(stored->qp_access_flags));
	bf_mlx5_set(command, DCTC_RNR_TIMER, stored->min_rnr_timer);
	bf_mlx5_set(command, DCTC_MTU, stored->path_mtu);
	bf_mlx5_set(command, DCTC_PORT, stored->port_num);
	bf_mlx5_set(command, DCTC_PKEY_INDEX, stored->pkey_index);
	bf_mlx5_set(command, DCTC_TRAFFIC_CLASS, stored->dest.traffic_class);
	bf_mlx5_set(command, DCTC_FLOW_LABEL, stored->dest.flow_label);
	bf_mlx5_set(command, DCTC_GID_INDEX, stored->dest.sgid_index);
	bf_mlx5_set(command, DCTC_HOP_LIMIT, stored->dest.hop_limit);
	return MLX5_OK;
}

/* It takes no more packets, and the driver destroys it after the event. */
enum mlx5_status bf_mlx5_command_drain_target(struct mlx5_command *command)
{
	if (((const struct nic_qp *)command->object)->transport != NIC_DC_TARGET)
		return MLX5_BAD_RESOURCE;
	command->object->is_suspended = true;
	bf_mlx5_publish(bf_mlx5_object_event(command->object, MLX5_EVENT_TARGET_DRAINED));
	return MLX5_OK;
}
