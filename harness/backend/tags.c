/* The operations on the list of a tag matching SRQ. */
#include "harness/backend/handlers.h"

#define MOST_SYNCS 15

static struct ibv_ops_wr operation_of(const struct bf_record *call, struct ibv_sge *buffer)
{
	struct ibv_ops_wr operation = {
		.wr_id = GET(call, WR_ID),
		.opcode = IBV_WR_TAG_SYNC,
		.flags = (GET(call, SIGNALED) ? IBV_OPS_SIGNALED : 0) |
			 (HAS(call, UNEXPECTED) ? IBV_OPS_TM_SYNC : 0),
		.tm.unexpected_cnt = GET(call, UNEXPECTED),
		.tm.handle = GET(call, TAG_HANDLE),
	};

	if (call->op == BF_OP_REMOVE_TAG)
		operation.opcode = IBV_WR_TAG_DEL;
	if (call->op != BF_OP_ADD_TAG)
		return operation;
	*buffer = (struct ibv_sge){ GET(call, ADDRESS), GET(call, LEN), GET(call, LKEY) };
	operation.opcode = IBV_WR_TAG_ADD;
	operation.tm.add.recv_wr_id = GET(call, TAG_ID);
	operation.tm.add.sg_list = buffer;
	operation.tm.add.num_sge = GET(call, SGES);
	operation.tm.add.tag = GET(call, TAG);
	operation.tm.add.mask = GET(call, TAG_MASK);
	return operation;
}

static void post_operation(struct bf_backend *b, const struct bf_record *call, struct object *srq)
{
	size_t last = BF_MIN(GET(call, SYNCS), MOST_SYNCS);
	struct ibv_ops_wr list[MOST_SYNCS + 1], *bad = NULL;
	struct ibv_sge buffer;

	for (size_t i = 0; i < last; i++)
		list[i] = (struct ibv_ops_wr){ .next = &list[i + 1], .opcode = IBV_WR_TAG_SYNC };
	list[last] = operation_of(call, &buffer);
	if (backend_returned(b, ibv_post_srq_ops(srq->handle, list, &bad)))
		SET(b->reply, BAD_WR, backend_index_in(list, last + 1, sizeof(*list), bad));
	else if (call->op == BF_OP_ADD_TAG)
		SET(b->reply, TAG_HANDLE, list[last].tm.handle);
}

backend_calls backend_tag_calls = {
	[BF_OP_ADD_TAG] = post_operation,
	[BF_OP_REMOVE_TAG] = post_operation,
	[BF_OP_SYNC_TAGS] = post_operation,
};
