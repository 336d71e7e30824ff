/* Which calls of ibv_modify_qp must succeed, and which must be refused. */
#include "harness/judge/calls/rules.h"

#define MAX_TIMER 31
#define MAX_RETRY 7
#define MAX_PSN 0xffffff

#define BASIC (IBV_QP_PKEY_INDEX | IBV_QP_PORT)
#define PATH (IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN)
#define RESPONDER (IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER)
#define REQUESTER (IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC)
#define MIGRATION (IBV_QP_ALT_PATH | IBV_QP_PATH_MIG_STATE)

enum service {
	DATAGRAM,
	UNRELIABLE,
	RELIABLE,
	SERVICES
};

/* From ibv_modify_qp(3), and the optional attributes from the kernel's ib_modify_qp_is_ok. */
/* clang-format off */
#define RUNNING { IBV_QP_CUR_STATE | IBV_QP_QKEY, IBV_QP_CUR_STATE | IBV_QP_ACCESS_FLAGS | MIGRATION, \
		  IBV_QP_CUR_STATE | IBV_QP_ACCESS_FLAGS | MIGRATION | IBV_QP_MIN_RNR_TIMER }
#define SETUP { BASIC | IBV_QP_QKEY, BASIC | IBV_QP_ACCESS_FLAGS, BASIC | IBV_QP_ACCESS_FLAGS }

static const struct step {
	enum ibv_qp_state from, to;
	uint32_t required[SERVICES], optional[SERVICES];
} steps[] = {
	{ IBV_QPS_RESET, IBV_QPS_INIT, SETUP, { 0 } },
	{ IBV_QPS_INIT, IBV_QPS_INIT, { 0 }, SETUP },
	{ IBV_QPS_INIT, IBV_QPS_RTR, { 0, PATH, PATH | RESPONDER },
	  { IBV_QP_PKEY_INDEX | IBV_QP_QKEY, IBV_QP_PKEY_INDEX | IBV_QP_ACCESS_FLAGS | IBV_QP_ALT_PATH,
	    IBV_QP_PKEY_INDEX | IBV_QP_ACCESS_FLAGS | IBV_QP_ALT_PATH } },
	{ IBV_QPS_RTR, IBV_QPS_RTS, { IBV_QP_SQ_PSN, IBV_QP_SQ_PSN, IBV_QP_SQ_PSN | REQUESTER }, RUNNING },
	{ IBV_QPS_RTS, IBV_QPS_RTS, { 0 }, RUNNING },
	{ IBV_QPS_RTS, IBV_QPS_SQD, { 0 },
	  { IBV_QP_EN_SQD_ASYNC_NOTIFY, IBV_QP_EN_SQD_ASYNC_NOTIFY, IBV_QP_EN_SQD_ASYNC_NOTIFY } },
	{ IBV_QPS_SQD, IBV_QPS_RTS, { 0 }, RUNNING },
	{ IBV_QPS_SQD, IBV_QPS_SQD, { 0 },
	  { IBV_QP_PKEY_INDEX | IBV_QP_QKEY, IBV_QP_PKEY_INDEX | IBV_QP_AV | IBV_QP_ACCESS_FLAGS | MIGRATION,
	    BASIC | IBV_QP_AV | IBV_QP_ACCESS_FLAGS | MIGRATION | RESPONDER | REQUESTER } },
	{ IBV_QPS_SQE, IBV_QPS_RTS, { 0 },
	  { IBV_QP_CUR_STATE | IBV_QP_QKEY, IBV_QP_CUR_STATE | IBV_QP_ACCESS_FLAGS, 0 } },
};
/* clang-format on */

static enum service service_of(const struct qp *qp)
{
	if (is_datagram(qp))
		return DATAGRAM;
	return qp->type == BF_QP_UC ? UNRELIABLE : RELIABLE;
}

/* Attributes that mean nothing to a QP's type: with them or without, the kernel may not mind. */
static uint32_t indifferent(const struct qp *qp)
{
	switch (qp->type) {
	case BF_QP_XRC:
		return RESPONDER;
	case BF_QP_XRC_RECV:
		return REQUESTER & ~IBV_QP_TIMEOUT;
	case BF_QP_SRD:
		return IBV_QP_RNR_RETRY;
	default:
		return 0;
	}
}

static struct ruling rule_on_step(const struct calls *calls, const struct qp *qp,
				  enum ibv_qp_state from)
{
	uint32_t given = ARGUMENT(calls, MASK), mask = given & ~(IBV_QP_STATE | indifferent(qp));
	enum ibv_qp_state to = given & IBV_QP_STATE ? ARGUMENT(calls, STATE) : from;
	enum service service = service_of(qp);
	bool is_doubtful = !given;

