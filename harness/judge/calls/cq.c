/* The calls that make, resize, arm and poll CQs, and that wait for their completion events. */
#include <errno.h>
#include <inttypes.h>

#include "harness/judge/calls/rules.h"

#define SMALL_CQE_PAYLOAD 32
#define MODEST_ENTRIES (1 << 16)
#define MODEST_MODERATION 4095 /* completions, and microseconds */
#define FIRST_WITH_EFA_FLAGS 65
#define PLAIN_READERS                                                                              \
	(IBV_WC_EX_WITH_BYTE_LEN | IBV_WC_EX_WITH_IMM | IBV_WC_EX_WITH_QP_NUM |                    \
	 IBV_WC_EX_WITH_SRC_QP)

static uint64_t sure_readers(const struct calls *calls)
{
	uint64_t readers = PLAIN_READERS;

	if (DEVICE_HAS(calls, MLX5) || DEVICE_HAS(calls, EFA))
		readers |= IBV_WC_STANDARD_FLAGS | BF_READER_UNSOLICITED;
	if (DEVICE_HAS(calls, MLX5))
		readers |= IBV_WC_EX_WITH_CVLAN | IBV_WC_EX_WITH_FLOW_TAG;
	if (DEVICE_HAS(calls, MLX5) && DEVICE_HAS(calls, TIMESTAMP))
		readers |= IBV_WC_EX_WITH_COMPLETION_TIMESTAMP;
	return readers;
}

static uint64_t sure_flags(const struct calls *calls)
{
	uint64_t flags = BF_CQ_SINGLE_THREADED;

	if (!DEVICE_HAS(calls, MLX5))
		return DEVICE_HAS(calls, EFA) && !bfj_is_older_than(calls, FIRST_WITH_EFA_FLAGS)
			       ? flags
			       : 0;
	if (!bfj_may_be_without(calls, NULL))
		flags |= BF_CQ_IGNORE_OVERRUN;
	if (ARGUMENT(calls, CQE_SIZE) == 128 && !bfj_may_be_without(calls, "cqe_pad"))
		flags |= BF_CQ_PAD;
	return flags;
}

static void rule_on_format(const struct calls *calls, struct call *call)
{
	uint64_t size = value_or(&calls->base->call, BF_F_CQE_SIZE, 128);
	uint64_t formats = ARGUMENT(calls, COMPRESSION) & DEVICE_LIMIT(calls, COMPRESSION);
	bool compresses = GIVEN(calls, COMPRESSION);

	bfj_must_refuse(call, size != 64 && size != 128, "cqe_size");
	bfj_must_refuse(call, size == 64 && (ARGUMENT(calls, CQ_FLAGS) & BF_CQ_PAD), "pad");
	bfj_must_refuse(call, compresses && !(DEVICE_HAS(calls, COMPRESSION) && formats),
			"compression");
	bfj_may_refuse(call,
		       compresses && ((GIVEN(calls, CQE_SIZE) &&
				       bfj_may_be_without(calls, "cqe_compression")) ||
				      __builtin_popcountll(ARGUMENT(calls, COMPRESSION)) > 1),
		       "compression");
}

void bfj_rule_on_create_cq(struct calls *calls, struct call *call)
{
	const struct object *pd = bfj_argument(calls->objects, BF_F_PD, BF_KIND_PD);

	bfj_rule_on_size(calls, call, BF_F_CQE, BF_F_MAX_CQE, MODEST_ENTRIES);
	bfj_must_refuse(call, ARGUMENT(calls, VECTOR) >= DEVICE_LIMIT(calls, VECTORS), "vector");
	if (ARGUMENT(calls, VIA) == BF_VIA_DEVX)
		call->ruling = (struct ruling){ MAYBE, "devx" };
	bfj_may_refuse(call,
		       (ARGUMENT(calls, READERS) & ~sure_readers(calls)) ||
			       (ARGUMENT(calls, CQ_FLAGS) & ~sure_flags(calls)) ||
			       (pd && (!IS_MODEL(calls) || pd->domain == pd)),
		       "options");
	/* Another provider may never look at it. */
	bfj_must_refuse(
		call, pd && pd->domain == pd && (DEVICE_HAS(calls, MLX5) || DEVICE_HAS(calls, EFA)),
		"plain_pd");
	bfj_may_refuse(call, GIVEN(calls, DMABUF_LEN), "dmabuf");
	rule_on_format(calls, call);
	bfj_rule_on_inlen(calls, call);
	bfj_rule_on_unknown(calls, call);
}

