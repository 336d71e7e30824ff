/* The layer's state, and how far the damage of a violation spreads. */
#include "harness/judge/queues/queues.h"

#include <stdlib.h>

#include "harness/judge/queues/qp.h"

void bfj_queues_reset(struct queues *queues)
{
	bfj_map_empty(&queues->by_wr_id);
	bfj_map_empty(&queues->by_number);
	bfj_map_empty(&queues->list_entries);
	queues->receiving.count = 0;
	CLEAR_FROM(queues, cqs);
}

void bfj_queues_free(struct queues *queues)
{
	bfj_map_free(&queues->by_wr_id);
	bfj_map_free(&queues->by_number);
	bfj_map_free(&queues->list_entries);
	free(queues->receiving.items);
}

static void taint_qp(struct queues *queues, struct qp *qp)
{
	if (!qp || qp->object.tainted)
		return;
	qp->object.tainted = true;
	if (!qp->object.alive)
		return;
	bfj_mark_undefined(queues, qp);
	bfj_waive_events(queues->objects, &qp->object, UINT32_MAX);
	if (qp->srq)
		qp->srq->object.tainted = true;
	if (qp->rq.queue)
		bfj_mark_queue_undefined(queues, qp->rq.queue);
	bfj_mark_queue_undefined(queues, &qp->rq.unsolicited);
	for (struct request *request = qp->sq.posted.first; request;
	     request = request->entry.next) {
		bfj_update_owed_send(queues, request);
		if (request->arrival.pending)
			bfj_mark_queue_undefined(queues, request->arrival.queue);
	}
	bfj_update_owed_flushes(queues, qp);
}

static void taint_cq(struct queues *queues, struct cq *cq)
{
	bfj_clear_overrun(queues, cq);
	if (cq->object.tainted)
		return;
	cq->object.tainted = true;
	for (struct qp *qp = queues->qps; qp; qp = qp->next)
		if (qp->send_cq == cq || qp->receive_cq == cq || qp->type == BF_QP_XRC_RECV)
			bfj_taint(queues, &qp->object);
	bfj_waive_notification(queues, cq);
}

void bfj_taint(struct queues *queues, struct object *object)
{
	struct qp *qp = (struct qp *)object;

	queues->may_stray |= object->kind != BF_KIND_CQ || !object->tainted;
	if (object->kind == BF_KIND_CQ) {
		taint_cq(queues, (struct cq *)object);
	} else if (object->kind == BF_KIND_SRQ) {
		object->tainted = true;
		bfj_mark_queue_undefined(queues, &((struct srq *)object)->queue);
	} else {
		taint_qp(queues, qp);
		taint_qp(queues, qp->state.sent_to);
		taint_qp(queues, qp->state.heard_from);
	}
}
