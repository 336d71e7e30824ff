/* Works the rings of DevX objects: writes WQEs, rings doorbells and reads CQEs. */
#include <endian.h>
#include <string.h>

#include "harness/backend/attributes.h"
#include "harness/backend/providers/mlx5/doorbell.h"
#include "harness/backend/providers/mlx5/mlx5.h"

#define QPN_MASK 0xffffff
#define COUNTER_MASK 0xffff

static const enum ibv_wc_status statuses[UINT8_MAX + 1] = {
	[MLX5_CQE_SYNDROME_LOCAL_LENGTH_ERR] = IBV_WC_LOC_LEN_ERR,
	[MLX5_CQE_SYNDROME_LOCAL_QP_OP_ERR] = IBV_WC_LOC_QP_OP_ERR,
	[MLX5_CQE_SYNDROME_LOCAL_PROT_ERR] = IBV_WC_LOC_PROT_ERR,
	[MLX5_CQE_SYNDROME_WR_FLUSH_ERR] = IBV_WC_WR_FLUSH_ERR,
	[MLX5_CQE_SYNDROME_MW_BIND_ERR] = IBV_WC_MW_BIND_ERR,
	[MLX5_CQE_SYNDROME_BAD_RESP_ERR] = IBV_WC_BAD_RESP_ERR,
	[MLX5_CQE_SYNDROME_LOCAL_ACCESS_ERR] = IBV_WC_LOC_ACCESS_ERR,
	[MLX5_CQE_SYNDROME_REMOTE_INVAL_REQ_ERR] = IBV_WC_REM_INV_REQ_ERR,
	[MLX5_CQE_SYNDROME_REMOTE_ACCESS_ERR] = IBV_WC_REM_ACCESS_ERR,
	[MLX5_CQE_SYNDROME_REMOTE_OP_ERR] = IBV_WC_REM_OP_ERR,
	[MLX5_CQE_SYNDROME_TRANSPORT_RETRY_EXC_ERR] = IBV_WC_RETRY_EXC_ERR,
	[MLX5_CQE_SYNDROME_RNR_RETRY_EXC_ERR] = IBV_WC_RNR_RETRY_EXC_ERR,
	[MLX5_CQE_SYNDROME_REMOTE_ABORTED_ERR] = IBV_WC_REM_ABORT_ERR,
};

static const enum ibv_wc_opcode send_opcodes[UINT8_MAX + 1] = {
	[MLX5_OPCODE_RDMA_WRITE] = IBV_WC_RDMA_WRITE,
	[MLX5_OPCODE_RDMA_WRITE_IMM] = IBV_WC_RDMA_WRITE,
	[MLX5_OPCODE_RDMA_READ] = IBV_WC_RDMA_READ,
	[MLX5_OPCODE_ATOMIC_CS] = IBV_WC_COMP_SWAP,
	[MLX5_OPCODE_ATOMIC_FA] = IBV_WC_FETCH_ADD,
};

static void write_receive(struct devx_qp *devx, const struct bf_record *request)
{
	size_t slot = devx->posted_receives++ % devx->receive_slots;
	struct mlx5_wqe_data_seg *data = (void *)(devx->memory.ring + slot * devx->receive_stride);
	const struct mlx5_wqe_data_seg *end = data + devx->receive_stride / BF_WQE_SEGMENT;

	devx->receive_ids[slot] = GET(request, WR_ID);
	for (size_t i = 0; i < request->sge_count; i++)
		if (request->sges[i].length)
			mlx5dv_set_data_seg(data++, request->sges[i].length, request->sges[i].key,
					    request->sges[i].address);
	if (data < end)
		mlx5dv_set_data_seg(data, 0, MLX5_INVALID_LKEY, 0);
}

/* Returns the WQE's first eight bytes, which the doorbell takes. */
static uint64_t write_send(const struct object *qp, const struct bf_record *request)
{
	_Alignas(BF_WQE_SEGMENT) uint8_t wqe[BF_WQE_MAX_BYTES];
	size_t bytes = bf_wqe_bytes(request);
	struct devx_qp *devx = qp->own;
	uint64_t head;

	mlx5_write_wqe(wqe, request, qp, devx->sent_blocks);
	devx->send_ids[devx->sent_blocks % devx->send_blocks] = GET(request, WR_ID);
	for (size_t done = 0; done < bytes; done += BF_WQE_BLOCK)
		memcpy(devx->send_ring +
			       (size_t)(devx->sent_blocks++ % devx->send_blocks) * BF_WQE_BLOCK,
		       wqe + done, BF_WQE_BLOCK);
	memcpy(&head, wqe, sizeof(head));
	return head;
}

