#include "src/vnic/device/responder.h"

#include "src/vnic/device/counters.h"
#include "src/vnic/device/lies.h"
#include "src/vnic/device/multicast.h"
#include "src/vnic/device/outcomes.h"
#include "src/vnic/device/ports.h"
#include "src/vnic/device/qp.h"
#include "src/vnic/device/responder_rdma.h"
#include "src/vnic/device/responder_sends.h"

static bool is_from_peer(const struct nic_qp *qp, const struct nic_packet *packet)
{
	return qp->peer == packet->source && qp->attributes.dest_qp_num == packet->source_qp;
}

static bool is_ready(const struct nic_qp *qp)
{
	return qp->state >= IBV_QPS_RTR && qp->state != IBV_QPS_ERR;
}

static bool listens_to(const struct nic_qp *qp, const struct nic_packet *packet)
{
	if (!is_ready(qp) || qp->object.is_suspended ||
	    qp->object.device->port.state != IBV_PORT_ACTIVE)
		return false;
	switch (packet->transport) {
	case NIC_RC:
	case NIC_XRC_SEND:
		return qp->transport == (packet->transport == NIC_RC ? NIC_RC : NIC_XRC_TARGET) &&
		       is_from_peer(qp, packet) && qp->attributes.rq_psn == packet->psn;
	case NIC_UC:
		return qp->transport == NIC_UC && is_from_peer(qp, packet);
	case NIC_DC_SEND:
		return qp->transport == NIC_DC_TARGET && qp->dc_key == packet->destination.dc_key;
	default:
		return qp->transport == packet->transport &&
		       (qp->attributes.qkey == packet->destination.qkey ||
			NIC_LIES(skip_qkey_check));
	}
}

/* The reply for a QP, which may be NULL, that does not listen to the packet. */
static struct nic_reply ignore(const struct nic_qp *qp, const struct nic_packet *packet)
{
	struct nic_reply reply = { .answer = NIC_NO_REPLY, .fault = NIC_FAULT_NO_QP };

	if (!qp || qp->transport != packet->transport)
		return reply;
	if (qp->transport == NIC_RC && !is_ready(qp) &&
	    NIC_OUTCOME(qp->object.device, unready_peer) == IBV_WC_REM_OP_ERR)
		return nic_refusal(IBV_WC_REM_OP_ERR, NIC_FAULT_NO_QP);
	if (is_ready(qp) && !bf_nic_rules[qp->transport].is_connected)
		reply.fault = NIC_FAULT_QKEY;
	return reply;
}

static struct nic_reply serve(struct nic_delivery *delivery)
{
	struct nic_qp *qp = delivery->qp;

	if (qp->transport == NIC_XRC_TARGET) {
		delivery->srq =
			bf_nic_by_number(qp->object.device, NIC_SRQ, delivery->packet->srq_number);
		if (!delivery->srq || !delivery->srq->xrcd ||
		    delivery->srq->xrcd->domain != qp->domain)
			return bf_nic_reject(delivery, IBV_WC_REM_INV_REQ_ERR);
		delivery->access.pd = delivery->srq->pd;
	}
	if (delivery->srq && delivery->srq->cq)
		delivery->access.cq = delivery->srq->cq;
	switch (delivery->packet->opcode) {
	case NIC_OP_WRITE:
	case NIC_OP_WRITE_IMMEDIATE:
		return bf_nic_receive_write(delivery);
	case NIC_OP_READ:
		return bf_nic_receive_read(delivery);
	case NIC_OP_COMPARE_SWAP:
	case NIC_OP_FETCH_ADD:
		return bf_nic_receive_atomic(delivery);
	default:
		if (delivery->srq)
			delivery->access.pd = delivery->srq->pd;
		return bf_nic_receive_send(delivery);
	}
}

/* A connection's first packet is announced, if it finds the QP still in RTR. */
static void establish(struct nic_qp *qp)
{
	bool is_connected = nic_is_reliably_connected(qp) || qp->transport == NIC_UC;

	if (!qp->is_established && is_connected && qp->state == IBV_QPS_RTR)
		bf_nic_raise(&qp->object, IBV_EVENT_COMM_EST);
	qp->is_established = true;
}

static struct nic_reply respond(struct nic_qp *qp, const struct nic_packet *packet, void *payload)
{
	struct nic_reply reply;

	if (!qp || !listens_to(qp, packet))
		return ignore(qp, packet);
	establish(qp);
	reply = serve(&(struct nic_delivery){
		packet, payload, qp, qp->srq, { .qp = qp, .pd = qp->pd, .cq = qp->receive_cq } });
	if (reply.answer != NIC_ACCEPTED || !nic_is_last(packet))
		return reply;
	qp->attributes.rq_psn = packet->next_psn;
	if (packet->opcode == NIC_OP_READ || packet->opcode == NIC_OP_WRITE)
		bf_nic_count(qp, packet->opcode, true, false);
	return reply;
}

struct nic_reply bf_nic_respond(const struct nic_packet *packet, void *payload)
{
	struct nic_device *device = bf_nic_device_at(packet->destination.address);

	if (!device || !bf_nic_packet_is_legal(packet))
		return (struct nic_reply){ .answer = NIC_NO_REPLY };
	return respond(bf_nic_by_number(device, NIC_QP, packet->destination.qp_num), packet,
		       payload);
}

void bf_nic_respond_in_group(const struct nic_packet *packet, void *payload)
{
	struct nic_qp *qp;

	NIC_EACH(qp, NIC_QP)
		if (bf_nic_gets_multicast(qp, packet))
			respond(qp, packet, payload);
}
