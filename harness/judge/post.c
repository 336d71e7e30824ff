/* Law 4 for the calls that post requests, and what becomes of each request. */
#include <errno.h>
#include <inttypes.h>

#include "harness/judge/parts.h"

/* The library copies inline data during the call. */
static void copy_inline(struct bf_judge *judge, struct request *request)
{
	static const struct accessor cpu = { .role = ROLE_GATHER };
	bool raced = false;

	request->payload.blurs = judge->shadow.blurs;
	for (size_t i = 0; i < request->sge_count; i++) {
		const struct bf_sge *sge = &request->sges[i];

		raced |= bfj_shadow_access(&judge->shadow, sge->address, sge->length, &cpu,
					   judge->run.now);
		bfj_shadow_read(&judge->shadow, sge->address, sge->length, &request->payload,
				&judge->payloads);
	}
	if (raced)
		bfj_forget_payload(request);
}

static void accept_request(struct bf_judge *judge, struct request *request)
{
	struct qp *qp = request->qp;

	request->fate = FATE_POSTED;
	request->posted_at = judge->run.now;
	judge->run.requests++;
	bfj_feature(judge, FEATURE_POST, request->opcode << 8 | request->action << 4 | request->api,
		    qp ? qp->type << 8 | qp->states : 0, request->flags);
	bfj_feature(judge, FEATURE_SHAPE, request->action << 8 | request->is_inline,
		    bfj_magnitude(request->length), BF_MIN(request->sge_count, 4U));
	if (request->action == ACTION_RECEIVE || !qp) {
		bfj_post_receive(judge, request);
		return;
	}
	if (request->action == ACTION_MKEY &&
	    (request->change->resets_signature || is_signed(&request->change->signature)))
		request->region->awaited_change = request->change;
	if (request->is_inline && !has_response(request))
		copy_inline(judge, request);
	qp->garbled |= bfj_lacks_opcode(judge, request) || bfj_is_unspecified(judge, request);
	if (request->mutated)
		bfj_give_up(judge, "a hand-written WQE has a mutated field");
	if (qp->software_state < IBV_QPS_RTS ||
	    (request->api == BF_API_RAW && request->extra_slots))
		bfj_lose(judge, qp);
	bfj_enqueue(judge, request);
	bfj_feature(judge, FEATURE_RING, request->action, qp->sends.count == qp->depth,
		    qp->depth && request->position >= qp->depth
			    ? 1 + request->position % qp->depth % 4
			    : 0);
}

static void drop_request(struct request *request, enum fate fate)
{
	request->fate = fate;
	if (request->action != ACTION_MKEY)
		return;
	/* The library keeps what the setters told it, and the man page says so. */
	if (request->change->resets_signature || is_signed(&request->change->signature))
		request->region->library_doubtful = true;
}

static const char *call_name(const struct bf_judge *judge)
{
	const struct request *first = judge->batch.items[0];

	if (first->action == ACTION_RECEIVE)
		return first->qp ? "post_recv" : "post_srq_recv";
	if (first->api == BF_API_POST_SEND)
		return "post_send";
	return first->api == BF_API_BIND_MW ? "bind_mw" : "wr_complete";
}

/* What the requests of a batch allow its call to return. */
struct survey {
	size_t first_barred; /* the first that must be refused, or the count */
	enum refusal barred_for;
	size_t first_suspect;	  /* the first that may be */
	struct admission refused; /* of the one that bad_wr names, or of them all */
};

static void survey_batch(const struct bf_judge *judge, size_t named, struct survey *survey)
{
	size_t count = judge->batch.count;
	uint32_t ahead[2] = { 0, 0 };
	struct admission admission;

	*survey = (struct survey){ .first_barred = count, .first_suspect = count };
	for (size_t i = 0; i < count; i++) {
		bfj_admit(judge, judge->batch.items[i], ahead, &admission);
		ahead[0]++;
		ahead[1] += 1 + judge->batch.items[i]->extra_slots;
		if (!admission.chief)
			continue;
		survey->first_suspect = BF_MIN(survey->first_suspect, i);
		if (admission.reasons[admission.chief] == SURELY && survey->first_barred == count) {
			survey->first_barred = i;
			survey->barred_for = admission.chief;
		}
		if (named < count && named != i)
			continue;
		for (size_t reason = 0; reason < REFUSAL_COUNT; reason++)
			survey->refused.reasons[reason] =
				either(survey->refused.reasons[reason], admission.reasons[reason]);
		if (!survey->refused.chief || survey->first_barred == i)
			survey->refused.chief = admission.chief;
	}
}

static bool allows_errno(const struct bf_judge *judge, const struct admission *admission, int error)
{
	for (size_t reason = 0; reason < REFUSAL_COUNT; reason++) {
		const int *values = judge->profile->errnos[reason].values;

		if (!admission->reasons[reason])
			continue;
		if (!values[0])
			return true;
		for (; *values; values++)
			if (*values == error)
				return true;
	}
	return false;
}

static void check_refusal(struct bf_judge *judge, const struct bf_record *result,
			  const struct survey *survey, struct request *request)
{
	enum refusal reason = survey->refused.chief;
	int error = bf_get(result, BF_F_RESULT), wanted = judge->profile->errnos[reason].values[0];
	struct charge charge = { reason ? CHECK_ERRNO : CHECK_RESULT,
				 request,
				 call_name(judge),
				 reason ? bfj_refusals[reason].name : NULL,
				 bfj_word(bf_words_result, wanted),
				 bfj_word(bf_words_result, error),
				 bfj_refusals[reason].basis,
				 .field = BF_F_RESULT,
				 .wanted = wanted };

	bfj_feature(judge, FEATURE_REFUSAL, request->action << 4 | request->api, reason,
		    (request != judge->batch.items[0]) << 1 |
			    (request->qp && request->qp->sends.count));
	if (bf_get(result, BF_F_INJECTED))
		return;
	bfj_check_sign(judge, result, charge.operation);
	if (!allows_errno(judge, &survey->refused, error))
		bfj_report(judge, &charge, "the post failed with errno %d", error);
	if (!reason)
		bfj_taint(judge, request->owner);
}

