#include "harness/judge/queues/tags.h"

#include "harness/judge/queues/qp.h"

void bfj_start_tags(struct queues *queues, struct srq *srq)
{
	srq->tags = bfj_arena_zeroed(&queues->base->arena, sizeof(*srq->tags));
	srq->tags->srq = srq;
	srq->tags->next = queues->tag_lists;
	queues->tag_lists = srq->tags;
	srq->tags->max_tags = ARGUMENT(queues, MAX_TAGS);
	srq->tags->max_ops = ARGUMENT(queues, MAX_OPS);
	bfj_mark_queue_undefined(queues, &srq->queue);
}

static struct list_entry *new_entry(struct queues *queues, struct srq *srq, enum bf_field wr_id,
				    enum ibv_wc_opcode opcode)
{
	struct list_entry *entry = bfj_arena_zeroed(&queues->base->arena, sizeof(*entry));

	*entry = (struct list_entry){ srq, bf_get(&queues->base->call, wr_id),
				      queues->base->call.line, .opcode = opcode };
	bfj_map_put(&queues->list_entries, entry->wr_id, entry);
	return entry;
}

struct place *bfj_resolve_tag(struct queues *queues, const struct list_entry *buffer,
			      struct progress *user, uint64_t length)
{
	const struct object *srq = &buffer->srq->object;
	struct key_use use = { user,
			       NULL,
			       srq->domain,
			       srq->side,
			       .receiving = true,
			       .rights = IBV_ACCESS_LOCAL_WRITE };
	struct place *place = &queues->memory->scratch;

	bfj_resolve(queues->objects, &use, &buffer->sge, 1, length, place);
	return place;
}

/* The library may copy to its bare address, and the device writes through its key. */
static void expose_buffer(struct queues *queues, struct list_entry *buffer)
{
	struct accessor accessor = { ROLE_RECEIVE, NULL, &buffer->done, false };
	struct place *place = bfj_resolve_tag(queues, buffer, NULL, UINT64_MAX);

	bfj_add_unchecked(&buffer->sge, 1, buffer->sge.length, place);
	bfj_occupy(queues->memory, place, &accessor);
	bfj_forget_place(queues->memory, place);
}

/* Its bytes may travel in the CQE, so it counts as an arrival until that is polled. */
static void set_expected(struct queues *queues, struct list_entry *buffer, bool is_expected)
{
	int change = is_expected - buffer->is_expected;

	buffer->is_expected = is_expected;
	queues->expected_matches += change;
	queues->arrivals += change;
	bfj_set_owed(queues, buffer->srq->cq, &buffer->owed,
		     (struct owed){ is_expected, .possible = 2 - is_expected }, MAYBE);
}

struct list_entry *bfj_find_tag(const struct srq *srq, uint64_t tag)
{
	const struct tag_list *list = srq->tags;
	struct list_entry *oldest = NULL;

	if (list->is_doubtful || list->executed != list->posted || srq->object.tainted ||
	    srq->cq->object.tainted || srq->cq->ever_overfull || srq->object.destroy_refused)
		return NULL;
	for (struct list_entry *each = list->buffers; each; each = each->earlier)
		if (!each->is_taken && !each->removed_at && (tag & each->mask) == each->tag)
			oldest = each;
	return oldest;
}

static bool is_surely_taken(const struct list_entry *buffer)
{
	return buffer->is_expected && !buffer->srq->tags->is_doubtful;
}

uint32_t bfj_count_matches(const struct srq *srq)
{
	uint32_t count = 0;

	for (const struct list_entry *each = srq->tags ? srq->tags->buffers : NULL; each;
	     each = each->earlier)
		count += is_surely_taken(each);
	return count;
}

void bfj_take_tag(struct queues *queues, struct list_entry *buffer,
		  const struct tag_message *message)
{
	buffer->is_taken = true;
	buffer->message = *message;
	set_expected(queues, buffer, true);
}

/* The sends that are run again find the list in doubt. */
static void doubt_matches(struct queues *queues, const struct srq *srq)
{
	if (!srq->tags->is_doubtful)
		bfj_rerun_users(queues->objects, &srq->tags->senders);
	srq->tags->is_doubtful = true;
}

void bfj_doubt_tags(struct queues *queues, const struct srq *srq)
{
	struct tag_list *list = srq->tags;

	doubt_matches(queues, srq);
	list->has_raced |= list->last_silent_removal > list->executed;
	for (struct list_entry *each = list->buffers; each; each = each->earlier) {
		if (each->is_expected)
			set_expected(queues, each, false);
		if (!each->done)
			expose_buffer(queues, each);
	}
}

static bool still_holds(const struct queues *queues, const struct list_entry *buffer)
{
	const struct tag_message *message = &buffer->message;
	const struct qp *target = message->target;

	return message->generation == queues->memory->shadow.generation && target->object.alive &&
	       !target->object.undefined && target->stream.resets == message->resets &&
	       !buffer->srq->cq->object.tainted && !buffer->srq->cq->ever_overfull;
}

void bfj_review_matches(struct queues *queues)
{
	for (struct tag_list *list = queues->tag_lists; list; list = list->next)
		for (struct list_entry *each = list->buffers; each && queues->expected_matches;
		     each = each->earlier)
			if (each->is_expected && !still_holds(queues, each))
				bfj_doubt_tags(queues, list->srq);
}

static struct list_entry *add_buffer(struct queues *queues, struct srq *srq)
{
	struct list_entry *buffer = new_entry(queues, srq, BF_F_TAG_ID, IBV_WC_TM_RECV);

