/* Creates QPs of every type, by the plainest call that can, with what they need around them. */
#include "config.h"
#include "harness/planner/builders.h"
#include "harness/planner/context.h"
#include "harness/planner/preconditions.h"
#include "harness/planner/resources.h"
#include "harness/planner/unknown.h"

#define DEFAULT_INLINE 32
#define DEFAULT_MKEY_INLINE 256 /* an mkey's layout and signature travel as inline data */
#define WQE_BYTES 256		/* a rough figure, for the budgets */

#ifdef HAVE_EFA_QP_SL
#define LIBEFA_HAS_SL true
#else
#define LIBEFA_HAS_SL false
#endif

static const struct {
	enum bf_feature feature;
	enum bf_qp_type partner;
} types[BF_QP_TYPE_COUNT] = {
	[BF_QP_RC] = { BF_HAS_RC, BF_QP_RC },	      [BF_QP_UC] = { BF_HAS_UC, BF_QP_UC },
	[BF_QP_UD] = { BF_HAS_UD, BF_QP_UD },	      [BF_QP_SRD] = { BF_HAS_SRD, BF_QP_SRD },
	[BF_QP_XRC] = { BF_HAS_XRC, BF_QP_XRC_RECV }, [BF_QP_XRC_RECV] = { BF_HAS_XRC, BF_QP_XRC },
	[BF_QP_DC] = { BF_HAS_DC, BF_QP_DCT },	      [BF_QP_DCT] = { BF_HAS_DC, BF_QP_DC },
	[BF_QP_DEVX] = { BF_HAS_DEVX, BF_QP_DEVX },
};

static enum bf_qp_type choose_type(const struct bf_planner *p, const struct bf_record *call)
{
	enum bf_qp_type type = GET(call, TYPE);

	if (type == BF_QP_RELIABLE)
		type = FEATURE(p, RC) ? BF_QP_RC : BF_QP_SRD;
	return type == BF_QP_RC && GET(call, VIA) == BF_VIA_DEVX ? BF_QP_DEVX : type;
}

static enum bf_via plainest_call(const struct bf_record *call)
{
	enum bf_qp_type type = GET(call, TYPE);

	if (type == BF_QP_DEVX || GET(call, COMMAND_FIELD))
		return BF_VIA_DEVX;
	if (type == BF_QP_DC || type == BF_QP_DCT || GET(call, OPS) >> BF_OPS_DV_SHIFT ||
	    GET(call, QP_FLAGS) || GET(call, SCATTER) != BF_SCATTER_DEFAULT || HAS(call, SL) ||
	    HAS(call, CONGESTION) || plan_unknown_via(call) == BF_VIA_DV)
		return BF_VIA_DV;
	if (GET(call, OPS) || HAS(call, CREATE_FLAGS) || plan_unknown_via(call) == BF_VIA_EX ||
	    type == BF_QP_XRC || type == BF_QP_XRC_RECV)
		return type == BF_QP_SRD ? BF_VIA_DV : BF_VIA_EX;
	return BF_VIA_PLAIN;
}

static void choose_options(struct bf_planner *p, struct bf_record *call, const struct binding *uses)
{
	enum bf_qp_type type = GET(call, TYPE);
	uint64_t wanted_inline;

	if (!FEATURE(p, MLX5) || type == BF_QP_XRC_RECV)
		SET(call, SCATTER, BF_SCATTER_DEFAULT);
	if (type != BF_QP_SRD || !LIBEFA_HAS_SL)
		UNSET(call, SL);
	if (type != BF_QP_DC)
		UNSET(call, LOG_STREAMS);
	if (!HAS(call, LOG_STREAMS))
		UNSET(call, LOG_ERRORED);
	if (bf_is_target(type) || type == BF_QP_DEVX)
		SET(call, OPS, 0);
	SET_DEFAULT(call, OPS,
		    GET(call, VIA) == BF_VIA_PLAIN ? 0 : plan_default_ops(p, uses, type));
	wanted_inline = GET(call, OPS) & MKEY_OPS ? DEFAULT_MKEY_INLINE : DEFAULT_INLINE;
	SET_DEFAULT(call, MAX_INLINE, BF_MIN(wanted_inline, LIMIT(p, MAX_INLINE)));
	if (bf_is_target(type)) {
		SET(call, MAX_SEND_WR, 0);
		SET(call, MAX_SEND_SGE, 0);
		SET(call, MAX_INLINE, 0);
	}
	if (GET(call, VIA) == BF_VIA_AUTO)
		SET(call, VIA, plainest_call(call));
	if (type == BF_QP_SRD && GET(call, VIA) == BF_VIA_EX)
		SET(call, VIA, BF_VIA_DV);
}

