/* What ibv_query_qp may return: the QP's state, its sizes, and all that has been set on it. */
#include "harness/judge/calls/rules.h"

#define WORKING_STATES (STATE(INIT) | STATE(RTR) | STATE(RTS) | STATE(SQD))
#define QUERIED_ATTRIBUTES                                                                         \
	((2 * IBV_QP_DEST_QPN - 1) & ~(IBV_QP_CUR_STATE | IBV_QP_EN_SQD_ASYNC_NOTIFY))

enum {
	RC = 1 << BF_QP_RC,
	CONNECTED = RC | 1 << BF_QP_UC,
	DATAGRAM = 1 << BF_QP_UD | 1 << BF_QP_SRD,
	DCT = 1 << BF_QP_DCT,
	ANY_TYPE = (1 << BF_QP_TYPE_COUNT) - 1,
};

enum {
	ALL = 1 << 0,
	INFINIBAND = 1 << 1,
	MODEL = 1 << 2,
};

enum change {
	EXACT,
	RIGHTS,
	RAISED,	 /* to a card's least */
	ROUNDED, /* to a power of two */
	UNTIL_SENT,
	UNTIL_RECEIVED,
};

static const struct {
	enum bf_field field;
	unsigned types, devices;
	enum change change;
} settings[SETTING_COUNT] = {
#define SETTING(field, mask, otherwise, most, ...) { BF_F_##field, __VA_ARGS__ },
#include "harness/judge/queues/qp_settings.def"
#undef SETTING
};

static void check_queried_cap(struct calls *calls, const struct bf_record *result,
			      enum bf_field field, uint32_t given)
{
	if (bf_has(result, field) && result->values[field] < given)
		bfj_report(calls->checks,
			   WRONG_FIELD(CHECK_CAPS, field, given, "as_created", "smaller"),
			   "%s was %u at creation and is %u in a query", bf_fields[field].name,
			   given, (unsigned)result->values[field]);
}

static void check_other_caps(struct calls *calls, const struct bf_record *result,
			     const struct qp *qp)
{
	if (qp->type == BF_QP_DEVX)
		return;
	if (qp->rq.own.depth)
		check_queried_cap(calls, result, BF_F_MAX_RECV_SGE, qp->rq.own.max_sge);
	if (!qp->caps.depth)
		return;
	check_queried_cap(calls, result, BF_F_MAX_SEND_SGE, qp->caps.max_sge);
	check_queried_cap(calls, result, BF_F_MAX_INLINE, qp->caps.max_inline);
}

/* A responder with no resources for them may leave out reads and atomics, and so may its device. */
static bool has_rights(const struct qp *qp, uint64_t seen, uint64_t set)
{
	uint64_t sure = IBV_ACCESS_REMOTE_WRITE;

	if (qp->type == BF_QP_RC && (qp->settings.known & BF_BIT(SETTING_READS_IN)) &&
	    qp->attr.reads_in)
		sure |= IBV_ACCESS_REMOTE_READ;
	return !(seen & ~set & REMOTE_RIGHTS) && !(set & sure & ~seen);
}

static bool may_be_returned(const struct calls *calls, const struct qp *qp, enum setting setting,
			    uint64_t seen)
{
	uint64_t set = qp->settings.values[setting];

	switch (settings[setting].change) {
	case RIGHTS:
		return has_rights(qp, seen, set);
	case RAISED:
		return seen == set || (seen > set && !IS_MODEL(calls));
	case ROUNDED:
		return seen == set || (__builtin_popcountll(seen) == 1 && 2 * seen > set &&
				       seen < 2 * BF_MAX(set, 1U));
	case UNTIL_SENT:
		return seen == set || qp->stream.total;
	case UNTIL_RECEIVED:
		return seen == set || qp->state.heard_from;
	default:
		return seen == set;
	}
}

static void check_settings(struct calls *calls, const struct call *call, const struct qp *qp)
{
	unsigned device = ALL | (DEVICE_HAS(calls, INFINIBAND) ? INFINIBAND : 0) |
			  (IS_MODEL(calls) ? MODEL : 0);

	/* The kernel's drivers for these do not fill it in. */
	if (!DEVICE_HAS(calls, EFA) && !DEVICE_HAS(calls, IWARP) && has_send_queue(qp->type))
		bfj_check_returned(calls, call, BF_F_SIG_ALL, qp->signals_all);
	for (enum setting i = 0; i < SETTING_COUNT && GIVEN(calls, MASK); i++)
		if ((qp->settings.known & BF_BIT(i)) && (settings[i].types & BF_BIT(qp->type)) &&
		    (settings[i].devices & device) &&
		    !may_be_returned(calls, qp, i, bf_get(call->result, settings[i].field)))
			bfj_check_returned(calls, call, settings[i].field, qp->settings.values[i]);
}

static void report_state(struct calls *calls, struct qp *qp, uint64_t state)
{
	static const struct grounds queried = DOCUMENTED("ibv_modify_qp(3), ibv_query_qp(3)");
	static const struct grounds tested = UNIT_TEST("rc_test.cc");
	const struct request *cause = qp->state.causes.first;
	const struct grounds *grounds = &queried;
	const char *fault = calls->base->failure_injected ? "injected_failure" : NULL;
	size_t index = calls->checks->violation_count;
	char expected[WORDS_SIZE];

	if (cause) {
		fault = cause->qp == qp ? "failed_send" : "failed_responder";
		grounds = qp->type == BF_QP_RC ? &tested : NULL;
	}
	bfj_report(calls->checks,
		   SYMPTOM(CHECK_STATE, .object = &qp->object, .operation = "query_qp",
			   .fault = fault, .grounds = grounds,
			   .expected = bfj_words(bf_words_state, qp->state.possible, expected),
			   .observed = bfj_word(bf_words_state, state), .field = BF_F_STATE,
			   .wanted = bfj_lowest(qp->state.possible)),
		   "the QP made on line %u, of type %s", qp->object.line,
		   bfj_word(bf_words_type, qp->type));
	bfj_suspect_sends(calls->checks, qp, index);
	bfj_taint(calls->queues, &qp->object);
}

void bfj_rule_on_query_qp(struct calls *calls, struct call *call)
{
	const struct qp *qp = call->target;
	uint64_t known = PROFILE(calls)->qp_attributes & QUERIED_ATTRIBUTES;

	bfj_may_refuse(call, qp->type == BF_QP_DCT || qp->type == BF_QP_DEVX, "type");
	bfj_may_refuse(call, ARGUMENT(calls, MASK) & ~(known | IBV_QP_CAP), "mask");
}

void bfj_query_qp(struct calls *calls, struct call *call)
{
	struct qp *qp = call->target;
	uint64_t state = bf_get(call->result, BF_F_STATE);

	if (qp->object.tainted)
		return;
	check_queried_cap(calls, call->result, BF_F_MAX_SEND_WR, qp->caps.depth);
	check_queried_cap(calls, call->result, BF_F_MAX_RECV_WR, qp->rq.own.depth);
	check_other_caps(calls, call->result, qp);
	if (bf_has(call->result, BF_F_STATE) && !bfj_learn_state(calls->queues, qp, state))
		report_state(calls, qp, state);
	else if (qp->type != BF_QP_DEVX && !(qp->state.possible & ~WORKING_STATES))
		check_settings(calls, call, qp);
}
