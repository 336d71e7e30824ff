/* Laws 1 and 2 for completions in general, and for those of sends. */
#include <infiniband/mlx5dv.h>
#include <inttypes.h>

#include "harness/judge/parts.h"

#define FREE_SEARCHES (1 << 20)
#define SEARCHES_PER_REQUEST 256

void bfj_check_field(struct bf_judge *judge, const struct bf_record *record,
		     const struct request *request, enum bf_field field, uint64_t wanted)
{
	const struct bf_field_info *info = &bf_fields[field];
	uint64_t seen = bf_get(record, field);
	const char *expected = "right", *observed = "wrong";

	if (!bf_has(record, field) || seen == wanted)
		return;
	if (info->type == BF_TYPE_CHOICE) {
		expected = bfj_word(info->words, wanted);
		observed = bfj_word(info->words, seen);
	} else if (info->type == BF_TYPE_FLAGS) {
		expected = wanted & ~seen ? bfj_word(info->words, wanted & ~seen) : "none";
		observed = seen & ~wanted ? bfj_word(info->words, seen & ~wanted) : "none";
	}
	bfj_report(judge,
		   &(struct charge){ CHECK_FIELD, request, .fault = "none", .aspect = info->name,
				     .expected = expected, .observed = observed, .field = field,
				     .subject = request->wr_id, .wanted = wanted },
		   "%s is %#" PRIx64 " and should be %#" PRIx64, info->name, seen, wanted);
	/* With a wrong length, wrong bytes are no news. */
	if (field == BF_F_BYTE_LEN)
		bfj_taint(judge, request->owner);
}

void bfj_report_status(struct bf_judge *judge, const struct bf_record *record,
		       const struct request *request, enum fault fault, uint32_t allowed)
{
	const struct bf_profile *profile = judge->profile;
	const uint32_t *rules =
		request->action == ACTION_RECEIVE ? profile->receive_statuses : profile->statuses;
	/* The key names the fault's own statuses, however a race has widened them. */
	uint32_t typical = fault && (rules[fault] & allowed) ? rules[fault] : allowed;
	const struct request *sender = request->sender ? request->sender : request;
	char expected[WORDS_SIZE], all[WORDS_SIZE], name[WORDS_SIZE];

	/* A check that is missing is another defect for each thing that can be wrong with a key. */
	if (!bf_get(record, BF_F_STATUS) && sender->cause && fault != FAULT_FLUSHED)
		snprintf(name, sizeof(name), "%s.%s", bfj_faults[fault].name, sender->cause);
	else
		snprintf(name, sizeof(name), "%s", bfj_faults[fault].name);

	if (allowed & STATUS(SUCCESS) && !(fault && (rules[fault] & allowed)))
		typical = STATUS(SUCCESS);
	bfj_report(judge,
		   &(struct charge){ CHECK_STATUS, request, .fault = fault ? name : NULL,
				     .expected = bfj_words(bf_words_status, typical, expected),
				     .observed =
					     bfj_word(bf_words_status, bf_get(record, BF_F_STATUS)),
				     .basis = bfj_faults[fault].basis, .field = BF_F_STATUS,
				     .subject = request->wr_id, .wanted = bfj_lowest(typical) },
		   "the status is %" PRIu64 " with vendor_err %#" PRIx64 "; allowed: %s",
		   bf_get(record, BF_F_STATUS), bf_get(record, BF_F_VENDOR_ERR),
		   bfj_words(bf_words_status, allowed, all));
}

void bfj_report_phantom(struct bf_judge *judge, const struct bf_record *record,
			const struct request *request, const char *fault)
{
	uint64_t status = bf_get(record, BF_F_STATUS);

	bfj_report(judge,
		   &(struct charge){ CHECK_PHANTOM, request, .operation = "poll", .fault = fault,
				     .expected = "none", .observed = "completion",
				     .line = request ? 0 : record->line, .field = BF_F_WR_ID,
				     .subject = bf_get(record, BF_F_WR_ID) },
		   "wr_id %#" PRIx64 " completed with %s", bf_get(record, BF_F_WR_ID),
		   bfj_word(bf_words_status, status));
}

static uint64_t opcode_of(const struct request *request)
{
	static const uint64_t opcodes[ACTION_COUNT] = {
		[ACTION_SEND] = IBV_WC_SEND,	    [ACTION_WRITE] = IBV_WC_RDMA_WRITE,
		[ACTION_READ] = IBV_WC_RDMA_READ,   [ACTION_ATOMIC] = IBV_WC_COMP_SWAP,
		[ACTION_BIND] = IBV_WC_BIND_MW,	    [ACTION_INVALIDATE] = IBV_WC_LOCAL_INV,
		[ACTION_MEMCPY] = MLX5DV_WC_MEMCPY, [ACTION_MKEY] = MLX5DV_WC_UMR,
	};

	return request->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD ? IBV_WC_FETCH_ADD
							      : opcodes[request->action];
}

