/* Which calls of ibv_modify_qp must succeed, and which must be refused. */
#include "harness/judge/parts.h"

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

static struct ruling rule_on_step(const struct bf_judge *judge, const struct qp *qp,
				  enum ibv_qp_state from)
{
	uint32_t given = ARGUMENT(judge, MASK), mask = given & ~(IBV_QP_STATE | indifferent(qp));
	enum ibv_qp_state to = given & IBV_QP_STATE ? ARGUMENT(judge, STATE) : from;
	enum service service = service_of(qp);

	/* The spec allows ERR from any state, and the kernel from any but RESET. */
	if (to == IBV_QPS_RESET || to == IBV_QPS_ERR) {
		if (mask & ~IBV_QP_CUR_STATE)
			return (struct ruling){ SURELY, "extra_attribute" };
		return (struct ruling){ maybe_if((given & ~IBV_QP_STATE) || !given ||
						 (from == IBV_QPS_RESET && to == IBV_QPS_ERR)),
					NULL };
	}
	for (const struct step *step = steps; step < steps + BF_COUNT(steps); step++) {
		uint32_t required = step->required[service] & ~indifferent(qp);

		if (step->from != from || step->to != to)
			continue;
		if (required & ~mask)
			return (struct ruling){ SURELY, "missing_attribute" };
		if (mask & ~(required | step->optional[service]))
			return (struct ruling){ SURELY, "extra_attribute" };
		return (struct ruling){ maybe_if((mask & MIGRATION) || !given ||
						 ((given & indifferent(qp)) &&
						  from != IBV_QPS_RTR) ||
						 (to == IBV_QPS_SQD &&
						  (judge->profile->refuses_sqd || from == to))),
					NULL };
	}
	/* A driver that has not heard of the error takes this for RTS to RTS. */
	if (from == IBV_QPS_SQE && !(given & IBV_QP_STATE))
		return (struct ruling){ MAYBE, NULL };
	return (struct ruling){ SURELY, "illegal_transition" };
}

static bool sets(const struct bf_judge *judge, uint32_t attributes, bool condition)
{
	return (ARGUMENT(judge, MASK) & attributes) && condition;
}

bool bfj_has_odd_attribute(const struct bf_judge *judge)
{
	uint64_t mtu = ARGUMENT(judge, MTU);

	return sets(judge, IBV_QP_PATH_MTU,
		    !mtu || mtu > IBV_MTU_4096 ||
			    (uint64_t)SMALLEST_MTU / 2 << mtu >
				    device_limit(judge, BF_F_MTU_BYTES)) ||
	       sets(judge, IBV_QP_TIMEOUT, ARGUMENT(judge, TIMEOUT) > MAX_TIMER) ||
	       sets(judge, IBV_QP_MIN_RNR_TIMER, ARGUMENT(judge, RNR_TIMER) > MAX_TIMER) ||
	       sets(judge, IBV_QP_RETRY_CNT, ARGUMENT(judge, RETRY) > MAX_RETRY) ||
	       sets(judge, IBV_QP_RNR_RETRY, ARGUMENT(judge, RNR_RETRY) > MAX_RETRY) ||
	       sets(judge, IBV_QP_PKEY_INDEX, ARGUMENT(judge, PKEY_INDEX)) ||
	       sets(judge, IBV_QP_ACCESS_FLAGS,
		    ARGUMENT(judge, ACCESS) &
			    ~(uint64_t)(REMOTE_RIGHTS | IBV_ACCESS_LOCAL_WRITE)) ||
	       sets(judge, IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_MAX_DEST_RD_ATOMIC,
		    ARGUMENT(judge, RD_ATOMIC) > device_limit(judge, BF_F_MAX_RD_ATOMIC)) ||
	       sets(judge, MIGRATION, true);
}

static void rule_on_values(const struct bf_judge *judge, const struct qp *qp, struct ruling *ruling)
{
	uint64_t port = ARGUMENT(judge, PORT), mtu = ARGUMENT(judge, MTU);
	bool too_many_reads = ARGUMENT(judge, RD_ATOMIC) > device_limit(judge, BF_F_MAX_RD_ATOMIC);

	bfj_rule(ruling,
		 surely_if(
			 sets(judge, IBV_QP_PORT, !port || port > device_limit(judge, BF_F_PORTS))),
		 "port");
	bfj_rule(ruling, surely_if(sets(judge, IBV_QP_PATH_MTU, !mtu || mtu > IBV_MTU_4096)),
		 mtu ? "mtu" : "mtu_zero");
	bfj_rule(ruling,
		 surely_if(sets(judge, IBV_QP_PKEY_INDEX,
				ARGUMENT(judge, PKEY_INDEX) >= device_limit(judge, BF_F_PKEYS))),
		 "pkey_index");
	bfj_rule(ruling,
		 surely_if(sets(judge, IBV_QP_MAX_QP_RD_ATOMIC & ~indifferent(qp), too_many_reads)),
		 "max_rd_atomic");
	bfj_rule(ruling,
		 surely_if(
			 sets(judge, IBV_QP_MAX_DEST_RD_ATOMIC & ~indifferent(qp), too_many_reads)),
		 "max_dest_rd_atomic");
	bfj_rule(ruling, maybe_if(bfj_has_odd_attribute(judge)), "value");
	bfj_rule(ruling,
		 maybe_if(sets(judge, IBV_QP_QKEY, ARGUMENT(judge, QKEY) & CONTROLLED_QKEY) ||
			  sets(judge, IBV_QP_SQ_PSN | IBV_QP_RQ_PSN,
			       ARGUMENT(judge, PSN) > MAX_PSN) ||
			  sets(judge, ~(uint32_t)judge->profile->qp_attributes, true)),
		 "value");
}

/* The kernel goes by the state that it last set or saw, and the device by the true one. */
void bfj_rule_on_transition(const struct bf_judge *judge, const struct qp *qp,
			    struct ruling *ruling)
{
	uint32_t states = qp->states | bfj_bit(qp->software_state);
	bool has_own_rules =
		qp->type == BF_QP_DC || qp->type == BF_QP_DCT || qp->type == BF_QP_DEVX;

	if (has_own_rules || DEVICE_HAS(judge, IWARP) ||
	    (ARGUMENT(judge, MASK) & ~(2 * (uint64_t)IBV_QP_DEST_QPN - 1))) {
		bfj_rule(ruling, MAYBE, "type");
		return;
	}
	*ruling = rule_on_step(judge, qp, bfj_lowest(states));
	for (states &= states - 1; states; states &= states - 1)
		ruling->refused =
			join(ruling->refused, rule_on_step(judge, qp, bfj_lowest(states)).refused);
	bfj_rule(ruling, maybe_if(judge->run.strained && qp->reached_rts), "cq_overrun");
	/* A real device takes time to drain, and until then need not go back to RTS. */
	if (qp->software_state == IBV_QPS_SQD && qp->draining && !DEVICE_HAS(judge, VIRTUAL) &&
	    ARGUMENT(judge, STATE) == IBV_QPS_RTS)
		bfj_rule(ruling, MAYBE, "draining");
	/* The driver may send the command for another state than the device is in. */
	if (qp->software_state == IBV_QPS_RTS && (qp->states & (STATE(SQE) | STATE(SQD))) &&
	    ARGUMENT(judge, STATE) == IBV_QPS_RTS)
		bfj_rule(ruling, MAYBE, "unseen_state");
	rule_on_values(judge, qp, ruling);
}
