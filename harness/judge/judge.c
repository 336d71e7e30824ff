/* The judge's entry points: it hands each record to the part that knows it. */
#include <stdlib.h>
#include <string.h>

#include "harness/judge/parts.h"

static return_handler *const return_handlers[BF_OP_COUNT] = {
	[BF_OP_ALLOC_PD] = bfj_create_plain,
	[BF_OP_ALLOC_TD] = bfj_create_plain,
	[BF_OP_PARENT_DOMAIN] = bfj_create_plain,
	[BF_OP_CREATE_CHANNEL] = bfj_create_plain,
	[BF_OP_OPEN_XRCD] = bfj_create_plain,
	[BF_OP_CREATE_AH] = bfj_create_plain,
	[BF_OP_REG_MR] = bfj_reg_mr,
	[BF_OP_REREG_MR] = bfj_rereg_mr,
	[BF_OP_ALLOC_MW] = bfj_alloc_mw,
	[BF_OP_CREATE_MKEY] = bfj_create_mkey,
	[BF_OP_CHECK_MKEY] = bfj_check_mkey,
	[BF_OP_CREATE_CQ] = bfj_create_cq,
	[BF_OP_RESIZE_CQ] = bfj_resize_cq,
	[BF_OP_ARM_CQ] = bfj_arm_cq,
	[BF_OP_GET_CQ_EVENT] = bfj_get_cq_event,
	[BF_OP_CREATE_SRQ] = bfj_create_srq,
	[BF_OP_MODIFY_SRQ] = bfj_modify_srq,
	[BF_OP_QUERY_SRQ] = bfj_query_srq,
	[BF_OP_CREATE_QP] = bfj_create_qp,
	[BF_OP_MODIFY_QP] = bfj_modify_qp,
	[BF_OP_QUERY_QP] = bfj_query_qp,
	[BF_OP_CONNECT] = bfj_connect,
	[BF_OP_DESTROY] = bfj_destroy,
	[BF_OP_BATCH] = bfj_batch,
	[BF_OP_CANCEL] = bfj_cancel,
	[BF_OP_POLL] = bfj_poll,
	[BF_OP_START_POLL] = bfj_poll,
	[BF_OP_NEXT_POLL] = bfj_poll,
	[BF_OP_END_POLL] = bfj_poll,
};

struct bf_judge *bf_judge_new(const struct bf_device *device, const struct bf_profile *profile)
{
	struct bf_judge *judge = bf_alloc(1, sizeof(*judge));

	judge->device = device;
	judge->profile = profile;
	return judge;
}

static void for_each_map(struct bf_judge *judge, void (*visit)(struct map *map))
{
	visit(&judge->objects);
	visit(&judge->requests);
	visit(&judge->keys);
	visit(&judge->numbers);
	visit(&judge->messages);
	visit(&judge->seen_features);
}

void bf_judge_free(struct bf_judge *judge)
{
	if (!judge)
		return;
	bfj_arena_free(&judge->arena);
	bfj_arena_free(&judge->payloads);
	bfj_shadow_free(&judge->shadow);
	for_each_map(judge, bfj_map_free);
	free(judge->batch.items);
	free(judge->busy.items);
	free(judge->queues.items);
	free(judge->eventful.items);
	free(judge->surprises.items);
	free(judge->deeds.items);
	free(judge->claims.items);
	free(judge->features.items);
	for (size_t i = 0; i < PLACE_COUNT; i++)
		free(judge->places[i].extents);
	free(judge);
}

void bf_judge_reset(struct bf_judge *judge)
{
	judge->run = (struct progress){ 0 };
	bfj_arena_empty(&judge->arena);
	bfj_arena_empty(&judge->payloads);
	bfj_shadow_reset(&judge->shadow);
	for_each_map(judge, bfj_map_empty);
	judge->batch.count = 0;
	judge->busy.count = 0;
	judge->queues.count = 0;
	judge->eventful.count = 0;
	judge->surprises.count = 0;
	judge->deeds.count = 0;
	judge->claims.count = 0;
	judge->features.count = 0;
}

/* Most of a record's values are absent, so copying only the others is several times faster. */
static void note_call(struct bf_judge *judge, const struct bf_record *record)
{
	memcpy(&judge->call, record, offsetof(struct bf_record, values));
	for (size_t word = 0; word < BF_FIELD_WORDS; word++)
		for (uint64_t bits = record->present[word]; bits; bits &= bits - 1) {
			size_t field = word * 64 + __builtin_ctzll(bits);

			judge->call.values[field] = record->values[field];
		}
	judge->run.has_call = true;
	if (record->op != BF_OP_CHOOSE)
		return;
	judge->run.failure_armed |= ARGUMENT(judge, FAIL_COMMAND) || ARGUMENT(judge, FAIL_MMAP) ||
				    ARGUMENT(judge, FAIL_ALLOC);
}

