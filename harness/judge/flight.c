/* Send requests from their post to their completion, and running them again when things change. */
#include "harness/judge/parts.h"

/* Beyond this the judge gives up, so that its time stays linear in the program's size. */
#define RERUNS_PER_REQUEST 32
#define FREE_RERUNS 20000

void bfj_list_append(struct list *list, struct request *request)
{
	request->previous = list->last;
	request->next = NULL;
	*(list->last ? &list->last->next : &list->first) = request;
	list->last = request;
	list->count++;
}

void bfj_list_remove(struct list *list, struct request *request)
{
	*(request->previous ? &request->previous->next : &list->first) = request->next;
	*(request->next ? &request->next->previous : &list->last) = request->previous;
	list->count--;
}

void bfj_mark_inexact(struct bf_judge *judge, struct request *request)
{
	judge->run.inexact_requests += !request->inexact;
	request->inexact = true;
}

bool bfj_in_use(const struct bf_judge *judge, const struct usage *usage)
{
	return usage->last && usage->epoch == judge->run.epoch &&
	       (usage->shared || !usage->last->confirmed);
}

void bfj_note_usage(struct bf_judge *judge, struct usage *usage, struct request *request)
{
	if (!request)
		return;
	if (!bfj_in_use(judge, usage)) {
		*usage = (struct usage){ request, judge->run.epoch, false };
		return;
	}
	usage->shared |= usage->last->qp != request->qp;
	if (request->position >= usage->last->position)
		usage->last = request;
}

static void rouse(struct bf_judge *judge, struct qp *qp, bool dirty)
{
	if (!qp->unconfirmed)
		return;
	qp->dirty |= dirty;
	if (!qp->awake)
		APPEND(judge->busy) = qp;
	qp->awake = true;
	judge->run.dirty = true;
}

static void rouse_users(struct bf_judge *judge, const struct usage *usage, bool dirty)
{
	if (!bfj_in_use(judge, usage))
		return;
	if (!usage->shared) {
		rouse(judge, usage->last->qp, dirty);
		return;
	}
	for (struct qp *qp = judge->run.qps; qp; qp = qp->next) {
		judge->run.reruns++;
		if (dirty || qp->queued)
			rouse(judge, qp, dirty);
	}
}

void bfj_disturb_qp(struct bf_judge *judge, struct qp *qp)
{
	rouse(judge, qp, true);
}

void bfj_disturb(struct bf_judge *judge, const struct usage *usage)
{
	rouse_users(judge, usage, true);
}

void bfj_wake(struct bf_judge *judge, const struct usage *usage)
{
	rouse_users(judge, usage, false);
}

void bfj_enqueue(struct bf_judge *judge, struct request *request)
{
	struct qp *qp = request->qp;

	request->position = qp->total_sends++;
	bfj_list_append(&qp->sends, request);
	qp->extra_slots += request->extra_slots;
	if (qp->last_send)
		qp->last_send->successor = request;
	request->predecessor = qp->last_send;
	qp->last_send = request;
	if (!qp->unconfirmed) {
		qp->unconfirmed = request;
		qp->halted = qp->halted_base = odds_in(qp->states, ERROR_STATES);
		qp->may_stall = qp->impatient = qp->overshoots = false;
	}
	if (!qp->undecoded)
		qp->undecoded = request;
	if (qp->queued && qp->queued->waited) {
		request->waited = true;
		qp->impatient |= !needs_peer(request) && !qp->brake && qp->states != STATE(SQD);
	}
	if (!qp->queued)
		qp->queued = request;
	judge->run.unconfirmed++;
	judge->run.unlanded++;
	rouse(judge, qp, false);
}

static void run_again(struct bf_judge *judge, struct qp *qp)
{
	qp->dirty = false;
	qp->halted = qp->halted_base;
	qp->may_stall = false;
	for (struct request *request = qp->unconfirmed; request != qp->queued;
	     request = request->successor) {
		judge->run.reruns++;
		bfj_attempt(judge, request);
	}
}

