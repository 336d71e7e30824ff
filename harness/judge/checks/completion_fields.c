/* Reports a completion that has a wrong field or status, or that should not have come. */
#include <inttypes.h>

#include "harness/judge/checks/completion.h"

void bfj_check_field(struct checks *checks, const struct bf_record *record,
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
	bfj_report(checks,
		   SYMPTOM(CHECK_FIELD, request, .fault = "none", .aspect = info->name,
			   .expected = expected, .observed = observed, .field = field,
			   .subject = request->wr_id, .wanted = wanted),
		   "%s is %#" PRIx64 " and should be %#" PRIx64, info->name, seen, wanted);
	/* With a wrong length, wrong bytes follow, and are no second finding. */
	if (field == BF_F_BYTE_LEN)
		bfj_taint(checks->queues, request->owner);
}

static void report_time(struct checks *checks, const struct request *request, enum bf_field field,
			const char *observed, uint64_t time, uint64_t bound)
{
	static const struct grounds read = DOCUMENTED("ibv_create_cq_ex(3)");

	bfj_report(checks,
		   SYMPTOM(CHECK_FIELD, request, .fault = "none", .aspect = bf_fields[field].name,
			   .expected = "in_turn", .observed = observed, .grounds = &read,
			   .field = field, .subject = request->wr_id, .wanted = bound),
		   "%s is %" PRIu64 ", against %" PRIu64, bf_fields[field].name, time, bound);
}

/* One queue's completions are stamped in turn. A real wall clock may be set back meanwhile. */
void bfj_check_times(struct checks *checks, const struct bf_record *record,
		     const struct request *request, struct cq *cq)
{
	struct latest_time now = { request->qp, bf_get(record, BF_F_TIMESTAMP),
				   bf_get(record, BF_F_WALLCLOCK) };
	bool is_virtual = DEVICE_HAS(checks, VIRTUAL);

	if (!request->qp || !request->qp->ordered || bf_get(record, BF_F_STATUS) ||
	    cq->ever_overfull)
		return;
	if (request->action == ACTION_RECEIVE)
		now.queue = &request->qp->rq;
	if (now.queue == cq->latest.queue && now.timestamp < cq->latest.timestamp)
		report_time(checks, request, BF_F_TIMESTAMP, "backwards", now.timestamp,
			    cq->latest.timestamp);
	if (now.queue == cq->latest.queue && now.wallclock < cq->latest.wallclock && is_virtual)
		report_time(checks, request, BF_F_WALLCLOCK, "backwards", now.wallclock,
			    cq->latest.wallclock);
	if (now.timestamp > value_or(record, BF_F_POLLED_AT, UINT64_MAX) && is_virtual)
		report_time(checks, request, BF_F_TIMESTAMP, "after_its_poll", now.timestamp,
			    bf_get(record, BF_F_POLLED_AT));
	if (bf_has(record, BF_F_CONVERTED) && is_virtual)
		bfj_check_field(checks, record, request, BF_F_WALLCLOCK,
				bf_get(record, BF_F_CONVERTED));
	cq->latest = now;
}

void bfj_report_status(struct checks *checks, const struct bf_record *record,
		       const struct request *request, enum fault fault, uint32_t allowed)
{
	const struct bf_profile *profile = PROFILE(checks);
	const uint32_t *rules =
		request->action == ACTION_RECEIVE ? profile->receive_statuses : profile->statuses;
	uint32_t typical = allowed & STATUS(SUCCESS) ?: allowed;
	uint64_t status = bf_get(record, BF_F_STATUS);
	const struct request *sender = request->recv.sender ?: request;
	char expected[WORDS_SIZE], all[WORDS_SIZE], name[WORDS_SIZE];

	/* A check that is missing is another defect for each thing that can be wrong with a key. */
	if (!status && sender->outcome.cause && fault != FAULT_FLUSHED)
		snprintf(name, sizeof(name), "%s.%s", bfj_faults[fault].name,
			 sender->outcome.cause);
	else
		snprintf(name, sizeof(name), "%s", bfj_faults[fault].name);

	/* The key names the fault's own statuses, however a race has widened them. */
	if (fault && (rules[fault] & allowed))
		typical = rules[fault];
	bfj_report(checks,
		   SYMPTOM(CHECK_STATUS, request, .fault = fault ? name : NULL,
			   .expected = bfj_words(bf_words_status, typical, expected),
			   .observed = bfj_word(bf_words_status, status),
			   .grounds = bfj_grounds(checks, request, fault), .field = BF_F_STATUS,
			   .subject = request->wr_id, .wanted = bfj_lowest(typical)),
		   "the status is %" PRIu64 " with vendor_err %#" PRIx64 "; allowed: %s", status,
		   bf_get(record, BF_F_VENDOR_ERR), bfj_words(bf_words_status, allowed, all));
}

void bfj_accept_status(struct checks *checks, struct request *request, enum fault fault,
		       uint32_t status)
{
	bool at_receive = request->action == ACTION_RECEIVE;
	uint32_t contract =
		at_receive ? bfj_faults[fault].receive_statuses : bfj_faults[fault].statuses;

	if (status & request->outcome.departures)
		bfj_depart(checks->objects, request->owner,
			   status == STATUS(SUCCESS)
				   ? "a faulty request succeeded, as the profile allows"
				   : "a request failed that need not, as the profile allows");
	else if (status != STATUS(SUCCESS) &&
		 (status & ~contract & bfj_profile_statuses(PROFILE(checks), fault, at_receive)))
		bfj_replace_statuses(request, contract);
}

void bfj_report_extra_completion(struct checks *checks, const struct bf_record *record,
				 const struct request *request, const char *fault)
{
	uint64_t status = bf_get(record, BF_F_STATUS);

	bfj_report(checks,
		   SYMPTOM(CHECK_EXTRA, request, .operation = "poll", .fault = fault,
			   .expected = "none", .observed = "completion",
			   .line = request ? 0 : record->line, .field = BF_F_WR_ID,
			   .subject = bf_get(record, BF_F_WR_ID)),
		   "wr_id %#" PRIx64 " completed with %s", bf_get(record, BF_F_WR_ID),
		   bfj_word(bf_words_status, status));
}

void bfj_report_skipped(struct checks *checks, const struct request *skipped,
			const struct request *completed)
{
	bfj_report(checks,
		   SYMPTOM(CHECK_ORDER, skipped, .expected = "in_order", .observed = "skipped",
			   .field = BF_F_COMPLETIONS, .subject = skipped->wr_id),
		   "the %s on line %u completed, and this earlier one had not",
		   completed->action == ACTION_RECEIVE ? "receive" : "request", completed->line);
}
