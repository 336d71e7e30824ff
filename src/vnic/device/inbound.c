#include "src/vnic/device/inbound.h"

#include "src/vnic/device/lies.h"
#include "src/vnic/device/memory.h"
#include "src/vnic/device/model.h"
#include "src/vnic/device/outcomes.h"
#include "src/vnic/device/qp.h"
#include "src/vnic/device/tags.h"

static bool take_shared(struct nic_srq *srq, struct nic_receive *receive)
{
	const struct nic_model *model = srq->object.device->model;

	if (!model->take_shared_receive(srq, receive))
		return false;
	if (srq->limit && model->shared_receives(srq) < srq->limit) {
		srq->limit = 0;
		bf_nic_raise(&srq->object, IBV_EVENT_SRQ_LIMIT_REACHED);
	}
	return true;
}

/* `tagged` is the start of a message that a tag could match, or NULL. */
static struct nic_inbound *take(struct nic_qp *qp, struct nic_srq *srq, const void *tagged)
{
	struct nic_inbound *inbound = bf_nic_alloc_raw(sizeof(*inbound));

	if (!inbound)
		return NULL;
	memset(inbound, 0, offsetof(struct nic_inbound, receive.sge));
	if (tagged && bf_nic_take_tag(srq, tagged, &inbound->receive)) {
		inbound->match = NIC_MATCH_WHOLE;
	} else if (srq ? take_shared(srq, &inbound->receive)
		       : qp->object.device->model->take_receive(qp, &inbound->receive)) {
		bf_nic_show_receive(qp, srq, &inbound->receive);
	} else {
		bf_nic_free(inbound, sizeof(*inbound));
		return NULL;
	}
	inbound->srq_number = srq ? srq->object.number : 0;
	LIST_INSERT_HEAD(&qp->inbounds, inbound, link);
	return inbound;
}

bool bf_nic_starts_with_tag(const struct nic_delivery *delivery)
{
	const struct nic_packet *packet = delivery->packet;

	return delivery->srq && delivery->srq->tags && packet->opcode != NIC_OP_WRITE_IMMEDIATE &&
	       !packet->offset && bf_nic_has_tag(delivery->payload, packet->length);
}

struct nic_inbound *bf_nic_inbound_for(const struct nic_delivery *delivery)
{
	const struct nic_packet *packet = delivery->packet;
	struct nic_inbound *inbound;

	LIST_FOREACH(inbound, &delivery->qp->inbounds, link)
		if (packet->transport == NIC_UD ||
		    (inbound->source == packet->source && inbound->source_qp == packet->source_qp &&
		     inbound->srq_number == (delivery->srq ? delivery->srq->object.number : 0)))
			return inbound;
	inbound = take(delivery->qp, delivery->srq,
		       bf_nic_starts_with_tag(delivery) ? delivery->payload : NULL);
	if (inbound) {
		inbound->source = packet->source;
		inbound->source_qp = packet->source_qp;
	}
	return inbound;
}

void bf_nic_complete_inbound(const struct nic_delivery *delivery, struct nic_inbound *inbound,
			     struct nic_completion *completion)
{
	completion->id = inbound->receive.id;
	completion->match = inbound->match;
	if (inbound->match == NIC_MATCH_UNEXPECTED && !completion->status)
		bf_nic_count_unexpected(delivery->srq);
	bf_nic_discard_inbound(inbound);
	bf_nic_complete(delivery->qp, delivery->access.cq, completion);
}

struct nic_reply bf_nic_fail_receive(const struct nic_delivery *delivery,
				     struct nic_inbound *inbound, enum ibv_wc_status status)
{
	struct nic_completion completion = bf_nic_completion_of(delivery);
	struct nic_qp *qp = delivery->qp;

	if (qp->transport != NIC_DC_TARGET && !qp->object.device->model->survives_receive_errors &&
	    !NIC_LIES(responder_survives))
		bf_nic_qp_move(qp, IBV_QPS_ERR);
	completion.status = status;
	bf_nic_complete_inbound(delivery, inbound, &completion);
	if (status == IBV_WC_LOC_LEN_ERR)
		return nic_refusal(IBV_WC_REM_INV_REQ_ERR, NIC_FAULT_NONE);
	return nic_refusal(IBV_WC_REM_OP_ERR, NIC_FAULT_NONE);
}

bool bf_nic_flush_receives(struct nic_qp *qp)
{
	unsigned count = 0;

	for (; !LIST_EMPTY(&qp->inbounds) ||
	       (!qp->srq && count < NIC_MAX_WQES_PER_STEP && take(qp, NULL, NULL));
	     count++) {
		struct nic_inbound *inbound = LIST_FIRST(&qp->inbounds);
		struct nic_srq *srq =
			bf_nic_by_number(qp->object.device, NIC_SRQ, inbound->srq_number);
		struct nic_cq *cq = srq && srq->cq ? srq->cq : qp->receive_cq;
		bool is_aborted = srq && inbound->is_half_filled &&
				  NIC_OUTCOME(qp->object.device, half_filled_receive);
		struct nic_completion completion = {
			.srq = srq,
			.is_receive = true,
			.status = is_aborted ? IBV_WC_REM_ABORT_ERR : IBV_WC_WR_FLUSH_ERR,
			.id = inbound->receive.id,
			.match = inbound->match,
		};

		bf_nic_discard_inbound(inbound);
		if (cq)
			bf_nic_complete(qp, cq, &completion);
	}
	bf_nic_qp_check_last_wqe(qp);
	return count;
}