static void run_queued(struct bf_judge *judge, struct qp *qp)
{
	bool waited = false;

	while (qp->queued) {
		waited |= qp->queued->waited;
		qp->queued->waited = waited;
		if (!bfj_attempt(judge, qp->queued))
			return;
		qp->queued = qp->queued->successor;
	}
	qp->impatient = false;
}

void bfj_advance(struct bf_judge *judge)
{
	uint64_t allowed = FREE_RERUNS + (uint64_t)RERUNS_PER_REQUEST * judge->run.requests;

	while (judge->busy.count) {
		struct qp *qp = judge->busy.items[--judge->busy.count];

		qp->awake = false;
		if (judge->run.reruns > allowed)
			bfj_give_up(judge, "too many requests race with changes");
		if (judge->run.gave_up)
			continue;
		if (qp->dirty)
			run_again(judge, qp);
		run_queued(judge, qp);
	}
	judge->run.dirty = false;
}

void bfj_land(struct bf_judge *judge, struct request *request)
{
	if (request->landed)
		return;
	request->landed = true;
	if (!--judge->run.unlanded && !judge->run.arrivals)
		bfj_shadow_calm(&judge->shadow);
}

/* On a real device, a write that was cut off may still be on its way to the responder. */
static bool may_land_late(const struct bf_judge *judge, const struct request *request)
{
	bool cut_off = request->fate == FATE_DISCARDED || request->cut_off;

	if (DEVICE_HAS(judge, VIRTUAL) || !request->delivery ||
	    (request->action != ACTION_WRITE && request->action != ACTION_ATOMIC))
		return false;
	return cut_off || !request->qp->acknowledged;
}

static void confirm_first(struct bf_judge *judge, struct qp *qp)
{
	struct request *request = qp->unconfirmed;

	request->confirmed = true;
	if (qp->queued == request)
		qp->queued = request->successor;
	qp->unconfirmed = request->successor;
	if (request->fate == FATE_POSTED && qp->ordered)
		qp->halted_base = either(qp->halted_base, request->fails);
	if (!may_land_late(judge, request) && !(request->scattered && request->fate == FATE_POSTED))
		bfj_land(judge, request);
	if (!--judge->run.unconfirmed)
		judge->run.epoch++;
}

void bfj_confirm(struct bf_judge *judge, struct request *request)
{
	while (!request->confirmed)
		confirm_first(judge, request->qp);
}

/* Sends that need not finish in order are confirmed once all before them have finished. */
static void confirm_finished(struct bf_judge *judge, struct qp *qp)
{
	while (qp->unconfirmed && qp->unconfirmed->fate != FATE_POSTED &&
	       (qp->acknowledged || qp->unconfirmed->failed || qp->unconfirmed->landed ||
		!needs_peer(qp->unconfirmed)))
		confirm_first(judge, qp);
}

void bfj_retire(struct bf_judge *judge, struct request *request, enum fate fate)
{
	struct qp *qp = request->qp;

	request->fate = fate;
	bfj_list_remove(&qp->sends, request);
	/* Its completion may be that of its first WQE, so the others stay until the next one. */
	qp->extra_slots -= qp->trailing_slots;
	qp->trailing_slots = request->extra_slots;
	bfj_set_debt(judge, qp->send_cq, &request->debt, (struct debt){ 0 }, NEVER);
	if ((qp->acknowledged || request->confirmed || has_response(request)) &&
	    !may_land_late(judge, request))
		bfj_land(judge, request);
	confirm_finished(judge, qp);
}

void bfj_discard_sends(struct bf_judge *judge, struct qp *qp)
{
	while (qp->sends.first) {
		struct request *request = qp->sends.first;

		if (request->scattered)
			bfj_take_back(judge, request);
		if (!judge->profile->purges_completions)
			bfj_add_stale(judge, qp->send_cq);
		bfj_retire(judge, request, FATE_DISCARDED);
	}
	if (qp->last_send)
		bfj_confirm(judge, qp->last_send);
	qp->undecoded = NULL;
}
