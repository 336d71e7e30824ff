/* The judge's entry points: it hands each record to the layer that knows it. */
#include <stdlib.h>

#include "harness/judge/layers.h"
#include "harness/trace/access.h"
#include "harness/trace/hosts.h"

/* The records that tell what the device did. */
static check_record *const observers[BF_RECORD_KIND_COUNT] = {
	[BF_RECORD_COMPLETION] = bfj_completion,
	[BF_RECORD_EVENT] = bfj_event,
	[BF_RECORD_MEMORY] = bfj_compare_memory,
	[BF_RECORD_SETTLED] = bfj_settled,
	[BF_RECORD_WQE] = bfj_wqe,
	[BF_RECORD_COMPLAINT] = bfj_complaint,
	[BF_RECORD_CONFLICT] = bfj_conflict,
	[BF_RECORD_CENSUS] = bfj_census,
};

struct bf_judge *bf_judge_new(const struct bf_device *device, const struct bf_profile *profile)
{
	struct bf_judge *judge = bf_alloc(1, sizeof(*judge));
	struct base *base = &judge->base;
	struct objects *objects = &judge->objects;
	struct memory *memory = &judge->memory;
	struct queues *queues = &judge->queues;

	base->device = base->near_device = base->runs_device = device;
	base->profile = profile;
	base->hosts[0] = (struct host){ device, profile };
	if (bf_has_second_host(device)) {
		judge->own_devices = bf_alloc(BF_COUNT(base->hosts), sizeof(*device));
		base->hosts[0].device = &judge->own_devices[0];
		base->hosts[1] = (struct host){ &judge->own_devices[1], profile->far ?: profile };
		bf_judge_place(judge, BF_BIT(BF_SIDE_PEER));
	}
	objects->base = memory->base = base;
	*queues = (struct queues){ base, objects, .memory = memory };
	judge->transport = (struct transport){ base, objects, memory, .queues = queues };
	judge->checks =
		(struct checks){ base, objects, memory, queues, .transport = &judge->transport };
	judge->calls = (struct calls){ base,   objects,		  memory,
				       queues, &judge->transport, .checks = &judge->checks };
	return judge;
}

void bf_judge_place(struct bf_judge *judge, unsigned far_sides)
{
	judge->base.far_sides = far_sides;
	for (enum bf_side host = 0; host <= BF_SIDE_PEER; host++)
		judge->own_devices[host] = bf_device_of_host(judge->base.runs_device, host);
}

void bf_judge_free(struct bf_judge *judge)
{
	if (!judge)
		return;
	free(judge->own_devices);
	free(judge->calls.batch.items);
	bfj_checks_free(&judge->checks);
	bfj_transport_free(&judge->transport);
	bfj_queues_free(&judge->queues);
	bfj_memory_free(&judge->memory);
	bfj_objects_free(&judge->objects);
	bfj_base_free(&judge->base);
	free(judge);
}

void bf_judge_reset(struct bf_judge *judge)
{
	bfj_base_reset(&judge->base);
	bfj_objects_reset(&judge->objects);
	bfj_memory_reset(&judge->memory);
	bfj_queues_reset(&judge->queues);
	bfj_transport_reset(&judge->transport);
	bfj_checks_reset(&judge->checks);
	judge->calls.batch.count = 0;
}

static bool seeks_device(enum bf_op op)
{
	return op == BF_OP_OPEN_DEVICE || op == BF_OP_IMPORT_DEVICE || op == BF_OP_LIST_DEVICES;
}

static void handle_return(struct bf_judge *judge, const struct bf_record *record)
{
	judge->base.failure_injected |= bf_get(record, BF_F_INJECTED) != 0;
	if (judge->base.has_lost_driver && seeks_device(record->op))
		bfj_give_up(&judge->base, "the device is sought after its driver has gone");
	if (judge->base.has_call && judge->base.call.op == record->op)
		bfj_check_return(&judge->calls, record);
	judge->base.has_call = false;
	if (judge->base.command_is_doomed && bf_get(record, BF_F_INJECTED))
		bfj_give_up(&judge->base,
			    "a command has failed that the driver may not be able to undo");
}

static void dispatch(struct bf_judge *judge, const struct bf_record *record)
{
	switch (record->kind) {
	case BF_RECORD_CALL:
		bfj_note_call(&judge->base, record);
		break;
	case BF_RECORD_RETURN:
		handle_return(judge, record);
		break;
	case BF_RECORD_REQUEST:
		bfj_request(&judge->calls, record);
		break;
	case BF_RECORD_WRITE:
		bfj_shadow_fill(&judge->memory.shadow, bf_get(record, BF_F_ADDRESS), record->bytes,
				record->byte_count, judge->base.now);
		break;
	case BF_RECORD_SKIP:
		judge->calls.batch.count = 0;
		break;
	case BF_RECORD_SWITCH:
		judge->calls.batch.count = 0;
		judge->base.has_call = false;
		judge->base.in_thread = bf_get(record, BF_F_THREAD);
		judge->base.beside_poll = bf_get(record, BF_F_BESIDE_POLL);
		judge->base.beside_stop = bf_get(record, BF_F_BESIDE_STOP);
		judge->base.threads_are_free = bf_get(record, BF_F_FREE_RUN);
		break;
	case BF_RECORD_TEARDOWN:
		judge->base.tearing_down = true;
		judge->base.failure_armed = false;
		break;
	default:
		if (observers[record->kind])
			observers[record->kind](&judge->checks, record);
	}
}

