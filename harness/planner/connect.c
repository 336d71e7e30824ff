/* Moves QPs between states. A QP is only ever pointed at one of the run's own. */
#include "harness/planner/context.h"
#include "harness/planner/preconditions.h"
#include "harness/planner/resources.h"

#define MOST_RD_ATOMIC 16
#define DEFAULT_TIMEOUT 14 /* 67 ms: a loaded host still answers within seven of these */
#define MTU_UNIT 128	   /* an enum ibv_mtu of N stands for this times 2^N bytes */

#define BASIC (IBV_QP_PKEY_INDEX | IBV_QP_PORT)
#define CONNECTED (BASIC | IBV_QP_ACCESS_FLAGS)
#define PATH (IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN)
#define RESPONDER (PATH | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER)
#define REQUESTER                                                                                  \
	(IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |                    \
	 IBV_QP_MAX_QP_RD_ATOMIC)

/* The attributes of the steps up to INIT, RTR and RTS, from ibv_modify_qp(3) and the drivers. */
static const int required[BF_QP_TYPE_COUNT][IBV_QPS_RTS + 1] = {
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

static uint32_t choose_mask(const struct bf_planner *p, const struct qp *qp,
			    const struct bf_record *call)
{
	enum ibv_qp_state state = GET(call, STATE);
	uint32_t mask = HAS(call, STATE) ? IBV_QP_STATE : 0;

	if (mask && state <= IBV_QPS_RTS && state != qp->state && qp->state != IBV_QPS_SQD &&
	    qp->state != IBV_QPS_SQE) {
		mask |= required[qp->type][state];
		if (qp->type == BF_QP_SRD && state == IBV_QPS_RTS && p->link->srd_rnr_retry)
			mask |= IBV_QP_RNR_RETRY;
	}
	return (mask | GET(call, WITH)) & ~GET(call, WITHOUT);
}

static void choose_attributes(struct bf_planner *p, const struct object *qp, struct bf_record *call)
{
	uint64_t rights = plan_remote_rights(p);

	assert(qp);
	SET_DEFAULT(call, ACCESS,
		    qp->qp.type == BF_QP_UC ? rights & IBV_ACCESS_REMOTE_WRITE : rights);
	SET_DEFAULT(call, MTU, __builtin_ctzll(LIMIT(p, MTU_BYTES) / MTU_UNIT));
	SET_DEFAULT(call, TIMEOUT, DEFAULT_TIMEOUT);
	SET_DEFAULT(call, RD_ATOMIC, BF_MIN(LIMIT(p, MAX_RD_ATOMIC), MOST_RD_ATOMIC));
}

static int choose_peer(struct bf_planner *p, struct object *qp, struct bf_record *call)
{
	struct object *peer = OBJECT(p, call, PEER) ?: qp->qp.peer;

	UNSET(call, PEER);
	if (!(GET(call, MASK) & IBV_QP_DEST_QPN))
		return 0;
	if (!peer)
		peer = plan_decoy(p, qp);
	if (!peer || plan_check_destination(p, peer))
		return SKIPPED;
	SET(call, PEER, peer->id);
	SET(call, REMOTE_QPN, peer->qp.number);
	return 0;
}

static void note_transition(struct qp *qp, const struct bf_record *call, uint32_t mask)
{
	if (mask & IBV_QP_STATE)
		qp->state = GET(call, STATE);
	if (mask & IBV_QP_QKEY)
		qp->qkey = GET(call, QKEY);
	if (mask & IBV_QP_TIMEOUT)
		qp->timeout = GET(call, TIMEOUT);
	if (mask & IBV_QP_RETRY_CNT)
		qp->retry = GET(call, RETRY);
	if (mask & IBV_QP_RNR_RETRY)
		qp->rnr_retry = GET(call, RNR_RETRY);
	if (mask & IBV_QP_MIN_RNR_TIMER)
		qp->rnr_timer = GET(call, RNR_TIMER);
	if (qp->state == IBV_QPS_RESET) {
		qp->sends.retired = qp->sends.discarded = qp->sends.posted;
		qp->receives.retired = qp->receives.discarded = qp->receives.posted;
	}
}

static int check_paths(struct bf_planner *p, const struct qp *qp, struct bf_record *call)
{
	uint64_t mask = GET(call, MASK);

	if ((mask & IBV_QP_ALT_PATH) && HAS(call, ALT_PORT) &&
	    plan_check_other_port(p, GET(call, ALT_PORT)))
		return SKIPPED;
	/* A driver that believes it may take a QP to RTS which has never been given a peer. */
	if ((mask & IBV_QP_CUR_STATE) && HAS(call, CUR_STATE) &&
	    GET(call, CUR_STATE) != qp->state &&
	    plan_check_danger(p, BF_ONLY_VIRTUAL("the kernel believes a false cur_state")))
		return SKIPPED;
	return plan_check_port(p, call) ?: plan_check_address(p, call);
}

int plan_modify_qp(struct bf_planner *p, struct bf_record *call)
{
	struct object *qp = OBJECT(p, call, TARGET);
	struct object *named_peer = OBJECT(p, call, PEER), *peer;
	uint32_t mask = choose_mask(p, &qp->qp, call);
	int result;

	SET(call, MASK, mask);
	if (mask & IBV_QP_STATE)
		SET_DEFAULT(call, STATE, IBV_QPS_RESET);
	if (plan_skip(p, plan_modify_obstacle(p, qp, call)))
		return SKIPPED;
	choose_attributes(p, qp, call);
	SET_DEFAULT(call, PKEY_INDEX, LIMIT(p, PKEY_INDEX));
	if (!qp->qp.devx)
		SET(call, COMMAND_FIELD, BF_COMMAND_NONE);
	if (check_paths(p, &qp->qp, call) || choose_peer(p, qp, call))
		return SKIPPED;
	peer = OBJECT(p, call, PEER) ?: qp->qp.peer;
	UNSET(call, SIDE);
	/* Without `side`, the path leads to the other device. */
	if (!FEATURE(p, LOOPBACK) && peer && peer->side == qp->side)
		SET(call, SIDE, peer->side);
	result = plan_call(p, call);
	/* A program that does not name the move only wants to get there. */
	if (result > 0 && (mask & IBV_QP_EN_SQD_ASYNC_NOTIFY) && GET(call, STATE) == IBV_QPS_SQD &&
	    p->run.statement && !p->run.statement->results[0])
		plan_skip_case(p, "the device refuses SQD");
	if (result)
		return result;
	note_transition(&qp->qp, call, mask);
	/* Until RTR has fixed its destination, a QP only remembers the peer that was named. */
	if (HAS(call, PEER))
		qp->qp.peer = peer;
	else if (named_peer && (bf_is_addressed(qp->qp.type) || qp->qp.state < IBV_QPS_RTR))
		qp->qp.peer = named_peer;
	if (qp->qp.type == BF_QP_DCT && qp->qp.state == IBV_QPS_RTR) {
		qp->qp.number = GET(&p->calls.reply, QP_NUM);
		qp->qp.numbered = true;
	}
	return 0;
}

static int move_with(struct bf_planner *p, struct object *qp, enum ibv_qp_state state,
		     struct bf_record *modify)
{
	assert(qp);
	SET(modify, TARGET, qp->id);
	SET(modify, STATE, state);
	UNSET(modify, PEER);
	UNSET(modify, REMOTE_QPN);
	return plan_modify_qp(p, modify);
}

void plan_flush_qp(struct bf_planner *p, struct object *qp)
{
	struct bf_record modify;

	if (qp->qp.state == IBV_QPS_RESET || qp->qp.state == IBV_QPS_ERR ||
	    qp->qp.type == BF_QP_DCT)
		return;
	plan_new_call(p, &modify, BF_OP_MODIFY_QP);
	move_with(p, qp, IBV_QPS_ERR, &modify);
}

int plan_query_qp(struct bf_planner *p, struct bf_record *call)
{
	struct object *qp = OBJECT(p, call, TARGET);
	int result = plan_call(p, call);

	if (result || !HAS(&p->calls.reply, STATE))
		return result;
	qp->qp.queried = true;
	qp->qp.queried_state = GET(&p->calls.reply, STATE);
	/* iWARP reports INIT for a new QP, which must still count as never connected. */
	if (!FEATURE(p, IWARP) || qp->qp.queried_state > IBV_QPS_INIT)
		qp->qp.state = qp->qp.queried_state;
	return 0;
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

static void swap_fields(struct bf_record *record, enum bf_field one, enum bf_field other)
{
	bool had = bf_has(record, one);
	uint64_t value = bf_get(record, one);

	bf_unset(record, one);
	if (bf_has(record, other))
		bf_set(record, one, record->values[other]);
	bf_unset(record, other);
	if (had)
		bf_set(record, other, value);
}

/* What one end sends, the other receives. */
static void change_ends(struct bf_record *modify)
{
	swap_fields(modify, BF_F_SQ_PSN, BF_F_RQ_PSN);
	swap_fields(modify, BF_F_READS_OUT, BF_F_READS_IN);
	swap_fields(modify, BF_F_PATH_BITS, BF_F_DLID_PATH_BITS);
}

static int bring_up(struct bf_planner *p, const struct end *ends, size_t count,
		    struct bf_record *modify)
{
	int result = 0;

	for (enum ibv_qp_state state = IBV_QPS_RESET; state <= IBV_QPS_RTS; state++) {
		for (size_t i = 0; i < count && !result; i++) {
			if (passes_through(&ends[i], state))
				result = move_with(p, ends[i].qp, state, modify);
			if (count > 1)
				change_ends(modify);
		}
		if (result)
			return result;
		/* Only now is it certain that neither QP still talks to an earlier peer. */
		if (state == IBV_QPS_RESET) {
			ends[0].qp->qp.peer = ends[count - 1].qp;
			ends[count - 1].qp->qp.peer = ends[0].qp;
		}
	}
	for (size_t i = 0; i < count; i++)
		if (bf_is_addressed(ends[i].qp->qp.type) && !plan_own_ah(p, ends[i].qp->pd))
			return SKIPPED;
	return 0;
}

/* rdma_cm takes both QPs all the way, so a pair that is to stay in RESET is left unconnected. */
static int connect_iwarp(struct bf_planner *p, const struct end *ends, struct bf_record *call)
{
	struct object *one = ends[0].qp, *other = ends[1].qp;
	int result;

	if (ends[0].goal == IBV_QPS_RESET && ends[1].goal == IBV_QPS_RESET)
		return 0;
	if (ends[0].goal < IBV_QPS_RTS || ends[1].goal < IBV_QPS_RTS)
		return plan_skip_case(p, "iWARP cannot stop a connection short of RTS");
	choose_attributes(p, one, call);
	if (one == other || one->qp.has_cm_id || other->qp.has_cm_id ||
	    one->qp.state != IBV_QPS_RESET || other->qp.state != IBV_QPS_RESET)
		return plan_skip_case(p, "iWARP connects two fresh QPs, once");
	SET(call, STATE, IBV_QPS_RTS);
	SET(call, PEER_STATE, IBV_QPS_RTS);
	result = plan_call(p, call);
	if (result == SKIPPED)
		return SKIPPED;
	one->qp.has_cm_id = !result || GET(&p->calls.reply, COUNT) >= 1;
	other->qp.has_cm_id = !result || GET(&p->calls.reply, COUNT) == 2;
	if (result)
		return result;
	one->qp.peer = other;
	other->qp.peer = one;
	one->qp.state = other->qp.state = IBV_QPS_RTS;
	return 0;
}

int plan_connect(struct bf_planner *p, struct bf_record *call)
{
	const struct end ends[] = {
		{ OBJECT(p, call, TARGET), GET(call, STATE) },
		{ OBJECT(p, call, PEER), GET(call, PEER_STATE) },
	};
	size_t count = ends[0].qp == ends[1].qp ? 1 : 2;
	struct bf_record modify;
	int result;

	plan_derive_call(p, &modify, BF_OP_MODIFY_QP, call);
	result = FEATURE(p, IWARP) ? connect_iwarp(p, ends, call)
				   : bring_up(p, ends, count, &modify);
	for (size_t i = 0; i < count && !result; i++)
		if (ends[i].goal > IBV_QPS_RTS)
			result = move_with(p, ends[i].qp, ends[i].goal, &modify);
	return result;
}

int plan_pair(struct bf_planner *p, struct bf_record *call)
{
	int result = plan_create_pair(p, call);
	struct bf_record connect;

	/* What needs a pair is left out with it, though its first QP has been made. */
	if (result == SKIPPED && p->run.skip_reason == plan_left_out)
		UNSET(call, ID);
	if (result)
		return result;
	plan_derive_call(p, &connect, BF_OP_CONNECT, call);
	SET(&connect, TARGET, GET(call, ID));
	return plan_connect(p, &connect);
}
