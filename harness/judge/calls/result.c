/* Law 4 for all calls: their results and caps. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "harness/judge/calls/rules.h"

#define MODEST_OBJECTS 256 /* beyond this, a device may have run out */

static const struct bf_word destructors[] = {
	{ "dealloc_pd", BF_KIND_PD },
	{ "dealloc_td", BF_KIND_TD },
	{ "dereg_mr", BF_KIND_MR },
	{ "dealloc_mw", BF_KIND_MW },
	{ "destroy_counter", BF_KIND_COUNTER },
	{ "destroy_devx", BF_KIND_DEVX },
	{ "destroy_mkey", BF_KIND_MKEY },
	{ "destroy_channel", BF_KIND_CHANNEL },
	{ "destroy_cq", BF_KIND_CQ },
	{ "destroy_srq", BF_KIND_SRQ },
	{ "close_xrcd", BF_KIND_XRCD },
	{ "destroy_qp", BF_KIND_QP },
	{ "destroy_ah", BF_KIND_AH },
	{ "free_dm", BF_KIND_DM },
	{ "dealloc_dmah", BF_KIND_DMAH },
	{ "free_buf", BF_KIND_BUF },
	{ "close_device", BF_KIND_CONTEXT },
	{ 0 },
};

void bfj_may_refuse(struct call *call, bool condition, const char *fault)
{
	if (condition && !call->ruling.refused)
		call->ruling = (struct ruling){ MAYBE, fault };
}

void bfj_must_refuse(struct call *call, bool condition, const char *fault)
{
	if (condition && call->ruling.refused != SURELY)
		call->ruling = (struct ruling){ SURELY, fault };
}

/* The virtual NICs of older traces, whose devices have no `max_tags`, could refuse their limits. */
static bool keeps_its_limits(const struct calls *calls)
{
	return IS_MODEL(calls) && bf_has(&calls->base->device->limits, BF_F_MAX_TAGS);
}

void bfj_rule_on_size(const struct calls *calls, struct call *call, enum bf_field field,
		      enum bf_field limit, uint64_t modest)
{
	uint64_t size = bf_get(&calls->base->call, field);
	bool may_be_short = !keeps_its_limits(calls) || call->succeeded ||
			    bf_get(call->result, BF_F_RESULT) == ENOMEM;

	bfj_must_refuse(call, size > device_limit(calls->base, limit), bf_fields[field].name);
	bfj_may_refuse(call, !size || (size > modest && may_be_short), bf_fields[field].name);
}

const char *bfj_call_name(const struct calls *calls)
{
	const struct object *target =
		bfj_object(calls->objects, &calls->base->call, BF_F_TARGET, BF_KIND_ANY_OBJECT);

	if (calls->base->call.op == BF_OP_DESTROY && target)
		return bfj_word(destructors, target->kind);
	return bf_operations[calls->base->call.op].name;
}

static bool involves_tainted(const struct calls *calls)
{
	static const enum bf_field fields[] = { BF_F_TARGET, BF_F_PD, BF_F_CQ, BF_F_RECV_CQ,
						BF_F_SRQ };

	for (size_t i = 0; i < BF_COUNT(fields); i++) {
		const struct object *object =
			bfj_argument(calls->objects, fields[i], BF_KIND_ANY_OBJECT);

		if (object && object->tainted)
			return true;
	}
	return false;
}

void bfj_check_errno(struct calls *calls, const struct bf_record *result, const char *operation,
		     const char *fault)
{
	int64_t returned = bf_get(result, BF_F_RETURNED);

	if (returned < 0)
		bfj_report(calls->checks,
			   SYMPTOM(CHECK_ERRNO, .operation = operation, .expected = "positive",
				   .observed = "negative", .field = BF_F_RETURNED,
				   .wanted = bf_get(result, BF_F_RESULT)),
			   "it returned %" PRId64
			   ", where the man page promises the value of errno",
			   returned);
	else if (bf_get(result, BF_F_RESULT) == BF_RESULT_REFUSED)
		bfj_report(
			calls->checks,
			SYMPTOM(CHECK_ERRNO, .operation = operation,
				.fault = bf_get(result, BF_F_INJECTED) ? "injected_failure" : fault,
				.expected = "set", .observed = "unset", .field = BF_F_RESULT),
			"it failed, and left errno at 0");
}