static const char *flags_obstacle(const struct bf_planner *p, uint64_t flags)
{
	static const struct {
		uint64_t flags;
		enum bf_feature feature;
		const char *obstacle;
	} needs[] = {
		{ BF_QP_SIG_PIPELINING, BF_HAS_SIGNATURE, "the device lacks signatures" },
		{ BF_QP_UNSOLICITED, BF_HAS_UNSOLICITED,
		  "the device or its library lacks unsolicited writes" },
		{ BF_QP_INLINE_WRITE, BF_HAS_INLINE_WRITE,
		  "the device or its library lacks inline writes" },
		{ BF_QP_HINTS, BF_HAS_HINTS, "the library lacks processing hints" },
		{ BF_QP_MLX5_FLAGS, BF_HAS_MLX5, "only mlx5 has this flag" },
	};

	for (size_t i = 0; i < BF_COUNT(needs); i++)
		if ((flags & needs[i].flags) && !bf_link_has(p->link, needs[i].feature))
			return needs[i].obstacle;
	return NULL;
}

static const char *creation_obstacle(struct bf_planner *p, const struct bf_record *call)
{
	enum bf_qp_type type = GET(call, TYPE);
	enum bf_via via = GET(call, VIA);

	if (!bf_link_has(p->link, types[type].feature))
		return "the device lacks this transport";
	if (!plan_via_covers(via, plainest_call(call)) ||
	    (via == BF_VIA_DEVX && type != BF_QP_DEVX))
		return WRONG_ARGUMENTS;
	if (via == BF_VIA_DEVX && HAS(call, CREATE_FLAGS))
		return WRONG_ARGUMENTS;
	if (via == BF_VIA_DEVX)
		return plan_devx_qp_obstacle(p, call);
	if (HAS(call, CONGESTION) && !FEATURE(p, CONGESTION))
		return "the provider has no choice of congestion control";
	if (via == BF_VIA_DV && !FEATURE(p, MLX5) && !FEATURE(p, CONGESTION) && type != BF_QP_SRD)
		return "the provider has no direct verbs for this transport";
	if (GET(call, OPS) && !FEATURE(p, WR_API))
		return "the provider lacks the new post API";
	if (GET(call, OPS) >> BF_OPS_DV_SHIFT && !FEATURE(p, MLX5))
		return "only mlx5 has these builders";
	if (type == BF_QP_XRC_RECV && HAS(call, SRQ) && !OBJECT(p, call, SRQ)->srq.xrcd)
		return "an XRC target needs an XRC SRQ";
	return flags_obstacle(p, GET(call, QP_FLAGS));
}

/* A depth above the limit is refused before it costs anything. */
static uint64_t total_depth(const struct bf_planner *p, const struct bf_record *call)
{
	uint64_t sends = GET(call, MAX_SEND_WR), receives = GET(call, MAX_RECV_WR);

	return (sends > LIMIT(p, MAX_QP_WR) ? 0 : sends) +
	       (receives > LIMIT(p, MAX_RQ_WR) ? 0 : receives);
}

static int provide_srq(struct bf_planner *p, struct bf_record *call, const struct binding *uses)
{
	struct bf_record request;
	struct object *made;

	plan_new_call(p, &request, BF_OP_CREATE_SRQ);
	SET(&request, PD, GET(call, PD));
	SET(&request, MAX_WR, GET(call, MAX_RECV_WR));
	SET(&request, MAX_SGE, GET(call, MAX_RECV_SGE));
	if (GET(call, TYPE) == BF_QP_XRC_RECV) {
		made = OBJECT(p, call, XRCD)
			       ?: plan_own_domain(p, BF_OP_OPEN_XRCD, GET(call, SIDE));
		if (!made)
			return SKIPPED;
		SET(&request, XRCD, made->id);
		made = OBJECT(p, call, CQ)
			       ?: plan_own_cq(p, GET(call, SIDE), total_depth(p, call),
					      uses->polled_stepwise ? BF_VIA_EX : BF_VIA_PLAIN, 0);
		if (!made)
			return SKIPPED;
		SET(&request, CQ, made->id);
	}
	made = plan_implicit(p, &request, plan_create_srq(p, &request));
	if (!made)
		return SKIPPED;
	SET(call, SRQ, made->id);
	return 0;
}

