#include "src/vnic/device/responder.h"

#include "src/vnic/device/counters.h"
#include "src/vnic/device/grh.h"
#include "src/vnic/device/lies.h"
#include "src/vnic/device/memory.h"
#include "src/vnic/device/model.h"
#include "src/vnic/device/multicast.h"
#include "src/vnic/device/outcomes.h"
#include "src/vnic/device/ports.h"
#include "src/vnic/device/qp.h"
#include "src/vnic/device/tags.h"

/* One packet at the QP that it is for. */
struct delivery {
	const struct nic_packet *packet;
	uint8_t *payload;
	struct nic_qp *qp;
	struct nic_srq *srq;
	struct nic_access access;
};

static const struct nic_reply accepted = { .answer = NIC_ACCEPTED };

static struct nic_reply refusal(enum ibv_wc_status status, enum nic_fault fault)
{
	return (struct nic_reply){ .answer = NIC_REFUSED, .status = status, .fault = fault };
}

static bool is_last(const struct nic_packet *packet)
{
	return packet->offset + packet->size == packet->length;
}

static bool is_reliably_connected(const struct nic_qp *qp)
{
	return qp->transport == NIC_RC || qp->transport == NIC_XRC_TARGET;
}

/* Refuses a request that no receive can report. Only a connection breaks for that. */
static struct nic_reply reject_with(const struct delivery *delivery, enum ibv_wc_status status,
				    enum ibv_event_type event)
{
	if (is_reliably_connected(delivery->qp) && !NIC_LIES(responder_survives)) {
		bf_nic_raise(&delivery->qp->object, event);
		bf_nic_qp_move(delivery->qp, IBV_QPS_ERR);
	}
	return refusal(status, NIC_FAULT_NONE);
}

static struct nic_reply reject(const struct delivery *delivery, enum ibv_wc_status status)
{
	return reject_with(delivery, status,
			   status == IBV_WC_REM_ACCESS_ERR ? IBV_EVENT_QP_ACCESS_ERR
							   : IBV_EVENT_QP_REQ_ERR);
}

/* Every packet but a message's last must be as long as the MTU of whoever gets it. */
static bool is_cut_wrongly(const struct delivery *delivery)
{
	const struct nic_packet *packet = delivery->packet;
	uint32_t mtu = bf_nic_qp_mtu(delivery->qp);

	return packet->transport != NIC_UD && packet->transport != NIC_SRD && packet->mtu != mtu &&
	       packet->length > BF_MIN(packet->mtu, mtu);
}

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

static bool starts_with_tag(const struct delivery *delivery)
{
	const struct nic_packet *packet = delivery->packet;

	return delivery->srq && delivery->srq->tags && packet->opcode != NIC_OP_WRITE_IMMEDIATE &&
	       !packet->offset && bf_nic_has_tag(delivery->payload, packet->length);
}

/*
 * A message whose sender gave up half way leaves its receive to that sender's next one, and a
 * datagram that was dropped leaves it to anybody's.
 */
static struct nic_inbound *inbound_for(const struct delivery *delivery)
{
	const struct nic_packet *packet = delivery->packet;
	struct nic_inbound *inbound;

	LIST_FOREACH(inbound, &delivery->qp->inbounds, link)
		if (packet->transport == NIC_UD ||
		    (inbound->source == packet->source && inbound->source_qp == packet->source_qp &&
		     inbound->srq_number == (delivery->srq ? delivery->srq->object.number : 0)))
			return inbound;
	inbound = take(delivery->qp, delivery->srq,
		       starts_with_tag(delivery) ? delivery->payload : NULL);
	if (inbound) {
		inbound->source = packet->source;
		inbound->source_qp = packet->source_qp;
	}
	return inbound;
}

static struct nic_reply not_ready(const struct delivery *delivery)
{
	return (struct nic_reply){ .answer = NIC_NOT_READY,
				   .rnr_timer = delivery->qp->attributes.min_rnr_timer };
}

static struct nic_completion completion_of(const struct delivery *delivery)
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

static void complete(const struct delivery *delivery, struct nic_inbound *inbound,
		     struct nic_completion *completion)
{
	completion->id = inbound->receive.id;
	completion->match = inbound->match;
	if (inbound->match == NIC_MATCH_UNEXPECTED && !completion->status)
		bf_nic_count_unexpected(delivery->srq);
	bf_nic_discard_inbound(inbound);
	bf_nic_complete(delivery->qp, delivery->access.cq, completion);
}

static struct nic_reply fail_receive(const struct delivery *delivery, struct nic_inbound *inbound,
				     enum ibv_wc_status status)
{
	struct nic_completion completion = completion_of(delivery);
	struct nic_qp *qp = delivery->qp;

