/* Posts a batch as a linked list: ibv_post_send, ibv_post_recv, and ibv_bind_mw beside them. */
#include "harness/executor/internal.h"

#include <assert.h>
#include <endian.h>
#include <stdlib.h>

#define SHORT_LIST 4

static_assert(sizeof(struct bf_sge) == sizeof(struct ibv_sge),
	      "a trace's SGEs are passed as they are");

/* `bad` starts as NULL, which no library leaves there on purpose. */
static uint32_t index_in(const void *list, size_t count, size_t size, const void *bad)
{
	uintptr_t offset = (uintptr_t)bad - (uintptr_t)list;

	if (!bad)
		return BF_BAD_WR_UNSET;
	return offset % size || offset / size >= count ? BF_BAD_WR_FOREIGN : offset / size;
}

int exec_post_receives(struct bf_executor *x, uint32_t *bad_wr)
{
	const struct batch *batch = &x->batch;
	struct ibv_recv_wr few[SHORT_LIST], *bad = NULL;
	struct ibv_recv_wr *list =
		batch->count > SHORT_LIST ? bf_alloc(batch->count, sizeof(*list)) : few;
	int returned;

	for (size_t i = 0; i < batch->count; i++)
		list[i] = (struct ibv_recv_wr){
			.wr_id = exec_wr_id(x, batch->requests[i].request),
			.next = i + 1 < batch->count ? &list[i + 1] : NULL,
			.sg_list = (struct ibv_sge *)batch->requests[i].sges,
			.num_sge = batch->requests[i].sge_count,
		};
	if (batch->target->kind == BF_KIND_SRQ)
		returned = ibv_post_srq_recv(batch->target->handle, list, &bad);
	else
		returned = ibv_post_recv(batch->target->handle, list, &bad);
	*bad_wr = index_in(list, batch->count, sizeof(*list), bad);
	if (list != few)
		free(list);
	return returned;
}

void exec_bind_info(struct bf_executor *x, const struct bf_record *request,
		    struct ibv_mw_bind_info *info)
{
	*info = (struct ibv_mw_bind_info){
		.mr = OBJECT(x, request, MR)->handle,
		.addr = GET(request, ADDRESS),
		.length = GET(request, LEN),
		.mw_access_flags = GET(request, ACCESS),
	};
}

static void fill_send(struct bf_executor *x, const struct bf_record *request,
		      struct ibv_send_wr *wr)
{
	*wr = (struct ibv_send_wr){
		.wr_id = GET(request, WR_ID),
		.sg_list = (struct ibv_sge *)request->sges,
		.num_sge = request->sge_count,
		.opcode = GET(request, OP),
		.send_flags = GET(request, FLAGS),
		.imm_data = htobe32(GET(request, IMM)),
		.qp_type.xrc.remote_srqn = GET(request, SRQ_NUM),
	};
	if (HAS(request, INVALIDATE))
		wr->invalidate_rkey = GET(request, INVALIDATE);
	if (request->op == BF_OP_POST_BIND) {
		wr->opcode = IBV_WR_BIND_MW;
		wr->bind_mw.mw = OBJECT(x, request, MW)->handle;
		wr->bind_mw.rkey = GET(request, RKEY);
		exec_bind_info(x, request, &wr->bind_mw.bind_info);
	}
	/* These share a union, and on a datagram QP the library follows `ah` whatever the opcode.
	 */
	if (HAS(request, AH)) {
		wr->wr.ud.ah = OBJECT(x, request, AH)->handle;
		wr->wr.ud.remote_qpn = GET(request, REMOTE_QPN);
		wr->wr.ud.remote_qkey = GET(request, QKEY);
	} else if (exec_is_atomic(wr->opcode)) {
		wr->wr.atomic.remote_addr = GET(request, REMOTE);
		wr->wr.atomic.rkey = GET(request, RKEY);
		wr->wr.atomic.compare_add = GET(request, COMPARE);
		wr->wr.atomic.swap = GET(request, SWAP);
	} else if (HAS(request, REMOTE)) {
		wr->wr.rdma.remote_addr = GET(request, REMOTE);
		wr->wr.rdma.rkey = GET(request, RKEY);
	}
}

int exec_post_sends(struct bf_executor *x, uint32_t *bad_wr)
{
	const struct batch *batch = &x->batch;
	struct ibv_send_wr few[SHORT_LIST], *bad = NULL;
	struct ibv_send_wr *list =
		batch->count > SHORT_LIST ? bf_alloc(batch->count, sizeof(*list)) : few;
	struct bf_record request;
	int returned;

	for (size_t i = 0; i < batch->count; i++) {
		exec_unpack(&batch->requests[i], &request);
		fill_send(x, &request, &list[i]);
		list[i].next = i + 1 < batch->count ? &list[i + 1] : NULL;
	}
	returned = ibv_post_send(batch->target->handle, list, &bad);
	*bad_wr = index_in(list, batch->count, sizeof(*list), bad);
	if (list != few)
		free(list);
	return returned;
}

int exec_post_bind_mw(struct bf_executor *x)
{
	struct bf_record request;
	struct ibv_mw_bind bind;

	exec_unpack(&x->batch.requests[0], &request);
	bind.wr_id = GET(&request, WR_ID);
	bind.send_flags = GET(&request, FLAGS);
	exec_bind_info(x, &request, &bind.bind_info);
	return ibv_bind_mw(x->batch.target->handle, OBJECT(x, &request, MW)->handle, &bind);
}
