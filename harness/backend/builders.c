/* Posts a batch through the new API: one ibv_wr_start session of builders and setters. */
#include <endian.h>

#include "config.h"
#include "harness/backend/handlers.h"
#include "harness/backend/threads.h"
#include "harness/trace/setters.h"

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
	struct ibv_data_buf buffers[BF_MAX_SGES];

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

static void set_destination(struct bf_backend *b, const struct object *qp,
			    const struct bf_record *request)
{
	if (qp->type == BF_QP_XRC)
		ibv_wr_set_xrc_srqn(qp->qp_ex, GET(request, SRQ_NUM));
	else if (qp->type == BF_QP_DC)
		b->devices->provider->set_dc_address(b, qp, request);
	else if (bf_is_datagram(qp->type))
		ibv_wr_set_ud_addr(qp->qp_ex, OBJECT(b, request, AH)->handle,
				   GET(request, REMOTE_QPN), GET(request, QKEY));
}

static void build_post(struct bf_backend *b, const struct object *qp,
		       const struct bf_record *request)
{
	bool data_first = bf_sets_data_first(request);

	build_opcode(qp->qp_ex, request);
	/* A local operation takes no setter. */
	if (GET(request, OP) == IBV_WR_LOCAL_INV)
		return;
	if (data_first)
		set_data(qp->qp_ex, request);
	set_destination(b, qp, request);
	if (HAS(request, HINTS))
		b->devices->provider->set_hints(b, qp, request);
	if (!data_first)
		set_data(qp->qp_ex, request);
}

struct ibv_mw_bind_info backend_bind_info(struct bf_backend *b, const struct bf_record *request)
{
	return (struct ibv_mw_bind_info){
		.mr = OBJECT(b, request, MR)->handle,
		.addr = GET(request, ADDRESS),
		.length = GET(request, LEN),
		.mw_access_flags = GET(request, ACCESS),
	};
}

static void build_bind(struct bf_backend *b, const struct object *qp,
		       const struct bf_record *request)
{
	struct ibv_mw_bind_info info = backend_bind_info(b, request);

	ibv_wr_bind_mw(qp->qp_ex, OBJECT(b, request, MW)->handle, GET(request, RKEY), &info);
}

#ifdef HAVE_WR_FLUSH
static void build_placement(const struct object *qp, const struct bf_record *request)
{
	uint64_t value = htobe64(GET(request, NUMBER));

	if (request->op == BF_OP_POST_FLUSH)
		ibv_wr_flush(qp->qp_ex, GET(request, RKEY), GET(request, REMOTE), GET(request, LEN),
			     GET(request, PLACEMENT), GET(request, LEVEL));
	else
		ibv_wr_atomic_write(qp->qp_ex, GET(request, RKEY), GET(request, REMOTE), &value);
}
#endif

static int run_session(struct bf_backend *b, const struct bf_record *call, const struct object *qp,
		       const struct bf_packed_request *requests)
{
	const struct provider *provider = b->devices->provider;
	struct bf_record request;

	ibv_wr_start(qp->qp_ex);
	for (size_t i = 0; i < GET(call, COUNT); i++) {
		bf_request_unpack(&requests[i], &request);
		qp->qp_ex->wr_id = GET(&request, WR_ID);
		qp->qp_ex->wr_flags = GET(&request, FLAGS);
		/* For data, the setter says that it is inline. An mkey's builder wants the flag. */
		if (request.op == BF_OP_POST)
			qp->qp_ex->wr_flags &= ~IBV_SEND_INLINE;
		if (GET(call, API) == BF_API_RAW)
			provider->build_raw(b, qp, &request);
		else if (request.op == BF_OP_POST)
			build_post(b, qp, &request);
		else if (request.op == BF_OP_POST_BIND)
			build_bind(b, qp, &request);
#ifdef HAVE_WR_FLUSH
		else if (request.op == BF_OP_POST_FLUSH || request.op == BF_OP_POST_ATOMIC_WRITE)
			build_placement(qp, &request);
#endif
		else
			provider->builders[request.op](b, qp, &request);
	}
	if (GET(call, FINISH) == BF_FINISH_COMPLETE)
		return ibv_wr_complete(qp->qp_ex);
	ibv_wr_abort(qp->qp_ex);
	return 0;
}

int backend_post_with_builders(struct bf_backend *b, const struct bf_record *call,
			       const struct object *qp)
{
	const struct bf_packed_request *requests = b->requests;

	return OVERLAPPING(run_session(b, call, qp, requests));
}
