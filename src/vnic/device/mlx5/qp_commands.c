#include "src/vnic/device/mlx5/qp_commands.h"

#include "src/vnic/device/mlx5/attribute_commands.h"
#include "src/vnic/device/mlx5/cq.h"
#include "src/vnic/device/mlx5/qp_context.h"
#include "src/vnic/device/mlx5/queue_memory.h"
#include "src/vnic/device/mlx5/rings.h"

enum {
	RQ_OWN,
	RQ_SHARED,
	RQ_NONE = 3
};

enum service {
	SERVICE_RC,
	SERVICE_UC,
	SERVICE_UD, /* the last that DevX has */
	SERVICE_XRC,
	SERVICE_DC_SEND = 0x5,
	SERVICE_QP0 = 0x7,
	SERVICE_QP1 = 0x8,
	SERVICE_UMR = 0xc,
};

/* NIC_TRANSPORT_COUNT if the command may not ask for it. */
static enum nic_transport transport_of(const struct mlx5_command *command)
{
	enum service service = bf_mlx5_get(command, QPC_SERVICE);

	if (service > SERVICE_UD && !bf_mlx5_is_of_driver(command, QP_HAS_UMEM))
		return NIC_TRANSPORT_COUNT;
	switch (service) {
	case SERVICE_RC:
	case SERVICE_UMR:
		return NIC_RC;
	case SERVICE_UC:
		return NIC_UC;
	case SERVICE_UD:
	case SERVICE_QP0:
	case SERVICE_QP1:
		return NIC_UD;
	case SERVICE_XRC:
		return bf_mlx5_get(command, QPC_NO_SQ) ? NIC_XRC_TARGET : NIC_XRC_SEND;
	case SERVICE_DC_SEND:
		return NIC_DC_SEND;
	default:
		return NIC_TRANSPORT_COUNT;
	}
}

/* Where a QP has no use for a PD, a CQ or an SRQ, the driver names one of its own. */
static bool take_parts(struct mlx5_command *command, struct nic_qp *qp)
{
	struct mlx5_qp *mlx5 = qp->object.data;
	const struct nic_xrcd *xrcd;

	if (qp->transport == NIC_XRC_TARGET) {
		xrcd = bf_mlx5_take_object(command, NIC_XRCD, bf_mlx5_get(command, QPC_XRCD));
		qp->domain = xrcd ? xrcd->domain : 0;
		return xrcd;
	}
	if (bf_mlx5_get(command, QPC_SERVICE) == SERVICE_UMR)
		mlx5->execute = command->card->change_region;
	else
		qp->pd = bf_mlx5_take_object(command, NIC_PD, bf_mlx5_get(command, QPC_PD));
	qp->send_cq = bf_mlx5_take_object(command, NIC_CQ, bf_mlx5_get(command, QPC_SEND_CQ));
	qp->receive_cq = bf_mlx5_take_object(command, NIC_CQ, bf_mlx5_get(command, QPC_RECEIVE_CQ));
	if (bf_mlx5_get(command, QPC_RQ_KIND) == RQ_SHARED && qp->transport != NIC_XRC_SEND &&
	    qp->transport != NIC_DC_SEND) {
		qp->srq = bf_mlx5_take_object(command, NIC_SRQ, bf_mlx5_get(command, QPC_SRQ));
		if (!qp->srq)
			return false;
	}
	return (qp->pd || mlx5->execute) && qp->send_cq && qp->receive_cq &&
	       bf_mlx5_other(qp->object.device, MLX5_ROLE_UAR, bf_mlx5_get(command, QPC_UAR));
}

static bool take_memory(struct mlx5_command *command, struct mlx5_rings *rings, uint64_t size)
{
	rings->record = bf_mlx5_get(command, QPC_RECORD);
	if (!bf_mlx5_is_of_driver(command, QP_HAS_UMEM)) {
		rings->receive_ring = bf_mlx5_take_umem(command, bf_mlx5_get(command, QP_RING_UMEM),
							bf_mlx5_get(command, QP_RING_OFFSET), size,
							MLX5_SEND_WQE_BB);
		rings->record =
			bf_mlx5_take_umem(command, bf_mlx5_get(command, QPC_RECORD_UMEM),
					  rings->record, MLX5_RECORD_SIZE, MLX5_RECORD_SIZE);
		return rings->receive_ring && rings->record;
	}
	rings->has_wqe_signatures = bf_mlx5_get(command, QPC_WQE_SIGNATURES);
	if (!size)
		return true;
	rings->receive_ring =
		bf_mlx5_take_pages(command, MLX5_PAGE_LIST, bf_mlx5_get(command, QPC_LOG_PAGE),
				   bf_mlx5_get(command, QPC_PAGE_OFFSET), size);
	return rings->receive_ring;
}

