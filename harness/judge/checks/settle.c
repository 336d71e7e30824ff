/* What the end of a wait proves, and Law 6. */
#include <inttypes.h>

#include "harness/judge/checks/report.h"

/* Whether the device may keep the work of a QP that is moved to ERR. The preflight tries that. */
static bool may_be_kept(const struct checks *checks, const struct request *request,
			uint32_t statuses)
{
	return PROFILE(checks)->may_not_flush && (statuses & STATUS(WR_FLUSH_ERR)) && request->qp &&
	       request->qp->state.software == IBV_QPS_ERR && !DEVICE_HAS(checks, VIRTUAL) &&
	       !bf_get(&checks->base->device->limits, BF_F_FLUSHES);
}

static void report_missing(struct checks *checks, struct request *request, enum fault fault,
			   uint32_t statuses, bool late)
{
	const char *expected = statuses & STATUS(SUCCESS) ? "success" : "error";
	const char *name = fault ? bfj_faults[fault].name : NULL;
	size_t index = checks->violation_count;

	if (may_be_kept(checks, request, statuses)) {
		bfj_depart(checks->objects, request->owner,
			   "a move to ERR flushed nothing, as the profile allows");
		bfj_waive_flushes(checks->queues, request->qp);
		return;
	}
	if (statuses == STATUS(WR_FLUSH_ERR))
		expected = "wr_flush_err";
	bfj_report(checks,
		   SYMPTOM(CHECK_MISSING, request, .fault = name, .expected = expected,
			   .observed = "none", .field = BF_F_COMPLETIONS, .subject = request->wr_id,
			   .grounds = fault ? bfj_grounds(checks, request, fault) : NULL,
			   .wanted = 1, .late = late),
		   "wr_id %#" PRIx64 " had not completed when %s", request->wr_id,
		   late ? "the deadline passed" : "the device had nothing left to do");
	bfj_suspect_sender(checks, request->recv.sender, index);
	bfj_taint(checks->queues, request->owner);
}

static void report_missing_sends(struct checks *checks, struct qp *qp, bool late)
{
	for (struct request *request = qp->sq.posted.first; request; request = request->entry.next)
		if (request->send.owed.certain) {
			report_missing(checks, request, request->outcome.fault,
				       request->outcome.statuses, late);
			return;
		}
}

/* Whether its message may have been counted for a send like it, which still waits for a receive. */
static bool may_be_miscounted(const struct request *sender)
{
	const struct receive_queue *queue = sender->arrival.queue;

	if (!queue->mixed || queue->posted.count || is_posted(sender))
		return false;
	for (const struct request *twin = sender->qp->sq.posted.first; twin;
	     twin = twin->entry.next)
		if (twin->arrival.queue == queue && !twin->arrival.pending &&
		    twin->outcome.may_stall)
			return true;
	return false;
}

static void report_missing_arrivals(struct checks *checks, struct receive_queue *queue,
				    const struct cq *cq, bool late)
{
	for (struct request *sender = queue->first_arrival; sender; sender = sender->arrival.next) {
		struct arrival *arrival = &sender->arrival;
		struct request *receive = queue->posted.first ?: sender;

		if (!arrival->certain || (cq && arrival->cq != cq))
			continue;
		/* A network may drop what nobody acknowledges. In loopback, a rerun will tell. */
		if ((late && !sender->qp->acknowledged && !DEVICE_HAS(checks, LOOPBACK) &&
		     !DEVICE_HAS(checks, IWARP)) ||
		    may_be_miscounted(sender)) {
			bfj_doubt_arrival(checks->queues, sender);
			continue;
		}
		bfj_note_sender(receive, receive == sender ? NULL : sender, receive->entry.failed);
		report_missing(checks, receive, arrival->fault, arrival->statuses, late);
		bfj_taint(checks->queues, &arrival->target->object);
		bfj_mark_queue_undefined(checks->queues, queue);
	}
}

/* A missing send explains its receive, and either explains a flush, so they go in this order. */
static void report_missing_completions(struct checks *checks, const struct cq *cq, bool late)
{
	for (struct qp *qp = checks->queues->qps; qp; qp = qp->next)
		if (qp->send_cq && qp->send_cq->owed.certain && (!cq || qp->send_cq == cq))
			report_missing_sends(checks, qp, late);
	bfj_advance(checks->transport);
	for (size_t i = 0; i < checks->queues->receiving.count; i++)
		report_missing_arrivals(checks, checks->queues->receiving.items[i], cq, late);
	for (struct qp *qp = checks->queues->qps; qp; qp = qp->next)
		if (qp->rq.flushes.certain && (!cq || qp->receive_cq == cq))
			report_missing(checks, qp->rq.own.posted.first, FAULT_FLUSHED,
				       STATUS(WR_FLUSH_ERR), late);
	bfj_advance(checks->transport);
}

/* An idle device has run all that does not stall. A real one has sent what has completed. */
static void confirm_sends(struct checks *checks, bool idle)
{
	for (struct qp *qp = checks->queues->qps; qp && checks->objects->unconfirmed; qp = qp->next)
		while (qp->stream.unconfirmed) {
			struct request *request = request_of(qp->stream.unconfirmed);

			if (is_posted(request) &&
			    (!idle || !request->progress.ran || request->outcome.may_stall))
				break;
			bfj_confirm(checks->queues, request);
		}
}

static void apply_fatal_requests(struct checks *checks)
{
	for (struct qp *qp = checks->queues->qps; qp; qp = qp->next)
		if (qp->state.fatal && qp->state.fatal->progress.confirmed)
			bfj_observe_error(checks->queues, qp,
					  qp->state.fatal->qp == qp
						  ? bfj_error_states(checks->queues, qp)
						  : STATE(ERR));
}

