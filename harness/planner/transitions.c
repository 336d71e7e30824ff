/* Moves QPs between states. A QP is only ever pointed at one of the run's own. */
#include "harness/planner/transitions.h"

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

void plan_choose_qp_attributes(struct bf_planner *p, const struct object *qp,
			       struct bf_record *call)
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

static int prepare_modify(struct bf_planner *p, struct bf_record *call)
{
	struct object *qp = OBJECT(p, call, TARGET), *peer;
	uint32_t mask = choose_mask(p, &qp->qp, call);

	SET(call, MASK, mask);
	if (mask & IBV_QP_STATE)
		SET_DEFAULT(call, STATE, IBV_QPS_RESET);
	if (plan_skip(p, plan_modify_obstacle(p, qp, call)))
		return SKIPPED;
	plan_choose_qp_attributes(p, qp, call);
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
	return 0;
}

int plan_make_modify(struct bf_planner *p, struct bf_record *call)
{
	struct object *qp = OBJECT(p, call, TARGET);
	uint32_t mask = GET(call, MASK);
	int result = plan_call(p, call);

	/* A program that does not name the move only wants to get there. */
	if (result > 0 && (mask & IBV_QP_EN_SQD_ASYNC_NOTIFY) && GET(call, STATE) == IBV_QPS_SQD &&
	    p->run.statement && !p->run.statement->results[0])
		plan_skip_case(p, "the device refuses SQD");
	if (result)
		return result;
	note_transition(&qp->qp, call, mask);
	if (HAS(call, PEER))
		qp->qp.peer = OBJECT(p, call, PEER);
	if (qp->qp.type == BF_QP_DCT && qp->qp.state == IBV_QPS_RTR) {
		qp->qp.number = GET(&p->calls.reply, QP_NUM);
		qp->qp.numbered = true;
	}
	return 0;
}

int plan_modify_qp(struct bf_planner *p, struct bf_record *call)
{
	struct qp *qp = &OBJECT(p, call, TARGET)->qp;
	struct object *named_peer = OBJECT(p, call, PEER);
	int result = prepare_modify(p, call) ?: plan_make_modify(p, call);

	/* Until RTR has fixed its destination, a QP only remembers the peer that was named. */
	if (!result && named_peer && !HAS(call, PEER) &&
	    (bf_is_addressed(qp->type) || qp->state < IBV_QPS_RTR))
		qp->peer = named_peer;
	return result;
}

int plan_prepare_move(struct bf_planner *p, const struct object *qp, enum ibv_qp_state state,
		      struct bf_record *modify)
{
	assert(qp);
	SET(modify, TARGET, qp->id);
	SET(modify, STATE, state);
	UNSET(modify, PEER);
	UNSET(modify, REMOTE_QPN);
	return prepare_modify(p, modify);
}

int plan_move_qp(struct bf_planner *p, struct object *qp, enum ibv_qp_state state,
		 struct bf_record *modify)
{
	return plan_prepare_move(p, qp, state, modify) ?: plan_make_modify(p, modify);
}

void plan_flush_qp(struct bf_planner *p, struct object *qp)
{
	struct bf_record modify;

	if (qp->qp.state == IBV_QPS_RESET || qp->qp.state == IBV_QPS_ERR ||
	    qp->qp.type == BF_QP_DCT)
		return;
	plan_new_call(p, &modify, BF_OP_MODIFY_QP);
	plan_move_qp(p, qp, IBV_QPS_ERR, &modify);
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