	/* The spec allows ERR from any state, and the kernel from any but RESET. */
	if (to == IBV_QPS_RESET || to == IBV_QPS_ERR) {
		if (mask & ~IBV_QP_CUR_STATE)
			return (struct ruling){ SURELY, "extra_attribute" };
		is_doubtful |=
			(given & ~IBV_QP_STATE) || (from == IBV_QPS_RESET && to == IBV_QPS_ERR);
		return (struct ruling){ maybe_if(is_doubtful), NULL };
	}
	for (const struct step *step = steps; step < steps + BF_COUNT(steps); step++) {
		uint32_t required = step->required[service] & ~indifferent(qp);

		if (step->from != from || step->to != to)
			continue;
		if (required & ~mask)
			return (struct ruling){ SURELY, "missing_attribute" };
		if (mask & ~(required | step->optional[service]))
			return (struct ruling){ SURELY, "extra_attribute" };
		is_doubtful |=
			(mask & MIGRATION) || ((given & indifferent(qp)) && from != IBV_QPS_RTR);
		is_doubtful |= to == IBV_QPS_SQD && (PROFILE(calls)->refuses_sqd || from == to);
		return (struct ruling){ maybe_if(is_doubtful), NULL };
	}
	/* A driver that has not heard of the error takes this for RTS to RTS. */
	if (from == IBV_QPS_SQE && !(given & IBV_QP_STATE))
		return (struct ruling){ MAYBE, NULL };
	return (struct ruling){ SURELY, "illegal_transition" };
}

static bool sets(const struct calls *calls, uint32_t attributes, bool condition)
{
	return (ARGUMENT(calls, MASK) & attributes) && condition;
}

/* The bits of the mask whose depths are beyond the device's. */
static uint64_t excessive_reads(const struct calls *calls)
{
	uint64_t most = COMMON_LIMIT(calls, MAX_RD_ATOMIC), excessive = 0;

	if (bfj_one_way(calls->base, BF_F_READS_OUT) > most)
		excessive |= IBV_QP_MAX_QP_RD_ATOMIC;
	if (bfj_one_way(calls->base, BF_F_READS_IN) > most)
		excessive |= IBV_QP_MAX_DEST_RD_ATOMIC;
	return excessive & ARGUMENT(calls, MASK);
}

bool bfj_has_odd_attribute(const struct calls *calls)
{
	uint64_t mtu = ARGUMENT(calls, MTU);

	return sets(calls, IBV_QP_PATH_MTU,
		    !mtu || mtu > IBV_MTU_4096 ||
			    (uint64_t)SMALLEST_MTU / 2 << mtu > COMMON_LIMIT(calls, MTU_BYTES)) ||
	       sets(calls, IBV_QP_TIMEOUT, ARGUMENT(calls, TIMEOUT) > MAX_TIMER) ||
	       sets(calls, IBV_QP_MIN_RNR_TIMER, ARGUMENT(calls, RNR_TIMER) > MAX_TIMER) ||
	       sets(calls, IBV_QP_RETRY_CNT, ARGUMENT(calls, RETRY) > MAX_RETRY) ||
	       sets(calls, IBV_QP_RNR_RETRY, ARGUMENT(calls, RNR_RETRY) > MAX_RETRY) ||
	       sets(calls, IBV_QP_PKEY_INDEX,
		    ARGUMENT(calls, PKEY_INDEX) !=
			    bf_get(&calls->base->device->limits, BF_F_PKEY_INDEX)) ||
	       sets(calls, IBV_QP_ACCESS_FLAGS,
		    ARGUMENT(calls, ACCESS) &
			    ~(uint64_t)(REMOTE_RIGHTS | IBV_ACCESS_LOCAL_WRITE)) ||
	       excessive_reads(calls) || sets(calls, IBV_QP_PATH_MIG_STATE, true);
}

bool bfj_has_odd_effect(const struct calls *calls, const struct call *call)
{
	const struct qp *qp = call->target;

	return bfj_read_address(calls->queues, call->result).doubtful ||
	       (!DEVICE_HAS(calls, VIRTUAL) &&
		(qp->attr.ece || sets(calls, IBV_QP_RATE_LIMIT, true)));
}

