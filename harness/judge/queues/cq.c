#include "harness/judge/queues/cq.h"

#include "harness/judge/queues/qp.h"

#define PAGE_FAULTS_OF_A_MESSAGE 16

static void set_notification_due(struct queues *queues, struct cq *cq, bool due)
{
	int change = due - cq->notification_due;

	if (!cq->channel)
		return;
	cq->notification_due = due;
	cq->channel->due += change;
	queues->notifications_due += change;
}

void bfj_waive_notification(struct queues *queues, struct cq *cq)
{
	if (cq)
		set_notification_due(queues, cq, false);
}

void bfj_moderate(struct queues *queues, struct cq *cq, uint64_t count)
{
	cq->moderated = !DEVICE_HAS(queues, VIRTUAL) && count > 1;
	if (cq->moderated)
		bfj_waive_notification(queues, cq);
}

void bfj_check_overrun(struct queues *queues, struct cq *cq)
{
	if (cq->may_overrun || cq->object.tainted || pending_entries(cq) + cq->held <= cq->size)
		return;
	cq->may_overrun = cq->ever_overfull = true;
	queues->overrun_cqs++;
	bfj_expect_event(queues->objects, &cq->object, EVENT(CQ_ERR), MAYBE);
}

void bfj_clear_overrun(struct queues *queues, struct cq *cq)
{
	queues->overrun_cqs -= cq->may_overrun;
	cq->may_overrun = cq->may_have_dropped = false;
}

void bfj_add_stale(struct queues *queues, struct cq *cq)
{
	if (!cq)
		return;
	cq->stale++;
	cq->may_notify = true;
	bfj_check_overrun(queues, cq);
}

/* A virtual NIC has no more in all than its program has chosen. */
void bfj_add_page_faults(struct queues *queues, struct cq *cq)
{
	const struct base *base = queues->base;

	if (!DEVICE_HAS(queues, VIRTUAL))
		cq->page_faults += PAGE_FAULTS_OF_A_MESSAGE;
	else if (cq->page_fault_choice != base->page_fault_choices)
		cq->page_faults += base->page_faults;
	cq->page_fault_choice = base->page_fault_choices;
	cq->may_notify = true;
	bfj_check_overrun(queues, cq);
}

/* A message that still waits may meet the rest of the latest choice. */
void bfj_drain_page_faults(struct queues *queues, struct cq *cq)
{
	if (queues->arrivals)
		cq->page_faults = BF_MIN(cq->page_faults, queues->base->page_faults);
	else
		cq->page_faults = cq->page_fault_choice = 0;
}

static void change_owed(struct owed *total, const struct owed *old, const struct owed *new)
{
	total->certain += new->certain - old->certain;
	total->possible += new->possible - old->possible;
	total->slow += new->slow - old->slow;
}

void bfj_take_owed(struct queues *queues, struct cq *cq, struct owed *held)
{
	struct owed owed = *held;

	if (owed.certain)
		owed.certain--;
	else if (owed.possible)
		owed.possible--;
	if (cq) {
		change_owed(&cq->owed, held, &owed);
		change_owed(&queues->owed, held, &owed);
	}
	*held = owed;
}

static bool is_nothing(const struct owed *owed)
{
	return !(owed->certain | owed->possible | owed->slow | owed->solicits);
}

void bfj_set_owed(struct queues *queues, struct cq *cq, struct owed *held, struct owed owed,
		  enum certainty solicited)
{
	uint32_t before = held->certain + held->possible, after = owed.certain + owed.possible;

	if (!cq || (is_nothing(held) && is_nothing(&owed)))
		return;
	cq->may_have_dropped |= cq->may_overrun && after < before;
	owed.solicits = owed.certain && solicited == SURELY;
	if (owed.certain < held->certain ||
	    (cq->solicited_only && held->solicits && !owed.solicits))
		bfj_waive_notification(queues, cq);
	if (after)
		cq->may_notify |= solicited || !cq->solicited_only;
	if (after > before && owed.certain > held->certain && cq->armed && !cq->moderated &&
	    (solicited == SURELY || !cq->solicited_only))
		set_notification_due(queues, cq, true);
	change_owed(&cq->owed, held, &owed);
	change_owed(&queues->owed, held, &owed);
	*held = owed;
	if (after > before)
		bfj_check_overrun(queues, cq);
}

void bfj_update_owed_send(struct queues *queues, struct request *request)
{
	enum certainty fails = opposite(certainty_in(request->outcome.statuses, STATUS(SUCCESS)));
	enum certainty comes = request->signaled ? SURELY : fails;
	/* A request of several WQEs may take a CQ entry for each, which can overrun the CQ. */
	uint32_t strays = fails || request->qp->signals_all ? request->extra_slots : 0;

	if (!is_posted(request) || !request->outcome.statuses)
		return;
	if (request->outcome.may_stall || request->owner->tainted || request->qp->state.keeps_work)
		comes = both(comes, MAYBE);
	bfj_set_owed(queues, request->qp->send_cq, &request->send.owed,
		     (struct owed){ comes == SURELY, (comes == MAYBE) + strays,
				    .slow = request->outcome.slow },
		     fails);
}

void bfj_update_owed_flushes(struct queues *queues, struct qp *qp)
{
	const struct receive_queue *queue = &qp->rq.own;
	enum certainty flushes = bfj_will_flush(queues, qp);
	uint32_t count = queue->posted.count - BF_MIN(queue->posted.count, qp->rq.certain_arrivals);
	struct owed owed = { 0 };

	if (flushes == SURELY && !qp->object.tainted && !qp->state.keeps_work)
		owed.certain = count;
	else if (flushes)
		owed.possible = count;
	/* A message that may have come would complete its receive, and not solicit an event. */
	bfj_set_owed(queues, qp->receive_cq, &qp->rq.flushes, owed,
		     queue->posted.count > qp->rq.arrivals ? SURELY : MAYBE);
}

void bfj_update_owed_arrival(struct queues *queues, struct request *request)
{
	struct arrival *arrival = &request->arrival;
	struct qp *target = arrival->target;
	bool certain = arrival->certainty == SURELY && !request->outcome.may_stall &&
		       !arrival->queue->undefined && !target->object.tainted;
	bool solicits =
		(request->flags & IBV_SEND_SOLICITED) || !(arrival->statuses & STATUS(SUCCESS));

	if (arrival->queue == target->rq.queue)
		target->rq.certain_arrivals += certain - arrival->certain;
	arrival->certain = certain;
	bfj_update_owed_flushes(queues, target);
	bfj_set_owed(queues, arrival->cq, &arrival->owed,
		     (struct owed){ certain, .possible = !certain },
		     either(surely_if(solicits), maybe_if(arrival->statuses != STATUS(SUCCESS))));
}
