/* The calls that make, change and query QPs. */
#include <infiniband/mlx5dv.h>

#include "harness/judge/parts.h"

/* What every device can give one QP at once, if its limits are no lower. */
#define MODEST_DEPTH 512
#define MODEST_SGES 8
#define MODEST_INLINE 256

#define PSN_BITS 24

static uint64_t number_key(const struct bf_judge *judge, bool side, uint32_t number)
{
	return low_bits(number, judge->profile->qp_num_bits) << 2 | side;
}

struct qp *bfj_find_qp(const struct bf_judge *judge, bool side, uint32_t number)
{
	return bfj_map_get(&judge->numbers, number_key(judge, side, number));
}

static void set_number(struct bf_judge *judge, struct qp *qp, uint32_t number)
{
	struct qp *old = bfj_find_qp(judge, qp->object.side, number);

	if (old && old != qp)
		bfj_disturb(judge, &old->object.usage);
	qp->number = number;
	bfj_map_put(&judge->numbers, number_key(judge, qp->object.side, number), qp);
}

static bool has_send_queue(enum bf_qp_type type)
{
	return type != BF_QP_XRC_RECV && type != BF_QP_DCT;
}

static bool has_receive_queue(const struct bf_judge *judge)
{
	enum bf_qp_type type = ARGUMENT(judge, TYPE);

	return has_send_queue(type) && type != BF_QP_XRC && type != BF_QP_DC && !GIVEN(judge, SRQ);
}

static uint64_t plain_builders(const struct bf_judge *judge, enum bf_qp_type type)
{
	uint64_t ops = IBV_QP_EX_WITH_SEND;

	if (DEVICE_HAS(judge, IMMEDIATE))
		ops |= IBV_QP_EX_WITH_SEND_WITH_IMM;
	if (type == BF_QP_UD)
		return ops;
	if (DEVICE_HAS(judge, WRITE))
		ops |= IBV_QP_EX_WITH_RDMA_WRITE;
	if (DEVICE_HAS(judge, READ) && type != BF_QP_UC)
		ops |= IBV_QP_EX_WITH_RDMA_READ;
	return ops;
}

/* A device may give more SGEs than it promises, since their limit follows from a WQE's size. */
static void rule_on_sges(const struct bf_judge *judge, struct ruling *ruling, enum bf_field field)
{
	uint64_t sges = bf_get(&judge->call, field), limit = device_limit(judge, field);

	bfj_rule(ruling, surely_if(sges / 4 > limit), bf_fields[field].name);
	bfj_rule(ruling, maybe_if(!sges || sges > BF_MIN(limit, MODEST_SGES)),
		 bf_fields[field].name);
}

static void rule_on_creation(const struct bf_judge *judge, struct ruling *ruling)
{
	enum bf_qp_type type = ARGUMENT(judge, TYPE);
	const struct srq *srq = bfj_argument(judge, BF_F_SRQ, BF_KIND_SRQ);
	uint64_t most_inline = BF_MIN(device_limit(judge, BF_F_MAX_INLINE), MODEST_INLINE);

	if (has_send_queue(type)) {
		bfj_rule_on_size(judge, ruling, BF_F_MAX_SEND_WR, BF_F_MAX_QP_WR, MODEST_DEPTH);
		rule_on_sges(judge, ruling, BF_F_MAX_SEND_SGE);
	}
	/* With no receives, their SGEs do not count, nor the other way round. */
	if (has_receive_queue(judge)) {
		bfj_rule_on_size(judge, ruling, BF_F_MAX_RECV_WR, BF_F_MAX_RQ_WR, MODEST_DEPTH);
		rule_on_sges(judge, ruling, BF_F_MAX_RECV_SGE);
	}
	if (!ARGUMENT(judge, MAX_SEND_WR) || !ARGUMENT(judge, MAX_RECV_WR) ||
	    !ARGUMENT(judge, MAX_RECV_SGE) || type == BF_QP_DEVX)
		ruling->refused = both(ruling->refused, MAYBE);
	bfj_rule(ruling, maybe_if(ARGUMENT(judge, MAX_INLINE) > most_inline), "max_inline");
	bfj_rule(ruling, maybe_if(ARGUMENT(judge, OPS) & ~plain_builders(judge, type)), "ops");
	bfj_rule(ruling, maybe_if(ARGUMENT(judge, QP_FLAGS)), "qp_flags");
	bfj_rule(ruling, maybe_if(ARGUMENT(judge, SCATTER) && !has_receive_queue(judge)),
		 "scatter");
	bfj_rule(ruling, maybe_if(ARGUMENT(judge, SCATTER) && type != BF_QP_RC), "scatter");
	bfj_rule(ruling, maybe_if(ARGUMENT(judge, COMMAND_FIELD)), "command");
	bfj_rule(ruling,
		 maybe_if(srq && (srq->xrcd || type == BF_QP_UC ||
				  ARGUMENT(judge, MAX_RECV_WR) > MODEST_DEPTH ||
				  ARGUMENT(judge, MAX_RECV_SGE) > MODEST_SGES)),
		 "srq");
}

