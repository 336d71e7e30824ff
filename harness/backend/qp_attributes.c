/* The calls that change and query the attributes of a QP. */
#include <errno.h>
#include <string.h>

#include "config.h"
#include "harness/backend/address.h"
#include "harness/backend/attributes.h"
#include "harness/backend/handlers.h"
#include "harness/backend/threads.h"

#ifdef HAVE_ORDER_DEVICE_ONLY
/* The language has its own names for what older headers lack. */
ASSERT_SAME(BF_ORDER_RETURN_CAPS, IBV_QUERY_QP_DATA_IN_ORDER_RETURN_CAPS);
ASSERT_SAME(BF_ORDER_DEVICE_ONLY, IBV_QUERY_QP_DATA_IN_ORDER_DEVICE_ONLY);
ASSERT_SAME(BF_ORDER_WHOLE_MESSAGE, IBV_QUERY_QP_DATA_IN_ORDER_WHOLE_MSG);
ASSERT_SAME(BF_ORDER_128_BYTES, IBV_QUERY_QP_DATA_IN_ORDER_ALIGNED_128_BYTES);
ASSERT_SAME(BF_RATE_800_GBPS, IBV_RATE_800_GBPS);
ASSERT_SAME(BF_RATE_1200_GBPS, IBV_RATE_1200_GBPS);
#endif

