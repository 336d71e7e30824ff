/* The kernel's part in making and changing mlx5's queues. Their rings are the library's memory. */
#include "src/vnic/mlx5/mlx5.h"

#define SCATTER_FLAGS (MLX5_QP_FLAG_SCATTER_CQE | MLX5_QP_FLAG_ALLOW_SCATTER_CQE)
#define DC_FLAGS (MLX5_QP_FLAG_TYPE_DCT | MLX5_QP_FLAG_TYPE_DCI)
#define QP_FLAGS (MLX5_QP_FLAG_SIGNATURE | MLX5_QP_FLAG_UAR_PAGE_INDEX | SCATTER_FLAGS | DC_FLAGS)
#define CQ_FLAGS (MLX5_IB_CREATE_CQ_FLAGS_CQE_128B_PAD | MLX5_IB_CREATE_CQ_FLAGS_UAR_PAGE_INDEX)
#define MAX_RATE IBV_RATE_1200_GBPS

static void *pointer(uint64_t address)
{
	return (void *)(uintptr_t)address;
}

int bf_mlx5_create_cq(struct nic_call *call, struct nic_cq *cq)
{
	struct mlx5_ib_create_cq_resp response = { .cqn = cq->object.number };
	struct mlx5_ib_create_cq request;

	bf_nic_driver_input(call, &request, sizeof(request));
	if (cq->entries >= BF_BIT(MLX5_LOG_MAX_CQ_SIZE) || !request.buf_addr || !request.db_addr ||
	    (request.cqe_size != 64 && request.cqe_size != 128))
		return EINVAL;
	if (request.cqe_comp_en || (request.flags & ~CQ_FLAGS) ||
	    ((request.flags & MLX5_IB_CREATE_CQ_FLAGS_CQE_128B_PAD) && request.cqe_size != 128))
		return EOPNOTSUPP;
	if (!bf_mlx5_other(call->device, MLX5_ROLE_UAR, request.uar_page_index))
		return EINVAL;
	cq->entries = BF_BIT(bf_nic_order(cq->entries + 1)) - 1;
	bf_mlx5_start_cq(cq, request.buf_addr, request.db_addr, request.cqe_size);
	bf_nic_driver_output(call, &response, sizeof(response));
	return 0;
}

int bf_mlx5_create_srq(struct nic_call *call, struct nic_srq *srq)
{
	struct mlx5_ib_create_srq_resp response = { .srqn = srq->object.number };
	struct mlx5_srq *mlx5 = srq->object.data;
	struct mlx5_ib_create_srq request;

	bf_nic_driver_input(call, &request, sizeof(request));
	if (srq->max_wr >= BF_BIT(MLX5_LOG_MAX_QUEUE) ||
	    srq->max_sge > MLX5_MAX_RECEIVE_WQE / MLX5_SEGMENT || !request.buf_addr ||
	    !request.db_addr)
		return EINVAL;
	srq->max_wr = BF_BIT(bf_nic_order(srq->max_wr + 1)) - 1;
	srq->limit = 0;
	mlx5->ring = pointer(request.buf_addr);
	mlx5->record = pointer(request.db_addr);
	mlx5->stride = BF_BIT(bf_nic_order((BF_MAX(srq->max_sge, 1) + 1) * MLX5_SEGMENT));
	mlx5->user_index = request.uidx;
	bf_nic_driver_output(call, &response, sizeof(response));
	return 0;
}

int bf_mlx5_modify_srq(struct nic_call *call BF_UNUSED, struct nic_srq *srq,
		       const struct ib_uverbs_modify_srq *request)
{
	if (request->attr_mask & IBV_SRQ_MAX_WR)
		return EINVAL;
	return (request->attr_mask & IBV_SRQ_LIMIT) && request->srq_limit > srq->max_wr ? EINVAL
											: 0;
}

/* Half of a CQE can carry data. */
static uint32_t scatter_room(const struct nic_cq *cq)
{
	return ((const struct mlx5_cq *)cq->object.data)->entry_size / 2;
}

static void choose_scatter(struct nic_qp *qp, uint32_t flags)
{
	struct mlx5_qp *mlx5 = qp->object.data;

	if (!(flags & MLX5_QP_FLAG_SCATTER_CQE))
		return;
	if (qp->transport == NIC_RC || qp->transport == NIC_UC || qp->transport == NIC_DC_TARGET)
		qp->scatter_limit = scatter_room(qp->receive_cq);
	if (qp->transport == NIC_RC && (qp->signal_all || (flags & MLX5_QP_FLAG_ALLOW_SCATTER_CQE)))
		mlx5->response_scatter = scatter_room(qp->send_cq);
}

static int choose_dc(struct nic_qp *qp, const struct mlx5_ib_create_qp *request)
{
	uint32_t role = request->flags & DC_FLAGS;

	if (qp->type != IBV_QPT_DRIVER)
		return role ? EINVAL : 0;
	qp->transport = role == MLX5_QP_FLAG_TYPE_DCT ? NIC_DC_TARGET : NIC_DC_SEND;
	qp->dc_key = request->access_key;
	if (role == MLX5_QP_FLAG_TYPE_DCT)
		return qp->srq ? 0 : EINVAL;
	return role == MLX5_QP_FLAG_TYPE_DCI ? 0 : EINVAL;
}

