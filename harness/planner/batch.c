/* Gathers requests, chooses the API that can carry them, and posts them in one call. */
#include <errno.h>

#include "harness/planner/builders.h"
#include "harness/planner/context.h"
#include "harness/planner/preconditions.h"
#include "harness/planner/wait.h"

static void open_batch(struct bf_planner *p, const struct bf_record *call)
{
	struct batch *batch = &p->batch;

	batch->target = OBJECT(p, call, TARGET);
	batch->api = GET(call, API);
	batch->finish = GET(call, FINISH);
	batch->receives = batch->target->kind == BF_KIND_SRQ;
	batch->count = 0;
}

int plan_open_batch(struct bf_planner *p, struct bf_record *call)
{
	open_batch(p, call);
	p->batch.statement = p->run.statement;
	bf_record_init(&p->calls.reply, BF_RECORD_RETURN, BF_OP_BATCH);
	return 0;
}

/* For a request to the send queue. */
static enum bf_api plainest_api(struct bf_planner *p, const struct bf_record *request)
{
	const struct qp *qp = &p->batch.target->qp;
	uint64_t op = GET(request, OP);

	if (request->op == BF_OP_POST_BIND &&
	    OBJECT(p, request, MW)->region.mw_type == IBV_MW_TYPE_1)
		return BF_API_BIND_MW;
	if (qp->type == BF_QP_DC || (request->op != BF_OP_POST && request->op != BF_OP_POST_BIND))
		return BF_API_WR;
	if (qp->type == BF_QP_SRD && op != IBV_WR_SEND && op != IBV_WR_SEND_WITH_IMM &&
	    (qp->ops & plan_builder_needed(request)))
		return BF_API_WR;
	return BF_API_POST_SEND;
}

static void undo_change(const struct pending *pending)
{
	if (pending->changed)
		pending->changed->region = *pending->before;
}

int plan_add_to_batch(struct bf_planner *p, struct pending *pending,
		      const struct bf_record *request)
{
	void *memory = plan_scratch(p, bf_packed_size(request), 1);
	struct batch *batch = &p->batch;

	if (!memory) {
		undo_change(pending);
		return SKIPPED;
	}
	if (!batch->statement)
		open_batch(p, request);
	batch->receives = request->op == BF_OP_POST_RECV;
	batch->requests = bf_reserve(batch->requests, &batch->capacity, batch->count + 1,
				     sizeof(*batch->requests));
	batch->packed = bf_reserve(batch->packed, &batch->packed_capacity, batch->count + 1,
				   sizeof(*batch->packed));
	bf_request_pack(request, memory, &batch->packed[batch->count]);
	if (!batch->receives)
		pending->plainest_api = plainest_api(p, request);
	batch->requests[batch->count++] = *pending;
	return batch->statement ? 0 : plan_post_batch(p);
}

static void choose_api(struct bf_planner *p)
{
	struct batch *batch = &p->batch;

	if (batch->receives) {
		batch->api = BF_API_POST_SEND;
	} else if (batch->api == BF_API_AUTO && batch->target->qp.devx) {
		batch->api = BF_API_RAW;
	} else if (batch->api == BF_API_AUTO) {
		batch->api = batch->finish == BF_FINISH_ABORT ? BF_API_WR : BF_API_POST_SEND;
		for (size_t i = 0; i < batch->count && batch->api == BF_API_POST_SEND; i++)
			batch->api = batch->requests[i].plainest_api;
	}
	if (batch->api != BF_API_WR && (batch->api != BF_API_RAW || batch->target->qp.devx))
		batch->finish = BF_FINISH_COMPLETE;
}

/* Leaves the last of the sends unpacked in `request`. */
static const char *find_obstacle(struct bf_planner *p, struct bf_record *request)
{
	const char *obstacle = NULL;

	for (size_t i = 0; i < p->batch.count && !obstacle && !p->batch.receives; i++) {
		bf_request_unpack(&p->batch.packed[i], request);
		obstacle = plan_api_obstacle(p, request);
	}
	return obstacle ?: plan_batch_obstacle(p);
}

void plan_record_requests(struct bf_planner *p, struct bf_record *request)
{
	const struct bf_statement *statement = p->run.statement;

	for (size_t i = 0; i < p->batch.count; i++) {
		if (p->batch.count > 1 || p->batch.receives)
			bf_request_unpack(&p->batch.packed[i], request);
		if (!p->batch.receives)
			SET(request, API, p->batch.api);
		if (p->batch.api != BF_API_RAW && HAS(request, WQE_FIELD))
			SET(request, WQE_FIELD, BF_WQE_NONE);
		p->run.statement = p->batch.requests[i].statement;
		plan_record(p, request);
	}
	p->run.statement = statement;
}

/* The first `accepted` requests went in, and the others end with `result`. */
static void conclude_requests(struct bf_planner *p, size_t accepted, int result)
{
	struct batch *batch = &p->batch;

	for (size_t i = batch->count; i-- > accepted;) {
		const struct pending *pending = &batch->requests[i];
		bf_name_id name = pending->statement->results[0];

		undo_change(pending);
		pending->request->result = result;
		if (result == SKIPPED && name != BF_NO_NAME)
			p->names.bindings[name].skipped =
				p->run.repaired_parts ? plan_left_out : p->run.skip_reason;
		if (p->run.tries_again && name != BF_NO_NAME)
			p->names.bindings[name].request = pending->request->previous;
	}
	for (size_t i = 0; i < accepted; i++)
		plan_accept_request(batch->requests[i].request);
	batch->statement = NULL;
	batch->count = 0;
}

static bool enter_batch(struct bf_planner *p, struct bf_record *call)
{
	struct bf_record request;

	bf_record_init(&request, BF_RECORD_REQUEST, BF_OP_POST);
	if (plan_skip(p, find_obstacle(p, &request)))
		return false;
	plan_record_requests(p, &request);
	bf_record_init(call, BF_RECORD_CALL, BF_OP_BATCH);
	SET(call, TARGET, p->batch.target->id);
	SET(call, API, p->batch.api);
	SET(call, FINISH, p->batch.finish);
	SET(call, COUNT, p->batch.count);
	return plan_enter(p, call);
}

int plan_post_batch(struct bf_planner *p)
{
	struct bf_record call;
	size_t count = p->batch.count;
	size_t bad_wr;
	int result;

	choose_api(p);
	if (p->threads.current)
		plan_await_other_posts(p);
	if (!enter_batch(p, &call)) {
		conclude_requests(p, 0, SKIPPED);
		return SKIPPED;
	}
	result = plan_submit(p, &call, p->batch.packed);
	plan_record(p, &p->calls.reply);
	bad_wr = GET(&p->calls.reply, BAD_WR);
	if (result)
		conclude_requests(p, bad_wr < count ? bad_wr : 0, result);
	else
		conclude_requests(p, p->batch.finish == BF_FINISH_ABORT ? 0 : count, ECANCELED);
	p->run.settled = false;
	if (p->run.eager)
		plan_run_device(p, false);
	return result;
}
