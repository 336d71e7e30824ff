#include "src/vnic/device/step.h"

#include "src/vnic/device/inbound.h"
#include "src/vnic/device/model.h"
#include "src/vnic/device/outcomes.h"
#include "src/vnic/device/qp.h"
#include "src/vnic/device/requester.h"

static uint64_t step_number;

static bool run(struct nic_qp *qp)
{
	bool progress;

	if (qp->object.is_suspended)
		return false;
	if (qp->last_step != step_number) {
		qp->last_step = step_number;
		qp->taken_in_step = 0;
		if (qp->object.device->model->observe)
			qp->object.device->model->observe(qp);
	}
	if (qp->state != IBV_QPS_RESET &&
	    (qp->object.is_unreachable || (qp->srq && qp->srq->object.is_unreachable)))
		bf_nic_qp_fatal(qp);
	if (qp->state < IBV_QPS_RTS ||
	    (qp->state == IBV_QPS_ERR && !NIC_OUTCOME(qp->object.device, work_at_err)))
		return false;
	progress = bf_nic_run_requester(qp);
	if (qp->state == IBV_QPS_ERR)
		progress |= bf_nic_flush_receives(qp);
	return progress;
}

static bool run_all(void)
{
	struct nic_objects *qps = &bf_nic_live[NIC_QP];
	bool is_backwards = bf_nic.choices[BF_VNIC_NEWEST_FIRST], progress = false;

	for (struct nic_object *qp = is_backwards ? TAILQ_LAST(qps, nic_objects) : TAILQ_FIRST(qps);
	     qp; qp = is_backwards ? TAILQ_PREV(qp, nic_objects, in_kind) : TAILQ_NEXT(qp, in_kind))
		progress |= run((struct nic_qp *)qp);
	return progress;
}

static bool mark_flushes(void)
{
	bool progress = false;
	struct nic_qp *qp;

	NIC_EACH(qp, NIC_QP)
		if (qp->state == IBV_QPS_ERR && qp->object.device->model->mark_flush &&
		    !qp->object.is_suspended && TAILQ_EMPTY(&qp->transfers) &&
		    LIST_EMPTY(&qp->inbounds))
			progress |= qp->object.device->model->mark_flush(qp);
	if (progress)
		bf_nic_notice();
	return progress;
}

bool bf_nic_step(void)
{
	bool progress = false;

	step_number++;
	bf_nic_notice();
	do {
		bf_nic.needs_another_pass = false;
		bf_nic_hold_completions();
		progress |= run_all();
		bf_nic_write_held_completions();
	} while (bf_nic.needs_another_pass);
	return mark_flushes() || progress;
}
