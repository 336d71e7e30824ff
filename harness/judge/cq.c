/* CQs: what they owe, whether they may overrun, and the completion events of their channels. */
#include <errno.h>
#include <inttypes.h>

#include "harness/judge/parts.h"

#define MODEST_ENTRIES (1 << 16)
#define PLAIN_READERS                                                                              \
	(IBV_WC_EX_WITH_BYTE_LEN | IBV_WC_EX_WITH_IMM | IBV_WC_EX_WITH_QP_NUM |                    \
	 IBV_WC_EX_WITH_SRC_QP)

static void set_notification_due(struct bf_judge *judge, struct cq *cq, bool due)
{
	int change = due - cq->notification_due;

	if (!cq->channel)
		return;
	cq->notification_due = due;
	cq->channel->due += change;
	judge->run.notifications_due += change;
}

void bfj_forgive_notification(struct bf_judge *judge, struct cq *cq)
{
	if (cq)
		set_notification_due(judge, cq, false);
}

static void check_strain(struct bf_judge *judge, struct cq *cq)
{
	if (cq->strained || cq->object.tainted ||
	    (uint64_t)cq->debt.certain + cq->debt.possible + cq->stale + cq->held <= cq->size)
		return;
	cq->strained = cq->was_strained = true;
	judge->run.strained++;
	bfj_expect_event(judge, &cq->object, EVENT(CQ_ERR), MAYBE);
}

void bfj_relieve(struct bf_judge *judge, struct cq *cq)
{
	judge->run.strained -= cq->strained;
	cq->strained = cq->lapsed = false;
}

void bfj_add_stale(struct bf_judge *judge, struct cq *cq)
{
	if (!cq)
		return;
	cq->stale++;
	cq->stirred = true;
	check_strain(judge, cq);
}

static void change_debt(struct debt *total, const struct debt *old, const struct debt *new)
{
	total->certain += new->certain - old->certain;
	total->possible += new->possible - old->possible;
	total->slow += new->slow - old->slow;
}

void bfj_pay_debt(struct bf_judge *judge, struct cq *cq, struct debt *held)
{
	struct debt debt = *held;

	if (debt.certain)
		debt.certain--;
	else if (debt.possible)
		debt.possible--;
	if (cq) {
		change_debt(&cq->debt, held, &debt);
		change_debt(&judge->run.debt, held, &debt);
	}
	*held = debt;
}

void bfj_set_debt(struct bf_judge *judge, struct cq *cq, struct debt *held, struct debt debt,
		  enum odds solicited)
{
	bool grows = debt.certain + debt.possible > held->certain + held->possible;

	if (!cq)
		return;
	cq->lapsed |= cq->strained && debt.certain + debt.possible < held->certain + held->possible;
	debt.solicits = debt.certain && solicited == SURELY;
	if (debt.certain < held->certain ||
	    (cq->solicited_only && held->solicits && !debt.solicits))
		bfj_forgive_notification(judge, cq);
	if (debt.certain + debt.possible)
		cq->stirred |= solicited || !cq->solicited_only;
	if (grows && debt.certain > held->certain && cq->armed &&
	    (solicited == SURELY || !cq->solicited_only))
		set_notification_due(judge, cq, true);
	change_debt(&cq->debt, held, &debt);
	change_debt(&judge->run.debt, held, &debt);
	*held = debt;
	if (grows)
		check_strain(judge, cq);
}

void bfj_update_send_debt(struct bf_judge *judge, struct request *request)
{
	enum odds fails = opposite(odds_in(request->statuses, STATUS(SUCCESS)));
	enum odds comes = request->signaled ? SURELY : fails;
	/* A request of several WQEs may take a CQ entry for each, which can overrun the CQ. */
	uint32_t strays = fails || request->qp->signals_all ? request->extra_slots : 0;

	if (request->fate != FATE_POSTED || !request->statuses)
		return;
	if (request->may_stall || request->owner->tainted)
		comes = both(comes, MAYBE);
	bfj_set_debt(
		judge, request->qp->send_cq, &request->debt,
		(struct debt){ comes == SURELY, (comes == MAYBE) + strays, .slow = request->slow },
		fails);
}