#define GIVEN_OR(call, field, absent) (HAS(call, field) ? GET(call, field) : (absent))
#define INIT_MEMBER(b, member, value, wanted)                                                      \
	backend_note_member(b, BF_F_WRONG_INIT, BF_MEMBER_##member, (value) == (wanted))

void backend_report_caps(struct bf_backend *b, const struct ibv_qp_cap *caps)
{
	SET(b->reply, MAX_SEND_WR, caps->max_send_wr);
	SET(b->reply, MAX_RECV_WR, caps->max_recv_wr);
	SET(b->reply, MAX_SEND_SGE, caps->max_send_sge);
	SET(b->reply, MAX_RECV_SGE, caps->max_recv_sge);
	SET(b->reply, MAX_INLINE, caps->max_inline_data);
}

static struct ibv_qp_attr chosen_attributes(const struct bf_backend *b,
					    const struct bf_record *call, const struct object *qp)
{
	struct ibv_qp_attr attributes = {
		.qp_state = GET(call, STATE),
		.cur_qp_state = GIVEN_OR(call, CUR_STATE, qp->state),
		.path_mtu = GET(call, MTU),
		.path_mig_state = GIVEN_OR(call, MIG_STATE, IBV_MIG_MIGRATED),
		.qkey = GET(call, QKEY),
		.rq_psn = GIVEN_OR(call, RQ_PSN, GET(call, PSN)),
		.sq_psn = GIVEN_OR(call, SQ_PSN, GET(call, PSN)),
		.dest_qp_num = GET(call, REMOTE_QPN),
		.qp_access_flags = GET(call, ACCESS),
		.cap = qp->caps,
		.pkey_index = GET(call, PKEY_INDEX),
		.alt_pkey_index = GIVEN_OR(call, ALT_PKEY_INDEX, GET(call, PKEY_INDEX)),
		.en_sqd_async_notify = GIVEN_OR(call, SQD_NOTIFY, true),
		.max_rd_atomic = GIVEN_OR(call, READS_OUT, GET(call, RD_ATOMIC)),
		.max_dest_rd_atomic = GIVEN_OR(call, READS_IN, GET(call, RD_ATOMIC)),
		.min_rnr_timer = GET(call, RNR_TIMER),
		.port_num = GET(call, PORT),
		.timeout = GET(call, TIMEOUT),
		.retry_cnt = GET(call, RETRY),
		.rnr_retry = GET(call, RNR_RETRY),
		.alt_port_num = GIVEN_OR(call, ALT_PORT, b->devices->target.port),
		.alt_timeout = GIVEN_OR(call, ALT_TIMEOUT, GET(call, TIMEOUT)),
		.rate_limit = GET(call, RATE_LIMIT),
	};

	attributes.cap.max_send_wr = GIVEN_OR(call, MAX_SEND_WR, qp->caps.max_send_wr);
	attributes.cap.max_recv_wr = GIVEN_OR(call, MAX_RECV_WR, qp->caps.max_recv_wr);
	return attributes;
}

/* The reply has the paths as they are passed, since the call has no LID or GID. */
static void choose_paths(struct bf_backend *b, const struct bf_record *call,
			 const struct object *qp, struct ibv_qp_attr *attributes)
{
	enum bf_side to = GIVEN_OR(call, SIDE, !qp->side);

	attributes->ah_attr = backend_chosen_address(b, call, BF_PRIMARY_PATH, qp->side, to);
	if (GET(call, MASK) & IBV_QP_AV) {
		backend_report_address(b->reply, BF_PRIMARY_PATH, &attributes->ah_attr);
		backend_report_ends(b, &attributes->ah_attr, qp->side, to);
	}
	if (GET(call, MASK) & IBV_QP_ALT_PATH) {
		attributes->alt_ah_attr =
			backend_chosen_address(b, call, BF_ALTERNATE_PATH, qp->side, to);
		attributes->alt_ah_attr.port_num = attributes->alt_port_num;
		backend_report_address(b->reply, BF_ALTERNATE_PATH, &attributes->alt_ah_attr);
	}
	errno = 0;
}

static void modify_qp(struct bf_backend *b, const struct bf_record *call, struct object *qp)
{
	struct ibv_qp_attr attributes = chosen_attributes(b, call, qp);
	struct ibv_qp *handle = qp->handle;
	enum ibv_qp_state state = qp->ops ? qp->state : handle->state;
	int result;

	choose_paths(b, call, qp, &attributes);
	if (GET(call, VIA) == BF_VIA_DEVX)
		result = b->devices->provider->modify_by_command(b, call, qp, &attributes);
	else
		result = qp->ops ? qp->ops->modify_qp(b, call, qp, &attributes)
				 : OVERLAPPING(ibv_modify_qp(handle, &attributes, GET(call, MASK)));
	if (backend_returned(b, result))
		return;
	if (GET(call, MASK) & IBV_QP_STATE)
		state = qp->state = GET(call, STATE);
	if (!qp->ops && GET(call, VIA) != BF_VIA_DEVX)
		MEMBER(b, STATE, handle->state, state);
	if (qp->type == BF_QP_DCT && qp->state == IBV_QPS_RTR)
		qp->number = handle->qp_num;
	SET(b->reply, QP_NUM, qp->number);
}

static void report_attributes(struct bf_backend *b, int mask, const struct ibv_qp_attr *attributes)
{
	const struct {
		int mask;
		enum bf_field field;
		uint32_t value;
	} rows[] = {
		{ IBV_QP_ACCESS_FLAGS, BF_F_ACCESS, attributes->qp_access_flags },
		{ IBV_QP_PKEY_INDEX, BF_F_PKEY_INDEX, attributes->pkey_index },
		{ IBV_QP_PORT, BF_F_PORT, attributes->port_num },
		{ IBV_QP_QKEY, BF_F_QKEY, attributes->qkey },
		{ IBV_QP_PATH_MTU, BF_F_MTU, attributes->path_mtu },
		{ IBV_QP_TIMEOUT, BF_F_TIMEOUT, attributes->timeout },
		{ IBV_QP_RETRY_CNT, BF_F_RETRY, attributes->retry_cnt },
		{ IBV_QP_RNR_RETRY, BF_F_RNR_RETRY, attributes->rnr_retry },
		{ IBV_QP_MIN_RNR_TIMER, BF_F_RNR_TIMER, attributes->min_rnr_timer },
		{ IBV_QP_SQ_PSN, BF_F_SQ_PSN, attributes->sq_psn },
		{ IBV_QP_RQ_PSN, BF_F_RQ_PSN, attributes->rq_psn },
		{ IBV_QP_MAX_QP_RD_ATOMIC, BF_F_READS_OUT, attributes->max_rd_atomic },
		{ IBV_QP_MAX_DEST_RD_ATOMIC, BF_F_READS_IN, attributes->max_dest_rd_atomic },
		{ IBV_QP_DEST_QPN, BF_F_REMOTE_QPN, attributes->dest_qp_num },
		{ IBV_QP_PATH_MIG_STATE, BF_F_MIG_STATE, attributes->path_mig_state },
		{ IBV_QP_ALT_PATH, BF_F_ALT_PORT, attributes->alt_port_num },
		{ IBV_QP_ALT_PATH, BF_F_ALT_PKEY_INDEX, attributes->alt_pkey_index },
		{ IBV_QP_ALT_PATH, BF_F_ALT_TIMEOUT, attributes->alt_timeout },
	};

	for (size_t i = 0; i < BF_COUNT(rows); i++)
		if (mask & rows[i].mask)
			bf_set(b->reply, rows[i].field, rows[i].value);
	if (mask & IBV_QP_AV)
		backend_report_address(b->reply, BF_PRIMARY_PATH, &attributes->ah_attr);
	if (mask & IBV_QP_ALT_PATH)
		backend_report_address(b->reply, BF_ALTERNATE_PATH, &attributes->alt_ah_attr);
	if (mask & IBV_QP_CAP)
		backend_report_caps(b, &attributes->cap);
	if ((mask & IBV_QP_STATE) && attributes->qp_state == IBV_QPS_SQD)
		SET(b->reply, DRAINING, attributes->sq_draining);
}

static int query_verbs_qp(struct bf_backend *b, struct ibv_qp *qp, int mask,
			  struct ibv_qp_attr *attributes)
{
	enum ibv_qp_state state = qp->state;
	struct ibv_qp_init_attr creation;
	int returned;

	memset(&creation, UNWRITTEN, sizeof(creation));
	returned = ibv_query_qp(qp, attributes, mask, &creation);
	if (returned)
		return returned;
	report_attributes(b, mask, attributes);
	SET(b->reply, SIG_ALL, (uint32_t)creation.sq_sig_all);
	if (mask & IBV_QP_STATE)
		state = attributes->qp_state;
	MEMBER(b, STATE, qp->state, state);
	INIT_MEMBER(b, USER_CONTEXT, creation.qp_context, qp->qp_context);
	INIT_MEMBER(b, SEND_CQ, creation.send_cq, qp->send_cq);
	INIT_MEMBER(b, RECV_CQ, creation.recv_cq, qp->recv_cq);
	INIT_MEMBER(b, SRQ, creation.srq, qp->srq);
	INIT_MEMBER(b, TYPE, creation.qp_type, qp->qp_type);
	if (mask & IBV_QP_CAP)
		INIT_MEMBER(b, CAP, memcmp(&creation.cap, &attributes->cap, sizeof(creation.cap)),
			    0);
	return 0;
}

static void query_qp(struct bf_backend *b, const struct bf_record *call, struct object *qp)
{
	int mask = GIVEN_OR(call, MASK, IBV_QP_STATE | (qp->type == BF_QP_DCT ? 0 : IBV_QP_CAP));
	struct ibv_qp_attr attributes;

	memset(&attributes, UNWRITTEN, sizeof(attributes));
	if (backend_returned(b, qp->ops ? qp->ops->query_qp(qp, &attributes.qp_state)
					: query_verbs_qp(b, qp->handle, mask, &attributes)))
		return;
	if (qp->ops && (mask & IBV_QP_CAP))
		backend_report_caps(b, &qp->caps);
	if (!(mask & IBV_QP_STATE))
		return;
	/* iWARP reports INIT for a new QP. */
	if (!FEATURE(b, IWARP) || attributes.qp_state > IBV_QPS_INIT)
		qp->state = attributes.qp_state;
	SET(b->reply, STATE, attributes.qp_state);
}

static void modify_qp_rate_limit(struct bf_backend *b, const struct bf_record *call,
				 struct object *qp)
{
	struct ibv_qp_rate_limit_attr attributes = {
		.rate_limit = GET(call, RATE_LIMIT),
		.max_burst_sz = GET(call, MAX_BURST),
		.typical_pkt_sz = GET(call, PACKET_SIZE),
		.comp_mask = UNKNOWN_BIT(call, COMP_MASK),
	};

	backend_returned(b, ibv_modify_qp_rate_limit(qp->handle, &attributes));
}

static void set_ece(struct bf_backend *b, const struct bf_record *call, struct object *qp)
{
	struct ibv_ece ece = { 0 };

	if (!HAS(call, ECE))
		ibv_query_ece(qp->handle, &ece);
	ece = (struct ibv_ece){
		.vendor_id = b->devices->ece_vendor + (GET(call, ECE_VENDOR) == BF_ECE_OTHER),
		.options = GIVEN_OR(call, ECE, ece.options),
		.comp_mask = UNKNOWN_BIT(call, COMP_MASK),
	};
	if (GET(call, ECE_VENDOR) == BF_ECE_ZERO)
		ece.vendor_id = 0;
	SET(b->reply, ECE, ece.options);
	errno = 0;
	backend_returned(b, ibv_set_ece(qp->handle, &ece));
}

static void query_ece(struct bf_backend *b, BF_UNUSED const struct bf_record *call,
		      struct object *qp)
{
	struct ibv_ece ece;

	memset(&ece, UNWRITTEN, sizeof(ece));
	if (backend_returned(b, ibv_query_ece(qp->handle, &ece)))
		return;
	SET(b->reply, ECE, ece.options);
	SET(b->reply, ECE_MASK, ece.comp_mask);
	SET(b->reply, ECE_VENDOR, ece.vendor_id ? BF_ECE_OTHER : BF_ECE_ZERO);
	if (ece.vendor_id && ece.vendor_id == b->devices->ece_vendor)
		SET(b->reply, ECE_VENDOR, BF_ECE_OWN);
}

static void query_qp_data_in_order(struct bf_backend *b, const struct bf_record *call,
				   struct object *qp)
{
	uint32_t flags = GET(call, ORDER_FLAGS), op = GET(call, OP);

	SET(b->reply, IN_ORDER, (uint32_t)ibv_query_qp_data_in_order(qp->handle, op, flags));
	SET(b->reply, ORDER_CAPS,
	    (uint32_t)ibv_query_qp_data_in_order(qp->handle, op, flags | BF_ORDER_RETURN_CAPS));
	backend_returned(b, 0);
}

backend_calls backend_qp_attribute_calls = {
	[BF_OP_MODIFY_QP] = modify_qp,
	[BF_OP_QUERY_QP] = query_qp,
	[BF_OP_MODIFY_QP_RATE_LIMIT] = modify_qp_rate_limit,
	[BF_OP_SET_ECE] = set_ece,
	[BF_OP_QUERY_ECE] = query_ece,
	[BF_OP_QUERY_QP_DATA_IN_ORDER] = query_qp_data_in_order,
};
