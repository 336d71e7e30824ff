/* The calls that make and change QPs. */
#include <infiniband/mlx5dv.h>

#include "harness/judge/calls/rules.h"

/* What every device can give one QP at once, if its limits are no lower. */
#define MODEST_DEPTH 512
#define MODEST_SGES 8
#define DCQCN 1
#define MODEST_INLINE 256
#define ORDINARY_INLINE 32
#define ORDINARY_SGES 3

#define FIRST_WITH_OUT_OF_ORDER 56
/* The others are for raw packets. */
#define PLAIN_CREATE_FLAGS (IBV_QP_CREATE_BLOCK_SELF_MCAST_LB | IBV_QP_CREATE_PCI_WRITE_END_PADDING)

static uint64_t plain_builders(const struct calls *calls, enum bf_qp_type type)
{
	uint64_t ops = IBV_QP_EX_WITH_SEND;

	if (DEVICE_HAS(calls, IMMEDIATE))
		ops |= IBV_QP_EX_WITH_SEND_WITH_IMM;
	if (type == BF_QP_UD)
		return ops;
	if (DEVICE_HAS(calls, WRITE))
		ops |= IBV_QP_EX_WITH_RDMA_WRITE;
	if (DEVICE_HAS(calls, READ) && type != BF_QP_UC)
		ops |= IBV_QP_EX_WITH_RDMA_READ;
	return ops;
}

/* Other providers' libraries may lack the builder of a request that their device has. */
static uint64_t offered_builders(const struct calls *calls, enum bf_qp_type type)
{
	uint64_t ops = plain_builders(calls, type), direct = 0;

	if (type == BF_QP_UD || !(DEVICE_HAS(calls, MLX5) || DEVICE_HAS(calls, EFA)))
		return ops;
	if (DEVICE_HAS(calls, WRITE))
		ops |= IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM;
	if (DEVICE_HAS(calls, ATOMIC) && type != BF_QP_UC)
		ops |= IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP | IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD;
	if (DEVICE_HAS(calls, MW2))
		ops |= IBV_QP_EX_WITH_BIND_MW | IBV_QP_EX_WITH_LOCAL_INV |
		       IBV_QP_EX_WITH_SEND_WITH_INV;
	if (DEVICE_HAS(calls, RAW_WQE))
		direct |= MLX5DV_QP_EX_WITH_RAW_WQE;
	if (DEVICE_HAS(calls, MEMCPY) && (type == BF_QP_RC || type == BF_QP_DC))
		direct |= MLX5DV_QP_EX_WITH_MEMCPY;
	if (DEVICE_HAS(calls, MKEY) && type == BF_QP_RC)
		direct |= MLX5DV_QP_EX_WITH_MR_LIST | MLX5DV_QP_EX_WITH_MR_INTERLEAVED |
			  MLX5DV_QP_EX_WITH_MKEY_CONFIGURE;
	return ops | direct << BF_OPS_DV_SHIFT;
}

/*
 * The depth that a device reports may hold only for WQEs of an ordinary size, as
 * ibv_query_device(3) warns. One of DC also holds an address, which at most doubles it, and so
 * do EFA's inline writes: see efadv_get_max_sq_depth(3).
 */
static bool may_exceed_ring(const struct calls *calls, enum bf_qp_type type)
{
	uint64_t depth = ARGUMENT(calls, MAX_SEND_WR);
	bool is_wide = type == BF_QP_DC || (ARGUMENT(calls, QP_FLAGS) & BF_QP_INLINE_WRITE);

	return depth > DEVICE_LIMIT(calls, MAX_QP_WR) / (is_wide ? 2 : 1) ||
	       (depth > MODEST_DEPTH && (ARGUMENT(calls, MAX_INLINE) > ORDINARY_INLINE ||
					 ARGUMENT(calls, MAX_SEND_SGE) > ORDINARY_SGES ||
					 (ARGUMENT(calls, OPS) & ~plain_builders(calls, type))));
}

