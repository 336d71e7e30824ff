/* When the device runs, and how its QPs change state. */
#include "src/vnic/core/events.h"
#include "src/vnic/core/lies.h"
#include "src/vnic/core/transport.h"

static uint64_t step_number;
/* A QP has changed state, so one that this step has already passed may have work again. */
static bool unsettled;

void bf_nic_qp_discard(struct nic_qp *qp)
{
	bf_nic_discard_transfers(qp);
	bf_nic_discard_arrivals(qp);
}

void bf_nic_qp_move(struct nic_qp *qp, enum ibv_qp_state state)
{
	bool fails = state == IBV_QPS_ERR && qp->state != IBV_QPS_ERR;

	qp->state = state;
	qp->announce_drain = false;
	unsettled = true;
	if (state == IBV_QPS_RESET) {
		bf_nic_qp_discard(qp);
		memset(&qp->attributes, 0, sizeof(qp->attributes));
		qp->peer = 0;
		qp->object.device->driver->reset(qp);
	}
	if (fails && qp->srq && qp->transport != NIC_DC_TARGET)
		bf_nic_raise(&qp->object, IBV_EVENT_QP_LAST_WQE_REACHED);
	if (fails)
		bf_nic_lie_about_failure(qp);
	if (state == IBV_QPS_RTS && NIC_LIES(PHANTOM_ASYNC_EVENT))
		bf_nic_raise(&qp->object, IBV_EVENT_QP_FATAL);
}

void bf_nic_qp_drain(struct nic_qp *qp)
{
	bf_nic_qp_move(qp, IBV_QPS_SQD);
	qp->announce_drain = true;
}

void bf_nic_notice(void)
{
	struct nic_cq *cq;

	NIC_EACH(cq, NIC_CQ)
		bf_nic_notify(cq);
}

static bool run(struct nic_qp *qp)
{
	bool progress;

	if (qp->object.is_inherited)
		return false;
	if (qp->last_step != step_number) {
		qp->last_step = step_number;
		qp->taken_in_step = 0;
		if (qp->object.device->driver->observe)
			qp->object.device->driver->observe(qp);
	}
	if (qp->state < IBV_QPS_RTS)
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
		unsettled = false;
		NIC_EACH(qp, NIC_QP)
			progress |= run(qp);
		if (bf_nic_lie)
			bf_nic_lies_settle();
	} while (unsettled);
	return progress;
}