static void handle_return(struct bf_judge *judge, const struct bf_record *record)
{
	judge->run.failure_injected |= bf_get(record, BF_F_INJECTED) != 0;
	if (judge->run.has_call && judge->call.op == record->op && return_handlers[record->op])
		return_handlers[record->op](judge, record);
	judge->run.has_call = false;
}

static void dispatch(struct bf_judge *judge, const struct bf_record *record)
{
	switch (record->kind) {
	case BF_RECORD_CALL:
		note_call(judge, record);
		break;
	case BF_RECORD_RETURN:
		handle_return(judge, record);
		break;
	case BF_RECORD_REQUEST:
		bfj_request(judge, record);
		break;
	case BF_RECORD_COMPLETION:
		bfj_completion(judge, record);
		break;
	case BF_RECORD_EVENT:
		bfj_event(judge, record);
		break;
	case BF_RECORD_WRITE:
		bfj_shadow_fill(&judge->shadow, bf_get(record, BF_F_ADDRESS), record->bytes,
				record->byte_count, judge->run.now);
		break;
	case BF_RECORD_MEMORY:
		bfj_memory(judge, record);
		break;
	case BF_RECORD_SETTLED:
		bfj_settled(judge, record);
		break;
	case BF_RECORD_WQE:
		bfj_wqe(judge, record);
		break;
	case BF_RECORD_COMPLAINT:
		bfj_complaint(judge, record);
		break;
	case BF_RECORD_SKIP:
		judge->batch.count = 0;
		break;
	case BF_RECORD_TEARDOWN:
		judge->run.tearing_down = true;
		judge->run.failure_armed = false;
		break;
	case BF_RECORD_CENSUS:
		bfj_census(judge, record);
		break;
	default:
		break;
	}
}

void bf_judge_record(struct bf_judge *judge, const struct bf_record *record)
{
	judge->run.now++;
	if (judge->run.memory_shown && record->kind != BF_RECORD_MEMORY)
		bfj_check_claims(judge);
	dispatch(judge, record);
	if (judge->run.dirty)
		bfj_advance(judge);
}

void bf_judge_owed(struct bf_judge *judge, uint32_t id, struct bf_owed *owed)
{
	const struct object *object = bfj_map_get(&judge->objects, id);
	struct debt debt = judge->run.debt;

	*owed = (struct bf_owed){ 0 };
	if (judge->run.gave_up) {
		owed->possible = true;
		return;
	}
	if (object && object->kind == BF_KIND_CHANNEL) {
		owed->notifications = ((const struct channel *)object)->due;
		owed->slow = owed->notifications && debt.slow;
		return;
	}
	if (object && object->kind == BF_KIND_CQ) {
		debt = ((const struct cq *)object)->debt;
	} else {
		owed->events = judge->run.events_due;
		owed->notifications = judge->run.notifications_due;
	}
	owed->completions = debt.certain;
	owed->possible = debt.possible || judge->run.strained;
	/* What one CQ owes may wait for retries on a QP of another. */
	owed->slow = judge->run.debt.slow && (debt.certain || debt.possible);
}

static bool is_or_notifies(const struct cq *cq, const struct object *object)
{
	return cq && (&cq->object == object || (cq->channel && &cq->channel->object == object));
}

bool bf_judge_has_lost(const struct bf_judge *judge, uint32_t id)
{
	const struct object *object = bfj_map_get(&judge->objects, id);

	if (!object || !judge->run.violation_count)
		return false;
	if (object->tainted || judge->run.gave_up)
		return true;
	if (object->kind & BF_KIND_REGION)
		return judge->run.blind;
	for (const struct qp *qp = judge->run.qps; qp; qp = qp->next)
		if (qp->object.tainted &&
		    (is_or_notifies(qp->send_cq, object) || is_or_notifies(qp->receive_cq, object)))
			return true;
	return false;
}

void bf_judge_verdict(const struct bf_judge *judge, struct bf_verdict *verdict)
{
	*verdict = (struct bf_verdict){
		.violations = judge->violations,
		.violation_count = judge->run.violation_count,
		.reports = judge->run.reports,
		.gave_up = judge->run.gave_up,
		.requests = judge->run.requests,
		.exact_requests = judge->run.requests - judge->run.inexact_requests,
		.completions = judge->run.completions,
		.features = judge->features.items,
		.feature_count = judge->features.count,
	};
}