static void describe_transport(const struct bf_judge *judge, struct qp *qp)
{
	bool scatters = DEVICE_HAS(judge, MLX5) && qp->type != BF_QP_DEVX &&
			ARGUMENT(judge, SCATTER) != BF_SCATTER_OFF;

	qp->acknowledged =
		qp->type != BF_QP_UD && qp->type != BF_QP_UC && !DEVICE_HAS(judge, IWARP);
	qp->connected = !is_datagram(qp) && qp->type != BF_QP_DC && qp->type != BF_QP_DCT;
	qp->ordered = qp->type != BF_QP_SRD && !judge->profile->unordered_queues;
	qp->flags = ARGUMENT(judge, QP_FLAGS);
	qp->qkey = ARGUMENT(judge, QKEY);
	qp->rnr_retry = ENDLESS_RNR_RETRY;
	qp->signals_all = ARGUMENT(judge, SIG_ALL);
	qp->scatters_receives = scatters;
	qp->scatters_responses =
		scatters && (qp->signals_all || ARGUMENT(judge, SCATTER) == BF_SCATTER_ON);
}

static void attach_queues(struct bf_judge *judge, struct qp *qp, const struct bf_record *result)
{
	enum odds hold = qp->type == BF_QP_DEVX ? MAYBE : SURELY;

	qp->send_cq = bfj_argument(judge, BF_F_CQ, BF_KIND_CQ);
	qp->receive_cq = bfj_argument(judge, BF_F_RECV_CQ, BF_KIND_CQ);
	qp->srq = bfj_argument(judge, BF_F_SRQ, BF_KIND_SRQ);
	qp->xrcd = bfj_argument(judge, BF_F_XRCD, BF_KIND_XRCD);
	bfj_keep(&qp->object, qp->send_cq, hold);
	bfj_keep(&qp->object, qp->receive_cq, hold);
	bfj_keep(&qp->object, qp->srq, hold);
	bfj_keep(&qp->object, qp->xrcd, MAYBE);
	qp->own_queue.owner = qp->unsolicited.owner = &qp->object;
	if (has_send_queue(qp->type)) {
		qp->depth = bfj_check_cap(judge, result, BF_F_MAX_SEND_WR);
		qp->max_sge = bfj_check_cap(judge, result, BF_F_MAX_SEND_SGE);
		qp->max_inline = qp->depth ? bfj_check_cap(judge, result, BF_F_MAX_INLINE) : 0;
	}
	if (qp->srq) {
		qp->queue = &qp->srq->queue;
	} else if (has_receive_queue(judge)) {
		qp->queue = &qp->own_queue;
		qp->queue->depth = bfj_check_cap(judge, result, BF_F_MAX_RECV_WR);
		if (qp->queue->depth)
			qp->queue->max_sge = bfj_check_cap(judge, result, BF_F_MAX_RECV_SGE);
	}
}

static bool is_broken(const struct cq *cq)
{
	return cq && cq->object.tainted;
}

void bfj_create_qp(struct bf_judge *judge, const struct bf_record *result)
{
	enum bf_qp_type type = ARGUMENT(judge, TYPE);
	struct ruling ruling = { 0 };
	struct qp *qp;

	rule_on_creation(judge, &ruling);
	if (!bfj_check_result(judge, result, &ruling))
		return;
	qp = bfj_create(judge, BF_KIND_QP, sizeof(*qp), type == BF_QP_DEVX ? MAYBE : SURELY);
	qp->type = type;
	qp->next = judge->run.qps;
	judge->run.qps = qp;
	qp->states = STATE(RESET);
	describe_transport(judge, qp);
	attach_queues(judge, qp, result);
	if (type != BF_QP_DCT)
		set_number(judge, qp, bf_get(result, BF_F_QP_NUM));
	/* The library's own size checks rest on this number. */
	if (qp->max_inline > INT32_MAX)
		bfj_taint(judge, &qp->object);
	bfj_feature(judge, FEATURE_SHAPE, type << 8 | ARGUMENT(judge, VIA),
		    qp->flags << 4 | qp->signals_all << 2 | ARGUMENT(judge, SCATTER), !!qp->srq);
	/* An iWARP QP has no states to speak of until it is connected. */
	if (DEVICE_HAS(judge, IWARP) || (qp->srq && qp->srq->xrcd))
		bfj_lose(judge, qp);
	if ((qp->srq && qp->srq->xrcd) || is_broken(qp->send_cq) || is_broken(qp->receive_cq))
		bfj_taint(judge, &qp->object);
}