static void check_success(struct bf_judge *judge, const struct bf_record *record,
			  const struct request *request)
{
	if (request->cancelled || request->qp->garbled ||
	    (request->api == BF_API_RAW && bf_get(record, BF_F_OPCODE) == MLX5DV_WC_RAW_WQE))
		return;
	bfj_check_field(judge, record, request, BF_F_OPCODE, opcode_of(request));
	if (has_response(request) && !judge->profile->omits_read_length &&
	    !bfj_may_be_signed(judge, request))
		bfj_check_field(judge, record, request, BF_F_BYTE_LEN, request->length);
}

/* A send that has succeeded has failed nobody, and on a reliable transport it has arrived. */
static void learn_from_success(struct bf_judge *judge, struct request *request)
{
	struct arrival *arrival = &request->arrival;
	const struct qp *qp = request->qp;

	request->fails = NEVER;
	if (!arrival->pending || arrival->certain || !qp->acknowledged || qp->lost ||
	    (arrival->queue->mixed && !qp->connected) || arrival->target->lost ||
	    request->may_have_come)
		return;
	arrival->odds = SURELY;
	request->may_stall = false;
	/* Its completion may be in the CQ already, so it cannot be counted on to raise an event. */
	bfj_update_arrival(judge, request);
}

static bool is_overdue(const struct request *request)
{
	return request->signaled || !(request->statuses & STATUS(SUCCESS)) ||
	       request->qp->error_seen;
}

/* In order, a completion says that every send before it has succeeded without one. */
static void pass_earlier(struct bf_judge *judge, const struct request *request)
{
	struct qp *qp = request->qp;

	while (qp->sends.first != request) {
		struct request *earlier = qp->sends.first;

		if (is_overdue(earlier) && !qp->object.tainted) {
			bfj_report(judge,
				   &(struct charge){ CHECK_ORDER, earlier, .expected = "in_order",
						     .observed = "skipped",
						     .field = BF_F_COMPLETIONS,
						     .subject = earlier->wr_id },
				   "the request on line %u completed, and this earlier one had not",
				   request->line);
			bfj_taint(judge, &qp->object);
			bfj_advance(judge);
		}
		if (earlier->scattered)
			bfj_take_back(judge, earlier);
		if (!qp->object.tainted)
			learn_from_success(judge, earlier);
		bfj_retire(judge, earlier, FATE_PASSED);
	}
}

static uint32_t allowed_statuses(const struct request *request)
{
	const struct qp *qp = request->qp;

	if (!qp->ordered || qp->lost)
		return request->statuses;
	if (qp->error_seen)
		return STATUS(WR_FLUSH_ERR);
	/* Nothing is flushed but behind an error, which would have completed first. */
	if (!qp->threat.outside && request->statuses != STATUS(WR_FLUSH_ERR))
		return request->statuses & ~STATUS(WR_FLUSH_ERR);
	return request->statuses;
}

static void learn_from_error(struct bf_judge *judge, struct request *request, uint32_t status)
{
	struct qp *qp = request->qp;
	bool flushed = status == STATUS(WR_FLUSH_ERR);

	request->failed = true;
	request->cut_off = flushed || status == STATUS(RETRY_EXC_ERR);
	if (judge->profile->errors_may_spare_qp && request->fails != SURELY &&
	    (!flushed || request->fault == FAULT_BAD_AH))
		return;
	/* The QP may have been taken out of SQE since. */
	if (qp->lost && (bfj_error_states(judge, qp) & STATE(SQE)))
		return;
	qp->error_seen = true;
	bfj_observe_error(judge, qp, bfj_error_states(judge, qp));
}

static void mark_sends(struct bf_judge *judge, const struct qp *qp, uint64_t last, size_t index)
{
	if (!qp || index >= judge->run.violation_count)
		return;
	for (struct request *send = qp->sends.first; send && send->position <= last;
	     send = send->next) {
		if (send->foretold || !send->ran || qp->object.tainted)
			continue;
		send->foretold = send->statuses;
		send->foretold_fault = send->fault;
		send->stand_in = index;
	}
}

void bfj_suspect_sends(struct bf_judge *judge, const struct qp *qp, size_t index)
{
	mark_sends(judge, qp, UINT64_MAX, index);
	mark_sends(judge, qp->heard_from, UINT64_MAX, index);
}

void bfj_suspect_sender(struct bf_judge *judge, const struct request *sender, size_t index)
{
	if (sender)
		mark_sends(judge, sender->qp, sender->position, index);
}

/* What is seen first is chance. The sender's report wins, so that the key is not. */
static void replace_stand_in(struct bf_judge *judge, const struct bf_record *record,
			     struct request *request)
{
	size_t count = judge->run.violation_count;

	if (judge->run.replaced & bfj_bit(request->stand_in))
		return;
	judge->run.replaced |= bfj_bit(request->stand_in);
	request->fault = request->foretold_fault;
	request->owner->tainted = false;
	bfj_report_status(judge, record, request, request->fault, request->foretold);
	request->owner->tainted = true;
	if (judge->run.violation_count > count)
		bfj_replace(judge, request->stand_in);
}

static void check_status(struct bf_judge *judge, const struct bf_record *record,
			 struct request *request)
{
	uint32_t status = bfj_bit(BF_MIN(bf_get(record, BF_F_STATUS), 31U));
	uint32_t allowed = allowed_statuses(request);
	enum fault fault =
		request->qp->error_seen && request->qp->ordered ? FAULT_FLUSHED : request->fault;

