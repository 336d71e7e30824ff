/* What the end of a wait proves, and Law 6. */
#include <inttypes.h>

#include "harness/judge/parts.h"

static void report_missing(struct bf_judge *judge, struct request *request, enum fault fault,
			   uint32_t statuses, bool late)
{
	const char *expected = statuses & STATUS(SUCCESS) ? "success" : "error";
	const char *name = fault ? bfj_faults[fault].name : NULL;
	size_t index = judge->run.violation_count;

	if (statuses == STATUS(WR_FLUSH_ERR))
		expected = "wr_flush_err";
	bfj_report(judge,
		   &(struct charge){ CHECK_MISSING, request, .fault = name, .expected = expected,
				     .observed = "none", .field = BF_F_COMPLETIONS,
				     .subject = request->wr_id, .wanted = 1, .late = late },
		   "wr_id %#" PRIx64 " had not completed when %s", request->wr_id,
		   late ? "the deadline passed" : "the device had nothing left to do");
	bfj_suspect_sender(judge, request->sender, index);
	bfj_taint(judge, request->owner);
}

static void report_missing_sends(struct bf_judge *judge, struct qp *qp, bool late)
{
	for (struct request *request = qp->sends.first; request; request = request->next)
		if (request->debt.certain) {
			report_missing(judge, request, request->fault, request->statuses, late);
			return;
		}
}

static void report_missing_arrivals(struct bf_judge *judge, struct receive_queue *queue,
				    const struct cq *cq, bool late)
{
	for (struct request *sender = queue->first_arrival; sender; sender = sender->arrival.next) {
		struct arrival *arrival = &sender->arrival;
		struct request *receive = queue->posted.first ? queue->posted.first : sender;

		if (!arrival->certain || (cq && arrival->cq != cq))
			continue;
		/* A network may drop what nobody acknowledges. In loopback, a rerun tells chance
		 * from a defect. */
		if (late && !sender->qp->acknowledged && !DEVICE_HAS(judge, LOOPBACK) &&
		    !DEVICE_HAS(judge, IWARP)) {
			arrival->odds = MAYBE;
			bfj_update_arrival(judge, sender);
			continue;
		}
		receive->sender = receive == sender ? NULL : sender;
		report_missing(judge, receive, arrival->fault, arrival->statuses, late);
		bfj_taint(judge, &arrival->target->object);
		bfj_lose_queue(judge, queue);
	}
}

/* A missing send explains its receive, and either explains a flush, so they go in this order. */
static void report_missing_completions(struct bf_judge *judge, const struct cq *cq, bool late)
{
	for (struct qp *qp = judge->run.qps; qp; qp = qp->next)
		if (qp->send_cq && qp->send_cq->debt.certain && (!cq || qp->send_cq == cq))
			report_missing_sends(judge, qp, late);
	bfj_advance(judge);
	for (size_t i = 0; i < judge->queues.count; i++)
		report_missing_arrivals(judge, judge->queues.items[i], cq, late);
	for (struct qp *qp = judge->run.qps; qp; qp = qp->next)
		if (qp->flush_debt.certain && (!cq || qp->receive_cq == cq))
			report_missing(judge, qp->own_queue.posted.first, FAULT_FLUSHED,
				       STATUS(WR_FLUSH_ERR), late);
	bfj_advance(judge);
}

/* An idle device has run all that does not stall. A real one has sent what has completed. */
static void confirm_sends(struct bf_judge *judge, bool idle)
{
	for (struct qp *qp = judge->run.qps; qp && judge->run.unconfirmed; qp = qp->next)
		while (qp->unconfirmed) {
			struct request *request = qp->unconfirmed;

			if (request->fate == FATE_POSTED &&
			    (!idle || !request->ran || request->may_stall))
				break;
			bfj_confirm(judge, request);
		}
}

static void fulfil_dooms(struct bf_judge *judge)
{
	for (struct qp *qp = judge->run.qps; qp; qp = qp->next)
		if (qp->doom && qp->doom->confirmed)
			bfj_observe_error(judge, qp,
					  qp->doom->qp == qp ? bfj_error_states(judge, qp)
							     : STATE(ERR));
}

/* With the device idle and the CQs empty, what has not arrived never will. */
static void expire_arrivals(struct bf_judge *judge, struct receive_queue *queue)
{
	bool removed = false;

	for (struct request *sender = queue->first_arrival, *next; sender; sender = next) {
		next = sender->arrival.next;
		if (sender->confirmed) {
			bfj_remove_arrival(judge, sender);
			removed = true;
		}
	}
	if (removed && queue->arrivals)
		bfj_mix_queue(judge, queue);
	bfj_tidy_queue(judge, queue);
}