void bfj_break_cq(struct bf_judge *judge, struct cq *cq)
{
	bfj_relieve(judge, cq);
	if (cq->object.tainted)
		return;
	cq->object.tainted = true;
	judge->run.blind = true;
	for (struct qp *qp = judge->run.qps; qp; qp = qp->next)
		if (qp->send_cq == cq || qp->receive_cq == cq || qp->type == BF_QP_XRC_RECV)
			bfj_taint(judge, &qp->object);
	bfj_forgive_notification(judge, cq);
}

void bfj_create_cq(struct bf_judge *judge, const struct bf_record *result)
{
	enum bf_via via = ARGUMENT(judge, VIA);
	struct ruling ruling = { 0 };
	struct cq *cq;

	bfj_rule_on_size(judge, &ruling, BF_F_CQE, BF_F_MAX_CQE, MODEST_ENTRIES);
	bfj_rule(&ruling, surely_if(ARGUMENT(judge, VECTOR) >= device_limit(judge, BF_F_VECTORS)),
		 "vector");
	if (via == BF_VIA_DEVX)
		ruling = (struct ruling){ MAYBE, "devx" };
	bfj_rule(&ruling,
		 maybe_if((ARGUMENT(judge, READERS) & ~PLAIN_READERS) ||
			  ARGUMENT(judge, CQ_FLAGS) || GIVEN(judge, CQE_SIZE) || GIVEN(judge, PD)),
		 "options");
	if (!bfj_check_result(judge, result, &ruling))
		return;
	cq = bfj_create(judge, BF_KIND_CQ, sizeof(*cq), MAYBE);
	cq->next = judge->run.cqs;
	judge->run.cqs = cq;
	cq->size = bfj_check_cap(judge, result, BF_F_CQE);
	cq->channel = bfj_argument(judge, BF_F_CHANNEL, BF_KIND_CHANNEL);
	bfj_keep(&cq->object, cq->channel, SURELY);
	cq->scatter_bytes =
		ARGUMENT(judge, CQE_SIZE) == 128 ? 2 * SMALL_CQE_PAYLOAD : SMALL_CQE_PAYLOAD;
	cq->extended = via == BF_VIA_EX || via == BF_VIA_DV;
	cq->tells_unsolicited = ARGUMENT(judge, READERS) & BF_READER_UNSOLICITED;
	cq->devx = via == BF_VIA_DEVX;
	cq->ignores_overrun = ARGUMENT(judge, CQ_FLAGS) & BF_CQ_IGNORE_OVERRUN;
	bfj_feature(judge, FEATURE_SHAPE, via << 8 | ARGUMENT(judge, CQ_FLAGS), cq->scatter_bytes,
		    !!cq->channel);
}

void bfj_resize_cq(struct bf_judge *judge, const struct bf_record *result)
{
	struct cq *cq = bfj_argument(judge, BF_F_TARGET, BF_KIND_CQ);
	struct ruling ruling = { 0 };
	uint64_t entries;

	if (!cq)
		return;
	entries = (uint64_t)cq->debt.certain + cq->debt.possible + cq->stale;
	bfj_rule_on_size(judge, &ruling, BF_F_CQE, BF_F_MAX_CQE, MODEST_ENTRIES);
	bfj_rule(&ruling, maybe_if(ARGUMENT(judge, CQE) <= entries || cq->strained), "below_fill");
	bfj_feature(judge, FEATURE_RING, BF_OP_RESIZE_CQ, bfj_magnitude(entries),
		    ARGUMENT(judge, CQE) > cq->size);
	if (!bfj_check_result(judge, result, &ruling))
		return;
	cq->size = bfj_check_cap(judge, result, BF_F_CQE);
	cq->resized = true;
	/* The resize takes an entry of its own. */
	cq->stale++;
	check_strain(judge, cq);
	cq->stale--;
}