static void take_attributes(struct bf_judge *judge, struct qp *qp, uint64_t mask)
{
	const struct object *peer = bfj_object(judge, &judge->call, BF_F_PEER, BF_KIND_QP);

	if (mask & IBV_QP_ACCESS_FLAGS)
		qp->access = ARGUMENT(judge, ACCESS);
	if (mask & IBV_QP_QKEY)
		qp->qkey = ARGUMENT(judge, QKEY);
	if (mask & IBV_QP_PATH_MTU)
		qp->mtu = ARGUMENT(judge, MTU);
	if (mask & IBV_QP_TIMEOUT)
		qp->timeout = ARGUMENT(judge, TIMEOUT);
	if (mask & IBV_QP_RETRY_CNT)
		qp->retry = ARGUMENT(judge, RETRY);
	if (mask & IBV_QP_RNR_RETRY)
		qp->rnr_retry = ARGUMENT(judge, RNR_RETRY);
	if (mask & IBV_QP_MAX_QP_RD_ATOMIC)
		qp->reads_out = ARGUMENT(judge, RD_ATOMIC);
	if (mask & IBV_QP_MAX_DEST_RD_ATOMIC)
		qp->reads_in = ARGUMENT(judge, RD_ATOMIC);
	if (mask & IBV_QP_SQ_PSN)
		qp->send_psn = low_bits(ARGUMENT(judge, PSN), PSN_BITS);
	if (mask & IBV_QP_RQ_PSN)
		qp->receive_psn = low_bits(ARGUMENT(judge, PSN), PSN_BITS);
	if (mask & IBV_QP_DEST_QPN) {
		qp->remote_number = ARGUMENT(judge, REMOTE_QPN);
		qp->remote_side = peer && peer->side;
	}
}

static void move_to(struct bf_judge *judge, struct qp *qp, enum ibv_qp_state state, uint64_t mask)
{
	bool threatened = qp->states & ERROR_STATES;
	bool recovers = odds_in(qp->states, STATE(SQE)) && !qp->threat.outside && !qp->sends.count;

	if (state == IBV_QPS_RTS && qp->brake && qp->software_state != IBV_QPS_SQD)
		bfj_lose(judge, qp);
	if (threatened && !recovers)
		bfj_lose(judge, qp);
	if (state == IBV_QPS_RTS)
		qp->brake = NULL;
	bfj_clear_threats(judge, qp, 1U << state);
	if (state == IBV_QPS_SQD && qp->software_state != IBV_QPS_SQD) {
		qp->drain_position = qp->total_sends;
		qp->draining = true;
		bfj_expect_event(judge, &qp->object, EVENT(SQ_DRAINED), MAYBE);
		if ((mask & IBV_QP_EN_SQD_ASYNC_NOTIFY) && !qp->unconfirmed)
			bfj_expect_event(judge, &qp->object, EVENT(SQ_DRAINED), SURELY);
	}
	if (state != IBV_QPS_SQD)
		bfj_forgive_events(judge, &qp->object, EVENT(SQ_DRAINED));
	qp->reached_rts |= state == IBV_QPS_RTS;
}

static void apply_modify(struct bf_judge *judge, struct qp *qp, uint64_t mask)
{
	enum ibv_qp_state state = ARGUMENT(judge, STATE);

	if (!(mask & IBV_QP_STATE)) {
		take_attributes(judge, qp, mask);
	} else if (state == IBV_QPS_RESET) {
		bfj_reset_qp(judge, qp);
	} else if (state == IBV_QPS_ERR) {
		bfj_force_error(judge, qp);
		qp->software_state = state;
	} else if (state < IBV_QPS_ERR) {
		take_attributes(judge, qp, mask);
		move_to(judge, qp, state, mask);
		qp->software_state = state;
	}
	if (!(mask & IBV_QP_STATE) || (state != IBV_QPS_RESET && state != IBV_QPS_ERR)) {
		bfj_disturb_qp(judge, qp);
		bfj_disturb(judge, &qp->object.usage);
	}
}

void bfj_modify_qp(struct bf_judge *judge, const struct bf_record *result)
{
	struct qp *qp = bfj_argument(judge, BF_F_TARGET, BF_KIND_QP);
	uint64_t mask = ARGUMENT(judge, MASK);
	struct ruling ruling = { 0 };
	bool succeeded;

	if (!qp)
		return;
	bfj_rule_on_transition(judge, qp, &ruling);
	succeeded = bfj_check_result(judge, result, &ruling);
	bfj_feature(judge, FEATURE_TRANSITION, qp->type << 8 | qp->states,
		    mask & IBV_QP_STATE ? ARGUMENT(judge, STATE) : UINT8_MAX,
		    succeeded << 2 | !!qp->sends.count << 1 | !!qp->own_queue.posted.count);
	if (!succeeded)
		return;
	apply_modify(judge, qp, mask);
	if (qp->type == BF_QP_DCT && qp->software_state == IBV_QPS_RTR)
		set_number(judge, qp, bf_get(result, BF_F_QP_NUM));
	if (DEVICE_HAS(judge, IWARP) && qp->reached_rts)
		bfj_lose(judge, bfj_find_qp(judge, qp->remote_side, qp->remote_number));
	if (ARGUMENT(judge, COMMAND_FIELD))
		bfj_give_up(judge, MUTATED_COMMAND);
	else if (ruling.refused == SURELY)
		bfj_taint(judge, &qp->object);
	else if (bfj_has_odd_attribute(judge) || DEVICE_HAS(judge, IWARP))
		bfj_lose(judge, qp);
}