static int take_rings(struct nic_qp *qp, const struct mlx5_ib_create_qp *request)
{
	struct mlx5_qp *mlx5 = qp->object.data;
	bool receives = !qp->srq && qp->transport != NIC_XRC_SEND && qp->cap.max_recv_wr;
	uint32_t blocks = request->sq_wqe_count;

	if (qp->cap.max_recv_wr > BF_BIT(MLX5_LOG_MAX_QUEUE) || (blocks & (blocks - 1)) ||
	    blocks > BF_BIT(MLX5_LOG_MAX_QUEUE) || !request->db_addr ||
	    !bf_mlx5_other(qp->object.device, MLX5_ROLE_UAR, request->bfreg_index))
		return EINVAL;
	mlx5->has_wqe_signatures = request->flags & MLX5_QP_FLAG_SIGNATURE;
	qp->cap.max_recv_wr = 0;
	qp->cap.max_recv_sge = 0;
	if (receives) {
		if (request->rq_wqe_shift < bf_nic_order(MLX5_SEGMENT) ||
		    request->rq_wqe_shift > bf_nic_order(MLX5_MAX_RECEIVE_WQE) ||
		    (request->rq_wqe_count & (request->rq_wqe_count - 1)))
			return EINVAL;
		mlx5->receive_depth = request->rq_wqe_count;
		mlx5->receive_stride = BF_BIT(request->rq_wqe_shift);
		qp->cap.max_recv_wr = mlx5->receive_depth;
		qp->cap.max_recv_sge =
			mlx5->receive_stride / MLX5_SEGMENT - mlx5->has_wqe_signatures;
	}
	mlx5->send_blocks = blocks;
	mlx5->record = pointer(request->db_addr);
	mlx5->receive_ring = pointer(request->buf_addr);
	mlx5->send_ring = pointer(request->buf_addr + mlx5->receive_depth * mlx5->receive_stride);
	bf_mlx5_guard_padding(qp);
	return 0;
}

int bf_mlx5_create_qp(struct nic_call *call, struct nic_qp *qp)
{
	/* This value tells the library that it chose the UAR itself. */
	struct mlx5_ib_create_qp_resp response = { .bfreg_index = BF_BIT(31) };
	struct mlx5_qp *mlx5 = qp->object.data;
	struct mlx5_ib_create_qp request;
	int error;

	bf_nic_driver_input(call, &request, sizeof(request));
	if ((request.flags & ~QP_FLAGS) ||
	    (qp->create_flags & ~IB_UVERBS_QP_CREATE_BLOCK_MULTICAST_LOOPBACK))
		return EOPNOTSUPP;
	error = choose_dc(qp, &request);
	if (!error && qp->transport != NIC_DC_TARGET && qp->transport != NIC_XRC_TARGET)
		error = take_rings(qp, &request);
	if (error)
		return error;
	mlx5->user_index = request.uidx;
	mlx5->max_message = BF_BIT(MLX5_LOG_MAX_MESSAGE);
	choose_scatter(qp, request.flags);
	bf_nic_driver_output(call, &response, sizeof(response));
	return 0;
}

static bool values_are_legal(const struct nic_device *device,
			     const struct ib_uverbs_modify_qp *request)
{
	uint32_t mask = request->attr_mask, reads = BF_BIT(MLX5_LOG_MAX_READS);
	uint8_t rate = request->dest.static_rate;

	return !((mask & IBV_QP_PKEY_INDEX) && request->pkey_index >= device->port.pkey_tbl_len) &&
	       !((mask & IBV_QP_MAX_QP_RD_ATOMIC) && request->max_rd_atomic > reads) &&
	       !((mask & IBV_QP_MAX_DEST_RD_ATOMIC) && request->max_dest_rd_atomic > reads) &&
	       !((mask & IBV_QP_AV) && rate && (rate < IBV_RATE_2_5_GBPS || rate > MAX_RATE)) &&
	       !((mask & IBV_QP_PATH_MTU) &&
		 (request->path_mtu < IBV_MTU_256 || request->path_mtu > IBV_MTU_4096));
}

int bf_mlx5_modify_qp(struct nic_call *call, struct nic_qp *qp, struct ib_uverbs_modify_qp *request)
{
	struct mlx5_ib_modify_qp_resp response = { sizeof(response), qp->object.number, 0, 0 };
	enum ibv_qp_state from = request->cur_qp_state, to = request->qp_state;

	if (!bf_nic_transition_is_legal(qp->transport, from, to, request->attr_mask) ||
	    !values_are_legal(call->device, request))
		return EINVAL;
	/* The driver has no command that enters SQD, and the firmware knows the true state. */
	if (to == IBV_QPS_SQD || (to != IBV_QPS_RESET && to != IBV_QPS_ERR && from != qp->state))
		return EINVAL;
	/* Each change is a command, whether or not the mask names the state. */
	request->attr_mask |= IBV_QP_STATE;
	bf_nic_driver_output(call, &response, sizeof(response));
	return 0;
}

static uint8_t rounded_reads(uint8_t count)
{
	return BF_BIT(bf_nic_order(count));
}

int bf_mlx5_query_qp(struct nic_call *call BF_UNUSED, struct nic_qp *qp, uint32_t mask,
		     struct ib_uverbs_query_qp_resp *response)
{
	const uint32_t of_target = IBV_QP_STATE | IBV_QP_ACCESS_FLAGS | IBV_QP_PORT |
				   IBV_QP_MIN_RNR_TIMER | IBV_QP_AV | IBV_QP_PATH_MTU |
				   IBV_QP_PKEY_INDEX;

	if (qp->transport == NIC_DC_TARGET)
		return (mask & ~of_target) || qp->state != IBV_QPS_RTR ? EINVAL : 0;
	/* This is how the kernel learns that the device has changed the state. */
	qp->known_state = qp->state;
	response->max_rd_atomic = rounded_reads(response->max_rd_atomic);
	response->max_dest_rd_atomic = rounded_reads(response->max_dest_rd_atomic);
	/* The library knows the send queue's caps, and fills them in. */
	response->max_send_wr = 0;
	response->max_send_sge = 0;
	response->max_inline_data = 0;
	return 0;
}
