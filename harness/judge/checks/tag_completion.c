/* Laws 1 and 2 for tag matching: the completions of operations on a list, and of tagged buffers. */
#include <endian.h>
#include <infiniband/tm_types.h>
#include <inttypes.h>

#include "harness/judge/checks/completion.h"

#define TAG_FLAGS (IBV_WC_TM_MATCH | IBV_WC_TM_DATA_VALID)

static const char *operation_of_entry(const struct list_entry *entry)
{
	if (entry->opcode == IBV_WC_TM_SYNC)
		return "sync_tags";
	return entry->opcode == IBV_WC_TM_DEL ? "remove_tag" : "add_tag";
}

void bfj_give_up_after_race(struct checks *checks, const struct cq *cq)
{
	for (const struct tag_list *list = checks->queues->tag_lists; list; list = list->next)
		if (list->has_raced && list->srq->cq == cq)
			bfj_give_up(checks->base,
				    "a message races with an unsignalled removal of a tag");
}

static void report_entry(struct checks *checks, const struct list_entry *entry,
			 struct symptom *symptom, uint64_t seen)
{
	static const struct grounds list = DOCUMENTED("ibv_post_srq_ops(3)");
	struct cq *cq = entry->srq->cq;

	symptom->operation = operation_of_entry(entry);
	symptom->object = &entry->srq->object;
	symptom->line = entry->line;
	symptom->subject = entry->wr_id;
	symptom->grounds = &list;
	bfj_give_up_after_race(checks, cq);
	if (!cq->object.tainted)
		bfj_report(checks, symptom, "%s is %#" PRIx64 " for wr_id %#" PRIx64,
			   bf_fields[symptom->field].name, seen, entry->wr_id);
	bfj_taint(checks->queues, &cq->object);
}

static void check_entry_field(struct checks *checks, const struct bf_record *record,
			      const struct list_entry *entry, enum bf_field field, uint64_t wanted)
{
	const struct bf_word *words =
		bf_fields[field].type == BF_TYPE_CHOICE ? bf_fields[field].words : NULL;
	uint64_t seen = value_or(record, field, wanted);

	if (seen != wanted)
		report_entry(checks, entry,
			     SYMPTOM(field == BF_F_STATUS ? CHECK_STATUS : CHECK_FIELD,
				     .aspect = field == BF_F_STATUS ? NULL : bf_fields[field].name,
				     .expected = words ? bfj_word(words, wanted) : "right",
				     .observed = words ? bfj_word(words, seen) : "wrong",
				     .field = field, .wanted = wanted),
			     seen);
}

/* The match of a tag lies in the CQ before the removal that it makes fail. */
static void complete_operation(struct checks *checks, const struct bf_record *record,
			       struct list_entry *operation)
{
	const struct list_entry *first = operation->srq->tags->first;
	bool is_too_late = operation->opcode == IBV_WC_TM_DEL && operation->buffer->matched;

	if (first && first != operation)
		report_entry(checks, first,
			     SYMPTOM(CHECK_ORDER, .expected = "in_order", .observed = "skipped",
				     .field = BF_F_COMPLETIONS),
			     0);
	check_entry_field(checks, record, operation, BF_F_STATUS,
			  is_too_late ? IBV_WC_TM_ERR : IBV_WC_SUCCESS);
	check_entry_field(checks, record, operation, BF_F_OPCODE, operation->opcode);
	bfj_complete_list_operation(checks->queues, operation, !bf_get(record, BF_F_STATUS));
}

/* Whether the completion can be that of the message, as far as its bytes are known. */
static bool may_stand_for(const struct bf_record *record, const struct list_entry *buffer,
			  const struct request *sender)
{
	struct ibv_tmh header;

	if (!bfj_payload_copy(&sender->data.payload, 0, sizeof(header), (uint8_t *)&header))
		return true;
	if ((be64toh(header.tag) & buffer->mask) != buffer->tag ||
	    !agrees(record, BF_F_TAG, be64toh(header.tag)) ||
	    !agrees(record, BF_F_APP_CTX, be32toh(header.app_ctx)))
		return false;
	if (header.opcode == IBV_TMH_RNDV ||
	    !(bf_get(record, BF_F_WC_FLAGS) & IBV_WC_TM_DATA_VALID))
		return true;
	return header.opcode == IBV_TMH_EAGER &&
	       agrees(record, BF_F_BYTE_LEN, sender->length - sizeof(header));
}