void bfj_arm_cq(struct bf_judge *judge, const struct bf_record *result)
{
	struct cq *cq = bfj_argument(judge, BF_F_TARGET, BF_KIND_CQ);
	bool solicited_only = ARGUMENT(judge, SOLICITED_ONLY);
	struct ruling ruling = { maybe_if(solicited_only), "solicited_only" };

	if (!cq || !bfj_check_result(judge, result, &ruling))
		return;
	/* A second request may narrow the first, or be ignored. */
	cq->stirred |= cq->debt.certain || cq->debt.possible || cq->stale || cq->arms;
	if (solicited_only && judge->run.unconfirmed)
		bfj_forgive_notification(judge, cq);
	cq->solicited_only = solicited_only;
	cq->armed = true;
	if (!cq->arms++)
		cq->stirred = cq->debt.certain || cq->debt.possible || cq->stale;
}

static void report_notification(struct bf_judge *judge, const struct bf_record *result,
				const struct cq *cq, bool came)
{
	bfj_report(judge,
		   &(struct charge){ CHECK_NOTIFICATION, .object = cq ? &cq->object : NULL,
				     .fault = cq && cq->solicited_only ? "solicited_only" : NULL,
				     .expected = came ? "none" : "event",
				     .observed = came ? "event" : "none", .field = BF_F_RESULT,
				     .wanted = came ? EAGAIN : 0,
				     .late = !came && !DEVICE_HAS(judge, VIRTUAL) },
		   came ? "the CQ was not armed, or had no completion to announce (result %d)"
			: "an armed CQ got a completion, and its channel stayed silent (result %d)",
		   (int)bf_get(result, BF_F_RESULT));
}

void bfj_get_cq_event(struct bf_judge *judge, const struct bf_record *result)
{
	struct channel *channel = bfj_argument(judge, BF_F_TARGET, BF_KIND_CHANNEL);
	struct cq *cq = bfj_object(judge, result, BF_F_CQ, BF_KIND_CQ);

	if (!channel)
		return;
	bfj_feature(judge, FEATURE_CALL, BF_OP_GET_CQ_EVENT, bf_get(result, BF_F_RESULT), 0);
	if (bf_get(result, BF_F_RESULT)) {
		if (!channel->due || !bf_get(result, BF_F_LATE))
			return;
		for (cq = judge->run.cqs; cq; cq = cq->next)
			if (cq->channel == channel && cq->notification_due) {
				report_notification(judge, result, cq, false);
				bfj_forgive_notification(judge, cq);
			}
		return;
	}
	if (!cq || cq->channel != channel || (!cq->object.tainted && (!cq->arms || !cq->stirred)))
		report_notification(judge, result, cq, true);
	if (!cq)
		return;
	cq->arms -= cq->arms > 0;
	cq->armed = false;
	bfj_forgive_notification(judge, cq);
}

void bfj_poll(struct bf_judge *judge, const struct bf_record *result)
{
	struct cq *cq = bfj_argument(judge, BF_F_TARGET, BF_KIND_CQ);
	uint64_t error = bf_get(result, BF_F_RESULT);
	enum bf_op op = judge->call.op;

	if (!cq)
		return;
	if (op == BF_OP_START_POLL || op == BF_OP_END_POLL)
		cq->in_session = op == BF_OP_START_POLL && !error;
	if (op == BF_OP_END_POLL)
		cq->held = 0;
	if (op == BF_OP_POLL && !error && bf_get(result, BF_F_COUNT) > ARGUMENT(judge, COUNT))
		bfj_report(judge,
			   &(struct charge){ CHECK_POLL, .expected = "at_most_count",
					     .observed = "more", .field = BF_F_COUNT,
					     .wanted = ARGUMENT(judge, COUNT) },
			   "ibv_poll_cq returned %" PRIu64 " completions",
			   bf_get(result, BF_F_COUNT));
	if (!error || (error == ENOENT && op != BF_OP_POLL) || cq->object.tainted)
		return;
	bfj_feature(judge, FEATURE_CALL, op, error, !!cq->stale);
	if (cq->stale && judge->profile->stale_completions_fail_poll)
		return;
	bfj_report(judge,
		   &(struct charge){ CHECK_POLL, .operation = "poll", .expected = "ok",
				     .observed = "error", .field = BF_F_RESULT },
		   "the poll returned %" PRId64, (int64_t)bf_get(result, BF_F_RETURNED));
	bfj_break_cq(judge, cq);
}
