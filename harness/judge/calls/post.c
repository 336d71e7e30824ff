/* Law 4 for the calls that post requests, and what becomes of each request. */
#include <inttypes.h>

#include "harness/judge/calls/rules.h"

#define LIST_END_KEY 0x100

void bfj_request(struct calls *calls, const struct bf_record *record)
{
	struct request *request = bfj_new_request(calls->transport, record);

	if (!request)
		return;
	calls->batch_slots =
		(calls->batch.count ? calls->batch_slots : 0) + 1 + request->extra_slots;
	APPEND(calls->batch) = request;
	if (request->action == ACTION_MKEY)
		request->region->longest_layout =
			BF_MAX(request->region->longest_layout, request->change->layout.length);
}

static bool is_early(const struct request *request)
{
	return request->qp->state.software <
	       (request->action == ACTION_RECEIVE ? IBV_QPS_INIT : IBV_QPS_RTS);
}

static bool has_list_end(const struct calls *calls, const struct request *receive)
{
	for (size_t i = 0; PROFILE(calls)->has_list_end_key && i < receive->sge_count; i++)
		if (receive->sges[i].key == LIST_END_KEY && receive->sges[i].length)
			return true;
	return false;
}

static void accept_request(struct calls *calls, struct request *request)
{
	struct qp *qp = request->qp;

	bfj_add_request(calls->queues, request, REQUEST_POSTED);
	bfj_feature(calls->base, FEATURE_POST,
		    request->opcode << 8 | request->action << 4 | request->api,
		    qp ? qp->type << 8 | qp->state.possible : 0, request->flags);
	bfj_feature(calls->base, FEATURE_SHAPE, request->action << 8 | request->is_inline,
		    bfj_magnitude(request->length), BF_MIN(request->sge_count, 4U));
	if (qp && PROFILE(calls)->accepts_early_posts && is_early(request)) {
		bfj_depart(calls->objects, request->owner,
			   "a QP took a request before it was ready, as the profile allows");
		bfj_mark_undefined(calls->queues, qp);
	}
	if (request->action == ACTION_RECEIVE || !qp) {
		if (has_list_end(calls, request))
			bfj_give_up(calls->base, "a receive has the key that ends a list");
		bfj_note_receive(calls->checks, request);
		bfj_post_receive(calls->queues, request);
		return;
	}
	if (request->action == ACTION_MKEY && request->change->sets_signature)
		request->region->awaited_change = request->change;
	if (request->is_inline && !has_response(request))
		bfj_read_inline(calls->memory, &request->data, request->sges, request->sge_count);
	if (request->mutated)
		bfj_give_up(calls->base, "a hand-written WQE has a mutated field");
	if (qp->state.software < IBV_QPS_RTS ||
	    (request->api == BF_API_RAW && request->extra_slots))
		bfj_mark_undefined(calls->queues, qp);
	bfj_submit(calls->transport, request);
	bfj_feature(calls->base, FEATURE_RING, request->action,
		    qp->sq.posted.count == qp->caps.depth,
		    qp->caps.depth && request->progress.position >= qp->caps.depth
			    ? 1 + request->progress.position % qp->caps.depth % 4
			    : 0);
}

static void drop_request(struct calls *calls, struct request *request, enum request_state state)
{
	bfj_add_request(calls->queues, request, state);
	if (request->action != ACTION_MKEY)
		return;
	request->region->lost_configurations++;
	/* The library keeps what the setters told it, and the man page says so. */
	request->region->library_doubtful |= request->change->sets_signature;
}