int devx_post(struct bf_backend *b, struct object *qp, size_t count)
{
	const struct mlx5_doorbells *doorbells = b->devices->own;
	bool receives = b->requests[0].op == BF_OP_POST_RECV;
	struct devx_qp *devx = qp->own;
	struct bf_record request;
	uint64_t head = 0;

	for (size_t i = 0; i < count; i++) {
		bf_request_unpack(&b->requests[i], &request);
		if (receives)
			write_receive(devx, &request);
		else
			head = write_send(qp, &request);
	}
	if (receives)
		doorbell_post_receives(&devx->memory.doorbells[MLX5_RCV_DBR],
				       htobe32(devx->posted_receives & COUNTER_MASK));
	else
		doorbell_post_sends(&devx->memory.doorbells[MLX5_SND_DBR],
				    htobe32(devx->sent_blocks & COUNTER_MASK),
				    doorbells->uars[qp->side]->reg_addr, head);
	return 0;
}

static const struct devx_qp *find_qp(struct bf_backend *b, const struct object *cq, uint32_t number)
{
	const struct object *qp;

	TAILQ_FOREACH(qp, &b->own_objects, link)
		if (qp->kind == BF_KIND_QP && qp->number == number &&
		    (qp->side == cq->side || FEATURE(b, LOOPBACK)))
			return qp->own;
	return NULL;
}

static void translate(struct mlx5_cqe64 *cqe, const struct devx_qp *qp, struct ibv_wc *wc)
{
	const struct mlx5_err_cqe *error = (const void *)cqe;
	unsigned kind = mlx5dv_get_cqe_opcode(cqe), counter = be16toh(cqe->wqe_counter);

	if (qp && (kind == MLX5_CQE_REQ || kind == MLX5_CQE_REQ_ERR))
		wc->wr_id = qp->send_ids[counter % qp->send_blocks];
	else if (qp)
		wc->wr_id = qp->receive_ids[counter % qp->receive_slots];
	wc->byte_len = be32toh(cqe->byte_cnt);
	wc->opcode = kind == MLX5_CQE_RESP_WR_IMM ? IBV_WC_RECV_RDMA_WITH_IMM : IBV_WC_RECV;
	if (kind == MLX5_CQE_REQ_ERR || kind == MLX5_CQE_RESP_ERR) {
		wc->status = statuses[error->syndrome] ?: IBV_WC_GENERAL_ERR;
		wc->vendor_err = error->vendor_err_synd;
	} else if (mlx5dv_get_cqe_format(cqe)) {
		/* These queues ask for neither payloads in their CQEs nor compression. */
		wc->status = IBV_WC_GENERAL_ERR;
	} else if (kind == MLX5_CQE_REQ) {
		wc->opcode = send_opcodes[be32toh(cqe->sop_drop_qpn) >> 24];
		if (wc->opcode == IBV_WC_COMP_SWAP || wc->opcode == IBV_WC_FETCH_ADD)
			wc->byte_len = sizeof(uint64_t);
	} else if (kind == MLX5_CQE_RESP_SEND_INV) {
		wc->wc_flags = IBV_WC_WITH_INV;
		wc->invalidated_rkey = be32toh(cqe->imm_inval_pkey);
	} else if (kind != MLX5_CQE_RESP_SEND) {
		wc->wc_flags = IBV_WC_WITH_IMM;
		wc->imm_data = cqe->imm_inval_pkey;
	}
	if (mlx5dv_get_cqe_se(cqe))
		wc->wc_flags |= WC_SOLICITED;
}

int devx_poll(struct bf_backend *b, struct object *cq, int most, struct ibv_wc *completions)
{
	struct devx_cq *devx = cq->own;
	uint32_t first = devx->consumed;
	int count = 0;

	for (; count < most; devx->consumed++) {
		size_t end = (size_t)(devx->consumed % devx->entries + 1) * devx->entry_bytes;
		struct mlx5_cqe64 *cqe = (void *)(devx->memory.ring + end - sizeof(*cqe));
		struct mlx5_cqe64 seen = { .op_own = doorbell_read_owner(&cqe->op_own) };
		struct ibv_wc *wc = &completions[count];

		if (mlx5dv_get_cqe_opcode(&seen) == MLX5_CQE_INVALID ||
		    mlx5dv_get_cqe_owner(&seen) != !!(devx->consumed & devx->entries))
			break;
		/* A signature error is about an mkey, and completes no request. */
		if (mlx5dv_get_cqe_opcode(&seen) == MLX5_CQE_SIG_ERR)
			continue;
		count++;
		*wc = (struct ibv_wc){ .qp_num = be32toh(cqe->sop_drop_qpn) & QPN_MASK };
		translate(cqe, find_qp(b, cq, wc->qp_num), wc);
	}
	if (devx->consumed != first)
		doorbell_return_cqes(devx->memory.doorbells, htobe32(devx->consumed & QPN_MASK));
	return count;
}
