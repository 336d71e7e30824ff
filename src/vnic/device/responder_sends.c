#include "src/vnic/device/responder_sends.h"

#include "src/vnic/device/grh.h"
#include "src/vnic/device/inbound.h"
#include "src/vnic/device/lies.h"
#include "src/vnic/device/memory.h"
#include "src/vnic/device/outcomes.h"
#include "src/vnic/device/qp.h"
#include "src/vnic/device/tags.h"

static struct nic_reply fail_invalidate(const struct nic_delivery *delivery,
					struct nic_inbound *inbound)
{
	struct nic_reply reply = nic_refusal(IBV_WC_REM_ACCESS_ERR, NIC_FAULT_NONE);

	bf_nic_fail_receive(delivery, inbound, IBV_WC_MW_BIND_ERR);
	/* A DC target lives on, and each retry would fail another receive. */
	if (nic_is_reliably_connected(delivery->qp))
		reply.answer = NIC_OUTCOME(delivery->qp->object.device, failed_invalidate);
	return reply;
}

static struct nic_reply fail_short_receive(const struct nic_delivery *delivery,
					   struct nic_inbound *inbound)
{
	if (delivery->qp->transport == NIC_UD && !delivery->srq &&
	    !NIC_OUTCOME(delivery->qp->object.device, short_datagram_receive))
		return (struct nic_reply){ .answer = NIC_NO_REPLY };
	return bf_nic_fail_receive(delivery, inbound, IBV_WC_LOC_LEN_ERR);
}

static struct nic_reply fail_receive_key(const struct nic_delivery *delivery,
					 struct nic_inbound *inbound)
{
	const struct nic_device *device = delivery->qp->object.device;
	const struct nic_key *key = bf_nic_key_find(device, inbound->receive.sge[0].key);
	bool is_of_other_pd = key && key->is_region && key->pd != delivery->access.pd &&
			      nic_is_reliably_connected(delivery->qp);

	if (bf_nic.awaits_page)
		return NIC_PAGE_IS_COMING;
	return bf_nic_fail_receive(delivery, inbound,
				   is_of_other_pd ? NIC_OUTCOME(device, receive_of_other_pd)
						  : IBV_WC_LOC_PROT_ERR);
}

static bool store_grh(const struct nic_delivery *delivery, const struct nic_receive *receive)
{
	struct ibv_grh grh = bf_nic_make_grh(delivery->qp->object.device, delivery->packet);

	return bf_nic_list_move(&delivery->access, receive->sge, 0, &grh, sizeof(grh),
				NIC_TO_MEMORY);
}

static bool invalidate(const struct nic_delivery *delivery)
{
	struct nic_key *key =
		bf_nic_key_find(delivery->qp->object.device, delivery->packet->immediate);

	if (!key || !key->remote_invalidate)
		return false;
	/* Only the receive's buffers belong to the PD of an SRQ. An XRC target has no other. */
	if (key->pd != (delivery->qp->domain ? delivery->access.pd : delivery->qp->pd) ||
	    (key->bound_qp && key->bound_qp != delivery->qp->object.number))
		return false;
	if (!NIC_LIES(skip_invalidation)) {
		key->is_valid = false;
		key->bound_qp = 0;
	}
	return true;
}

/* How much of a receive must lie within its keys: what is filled, or each SGE that is reached. */
static uint64_t checked_length(const struct nic_delivery *delivery,
			       const struct nic_receive *receive, uint32_t filled)
{
	uint64_t length = 0;

	if (!NIC_OUTCOME(delivery->qp->object.device, receive_overhang))
		return filled;
	for (const struct nic_sge *sge = receive->sge; length < filled; sge++)
		length += sge->length;
	return length;
}

static bool scatter(const struct nic_delivery *delivery, const struct nic_receive *receive,
		    const struct nic_completion *completion)
{
	const struct nic_packet *packet = delivery->packet;
	uint32_t start = completion->length - packet->length;

	if (!packet->offset &&
	    !bf_nic_list_check(&delivery->access, receive->sge, receive->sge_count,
			       checked_length(delivery, receive, completion->length)))
		return false;
	if (completion->has_grh && !store_grh(delivery, receive))
		return false;
	return bf_nic_list_move(&delivery->access, receive->sge, start + packet->offset,
				delivery->payload, packet->size, NIC_TO_MEMORY);
}

/* Ends a message that has filled its receive or its tag's buffer, or waits for its next packet. */
static struct nic_reply finish_send(const struct nic_delivery *delivery,
				    struct nic_inbound *inbound, struct nic_completion *completion)
{
	inbound->is_half_filled = !nic_is_last(delivery->packet);
	if (inbound->is_half_filled)
		return NIC_ACCEPTANCE;
	if (delivery->packet->opcode == NIC_OP_SEND_INVALIDATE && !invalidate(delivery))
		return fail_invalidate(delivery, inbound);
	bf_nic_complete_inbound(delivery, inbound, completion);
	return NIC_ACCEPTANCE;
}

/* A match is reported at once, and the data on its own if that takes more packets. */
static void report_match(const struct nic_delivery *delivery, struct nic_inbound *inbound,
			 struct nic_completion *completion)
{
	struct nic_completion found = *completion;

	found.id = inbound->receive.id;
	found.match = NIC_MATCH_FOUND;
	bf_nic_complete(delivery->qp, delivery->access.cq, &found);
	inbound->match = NIC_MATCH_DELIVERED;
	completion->header = (struct ibv_tmh){ 0 };
}

