/* Completion counters. A value must lie between what has surely been counted and what may have. */
#include <errno.h>
#include <inttypes.h>

#include "harness/judge/calls/rules.h"
#include "harness/trace/counters.h"

#define LAST_MEMBER 48	      /* its offset in struct efadv_comp_cntr_init_attr */
#define MOST_VISITS (1 << 22) /* to requests, which keeps the judge's time linear */

struct bounds {
	uint64_t least, most;
};

struct attachment {
	struct attachment *next, *next_of_qp;
	const struct qp *qp;
	uint32_t counted;
	uint64_t since;
};

struct counter {
	struct object object;
	struct attachment *attachments;
	struct bounds offsets[BF_TALLY_COUNT]; /* what calls have added to the operations */
	bool is_unmapped[BF_TALLY_COUNT], counts_bytes;
	uint64_t visits;
};

/* Counters have no written commands, so a kernel that takes no ioctl has none. */
void bfj_rule_on_counters(struct calls *calls, struct call *call)
{
	bfj_may_refuse(call, bfj_was_taken_away(calls, "counters"), "unsupported");
}

void bfj_query_counters(struct calls *calls, struct call *call)
{
	uint64_t most = bf_get(call->result, BF_F_MAX_TALLY);
	uint64_t counted = bf_get(call->result, BF_F_COUNTED);

	bfj_require_field(calls, call, BF_F_MAX_COUNTERS, bf_get(call->result, BF_F_MAX_COUNTERS),
			  "zero");
	bfj_require_field(calls, call, BF_F_MAX_TALLY, most && !(most & (most + 1)), "impossible");
	bfj_require_field(calls, call, BF_F_COUNTED,
			  DEVICE_HAS(calls, VIRTUAL) ? counted == BF_COUNTED_ALL : counted,
			  "impossible");
}

void bfj_rule_on_create_counter(struct calls *calls, struct call *call)
{
	uint64_t length = value_or(&calls->base->call, BF_F_INLEN, BF_COUNTER_STRUCT);

	bfj_rule_on_counters(calls, call);
	bfj_rule_on_unknown(calls, call);
	bfj_must_refuse(call, length <= LAST_MEMBER, "inlen");
	bfj_may_refuse(call, length < BF_COUNTER_STRUCT, "inlen");
	bfj_may_refuse(call, ARGUMENT(calls, COUNTER_TYPE), "counter_type");
	bfj_may_refuse(call,
		       bf_get(call->result, BF_F_RESULT) == ENOMEM &&
			       (!DEVICE_HAS(calls, VIRTUAL) ||
				calls->objects->by_id.count >= DEVICE_LIMIT(calls, MAX_COUNTERS)),
		       "scarce");
}

void bfj_create_counter(struct calls *calls, struct call *call BF_UNUSED)
{
	struct counter *counter =
		bfj_create(calls->objects, BF_KIND_COUNTER, sizeof(*counter), NEVER);

	counter->counts_bytes = ARGUMENT(calls, COUNTER_TYPE);
	for (enum bf_counter_tally tally = 0; tally < BF_TALLY_COUNT; tally++)
		counter->is_unmapped[tally] =
			bf_tally_memory(&calls->base->call, tally) == BF_COUNTER_UNMAPPED;
}

void bfj_rule_on_attach_counter(struct calls *calls, struct call *call)
{
	const struct qp *qp = call->target;
	uint32_t early = STATE(RESET) | STATE(INIT), counted = ARGUMENT(calls, COUNTED);
	bool is_late = !(qp->state.possible & early), overlaps = false;

	for (const struct attachment *old = qp->object.attachments; old; old = old->next_of_qp)
		overlaps |= old->counted & counted;
	bfj_rule_on_unknown(calls, call);
	bfj_must_refuse(call, counted & ~BF_COUNTED_ALL, "ops");
	if (!call->ruling.refused && counted && is_late != overlaps) {
		bfj_must_refuse(call, true, is_late ? "state" : "overlap");
		if (is_late || !(qp->state.possible & ~early))
			bfj_require_errno(calls, call, is_late ? EINVAL : EBUSY);
	}
	bfj_must_refuse(call, is_late, "state");
	bfj_may_refuse(call, qp->state.possible & ~early, "state");
	bfj_may_refuse(call, !counted, "ops");
	bfj_may_refuse(call,
		       !DEVICE_HAS(calls, VIRTUAL) &&
			       bf_get(call->result, BF_F_RESULT) == EOPNOTSUPP,
		       "ops");
}

void bfj_attach_counter(struct calls *calls, struct call *call)
{
	struct counter *counter = bfj_argument(calls->objects, BF_F_COUNTER, BF_KIND_COUNTER);
	struct attachment *attachment = bfj_arena_zeroed(&calls->base->arena, sizeof(*attachment));
	struct qp *qp = call->target;

	if (!counter)
		return;
	*attachment = (struct attachment){ counter->attachments, qp->object.attachments, qp,
					   ARGUMENT(calls, COUNTED), calls->base->now };
	counter->attachments = qp->object.attachments = attachment;
}

/* A QP may hold more counters than it has room for parents. */
bool bfj_is_attached(const struct object *object)
{
	const struct attachment *attachment =
		object->kind == BF_KIND_COUNTER ? ((const struct counter *)object)->attachments
						: NULL;

	while (attachment && !attachment->qp->object.alive)
		attachment = attachment->next;
	return attachment;
}

static uint32_t kind_of(const struct request *request)
{
	/* clang-format off */
	switch (request->action) {
	case ACTION_RECEIVE: return BF_COUNTED_RECV;
	case ACTION_READ:    return BF_COUNTED_READ;
	case ACTION_WRITE:   return BF_COUNTED_WRITE;
	default:	     return BF_COUNTED_SEND;
	}
	/* clang-format on */
}

