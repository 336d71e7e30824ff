/* Moves QPs between states. A QP is only ever pointed at one of the run's own. */
#include "harness/executor/internal.h"

#include "harness/executor/devx.h"

#define MOST_RD_ATOMIC 16

#define BASIC (IBV_QP_PKEY_INDEX | IBV_QP_PORT)
#define CONNECTED (BASIC | IBV_QP_ACCESS_FLAGS)
#define PATH (IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN)
#define RESPONDER (PATH | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER)
#define REQUESTER                                                                                  \
	(IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |                    \
	 IBV_QP_MAX_QP_RD_ATOMIC)

/* The attributes of the steps up to INIT, RTR and RTS, from ibv_modify_qp(3) and the drivers. */
static const int required[QP_TYPES][IBV_QPS_RTS + 1] = {
	[BF_QP_RC] = { 0, CONNECTED, RESPONDER, REQUESTER },
	[BF_QP_UC] = { 0, CONNECTED, PATH, IBV_QP_SQ_PSN },
	[BF_QP_UD] = { 0, BASIC | IBV_QP_QKEY, 0, IBV_QP_SQ_PSN },
	[BF_QP_SRD] = { 0, BASIC | IBV_QP_QKEY, 0, IBV_QP_SQ_PSN },
	[BF_QP_XRC] = { 0, CONNECTED, PATH, REQUESTER },
	[BF_QP_XRC_RECV] = { 0, CONNECTED, RESPONDER, IBV_QP_SQ_PSN | IBV_QP_TIMEOUT },
	[BF_QP_DC] = { 0, BASIC, IBV_QP_PATH_MTU | IBV_QP_AV, REQUESTER },
	[BF_QP_DCT] = { 0, CONNECTED, IBV_QP_PATH_MTU | IBV_QP_AV | IBV_QP_MIN_RNR_TIMER, 0 },
	[BF_QP_DEVX] = { 0, CONNECTED, RESPONDER, REQUESTER },
};

static uint32_t choose_mask(const struct bf_executor *x, const struct qp *qp,
			    const struct bf_record *call)
{
	enum ibv_qp_state state = GET(call, STATE);
	uint32_t mask = HAS(call, STATE) ? IBV_QP_STATE : 0;

	if (mask && state <= IBV_QPS_RTS && state != qp->state && qp->state != IBV_QPS_SQD &&
	    qp->state != IBV_QPS_SQE) {
		mask |= required[qp->type][state];
		if (qp->type == BF_QP_SRD && state == IBV_QPS_RTS && x->link->srd_rnr_retry)
			mask |= IBV_QP_RNR_RETRY;
	}
	return (mask | GET(call, WITH)) & ~GET(call, WITHOUT);
}

static void choose_attributes(struct bf_executor *x, const struct object *qp,
			      struct bf_record *call)
{
	const struct side *sides = x->link->sides;
	uint64_t rights = exec_remote_rights(x);

	assert(qp);

	SET_DEFAULT(call, ACCESS,
		    qp->qp.type == BF_QP_UC ? rights & IBV_ACCESS_REMOTE_WRITE : rights);
	SET_DEFAULT(call, MTU, BF_MIN(sides[0].port.active_mtu, sides[1].port.active_mtu));
	SET_DEFAULT(call, TIMEOUT, x->link->ack_timeout);
	SET_DEFAULT(call, RD_ATOMIC, BF_MIN(LIMIT(x, MAX_RD_ATOMIC), MOST_RD_ATOMIC));
}

static int choose_peer(struct bf_executor *x, struct object *qp, struct bf_record *call)
{
	struct object *peer = HAS(call, PEER) ? OBJECT(x, call, PEER) : qp->qp.peer;

	UNSET(call, PEER);
	if (!(GET(call, MASK) & IBV_QP_DEST_QPN))
		return 0;
	if (!peer)
		peer = exec_decoy(x, qp);
	if (!peer || exec_check_destination(x, peer))
		return SKIPPED;
	SET(call, PEER, peer->id);
	SET(call, REMOTE_QPN, peer->qp.number);
	return 0;
}