static int provide_cqs(struct bf_planner *p, struct bf_record *call, const struct binding *uses)
{
	const struct object *srq = OBJECT(p, call, SRQ);
	bool unsolicited = GET(call, QP_FLAGS) & BF_QP_UNSOLICITED;
	bool devx = GET(call, TYPE) == BF_QP_DEVX;
	struct object *cq = OBJECT(p, call, CQ);
	enum bf_via via = BF_VIA_AUTO;

	if (devx)
		via = BF_VIA_DEVX;
	else if (uses->polled_stepwise && FEATURE(p, CQ_EX) && !unsolicited)
		via = BF_VIA_EX;
	if (!cq)
		cq = plan_own_cq(p, GET(call, SIDE),
				 total_depth(p, call) + (srq ? srq->srq.max_wr : 0), via,
				 unsolicited ? BF_READER_UNSOLICITED : 0);
	if (!cq)
		return SKIPPED;
	SET(call, CQ, cq->id);
	SET_DEFAULT(call, RECV_CQ, cq->id);
	if (!cq->cq.devx == devx || !OBJECT(p, call, RECV_CQ)->cq.devx == devx)
		return plan_skip(p, "DevX and verbs queues do not mix");
	if (cq->cq.compresses || OBJECT(p, call, RECV_CQ)->cq.compresses)
		return plan_skip(p, COMPRESSED);
	return 0;
}

/* Keeps what the QP stands for, and leaves in the call only what is passed to the library. */
static int provide_queues(struct bf_planner *p, struct bf_record *call, const struct binding *uses,
			  struct qp *qp)
{
	enum bf_qp_type type = GET(call, TYPE);
	bool initiator = type == BF_QP_XRC || type == BF_QP_DC;

	if (initiator)
		UNSET(call, SRQ);
	if (bf_is_target(type) && !HAS(call, SRQ) && provide_srq(p, call, uses))
		return SKIPPED;
	if (bf_is_target(type) || initiator) {
		SET(call, MAX_RECV_WR, 0);
		SET(call, MAX_RECV_SGE, 0);
	}
	qp->srq = OBJECT(p, call, SRQ);
	if (type == BF_QP_XRC_RECV) {
		qp->cq = qp->srq->srq.cq;
		SET_DEFAULT(call, XRCD, qp->srq->srq.xrcd->id);
		UNSET(call, PD);
		UNSET(call, CQ);
		UNSET(call, RECV_CQ);
		UNSET(call, SRQ);
		return 0;
	}
	UNSET(call, XRCD);
	if (provide_cqs(p, call, uses))
		return SKIPPED;
	if (type == BF_QP_XRC)
		UNSET(call, RECV_CQ);
	qp->cq = OBJECT(p, call, CQ);
	qp->recv_cq = OBJECT(p, call, RECV_CQ);
	return 0;
}

/* Takes in the call that has created the QP, and its reply. */
static void describe_qp(const struct bf_planner *p, const struct bf_record *call, struct qp *qp)
{
	const struct bf_record *reply = &p->calls.reply;
	bool scatters = EITHER_HAS(p, MLX5) && GET(call, SCATTER) != BF_SCATTER_OFF &&
			GET(call, TYPE) != BF_QP_DEVX;

	qp->type = GET(call, TYPE);
	qp->devx = qp->type == BF_QP_DEVX;
	qp->number = GET(reply, QP_NUM);
	qp->caps = bf_get_caps(reply);
	qp->ops = GET(call, OPS);
	qp->extended = HAS(reply, OPS) ? GET(reply, OPS) : qp->ops;
	qp->qkey = GET(call, QKEY);
	qp->flags = GET(call, QP_FLAGS);
	qp->numbered = qp->type != BF_QP_DCT;
	qp->signals_all = GET(call, SIG_ALL);
	qp->scatters_receives = scatters || EITHER_HAS(p, INLINE_RECEIVE);
	qp->scatters_reads = scatters && (qp->signals_all || GET(call, SCATTER) == BF_SCATTER_ON);
}