/* Whether the request has ended in the way that the tally counts. */
static enum certainty has_ended(const struct request *request, enum bf_counter_tally tally)
{
	enum request_state state = request->entry.state;

	if (state == REQUEST_REFUSED || state == REQUEST_ABORTED)
		return NEVER;
	if (state != REQUEST_COMPLETED && state != REQUEST_PASSED)
		return MAYBE;
	return surely_if(request->entry.failed == (tally == BF_TALLY_ERRORS));
}

/* No document says as what a write with immediate counts at its responder. */
static enum certainty counts(const struct attachment *attachment, const struct request *request,
			     enum bf_counter_tally tally, bool has_immediates)
{
	enum certainty ended = has_ended(request, tally);
	bool is_sure = request->entry.posted_at > attachment->since;

	if (request->qp != attachment->qp || !(attachment->counted & kind_of(request)))
		return NEVER;
	if (request->action == ACTION_RECEIVE && has_immediates)
		is_sure = false;
	return both(ended, is_sure ? SURELY : MAYBE);
}

static enum certainty counts_remotely(const struct attachment *attachment,
				      const struct request *request, enum bf_counter_tally tally)
{
	uint32_t kind =
		request->action == ACTION_READ ? BF_COUNTED_REMOTE_READ : BF_COUNTED_REMOTE_WRITE;
	const struct qp *qp = attachment->qp;

	if (!request->qp || (request->action != ACTION_READ && request->action != ACTION_WRITE) ||
	    !(attachment->counted & kind) ||
	    (!request->qp->connected && request->remote_number != qp->number))
		return NEVER;
	if (has_ended(request, BF_TALLY_SUCCESSES) != SURELY || has_immediate(request))
		return maybe_if(has_ended(request, tally) || has_ended(request, !tally));
	if (tally == BF_TALLY_ERRORS)
		return NEVER;
	return !request->qp->connected && qp->object.alive && request->length &&
			       request->entry.posted_at > attachment->since &&
			       request->qp->object.side == qp->object.side
		       ? SURELY
		       : MAYBE;
}

static void add(struct bounds *bounds, enum certainty certainty)
{
	bounds->least += certainty == SURELY;
	bounds->most += certainty != NEVER;
}

/* The operations of the whole program so far. The counter is tainted if they cannot be told. */
static struct bounds count(const struct calls *calls, struct counter *counter,
			   enum bf_counter_tally tally)
{
	const struct request *last = calls->queues->last_request, *request;
	struct bounds bounds = { 0 };
	bool has_immediates = false;

	for (const struct attachment *at = counter->attachments; at && !counter->object.tainted;
	     at = at->next) {
		for (request = last; request; request = request->entry.earlier)
			has_immediates |= request->action == ACTION_WRITE && has_immediate(request);
		for (request = last; request; request = request->entry.earlier) {
			add(&bounds, counts(at, request, tally, has_immediates));
			add(&bounds, counts_remotely(at, request, tally));
			counter->object.tainted |=
				++counter->visits > MOST_VISITS || request->owner->tainted;
		}
		counter->object.tainted |= counter->counts_bytes;
	}
	return bounds;
}

void bfj_rule_on_update_counter(struct calls *calls, struct call *call)
{
	bfj_may_refuse(call, ARGUMENT(calls, TALLY_VALUE) > DEVICE_LIMIT(calls, MAX_TALLY),
		       "value");
}

void bfj_update_counter(struct calls *calls, struct call *call)
{
	struct counter *counter = call->target;
	enum bf_counter_tally tally = !!ARGUMENT(calls, TALLY);
	struct bounds *offset = &counter->offsets[tally], now;
	uint64_t value = ARGUMENT(calls, TALLY_VALUE);

	if (ARGUMENT(calls, ADDS)) {
		*offset = (struct bounds){ offset->least + value, offset->most + value };
		return;
	}
	now = count(calls, counter, tally);
	*offset = (struct bounds){ value - now.most, value - now.least };
}

void bfj_rule_on_read_counter(struct calls *calls, struct call *call)
{
	const struct counter *counter = call->target;

	bfj_must_refuse(call, counter->is_unmapped[!!ARGUMENT(calls, TALLY)], "unmapped");
	if (call->ruling.refused)
		bfj_require_errno(calls, call, EOPNOTSUPP);
}

static void check_tally(struct calls *calls, const struct call *call, enum bf_field field,
			struct bounds bounds)
{
	uint64_t value = bf_get(call->result, field), mask = DEVICE_LIMIT(calls, MAX_TALLY);

	if (bf_has(call->result, field) &&
	    (value > mask || ((value - bounds.least) & mask) > bounds.most - bounds.least))
		bfj_report(calls->checks,
			   WRONG_FIELD(CHECK_QUERY, field, bounds.least & mask, "right", "wrong"),
			   "the counter has %" PRIu64 ", where %" PRIu64 " to %" PRIu64
			   " are possible",
			   value, bounds.least & mask, bounds.most & mask);
}

/* ibv_create_comp_cntr(3) lets a card show a change as late as it likes. */
void bfj_read_counter(struct calls *calls, struct call *call)
{
	struct counter *counter = call->target;
	enum bf_counter_tally tally = !!ARGUMENT(calls, TALLY);
	struct bounds bounds = count(calls, counter, tally);

	if (!DEVICE_HAS(calls, VIRTUAL) || counter->object.tainted)
		return;
	bounds.least += counter->offsets[tally].least;
	bounds.most += counter->offsets[tally].most;
	check_tally(calls, call, BF_F_TALLY_VALUE, bounds);
	check_tally(calls, call, BF_F_TALLY_IN_MEMORY, bounds);
}
