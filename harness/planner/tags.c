/* Tag matching: the operations on an SRQ's list, and the headers of the messages to it. */
#include <infiniband/tm_types.h>

#include "harness/planner/context.h"
#include "harness/planner/preconditions.h"
#include "harness/planner/resources.h"

#define DEFAULT_RENDEZVOUS 64
#define LONGEST_FRESH (1 << 20)

static struct request *new_request(struct bf_planner *p, struct object *srq)
{
	struct request *request = &p->requests.table[p->requests.count++];

	*request = (struct request){
		.queue = srq, .result = SKIPPED, .is_receive = true, .signalled = true
	};
	return request;
}

/* `named` is what the statement's name stands for. */
static int post_operation(struct bf_planner *p, struct bf_record *call, struct request *named)
{
	struct request *operation =
		call->op == BF_OP_ADD_TAG ? new_request(p, named->queue) : named;
	bf_name_id name = p->run.statement->results[0];
	int result;

	/* libmlx5 takes the CQ's lock to look again at a list's queue that seems full. */
	if (plan_is_locked(OBJECT(p, call, TARGET)->srq.cq))
		return plan_skip(p, DEADLOCK);
	SET(call, WR_ID, plan_wr_id(p, operation));
	result = plan_call(p, call);
	named->result = operation->result = result;
	named->tag_handle = GET(&p->calls.reply, TAG_HANDLE);
	if (name != BF_NO_NAME && result != SKIPPED) {
		struct binding *binding = plan_bind_result(p, name, 0);

		named->previous = binding->request;
		binding->request = named;
	}
	return result;
}

static int provide_buffer(struct bf_planner *p, struct bf_record *call, const struct object *srq)
{
	struct span span = { .length = GET(call, LEN) };
	struct bf_sge buffer = call->sge_count ? call->sges[0] : (struct bf_sge){ 0 };

	if (call->sge_count > 1)
		return plan_skip(p, "a tagged buffer is one SGE");
	if (!call->sge_count && span.length > LONGEST_FRESH)
		return plan_skip(p, "the executor has no fresh tagged buffer of this size");
	if (!call->sge_count && span.length) {
		if (plan_fresh_bytes(p, srq->pd, NULL, &span))
			return SKIPPED;
		buffer = (struct bf_sge){ span.address, span.length, span.region->region.lkey };
	}
	if (buffer.length && !plan_is_mapped(p, buffer.address, BF_MIN(buffer.length, 64U)))
		return plan_skip(
			p, "scatter-to-CQE would make the library write to an unmapped address");
	if (plan_skip(p, plan_reach_obstacle(p, buffer.address, buffer.length)))
		return SKIPPED;
	SET(call, SGES, call->sge_count || buffer.length);
	SET(call, ADDRESS, buffer.address);
	SET(call, LEN, buffer.length);
	SET(call, LKEY, buffer.key);
	call->sge_count = 0;
	return 0;
}

int plan_add_tag(struct bf_planner *p, struct bf_record *call)
{
	struct object *srq = OBJECT(p, call, TARGET);
	struct request *buffer;
	int result;

	if (provide_buffer(p, call, srq))
		return SKIPPED;
	buffer = new_request(p, srq);
	SET(call, TAG_ID, plan_wr_id(p, buffer));
	result = post_operation(p, call, buffer);
	buffer->is_listed = !result;
	return result;
}

int plan_remove_tag(struct bf_planner *p, struct bf_record *call)
{
	struct request *buffer = plan_named_request(p, call);
	int result;

	/* Its handle may be another tag's by then. */
	if (!buffer->is_listed)
		return plan_skip(p,
				 "the request is no tagged buffer that may still be in its list");
	if (!buffer->queue->alive)
		return plan_skip(p, "an object has been destroyed");
	SET(call, TARGET, buffer->queue->id);
	SET(call, TAG_ID, plan_wr_id(p, buffer));
	SET(call, TAG_HANDLE, buffer->tag_handle);
	result = post_operation(p, call, new_request(p, buffer->queue));
	buffer->is_listed = result;
	return result;
}

int plan_sync_tags(struct bf_planner *p, struct bf_record *call)
{
	return post_operation(p, call, new_request(p, OBJECT(p, call, TARGET)));
}

static int write_words(struct bf_planner *p, uint64_t address, const uint64_t *words, size_t count)
{
	struct bf_record fill;

	bf_record_init(&fill, BF_RECORD_CALL, BF_OP_FILL);
	SET(&fill, LEN, sizeof(*words));
	for (size_t i = 0; i < count; i++) {
		SET(&fill, BYTES, address + i * sizeof(*words));
		SET(&fill, NUMBER, words[i]);
		if (plan_fill(p, &fill))
			return SKIPPED;
	}
	return 0;
}

static int offer_bytes(struct bf_planner *p, struct bf_record *call, const struct object *qp)
{
	struct span span = { 0 };

	SET_DEFAULT(call, RENDEZVOUS, DEFAULT_RENDEZVOUS);
	if (HAS(call, FROM))
		return 0;
	span.length = BF_MIN(GET(call, RENDEZVOUS), LONGEST_FRESH);
	if (plan_fresh_bytes(p, qp->pd, NULL, &span))
		return SKIPPED;
	SET(call, FROM, span.address);
	SET(call, LKEY, span.region->region.rkey);
	return 0;
}

int plan_write_tag_header(struct bf_planner *p, struct bf_record *call, const struct object *qp)
{
	const struct object *mr = call->sge_count ? p->names.operands.regions[0] : NULL;
	size_t size = sizeof(struct ibv_tmh);
	uint64_t words[4];

	if (HAS(call, TAG))
		SET_DEFAULT(call, TMH, IBV_TMH_EAGER);
	if (GET(call, TMH) != IBV_TMH_RNDV) {
		UNSET(call, FROM);
		UNSET(call, RENDEZVOUS);
	}
	if (!HAS(call, TMH))
		return 0;
	if (GET(call, TMH) == IBV_TMH_RNDV)
		size += sizeof(struct ibv_rvh);
	if (!mr || mr->kind != BF_KIND_MR || call->sges[0].length < size ||
	    mr->region.base != mr->region.memory)
		return plan_skip(p, "the first SGE has no room for the header in ordinary memory");
	if (GET(call, TMH) == IBV_TMH_RNDV && offer_bytes(p, call, qp))
		return SKIPPED;
	SET_DEFAULT(call, TAG, 1);
	/* A struct ibv_tmh and a struct ibv_rvh, as numbers whose high bytes go first. */
	words[0] = GET(call, TMH) << 56 | GET(call, APP_CTX);
	words[1] = GET(call, TAG);
	words[2] = GET(call, FROM);
	words[3] = GET(call, LKEY) << 32 | GET(call, RENDEZVOUS);
	return write_words(p, call->sges[0].address, words, size / sizeof(*words));
}