static void fill_attributes(struct bf_executor *x, const struct object *qp,
			    const struct bf_record *call, struct ibv_qp_attr *attributes)
{
	const struct object *peer = HAS(call, PEER) ? OBJECT(x, call, PEER) : qp->qp.peer;

	*attributes = (struct ibv_qp_attr){
		.qp_state = GET(call, STATE),
		.cur_qp_state = qp->qp.state,
		.path_mtu = GET(call, MTU),
		.path_mig_state = IBV_MIG_MIGRATED,
		.qkey = GET(call, QKEY),
		.rq_psn = GET(call, PSN),
		.sq_psn = GET(call, PSN),
		.dest_qp_num = GET(call, REMOTE_QPN),
		.qp_access_flags = GET(call, ACCESS),
		.cap = qp->qp.caps,
		.pkey_index = GET(call, PKEY_INDEX),
		.en_sqd_async_notify = 1,
		.max_rd_atomic = GET(call, RD_ATOMIC),
		.max_dest_rd_atomic = GET(call, RD_ATOMIC),
		.min_rnr_timer = GET(call, RNR_TIMER),
		.port_num = GET(call, PORT),
		.timeout = GET(call, TIMEOUT),
		.retry_cnt = GET(call, RETRY),
		.rnr_retry = GET(call, RNR_RETRY),
		.alt_port_num = x->link->port,
		.alt_timeout = GET(call, TIMEOUT),
	};
	exec_address(x->link, qp->side, peer ? peer->side : !qp->side, &attributes->ah_attr);
	attributes->alt_ah_attr = attributes->ah_attr;
}

static void note_transition(struct qp *qp, const struct ibv_qp_attr *attributes, uint32_t mask)
{
	if (mask & IBV_QP_STATE)
		qp->state = attributes->qp_state;
	if (mask & IBV_QP_QKEY)
		qp->qkey = attributes->qkey;
	if (mask & IBV_QP_TIMEOUT)
		qp->timeout = attributes->timeout;
	if (mask & IBV_QP_RETRY_CNT)
		qp->retry = attributes->retry_cnt;
	if (mask & IBV_QP_RNR_RETRY)
		qp->rnr_retry = attributes->rnr_retry;
	if (mask & IBV_QP_MIN_RNR_TIMER)
		qp->rnr_timer = attributes->min_rnr_timer;
	if (qp->state == IBV_QPS_RESET) {
		qp->sends.retired = qp->sends.posted;
		qp->receives.retired = qp->receives.posted;
	}
}

int exec_modify_qp(struct bf_executor *x, struct bf_record *call)
{
	struct object *qp = OBJECT(x, call, TARGET);
	struct object *named_peer = OBJECT(x, call, PEER);
	uint32_t mask = choose_mask(x, &qp->qp, call);
	const char *obstacle = exec_modify_obstacle(x, qp, call);
	struct ibv_qp_attr attributes;

	if (obstacle)
		return exec_skip(x, obstacle);
	SET(call, MASK, mask);
	if (mask & IBV_QP_STATE)
		SET_DEFAULT(call, STATE, IBV_QPS_RESET);
	choose_attributes(x, qp, call);
	if (!qp->qp.devx)
		SET(call, COMMAND_FIELD, BF_COMMAND_NONE);
	if (exec_check_port(x, call) || choose_peer(x, qp, call))
		return SKIPPED;
	fill_attributes(x, qp, call, &attributes);
	if (!exec_enter(x, call))
		return SKIPPED;
	if (exec_leave(x, qp->qp.devx ? exec_devx_modify_qp(x, call, qp, &attributes)
				      : ibv_modify_qp(qp->handle, &attributes, mask)))
		return exec_reply(x);
	note_transition(&qp->qp, &attributes, mask);
	/* Until RTR has fixed its destination, a QP only remembers the peer that was named. */
	if (HAS(call, PEER))
		qp->qp.peer = OBJECT(x, call, PEER);
	else if (named_peer && (exec_is_addressed(qp->qp.type) || qp->qp.state < IBV_QPS_RTR))
		qp->qp.peer = named_peer;
	if (qp->qp.type == BF_QP_DCT && qp->qp.state == IBV_QPS_RTR) {
		qp->qp.number = ((struct ibv_qp *)qp->handle)->qp_num;
		qp->qp.numbered = true;
	}
	SET(&x->reply, QP_NUM, qp->qp.number);
	return exec_reply(x);
}

static int move_with(struct bf_executor *x, struct object *qp, enum ibv_qp_state state,
		     struct bf_record *modify)
{
	assert(qp);
	SET(modify, TARGET, qp->id);
	SET(modify, STATE, state);
	UNSET(modify, PEER);
	UNSET(modify, REMOTE_QPN);
	return exec_modify_qp(x, modify);
}

