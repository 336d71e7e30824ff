/* Posts a batch through the new API: one ibv_wr_start session of builders and setters. */
#include "harness/executor/internal.h"

#include <endian.h>

static void build_opcode(struct ibv_qp_ex *qp, const struct bf_record *request)
{
	uint32_t rkey = GET(request, RKEY), immediate = htobe32(GET(request, IMM));
	uint64_t remote = GET(request, REMOTE);

	switch (GET(request, OP)) {
	case IBV_WR_SEND:
		ibv_wr_send(qp);
		break;
	case IBV_WR_SEND_WITH_IMM:
		ibv_wr_send_imm(qp, immediate);
		break;
	case IBV_WR_SEND_WITH_INV:
		ibv_wr_send_inv(qp, GET(request, INVALIDATE));
		break;
	case IBV_WR_RDMA_WRITE:
		ibv_wr_rdma_write(qp, rkey, remote);
		break;
	case IBV_WR_RDMA_WRITE_WITH_IMM:
		ibv_wr_rdma_write_imm(qp, rkey, remote, immediate);
		break;
	case IBV_WR_RDMA_READ:
		ibv_wr_rdma_read(qp, rkey, remote);
		break;
	case IBV_WR_ATOMIC_CMP_AND_SWP:
		ibv_wr_atomic_cmp_swp(qp, rkey, remote, GET(request, COMPARE), GET(request, SWAP));
		break;
	case IBV_WR_ATOMIC_FETCH_AND_ADD:
		ibv_wr_atomic_fetch_add(qp, rkey, remote, GET(request, COMPARE));
		break;
	default:
		ibv_wr_local_inv(qp, GET(request, INVALIDATE));
	}
}

static void set_inline_data(struct ibv_qp_ex *qp, const struct bf_record *request, bool single)
{
	struct ibv_data_buf buffers[MAX_SGES];

	buffers[0] = (struct ibv_data_buf){ 0 };

	for (size_t i = 0; i < request->sge_count; i++)
		buffers[i] = (struct ibv_data_buf){ (void *)(uintptr_t)request->sges[i].address,
						    request->sges[i].length };
	if (single)
		ibv_wr_set_inline_data(qp, buffers[0].addr, buffers[0].length);
	else
		ibv_wr_set_inline_data_list(qp, request->sge_count, buffers);
}

static void set_data(struct ibv_qp_ex *qp, const struct bf_record *request)
{
	bool single = request->sge_count == 1 && GET(request, SETTER) == BF_SETTER_AUTO;
	const struct bf_sge *sges = request->sges;

	if (GET(request, FLAGS) & IBV_SEND_INLINE)
		set_inline_data(qp, request, single);
	else if (single)
		ibv_wr_set_sge(qp, sges->key, sges->address, sges->length);
	else
		ibv_wr_set_sge_list(qp, request->sge_count, (const struct ibv_sge *)sges);
}

static void set_destination(struct bf_executor *x, const struct qp *qp,
			    const struct bf_record *request)
{
	if (qp->type == BF_QP_XRC)
		ibv_wr_set_xrc_srqn(qp->extended, GET(request, SRQ_NUM));
	else if (qp->type == BF_QP_DC)
		mlx5dv_wr_set_dc_addr(mlx5dv_qp_ex_from_ibv_qp_ex(qp->extended),
				      OBJECT(x, request, AH)->handle, GET(request, REMOTE_QPN),
				      GET(request, QKEY));
	else if (exec_is_datagram(qp->type))
		ibv_wr_set_ud_addr(qp->extended, OBJECT(x, request, AH)->handle,
				   GET(request, REMOTE_QPN), GET(request, QKEY));
}

static void build_post(struct bf_executor *x, const struct qp *qp, const struct bf_record *request)
{
	/* ibv_wr_post(3) lets the setters come in either order. A local operation takes none. */
	bool data_first = GET(request, SETTER) == BF_SETTER_LIST;
	bool has_data = GET(request, OP) != IBV_WR_LOCAL_INV;

	build_opcode(qp->extended, request);
	if (has_data && data_first)
		set_data(qp->extended, request);
	if (has_data)
		set_destination(x, qp, request);
	if (has_data && !data_first)
		set_data(qp->extended, request);
}

static void build_bind(struct bf_executor *x, const struct qp *qp, const struct bf_record *request)
{
	struct ibv_mw_bind_info info;

	exec_bind_info(x, request, &info);
	ibv_wr_bind_mw(qp->extended, OBJECT(x, request, MW)->handle, GET(request, RKEY), &info);
}

static void build_raw(const struct qp *qp, const struct bf_record *request)
{
	_Alignas(BF_WQE_SEGMENT) uint8_t wqe[WQE_MAX_BYTES];

	exec_write_wqe(wqe, request, qp, 0);
	mlx5dv_wr_raw_wqe(mlx5dv_qp_ex_from_ibv_qp_ex(qp->extended), wqe);
}

static void build(struct bf_executor *x, const struct qp *qp, const struct bf_record *request)
{
	uint64_t flags = GET(request, FLAGS);

	qp->extended->wr_id = GET(request, WR_ID);
	/* For data, the setter says that it is inline. An mkey's builder wants the flag. */
	qp->extended->wr_flags = request->op == BF_OP_POST ? flags & ~IBV_SEND_INLINE : flags;
	if (x->batch.api == BF_API_RAW)
		build_raw(qp, request);
	else if (request->op == BF_OP_POST)
		build_post(x, qp, request);
	else if (request->op == BF_OP_POST_BIND)
		build_bind(x, qp, request);
	else if (request->op == BF_OP_POST_MKEY)
		exec_build_mkey(x, mlx5dv_qp_ex_from_ibv_qp_ex(qp->extended), request);
	else
		mlx5dv_wr_memcpy(mlx5dv_qp_ex_from_ibv_qp_ex(qp->extended), GET(request, RKEY),
				 GET(request, TO), GET(request, LKEY), GET(request, FROM),
				 GET(request, LEN));
}

int exec_post_with_builders(struct bf_executor *x)
{
	const struct qp *qp = &x->batch.target->qp;
	struct bf_record request;

	ibv_wr_start(qp->extended);
	for (size_t i = 0; i < x->batch.count; i++) {
		exec_unpack(&x->batch.requests[i], &request);
		build(x, qp, &request);
	}
	if (x->batch.finish == BF_FINISH_COMPLETE)
		return ibv_wr_complete(qp->extended);
	ibv_wr_abort(qp->extended);
	return 0;
}
