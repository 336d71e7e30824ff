/* Laws 1 and 2 for the completions of sends. */
#include <infiniband/mlx5dv.h>

#include "harness/judge/checks/completion.h"

static void check_success(struct checks *checks, const struct bf_record *record,
			  const struct request *request)
{
	if (request->send.cancelled || request->qp->sq.malformed ||
	    (request->api == BF_API_RAW && bf_get(record, BF_F_OPCODE) == MLX5DV_WC_RAW_WQE))
		return;
	bfj_check_field(checks, record, request, BF_F_OPCODE, request->type->wc_opcode);
	if (has_response(request) && !PROFILE(checks)->omits_read_length &&
	    !bfj_may_be_signed(checks->transport, request))
		bfj_check_field(checks, record, request, BF_F_BYTE_LEN, request->length);
}

static bool is_overdue(const struct request *request)
{
	return request->signaled || !(request->outcome.statuses & STATUS(SUCCESS)) ||
	       request->qp->state.error_seen;
}

/* In order, a completion says that every send before it has succeeded without one. */
static void pass_earlier(struct checks *checks, const struct request *request)
{
	struct qp *qp = request->qp;

	while (qp->sq.posted.first != request) {
		struct request *earlier = qp->sq.posted.first;

		if (is_overdue(earlier) && !qp->object.tainted) {
			bfj_report_skipped(checks, earlier, request);
			bfj_taint(checks->queues, &qp->object);
			bfj_advance(checks->transport);
		}
		if (earlier->scattered)
			bfj_take_back(checks->memory, &earlier->data);
		if (!qp->object.tainted)
			bfj_learn_from_success(checks->queues, earlier);
		bfj_retire(checks->queues, earlier, REQUEST_PASSED);
	}
}

static uint32_t allowed_statuses(const struct checks *checks, const struct request *request)
{
	const struct qp *qp = request->qp;
	enum fault fault = request->outcome.fault;

	if (!qp->ordered || qp->object.undefined)
		return request->outcome.statuses;
	if (qp->state.error_seen)
		return STATUS(WR_FLUSH_ERR);
	if (fault && fault != FAULT_FLUSHED &&
	    (bfj_profile_statuses(PROFILE(checks), fault, false) & STATUS(WR_FLUSH_ERR)))
		return request->outcome.statuses;
	/* Nothing else is flushed but behind an error, which would have completed first. */
	if (!qp->state.causes.outside && request->outcome.statuses != STATUS(WR_FLUSH_ERR))
		return request->outcome.statuses & ~STATUS(WR_FLUSH_ERR);
	return request->outcome.statuses;
}

/* What is seen first is chance. The sender's report wins, so that the key is not. */
static void replace_secondary(struct checks *checks, const struct bf_record *record,
			      struct request *request, const struct suspicion *suspicion)
{
	size_t count = checks->violation_count;

	if (checks->replaced & bfj_bit(suspicion->secondary))
		return;
	checks->replaced |= bfj_bit(suspicion->secondary);
	bfj_revise_fault(request, suspicion->fault);
	request->owner->tainted = false;
	bfj_report_status(checks, record, request, suspicion->fault, suspicion->statuses);
	request->owner->tainted = true;
	if (checks->violation_count > count)
		checks->violations[suspicion->secondary] =
			checks->violations[--checks->violation_count];
}

static void check_status(struct checks *checks, const struct bf_record *record,
			 struct request *request)
{
	const struct suspicion *suspicion = bfj_map_get(&checks->suspects, (uintptr_t)request);
	uint32_t status = status_of(record);
	uint32_t allowed = allowed_statuses(checks, request);
	enum fault fault = request->qp->state.error_seen && request->qp->ordered
				   ? FAULT_FLUSHED
				   : request->outcome.fault;

	if (allowed & PROFILE(checks)->statuses[FAULT_NO_PEER])
		allowed |= checks->base->timeout_statuses;
	if (status & request->outcome.tolerated & ~allowed) {
		bfj_depart(checks->objects, request->owner,
			   "a dropped datagram failed its send, as the profile allows");
		bfj_mark_undefined(checks->queues, request->qp);
		bfj_advance(checks->transport);
		return;
	}
	/* A flush that the program has asked for since is the cause of nothing. */
	if (status == STATUS(WR_FLUSH_ERR) && request->qp->state.software == IBV_QPS_ERR)
		suspicion = NULL;
	if (suspicion && !(suspicion->statuses & status)) {
		replace_secondary(checks, record, request, suspicion);
		return;
	}
	if (!request->progress.ran) {
		bfj_report_extra_completion(checks, record, request, "stalled");
	} else if (status == STATUS(SUCCESS) && (allowed & status) && !request->signaled) {
		bfj_report_extra_completion(checks, record, request, "unsignaled");
	} else if (!(allowed & status)) {
		bfj_report_status(checks, record, request, fault, allowed);
		/* With only the name of the error wrong, the model still holds. */
		if ((status & ANY_ERROR) && (allowed & ANY_ERROR))
			return;
	} else {
		bfj_accept_status(checks, request, fault, status);
		return;
	}
	bfj_taint(checks->queues, request->owner);
	bfj_advance(checks->transport);
}

void bfj_send_completion(struct checks *checks, const struct bf_record *record,
			 struct request *request, struct cq *cq)
{
	struct qp *qp = request->qp;
	uint32_t status = status_of(record);

	bfj_feature(checks->base, FEATURE_OUTCOME, request->action << 8 | qp->type,
		    request->outcome.fault,
		    bfj_lowest(status) << 2 | cq->extended << 1 | request->scattered);
	if (cq != qp->send_cq)
		bfj_check_field(checks, record, request, BF_F_CQ, 0);
	if (qp->ordered)
		pass_earlier(checks, request);
	check_status(checks, record, request);
	bfj_check_field(checks, record, request, BF_F_QP_NUM, qp->number);
	bfj_take_owed(checks->queues, qp->send_cq, &request->send.owed);
	if (status == STATUS(SUCCESS)) {
		check_success(checks, record, request);
		bfj_learn_from_success(checks->queues, request);
	} else {
		bfj_learn_from_error(checks->queues, request, status);
	}
	bfj_retire(checks->queues, request, REQUEST_COMPLETED);
}
