#include "src/vnic/device/cq.h"

#include "src/vnic/device/lies.h"
#include "src/vnic/device/model.h"
#include "src/vnic/device/qp.h"

static struct {
	struct nic_cq *cq;
	struct nic_completion completion;
	uint8_t payload[NIC_MAX_SCATTER];
} delayed;

static void notify(struct nic_cq *cq)
{
	if (cq->has_interrupt && !cq->object.is_suspended &&
	    cq->object.device->model->take_notification(cq) && !NIC_LIES(no_cq_event))
		bf_nic.bus->interrupt(&cq->object, NIC_COMPLETION_EVENT);
}

void bf_nic_notice(void)
{
	struct nic_cq *cq;

	NIC_EACH(cq, NIC_CQ)
		notify(cq);
}

void bf_nic_cq_overrun(struct nic_cq *cq, struct nic_qp *qp)
{
	if (!cq->overrun)
		bf_nic_raise(&cq->object, IBV_EVENT_CQ_ERR);
	cq->overrun = true;
	bf_nic_qp_fatal(qp);
}

static void write_completion(struct nic_cq *cq, const struct nic_completion *completion)
{
	if (!cq->overrun && cq->object.device->model->complete(cq, completion))
		notify(cq);
	else
		bf_nic_cq_overrun(cq, completion->qp);
}

void bf_nic_write_delayed_completion(void)
{
	if (delayed.cq)
		write_completion(delayed.cq, &delayed.completion);
	delayed.cq = NULL;
}

/* Holds one completion back, and lets the next of the same QP overtake it. */
static void reorder(struct nic_cq *cq, const struct nic_completion *completion)
{
	if (delayed.cq == cq && delayed.completion.qp == completion->qp) {
		write_completion(cq, completion);
		bf_nic_write_delayed_completion();
		return;
	}
	bf_nic_write_delayed_completion();
	delayed.cq = cq;
	delayed.completion = *completion;
	if (completion->payload)
		delayed.completion.payload =
			memcpy(delayed.payload, completion->payload, completion->length);
}

void bf_nic_complete(struct nic_qp *qp, struct nic_cq *cq, struct nic_completion *completion)
{
	unsigned copies;

	completion->qp = qp;
	completion->qp_num = qp->object.number;
	completion->time = bf_nic.clock + ++bf_nic.ticks;
	copies = bf_nic_lie ? bf_nic_lie_about_completion(completion) : 1;
	if (copies == NIC_OUT_OF_ORDER)
		reorder(cq, completion);
	else
		while (copies--)
			write_completion(cq, completion);
}