/* The model keeps the bytes of a message only while it may be on its way. */
static bool has_message(struct checks *checks, const struct bf_record *record,
			const struct list_entry *buffer)
{
	for (const struct request *each = checks->queues->last_request; each;
	     each = each->entry.earlier) {
		checks->searched++;
		if (each->action != ACTION_SEND || each->arrival.queue != &buffer->srq->queue ||
		    (!each->arrival.pending && each->progress.ran_at < checks->drained_at))
			continue;
		if (!each->arrival.pending || bfj_may_be_signed(checks->transport, each) ||
		    each->data.payload.generation != checks->memory->shadow.generation ||
		    may_stand_for(record, buffer, each))
			return true;
	}
	return false;
}

static void check_message(struct checks *checks, const struct bf_record *record,
			  const struct list_entry *buffer)
{
	const struct tag_message *message = &buffer->message;

	check_entry_field(checks, record, buffer, BF_F_STATUS, IBV_WC_SUCCESS);
	if (bf_get(record, BF_F_STATUS))
		return;
	check_entry_field(checks, record, buffer, BF_F_QP_NUM, message->target->number);
	if (!buffer->matched) {
		check_entry_field(checks, record, buffer, BF_F_TAG, message->tag);
		check_entry_field(checks, record, buffer, BF_F_APP_CTX, message->app_ctx);
	}
	if (bf_get(record, BF_F_WC_FLAGS) & IBV_WC_TM_DATA_VALID)
		check_entry_field(checks, record, buffer, BF_F_BYTE_LEN, message->length);
}

/* A buffer has one completion that says MATCH, and the same or a later one that says DATA_VALID. */
static void complete_buffer(struct checks *checks, const struct bf_record *record,
			    struct list_entry *buffer)
{
	uint64_t flags = bf_get(record, BF_F_WC_FLAGS);
	uint64_t wanted = buffer->matched ? IBV_WC_TM_DATA_VALID
					  : IBV_WC_TM_MATCH | (flags & IBV_WC_TM_DATA_VALID);

	if (buffer->is_expected)
		check_message(checks, record, buffer);
	/* With an error no flag can be read, so another completion may follow. */
	if (bf_get(record, BF_F_STATUS)) {
		bfj_advance_tag(checks->queues, buffer, false);
		return;
	}
	check_entry_field(checks, record, buffer, BF_F_OPCODE, IBV_WC_TM_RECV);
	check_entry_field(checks, record, buffer, BF_F_WC_FLAGS, (flags & ~TAG_FLAGS) | wanted);
	if (!buffer->matched && !buffer->is_taken && !has_message(checks, record, buffer))
		report_entry(checks, buffer,
			     SYMPTOM(CHECK_EXTRA, .fault = "no_message", .expected = "none",
				     .observed = "completion", .field = BF_F_WR_ID),
			     buffer->wr_id);
	bfj_advance_tag(checks->queues, buffer, flags & IBV_WC_TM_DATA_VALID);
}

bool bfj_tag_completion(struct checks *checks, const struct bf_record *record, struct cq *cq)
{
	struct list_entry *entry =
		bfj_map_get(&checks->queues->list_entries, bf_get(record, BF_F_WR_ID));

	if (!entry)
		return false;
	bfj_feature(checks->base, FEATURE_OUTCOME, entry->opcode, bf_get(record, BF_F_STATUS),
		    bf_get(record, BF_F_WC_FLAGS));
	if (!entry->srq->object.alive && cq == entry->srq->cq && cq->stale)
		return true;
	if (entry->done || cq != entry->srq->cq) {
		report_entry(checks, entry,
			     SYMPTOM(CHECK_EXTRA, .fault = "completed_twice", .expected = "none",
				     .observed = "completion", .field = BF_F_WR_ID),
			     entry->wr_id);
		bfj_taint(checks->queues, &cq->object);
	} else if (entry->opcode == IBV_WC_TM_RECV) {
		complete_buffer(checks, record, entry);
	} else {
		complete_operation(checks, record, entry);
	}
	return true;
}

void bfj_report_missing_operations(struct checks *checks, const struct cq *only, bool late)
{
	for (struct tag_list *list = checks->queues->tag_lists; list; list = list->next) {
		const struct srq *srq = list->srq;
		struct list_entry *first = list->first;

		if (!srq->object.alive || !first || (only && only != srq->cq))
			continue;
		report_entry(checks, first,
			     SYMPTOM(CHECK_MISSING, .expected = "success", .observed = "none",
				     .field = BF_F_COMPLETIONS, .late = late),
			     0);
		bfj_complete_list_operation(checks->queues, srq->tags->last, false);
	}
}

void bfj_report_missing_matches(struct checks *checks)
{
	for (struct tag_list *list = checks->queues->tag_lists; list; list = list->next)
		for (struct list_entry *each = list->buffers; each; each = each->earlier)
			if (each->is_expected)
				report_entry(checks, each,
					     SYMPTOM(CHECK_MISSING, .fault = "matched",
						     .expected = "success", .observed = "none",
						     .field = BF_F_COMPLETIONS),
					     0);
}
