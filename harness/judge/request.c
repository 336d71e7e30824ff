/* Reads REQUEST records into the batch that is about to be posted. */
#include "harness/judge/parts.h"

#define SIGNATURE_SLOTS 2 /* a configuration may take a WQE for each domain besides its own */

static enum action action_of(const struct bf_record *record)
{
	static const enum action of_opcode[] = {
		[IBV_WR_RDMA_WRITE] = ACTION_WRITE,
		[IBV_WR_RDMA_WRITE_WITH_IMM] = ACTION_WRITE,
		[IBV_WR_SEND] = ACTION_SEND,
		[IBV_WR_SEND_WITH_IMM] = ACTION_SEND,
		[IBV_WR_RDMA_READ] = ACTION_READ,
		[IBV_WR_ATOMIC_CMP_AND_SWP] = ACTION_ATOMIC,
		[IBV_WR_ATOMIC_FETCH_AND_ADD] = ACTION_ATOMIC,
		[IBV_WR_LOCAL_INV] = ACTION_INVALIDATE,
		[IBV_WR_BIND_MW] = ACTION_INVALID,
		[IBV_WR_SEND_WITH_INV] = ACTION_SEND,
	};
	uint64_t opcode = bf_get(record, BF_F_OP);

	switch (record->op) {
	case BF_OP_POST_RECV:
		return ACTION_RECEIVE;
	case BF_OP_POST_BIND:
		return ACTION_BIND;
	case BF_OP_POST_MEMCPY:
		return ACTION_MEMCPY;
	case BF_OP_POST_MKEY:
		return ACTION_MKEY;
	default:
		return opcode < BF_COUNT(of_opcode) ? of_opcode[opcode] : ACTION_INVALID;
	}
}

static void copy_sges(struct bf_judge *judge, struct request *request, const struct bf_sge *sges,
		      size_t count)
{
	request->sges = bfj_arena_take(&judge->arena, count * sizeof(*sges));
	request->sge_count = count;
	for (size_t i = 0; i < count; i++) {
		request->sges[i] = sges[i];
		request->length += sges[i].length;
	}
}

static struct signature read_signature(const struct bf_record *record)
{
	uint32_t block = bf_get(record, BF_F_BLOCK);

	if (bf_get(record, BF_F_BUILDER) == BF_BUILDER_LEGACY)
		return (struct signature){ 0 };
	return (struct signature){
		.memory = { bf_get(record, BF_F_MEM_SIG), block },
		.wire = { bf_get(record, BF_F_WIRE_SIG), bf_has(record, BF_F_WIRE_BLOCK)
								 ? record->values[BF_F_WIRE_BLOCK]
								 : block },
		.seed = bf_get(record, BF_F_SEED),
		.app_tag = bf_get(record, BF_F_APP_TAG),
		.ref_tag = bf_get(record, BF_F_REF_TAG),
		.dif_flags = bf_get(record, BF_F_DIF_FLAGS),
		.check_mask = bf_get(record, BF_F_CHECK_MASK),
		.copy_mask = bf_get(record, BF_F_COPY_MASK),
		.has_copy_mask = bf_has(record, BF_F_COPY_MASK),
	};
}

static void read_mkey(struct bf_judge *judge, struct request *request,
		      const struct bf_record *record)
{
	struct mkey_change *change = bfj_arena_take(&judge->arena, sizeof(*change));
	bool legacy = bf_get(record, BF_F_BUILDER) == BF_BUILDER_LEGACY;
	bool interleaved = bf_get(record, BF_F_LAYOUT) == BF_LAYOUT_INTERLEAVED;

	*change = (struct mkey_change){
		.layout = { request->sges, request->sge_count,
			    interleaved ? bf_get(record, BF_F_SKIP) : 0,
			    interleaved ? bf_get(record, BF_F_ROUNDS) : 1, request->length },
		.signature = read_signature(record),
		.interleaved = interleaved,
		.keeps_layout = !legacy && bf_get(record, BF_F_LAYOUT) == BF_LAYOUT_KEEP,
		.resets_signature = !legacy && bf_get(record, BF_F_RESET_SIG),
	};
	request->change = change;
	request->region = bfj_object(judge, record, BF_F_MKEY, BF_KIND_MKEY);
	request->is_inline = false;
	if (is_signed(&change->signature) ||
	    (request->region && is_signed(&request->region->signature)))
		request->extra_slots = SIGNATURE_SLOTS;
}

