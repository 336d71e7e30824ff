/* Completes a work request with what the statement leaves out: buffers, a destination, a wr_id. */
#include "harness/executor/internal.h"

/* High bits are set so that a wr_id which is cut short on its way shows. */
#define FIRST_WR_ID 0xbf00000001ULL
#define DEFAULT_LENGTH 64
#define ATOMIC_LENGTH 8
#define LONGEST_OVERREACH 4096
#define LONGEST_STRIDED (1 << 20)

uint64_t exec_wr_id(const struct bf_executor *x, const struct request *request)
{
	return FIRST_WR_ID + (request - x->requests);
}

struct request *exec_find_request(struct bf_executor *x, uint64_t wr_id)
{
	uint64_t index = wr_id - FIRST_WR_ID;

	return index < x->run.request_count ? &x->requests[index] : NULL;
}

static int afford(struct bf_executor *x, uint64_t bytes)
{
	uint64_t most = x->run.execution->max_bytes;

	if (most && bytes > most - x->run.moved) {
		x->run.outcome->cut = true;
		return exec_skip(x, "the program moves more bytes than this run allows");
	}
	x->run.moved += bytes;
	return 0;
}

/* Pieces grow from the first to the last, so that a length taken from the wrong one shows. */
static uint64_t piece_length(uint64_t total, uint64_t count, uint64_t index)
{
	uint64_t least = total >= count;

	return least + (total - least * count) / (count * (count + 1) / 2) * (index + 1);
}

static uint64_t room_for(const struct bf_record *call, uint64_t length)
{
	uint64_t strided = (length + GET(call, SKIP)) * GET(call, ROUNDS);
	bool interleaved =
		call->op == BF_OP_POST_MKEY && GET(call, LAYOUT) == BF_LAYOUT_INTERLEAVED;

	return interleaved && strided > length && strided <= LONGEST_STRIDED ? strided : length;
}

static int make_sges(struct bf_executor *x, struct bf_record *call, struct request *request)
{
	uint64_t count = GET(call, SGES), total = GET(call, LEN), left = total;

	if (count && afford(x, total))
		return SKIPPED;
	for (uint64_t i = 0; i < count; i++) {
		uint64_t length = i + 1 < count ? piece_length(total, count, i) : left;
		struct span span = { .length = room_for(call, length) };

		if (length > UINT32_MAX)
			return exec_skip(x, "an SGE cannot be this long");
		if (exec_fresh_bytes(x, request->queue->pd,
				     call->op == BF_OP_POST_MKEY ? NULL : request, &span))
			return SKIPPED;
		x->operands.regions[i] = span.region;
		x->operands.sges[i] =
			(struct bf_sge){ span.address, length, span.region->region.lkey };
		left -= length;
	}
	call->sges = x->operands.sges;
	call->sge_count = count;
	return 0;
}

/* A length far beyond its region moves nothing. A short one may: inline, or under another key. */
static uint64_t movable_bytes(const struct bf_executor *x, const struct bf_record *call)
{
	uint64_t bytes = 0;

	for (size_t i = 0; i < call->sge_count; i++)
		bytes += BF_MIN(call->sges[i].length,
				BF_MAX(x->operands.regions[i]->region.length, LONGEST_OVERREACH));
	return bytes;
}

static int provide_sges(struct bf_executor *x, struct bf_record *call, struct request *request,
			uint64_t default_length)
{
	uint64_t total = 0;

	SET_DEFAULT(call, LEN, default_length);
	if (call->sge_count ? afford(x, movable_bytes(x, call)) : make_sges(x, call, request))
		return SKIPPED;
	for (size_t i = 0; i < call->sge_count; i++)
		total += call->sges[i].length;
	SET(call, LEN, total);
	SET(call, SGES, call->sge_count);
	return 0;
}

/* Gives `field`, which is a place, `length` fresh bytes unless the statement names some. */
static int provide_place(struct bf_executor *x, struct bf_record *call, enum bf_field field,
			 struct object *pd, struct request *request, uint64_t length)
{
	struct span span = { .length = length };
	struct object **region = field == BF_F_FROM ? &x->operands.from
				 : field == BF_F_TO ? &x->operands.to
						    : &x->operands.remote;

	if (bf_has(call, field))
		return 0;
	if (exec_fresh_bytes(x, pd, request, &span))
		return SKIPPED;
	*region = span.region;
	bf_set(call, field, span.address);
	bf_set(call, field == BF_F_FROM ? BF_F_LKEY : BF_F_RKEY,
	       field == BF_F_REMOTE ? span.region->region.rkey : span.region->region.lkey);
	return 0;
}

static int address_datagram(struct bf_executor *x, struct bf_record *call, struct request *request)
{
	const struct object *qp = request->queue, *peer = request->destination;

	request->ah = HAS(call, AH) ? OBJECT(x, call, AH) : exec_own_ah(x, qp->pd);
	if (!request->ah)
		return SKIPPED;
	if (!FEATURE(x, LOOPBACK) && (request->ah->side != qp->side || peer->side == qp->side))
		return exec_skip(x, "the address handle does not lead to the peer's device");
	SET(call, AH, request->ah->id);
	SET(call, REMOTE_QPN, peer->qp.number);
	SET_DEFAULT(call, QKEY, peer->qp.qkey);
	return 0;
}