	if (request->foretold && !(request->foretold & status)) {
		replace_stand_in(judge, record, request);
		return;
	}
	if (!request->ran) {
		bfj_report_phantom(judge, record, request, "stalled");
	} else if (status == STATUS(SUCCESS) && (allowed & status) && !request->signaled) {
		bfj_report_phantom(judge, record, request, "unsignaled");
	} else if (!(allowed & status)) {
		bfj_report_status(judge, record, request, fault, allowed);
		/* With only the name of the error wrong, the model still holds. */
		if ((status & ANY_ERROR) && (allowed & ANY_ERROR))
			return;
	} else {
		return;
	}
	bfj_taint(judge, request->owner);
	bfj_advance(judge);
}

static void complete_send(struct bf_judge *judge, const struct bf_record *record,
			  struct request *request, struct cq *cq)
{
	struct qp *qp = request->qp;
	uint32_t status = bfj_bit(BF_MIN(bf_get(record, BF_F_STATUS), 31U));

	bfj_feature(judge, FEATURE_OUTCOME, request->action << 8 | qp->type, request->fault,
		    bfj_lowest(status) << 2 | cq->extended << 1 | request->scattered);
	if (cq != qp->send_cq)
		bfj_check_field(judge, record, request, BF_F_CQ, 0);
	if (qp->ordered)
		pass_earlier(judge, request);
	check_status(judge, record, request);
	bfj_check_field(judge, record, request, BF_F_QP_NUM, qp->number);
	bfj_pay_debt(judge, qp->send_cq, &request->debt);
	if (status == STATUS(SUCCESS)) {
		check_success(judge, record, request);
		learn_from_success(judge, request);
	} else {
		learn_from_error(judge, request, status);
	}
	bfj_retire(judge, request, FATE_COMPLETED);
}

/* A completion that a RESET or a destroy has left in the CQ. */
static void complete_discarded(struct bf_judge *judge, const struct bf_record *record,
			       struct request *request, struct cq *cq)
{
	bool is_purged = judge->profile->purges_completions && !cq->devx &&
			 (request->qp || is_purged_queue(judge, bfj_queue_of(request)));

	request->fate = FATE_COMPLETED;
	cq->stale -= cq->stale > 0;
	if (is_purged)
		bfj_report_phantom(judge, record, request, "discarded");
	else if (request->qp)
		bfj_check_field(judge, record, request, BF_F_QP_NUM, request->qp->number);
}

static struct qp *qp_of(struct bf_judge *judge, const struct bf_record *record, const struct cq *cq)
{
	if (!bf_has(record, BF_F_QP_NUM))
		return NULL;
	return bfj_find_qp(judge, cq->object.side, record->values[BF_F_QP_NUM]);
}

/* A completion with a wrong wr_id stands for some request of its CQ, which will now seem lost. */
static void report_stranger(struct bf_judge *judge, const struct bf_record *record,
			    struct request *request, struct cq *cq)
{
	static const char *const reasons[] = {
		[FATE_REFUSED] = "refused",
		[FATE_ABORTED] = "aborted",
		[FATE_COMPLETED] = "completed_twice",
		[FATE_PASSED] = "overtaken",
	};
	const struct qp *qp = qp_of(judge, record, cq);
	const char *reason = request ? reasons[request->fate] : "unknown_wr_id";

	if (cq->object.tainted || (qp && qp->object.tainted) ||
	    (request && request->owner->tainted))
		return;
	bfj_report_phantom(judge, record, request, reason);
	bfj_break_cq(judge, cq);
}

void bfj_completion(struct bf_judge *judge, const struct bf_record *record)
{
	struct request *request = bfj_map_get(&judge->requests, bf_get(record, BF_F_WR_ID));
	struct cq *cq = bfj_object(judge, record, BF_F_CQ, BF_KIND_CQ);

	judge->run.completions++;
	/* Messages in no order make each completion a search, which must not grow without end. */
	if (judge->run.searched >
	    FREE_SEARCHES + (uint64_t)SEARCHES_PER_REQUEST * judge->run.requests)
		bfj_give_up(judge, "too many messages arrive in no fixed order");
	if (!cq || judge->run.gave_up)
		return;
	bfj_feature(judge, FEATURE_RING, BF_OP_POLL, cq->polled >= cq->size,
		    bfj_magnitude(cq->debt.certain));
	cq->polled++;
	if (judge->call.op == BF_OP_START_POLL || judge->call.op == BF_OP_NEXT_POLL)
		cq->held++;
	if (bfj_complete_unsolicited(judge, record, cq, request))
		return;
	if (!request || (request->fate != FATE_POSTED && request->fate != FATE_DISCARDED))
		report_stranger(judge, record, request, cq);
	else if (request->fate == FATE_DISCARDED)
		complete_discarded(judge, record, request, cq);
	else if (request->action == ACTION_RECEIVE)
		bfj_receive_completion(judge, record, request, cq);
	else
		complete_send(judge, record, request, cq);
}
