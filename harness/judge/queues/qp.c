/* Sets up QPs, and finds QPs and SRQs by their numbers. */
#include "harness/judge/queues/qp.h"

static uint64_t number_key(const struct queues *queues, bool side, uint32_t number)
{
	return low_bits(number, PROFILE(queues)->qp_num_bits) << 2 | side;
}

struct qp *bfj_find_qp(const struct queues *queues, bool side, uint32_t number)
{
	return bfj_map_get(&queues->by_number, number_key(queues, side, number));
}

static void take_number(struct queues *queues, uint64_t key, struct object *object)
{
	struct object *old = bfj_map_get(&queues->by_number, key);

	if (old && old != object)
		bfj_rerun_users(queues->objects, &old->usage);
	bfj_map_put(&queues->by_number, key, object);
}

/* Returns whether the CQ may hold completions of a destroyed QP. */
static bool note_reuse(struct cq *cq, enum number_reuse how)
{
	if (!cq || !cq->stale || !cq->saw_destroy)
		return false;
	cq->number_reuse |= how;
	return true;
}

static enum number_reuse compare_depths(uint32_t old, uint32_t new)
{
	return old == new ? REUSE_SAME_DEPTH : REUSE_OTHER_DEPTH;
}

static void inherit_number(struct qp *qp, const struct qp *old)
{
	const struct qp *older = old->predecessor;

	if (older) {
		note_reuse(older->send_cq, REUSE_REPEATED);
		note_reuse(older->receive_cq, REUSE_REPEATED);
	}
	qp->predecessor = older;
	if (note_reuse(old->send_cq, compare_depths(old->caps.depth, qp->caps.depth)))
		qp->predecessor = old;
	if (note_reuse(old->receive_cq,
		       compare_depths(old->caps.receive_depth, qp->caps.receive_depth)))
		qp->predecessor = old;
}

void bfj_set_qp_number(struct queues *queues, struct qp *qp, uint32_t number)
{
	const struct qp *old = bfj_find_qp(queues, qp->object.side, number);

	if (old && !old->object.alive)
		inherit_number(qp, old);
	qp->number = number;
	take_number(queues, number_key(queues, qp->object.side, number), &qp->object);
}

/* QPs and SRQs share a map. */
static uint64_t srq_number_key(bool side, uint32_t number)
{
	return (uint64_t)number << 2 | 2 | side;
}

struct srq *bfj_find_srq(const struct queues *queues, bool side, uint32_t number)
{
	return bfj_map_get(&queues->by_number, srq_number_key(side, number));
}

void bfj_set_srq_number(struct queues *queues, struct srq *srq, uint32_t number)
{
	take_number(queues, srq_number_key(srq->object.side, number), &srq->object);
}

bool bfj_has_receive_queue(const struct queues *queues)
{
	enum bf_qp_type type = ARGUMENT(queues, TYPE);

	return has_send_queue(type) && type != BF_QP_XRC && type != BF_QP_DC && !GIVEN(queues, SRQ);
}

static void describe_transport(const struct queues *queues, struct qp *qp)
{
	bool scatters = DEVICE_HAS(queues, MLX5) && qp->type != BF_QP_DEVX &&
			ARGUMENT(queues, SCATTER) != BF_SCATTER_OFF;

	qp->acknowledged =
		qp->type != BF_QP_UD && qp->type != BF_QP_UC && !DEVICE_HAS(queues, IWARP);
	qp->connected = !is_datagram(qp) && qp->type != BF_QP_DC && qp->type != BF_QP_DCT;
	qp->ordered = qp->type != BF_QP_SRD && !PROFILE(queues)->unordered_queues;
	qp->flags = ARGUMENT(queues, QP_FLAGS);
	qp->create_flags = ARGUMENT(queues, CREATE_FLAGS);
	qp->sl = ARGUMENT(queues, SL);
	qp->streams = GIVEN(queues, LOG_STREAMS) ? bfj_bit(ARGUMENT(queues, LOG_STREAMS)) : 0;
	qp->attr.qkey = ARGUMENT(queues, QKEY);
	qp->attr.rnr_retry = ENDLESS_RNR_RETRY;
	qp->signals_all = ARGUMENT(queues, SIG_ALL);
	qp->scatters_receives = scatters || DEVICE_HAS(queues, INLINE_RECEIVE);
	qp->scatters_responses =
		scatters && (qp->signals_all || ARGUMENT(queues, SCATTER) == BF_SCATTER_ON);
}

static void attach_queues(struct queues *queues, struct qp *qp)
{
	enum certainty hold = qp->type == BF_QP_DEVX ? MAYBE : SURELY;

	qp->send_cq = bfj_argument(queues->objects, BF_F_CQ, BF_KIND_CQ);
	qp->receive_cq = bfj_argument(queues->objects, BF_F_RECV_CQ, BF_KIND_CQ);
	qp->srq = bfj_argument(queues->objects, BF_F_SRQ, BF_KIND_SRQ);
	qp->xrcd = bfj_argument(queues->objects, BF_F_XRCD, BF_KIND_XRCD);
	bfj_keep(&qp->object, qp->send_cq, hold);
	bfj_keep(&qp->object, qp->receive_cq, hold);
	bfj_keep(&qp->object, qp->srq, hold);
	bfj_keep(&qp->object, qp->xrcd, MAYBE);
	if (qp->xrcd)
		qp->xrcd = qp->xrcd->domain;
	qp->rq.own.owner = qp->rq.unsolicited.owner = &qp->object;
	if (qp->srq && qp->srq->tags)
		qp->receive_cq = qp->srq->cq;
	if (qp->srq) {
		qp->rq.queue = &qp->srq->queue;
	} else if (bfj_has_receive_queue(queues)) {
		qp->rq.queue = &qp->rq.own;
		qp->rq.queue->depth = qp->caps.receive_depth;
		qp->rq.queue->max_sge = qp->caps.receive_sges;
	}
}

void bfj_init_qp(struct queues *queues, struct qp *qp, const struct qp_caps *caps)
{
	qp->type = ARGUMENT(queues, TYPE);
	qp->caps = *caps;
	qp->next = queues->qps;
	queues->qps = qp;
	qp->state.possible = STATE(RESET);
	qp->object.hides_events = qp->type == BF_QP_DEVX;
	bfj_add_stream(queues->objects, &qp->stream);
	describe_transport(queues, qp);
	attach_queues(queues, qp);
}

uint32_t bfj_error_states(const struct queues *queues, const struct qp *qp)
{
	if (PROFILE(queues)->errors_may_spare_qp)
		return ERROR_STATES;
	return qp->acknowledged || DEVICE_HAS(queues, IWARP) || PROFILE(queues)->lacks_sqe
		       ? STATE(ERR)
		       : STATE(SQE);
}

enum certainty bfj_will_flush(const struct queues *queues, const struct qp *qp)
{
	if (qp->state.fatal &&
	    (qp->state.fatal->qp != qp || bfj_error_states(queues, qp) == STATE(ERR)))
		return SURELY;
	return certainty_in(qp->state.possible, STATE(ERR));
}
