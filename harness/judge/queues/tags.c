#include "harness/judge/queues/tags.h"

#include "harness/judge/queues/qp.h"

void bfj_start_tags(struct queues *queues, struct srq *srq)
{
	srq->tags = bfj_arena_zeroed(&queues->base->arena, sizeof(*srq->tags));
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

/* The library may copy to its bare address, and the device writes through its key. */
static void expose_buffer(struct queues *queues, struct list_entry *buffer)
{
	const struct object *srq = &buffer->srq->object;
	struct key_use use = { NULL,
			       NULL,
			       srq->domain,
			       srq->side,
			       .receiving = true,
			       .rights = IBV_ACCESS_LOCAL_WRITE };
	struct accessor accessor = { ROLE_RECEIVE, NULL, &buffer->done, false };
	struct place *place = &queues->memory->scratch;

	bfj_resolve(queues->objects, &use, &buffer->sge, 1, UINT64_MAX, place);
	bfj_add_unchecked(&buffer->sge, 1, buffer->sge.length, place);
	bfj_occupy(queues->memory, place, &accessor);
	bfj_forget_place(queues->memory, place);
}

void bfj_expose_tags(struct queues *queues, const struct srq *srq)
{
	for (struct list_entry *each = srq->tags->buffers; each; each = each->earlier)
		if (!each->done)
			expose_buffer(queues, each);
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
	bfj_set_owed(queues, srq->cq, &buffer->owed, (struct owed){ .possible = 2 }, MAYBE);
	return buffer;
}

void bfj_post_list_operation(struct queues *queues, struct srq *srq, uint32_t syncs, bool whole)
{
	enum bf_op op = queues->base->call.op;
	struct tag_list *list = srq->tags;
	struct list_entry *buffer = NULL, *operation;
	bool is_owed = !srq->cq->object.tainted;

	list->posted += syncs + whole;
	if (!whole)
		return;
	if (op == BF_OP_ADD_TAG)
		buffer = add_buffer(queues, srq);
	else if (op == BF_OP_REMOVE_TAG)
		buffer = bfj_map_get(&queues->list_entries, ARGUMENT(queues, TAG_ID));
	if (!ARGUMENT(queues, SIGNALED)) {
		list->has_lost_track |= op == BF_OP_REMOVE_TAG;
		return;
	}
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
	entry->done = true;
	bfj_set_owed(queues, entry->srq->cq, &entry->owed, (struct owed){ 0 }, NEVER);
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
	if (!buffer)
		return;
	if (operation->opcode == IBV_WC_TM_DEL && succeeded)
		end_entry(queues, buffer);
	list->held -= !--buffer->operations && buffer->done;
}

void bfj_advance_tag(struct queues *queues, struct list_entry *buffer, bool ends)
{
	expose_buffer(queues, buffer);
	buffer->matched = true;
	if (!ends || buffer->done)
		return;
	end_entry(queues, buffer);
	buffer->srq->tags->held -= !buffer->operations;
}

/* No page says what becomes of the completions that it leaves in its CQ. */
void bfj_destroy_tags(struct queues *queues, struct srq *srq)
{
	bool leaves_some = srq->tags->first || srq->queue.arrivals;

	for (struct list_entry *each = srq->tags->first; each; each = each->next)
		end_entry(queues, each);
	for (struct list_entry *each = srq->tags->buffers; each; each = each->earlier)
		end_entry(queues, each);
	if (leaves_some)
		bfj_taint(queues, &srq->cq->object);
}