static void tidy_queues(struct bf_judge *judge, bool drained)
{
	size_t kept = 0;

	for (size_t i = 0; i < judge->queues.count; i++) {
		struct receive_queue *queue = judge->queues.items[i];

		if (drained)
			expire_arrivals(judge, queue);
		queue->listed = queue->arrivals != 0;
		if (queue->listed)
			judge->queues.items[kept++] = queue;
	}
	judge->queues.count = kept;
}

/* A CQ may hold a few entries more than it says, but not this many. */
static bool has_overflowed(const struct bf_judge *judge, const struct cq *cq)
{
	uint64_t most =
		judge->profile->exact_queue_depth ? cq->size + 1 : 2 * (uint64_t)cq->size + 1;

	return cq->debt.certain > most && !cq->ignores_overrun && !cq->devx;
}

static void check_overruns(struct bf_judge *judge, bool idle, bool polled)
{
	for (struct cq *cq = judge->run.cqs; cq && judge->run.strained; cq = cq->next) {
		if (!cq->strained)
			continue;
		if (idle && !polled && has_overflowed(judge, cq) &&
		    DEVICE_HAS(judge, ASYNC_EVENTS)) {
			bfj_relieve(judge, cq);
			bfj_expect_event(judge, &cq->object, EVENT(CQ_ERR), SURELY);
			bfj_report_missing_events(judge, false);
			bfj_break_cq(judge, cq);
		} else if (polled && !cq->debt.certain && (idle || !cq->debt.possible)) {
			/* Nothing tells whether entries that need not have come were overwritten.
			 */
			if (cq->ignores_overrun || (cq->lapsed && !DEVICE_HAS(judge, ASYNC_EVENTS)))
				bfj_break_cq(judge, cq);
			/* What is stalled now may yet be flushed all at once. */
			else if (cq->debt.possible <= cq->size)
				bfj_relieve(judge, cq);
		}
	}
}

/* Where a provider keeps a part of a CQ for each queue, it need not poll one that none uses. */
static bool may_hide_entries(const struct bf_judge *judge, const struct cq *cq)
{
	bool sends = false, receives = false;

	if (!judge->profile->stale_completions_fail_poll)
		return false;
	for (const struct qp *qp = judge->run.qps; qp && !(sends && receives); qp = qp->next) {
		sends |= qp->object.alive && qp->send_cq == cq;
		receives |= qp->object.alive && qp->receive_cq == cq;
	}
	return !(sends && receives);
}

void bfj_settled(struct bf_judge *judge, const struct bf_record *record)
{
	const struct cq *cq = bfj_object(judge, record, BF_F_CQ, BF_KIND_CQ);
	bool idle = bf_get(record, BF_F_IDLE), late = bf_get(record, BF_F_LATE);
	bool polled = bf_get(record, BF_F_POLL), whole = !bf_has(record, BF_F_CQ);

	if (judge->run.gave_up)
		return;
	if (whole || late)
		bfj_report_extra_events(judge);
	if (polled && judge->run.debt.certain && (late || (idle && whole)))
		report_missing_completions(judge, cq, !idle);
	if (whole && (late || idle))
		bfj_report_missing_events(judge, !idle);
	if (idle || whole)
		confirm_sends(judge, idle);
	if (idle || (whole && late))
		fulfil_dooms(judge);
	if (whole) {
		check_overruns(judge, idle, polled);
		tidy_queues(judge, idle && polled);
	}
	if (whole && idle && polled) {
		judge->run.drained_at = judge->run.now;
		for (struct cq *each = judge->run.cqs; each; each = each->next)
			if (each->stale && !may_hide_entries(judge, each))
				each->stale = 0;
	}
	if (!judge->run.unconfirmed && !judge->run.arrivals)
		bfj_arena_empty(&judge->payloads);
	if (!judge->run.unlanded && !judge->run.arrivals)
		bfj_shadow_calm(&judge->shadow);
}

void bfj_census(struct bf_judge *judge, const struct bf_record *record)
{
	static const enum bf_field fields[] = {
		BF_F_OBJECTS,
		BF_F_MAPPINGS,
		BF_F_DESCRIPTORS,
		BF_F_HEAP,
	};
	const char *refusal = judge->run.last_refusal;
	const char *fault = judge->run.failure_injected ? "injected_failure"
			    : refusal			? "refused"
							: NULL;

	bfj_report_extra_events(judge);
	/* One leaked object holds memory and mappings too, so only the first kind is reported. */
	for (size_t i = 0; i < BF_COUNT(fields); i++) {
		int64_t growth = bf_get(record, fields[i]);

		if (growth <= 0)
			continue;
		bfj_report(judge,
			   &(struct charge){
				   CHECK_LEAK, .operation = refusal ? refusal : "teardown",
				   .fault = fault, .aspect = bf_fields[fields[i]].name,
				   .expected = "none", .observed = "growth", .field = fields[i] },
			   "%s grew by %" PRId64 " over the program", bf_fields[fields[i]].name,
			   growth);
		return;
	}
}