void bfj_create_cq(struct calls *calls, struct call *call)
{
	struct cq *cq = bfj_create(calls->objects, BF_KIND_CQ, sizeof(*cq), MAYBE);
	enum bf_via via = ARGUMENT(calls, VIA);

	cq->next = calls->queues->cqs;
	calls->queues->cqs = cq;
	cq->size = bfj_check_cap(calls, call, BF_F_CQE);
	cq->channel = bfj_argument(calls->objects, BF_F_CHANNEL, BF_KIND_CHANNEL);
	bfj_keep(&cq->object, cq->channel, SURELY);
	cq->scatter_bytes = (ARGUMENT(calls, CQE_SIZE) ?: calls->base->settings.cqe_size) == 128
				    ? 2 * SMALL_CQE_PAYLOAD
				    : SMALL_CQE_PAYLOAD;
	cq->extended = via == BF_VIA_EX || via == BF_VIA_DV;
	cq->tells_unsolicited = ARGUMENT(calls, READERS) & BF_READER_UNSOLICITED;
	cq->devx = via == BF_VIA_DEVX;
	cq->ignores_overrun = ARGUMENT(calls, CQ_FLAGS) & BF_CQ_IGNORE_OVERRUN;
	bfj_feature(calls->base, FEATURE_SHAPE, via << 8 | ARGUMENT(calls, CQ_FLAGS),
		    cq->scatter_bytes, !!cq->channel);
}

void bfj_rule_on_resize_cq(struct calls *calls, struct call *call)
{
	const struct cq *cq = call->target;
	uint64_t entries = pending_entries(cq);

	bfj_rule_on_size(calls, call, BF_F_CQE, BF_F_MAX_CQE, MODEST_ENTRIES);
	bfj_may_refuse(call, ARGUMENT(calls, CQE) <= entries || cq->may_overrun, "below_fill");
	bfj_feature(calls->base, FEATURE_RING, BF_OP_RESIZE_CQ, bfj_magnitude(entries),
		    ARGUMENT(calls, CQE) > cq->size);
}

void bfj_resize_cq(struct calls *calls, struct call *call)
{
	struct cq *cq = call->target;

	cq->size = bfj_check_cap(calls, call, BF_F_CQE);
	cq->resized = true;
	/* The resize takes an entry of its own. */
	cq->stale++;
	bfj_check_overrun(calls->queues, cq);
	cq->stale--;
}

void bfj_rule_on_modify_cq(struct calls *calls, struct call *call)
{
	bfj_may_refuse(call, !DEVICE_HAS(calls, MODERATION), "no_moderation");
	bfj_may_refuse(call,
		       BF_MAX(ARGUMENT(calls, CQ_COUNT), ARGUMENT(calls, CQ_PERIOD)) >
			       MODEST_MODERATION,
		       "value");
	bfj_rule_on_unknown(calls, call);
}

void bfj_modify_cq(struct calls *calls, struct call *call)
{
	bfj_moderate(calls->queues, call->target, ARGUMENT(calls, CQ_COUNT));
}

void bfj_ack_cq_events(struct calls *calls, struct call *call)
{
	struct cq *cq = call->target;

	cq->acknowledged += ARGUMENT(calls, COUNT);
	bfj_check_returned(calls, call, BF_F_ACKNOWLEDGED, cq->acknowledged);
}

void bfj_rule_on_arm_cq(struct calls *calls, struct call *call)
{
	bool may_lack = ARGUMENT(calls, SOLICITED_ONLY) && !DEVICE_HAS(calls, MLX5);
	const struct cq *cq = call->target;

	call->ruling = (struct ruling){ maybe_if(may_lack), "solicited_only" };
	bfj_may_refuse(call, !cq->channel, "no_channel");
}

void bfj_arm_cq(struct calls *calls, struct call *call)
{
	struct cq *cq = call->target;
	bool solicited_only = ARGUMENT(calls, SOLICITED_ONLY);

	/* A second request may narrow the first, or be ignored. */
	cq->may_notify = cq->arms || pending_entries(cq);
	if (solicited_only && calls->objects->unconfirmed)
		bfj_waive_notification(calls->queues, cq);
	cq->solicited_only = solicited_only;
	cq->armed = true;
	cq->arms++;
}

