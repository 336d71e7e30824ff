/* Completes a work request with what the statement leaves out: buffers, a destination, a wr_id. */
#include "harness/planner/post.h"

#include "harness/planner/context.h"
#include "harness/planner/expect.h"
#include "harness/planner/preconditions.h"
#include "harness/planner/repair.h"
#include "harness/planner/resources.h"

#define DEFAULT_LENGTH 64
#define ATOMIC_LENGTH 8
#define LONGEST_OVERRUN 4096
#define LONGEST_STRIDED (1 << 20)

typedef int completer(struct bf_planner *p, struct bf_record *call, struct request *request);

static int charge_bytes(struct bf_planner *p, uint64_t bytes)
{
	uint64_t most = p->run.execution->max_bytes;

	if (most && bytes > most - p->requests.moved) {
		p->run.outcome->cut = true;
		return plan_skip(p, "the program moves more bytes than this run allows");
	}
	p->requests.moved += bytes;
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

static int make_sges(struct bf_planner *p, struct bf_record *call, struct request *request)
{
	uint64_t count = GET(call, SGES), total = GET(call, LEN), left = total;

	if (count && charge_bytes(p, total))
		return SKIPPED;
	for (uint64_t i = 0; i < count; i++) {
		uint64_t length = i + 1 < count ? piece_length(total, count, i) : left;
		struct span span = { .length = room_for(call, length) };

		if (length > UINT32_MAX)
			return plan_skip(p, "an SGE cannot be this long");
		if (plan_fresh_bytes(p, request->queue->pd,
				     call->op == BF_OP_POST_MKEY ? NULL : request, &span))
			return SKIPPED;
		p->names.operands.regions[i] = span.region;
		p->names.operands.sges[i] =
			(struct bf_sge){ span.address, length, span.region->region.lkey };
		left -= length;
	}
	call->sges = p->names.operands.sges;
	call->sge_count = count;
	return 0;
}

/* A length far beyond its region moves nothing. A short one may: inline, or under another key. */
static uint64_t movable_bytes(const struct bf_planner *p, const struct bf_record *call)
{
	uint64_t bytes = 0;

	for (size_t i = 0; i < call->sge_count; i++) {
		const struct region *region = &p->names.operands.regions[i]->region;
		uint64_t most = BF_MAX(region->length, LONGEST_OVERRUN);

		/* A null MR has no end. */
		bytes += region->backing == BF_BACKING_NULL ? call->sges[i].length
							    : BF_MIN(call->sges[i].length, most);
	}
	return bytes;
}

static int provide_sges(struct bf_planner *p, struct bf_record *call, struct request *request,
			uint64_t default_length)
{
	uint64_t total = 0;

	SET_DEFAULT(call, LEN, default_length);
	if (call->sge_count ? charge_bytes(p, movable_bytes(p, call)) : make_sges(p, call, request))
		return SKIPPED;
	for (size_t i = 0; i < call->sge_count; i++)
		total += call->sges[i].length;
	SET(call, LEN, total);
	SET(call, SGES, call->sge_count);
	return 0;
}

/* Gives `field`, which is a place, `length` fresh bytes unless the statement names some. */
static int provide_place(struct bf_planner *p, struct bf_record *call, enum bf_field field,
			 struct object *pd, struct request *request, uint64_t length)
{
	struct span span = { .length = length };

	if (bf_has(call, field))
		return 0;
	if (plan_fresh_bytes(p, pd, request, &span))
		return SKIPPED;
	p->names.operands.places[field] = span.region;
	bf_set(call, field, span.address);
	bf_set(call, field == BF_F_FROM ? BF_F_LKEY : BF_F_RKEY,
	       field == BF_F_REMOTE ? span.region->region.rkey : span.region->region.lkey);
	return 0;
}

static int address_datagram(struct bf_planner *p, struct bf_record *call, struct request *request)
{
	const struct object *qp = request->queue, *peer = request->destination;

	request->ah = OBJECT(p, call, AH) ?: plan_own_ah(p, qp->pd);
	if (!request->ah)
		return SKIPPED;
	if (!FEATURE(p, LOOPBACK) && (request->ah->side != qp->side || peer->side == qp->side))
		return plan_skip(p, "the address handle does not lead to the peer's device");
	SET(call, AH, request->ah->id);
	if (request->ah->group && qp->qp.type != BF_QP_UD)
		return plan_skip(p, "only UD sends to a multicast group");
	SET(call, REMOTE_QPN, request->ah->group ? BF_MULTICAST_QPN : peer->qp.number);
	SET_DEFAULT(call, QKEY, peer->qp.qkey);
	return 0;
}

static int address_srq(struct bf_planner *p, struct bf_record *call, const struct object *peer)
{
	const struct object *srq = OBJECT(p, call, SRQ) ?: peer->qp.srq;

	if (!srq || !srq->srq.xrcd)
		return plan_skip(p, "an XRC request needs an XRC SRQ");
	SET(call, SRQ, srq->id);
	SET(call, SRQ_NUM, srq->srq.number);
	return 0;
}

static int provide_destination(struct bf_planner *p, struct bf_record *call,
			       struct request *request)
{
	const struct qp *qp = &request->queue->qp;
	bool addressed = bf_is_addressed(qp->type);
	struct object *peer = addressed && HAS(call, PEER) ? OBJECT(p, call, PEER) : qp->peer;

	UNSET(call, PEER);
	if (!addressed) {
		UNSET(call, AH);
		UNSET(call, QKEY);
	}
	if (qp->type != BF_QP_XRC)
		UNSET(call, SRQ);
	if (!addressed && qp->type != BF_QP_XRC) {
		request->destination = peer;
		return peer ? plan_check_destination(p, peer) : 0;
	}
	if (!peer)
		peer = plan_decoy(p, request->queue);
	if (!peer || plan_check_destination(p, peer))
		return SKIPPED;
	request->destination = peer;
	SET(call, PEER, peer->id);
	return addressed ? address_datagram(p, call, request) : address_srq(p, call, peer);
}

static struct object *remote_pd(struct bf_planner *p, const struct bf_record *call,
				const struct request *request)
{
	const struct object *holder = OBJECT(p, call, SRQ) ?: request->destination;

	return holder && holder->pd->alive ? holder->pd : request->queue->pd;
}

static int complete_send(struct bf_planner *p, struct bf_record *call, struct request *request)
{
	uint64_t op = GET(call, OP);
	bool atomic = bf_is_atomic(op);

	if (!bf_opcode_is(op, BF_REQUEST_INVALIDATES))
		UNSET(call, INVALIDATE);
	else if (!HAS(call, INVALIDATE))
		return plan_skip(p, "the request names no key to invalidate");
	if (HAS(call, HINTS) && !(request->queue->qp.flags & BF_QP_HINTS))
		return plan_skip(p, "the QP was not created for processing hints");
	if (request->queue->qp.type != BF_QP_DC)
		UNSET(call, STREAM);
	if (op == IBV_WR_LOCAL_INV) {
		call->sge_count = 0;
		SET(call, SGES, 0);
	}
	if (plan_check_answered(p, call) || provide_destination(p, call, request) ||
	    provide_sges(p, call, request, atomic ? ATOMIC_LENGTH : DEFAULT_LENGTH))
		return SKIPPED;
	if (plan_write_tag_header(p, call, request->queue))
		return SKIPPED;
	if (bf_opcode_is(op, BF_REQUEST_REMOTE))
		return provide_place(p, call, BF_F_REMOTE, remote_pd(p, call, request), request,
				     atomic ? ATOMIC_LENGTH : movable_bytes(p, call));
	UNSET(call, REMOTE);
	UNSET(call, RKEY);
	return 0;
}

static int complete_receive(struct bf_planner *p, struct bf_record *call, struct request *request)
{
	bool has_grh = request->queue->has_grh, is_fresh = !call->sge_count;

	if (provide_sges(p, call, request, DEFAULT_LENGTH + (has_grh ? GRH_BYTES : 0)))
		return SKIPPED;
	if (has_grh && is_fresh && call->sge_count && call->sges[0].length >= GRH_BYTES) {
		request->grh_at = call->sges[0].address;
		SET(call, GRH_AT, request->grh_at);
	}
	return 0;
}

static int complete_bind(struct bf_planner *p, struct bf_record *call, struct request *request)
{
	const struct region *mr = &OBJECT(p, call, MR)->region;
	uint64_t offset = GET(call, OFFSET);

	SET_DEFAULT(call, LEN, offset < mr->length ? mr->length - offset : 0);
	SET(call, ADDRESS, mr->base + offset);
	SET(call, RKEY, ibv_inc_rkey(OBJECT(p, call, MW)->region.rkey));
	return provide_destination(p, call, request);
}

static int complete_memcpy(struct bf_planner *p, struct bf_record *call, struct request *request)
{
	/* A longer copy is refused, and needs no memory. */
	uint64_t length = GET(call, LEN) > LIMIT(p, MAX_MEMCPY) ? DEFAULT_LENGTH : GET(call, LEN);
	struct object *pd = request->queue->pd;

	if (charge_bytes(p, length) || provide_place(p, call, BF_F_FROM, pd, request, length))
		return SKIPPED;
	return provide_place(p, call, BF_F_TO, pd, request, length);
}

/* A flush or an atomic write, which names remote memory and has no SGEs. */
static int complete_placement(struct bf_planner *p, struct bf_record *call, struct request *request)
{
	SET_DEFAULT(call, LEN, ATOMIC_LENGTH);
	if (GET(call, LEN) > UINT32_MAX)
		return plan_skip(p, "a range cannot be this long");
	if (provide_destination(p, call, request))
		return SKIPPED;
	return provide_place(p, call, BF_F_REMOTE, remote_pd(p, call, request), request,
			     BF_MIN(GET(call, LEN), LONGEST_OVERRUN));
}

static int complete_mkey(struct bf_planner *p, struct bf_record *call, struct request *request)
{
	struct object *mkey = OBJECT(p, call, MKEY);

	/* The application writes the tag into the mkey, so a refused request leaves it there. */
	mkey->has_tag |= HAS(call, KEY_TAG);
	if (mkey->has_tag)
		SET(call, RKEY,
		    HAS(call, KEY_TAG) ? (mkey->region.rkey & ~UINT8_MAX) | GET(call, KEY_TAG)
				       : mkey->region.rkey);
	if (GET(call, LAYOUT) == BF_LAYOUT_KEEP) {
		call->sge_count = 0;
		SET(call, SGES, 0);
	}
	if (HAS(call, CHECKED))
		SET(call, CHECK_MASK, (uint8_t)GET(call, CHECKED));
	UNSET(call, CHECKED);
	SET_DEFAULT(call, WIRE_BLOCK, GET(call, BLOCK));
	return provide_sges(p, call, request, DEFAULT_LENGTH);
}

static completer *const completers[BF_OP_COUNT] = {
	[BF_OP_POST] = complete_send,
	[BF_OP_POST_RECV] = complete_receive,
	[BF_OP_POST_BIND] = complete_bind,
	[BF_OP_POST_MEMCPY] = complete_memcpy,
	[BF_OP_POST_MKEY] = complete_mkey,
	[BF_OP_POST_FLUSH] = complete_placement,
	[BF_OP_POST_ATOMIC_WRITE] = complete_placement,
};

/* A kind of request that has no completer gets buffers, if it is declared with `sges`. */
static int complete(struct bf_planner *p, struct bf_record *call, struct request *request)
{
	if (completers[call->op])
		return completers[call->op](p, call, request);
	return HAS(call, SGES) ? provide_sges(p, call, request, DEFAULT_LENGTH) : 0;
}

static void move_window(struct bf_planner *p, const struct bf_record *call, struct region *window)
{
	window->old_rkey = window->rkey;
	window->rkey = GET(call, RKEY);
	window->base = GET(call, ACCESS) & IBV_ACCESS_ZERO_BASED ? 0 : GET(call, ADDRESS);
	window->length = GET(call, LEN);
	window->memory = OBJECT(p, call, MR)->region.memory + GET(call, OFFSET);
}

static int lay_out(struct bf_planner *p, const struct bf_record *call, struct region *mkey)
{
	bool interleaved = GET(call, LAYOUT) == BF_LAYOUT_INTERLEAVED;
	struct layout *layout = &mkey->layout;
	struct span *pieces = plan_scratch(p, call->sge_count, sizeof(*pieces));

	if (!pieces)
		return SKIPPED;
	if (HAS(call, KEY_TAG)) {
		mkey->old_rkey = mkey->rkey;
		mkey->lkey = mkey->rkey = GET(call, RKEY);
	}
	layout->has_signature = GET(call, MEM_SIG) || GET(call, WIRE_SIG) ||
				(layout->has_signature && !GET(call, RESET_SIG));
	if (GET(call, LAYOUT) == BF_LAYOUT_KEEP)
		return 0;
	for (size_t i = 0; i < call->sge_count; i++)
		pieces[i] = (struct span){ p->names.operands.regions[i], call->sges[i].address,
					   call->sges[i].length };
	layout->pieces = pieces;
	layout->count = call->sge_count;
	layout->skip = interleaved ? GET(call, SKIP) : 0;
	layout->rounds = interleaved ? GET(call, ROUNDS) : 1;
	mkey->length = GET(call, LEN) * layout->rounds;
	return 0;
}

/* Later requests of the same batch already see the window or mkey as this one leaves it. */
static int apply_change(struct bf_planner *p, const struct bf_record *call, struct pending *pending)
{
	struct object *changed = OBJECT(p, call, MW) ?: OBJECT(p, call, MKEY);

	if (!changed)
		return 0;
	pending->before = plan_scratch(p, 1, sizeof(*pending->before));
	if (!pending->before)
		return SKIPPED;
	*pending->before = changed->region;
	pending->changed = changed;
	if (changed->kind == BF_KIND_MKEY)
		return lay_out(p, call, &changed->region);
	pending->request->window = changed;
	pending->request->rkey_before = changed->region.rkey;
	move_window(p, call, &changed->region);
	return 0;
}

int plan_request(struct bf_planner *p, struct bf_record *call)
{
	struct request *request = &p->requests.table[p->requests.count];
	struct pending pending = { .statement = p->run.statement, .request = request };
	bf_name_id name = p->run.statement->results[0];

	p->requests.count++;
	*request = (struct request){ .queue = OBJECT(p, call, TARGET), .result = SKIPPED };
	request->is_receive = call->op == BF_OP_POST_RECV;
	request->signalled = request->is_receive || request->queue->qp.signals_all ||
			     (GET(call, FLAGS) & IBV_SEND_SIGNALED);
	call->kind = BF_RECORD_REQUEST;
	SET(call, WR_ID, plan_wr_id(p, request));
	if (complete(p, call, request))
		return SKIPPED;
	if (p->run.repaired_parts)
		plan_repair(p, call);
	if (plan_skip(p, plan_request_obstacle(p, call)))
		return SKIPPED;
	if (name != BF_NO_NAME) {
		struct binding *binding = plan_bind_result(p, name, 0);

		request->previous = binding->request;
		binding->request = request;
		if (binding->contents_wanted)
			plan_keep_contents(p, request, call);
	}
	if (apply_change(p, call, &pending))
		return SKIPPED;
	return plan_add_to_batch(p, &pending, call);
}

int plan_cancel(struct bf_planner *p, struct bf_record *call)
{
	if (!OBJECT(p, call, TARGET)->qp.extended)
		return plan_skip(p, "the QP was not created for the new post API");
	return plan_call(p, call);
}
