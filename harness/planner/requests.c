/* What a request holds while it is outstanding: a slot of its queue, its AH and its destination. */
#include "harness/planner/requests.h"

#include "harness/planner/context.h"

#define FIRST_WR_ID (BF_WR_ID_BASE + 1)

uint64_t plan_wr_id(const struct bf_planner *p, const struct request *request)
{
	return FIRST_WR_ID + (request - p->requests.table);
}

struct request *plan_named_request(struct bf_planner *p, const struct bf_record *call)
{
	return &p->requests.table[GET(call, WR_ID) - FIRST_WR_ID];
}

bool plan_request_field(const struct request *request, enum bf_field field, uint64_t *value)
{
	if (field == BF_F_RESULT)
		*value = request->result;
	else if (field == BF_F_COUNT)
		*value = !request->result;
	else if (field == BF_F_COMPLETIONS)
		*value = request->completions;
	else
		return request->completion &&
		       bf_packed_get(request->completion,
				     field == BF_F_SRC_QP ? BF_F_REMOTE_QPN : field, value);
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
	request->completions++;
	request->is_listed &=
		!GET(completion, STATUS) && !(GET(completion, WC_FLAGS) & IBV_WC_TM_DATA_VALID);
	if (p->requests.keeps_completions)
		request->completion = plan_keep(p, completion);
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