static bool take_rings(struct mlx5_command *command, struct nic_qp *qp)
{
	struct mlx5_rings rings = { 0 };
	size_t receive_size;

	if (bf_mlx5_get(command, QPC_RQ_KIND) == RQ_OWN && qp->transport != NIC_XRC_TARGET) {
		rings.receive_depth = BF_BIT(bf_mlx5_get(command, QPC_LOG_RQ_SIZE));
		rings.receive_stride = MLX5_SEGMENT << bf_mlx5_get(command, QPC_LOG_RQ_STRIDE);
	}
	if (!bf_mlx5_get(command, QPC_NO_SQ))
		rings.send_blocks = BF_BIT(bf_mlx5_get(command, QPC_LOG_SQ_SIZE));
	receive_size =
		bf_nic_round_up(rings.receive_depth * rings.receive_stride, MLX5_SEND_WQE_BB);
	if (!take_memory(command, &rings, receive_size + rings.send_blocks * MLX5_SEND_WQE_BB))
		return false;
	rings.send_ring = rings.receive_ring + receive_size;
	return bf_mlx5_start_qp(qp, &rings);
}

/* What only the driver's QPs have. */
static bool take_options(struct mlx5_command *command, struct nic_qp *qp)
{
	uint64_t log_failed = bf_mlx5_get(command, QPC_LOG_FAILED_STREAMS);
	struct mlx5_qp *mlx5 = qp->object.data;

	if (bf_mlx5_get(command, QPC_LOG_STREAMS) > MLX5_LOG_MAX_STREAMS ||
	    log_failed > NIC_LOG_MAX_FAILED_STREAMS ||
	    (qp->srq && qp->srq->tags && qp->transport != NIC_RC))
		return false;
	if (qp->transport == NIC_DC_SEND)
		qp->streams.limit = BF_BIT(log_failed);
	if (qp->transport == NIC_RC || qp->transport == NIC_UC)
		bf_mlx5_scatter_receives(
			qp, bf_mlx5_scatter_limit(bf_mlx5_get(command, QPC_RECEIVE_SCATTER)));
	qp->blocks_loopback = bf_mlx5_get(command, QPC_BLOCK_LOOPBACK);
	mlx5->response_scatter = bf_mlx5_scatter_limit(bf_mlx5_get(command, QPC_RESPONSE_SCATTER));
	mlx5->connection_options = bf_mlx5_get(command, QP_ECE) ? MLX5_CONNECTION_OPTIONS : 0;
	bf_mlx5_set(command, OUT_ECE, mlx5->connection_options);
	return true;
}

enum mlx5_status bf_mlx5_command_create_qp(struct mlx5_command *command)
{
	enum nic_transport transport = transport_of(command);
	uint64_t rq_kind = bf_mlx5_get(command, QPC_RQ_KIND);
	struct mlx5_qp *mlx5;
	struct nic_qp *qp;

	if (transport == NIC_TRANSPORT_COUNT || bf_mlx5_get(command, QPC_DOORBELL_MODE) ||
	    (rq_kind != RQ_OWN && rq_kind != RQ_SHARED && rq_kind != RQ_NONE))
		return MLX5_BAD_PARAMETER;
	qp = bf_nic_object_new(command->device, NIC_QP);
	if (!qp)
		return MLX5_LIMIT_EXCEEDED;
	command->object = &qp->object;
	qp->transport = transport;
	if (!take_parts(command, qp))
		return MLX5_BAD_RESOURCE;
	mlx5 = qp->object.data;
	mlx5->is_filled_by_hand = !bf_mlx5_is_of_driver(command, QP_HAS_UMEM);
	mlx5->user_index = bf_mlx5_get(command, QPC_USER_INDEX);
	mlx5->awaits_doorbells = command->card;
	mlx5->ringing_uar = bf_mlx5_get(command, QPC_UAR);
	qp->lacks_atomics = command->lacks & BF_VNIC_NO_ATOMICS;
	bf_mlx5_set(command, OUT_NUMBER, qp->object.number);
	if (!mlx5->is_filled_by_hand && !take_options(command, qp))
		return MLX5_BAD_PARAMETER;
	return take_rings(command, qp) ? MLX5_OK : MLX5_BAD_PARAMETER;
}