/* A call is made where its objects are. Other records belong to the call before them. */
static void follow_host(struct bf_judge *judge, const struct bf_record *record)
{
	enum bf_field field = bf_next_operand(record, 0);
	const struct object *object = bfj_object(&judge->objects, record, field, UINT32_MAX);

	if (record->kind == BF_RECORD_RETURN)
		return;
	if (object)
		bfj_turn_to(&judge->base, object->side && object->kind != BF_KIND_CONTEXT);
	else if (record->kind == BF_RECORD_CALL)
		bfj_turn_to(&judge->base, GET(record, SIDE));
}

void bf_judge_record(struct bf_judge *judge, const struct bf_record *record)
{
	judge->base.now++;
	if (judge->base.far_sides)
		follow_host(judge, record);
	if (judge->checks.memory_shown && record->kind != BF_RECORD_MEMORY)
		bfj_check_claims(&judge->checks);
	dispatch(judge, record);
	if (judge->objects.active.count)
		bfj_advance(&judge->transport);
	if (judge->queues.expected_matches) {
		bfj_review_matches(&judge->queues);
		bfj_advance(&judge->transport);
	}
}

void bf_judge_owed(struct bf_judge *judge, uint32_t id, struct bf_owed *owed)
{
	const struct object *object = bfj_map_get(&judge->objects.by_id, id);
	struct owed total = judge->queues.owed;

	*owed = (struct bf_owed){ 0 };
	if (judge->base.gave_up) {
		owed->possible = true;
		return;
	}
	if (object && object->kind == BF_KIND_CHANNEL) {
		owed->notifications = ((const struct channel *)object)->due;
		owed->slow = owed->notifications && total.slow;
		return;
	}
	if (object && object->kind == BF_KIND_CQ) {
		total = ((const struct cq *)object)->owed;
	} else {
		owed->events = judge->objects.events_due;
		owed->notifications = judge->queues.notifications_due;
	}
	owed->completions = total.certain;
	owed->possible = total.possible || judge->queues.overrun_cqs;
	/* What one CQ owes may wait for retries on a QP of another. */
	owed->slow = judge->queues.owed.slow && (total.certain || total.possible);
}

static bool is_or_notifies(const struct cq *cq, const struct object *object)
{
	return cq && (&cq->object == object || (cq->channel && &cq->channel->object == object));
}

bool bf_judge_has_lost(const struct bf_judge *judge, uint32_t id)
{
	const struct object *object = bfj_map_get(&judge->objects.by_id, id);

	if (!object || !judge->checks.violation_count)
		return false;
	if (object->tainted || judge->base.gave_up)
		return true;
	if (object->kind & BF_KIND_REGION)
		return judge->queues.may_stray;
	for (const struct qp *qp = judge->queues.qps; qp; qp = qp->next)
		if (qp->object.tainted &&
		    (is_or_notifies(qp->send_cq, object) || is_or_notifies(qp->receive_cq, object)))
			return true;
	return false;
}

bool bf_judge_stands_for(const struct bf_judge *judge, uint64_t wr_id, enum bf_field field,
			 uint64_t wanted)
{
	const struct request *request = bfj_map_get(&judge->queues.by_wr_id, wr_id);

	if (!request)
		return false;
	if (field == BF_F_STATUS)
		return request->entry.replaced_statuses & bfj_bit(wanted);
	return field == BF_F_RESULT && wanted && request->entry.replaced_errnos &&
	       bfj_has_errno(request->entry.replaced_errnos, wanted);
}

/* Whether a request of the QP, posted or refused, was meant for the other. */
static bool has_addressed(const struct bf_judge *judge, const struct qp *qp, const struct qp *other)
{
	if (qp->connected)
		return qp->attr.remote_number == other->number;
	for (const struct request *each = judge->queues.last_request; each;
	     each = each->entry.earlier)
		if (each->qp == qp && needs_peer(each) && each->remote_number == other->number)
			return true;
	return false;
}

static bool are_peers(const struct bf_judge *judge, const struct qp *one, const struct qp *two)
{
	return one == two || has_addressed(judge, one, two) || has_addressed(judge, two, one);
}

const char *bf_judge_departure(const struct bf_judge *judge, uint32_t id)
{
	const struct object *object = bfj_map_get(&judge->objects.by_id, id);

	if (!object || object->kind != BF_KIND_QP)
		return judge->objects.departure;
	for (const struct qp *qp = judge->queues.qps; qp; qp = qp->next)
		if (qp->object.departure && are_peers(judge, qp, (const struct qp *)object))
			return qp->object.departure;
	return NULL;
}

void bf_judge_verdict(const struct bf_judge *judge, struct bf_verdict *verdict)
{
	*verdict = (struct bf_verdict){
		.violations = judge->checks.violations,
		.violation_count = judge->checks.violation_count,
		.reports = judge->checks.reports,
		.gave_up = judge->base.gave_up ?: judge->base.muted,
		.requests = judge->queues.requests,
		.exact_requests = judge->queues.requests - judge->queues.inexact_requests,
		.inexact_lines = judge->queues.inexact_lines,
		.completions = judge->checks.completions,
		.features = judge->base.features.items,
		.feature_count = judge->base.features.count,
	};
}
