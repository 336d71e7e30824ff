/* Takes sends in, runs them, and runs them again when things change. */
#include "harness/judge/transport/transport.h"

#include <stdlib.h>

#include "harness/judge/transport/attempt.h"

/* Beyond this the judge gives up, so that its time stays linear in the program's size. */
#define RERUNS_PER_REQUEST 32
#define FREE_RERUNS 20000

void bfj_transport_reset(struct transport *transport)
{
	CLEAR_FROM(transport, reruns);
}

void bfj_transport_free(struct transport *transport)
{
	free(transport->local.extents);
	free(transport->remote.extents);
}

struct request *bfj_new_request(struct transport *transport, const struct bf_record *record)
{
	struct operation *operation = bfj_arena_zeroed(&transport->base->arena, sizeof(*operation));
	struct request *request = &operation->request;

	if (!bfj_read_request(transport->queues, request, record))
		return NULL;
	operation->region = request->region;
	/* The library is free to notice what is wrong with a bind. */
	if (request->action == ACTION_BIND)
		operation->key_fault = bfj_bind_fault(transport, request, NULL);
	return request;
}

void bfj_submit(struct transport *transport, struct request *request)
{
	struct qp *qp = request->qp;

	if (!qp->stream.unconfirmed)
		endpoint_of(qp)->may_overtake = endpoint_of(qp)->fails_late = false;
	bfj_enqueue(transport->queues, request);
	if (request->progress.waited)
		endpoint_of(qp)->may_overtake |= !needs_peer(request) && !qp->state.stopped_by &&
						 qp->state.possible != STATE(SQD);
}

static void run_again(struct transport *transport, struct qp *qp)
{
	bfj_rewind_sends(qp);
	for (struct progress *each = qp->stream.unconfirmed; each != qp->stream.queued;
	     each = each->successor) {
		transport->reruns++;
		bfj_attempt(transport, request_of(each));
	}
}

static void run_queued(struct transport *transport, struct qp *qp)
{
	for (bool waited = false; qp->stream.queued; bfj_dequeue(&qp->stream)) {
		waited |= qp->stream.queued->waited;
		if (waited)
			bfj_note_wait(qp->stream.queued);
		if (!bfj_attempt(transport, request_of(qp->stream.queued)))
			return;
	}
	endpoint_of(qp)->may_overtake = false;
}

void bfj_advance(struct transport *transport)
{
	uint64_t allowed = FREE_RERUNS + (uint64_t)RERUNS_PER_REQUEST * transport->queues->requests;
	struct stream *stream;
	bool dirty;

	while ((stream = bfj_next_stream(transport->objects, &dirty))) {
		struct qp *qp = CONTAINER_OF(stream, struct qp, stream);

		if (transport->reruns + transport->objects->visits > allowed)
			bfj_give_up(transport->base, "too many requests race with changes");
		if (transport->base->gave_up)
			continue;
		if (dirty)
			run_again(transport, qp);
		run_queued(transport, qp);
	}
}

void bfj_reset_qp(struct transport *transport, struct qp *qp)
{
	bfj_feature(transport->base, FEATURE_DISCARD, qp->state.possible,
		    bfj_magnitude(qp->sq.posted.count),
		    bfj_magnitude(qp->rq.own.posted.count) << 1 | !!qp->rq.arrivals);
	if (qp->state.possible != STATE(RESET)) {
		/* Whatever is in flight may have got this far, or not. */
		bfj_force_error(transport->queues, qp);
		bfj_advance(transport);
	}
	/* The report of a signature error goes with the QP's completions. */
	transport->signatures_doubtful |=
		transport->has_signatures && !transport->base->tearing_down;
	endpoint_of(qp)->send_session = endpoint_of(qp)->receive_session = 0;
	bfj_clear_qp(transport->queues, qp);
}