static void set_attributes(struct mlx5_command *command, const struct ib_uverbs_modify_qp *stored)
{
	bf_mlx5_set(command, QPC_MIGRATION, bf_mlx5_code_of_migration(stored->path_mig_state));
	bf_mlx5_set(command, QPC_MTU, stored->path_mtu);
	bf_mlx5_set(command, QPC_REMOTE_QP, stored->dest_qp_num);
	bf_mlx5_set(command, QPC_LOG_READS, bf_nic_order(stored->max_rd_atomic));
	bf_mlx5_set(command, QPC_RETRIES, stored->retry_cnt);
	bf_mlx5_set(command, QPC_RNR_RETRIES, stored->rnr_retry);
	bf_mlx5_set(command, QPC_SEND_PSN, stored->sq_psn);
	bf_mlx5_set(command, QPC_LOG_SERVED_READS, bf_nic_order(stored->max_dest_rd_atomic));
	bf_mlx5_set(command, QPC_RIGHTS, bf_mlx5_bits_of_rights(stored->qp_access_flags));
	bf_mlx5_set(command, QPC_RNR_TIMER, stored->min_rnr_timer);
	bf_mlx5_set(command, QPC_RECEIVE_PSN, stored->rq_psn);
	bf_mlx5_set(command, QPC_QKEY, stored->qkey);
	bf_mlx5_set_path(command, QPC_PATH, &stored->dest);
	bf_mlx5_set(command, PATH_PKEY_INDEX(QPC_PATH), stored->pkey_index);
	bf_mlx5_set(command, PATH_TIMEOUT(QPC_PATH), stored->timeout);
	bf_mlx5_set(command, PATH_PORT(QPC_PATH), stored->port_num);
	bf_mlx5_set_path(command, QPC_ALTERNATE_PATH, &stored->alt_dest);
	bf_mlx5_set(command, PATH_PKEY_INDEX(QPC_ALTERNATE_PATH), stored->alt_pkey_index);
	bf_mlx5_set(command, PATH_TIMEOUT(QPC_ALTERNATE_PATH), stored->alt_timeout);
	bf_mlx5_set(command, PATH_PORT(QPC_ALTERNATE_PATH), stored->alt_port_num);
}

enum mlx5_status bf_mlx5_command_query_qp(struct mlx5_command *command)
{
	static const uint8_t states[] = {
		[IBV_QPS_RESET] = 0, [IBV_QPS_INIT] = 1, [IBV_QPS_RTR] = 2, [IBV_QPS_RTS] = 3,
		[IBV_QPS_SQE] = 4,   [IBV_QPS_SQD] = 5,	 [IBV_QPS_ERR] = 6,
	};
	const struct nic_qp *qp = (const struct nic_qp *)command->object;
	const struct mlx5_qp *mlx5 = qp->object.data;

	bf_mlx5_set(command, QPC_STATE, states[qp->state]);
	/* The kernel spreads QPs over the ports as they leave RESET. */
	if (qp->state != IBV_QPS_RESET && !(command->lacks & BF_VNIC_NO_LAG))
		bf_mlx5_set(command, QPC_LAG_PORT,
			    mlx5->run.lag_port ?: 1 + qp->object.number % MLX5_LAG_PORTS);
	bf_mlx5_set(command, PATH_UDP_PORT(QPC_PATH), mlx5->run.udp_port);
	bf_mlx5_set(command, QPC_DRAIN_ON_ERROR, mlx5->run.drains_on_error);
	bf_mlx5_set(command, QPC_PD, qp->pd ? qp->pd->object.number : 0);
	bf_mlx5_set(command, QPC_DATA_IN_ORDER, true);
	bf_mlx5_set(command, QPC_USER_INDEX, mlx5->user_index);
	bf_mlx5_set(command, QPC_BLOCKS_TAKEN, mlx5->run.sent);
	bf_mlx5_set(command, QPC_RECEIVES_TAKEN, mlx5->run.received);
	set_attributes(command, &qp->attributes);
	return MLX5_OK;
}
