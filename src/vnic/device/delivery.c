#include "src/vnic/device/delivery.h"

#include "src/vnic/device/lies.h"
#include "src/vnic/device/ports.h"
#include "src/vnic/device/qp.h"

struct nic_reply bf_nic_reject_with(const struct nic_delivery *delivery, enum ibv_wc_status status,
				    enum ibv_event_type event)
{
	if (nic_is_reliably_connected(delivery->qp) && !NIC_LIES(responder_survives)) {
		bf_nic_raise(&delivery->qp->object, event);
		bf_nic_qp_move(delivery->qp, IBV_QPS_ERR);
	}
	return nic_refusal(status, NIC_FAULT_NONE);
}

struct nic_reply bf_nic_reject(const struct nic_delivery *delivery, enum ibv_wc_status status)
{
	return bf_nic_reject_with(delivery, status,
				  status == IBV_WC_REM_ACCESS_ERR ? IBV_EVENT_QP_ACCESS_ERR
								  : IBV_EVENT_QP_REQ_ERR);
}

bool bf_nic_is_cut_wrongly(const struct nic_delivery *delivery)
{
	const struct nic_packet *packet = delivery->packet;
	uint32_t mtu = bf_nic_qp_mtu(delivery->qp);

	return packet->transport != NIC_UD && packet->transport != NIC_SRD && packet->mtu != mtu &&
	       packet->length > BF_MIN(packet->mtu, mtu);
}

struct nic_reply bf_nic_not_ready(const struct nic_delivery *delivery)
{
	return (struct nic_reply){ .answer = NIC_NOT_READY,
				   .rnr_timer = delivery->qp->attributes.min_rnr_timer };
}

struct nic_completion bf_nic_completion_of(const struct nic_delivery *delivery)
{
	const struct nic_packet *packet = delivery->packet;
	struct nic_completion completion = {
		.srq = delivery->srq,
		.is_receive = true,
		.opcode = packet->opcode,
		.length = packet->length,
		.immediate = packet->immediate,
		.is_solicited = packet->is_solicited,
		.has_grh = packet->destination.has_grh && delivery->qp->transport == NIC_UD,
		.service_level = packet->destination.service_level,
		.path_bits = packet->destination.is_multicast
				     ? 0
				     : packet->destination.lid & NIC_PATH_BITS,
		.source_path_bits = packet->destination.source_path_bits & NIC_PATH_BITS,
		.source = packet->source,
		.source_qp = packet->source_qp,
	};

	memcpy(completion.source_gid, packet->source_gid, sizeof(completion.source_gid));
	return completion;
}