static const char *call_name(const struct calls *calls)
{
	const struct request *first = calls->batch.items[0];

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

static void survey_batch(const struct calls *calls, size_t named, struct survey *survey)
{
	size_t count = calls->batch.count;
	uint32_t ahead[2] = { 0, 0 };
	struct admission admission;

	*survey = (struct survey){ .first_barred = count, .first_suspect = count };
	for (size_t i = 0; i < count; i++) {
		bfj_admit(calls, calls->batch.items[i], ahead, &admission);
		ahead[0]++;
		ahead[1] += 1 + calls->batch.items[i]->extra_slots;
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
		survey->refused.by_profile |= admission.by_profile;
		if (!survey->refused.chief || survey->first_barred == i)
			survey->refused.chief = admission.chief;
	}
}

/* The first reason that allows the errno, or none. */
static enum refusal reason_for(const struct calls *calls, const struct admission *admission,
			       int error)
{
	for (size_t reason = 0; reason < REFUSAL_COUNT; reason++)
		if (admission->reasons[reason] &&
		    bfj_has_errno(&PROFILE(calls)->errnos[reason], error))
			return reason;
	return REFUSAL_NONE;
}

/* The refusal is allowed. This notes where only the profile allows it, or its errno. */
static void accept_refusal(struct calls *calls, const struct admission *admission,
			   enum refusal reason, int error)
{
	if (admission->by_profile & bfj_bit(admission->chief))
		bfj_depart(calls->objects, calls->batch.items[0]->owner,
			   "a valid request was refused, as the profile allows");
	if (bfj_has_errno(&bfj_refusals[reason].errnos, error))
		return;
	for (size_t i = 0; i < calls->batch.count; i++)
		bfj_replace_errnos(calls->batch.items[i], &bfj_refusals[reason].errnos);
}

static void check_refusal(struct calls *calls, const struct bf_record *result,
			  const struct survey *survey, struct request *request)
{
	enum refusal reason = survey->refused.chief;
	int error = bf_get(result, BF_F_RESULT), wanted = PROFILE(calls)->errnos[reason].values[0];
	enum refusal allowing = reason_for(calls, &survey->refused, error);
	const char *name = call_name(calls);

	bfj_feature(calls->base, FEATURE_REFUSAL, request->action << 4 | request->api, reason,
		    (request != calls->batch.items[0]) << 1 |
			    (request->qp && request->qp->sq.posted.count));
	if (bf_get(result, BF_F_INJECTED))
		return;
	bfj_check_errno(calls, result, name, NULL);
	if (allowing)
		accept_refusal(calls, &survey->refused, allowing, error);
	else
		bfj_report(calls->checks,
			   SYMPTOM(reason ? CHECK_ERRNO : CHECK_RESULT, request, name,
				   reason ? bfj_refusals[reason].name : NULL,
				   bfj_word(bf_words_result, wanted),
				   bfj_word(bf_words_result, error),
				   &PROFILE(calls)->errno_grounds[reason], .field = BF_F_RESULT,
				   .wanted = wanted),
			   "the post failed with errno %d", error);
	if (!reason)
		bfj_taint(calls->queues, request->owner);
}

static void report_accepted(struct calls *calls, const struct survey *survey)
{
	struct request *request = calls->batch.items[survey->first_barred];
	const struct refusal_rule *rule = &bfj_refusals[survey->barred_for];

	bfj_report(calls->checks,
		   SYMPTOM(CHECK_RESULT, request, call_name(calls), rule->name, "refused", "ok",
			   &rule->grounds, .field = BF_F_RESULT, .wanted = BF_RESULT_REFUSED),
		   "request %zu of the batch was accepted", survey->first_barred + 1);
	bfj_taint(calls->queues, request->owner);
	/* It may be one that the model has no meaning for. */
	if (request->action == ACTION_MKEY || survey->barred_for == REFUSAL_NO_QUEUE)
		bfj_give_up(calls->base, "a request without a meaning was accepted");
}

static void report_bad_wr(struct calls *calls, const struct survey *survey, uint64_t bad_wr)
{
	struct request *request = calls->batch.items[0];

	bfj_report(calls->checks,
		   SYMPTOM(CHECK_BAD_WR, request, call_name(calls),
			   bfj_refusals[survey->refused.chief].name, "refused_request",
			   bad_wr == BF_BAD_WR_UNSET ? "unset" : "other", .field = BF_F_BAD_WR,
			   .wanted = survey->first_suspect),
		   "the call failed and bad_wr is %#" PRIx64, bad_wr);
	bfj_taint(calls->queues, request->owner);
}

/* Judges the call, and returns how many of its requests were accepted. */
static size_t judge_batch(struct calls *calls, const struct bf_record *result)
{
	const struct request *first = calls->batch.items[0];
	bool is_list = first->action == ACTION_RECEIVE || first->api == BF_API_POST_SEND;
	uint64_t bad_wr = value_or(result, BF_F_BAD_WR, BF_BAD_WR_UNSET);
	size_t count = calls->batch.count, accepted = count;
	struct survey survey;

	survey_batch(calls, is_list ? bad_wr : SIZE_MAX, &survey);
	if (bf_get(result, BF_F_RESULT)) {
		accepted = is_list ? bad_wr : 0;
		if (accepted >= count) {
			report_bad_wr(calls, &survey, bad_wr);
			return survey.first_suspect < count ? survey.first_suspect : 0;
		}
		check_refusal(calls, result, &survey, calls->batch.items[accepted]);
	}
	if (survey.first_barred < accepted)
		report_accepted(calls, &survey);
	return accepted;
}

void bfj_batch(struct calls *calls, struct call *call)
{
	bool aborted = ARGUMENT(calls, FINISH) == BF_FINISH_ABORT;
	struct request *first = calls->batch.count ? calls->batch.items[0] : NULL;
	size_t accepted;

	if (!first || calls->base->gave_up) {
		/* Nothing is judged, but the facts still say that the queue may be full. */
		if (first && first->qp && first->action != ACTION_RECEIVE)
			bfj_hold_slots(first->qp, calls->batch.count);
		calls->batch.count = 0;
		return;
	}
	accepted = aborted ? 0 : judge_batch(calls, call->result);
	for (size_t i = 0; i < calls->batch.count && !calls->base->gave_up; i++) {
		struct request *request = calls->batch.items[i];

		if (i < accepted)
			accept_request(calls, request);
		else
			drop_request(calls, request, aborted ? REQUEST_ABORTED : REQUEST_REFUSED);
	}
	calls->batch.count = 0;
}

/* The posted send that the call names, or NULL. */
static struct request *named_send(const struct calls *calls, const struct qp *qp)
{
	struct request *request = bfj_map_get(&calls->queues->by_wr_id, ARGUMENT(calls, WR_ID));

	if (!request || request->qp != qp || request->action == ACTION_RECEIVE)
		return NULL;
	return is_posted(request) ? request : NULL;
}

void bfj_rule_on_cancel(struct calls *calls, struct call *call)
{
	const struct qp *qp = call->target;
	const struct request *request = named_send(calls, qp);

	bfj_must_refuse(call, !(qp->state.possible & STATE(SQD)), "not_sqd");
	bfj_may_refuse(call,
		       qp->state.possible != STATE(SQD) || !(qp->flags & BF_QP_SIG_PIPELINING),
		       "not_sqd");
	bfj_may_refuse(call, request && request->send.cancelled, "cancelled");
}

void bfj_cancel(struct calls *calls, struct call *call)
{
	struct qp *qp = call->target;
	struct request *request = named_send(calls, qp);
	uint64_t count = bf_get(call->result, BF_F_COUNT);
	bool is_held = request && !request->progress.ran;

	if (qp->object.tainted)
		return;
	if (!qp->object.undefined &&
	    (count > (request ? 1 + request->extra_slots : 0) || count < is_held))
		bfj_report(calls->checks,
			   WRONG_FIELD(CHECK_RESULT, BF_F_COUNT, is_held, is_held ? "one" : "none",
				       count ? "more" : "none"),
			   "%" PRIu64 " requests were cancelled", count);
	if (!count || !request)
		return;
	bfj_cancel_send(request);
	if (!is_held)
		bfj_taint(calls->queues, &qp->object);
}
