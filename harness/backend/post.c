/* Posts a batch by its API. As a list that is ibv_post_send or ibv_post_recv, or ibv_bind_mw. */
#include <endian.h>
#include <stdlib.h>

#include "harness/backend/address.h"
#include "harness/backend/attributes.h"
#include "harness/backend/handlers.h"
#include "harness/backend/threads.h"

#define SHORT_LIST 4

static_assert(sizeof(struct bf_sge) == sizeof(struct ibv_sge) &&
		      offsetof(struct bf_sge, address) == offsetof(struct ibv_sge, addr) &&
		      offsetof(struct bf_sge, length) == offsetof(struct ibv_sge, length) &&
		      offsetof(struct bf_sge, key) == offsetof(struct ibv_sge, lkey),
	      "a trace's SGEs are passed as they are");

/* `bad` starts as NULL, which no library leaves there on purpose. */
uint32_t backend_index_in(const void *list, size_t count, size_t size, const void *bad)
{
	uintptr_t offset = (uintptr_t)bad - (uintptr_t)list;

	if (!bad)
		return BF_BAD_WR_UNSET;
	return offset % size || offset / size >= count ? BF_BAD_WR_FOREIGN : offset / size;
}

static int post_receives(struct bf_backend *b, const struct object *queue, size_t count,
			 uint32_t *bad_wr)
{
	struct ibv_recv_wr few[SHORT_LIST], *bad = NULL;
	struct ibv_recv_wr *list = count > SHORT_LIST ? bf_alloc(count, sizeof(*list)) : few;
	int returned;

	for (size_t i = 0; i < count; i++)
		list[i] = (struct ibv_recv_wr){
			.wr_id = b->requests[i].wr_id,
			.next = i + 1 < count ? &list[i + 1] : NULL,
			.sg_list = (struct ibv_sge *)b->requests[i].sges,
			.num_sge = b->requests[i].sge_count,
		};
	for (size_t i = 0; i < count; i++)
		backend_expect_grh(b, &b->requests[i]);
	if (queue->kind == BF_KIND_SRQ)
		returned = OVERLAPPING(ibv_post_srq_recv(queue->handle, list, &bad));
	else
		returned = OVERLAPPING(ibv_post_recv(queue->handle, list, &bad));
	*bad_wr = backend_index_in(list, count, sizeof(*list), bad);
	if (list != few)
		free(list);
	return returned;
}

static void fill_send(struct bf_backend *b, const struct bf_record *request, struct ibv_send_wr *wr)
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
		wr->bind_mw.mw = OBJECT(b, request, MW)->handle;
		wr->bind_mw.rkey = GET(request, RKEY);
		wr->bind_mw.bind_info = backend_bind_info(b, request);
	}
	/* These share a union, and a datagram QP follows `ah` whatever the opcode. */
	if (HAS(request, AH)) {
		wr->wr.ud.ah = OBJECT(b, request, AH)->handle;
		wr->wr.ud.remote_qpn = GET(request, REMOTE_QPN);
		wr->wr.ud.remote_qkey = GET(request, QKEY);
	} else if (bf_is_atomic(wr->opcode)) {
		wr->wr.atomic.remote_addr = GET(request, REMOTE);
		wr->wr.atomic.rkey = GET(request, RKEY);
		wr->wr.atomic.compare_add = GET(request, COMPARE);
		wr->wr.atomic.swap = GET(request, SWAP);
	} else if (HAS(request, REMOTE)) {
		wr->wr.rdma.remote_addr = GET(request, REMOTE);
		wr->wr.rdma.rkey = GET(request, RKEY);
	}
}

static int post_sends(struct bf_backend *b, const struct object *queue, size_t count,
		      uint32_t *bad_wr)
{
	struct ibv_send_wr few[SHORT_LIST], *bad = NULL;
	struct ibv_send_wr *list = count > SHORT_LIST ? bf_alloc(count, sizeof(*list)) : few;
	struct bf_record request;
	int returned;

	for (size_t i = 0; i < count; i++) {
		bf_request_unpack(&b->requests[i], &request);
		fill_send(b, &request, &list[i]);
		list[i].next = i + 1 < count ? &list[i + 1] : NULL;
	}
	returned = OVERLAPPING(ibv_post_send(queue->handle, list, &bad));
	*bad_wr = backend_index_in(list, count, sizeof(*list), bad);
	if (list != few)
		free(list);
	return returned;
}

static int post_bind_mw(struct bf_backend *b, const struct object *queue)
{
	struct bf_record request;
	struct ibv_mw_bind bind;
	struct ibv_mw *window;
	uint32_t before;
	int returned;

	bf_request_unpack(&b->requests[0], &request);
	bind.wr_id = GET(&request, WR_ID);
	bind.send_flags = GET(&request, FLAGS);
	bind.bind_info = backend_bind_info(b, &request);
	window = OBJECT(b, &request, MW)->handle;
	before = window->rkey;
	returned = OVERLAPPING(ibv_bind_mw(queue->handle, window, &bind));
	MEMBER(b, RKEY, window->rkey, returned ? before : ibv_inc_rkey(before));
	return returned;
}

/*
 * The libraries take a window's key from its handle, and leave it to the caller to keep that
 * right. A batch starts from the key before that of its first bind.
 */
static void set_window_keys(struct bf_backend *b, size_t count)
{
	struct bf_record bind;

	while (count--) {
		if (b->requests[count].op != BF_OP_POST_BIND)
			continue;
		bf_request_unpack(&b->requests[count], &bind);
		((struct ibv_mw *)OBJECT(b, &bind, MW)->handle)->rkey =
			(GET(&bind, RKEY) & ~0xffU) | ((GET(&bind, RKEY) - 1) & 0xff);
	}
}

static int post_by_api(struct bf_backend *b, const struct bf_record *call, struct object *queue,
		       uint32_t *bad_wr)
{
	size_t count = GET(call, COUNT);

	if (queue->ops)
		return queue->ops->post(b, queue, count);
	if (count && b->requests[0].op == BF_OP_POST_RECV)
		return post_receives(b, queue, count, bad_wr);
	set_window_keys(b, count);
	if (GET(call, API) == BF_API_POST_SEND)
		return post_sends(b, queue, count, bad_wr);
	return GET(call, API) == BF_API_BIND_MW ? post_bind_mw(b, queue)
						: backend_post_with_builders(b, call, queue);
}

static void post_batch(struct bf_backend *b, const struct bf_record *call, struct object *queue)
{
	uint32_t bad_wr = BF_BAD_WR_UNSET;

	if (backend_returned(b, post_by_api(b, call, queue, &bad_wr)))
		SET(b->reply, BAD_WR, bad_wr);
}

backend_calls backend_post_calls = { [BF_OP_BATCH] = post_batch };