static void read_memcpy(struct bf_judge *judge, struct request *request,
			const struct bf_record *record)
{
	uint64_t length = bf_get(record, BF_F_LEN);
	const struct bf_sge ends[] = {
		{ bf_get(record, BF_F_FROM), length, bf_get(record, BF_F_LKEY) },
		{ bf_get(record, BF_F_TO), length, bf_get(record, BF_F_RKEY) },
	};

	copy_sges(judge, request, ends, BF_COUNT(ends));
	request->length = length;
}

static void read_bind(struct bf_judge *judge, struct request *request,
		      const struct bf_record *record)
{
	request->region = bfj_object(judge, record, BF_F_MW, BF_KIND_MW);
	request->mr = bfj_object(judge, record, BF_F_MR, BF_KIND_MR);
	request->remote = bf_get(record, BF_F_ADDRESS);
	request->length = bf_get(record, BF_F_LEN);
	request->opcode = IBV_WR_BIND_MW;
	if (!request->mr)
		request->region = NULL;
	/* The library is free to notice what is wrong with a bind. */
	if (request->region)
		request->key_fault = bfj_bind_fault(judge, request, NULL);
}

static void read_message(struct bf_judge *judge, struct request *request,
			 const struct bf_record *record)
{
	struct qp *qp = request->qp;

	request->remote = bf_get(record, BF_F_REMOTE);
	request->compare = bf_get(record, BF_F_COMPARE);
	request->swap = bf_get(record, BF_F_SWAP);
	request->immediate = bf_get(record, BF_F_IMM);
	request->invalidate = bf_get(record, BF_F_INVALIDATE);
	request->remote_number = bf_get(record, BF_F_REMOTE_QPN);
	request->qkey = bf_get(record, BF_F_QKEY);
	request->srq_number = bf_get(record, BF_F_SRQ_NUM);
	request->ah = bfj_object(judge, record, BF_F_AH, BF_KIND_AH);
	if (request->action == ACTION_ATOMIC) {
		request->odd_atomic = request->sge_count != 1 || request->length != ATOMIC_BYTES;
		/* A library may take any SGE of an atomic to be 8 bytes long. */
		for (size_t i = 0; i < request->sge_count; i++)
			request->sges[i].length = BF_MAX(request->sges[i].length, ATOMIC_BYTES);
	}
	request->scattered = has_response(request) && qp->scatters_responses && qp->send_cq &&
			     (request->length <= qp->send_cq->scatter_bytes || request->odd_atomic);
}

void bfj_request(struct bf_judge *judge, const struct bf_record *record)
{
	struct object *owner = bfj_object(judge, record, BF_F_TARGET, BF_KIND_QP | BF_KIND_SRQ);
	struct request *request = bfj_arena_zeroed(&judge->arena, sizeof(*request));

	request->action = action_of(record);
	if (!owner || !owner->alive ||
	    (owner->kind == BF_KIND_SRQ && request->action != ACTION_RECEIVE)) {
		bfj_give_up(judge, "a request has no queue");
		return;
	}
	request->wr_id = bf_get(record, BF_F_WR_ID);
	request->line = record->line;
	request->api = bf_get(record, BF_F_API);
	request->opcode = record->op == BF_OP_POST ? bf_get(record, BF_F_OP) : BF_WR_INVALID;
	request->flags = bf_get(record, BF_F_FLAGS);
	request->rkey = bf_get(record, BF_F_RKEY);
	request->access = bf_get(record, BF_F_ACCESS);
	request->owner = owner;
	request->qp = owner->kind == BF_KIND_QP ? (struct qp *)owner : NULL;
	request->signaled =
		(request->flags & IBV_SEND_SIGNALED) || (request->qp && request->qp->signals_all);
	request->is_inline = request->flags & IBV_SEND_INLINE;
	request->mutated = bf_get(record, BF_F_WQE_FIELD) != BF_WQE_NONE;
	request->position = UINT64_MAX;
	copy_sges(judge, request, record->sges, record->sge_count);
	if (request->action == ACTION_MKEY)
		read_mkey(judge, request, record);
	else if (request->action == ACTION_MEMCPY)
		read_memcpy(judge, request, record);
	else if (request->action == ACTION_BIND)
		read_bind(judge, request, record);
	else if (request->action != ACTION_RECEIVE)
		read_message(judge, request, record);
	if ((request->action == ACTION_MKEY || request->action == ACTION_BIND) && !request->region)
		request->action = ACTION_INVALID;
	judge->run.batch_slots =
		(judge->batch.count ? judge->run.batch_slots : 0) + 1 + request->extra_slots;
	APPEND(judge->batch) = request;
}
