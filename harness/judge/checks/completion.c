/* Finds the request that a completion stands for. */
#include "harness/judge/checks/completion.h"

#define FREE_SEARCHES (1 << 20)
#define SEARCHES_PER_REQUEST 256

/* A completion that a RESET or a destroy has left in the CQ. */
static void complete_discarded(struct checks *checks, const struct bf_record *record,
			       struct request *request, struct cq *cq)
{
	bool is_purged =
		PROFILE(checks)->purges_completions && !cq->devx &&
		(request->qp || bfj_is_purged_queue(checks->queues, bfj_queue_of(request)));

	bfj_note_late_completion(request, bf_get(record, BF_F_STATUS) != IBV_WC_SUCCESS);
	cq->stale -= cq->stale > 0;
	if (is_purged)
		bfj_report_extra_completion(checks, record, request, "discarded");
	else if (request->qp)
		bfj_check_field(checks, record, request, BF_F_QP_NUM, request->qp->number);
}

/* A completion with a wrong wr_id stands for some request of its CQ, which will now seem lost. */
static void report_unknown(struct checks *checks, const struct bf_record *record,
			   struct request *request, struct cq *cq)
{
	static const char *const reasons[] = {
		[REQUEST_REFUSED] = "refused",
		[REQUEST_ABORTED] = "aborted",
		[REQUEST_COMPLETED] = "completed_twice",
		[REQUEST_PASSED] = "overtaken",
	};
	const struct qp *qp =
		bfj_find_qp(checks->queues, cq->object.side, bf_get(record, BF_F_QP_NUM));
	const char *reason = request ? reasons[request->entry.state] : "unknown_wr_id";

	if (cq->object.tainted || (bf_has(record, BF_F_QP_NUM) && qp && qp->object.tainted) ||
	    (request && request->owner->tainted))
		return;
	bfj_give_up_after_race(checks, cq);
	bfj_report_extra_completion(checks, record, request, reason);
	bfj_taint(checks->queues, &cq->object);
}

static void check_completion(struct checks *checks, const struct bf_record *record,
			     struct request *request)
{
	struct cq *cq = bfj_object(checks->objects, record, BF_F_CQ, BF_KIND_CQ);

	checks->completions++;
	/* Messages in no order make each completion a search, which must not grow without end. */
	if (checks->searched >
	    FREE_SEARCHES + (uint64_t)SEARCHES_PER_REQUEST * checks->queues->requests)
		bfj_give_up(checks->base, "too many messages arrive in no fixed order");
	if (!cq || checks->base->gave_up)
		return;
	bfj_feature(checks->base, FEATURE_RING, BF_OP_POLL, cq->polled >= cq->size,
		    bfj_magnitude(cq->owed.certain));
	cq->polled++;
	if (checks->base->call.op == BF_OP_START_POLL || checks->base->call.op == BF_OP_NEXT_POLL)
		cq->held++;
	if (bfj_complete_unsolicited(checks, record, cq, request) ||
	    (!request && bfj_tag_completion(checks, record, cq)))
		return;
	if (request && is_posted(request))
		bfj_check_times(checks, record, request, cq);
	if (!request || (!is_posted(request) && request->entry.state != REQUEST_DISCARDED))
		report_unknown(checks, record, request, cq);
	else if (request->entry.state == REQUEST_DISCARDED)
		complete_discarded(checks, record, request, cq);
	else if (request->action == ACTION_RECEIVE)
		bfj_receive_completion(checks, record, request, cq);
	else
		bfj_send_completion(checks, record, request, cq);
}

void bfj_completion(struct checks *checks, const struct bf_record *record)
{
	struct request *request =
		bfj_map_get(&checks->queues->by_wr_id, bf_get(record, BF_F_WR_ID));
	uint64_t status = bf_get(record, BF_F_STATUS), code = bf_get(record, BF_F_VENDOR_ERR);
	struct bf_record translated;

	if (status == IBV_WC_GENERAL_ERR && request && code < VENDOR_CODES &&
	    PROFILE(checks)->newer_codes[code]) {
		translated = *record;
		bf_set(&translated, BF_F_STATUS, PROFILE(checks)->newer_codes[code]);
		record = &translated;
		bfj_replace_statuses(request, status_of(record));
	}
	check_completion(checks, record, request);
}