static int address_srq(struct bf_executor *x, struct bf_record *call, const struct object *peer)
{
	const struct object *srq = HAS(call, SRQ) ? OBJECT(x, call, SRQ) : peer->qp.srq;

	if (!srq || !srq->srq.xrcd)
		return exec_skip(x, "an XRC request needs an XRC SRQ");
	SET(call, SRQ, srq->id);
	SET(call, SRQ_NUM, srq->srq.number);
	return 0;
}

static int provide_destination(struct bf_executor *x, struct bf_record *call,
			       struct request *request)
{
	const struct qp *qp = &request->queue->qp;
	bool addressed = exec_is_addressed(qp->type);
	struct object *peer = addressed && HAS(call, PEER) ? OBJECT(x, call, PEER) : qp->peer;

	UNSET(call, PEER);
	if (!addressed) {
		UNSET(call, AH);
		UNSET(call, QKEY);
	}
	if (qp->type != BF_QP_XRC)
		UNSET(call, SRQ);
	if (!addressed && qp->type != BF_QP_XRC) {
		request->destination = peer;
		return peer ? exec_check_destination(x, peer) : 0;
	}
	if (!peer)
		peer = exec_decoy(x, request->queue);
	if (!peer || exec_check_destination(x, peer))
		return SKIPPED;
	request->destination = peer;
	SET(call, PEER, peer->id);
	return addressed ? address_datagram(x, call, request) : address_srq(x, call, peer);
}

static struct object *remote_pd(struct bf_executor *x, const struct bf_record *call,
				const struct request *request)
{
	const struct object *holder = HAS(call, SRQ) ? OBJECT(x, call, SRQ) : request->destination;

	return holder && holder->pd->alive ? holder->pd : request->queue->pd;
}

static int complete_send(struct bf_executor *x, struct bf_record *call, struct request *request)
{
	uint64_t op = GET(call, OP);
	bool atomic = exec_is_atomic(op);

	if (op != IBV_WR_LOCAL_INV && op != IBV_WR_SEND_WITH_INV)
		UNSET(call, INVALIDATE);
	else if (!HAS(call, INVALIDATE))
		return exec_skip(x, "the request names no key to invalidate");
	if (op == IBV_WR_LOCAL_INV) {
		call->sge_count = 0;
		SET(call, SGES, 0);
	}
	if (provide_destination(x, call, request) ||
	    provide_sges(x, call, request, atomic ? ATOMIC_LENGTH : DEFAULT_LENGTH))
		return SKIPPED;
	if (exec_is_write(op) || exec_fetches(op))
		return provide_place(x, call, BF_F_REMOTE, remote_pd(x, call, request), request,
				     atomic ? ATOMIC_LENGTH : movable_bytes(x, call));
	UNSET(call, REMOTE);
	UNSET(call, RKEY);
	return 0;
}

static int complete_receive(struct bf_executor *x, struct bf_record *call, struct request *request)
{
	const struct object *queue = request->queue;
	bool datagrams =
		queue->kind == BF_KIND_QP ? queue->qp.type == BF_QP_UD : queue->srq.datagrams;

	return provide_sges(x, call, request, DEFAULT_LENGTH + (datagrams ? GRH_BYTES : 0));
}

static int complete_bind(struct bf_executor *x, struct bf_record *call, struct request *request)
{
	const struct region *mr = &OBJECT(x, call, MR)->region;
	uint64_t offset = GET(call, OFFSET);

	SET_DEFAULT(call, LEN, offset < mr->length ? mr->length - offset : 0);
	SET(call, ADDRESS, mr->base + offset);
	SET(call, RKEY, ibv_inc_rkey(OBJECT(x, call, MW)->region.rkey));
	return provide_destination(x, call, request);
}

static int complete_memcpy(struct bf_executor *x, struct bf_record *call, struct request *request)
{
	/* A longer copy is refused, and needs no memory. */
	uint64_t length = GET(call, LEN) > LIMIT(x, MAX_MEMCPY) ? DEFAULT_LENGTH : GET(call, LEN);
	struct object *pd = request->queue->pd;

	if (afford(x, length) || provide_place(x, call, BF_F_FROM, pd, request, length))
		return SKIPPED;
	return provide_place(x, call, BF_F_TO, pd, request, length);
}

static int complete_mkey(struct bf_executor *x, struct bf_record *call, struct request *request)
{
	if (GET(call, LAYOUT) == BF_LAYOUT_KEEP) {
		call->sge_count = 0;
		SET(call, SGES, 0);
	}
	SET_DEFAULT(call, WIRE_BLOCK, GET(call, BLOCK));
	return provide_sges(x, call, request, DEFAULT_LENGTH);
}