static void check_queried_cap(struct bf_judge *judge, const struct bf_record *result,
			      enum bf_field field, uint32_t given)
{
	if (bf_has(result, field) && result->values[field] < given)
		bfj_report(judge,
			   &(struct charge){ CHECK_CAPS, .aspect = bf_fields[field].name,
					     .expected = "as_created", .observed = "smaller",
					     .field = field, .wanted = given },
			   "%s was %u at creation and is %u in a query", bf_fields[field].name,
			   given, (unsigned)result->values[field]);
}

static void report_state(struct bf_judge *judge, struct qp *qp, uint64_t state)
{
	const struct request *cause = qp->threat.first;
	const char *fault = judge->run.failure_injected ? "injected_failure" : NULL;
	size_t index = judge->run.violation_count;
	char expected[WORDS_SIZE];

	bfj_report(judge,
		   &(struct charge){ CHECK_STATE, .object = &qp->object, .operation = "query_qp",
				     .fault = !cause		? fault
					      : cause->qp == qp ? "failed_send"
								: "failed_responder",
				     .expected = bfj_words(bf_words_state, qp->states, expected),
				     .observed = bfj_word(bf_words_state, state),
				     .field = BF_F_STATE, .wanted = bfj_lowest(qp->states) },
		   "the QP made on line %u, of type %s", qp->object.line,
		   bfj_word(bf_words_type, qp->type));
	bfj_suspect_sends(judge, qp, index);
	bfj_taint(judge, &qp->object);
}

void bfj_query_qp(struct bf_judge *judge, const struct bf_record *result)
{
	struct qp *qp = bfj_argument(judge, BF_F_TARGET, BF_KIND_QP);
	uint64_t state = bf_get(result, BF_F_STATE);
	struct ruling ruling = { 0 };

	if (!qp)
		return;
	bfj_rule(&ruling, maybe_if(qp->type == BF_QP_DCT || qp->type == BF_QP_DEVX), "type");
	if (!bfj_check_result(judge, result, &ruling) || qp->object.tainted)
		return;
	check_queried_cap(judge, result, BF_F_MAX_SEND_WR, qp->depth);
	check_queried_cap(judge, result, BF_F_MAX_RECV_WR, qp->own_queue.depth);
	qp->software_state = state;
	if (!(qp->states & bfj_bit(state)) && !qp->lost)
		report_state(judge, qp, state);
	else if (state == IBV_QPS_ERR || state == IBV_QPS_SQE)
		bfj_observe_error(judge, qp, 1U << state);
	else if (!judge->run.unconfirmed && !qp->doom && !qp->lost && !qp->sends.count &&
		 !qp->arrivals && !qp->brake && DEVICE_HAS(judge, VIRTUAL))
		bfj_clear_threats(judge, qp, 1U << state);
	else if (state == IBV_QPS_SQD && qp->brake)
		qp->states &= ~STATE(RTS);
}

static void connect_iwarp(struct bf_judge *judge, struct qp *qp, const struct qp *peer)
{
	bool is_clean = !qp->object.tainted && !qp->total_sends && !qp->reached_rts;

	qp->remote_number = peer->number;
	qp->remote_side = peer->object.side;
	qp->access = REMOTE_RIGHTS;
	qp->reads_in = qp->reads_out = ARGUMENT(judge, RD_ATOMIC);
	qp->reached_rts = true;
	qp->software_state = IBV_QPS_RTS;
	qp->lost = !is_clean;
	bfj_clear_threats(judge, qp, STATE(RTS));
	bfj_expect_event(judge, &qp->object, EVENT(COMM_EST), MAYBE);
}

void bfj_connect(struct bf_judge *judge, const struct bf_record *result)
{
	struct qp *qp = bfj_argument(judge, BF_F_TARGET, BF_KIND_QP);
	struct qp *peer = bfj_argument(judge, BF_F_PEER, BF_KIND_QP);

	if (!qp || !peer || bf_get(result, BF_F_RESULT))
		return;
	connect_iwarp(judge, qp, peer);
	connect_iwarp(judge, peer, qp);
}
