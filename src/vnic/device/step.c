#include "src/vnic/device/step.h"

#include "src/vnic/device/lies.h"
#include "src/vnic/device/model.h"
#include "src/vnic/device/outcomes.h"
#include "src/vnic/device/qp.h"
#include "src/vnic/device/requester.h"
#include "src/vnic/device/responder.h"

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

bool bf_nic_step(void)
{
	bool progress = false;
	struct nic_qp *qp;

	step_number++;
	bf_nic_notice();
	do {
		bf_nic.needs_another_pass = false;
		NIC_EACH(qp, NIC_QP)
			progress |= run(qp);
		if (bf_nic_lie)
			bf_nic_write_delayed_completion();
	} while (bf_nic.needs_another_pass);
	return progress;
}