static int complete(struct bf_executor *x, struct bf_record *call, struct request *request)
{
	if (call->op == BF_OP_POST_RECV)
		return complete_receive(x, call, request);
	if (exec_is_target(request->queue->qp.type))
		return exec_skip(x, "a target has no send queue");
	if (call->op == BF_OP_POST)
		return complete_send(x, call, request);
	if (call->op == BF_OP_POST_BIND)
		return complete_bind(x, call, request);
	if (call->op == BF_OP_POST_MEMCPY)
		return complete_memcpy(x, call, request);
	return complete_mkey(x, call, request);
}

static void move_window(struct bf_executor *x, const struct bf_record *call, struct region *window)
{
	window->old_rkey = window->rkey;
	window->rkey = GET(call, RKEY);
	window->base = GET(call, ACCESS) & IBV_ACCESS_ZERO_BASED ? 0 : GET(call, ADDRESS);
	window->length = GET(call, LEN);
	/* The offset may lie anywhere, which is undefined for a pointer. */
	window->memory =
		(uint8_t *)((uintptr_t)OBJECT(x, call, MR)->region.memory + GET(call, OFFSET));
}

static int lay_out(struct bf_executor *x, const struct bf_record *call, struct region *mkey)
{
	bool interleaved = GET(call, LAYOUT) == BF_LAYOUT_INTERLEAVED;
	struct layout *layout = &mkey->layout;
	struct span *pieces = exec_scratch(x, call->sge_count, sizeof(*pieces));

	if (!pieces)
		return SKIPPED;
	layout->has_signature = GET(call, MEM_SIG) || GET(call, WIRE_SIG) ||
				(layout->has_signature && !GET(call, RESET_SIG));
	if (GET(call, LAYOUT) == BF_LAYOUT_KEEP)
		return 0;
	for (size_t i = 0; i < call->sge_count; i++)
		pieces[i] = (struct span){ x->operands.regions[i], call->sges[i].address,
					   call->sges[i].length };
	layout->pieces = pieces;
	layout->count = call->sge_count;
	layout->skip = interleaved ? GET(call, SKIP) : 0;
	layout->rounds = interleaved ? GET(call, ROUNDS) : 1;
	mkey->length = GET(call, LEN) * layout->rounds;
	return 0;
}

/* Later requests of the same batch already see the window or mkey as this one leaves it. */
static int anticipate(struct bf_executor *x, const struct bf_record *call, struct pending *pending)
{
	struct object *changed = HAS(call, MW) ? OBJECT(x, call, MW) : OBJECT(x, call, MKEY);

	if (!changed)
		return 0;
	pending->before = exec_scratch(x, 1, sizeof(*pending->before));
	if (!pending->before)
		return SKIPPED;
	*pending->before = changed->region;
	pending->changed = changed;
	if (changed->kind == BF_KIND_MKEY)
		return lay_out(x, call, &changed->region);
	pending->request->window = changed;
	pending->request->rkey_before = changed->region.rkey;
	move_window(x, call, &changed->region);
	return 0;
}

void exec_withdraw(const struct pending *pending)
{
	if (pending->changed)
		pending->changed->region = *pending->before;
}

int exec_request(struct bf_executor *x, struct bf_record *call)
{
	struct request *request = &x->requests[x->run.request_count];
	struct pending pending = { .statement = x->run.statement, .request = request };
	bf_name_id name = x->run.statement->results[0];
	const char *obstacle;

	x->run.request_count++;
	*request = (struct request){ .queue = OBJECT(x, call, TARGET), .result = SKIPPED };
	request->is_receive = call->op == BF_OP_POST_RECV;
	request->signalled = request->is_receive || request->queue->qp.signals_all ||
			     (GET(call, FLAGS) & IBV_SEND_SIGNALED);
	call->kind = BF_RECORD_REQUEST;
	SET(call, WR_ID, exec_wr_id(x, request));
	if (complete(x, call, request))
		return SKIPPED;
	if (x->run.repaired_parts)
		exec_repair(x, call);
	obstacle = exec_request_obstacle(x, call);
	if (obstacle)
		return exec_skip(x, obstacle);
	if (name != BF_NO_NAME) {
		struct binding *binding = exec_bind_result(x, name, 0);

		request->previous = binding->request;
		binding->request = request;
		if (binding->contents_wanted)
			exec_keep_contents(x, request, call);
	}
	if (anticipate(x, call, &pending))
		return SKIPPED;
	return exec_add_to_batch(x, &pending, call);
}

int exec_cancel(struct bf_executor *x, struct bf_record *call)
{
	struct ibv_qp_ex *qp = OBJECT(x, call, TARGET)->qp.extended;
	int count;

	if (!qp)
		return exec_skip(x, "the QP was not created for the new post API");
	if (!exec_enter(x, call))
		return SKIPPED;
	count = mlx5dv_qp_cancel_posted_send_wrs(mlx5dv_qp_ex_from_ibv_qp_ex(qp), GET(call, WR_ID));
	if (!exec_leave(x, BF_MIN(count, 0)))
		SET(&x->reply, COUNT, count);
	SET(&x->reply, RETURNED, (int64_t)count);
	return exec_reply(x);
}