/* EFA's limit counts SGEs, as efadv_get_max_rq_depth(3) shows. */
static bool may_exceed_receive_ring(const struct calls *calls)
{
	uint64_t depth = ARGUMENT(calls, MAX_RECV_WR);

	return depth > MODEST_DEPTH && DEVICE_HAS(calls, EFA) &&
	       depth * ARGUMENT(calls, MAX_RECV_SGE) > DEVICE_LIMIT(calls, MAX_RQ_WR);
}

/* A device may give more SGEs than it promises, since their limit follows from a WQE's size. */
static void rule_on_sges(const struct calls *calls, struct call *call, enum bf_field field)
{
	uint64_t sges = bf_get(&calls->base->call, field), limit = device_limit(calls->base, field);

	bfj_must_refuse(call, sges / 4 > limit, bf_fields[field].name);
	bfj_may_refuse(call, !sges || sges > BF_MIN(limit, MODEST_SGES), bf_fields[field].name);
}

static uint64_t offered_flags(const struct calls *calls)
{
	uint64_t flags = BF_QP_INLINE_WRITE | BF_QP_HINTS;
	enum bf_qp_type type = ARGUMENT(calls, TYPE);

	if (bfj_may_be_without(calls, NULL))
		return flags;
	if (type == BF_QP_SRD)
		return flags | BF_QP_UNSOLICITED;
	if (type != BF_QP_RC)
		return flags;
	if (!bfj_was_taken_away(calls, "sqd2rts"))
		flags |= BF_QP_SIG_PIPELINING;
	if (!bfj_is_older_than(calls, FIRST_WITH_OUT_OF_ORDER) &&
	    ARGUMENT(calls, MAX_RECV_WR) <= MODEST_DEPTH)
		flags |= BF_QP_OUT_OF_ORDER;
	return flags | BF_QP_PACKET_CREDITS;
}

/* It takes one of the algorithms that the device offers. All but the first may need a connection.
 */
static void rule_on_congestion(struct calls *calls, struct call *call)
{
	uint8_t wanted = ARGUMENT(calls, CONGESTION);

	if (!GIVEN(calls, CONGESTION))
		return;
	bfj_may_refuse(call, ARGUMENT(calls, TYPE) != BF_QP_RC && wanted != DCQCN, "congestion");
	/* The kernel makes an XRC target by itself, and shows the driver none of this. */
	bfj_must_refuse(call,
			__builtin_popcount(wanted) != 1 ||
				(!(wanted & DEVICE_LIMIT(calls, CONGESTION)) &&
				 ARGUMENT(calls, TYPE) != BF_QP_XRC_RECV),
			"congestion");
}

static void rule_on_options(struct calls *calls, struct call *call)
{
	uint64_t creation = bfj_may_be_without(calls, NULL) ? 0 : PLAIN_CREATE_FLAGS;
	bool has_streams = GIVEN(calls, LOG_STREAMS);

	bfj_may_refuse(call, ARGUMENT(calls, QP_FLAGS) & ~offered_flags(calls), "qp_flags");
	bfj_may_refuse(call, ARGUMENT(calls, CREATE_FLAGS) & ~creation, "create_flags");
	bfj_may_refuse(call, GIVEN(calls, CREATE_FLAGS) && !DEVICE_HAS(calls, MLX5),
		       "create_flags");
	bfj_may_refuse(call, GIVEN(calls, CREATE_FLAGS) && ARGUMENT(calls, TYPE) == BF_QP_DCT,
		       "create_flags");
	bfj_must_refuse(call,
			(ARGUMENT(calls, CREATE_FLAGS) & IBV_QP_CREATE_SOURCE_QPN) &&
				ARGUMENT(calls, TYPE) != BF_QP_UD,
			"source_qpn");
	bfj_may_refuse(call, ARGUMENT(calls, SL), "sl");
	rule_on_congestion(calls, call);
	bfj_may_refuse(call, has_streams && !DEVICE_HAS(calls, DCI_STREAMS), "streams");
	bfj_must_refuse(call,
			ARGUMENT(calls, LOG_STREAMS) > DEVICE_LIMIT(calls, LOG_STREAMS) ||
				ARGUMENT(calls, LOG_ERRORED) > DEVICE_LIMIT(calls, LOG_ERRORED),
			"streams");
	bfj_may_refuse(call, ARGUMENT(calls, LOG_ERRORED) > ARGUMENT(calls, LOG_STREAMS),
		       "streams");
	bfj_rule_on_inlen(calls, call);
	bfj_rule_on_unknown(calls, call);
}

