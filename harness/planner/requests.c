/* What a request holds while it is outstanding: a slot of its queue, its AH and its destination. */
#include "harness/planner/requests.h"

#include "harness/planner/context.h"

/* High bits are set so that a wr_id which is cut short on its way shows. */
#define FIRST_WR_ID 0xbf00000001ULL

static const enum bf_field completion_fields[] = {
	BF_F_STATUS,	 BF_F_OPCODE, BF_F_BYTE_LEN,   BF_F_WC_FLAGS,
	BF_F_VENDOR_ERR, BF_F_IMM,    BF_F_INVALIDATE,
};

static_assert(BF_COUNT(completion_fields) == BF_COUNT(((struct request *)0)->completion),
	      "a request has room for each field of its completion");

uint64_t plan_wr_id(const struct bf_planner *p, const struct request *request)
{
	return FIRST_WR_ID + (request - p->requests.table);
}

static void keep_completion(struct request *request, const struct bf_record *completion)
{
	request->completions++;
	request->readable = 0;
	for (size_t i = 0; i < BF_COUNT(completion_fields); i++) {
		request->readable |= bf_has(completion, completion_fields[i]) << i;
		request->completion[i] = bf_get(completion, completion_fields[i]);
	}
}

bool plan_request_field(const struct request *request, enum bf_field field, uint64_t *value)
{
	for (size_t i = 0; i < BF_COUNT(completion_fields); i++) {
		if (completion_fields[i] == field) {
			*value = request->completion[i];
			return request->readable & BF_BIT(i);
		}
	}
	if (field == BF_F_RESULT)
		*value = request->result;
	else if (field == BF_F_COUNT)
		*value = !request->result;
	else
		*value = request->completions;
	return true;
}

static struct queue_usage *usage_of(const struct request *request)
{
	if (request->queue->kind != BF_KIND_QP)
		return NULL;
	return request->is_receive ? &request->queue->qp.receives : &request->queue->qp.sends;
}

void plan_accept_request(struct request *request)
{
	struct queue_usage *usage = usage_of(request);

	request->result = 0;
	if (usage)
		request->position = ++usage->posted;
	if (request->ah)
		request->ah->in_use++;
	if (request->destination)
		request->destination->in_use++;
}

void plan_note_completion(struct bf_planner *p, const struct bf_record *completion)
{
	uint64_t index = GET(completion, WR_ID) - FIRST_WR_ID;
	struct request *request = index < p->requests.count ? &p->requests.table[index] : NULL;
	struct queue_usage *usage;

	if (!request)
		return;
	keep_completion(request, completion);
	if (request->result || request->completions > 1)
		return;
	usage = usage_of(request);
	/* A send's completion stands for those before it, but on EFA, which keeps no order. */
	if (usage && (request->is_receive || FEATURE(p, EFA)))
		usage->retired += (int32_t)(request->position - usage->discarded) > 0;
	else if (usage && (int32_t)(request->position - usage->retired) > 0)
		usage->retired = request->position;
	if (request->ah)
		request->ah->in_use--;
	if (request->destination)
		request->destination->in_use--;
	/* ibv_bind_mw(3) leaves it to the caller to put the key back after a failed bind. */
	if (request->window && request->window->alive && GET(completion, STATUS) &&
	    request->window->region.rkey == ibv_inc_rkey(request->rkey_before))
		request->window->region.rkey = request->rkey_before;
}