void bfj_check_locks(struct calls *calls, const struct bf_record *result)
{
	enum bf_lock lock = bf_get(result, BF_F_LOCK);
	bool opens_session = result->op == BF_OP_START_POLL && !bf_get(result, BF_F_RESULT);

	if (lock > (opens_session ? BF_LOCK_KEPT : 0))
		bfj_report(calls->checks,
			   SYMPTOM(CHECK_LOCK, .operation = bfj_call_name(calls),
				   .fault = bf_get(result, BF_F_RESULT) ? "refused" : NULL,
				   .expected = "as_found",
				   .observed = bfj_word(bf_words_lock, lock), .field = BF_F_LOCK),
			   "%s",
			   lock == BF_LOCK_KEPT	       ? "it returned with a lock held"
			   : lock == BF_LOCK_DESTROYED ? "it destroyed a lock that it held"
			   : lock == BF_LOCK_NOT_HELD
				   ? "it released a lock that it did not hold"
				   : "it waits for a lock that its own thread holds");
}

void bfj_check_unmapped(struct calls *calls, const struct bf_record *result)
{
	if (bf_has(result, BF_F_UNMAPPED))
		bfj_report(calls->checks,
			   SYMPTOM(CHECK_UNMAPPED, .operation = bfj_call_name(calls),
				   .expected = "mapped", .observed = "unmapped",
				   .field = BF_F_UNMAPPED),
			   "it called munmap on the program's memory at %#" PRIx64,
			   bf_get(result, BF_F_UNMAPPED));
}

void bfj_check_result(struct calls *calls, const struct call *call, bool returns_errno)
{
	const struct bf_record *result = call->result;
	const struct ruling *ruling = &call->ruling;
	uint64_t error = bf_get(result, BF_F_RESULT);
	struct symptom symptom = { CHECK_RESULT, .fault = ruling->fault, .field = BF_F_RESULT };

	bfj_feature(calls->base, FEATURE_CALL, calls->base->call.op, error,
		    ruling->fault ? strlen(ruling->fault) << 8 | ruling->fault[0] : 0);
	if (error && !calls->base->tearing_down &&
	    (!calls->base->failure_injected || bf_get(result, BF_F_INJECTED)))
		calls->checks->last_refusal = bfj_call_name(calls);
	if (error && returns_errno)
		bfj_check_errno(calls, result, bfj_call_name(calls), ruling->fault);
	if (bf_get(result, BF_F_INJECTED) || ruling->refused != surely_if(!error) ||
	    involves_tainted(calls) ||
	    ((error == ENOMEM || error == EMFILE) && calls->objects->by_id.count > MODEST_OBJECTS))
		return;
	symptom.operation = bfj_call_name(calls);
	symptom.expected = error ? "ok" : "refused";
	symptom.observed = bfj_word(bf_words_result, error);
	symptom.wanted = error ? 0 : BF_RESULT_REFUSED;
	bfj_report(calls->checks, &symptom,
		   error ? "a valid call failed with errno %" PRIu64
			 : "a call that must fail returned %" PRIu64,
		   error);
}

uint32_t bfj_check_cap(struct calls *calls, const struct call *call, enum bf_field field)
{
	uint64_t asked = bf_get(&calls->base->call, field);
	uint64_t given = value_or(call->result, field, asked);

	bfj_feature(calls->base, FEATURE_SHAPE, calls->base->call.op, field, bfj_magnitude(given));
	if (given < asked)
		bfj_report(calls->checks,
			   WRONG_FIELD(CHECK_CAPS, field, asked, "as_asked", "smaller"),
			   "%s was asked to be %" PRIu64 " and came back as %" PRIu64,
			   bf_fields[field].name, asked, given);
	else if (given > asked && given > INT32_MAX)
		bfj_report(calls->checks,
			   WRONG_FIELD(CHECK_CAPS, field, asked, "as_asked", "negative"),
			   "%s was asked to be %" PRIu64 " and came back as %" PRId32,
			   bf_fields[field].name, asked, (int32_t)given);
	return given;
}

void bfj_require_field(struct calls *calls, const struct call *call, enum bf_field field,
		       bool is_valid, const char *wrong)
{
	if (bf_has(call->result, field) && !is_valid)
		bfj_report(calls->checks, WRONG_FIELD(CHECK_QUERY, field, 0, "right", wrong),
			   "%s is %#" PRIx64, bf_fields[field].name, call->result->values[field]);
}

void bfj_require_errno(struct calls *calls, const struct call *call, int wanted)
{
	uint64_t error = bf_get(call->result, BF_F_RESULT);

	if (error && error != (uint64_t)wanted && error != BF_RESULT_REFUSED &&
	    !bf_get(call->result, BF_F_INJECTED))
		bfj_report(calls->checks,
			   SYMPTOM(CHECK_ERRNO, .fault = call->ruling.fault,
				   .expected = bfj_word(bf_words_result, wanted),
				   .observed = bfj_word(bf_words_result, error),
				   .field = BF_F_RESULT, .wanted = wanted),
			   "it failed with errno %" PRIu64, error);
}