int exec_move_qp(struct bf_executor *x, struct object *qp, enum ibv_qp_state state)
{
	struct bf_record modify;

	exec_new_call(x, &modify, BF_OP_MODIFY_QP);
	return move_with(x, qp, state, &modify);
}

int exec_query_qp(struct bf_executor *x, struct bf_record *call)
{
	struct object *qp = OBJECT(x, call, TARGET);
	int mask = IBV_QP_STATE | (qp->qp.type == BF_QP_DCT ? 0 : IBV_QP_CAP);
	struct ibv_qp_attr attributes = { .cap = qp->qp.caps };
	struct ibv_qp_init_attr creation;

	if (!exec_enter(x, call))
		return SKIPPED;
	if (exec_leave(x, qp->qp.devx ? exec_devx_query_qp(qp, &attributes.qp_state)
				      : ibv_query_qp(qp->handle, &attributes, mask, &creation)))
		return exec_reply(x);
	qp->qp.queried = true;
	qp->qp.queried_state = attributes.qp_state;
	/* iWARP reports INIT for a new QP, which must still count as never connected. */
	if (!FEATURE(x, IWARP) || attributes.qp_state > IBV_QPS_INIT)
		qp->qp.state = attributes.qp_state;
	SET(&x->reply, STATE, attributes.qp_state);
	if (mask & IBV_QP_CAP)
		exec_report_caps(x, &attributes.cap);
	return exec_reply(x);
}

/* One of the two QPs of a connection, and the state that it is to end in. */
struct end {
	struct object *qp;
	enum ibv_qp_state goal;
};

/* A DC target has no way back from RTR, and no state beyond it. */
static bool passes_through(const struct end *end, enum ibv_qp_state state)
{
	const struct qp *qp = &end->qp->qp;

	assert(end->qp);
	if (qp->type == BF_QP_DCT)
		return state > qp->state && state <= end->goal && state <= IBV_QPS_RTR;
	return state == IBV_QPS_RESET ? qp->state != IBV_QPS_RESET : state <= end->goal;
}

static int bring_up(struct bf_executor *x, const struct end *ends, size_t count,
		    struct bf_record *modify)
{
	int result = 0;

	for (enum ibv_qp_state state = IBV_QPS_RESET; state <= IBV_QPS_RTS; state++) {
		for (size_t i = 0; i < count && !result; i++)
			if (passes_through(&ends[i], state))
				result = move_with(x, ends[i].qp, state, modify);
		if (result)
			return result;
		/* Only now is it certain that neither QP still talks to an earlier peer. */
		if (state == IBV_QPS_RESET) {
			ends[0].qp->qp.peer = ends[count - 1].qp;
			ends[count - 1].qp->qp.peer = ends[0].qp;
		}
	}
	for (size_t i = 0; i < count; i++)
		if (exec_is_addressed(ends[i].qp->qp.type) && !exec_own_ah(x, ends[i].qp->pd))
			return SKIPPED;
	return 0;
}

/* rdma_cm takes both QPs all the way, so a pair that is to stop short stays unconnected. */
static int bring_up_iwarp(struct bf_executor *x, const struct end *ends, struct bf_record *call)
{
	if (ends[0].goal < IBV_QPS_RTS || ends[1].goal < IBV_QPS_RTS) {
		if (ends[0].goal != IBV_QPS_RESET || ends[1].goal != IBV_QPS_RESET)
			return exec_forbid(x, "iWARP cannot stop a connection short of RTS");
		return 0;
	}
	choose_attributes(x, ends[0].qp, call);
	return exec_iwarp_connect(x, call);
}

int exec_connect(struct bf_executor *x, struct bf_record *call)
{
	const struct end ends[] = {
		{ OBJECT(x, call, TARGET), GET(call, STATE) },
		{ OBJECT(x, call, PEER), GET(call, PEER_STATE) },
	};
	size_t count = ends[0].qp == ends[1].qp ? 1 : 2;
	struct bf_record modify;
	int result;

	exec_derive_call(x, &modify, BF_OP_MODIFY_QP, call);
	result = FEATURE(x, IWARP) ? bring_up_iwarp(x, ends, call)
				   : bring_up(x, ends, count, &modify);
	for (size_t i = 0; i < count && !result; i++)
		if (ends[i].goal > IBV_QPS_RTS)
			result = move_with(x, ends[i].qp, ends[i].goal, &modify);
	return result;
}