	if (qp->transport != NIC_DC_TARGET && !qp->object.device->model->survives_receive_errors &&
	    !NIC_LIES(responder_survives))
		bf_nic_qp_move(qp, IBV_QPS_ERR);
	completion.status = status;
	complete(delivery, inbound, &completion);
	if (status == IBV_WC_LOC_LEN_ERR)
		return refusal(IBV_WC_REM_INV_REQ_ERR, NIC_FAULT_NONE);
	return refusal(IBV_WC_REM_OP_ERR, NIC_FAULT_NONE);
}

static struct nic_reply fail_invalidate(const struct delivery *delivery,
					struct nic_inbound *inbound)
{
	struct nic_reply reply = refusal(IBV_WC_REM_ACCESS_ERR, NIC_FAULT_NONE);

	fail_receive(delivery, inbound, IBV_WC_MW_BIND_ERR);
	/* A DC target lives on, and each retry would fail another receive. */
	if (is_reliably_connected(delivery->qp))
		reply.answer = NIC_OUTCOME(delivery->qp->object.device, failed_invalidate);
	return reply;
}

static struct nic_reply fail_short_receive(const struct delivery *delivery,
					   struct nic_inbound *inbound)
{
	if (delivery->qp->transport == NIC_UD && !delivery->srq &&
	    !NIC_OUTCOME(delivery->qp->object.device, short_datagram_receive))
		return (struct nic_reply){ .answer = NIC_NO_REPLY };
	return fail_receive(delivery, inbound, IBV_WC_LOC_LEN_ERR);
}

static struct nic_reply fail_receive_key(const struct delivery *delivery,
					 struct nic_inbound *inbound)
{
	const struct nic_device *device = delivery->qp->object.device;
	const struct nic_key *key = bf_nic_key_find(device, inbound->receive.sge[0].key);
	bool is_of_other_pd = key && key->is_region && key->pd != delivery->access.pd &&
			      is_reliably_connected(delivery->qp);

	return fail_receive(delivery, inbound,
			    is_of_other_pd ? NIC_OUTCOME(device, receive_of_other_pd)
					   : IBV_WC_LOC_PROT_ERR);
}

static bool store_grh(const struct delivery *delivery, const struct nic_receive *receive)
{
	struct ibv_grh grh = bf_nic_make_grh(delivery->qp->object.device, delivery->packet);

	return bf_nic_list_move(&delivery->access, receive->sge, 0, &grh, sizeof(grh),
				NIC_TO_MEMORY);
}

static bool invalidate(const struct delivery *delivery)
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
static uint64_t checked_length(const struct delivery *delivery, const struct nic_receive *receive,
			       uint32_t filled)
{
	uint64_t length = 0;

	if (!NIC_OUTCOME(delivery->qp->object.device, receive_overhang))
		return filled;
	for (const struct nic_sge *sge = receive->sge; length < filled; sge++)
		length += sge->length;
	return length;
}