/* A CQ may hold a few entries more than it says, but not this many. */
static bool has_overflowed(const struct checks *checks, const struct cq *cq)
{
	uint64_t most =
		PROFILE(checks)->exact_queue_depth ? cq->size + 1 : 2 * (uint64_t)cq->size + 1;

	return cq->owed.certain > most && !cq->ignores_overrun && !cq->devx;
}

static bool may_hold_flushes(const struct checks *checks, const struct cq *cq)
{
	for (const struct qp *qp = checks->queues->qps; qp; qp = qp->next)
		if ((qp->send_cq == cq || qp->receive_cq == cq) &&
		    (qp->state.possible & STATE(ERR)))
			return true;
	return false;
}

static void check_overruns(struct checks *checks, bool idle, bool polled)
{
	for (struct cq *cq = checks->queues->cqs; cq && checks->queues->overrun_cqs;
	     cq = cq->next) {
		if (!cq->may_overrun)
			continue;
		if (idle && !polled && has_overflowed(checks, cq) &&
		    !(PROFILE(checks)->flushes_take_no_room && may_hold_flushes(checks, cq)) &&
		    DEVICE_HAS(checks, ASYNC_EVENTS)) {
			bfj_clear_overrun(checks->queues, cq);
			bfj_expect_event(checks->objects, &cq->object, EVENT(CQ_ERR), SURELY);
			bfj_report_missing_events(checks, false);
			bfj_taint(checks->queues, &cq->object);
		} else if (polled && !cq->owed.certain && (idle || !cq->owed.possible)) {
			/* Nothing tells whether optional entries were overwritten. */
			if (cq->ignores_overrun ||
			    (cq->may_have_dropped && !DEVICE_HAS(checks, ASYNC_EVENTS)))
				bfj_taint(checks->queues, &cq->object);
			/* What is stalled now may yet be flushed all at once. */
			else if (cq->owed.possible <= cq->size)
				bfj_clear_overrun(checks->queues, cq);
		}
	}
}

/* Where a provider keeps a part of a CQ for each queue, it need not poll one that none uses. */
static bool may_hide_entries(const struct checks *checks, const struct cq *cq)
{
	bool sends = false, receives = false;

	if (!PROFILE(checks)->stale_completions_fail_poll)
		return false;
	for (const struct qp *qp = checks->queues->qps; qp && !(sends && receives); qp = qp->next) {
		sends |= qp->object.alive && qp->send_cq == cq;
		receives |= qp->object.alive && qp->receive_cq == cq;
	}
	return !(sends && receives);
}

void bfj_settled(struct checks *checks, const struct bf_record *record)
{
	const struct cq *cq = bfj_object(checks->objects, record, BF_F_CQ, BF_KIND_CQ);
	bool idle = bf_get(record, BF_F_IDLE), late = bf_get(record, BF_F_LATE);
	bool polled = bf_get(record, BF_F_POLL), whole = !bf_has(record, BF_F_CQ);

	if (checks->base->gave_up)
		return;
	if (whole || late)
		bfj_report_extra_events(checks);
	if (polled && checks->queues->owed.certain && (late || (idle && whole))) {
		bfj_report_missing_operations(checks, cq, !idle);
		report_missing_completions(checks, cq, !idle);
		if (idle && whole)
			bfj_report_missing_matches(checks);
	}
	if (idle)
		bfj_settle_tags(checks->queues);
	if (whole && (late || idle))
		bfj_report_missing_events(checks, !idle);
	if (whole && idle)
		bfj_report_missing_port_events(checks);
	if (idle || whole)
		confirm_sends(checks, idle);
	if (idle || (whole && late))
		apply_fatal_requests(checks);
	if (whole) {
		check_overruns(checks, idle, polled);
		bfj_tidy_queues(checks->queues, idle && polled);
	}
	if (whole && idle && polled) {
		checks->drained_at = checks->base->now;
		for (struct cq *each = checks->queues->cqs; each; each = each->next) {
			if (each->stale && !may_hide_entries(checks, each))
				each->stale = each->stale_writes = 0;
			bfj_drain_page_faults(checks->queues, each);
		}
	}
	if (!checks->objects->unconfirmed && !checks->queues->arrivals)
		bfj_arena_empty(&checks->memory->payloads);
	if (!checks->queues->accessing && !checks->queues->arrivals)
		bfj_shadow_quiesce(&checks->memory->shadow);
}

void bfj_census(struct checks *checks, const struct bf_record *record)
{
	static const enum bf_field fields[] = { BF_F_OBJECTS, BF_F_MAPPINGS, BF_F_DESCRIPTORS,
						BF_F_HEAP,    BF_F_PINNED,   BF_F_FORK_RANGES };
	const char *refusal = checks->last_refusal;
	const char *fault = refusal ? "refused" : NULL;

	if (checks->base->failure_injected)
		fault = "injected_failure";
	bfj_report_extra_events(checks);
	/* One leaked object holds memory and mappings too, so only the first kind is reported. */
	for (size_t i = 0; i < BF_COUNT(fields); i++) {
		int64_t growth = bf_get(record, fields[i]);

		if (growth <= 0)
			continue;
		bfj_report(checks,
			   SYMPTOM(CHECK_LEAK, .operation = refusal ?: "teardown", .fault = fault,
				   .aspect = bf_fields[fields[i]].name, .expected = "none",
				   .observed = "growth", .field = fields[i]),
			   "%s grew by %" PRId64 " over the program", bf_fields[fields[i]].name,
			   growth);
		return;
	}
}