static void report_accepted(struct bf_judge *judge, const struct survey *survey)
{
	struct request *request = judge->batch.items[survey->first_barred];
	const struct refusal_rule *rule = &bfj_refusals[survey->barred_for];

	bfj_report(judge,
		   &(struct charge){ CHECK_RESULT, request, call_name(judge), rule->name, "refused",
				     "ok", rule->basis, .field = BF_F_RESULT,
				     .wanted = BF_RESULT_REFUSED },
		   "request %zu of the batch was accepted", survey->first_barred + 1);
	bfj_taint(judge, request->owner);
	/* It may be one that the model has no meaning for. */
	if (request->action == ACTION_MKEY || survey->barred_for == REFUSAL_NO_QUEUE)
		bfj_give_up(judge, "a request without a meaning was accepted");
}

static void report_bad_wr(struct bf_judge *judge, const struct survey *survey, uint64_t bad_wr)
{
	struct request *request = judge->batch.items[0];

	bfj_report(judge,
		   &(struct charge){ CHECK_BAD_WR, request, call_name(judge),
				     bfj_refusals[survey->refused.chief].name, "refused_request",
				     bad_wr == BF_BAD_WR_UNSET ? "unset" : "other",
				     .field = BF_F_BAD_WR, .wanted = survey->first_suspect },
		   "the call failed and bad_wr is %#" PRIx64, bad_wr);
	bfj_taint(judge, request->owner);
}

/* Judges the call, and returns how many of its requests were accepted. */
static size_t judge_batch(struct bf_judge *judge, const struct bf_record *result)
{
	const struct request *first = judge->batch.items[0];
	bool is_list = first->action == ACTION_RECEIVE || first->api == BF_API_POST_SEND;
	uint64_t bad_wr =
		bf_has(result, BF_F_BAD_WR) ? result->values[BF_F_BAD_WR] : BF_BAD_WR_UNSET;
	size_t count = judge->batch.count, accepted = count;
	struct survey survey;

	survey_batch(judge, is_list ? bad_wr : SIZE_MAX, &survey);
	if (bf_get(result, BF_F_RESULT)) {
		accepted = is_list ? bad_wr : 0;
		if (accepted >= count) {
			report_bad_wr(judge, &survey, bad_wr);
			return survey.first_suspect < count ? survey.first_suspect : 0;
		}
		check_refusal(judge, result, &survey, judge->batch.items[accepted]);
	}
	if (survey.first_barred < accepted)
		report_accepted(judge, &survey);
	return accepted;
}

void bfj_batch(struct bf_judge *judge, const struct bf_record *result)
{
	bool aborted = ARGUMENT(judge, FINISH) == BF_FINISH_ABORT;
	struct request *first = judge->batch.count ? judge->batch.items[0] : NULL;
	size_t accepted;

	if (!first || judge->run.gave_up) {
		/* Nothing is judged, but the facts still say that the queue may be full. */
		if (first && first->qp && first->action != ACTION_RECEIVE)
			first->qp->extra_slots += judge->batch.count;
		judge->batch.count = 0;
		return;
	}
	accepted = aborted ? 0 : judge_batch(judge, result);
	for (size_t i = 0; i < judge->batch.count && !judge->run.gave_up; i++) {
		struct request *request = judge->batch.items[i];

		request->earlier = judge->run.last_request;
		judge->run.last_request = request;
		bfj_map_put(&judge->requests, request->wr_id, request);
		if (i < accepted)
			accept_request(judge, request);
		else
			drop_request(request, aborted ? FATE_ABORTED : FATE_REFUSED);
	}
	judge->batch.count = 0;
}

void bfj_cancel(struct bf_judge *judge, const struct bf_record *result)
{
	struct qp *qp = bfj_argument(judge, BF_F_TARGET, BF_KIND_QP);
	struct request *request = bfj_map_get(&judge->requests, ARGUMENT(judge, WR_ID));
	uint64_t count = bf_get(result, BF_F_COUNT);
	bool is_posted = request && request->qp == qp && request->fate == FATE_POSTED &&
			 request->action != ACTION_RECEIVE;
	bool is_held = is_posted && !request->ran;
	struct ruling ruling = { 0 };

	if (!qp)
		return;
	bfj_rule(&ruling, surely_if(!(qp->states & STATE(SQD))), "not_sqd");
	bfj_rule(&ruling, maybe_if(qp->states != STATE(SQD) || !(qp->flags & BF_QP_SIG_PIPELINING)),
		 "not_sqd");
	bfj_rule(&ruling, maybe_if(is_posted && request->cancelled), "cancelled");
	if (!bfj_check_result(judge, result, &ruling) || qp->object.tainted)
		return;
	if (!qp->lost &&
	    (count > is_posted + (is_posted ? request->extra_slots : 0) || count < is_held))
		bfj_report(judge,
			   &(struct charge){ CHECK_RESULT, .aspect = "count",
					     .expected = is_held ? "one" : "none",
					     .observed = count ? "more" : "none",
					     .field = BF_F_COUNT, .wanted = is_held },
			   "%" PRIu64 " requests were cancelled", count);
	if (!count || !is_posted)
		return;
	request->cancelled = is_held;
	qp->garbled |= !is_held;
	if (is_held)
		return;
	/* It may have become a no-op, whatever was wrong with it. */
	bfj_taint(judge, &qp->object);
}
