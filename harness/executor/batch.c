/* Gathers requests, posts them in one call, and follows what becomes of each. */
#include "harness/executor/internal.h"

#include "harness/executor/devx.h"

static void open_batch(struct bf_executor *x, const struct bf_record *call)
{
	struct batch *batch = &x->batch;

	batch->target = OBJECT(x, call, TARGET);
	batch->api = GET(call, API);
	batch->finish = GET(call, FINISH);
	batch->receives = batch->target->kind == BF_KIND_SRQ;
	batch->count = 0;
}

int exec_open_batch(struct bf_executor *x, struct bf_record *call)
{
	open_batch(x, call);
	x->batch.statement = x->run.statement;
	bf_record_init(&x->reply, BF_RECORD_RETURN, BF_OP_BATCH);
	return 0;
}

/* A record is too large to keep for each request of a long batch. */
static int pack(struct bf_executor *x, struct pending *pending, const struct bf_record *request)
{
	size_t count = 0;

	for (size_t word = 0; word < BF_FIELD_WORDS; word++)
		count += __builtin_popcountll(request->present[word]);
	pending->facts = exec_scratch(x, count, sizeof(*pending->facts));
	pending->sges = exec_scratch(x, request->sge_count, sizeof(*pending->sges));
	if (!pending->facts || !pending->sges)
		return SKIPPED;
	for (size_t word = 0; word < BF_FIELD_WORDS; word++) {
		for (uint64_t bits = request->present[word]; bits; bits &= bits - 1) {
			enum bf_field field = word * 64 + __builtin_ctzll(bits);

			pending->facts[pending->fact_count++] =
				(struct fact){ field, request->values[field] };
		}
	}
	for (size_t i = 0; i < request->sge_count; i++)
		pending->sges[pending->sge_count++] = request->sges[i];
	return 0;
}

void exec_unpack(const struct pending *pending, struct bf_record *request)
{
	bf_record_init(request, BF_RECORD_REQUEST, pending->statement->op);
	for (size_t i = 0; i < pending->fact_count; i++)
		bf_set(request, pending->facts[i].field, pending->facts[i].value);
	request->sges = pending->sges;
	request->sge_count = pending->sge_count;
}

int exec_add_to_batch(struct bf_executor *x, struct pending *pending,
		      const struct bf_record *request)
{
	struct batch *batch = &x->batch;

	if (pack(x, pending, request)) {
		exec_withdraw(pending);
		return SKIPPED;
	}
	if (!batch->statement)
		open_batch(x, request);
	batch->receives = request->op == BF_OP_POST_RECV;
	batch->requests = bf_reserve(batch->requests, &batch->capacity, batch->count + 1,
				     sizeof(*batch->requests));
	batch->requests[batch->count++] = *pending;
	return batch->statement ? 0 : exec_post_batch(x);
}

static enum bf_api plainest_api(struct bf_executor *x, const struct bf_record *request)
{
	const struct qp *qp = &x->batch.target->qp;
	uint64_t op = GET(request, OP);

	if (request->op == BF_OP_POST_BIND &&
	    ((struct ibv_mw *)OBJECT(x, request, MW)->handle)->type == IBV_MW_TYPE_1)
		return BF_API_BIND_MW;
	if (qp->type == BF_QP_DC || (request->op != BF_OP_POST && request->op != BF_OP_POST_BIND))
		return BF_API_WR;
	if (qp->type == BF_QP_SRD && op != IBV_WR_SEND && op != IBV_WR_SEND_WITH_IMM &&
	    (qp->ops & exec_builder_of(op)))
		return BF_API_WR;
	return BF_API_POST_SEND;
}

static void choose_api(struct bf_executor *x)
{
	struct batch *batch = &x->batch;
	struct bf_record request;

	if (batch->receives) {
		batch->api = BF_API_POST_SEND;
	} else if (batch->api == BF_API_AUTO && batch->target->qp.devx) {
		batch->api = BF_API_RAW;
	} else if (batch->api == BF_API_AUTO) {
		batch->api = batch->finish == BF_FINISH_ABORT ? BF_API_WR : BF_API_POST_SEND;
		for (size_t i = 0; i < batch->count && batch->api == BF_API_POST_SEND; i++) {
			exec_unpack(&batch->requests[i], &request);
			batch->api = plainest_api(x, &request);
		}
	}
	if (batch->api != BF_API_WR && (batch->api != BF_API_RAW || batch->target->qp.devx))
		batch->finish = BF_FINISH_COMPLETE;
}

static const char *find_obstacle(struct bf_executor *x)
{
	const char *obstacle = NULL;
	struct bf_record request;

	for (size_t i = 0; i < x->batch.count && !obstacle && !x->batch.receives; i++) {
		exec_unpack(&x->batch.requests[i], &request);
		obstacle = exec_api_obstacle(x, &request);
	}
	return obstacle ? obstacle : exec_batch_obstacle(x);
}