void bfj_rule_on_create_qp(struct calls *calls, struct call *call)
{
	enum bf_qp_type type = ARGUMENT(calls, TYPE);
	const struct srq *srq = bfj_argument(calls->objects, BF_F_SRQ, BF_KIND_SRQ);
	struct object *pd = bfj_argument(calls->objects, BF_F_PD, BF_KIND_PD);
	uint64_t most_inline = BF_MIN(DEVICE_LIMIT(calls, MAX_INLINE), MODEST_INLINE);
	bool receives = bfj_has_receive_queue(calls->queues);

	if (pd)
		pd->domain->builders |= ARGUMENT(calls, OPS);
	if (has_send_queue(type)) {
		bfj_rule_on_size(calls, call, BF_F_MAX_SEND_WR,
				 PROFILE(calls)->understates_send_depth ? BF_F_MAX_RQ_WR
									: BF_F_MAX_QP_WR,
				 MODEST_DEPTH);
		bfj_may_refuse(call, may_exceed_ring(calls, type), "max_send_wr");
		rule_on_sges(calls, call, BF_F_MAX_SEND_SGE);
	}
	/* With no receives, their SGEs do not count, nor the other way round. */
	if (receives) {
		bfj_rule_on_size(calls, call, BF_F_MAX_RECV_WR, BF_F_MAX_RQ_WR, MODEST_DEPTH);
		bfj_may_refuse(call, may_exceed_receive_ring(calls), "max_recv_wr");
		rule_on_sges(calls, call, BF_F_MAX_RECV_SGE);
	}
	if (!ARGUMENT(calls, MAX_SEND_WR) || !ARGUMENT(calls, MAX_RECV_WR) ||
	    !ARGUMENT(calls, MAX_RECV_SGE) || type == BF_QP_DEVX)
		call->ruling.refused = both(call->ruling.refused, MAYBE);
	bfj_may_refuse(call, ARGUMENT(calls, MAX_INLINE) > most_inline, "max_inline");
	bfj_must_refuse(call,
			(ARGUMENT(calls, OPS) & (BF_OPS_FLUSH | BF_OPS_ATOMIC_WRITE)) &&
				(DEVICE_HAS(calls, MLX5) || DEVICE_HAS(calls, EFA)),
			"ops");
	bfj_may_refuse(call, ARGUMENT(calls, OPS) & ~offered_builders(calls, type), "ops");
	bfj_may_refuse(call, ARGUMENT(calls, OPS) && !has_send_queue(type), "ops");
	rule_on_options(calls, call);
	bfj_may_refuse(call, ARGUMENT(calls, SCATTER) && (!receives || type != BF_QP_RC),
		       "scatter");
	bfj_may_refuse(call, ARGUMENT(calls, COMMAND_FIELD), "command");
	bfj_may_refuse(call,
		       srq && (srq->xrcd || type == BF_QP_UC || (srq->tags && type != BF_QP_RC)),
		       "srq");
}

static struct qp_caps check_caps(struct calls *calls, const struct call *call)
{
	struct qp_caps caps = { 0 };

	if (has_send_queue(ARGUMENT(calls, TYPE))) {
		caps.depth = bfj_check_cap(calls, call, BF_F_MAX_SEND_WR);
		caps.max_sge = bfj_check_cap(calls, call, BF_F_MAX_SEND_SGE);
		caps.max_inline = caps.depth ? bfj_check_cap(calls, call, BF_F_MAX_INLINE) : 0;
	}
	if (bfj_has_receive_queue(calls->queues))
		caps.receive_depth = bfj_check_cap(calls, call, BF_F_MAX_RECV_WR);
	if (caps.receive_depth)
		caps.receive_sges = bfj_check_cap(calls, call, BF_F_MAX_RECV_SGE);
	return caps;
}