static void report_notification(struct calls *calls, const struct bf_record *result,
				const struct cq *cq, bool came)
{
	bfj_report(calls->checks,
		   SYMPTOM(CHECK_NOTIFICATION, .object = cq ? &cq->object : NULL,
			   .fault = cq && cq->solicited_only ? "solicited_only" : NULL,
			   .expected = came ? "none" : "event", .observed = came ? "event" : "none",
			   .field = BF_F_RESULT, .wanted = came ? EAGAIN : 0,
			   .late = !came && !DEVICE_HAS(calls, VIRTUAL)),
		   came ? "the CQ was not armed, or had no completion to announce (result %d)"
			: "an armed CQ got a completion, and its channel stayed silent (result %d)",
		   (int)bf_get(result, BF_F_RESULT));
}

void bfj_get_cq_event(struct calls *calls, struct call *call)
{
	const struct bf_record *result = call->result;
	struct channel *channel = call->target;
	struct cq *cq = bfj_object(calls->objects, result, BF_F_CQ, BF_KIND_CQ);

	bfj_feature(calls->base, FEATURE_CALL, BF_OP_GET_CQ_EVENT, bf_get(result, BF_F_RESULT), 0);
	if (bf_get(result, BF_F_RESULT)) {
		if (!channel->due || !bf_get(result, BF_F_LATE))
			return;
		for (cq = calls->queues->cqs; cq; cq = cq->next)
			if (cq->channel == channel && cq->notification_due) {
				report_notification(calls, result, cq, false);
				bfj_waive_notification(calls->queues, cq);
			}
		return;
	}
	if (!cq || cq->channel != channel ||
	    (!cq->object.tainted && (!cq->arms || !cq->may_notify)))
		report_notification(calls, result, cq, true);
	if (!cq)
		return;
	if (bf_has(result, BF_F_OWN_CONTEXT) && !bf_get(result, BF_F_OWN_CONTEXT))
		bfj_report(calls->checks,
			   &(struct symptom){ CHECK_EVENT_CONTEXT, .object = &cq->object,
					      .expected = "as_given", .observed = "other",
					      .field = BF_F_OWN_CONTEXT, .wanted = true },
			   "it is not the cq_context with which the CQ was created");
	cq->acknowledged += value_or(&calls->base->call, BF_F_ACK, true);
	cq->arms -= cq->arms > 0;
	cq->armed = false;
	bfj_waive_notification(calls->queues, cq);
}

void bfj_poll(struct calls *calls, struct call *call)
{
	const struct bf_record *result = call->result;
	struct cq *cq = call->target;
	uint64_t error = bf_get(result, BF_F_RESULT);
	enum bf_op op = calls->base->call.op;

	if (op == BF_OP_START_POLL || op == BF_OP_END_POLL)
		cq->in_session = op == BF_OP_START_POLL && !error;
	if (op == BF_OP_END_POLL)
		cq->held = 0;
	if (op == BF_OP_POLL && !error && bf_get(result, BF_F_COUNT) > ARGUMENT(calls, COUNT))
		bfj_report(calls->checks,
			   SYMPTOM(CHECK_POLL, .expected = "at_most_count", .observed = "more",
				   .field = BF_F_COUNT, .wanted = ARGUMENT(calls, COUNT)),
			   "ibv_poll_cq returned %" PRIu64 " completions",
			   bf_get(result, BF_F_COUNT));
	if (ARGUMENT(calls, WAS_EMPTY) && !error && !cq->object.tainted && !cq->may_overrun &&
	    (op != BF_OP_POLL || bf_get(result, BF_F_COUNT)))
		bfj_report(
			calls->checks,
			SYMPTOM(CHECK_POLL, .operation = "poll", .expected = "completion",
				.observed = "empty"),
			"the poll before this one found nothing, though the completion was there");
	if (!error || (error == ENOENT && op != BF_OP_POLL) || cq->object.tainted ||
	    ARGUMENT(calls, UNKNOWN))
		return;
	bfj_feature(calls->base, FEATURE_CALL, op, error, !!cq->stale);
	if ((cq->stale || (calls->base->beside_stop && calls->base->threads_are_free)) &&
	    PROFILE(calls)->stale_completions_fail_poll)
		return;
	bfj_report(calls->checks,
		   SYMPTOM(CHECK_POLL, .operation = "poll", .expected = "ok", .observed = "error",
			   .field = BF_F_RESULT),
		   "the poll returned %" PRId64, (int64_t)bf_get(result, BF_F_RETURNED));
	bfj_taint(calls->queues, &cq->object);
}