static bool scatter(const struct delivery *delivery, const struct nic_receive *receive,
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
static struct nic_reply finish_send(const struct delivery *delivery, struct nic_inbound *inbound,
				    struct nic_completion *completion)
{
	inbound->is_half_filled = !is_last(delivery->packet);
	if (inbound->is_half_filled)
		return accepted;
	if (delivery->packet->opcode == NIC_OP_SEND_INVALIDATE && !invalidate(delivery))
		return fail_invalidate(delivery, inbound);
	complete(delivery, inbound, completion);
	return accepted;
}

/* A match is reported at once, and the data on its own if that takes more packets. */
static void report_match(const struct delivery *delivery, struct nic_inbound *inbound,
			 struct nic_completion *completion)
{
	struct nic_completion found = *completion;

	found.id = inbound->receive.id;
	found.match = NIC_MATCH_FOUND;
	bf_nic_complete(delivery->qp, delivery->access.cq, &found);
	inbound->match = NIC_MATCH_DELIVERED;
	completion->header = (struct ibv_tmh){ 0 };
}

static struct nic_reply receive_rendezvous(const struct delivery *delivery,
					   struct nic_inbound *inbound,
					   struct nic_completion *completion)
{
	const struct nic_receive *receive = &inbound->receive;

	if (bf_nic_start_rendezvous(delivery->qp, receive, delivery->payload,
				    delivery->packet->length)) {
		report_match(delivery, inbound, completion);
		bf_nic_discard_inbound(inbound);
		return accepted;
	}
	if (!is_last(delivery->packet))
		return fail_receive(delivery, inbound, IBV_WC_LOC_LEN_ERR);
	completion->length = BF_MIN(delivery->packet->length, receive->sge[0].length);
	if (!bf_nic_list_move(&delivery->access, receive->sge, 0, delivery->payload,
			      completion->length, NIC_TO_MEMORY))
		return fail_receive_key(delivery, inbound);
	inbound->match = NIC_MATCH_HEADERS_ONLY;
	return finish_send(delivery, inbound, completion);
}

/* The tag's buffer gets what follows the header. Only the large kind of CQE can carry that. */
static struct nic_reply receive_expected(const struct delivery *delivery,
					 struct nic_inbound *inbound)
{
	const struct nic_packet *packet = delivery->packet;
	const struct nic_receive *receive = &inbound->receive;
	struct nic_completion completion = completion_of(delivery);
	size_t skipped = packet->offset ? 0 : sizeof(completion.header);

	if (packet->length < sizeof(completion.header) || is_cut_wrongly(delivery))
		return fail_receive(delivery, inbound, IBV_WC_LOC_LEN_ERR);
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
		return fail_receive(delivery, inbound, IBV_WC_LOC_LEN_ERR);
	else if (!bf_nic_list_move(&delivery->access, receive->sge,
				   packet->offset + skipped - sizeof(completion.header),
				   delivery->payload + skipped, packet->size - skipped,
				   NIC_TO_MEMORY))
		return fail_receive_key(delivery, inbound);
	return finish_send(delivery, inbound, &completion);
}

static bool meets_page_fault(const struct delivery *delivery)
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
static struct nic_reply give_back(const struct delivery *delivery, struct nic_inbound *inbound)
{
	struct nic_completion completion = completion_of(delivery);

	completion.status = IBV_WC_REM_ABORT_ERR;
	completion.fault = NIC_FAULT_PAGE;
	complete(delivery, inbound, &completion);
	return not_ready(delivery);
}

static struct nic_reply receive_send(struct delivery *delivery)
{
	const struct nic_packet *packet = delivery->packet;
	struct nic_completion completion = completion_of(delivery);
	struct nic_inbound *inbound;

	if (packet->transport == NIC_UC && is_cut_wrongly(delivery))
		return reject(delivery, IBV_WC_REM_INV_REQ_ERR);
	inbound = inbound_for(delivery);
	if (!inbound)
		return not_ready(delivery);
	if (inbound->receive.status)
		return fail_receive(delivery, inbound, inbound->receive.status);
	if (meets_page_fault(delivery))
		return give_back(delivery, inbound);
	delivery->access.right = IBV_ACCESS_LOCAL_WRITE;
	if (bf_nic_is_of_tag(inbound->match))
		return receive_expected(delivery, inbound);
	if (delivery->srq && delivery->srq->tags && !packet->offset)
		inbound->match =
			starts_with_tag(delivery) ? NIC_MATCH_UNEXPECTED : NIC_MATCH_NO_TAG;
	if (delivery->qp->transport == NIC_UD)
		completion.length += NIC_GRH_SIZE;
	if (is_cut_wrongly(delivery) ||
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

static bool qp_grants(const struct nic_qp *qp, unsigned right)
{
	if (qp->transport == NIC_SRD || NIC_LIES(skip_qp_rights))
		return true;
	/* With no room for their responses, the kernel turns reads and atomics off. */
	if (right != IBV_ACCESS_REMOTE_WRITE && is_reliably_connected(qp) &&
	    !qp->attributes.max_dest_rd_atomic)
		return false;
	return qp->attributes.qp_access_flags & right;
}

/* Only a write's last packet has its immediate, so a longer one fails before it takes a receive. */
static struct nic_reply reject_key(const struct delivery *delivery)
{
	const struct nic_packet *packet = delivery->packet;
	bool takes_receive = packet->opcode == NIC_OP_WRITE_IMMEDIATE &&
			     packet->length <= packet->mtu && is_reliably_connected(delivery->qp);
	struct nic_inbound *inbound = takes_receive ? inbound_for(delivery) : NULL;

	if (!inbound)
		return reject(delivery, IBV_WC_REM_ACCESS_ERR);
	fail_receive(delivery, inbound,
		     NIC_OUTCOME(delivery->qp->object.device, receive_of_bad_write));
	return refusal(IBV_WC_REM_ACCESS_ERR, NIC_FAULT_NONE);
}

static struct nic_reply admit_rdma(struct delivery *delivery, unsigned right)
{
	const struct nic_packet *packet = delivery->packet;

	delivery->access.right = right;
	if (!qp_grants(delivery->qp, right))
		return reject(delivery, IBV_WC_REM_INV_REQ_ERR);
	if (delivery->qp->transport == NIC_SRD && !bf_nic_ah_for(delivery->qp->pd, packet->source))
		return refusal(IBV_WC_REM_OP_ERR, NIC_FAULT_NO_AH);
	if (right == IBV_ACCESS_REMOTE_ATOMIC && packet->remote_address % NIC_ATOMIC_SIZE &&
	    !NIC_LIES(skip_alignment_check))
		return reject(delivery, IBV_WC_REM_INV_REQ_ERR);
	if (packet->length && !packet->offset &&
	    !bf_nic_key_check(&delivery->access, packet->remote_key, packet->remote_address,
			      packet->length))
		return reject_key(delivery);
	if (!is_cut_wrongly(delivery))
		return accepted;
	/* It is the requester that gets a read's packets. */
	if (packet->opcode == NIC_OP_READ)
		return refusal(IBV_WC_LOC_LEN_ERR, NIC_FAULT_NONE);
	return reject_with(delivery, IBV_WC_REM_INV_REQ_ERR, IBV_EVENT_QP_ACCESS_ERR);
}

static struct nic_reply move(const struct delivery *delivery, void *bytes,
			     enum nic_direction direction)
{
	const struct nic_packet *packet = delivery->packet;

	if (packet->size && !bf_nic_key_move(&delivery->access, packet->remote_key,
					     packet->remote_address + packet->offset, bytes,
					     packet->size, direction))
		return reject(delivery, IBV_WC_REM_ACCESS_ERR);
	return accepted;
}

static struct nic_reply receive_write(struct delivery *delivery)
{
	const struct nic_packet *packet = delivery->packet;
	bool has_immediate = packet->opcode == NIC_OP_WRITE_IMMEDIATE;
	struct nic_reply reply = admit_rdma(delivery, IBV_ACCESS_REMOTE_WRITE);
	struct nic_completion completion;
	struct nic_inbound *inbound = NULL;

	if (reply.answer != NIC_ACCEPTED)
		return reply;
	if (has_immediate && packet->is_unsolicited != delivery->qp->is_unsolicited)
		return refusal(IBV_WC_REM_INV_REQ_ERR, NIC_FAULT_MISMATCH);
	if (has_immediate && !packet->is_unsolicited) {
		inbound = inbound_for(delivery);
		if (!inbound)
			return not_ready(delivery);
	}
	if (!NIC_LIES(lost_write))
		reply = move(delivery, delivery->payload, NIC_TO_MEMORY);
	if (reply.answer != NIC_ACCEPTED || !has_immediate || !is_last(packet))
		return reply;
	completion = completion_of(delivery);
	completion.is_unsolicited = !inbound;
	if (inbound)
		complete(delivery, inbound, &completion);
	else
		bf_nic_complete(delivery->qp, delivery->access.cq, &completion);
	return accepted;
}

static struct nic_reply receive_read(struct delivery *delivery)
{
	struct nic_reply reply = admit_rdma(delivery, IBV_ACCESS_REMOTE_READ);

	return reply.answer == NIC_ACCEPTED ? move(delivery, delivery->payload, NIC_FROM_MEMORY)
					    : reply;
}

static struct nic_reply receive_atomic(struct delivery *delivery)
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
	if (!is_ready(qp) || qp->object.is_suspended)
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
		return refusal(IBV_WC_REM_OP_ERR, NIC_FAULT_NO_QP);
	if (is_ready(qp) && !bf_nic_rules[qp->transport].is_connected)
		reply.fault = NIC_FAULT_QKEY;
	return reply;
}

static struct nic_reply serve(struct delivery *delivery)
{
	struct nic_qp *qp = delivery->qp;

	if (qp->transport == NIC_XRC_TARGET) {
		delivery->srq =
			bf_nic_by_number(qp->object.device, NIC_SRQ, delivery->packet->srq_number);
		if (!delivery->srq || !delivery->srq->xrcd ||
		    delivery->srq->xrcd->domain != qp->domain)
			return reject(delivery, IBV_WC_REM_INV_REQ_ERR);
		delivery->access.pd = delivery->srq->pd;
	}
	if (delivery->srq && delivery->srq->cq)
		delivery->access.cq = delivery->srq->cq;
	switch (delivery->packet->opcode) {
	case NIC_OP_WRITE:
	case NIC_OP_WRITE_IMMEDIATE:
		return receive_write(delivery);
	case NIC_OP_READ:
		return receive_read(delivery);
	case NIC_OP_COMPARE_SWAP:
	case NIC_OP_FETCH_ADD:
		return receive_atomic(delivery);
	default:
		if (delivery->srq)
			delivery->access.pd = delivery->srq->pd;
		return receive_send(delivery);
	}
}

/* A connection's first packet is announced, if it finds the QP still in RTR. */
static void establish(struct nic_qp *qp)
{
	bool is_connected = is_reliably_connected(qp) || qp->transport == NIC_UC;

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
	reply = serve(&(struct delivery){
		packet, payload, qp, qp->srq, { .qp = qp, .pd = qp->pd, .cq = qp->receive_cq } });
	if (reply.answer != NIC_ACCEPTED || !is_last(packet))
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