static bool is_tainted(const struct cq *cq)
{
	return cq && cq->object.tainted;
}

void bfj_create_qp(struct calls *calls, struct call *call)
{
	enum bf_qp_type type = ARGUMENT(calls, TYPE);
	struct qp *qp = bfj_create(calls->objects, BF_KIND_QP, sizeof(struct endpoint),
				   type == BF_QP_DEVX ? MAYBE : SURELY);
	struct qp_caps caps = check_caps(calls, call);

	bfj_init_qp(calls->queues, qp, &caps);
	if (type != BF_QP_DCT)
		bfj_set_qp_number(calls->queues, qp, bf_get(call->result, BF_F_QP_NUM));
	/* The library's own size checks rest on this number. */
	if (qp->caps.max_inline > INT32_MAX || ARGUMENT(calls, UNKNOWN) ||
	    (qp->create_flags & IBV_QP_CREATE_SOURCE_QPN))
		bfj_taint(calls->queues, &qp->object);
	bfj_feature(calls->base, FEATURE_SHAPE, type << 8 | ARGUMENT(calls, VIA),
		    qp->flags << 4 | qp->signals_all << 2 | ARGUMENT(calls, SCATTER), !!qp->srq);
	/* An iWARP QP has no states to speak of until it is connected. */
	if (DEVICE_HAS(calls, IWARP) || (qp->srq && qp->srq->xrcd))
		bfj_mark_undefined(calls->queues, qp);
	if (qp->srq && qp->srq->tags && type != BF_QP_RC && type != BF_QP_DCT) {
		bfj_taint(calls->queues, &qp->srq->cq->object);
		bfj_taint(calls->queues, &qp->send_cq->object);
	}
	if ((qp->srq && qp->srq->xrcd) || is_tainted(qp->send_cq) || is_tainted(qp->receive_cq))
		bfj_taint(calls->queues, &qp->object);
}

void bfj_modify_qp(struct calls *calls, struct call *call)
{
	struct qp *qp = call->target;
	uint64_t mask = ARGUMENT(calls, MASK);
	bool is_odd = bfj_has_odd_attribute(calls) || bfj_has_odd_effect(calls, call);
	bool is_misled = bfj_has_false_state(calls, qp);

	bfj_feature(calls->base, FEATURE_TRANSITION, qp->type << 8 | qp->state.possible,
		    mask & IBV_QP_STATE ? ARGUMENT(calls, STATE) : UINT8_MAX,
		    call->succeeded << 2 | !!qp->sq.posted.count << 1 | !!qp->rq.own.posted.count);
	if (!call->succeeded)
		return;
	bfj_note_settings(calls->queues, &qp->settings, call->result);
	bfj_ask_for_ece(qp, 0);
	if ((mask & IBV_QP_STATE) && (enum ibv_qp_state)ARGUMENT(calls, STATE) == IBV_QPS_RESET)
		bfj_reset_qp(calls->transport, qp);
	else
		bfj_apply_modify(calls->queues, qp, mask);
	if (qp->type == BF_QP_DCT && qp->state.software == IBV_QPS_RTR)
		bfj_set_qp_number(calls->queues, qp, bf_get(call->result, BF_F_QP_NUM));
	if (DEVICE_HAS(calls, IWARP) && qp->state.reached_rts)
		bfj_mark_peer_undefined(calls->queues, qp);
	if (ARGUMENT(calls, COMMAND_FIELD))
		bfj_give_up(calls->base, MUTATED_COMMAND);
	else if (call->ruling.refused == SURELY || is_misled)
		bfj_taint(calls->queues, &qp->object);
	else if (is_odd || DEVICE_HAS(calls, IWARP))
		bfj_mark_undefined(calls->queues, qp);
}

void bfj_connect(struct calls *calls, struct call *call)
{
	struct qp *qp = call->target;
	struct qp *peer = bfj_argument(calls->objects, BF_F_PEER, BF_KIND_QP);

	if (!peer || !call->succeeded)
		return;
	bfj_connect_iwarp(calls->queues, qp, peer);
	bfj_connect_iwarp(calls->queues, peer, qp);
}