static int create_named(struct bf_planner *p, struct bf_record *call, bf_name_id name)
{
	const struct binding *uses = &p->names.bindings[name];
	uint64_t bytes = total_depth(p, call) * WQE_BYTES;
	struct qp planned = { 0 };
	struct object *qp;
	int result;

	SET(call, TYPE, choose_type(p, call));
	choose_options(p, call, uses);
	if (plan_skip(p, plan_unknown_obstacle(p, call) ?: creation_obstacle(p, call)) ||
	    plan_check_ring_size(p, bytes) || !plan_choose_pd(p, call) ||
	    provide_queues(p, call, uses, &planned))
		return SKIPPED;
	/* libefa takes the locks of a new QP's CQs. */
	if (FEATURE(p, EFA) && (plan_is_locked(planned.cq) || plan_is_locked(planned.recv_cq)))
		return plan_skip(p, DEADLOCK);
	result = plan_check_leftovers(p, call) ?: plan_create(p, call, bytes);
	if (result)
		return result;
	describe_qp(p, call, &planned);
	qp = OBJECT(p, call, ID);
	qp->qp = planned;
	if (planned.type == BF_QP_XRC_RECV)
		qp->pd = planned.srq->pd;
	qp->has_grh = planned.type == BF_QP_UD;
	if (planned.srq)
		planned.srq->has_grh |= qp->has_grh;
	return 0;
}

int plan_create_qp(struct bf_planner *p, struct bf_record *call)
{
	return create_named(p, call, p->run.statement->results[0]);
}

int plan_create_pair(struct bf_planner *p, struct bf_record *call)
{
	struct bf_record part;
	int result;

	plan_derive_call(p, &part, BF_OP_CREATE_QP, call);
	UNSET(&part, SRQ);
	result = create_named(p, &part, p->run.statement->results[0]);
	if (result)
		return result;
	SET(call, ID, GET(&part, ID));

	plan_derive_call(p, &part, BF_OP_CREATE_QP, call);
	SET(&part, SIDE, BF_SIDE_PEER);
	SET(&part, TYPE, types[choose_type(p, call)].partner);
	UNSET(&part, CQ);
	UNSET(&part, RECV_CQ);
	if (HAS(call, PEER_CQ))
		SET(&part, CQ, GET(call, PEER_CQ));
	result = create_named(p, &part, p->run.statement->results[1]);
	if (!result)
		SET(call, PEER, GET(&part, ID));
	return result;
}

int plan_open_qp(struct bf_planner *p, struct bf_record *call)
{
	const struct object *qp = OBJECT(p, call, TARGET), *xrcd = OBJECT(p, call, XRCD);

	if (!xrcd && qp->qp.type == BF_QP_XRC_RECV)
		xrcd = qp->qp.srq->srq.xrcd;
	if (!xrcd)
		xrcd = plan_own_domain(p, BF_OP_OPEN_XRCD, qp->side);
	if (!xrcd)
		return SKIPPED;
	if (!xrcd->alive)
		return plan_skip(p, "an object has been destroyed");
	if (!plan_same_device(p, xrcd->side, qp->side))
		return plan_skip(p, "the objects belong to different devices");
	SET(call, XRCD, xrcd->id);
	return plan_check_destination(p, qp) ?: plan_verbs_call(p, call);
}

/* A peer that never answers. Unlike a number that is free, it cannot be a neighbour's. */
struct object *plan_decoy(struct bf_planner *p, const struct object *qp)
{
	enum bf_qp_type type = qp->qp.type == BF_QP_DEVX ? BF_QP_RC : types[qp->qp.type].partner;
	struct object **decoy = &p->objects.decoys[!qp->side][type];
	struct bf_record call;

	if (*decoy)
		return *decoy;
	plan_new_call(p, &call, BF_OP_CREATE_QP);
	SET(&call, TYPE, type);
	SET(&call, SIDE, !qp->side);
	if (create_named(p, &call, BF_NO_NAME)) {
		plan_skip(p, "a decoy could not be created");
		return NULL;
	}
	*decoy = OBJECT(p, &call, ID);
	(*decoy)->implicit = true;
	return *decoy;
}