bool bfj_has_false_state(const struct calls *calls, const struct qp *qp)
{
	return sets(calls, IBV_QP_CUR_STATE,
		    GIVEN(calls, CUR_STATE) && (ARGUMENT(calls, CUR_STATE) != qp->state.software ||
						qp->state.possible != bfj_bit(qp->state.software)));
}

static void rule_on_values(struct calls *calls, const struct qp *qp, struct call *call)
{
	uint64_t port = ARGUMENT(calls, PORT), mtu = ARGUMENT(calls, MTU);
	uint64_t alt_port = value_or(&calls->base->call, BF_F_ALT_PORT, 1);
	uint64_t excessive = excessive_reads(calls) & ~indifferent(qp);
	bool lacks_pkey = ARGUMENT(calls, PKEY_INDEX) >= DEVICE_LIMIT(calls, PKEYS) &&
			  !(DEVICE_HAS(calls, ROCE) && PROFILE(calls)->understates_roce_pkeys);
	bool has_controlled_qkey = ARGUMENT(calls, QKEY) & CONTROLLED_QKEY;
	bool has_long_psn = bfj_one_way(calls->base, BF_F_SQ_PSN) > MAX_PSN ||
			    bfj_one_way(calls->base, BF_F_RQ_PSN) > MAX_PSN;

	bfj_must_refuse(call, sets(calls, IBV_QP_PORT, !port || port > DEVICE_LIMIT(calls, PORTS)),
			"port");
	bfj_must_refuse(call, sets(calls, IBV_QP_PATH_MTU, !mtu || mtu > IBV_MTU_4096),
			mtu ? "mtu" : "mtu_zero");
	bfj_must_refuse(call, sets(calls, IBV_QP_PKEY_INDEX, lacks_pkey), "pkey_index");
	bfj_must_refuse(call, excessive & IBV_QP_MAX_QP_RD_ATOMIC, "max_rd_atomic");
	bfj_must_refuse(call, excessive & IBV_QP_MAX_DEST_RD_ATOMIC, "max_dest_rd_atomic");
	bfj_must_refuse(
		call,
		sets(calls, IBV_QP_ALT_PATH, !alt_port || alt_port > DEVICE_LIMIT(calls, PORTS)),
		"alt_port");
	bfj_rule_on_address(calls, call);
	bfj_may_refuse(call, qp->attr.ece, "ece");
	bfj_may_refuse(call, bfj_has_odd_attribute(calls), "value");
	bfj_may_refuse(call, sets(calls, IBV_QP_QKEY, has_controlled_qkey), "value");
	bfj_may_refuse(call, sets(calls, IBV_QP_SQ_PSN | IBV_QP_RQ_PSN, has_long_psn), "value");
	bfj_may_refuse(call, sets(calls, ~(uint32_t)PROFILE(calls)->qp_attributes, true), "value");
}

/* The kernel goes by the state that it last set or saw, and the device by the true one. */
void bfj_rule_on_transition(struct calls *calls, struct call *call)
{
	const struct qp *qp = call->target;
	uint32_t states = qp->state.possible | bfj_bit(qp->state.software);
	bool has_own_rules =
		qp->type == BF_QP_DC || qp->type == BF_QP_DCT || qp->type == BF_QP_DEVX;

	if (has_own_rules || DEVICE_HAS(calls, IWARP) || bfj_has_false_state(calls, qp) ||
	    (ARGUMENT(calls, MASK) & ~(2 * (uint64_t)IBV_QP_DEST_QPN - 1))) {
		bfj_may_refuse(call, true, "type");
		return;
	}
	call->ruling = rule_on_step(calls, qp, bfj_lowest(states));
	for (states &= states - 1; states; states &= states - 1)
		call->ruling.refused = join(call->ruling.refused,
					    rule_on_step(calls, qp, bfj_lowest(states)).refused);
	bfj_may_refuse(call, calls->queues->overrun_cqs && qp->state.reached_rts, "cq_overrun");
	/* A real device takes time to drain, and until then need not go back to RTS. */
	if (qp->state.software == IBV_QPS_SQD && qp->state.draining &&
	    !DEVICE_HAS(calls, VIRTUAL) && ARGUMENT(calls, STATE) == IBV_QPS_RTS)
		bfj_may_refuse(call, true, "draining");
	/* The driver may send the command for another state than the device is in. */
	if (qp->state.software == IBV_QPS_RTS && (qp->state.possible & (STATE(SQE) | STATE(SQD))) &&
	    ARGUMENT(calls, STATE) == IBV_QPS_RTS)
		bfj_may_refuse(call, true, "unseen_state");
	rule_on_values(calls, qp, call);
}