	buffer->tag = ARGUMENT(queues, TAG);
	buffer->mask = ARGUMENT(queues, TAG_MASK);
	buffer->sge = (struct bf_sge){ ARGUMENT(queues, ADDRESS), ARGUMENT(queues, LEN),
				       ARGUMENT(queues, LKEY) };
	buffer->earlier = srq->tags->buffers;
	srq->tags->buffers = buffer;
	srq->tags->held++;
	if (srq->queue.arrivals)
		expose_buffer(queues, buffer);
	set_expected(queues, buffer, false);
	return buffer;
}

static void remove_buffer(struct queues *queues, struct list_entry *buffer)
{
	struct tag_list *list = buffer->srq->tags;

	buffer->removed_at = list->posted;
	/* A removal that comes too late changes nothing, and the buffer's completion is still owed.
	 */
	buffer->leaves_silently = !ARGUMENT(queues, SIGNALED) && !is_surely_taken(buffer);
	if (!buffer->leaves_silently)
		return;
	list->last_silent_removal = list->posted;
	list->has_raced |= buffer->is_taken || buffer->matched || buffer->srq->queue.arrivals;
}

void bfj_post_list_operation(struct queues *queues, struct srq *srq, uint32_t syncs, bool whole)
{
	enum bf_op op = queues->base->call.op;
	struct tag_list *list = srq->tags;
	struct list_entry *buffer = NULL, *operation;
	bool is_owed = !srq->cq->object.tainted;

	list->posted += syncs + whole;
	/* A message may come before or after it, and a new count may stop new tags from counting.
	 */
	if (bfj_in_use(queues->objects, &list->senders) || ARGUMENT(queues, UNEXPECTED))
		doubt_matches(queues, srq);
	if (!whole)
		return;
	if (op == BF_OP_ADD_TAG)
		buffer = add_buffer(queues, srq);
	else if (op == BF_OP_REMOVE_TAG)
		buffer = bfj_map_get(&queues->list_entries, ARGUMENT(queues, TAG_ID));
	if (buffer && op == BF_OP_REMOVE_TAG)
		remove_buffer(queues, buffer);
	if (!ARGUMENT(queues, SIGNALED))
		return;
	operation = new_entry(queues, srq, BF_F_WR_ID,
			      op == BF_OP_ADD_TAG ? IBV_WC_TM_ADD
			      : buffer		  ? IBV_WC_TM_DEL
						  : IBV_WC_TM_SYNC);
	operation->buffer = buffer;
	operation->position = list->posted;
	if (buffer)
		buffer->operations++;
	*(list->first ? &list->last->next : &list->first) = operation;
	list->last = operation;
	bfj_set_owed(queues, srq->cq, &operation->owed,
		     (struct owed){ is_owed, .possible = !is_owed }, MAYBE);
}

static void end_entry(struct queues *queues, struct list_entry *entry)
{
	if (entry->is_expected)
		set_expected(queues, entry, false);
	entry->done = true;
	bfj_set_owed(queues, entry->srq->cq, &entry->owed, (struct owed){ 0 }, NEVER);
}

static void end_buffer(struct queues *queues, struct list_entry *buffer)
{
	end_entry(queues, buffer);
	buffer->srq->tags->held -= !buffer->operations;
}

/* The device has carried out the operations up to this position. */
static void note_executed(struct queues *queues, struct tag_list *list, uint32_t position)
{
	bool has_removals = list->last_silent_removal > list->executed && !list->has_raced;

	list->executed = BF_MAX(list->executed, position);
	for (struct list_entry *each = list->buffers; each && has_removals; each = each->earlier)
		if (each->leaves_silently && each->removed_at <= position && !each->done)
			end_buffer(queues, each);
}

void bfj_settle_tags(struct queues *queues)
{
	for (struct tag_list *list = queues->tag_lists; list; list = list->next)
		note_executed(queues, list, list->posted);
}

void bfj_complete_list_operation(struct queues *queues, struct list_entry *operation,
				 bool succeeded)
{
	struct list_entry *buffer = operation->buffer;
	struct tag_list *list = operation->srq->tags;

	while (list->first && list->first->position <= operation->position) {
		bfj_take_owed(queues, operation->srq->cq, &list->first->owed);
		list->first->done = true;
		list->first = list->first->next;
	}
	list->retired = operation->position;
	note_executed(queues, list, operation->position);
	if (!buffer)
		return;
	if (operation->opcode == IBV_WC_TM_DEL && succeeded)
		end_entry(queues, buffer);
	list->held -= !--buffer->operations && buffer->done;
}

void bfj_advance_tag(struct queues *queues, struct list_entry *buffer, bool ends)
{
	if (!buffer->is_expected)
		expose_buffer(queues, buffer);
	buffer->matched = true;
	if (ends && !buffer->done)
		end_buffer(queues, buffer);
}

static void abandon(struct queues *queues, struct list_entry *entry, bool may_have_completed)
{
	end_entry(queues, entry);
	if (may_have_completed)
		bfj_add_stale(queues, entry->srq->cq);
}

/* Its completions may stay in the CQ, or go with it. */
void bfj_destroy_tags(struct queues *queues, struct srq *srq)
{
	for (struct list_entry *each = srq->tags->first; each; each = each->next)
		abandon(queues, each, true);
	for (struct list_entry *each = srq->tags->buffers; each; each = each->earlier)
		abandon(queues, each, !each->done && srq->tags->is_doubtful);
}