static struct nic_reply receive_rendezvous(const struct nic_delivery *delivery,
					   struct nic_inbound *inbound,
					   struct nic_completion *completion)
{
	const struct nic_receive *receive = &inbound->receive;

	if (bf_nic_start_rendezvous(delivery->qp, receive, delivery->payload,
				    delivery->packet->length)) {
		report_match(delivery, inbound, completion);
		bf_nic_discard_inbound(inbound);
		return NIC_ACCEPTANCE;
	}
	if (!nic_is_last(delivery->packet))
		return bf_nic_fail_receive(delivery, inbound, IBV_WC_LOC_LEN_ERR);
	completion->length = BF_MIN(delivery->packet->length, receive->sge[0].length);
	if (!bf_nic_list_move(&delivery->access, receive->sge, 0, delivery->payload,
			      completion->length, NIC_TO_MEMORY))
		return fail_receive_key(delivery, inbound);
	inbound->match = NIC_MATCH_HEADERS_ONLY;
	return finish_send(delivery, inbound, completion);
}

/* The tag's buffer gets what follows the header. Only the large kind of CQE can carry that. */
static struct nic_reply receive_expected(const struct nic_delivery *delivery,
					 struct nic_inbound *inbound)
{
	const struct nic_packet *packet = delivery->packet;
	const struct nic_receive *receive = &inbound->receive;
	struct nic_completion completion = bf_nic_completion_of(delivery);
	size_t skipped = packet->offset ? 0 : sizeof(completion.header);

	if (packet->length < sizeof(completion.header) || bf_nic_is_cut_wrongly(delivery))
		return bf_nic_fail_receive(delivery, inbound, IBV_WC_LOC_LEN_ERR);
	memcpy(&completion.header, delivery->payload, skipped);
	completion.length -= sizeof(completion.header);
	if (completion.header.opcode == IBV_TMH_RNDV)
		return receive_rendezvous(delivery, inbound, &completion);
	if (inbound->match == NIC_MATCH_WHOLE && packet->length > packet->mtu)
		report_match(delivery, inbound, &completion);
	if (completion.length && completion.length <= NIC_MAX_SCATTER && receive->sge_count &&
	    delivery->qp->scatter_limit == NIC_MAX_SCATTER && bf_nic_scatters_to_cqe(delivery->qp))
		completion.payload = delivery->payload + skipped;
	else if (completion.length > receive->sge[0].length)
		return bf_nic_fail_receive(delivery, inbound, IBV_WC_LOC_LEN_ERR);
	else if (!bf_nic_list_move(&delivery->access, receive->sge,
				   packet->offset + skipped - sizeof(completion.header),
				   delivery->payload + skipped, packet->size - skipped,
				   NIC_TO_MEMORY))
		return fail_receive_key(delivery, inbound);
	return finish_send(delivery, inbound, &completion);
}

static bool meets_page_fault(const struct nic_delivery *delivery)
{
	uint64_t *faults = &bf_nic.choices[BF_VNIC_PAGE_FAULTS];
	bool is_next = *faults & 1;

	if (!delivery->srq || delivery->srq->tags || delivery->packet->offset ||
	    !bf_nic_rules[delivery->packet->transport].is_reliable)
		return false;
	*faults >>= 1;
	return is_next;
}

/* The device gives the receive back, and has the sender try again. */
static struct nic_reply give_back(const struct nic_delivery *delivery, struct nic_inbound *inbound)
{
	struct nic_completion completion = bf_nic_completion_of(delivery);

	completion.status = IBV_WC_REM_ABORT_ERR;
	completion.fault = NIC_FAULT_PAGE;
	bf_nic_complete_inbound(delivery, inbound, &completion);
	return bf_nic_not_ready(delivery);
}

struct nic_reply bf_nic_receive_send(struct nic_delivery *delivery)
{
	const struct nic_packet *packet = delivery->packet;
	struct nic_completion completion = bf_nic_completion_of(delivery);
	struct nic_inbound *inbound;

	if (packet->transport == NIC_UC && bf_nic_is_cut_wrongly(delivery))
		return bf_nic_reject(delivery, IBV_WC_REM_INV_REQ_ERR);
	inbound = bf_nic_inbound_for(delivery);
	if (!inbound)
		return bf_nic_not_ready(delivery);
	if (inbound->receive.status)
		return bf_nic_fail_receive(delivery, inbound, inbound->receive.status);
	if (meets_page_fault(delivery))
		return give_back(delivery, inbound);
	delivery->access.right = IBV_ACCESS_LOCAL_WRITE;
	if (bf_nic_is_of_tag(inbound->match))
		return receive_expected(delivery, inbound);
	if (delivery->srq && delivery->srq->tags && !packet->offset)
		inbound->match =
			bf_nic_starts_with_tag(delivery) ? NIC_MATCH_UNEXPECTED : NIC_MATCH_NO_TAG;
	if (delivery->qp->transport == NIC_UD)
		completion.length += NIC_GRH_SIZE;
	if (bf_nic_is_cut_wrongly(delivery) ||
	    completion.length >
		    bf_nic_list_length(inbound->receive.sge, inbound->receive.sge_count))
		return fail_short_receive(delivery, inbound);
	if (completion.length && completion.length <= delivery->qp->scatter_limit &&
	    bf_nic_scatters_to_cqe(delivery->qp))
		completion.payload = delivery->payload;
	else if (!scatter(delivery, &inbound->receive, &completion))
		return fail_receive_key(delivery, inbound);
	return finish_send(delivery, inbound, &completion);
}