static void record_requests(struct bf_executor *x)
{
	const struct bf_statement *statement = x->run.statement;
	struct bf_record request;

	for (size_t i = 0; i < x->batch.count; i++) {
		exec_unpack(&x->batch.requests[i], &request);
		if (!x->batch.receives)
			SET(&request, API, x->batch.api);
		if (x->batch.api != BF_API_RAW && HAS(&request, WQE_FIELD))
			SET(&request, WQE_FIELD, BF_WQE_NONE);
		x->run.statement = x->batch.requests[i].statement;
		exec_record(x, &request);
	}
	x->run.statement = statement;
}

static int call_library(struct bf_executor *x, uint32_t *bad_wr)
{
	const struct batch *batch = &x->batch;

	if (batch->target->kind == BF_KIND_QP && batch->target->qp.devx)
		return exec_devx_post(x);
	if (batch->receives)
		return exec_post_receives(x, bad_wr);
	if (batch->api == BF_API_POST_SEND)
		return exec_post_sends(x, bad_wr);
	return batch->api == BF_API_BIND_MW ? exec_post_bind_mw(x) : exec_post_with_builders(x);
}

static struct fill *fill_of(const struct request *request)
{
	if (request->queue->kind != BF_KIND_QP)
		return NULL;
	return request->is_receive ? &request->queue->qp.receives : &request->queue->qp.sends;
}

static void accept_request(struct request *request)
{
	struct fill *fill = fill_of(request);

	request->result = 0;
	if (fill)
		request->position = ++fill->posted;
	if (request->ah)
		request->ah->in_use++;
	if (request->destination)
		request->destination->in_use++;
	if (request->window)
		((struct ibv_mw *)request->window->handle)->rkey = request->window->region.rkey;
}

/* The first `accepted` requests went in, and the others end with `result`. */
static void conclude_requests(struct bf_executor *x, size_t accepted, int result)
{
	struct batch *batch = &x->batch;

	for (size_t i = batch->count; i-- > accepted;) {
		const struct pending *pending = &batch->requests[i];
		bf_name_id name = pending->statement->results[0];

		exec_withdraw(pending);
		pending->request->result = result;
		if (result == SKIPPED && name != BF_NO_NAME)
			x->bindings[name].skipped =
				x->run.repaired_parts ? exec_left_out : x->run.skip_reason;
		if (x->run.tries_again && name != BF_NO_NAME)
			x->bindings[name].request = pending->request->previous;
	}
	for (size_t i = 0; i < accepted; i++)
		accept_request(batch->requests[i].request);
	batch->statement = NULL;
	batch->count = 0;
}

static bool enter_batch(struct bf_executor *x)
{
	const char *obstacle = find_obstacle(x);
	struct bf_record call;

	if (obstacle) {
		exec_skip(x, obstacle);
		return false;
	}
	record_requests(x);
	bf_record_init(&call, BF_RECORD_CALL, BF_OP_BATCH);
	SET(&call, TARGET, x->batch.target->id);
	SET(&call, API, x->batch.api);
	SET(&call, FINISH, x->batch.finish);
	SET(&call, COUNT, x->batch.count);
	return exec_enter(x, &call);
}

int exec_post_batch(struct bf_executor *x)
{
	uint32_t bad_wr = BF_BAD_WR_UNSET;
	size_t count = x->batch.count;
	int result;

	choose_api(x);
	if (!enter_batch(x)) {
		conclude_requests(x, 0, SKIPPED);
		return SKIPPED;
	}
	result = exec_leave(x, call_library(x, &bad_wr));
	if (result)
		SET(&x->reply, BAD_WR, bad_wr);
	exec_reply(x);
	if (result)
		conclude_requests(x, bad_wr < count ? bad_wr : 0, result);
	else
		conclude_requests(x, x->batch.finish == BF_FINISH_ABORT ? 0 : count, ECANCELED);
	x->run.settled = false;
	if (x->run.eager)
		exec_run_device(x, false);
	return result;
}

void exec_note_completion(struct bf_executor *x, const struct bf_record *completion)
{
	struct request *request = exec_find_request(x, GET(completion, WR_ID));
	struct fill *fill;

	if (!request)
		return;
	exec_keep_completion(request, completion);
	if (request->result || request->completions > 1)
		return;
	fill = fill_of(request);
	/* A send's completion stands for those before it. A receive's frees one slot. */
	if (fill && (int32_t)(request->position - fill->retired) > 0)
		fill->retired = request->is_receive ? fill->retired + 1 : request->position;
	if (request->ah)
		request->ah->in_use--;
	if (request->destination)
		request->destination->in_use--;
	/* ibv_bind_mw(3) leaves it to the caller to put the key back after a failed bind. */
	if (request->window && request->window->alive && GET(completion, STATUS) &&
	    request->window->region.rkey == ibv_inc_rkey(request->rkey_before)) {
		request->window->region.rkey = request->rkey_before;
		((struct ibv_mw *)request->window->handle)->rkey = request->rkey_before;
	}
}
