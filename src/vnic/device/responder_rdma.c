#include "src/vnic/device/responder_rdma.h"

#include "src/vnic/device/inbound.h"
#include "src/vnic/device/lies.h"
#include "src/vnic/device/memory.h"
#include "src/vnic/device/outcomes.h"
#include "src/vnic/device/qp.h"

static bool qp_grants(const struct nic_qp *qp, unsigned right)
{
	if (qp->transport == NIC_SRD || NIC_LIES(skip_qp_rights))
		return true;
	/* With no room for their responses, the kernel turns reads and atomics off. */
	if (right != IBV_ACCESS_REMOTE_WRITE && nic_is_reliably_connected(qp) &&
	    !qp->attributes.max_dest_rd_atomic)
		return false;
	return qp->attributes.qp_access_flags & right;
}

/* Only a write's last packet has its immediate, so a longer one fails before it takes a receive. */
static struct nic_reply reject_key(const struct nic_delivery *delivery)
{
	const struct nic_packet *packet = delivery->packet;
	bool takes_receive = packet->opcode == NIC_OP_WRITE_IMMEDIATE &&
			     packet->length <= packet->mtu &&
			     nic_is_reliably_connected(delivery->qp);
	struct nic_inbound *inbound = takes_receive ? bf_nic_inbound_for(delivery) : NULL;

	if (!inbound)
		return bf_nic_reject(delivery, IBV_WC_REM_ACCESS_ERR);
	bf_nic_fail_receive(delivery, inbound,
			    NIC_OUTCOME(delivery->qp->object.device, receive_of_bad_write));
	return nic_refusal(IBV_WC_REM_ACCESS_ERR, NIC_FAULT_NONE);
}

static struct nic_reply admit_rdma(struct nic_delivery *delivery, unsigned right)
{
	const struct nic_packet *packet = delivery->packet;

	delivery->access.right = right;
	if (!qp_grants(delivery->qp, right))
		return bf_nic_reject(delivery, IBV_WC_REM_INV_REQ_ERR);
	if (delivery->qp->transport == NIC_SRD && !bf_nic_ah_for(delivery->qp->pd, packet->source))
		return nic_refusal(IBV_WC_REM_OP_ERR, NIC_FAULT_NO_AH);
	if (right == IBV_ACCESS_REMOTE_ATOMIC && packet->remote_address % NIC_ATOMIC_SIZE &&
	    !NIC_LIES(skip_alignment_check))
		return bf_nic_reject(delivery, IBV_WC_REM_INV_REQ_ERR);
	if (packet->length && !packet->offset &&
	    !bf_nic_key_check(&delivery->access, packet->remote_key, packet->remote_address,
			      packet->length))
		return bf_nic.awaits_page ? NIC_PAGE_IS_COMING : reject_key(delivery);
	if (!bf_nic_is_cut_wrongly(delivery))
		return NIC_ACCEPTANCE;
	/* It is the requester that gets a read's packets. */
	if (packet->opcode == NIC_OP_READ)
		return nic_refusal(IBV_WC_LOC_LEN_ERR, NIC_FAULT_NONE);
	return bf_nic_reject_with(delivery, IBV_WC_REM_INV_REQ_ERR, IBV_EVENT_QP_ACCESS_ERR);
}

static struct nic_reply move(const struct nic_delivery *delivery, void *bytes,
			     enum nic_direction direction)
{
	const struct nic_packet *packet = delivery->packet;

	if (packet->size && !bf_nic_key_move(&delivery->access, packet->remote_key,
					     packet->remote_address + packet->offset, bytes,
					     packet->size, direction))
		return bf_nic.awaits_page ? NIC_PAGE_IS_COMING
					  : bf_nic_reject(delivery, IBV_WC_REM_ACCESS_ERR);
	return NIC_ACCEPTANCE;
}

struct nic_reply bf_nic_receive_write(struct nic_delivery *delivery)
{
	const struct nic_packet *packet = delivery->packet;
	bool has_immediate = packet->opcode == NIC_OP_WRITE_IMMEDIATE;
	struct nic_reply reply = admit_rdma(delivery, IBV_ACCESS_REMOTE_WRITE);
	struct nic_completion completion;
	struct nic_inbound *inbound = NULL;

	if (reply.answer != NIC_ACCEPTED)
		return reply;
	if (has_immediate && packet->is_unsolicited != delivery->qp->is_unsolicited)
		return nic_refusal(IBV_WC_REM_INV_REQ_ERR, NIC_FAULT_MISMATCH);
	if (has_immediate && !packet->is_unsolicited) {
		inbound = bf_nic_inbound_for(delivery);
		if (!inbound)
			return bf_nic_not_ready(delivery);
	}
	if (!NIC_LIES(lost_write))
		reply = move(delivery, delivery->payload, NIC_TO_MEMORY);
	if (reply.answer != NIC_ACCEPTED || !has_immediate || !nic_is_last(packet))
		return reply;
	completion = bf_nic_completion_of(delivery);
	completion.is_unsolicited = !inbound;
	if (inbound)
		bf_nic_complete_inbound(delivery, inbound, &completion);
	else
		bf_nic_complete(delivery->qp, delivery->access.cq, &completion);
	return NIC_ACCEPTANCE;
}

struct nic_reply bf_nic_receive_read(struct nic_delivery *delivery)
{
	struct nic_reply reply = admit_rdma(delivery, IBV_ACCESS_REMOTE_READ);

	return reply.answer == NIC_ACCEPTED ? move(delivery, delivery->payload, NIC_FROM_MEMORY)
					    : reply;
}

struct nic_reply bf_nic_receive_atomic(struct nic_delivery *delivery)
{
	const struct nic_packet *packet = delivery->packet;
	struct nic_reply reply = admit_rdma(delivery, IBV_ACCESS_REMOTE_ATOMIC);
	uint64_t before = 0, after = packet->swap_or_add;

	if (reply.answer == NIC_ACCEPTED)
		reply = move(delivery, &before, NIC_FROM_MEMORY);
	if (reply.answer != NIC_ACCEPTED)
		return reply;
	if (packet->opcode == NIC_OP_FETCH_ADD)
		after += before + NIC_LIES(wrong_sum);
	if (!packet->spares_target && (packet->opcode == NIC_OP_FETCH_ADD ||
				       before == packet->compare || NIC_LIES(always_swap)))
		reply = move(delivery, &after, NIC_TO_MEMORY);
	before += NIC_LIES(wrong_atomic_result);
	memcpy(delivery->payload, &before, sizeof(before));
	return reply;
}
