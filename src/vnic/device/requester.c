#include "src/vnic/device/requester.h"

#include "src/vnic/device/delays.h"
#include "src/vnic/device/lies.h"
#include "src/vnic/device/memory.h"
#include "src/vnic/device/model.h"
#include "src/vnic/device/outcomes.h"
#include "src/vnic/device/ports.h"
#include "src/vnic/device/qp.h"
#include "src/vnic/device/responder.h"
#include "src/vnic/device/tags.h"

#define NEVER UINT64_MAX
#define RETRY_FOR_EVER 7
#define TIMEOUT_UNIT 4096ULL
#define SRD_RNR_WAIT 100000ULL
#define PAGE_WAIT 200000ULL
#define SRD_TIMEOUT 20000000ULL /* AWS publishes none */
#define USE_OWN_QKEY 0x80000000U

static uint8_t payload_buffer[NIC_PACKET_BYTES];
static uint64_t last_serial;
static uint64_t endless_waits;

static void finish(struct nic_transfer *transfer, enum ibv_wc_status status)
{
	const struct nic_send *send = &transfer->send;

	if (transfer->is_rendezvous) {
		bf_nic_continue_rendezvous(transfer, status);
	} else if (status || (send->flags & IBV_SEND_SIGNALED) || NIC_LIES(signal_everything)) {
		struct nic_completion completion = {
			.status = status,
			.fault = send->fault,
			.opcode = send->opcode,
			.id = send->id,
			.device_opcode = send->device_opcode,
			.length = transfer->length,
			.payload = transfer->into_cqe && !status ? send->bytes : NULL,
		};

		bf_nic_complete(transfer->qp, transfer->qp->send_cq, &completion);
	}
	bf_nic_discard_transfer(transfer);
}

/* The state changes first, so that whoever polls the completion finds it changed. */
static void fail(struct nic_transfer *transfer, enum ibv_wc_status status)
{
	struct nic_qp *qp = transfer->qp;

	if (qp->state != IBV_QPS_ERR && !bf_nic_fail_stream(qp, transfer->send.stream) &&
	    !NIC_LIES(requester_survives))
		bf_nic_qp_move(qp, qp->object.device->model->lacks_sqe
					   ? IBV_QPS_ERR
					   : bf_nic_rules[qp->transport].after_error);
	finish(transfer, status);
}

/* What goes wrong at one of an SRD QP's many peers leaves the QP as it was. */
static void fail_remotely(struct nic_transfer *transfer, enum ibv_wc_status status)
{
	if (transfer->qp->transport == NIC_SRD)
		finish(transfer, status);
	else
		fail(transfer, status);
}

/* It is no retry, and so never runs out. The request's keys are then checked again. */
static void wait_for_page(struct nic_transfer *transfer)
{
	transfer->is_checked = false;
	transfer->deadline = bf_nic.clock + PAGE_WAIT;
}

static struct nic_access local_access(struct nic_qp *qp, bool writes)
{
	return (struct nic_access){ .qp = qp,
				    .pd = qp->pd,
				    .right = writes ? IBV_ACCESS_LOCAL_WRITE : 0,
				    .cq = qp->send_cq };
}

static bool length_is_legal(const struct nic_qp *qp, const struct nic_send *send, uint64_t length)
{
	const struct nic_device *device = qp->object.device;

	if (bf_nic_is_atomic(send->opcode))
		return length == NIC_ATOMIC_SIZE ||
		       (length > NIC_ATOMIC_SIZE && !NIC_OUTCOME(device, long_atomic));
	/* The model knows the limits of the other transports. */
	if (qp->transport != NIC_UD)
		return true;
	return length <= (NIC_OUTCOME(device, datagram_over_mtu) ? bf_nic_qp_mtu(qp)
								 : device->model->max_datagram);
}

static void copy_locally(struct nic_transfer *transfer)
{
	const struct nic_sge *from = &transfer->send.sge[0], *to = &transfer->send.sge[1];
	struct nic_access reading = local_access(transfer->qp, false);
	struct nic_access writing = local_access(transfer->qp, true);
	bool is_allowed = bf_nic_list_check(&reading, from, 1, from->length) &&
			  bf_nic_list_check(&writing, to, 1, from->length);

	for (uint64_t offset = 0; is_allowed && offset < from->length; offset += NIC_PACKET_BYTES) {
		size_t size = BF_MIN(from->length - offset, NIC_PACKET_BYTES);

		is_allowed =
			bf_nic_list_move(&reading, from, offset, payload_buffer, size,
					 NIC_FROM_MEMORY) &&
			bf_nic_list_move(&writing, to, offset, payload_buffer, size, NIC_TO_MEMORY);
	}
	transfer->length = from->length;
	if (!is_allowed && bf_nic.awaits_page)
		wait_for_page(transfer);
	else if (!is_allowed)
		transfer->send.status = IBV_WC_LOC_PROT_ERR;
}

/* A card that aborts half-filled receives may find a send's bad key after its first packets. */
static uint32_t checked_first(const struct nic_transfer *transfer)
{
	if (transfer->send.opcode == NIC_OP_SEND && transfer->qp->transport == NIC_RC &&
	    NIC_OUTCOME(transfer->qp->object.device, half_filled_receive))
		return BF_MIN(transfer->length, NIC_PACKET_BYTES);
	return transfer->length;
}

/* Sets the request's status if it has a fault that shows before anything is sent. */
static void check(struct nic_transfer *transfer)
{
	struct nic_send *send = &transfer->send;
	bool is_inline = send->flags & IBV_SEND_INLINE, fetches = bf_nic_fetches(send->opcode);
	uint64_t length =
		is_inline ? send->byte_count : bf_nic_list_length(send->sge, send->sge_count);
	struct nic_access access = local_access(transfer->qp, fetches);

	if (!(bf_nic_rules[transfer->qp->transport].opcodes & BF_BIT(send->opcode)) ||
	    (is_inline && fetches)) {
		send->status = IBV_WC_LOC_QP_OP_ERR;
		send->fault = NIC_FAULT_OPCODE;
	}
	if (send->status || bf_nic_is_local(send->opcode))
		return;
	if (length > send->max_length || !length_is_legal(transfer->qp, send, length)) {
		send->status = IBV_WC_LOC_LEN_ERR;
		return;
	}
	if (bf_nic_is_atomic(send->opcode))
		length = NIC_ATOMIC_SIZE;
	transfer->length = length;
	transfer->into_cqe = fetches && length && length <= send->scatter_limit &&
			     (send->flags & IBV_SEND_SIGNALED) &&
			     bf_nic_scatters_to_cqe(transfer->qp);
	if (is_inline || transfer->into_cqe ||
	    bf_nic_list_check(&access, send->sge, send->sge_count, checked_first(transfer)))
		return;
	if (bf_nic.awaits_page)
		wait_for_page(transfer);
	else if (fetches && transfer->qp->object.device->model->checks_keys_at_response)
		transfer->has_bad_key = true;
	else
		send->status = IBV_WC_LOC_PROT_ERR;
}

/* Returns whether there are packets to send. Otherwise the transfer is gone, or waits. */
static bool begin(struct nic_transfer *transfer)
{
	struct nic_send *send = &transfer->send;
	struct nic_qp *qp = transfer->qp;

	if (bf_nic_stream_has_failed(qp, send->stream)) {
		finish(transfer, IBV_WC_WR_FLUSH_ERR);
		return false;
	}
	transfer->is_checked = true;
	check(transfer);
	if (!send->status && send->opcode == NIC_OP_LOCAL)
		send->status = qp->object.device->model->execute(qp, send);
	if (!send->status && send->opcode == NIC_OP_COPY)
		copy_locally(transfer);
	if (!transfer->is_checked)
		return false;
	if (send->status)
		fail(transfer, send->status);
	else if (bf_nic_is_local(send->opcode))
		finish(transfer, IBV_WC_SUCCESS);
	else
		return true;
	return false;
}

static void address(struct nic_packet *packet, const struct nic_qp *qp)
{
	struct nic_destination *destination = &packet->destination;

	packet->source = qp->object.device->address;
	packet->source_qp = qp->object.number;
	if (bf_nic_rules[qp->transport].is_connected) {
		destination->address = qp->peer;
		destination->qp_num = qp->attributes.dest_qp_num;
		destination->lid = qp->attributes.dest.dlid;
		destination->source_path_bits = qp->attributes.dest.src_path_bits;
		destination->service_level = qp->attributes.dest.sl;
		return;
	}
	if (destination->qkey & USE_OWN_QKEY)
		destination->qkey = qp->attributes.qkey;
	if (!bf_nic_gid(qp->object.device, destination->gid_index, packet->source_gid))
		destination->address = destination->is_multicast = 0;
}

static struct nic_packet next_packet(const struct nic_transfer *transfer)
{
	const struct nic_send *send = &transfer->send;
	const struct nic_qp *qp = transfer->qp;
	uint32_t mtu = bf_nic_qp_mtu(qp), on_wire = BF_MAX((transfer->length + mtu - 1) / mtu, 1);
	struct nic_packet packet = {
		.destination = send->destination,
		.serial = ++last_serial,
		.transport = qp->transport,
		.opcode = send->opcode,
		.is_solicited = send->flags & IBV_SEND_SOLICITED,
		.is_unsolicited = qp->is_unsolicited,
		.spares_target = transfer->has_bad_key &&
				 !NIC_OUTCOME(qp->object.device, target_of_bad_atomic),
		.mtu = mtu,
		.psn = qp->attributes.sq_psn,
		.next_psn = (qp->attributes.sq_psn + on_wire) & NIC_PSN_MASK,
		.srq_number = send->srq_number,
		.immediate = send->immediate,
		.remote_key = send->remote_key,
		.remote_address = send->remote_address,
		.compare = send->compare,
		.swap_or_add = send->swap_or_add,
		.length = transfer->length,
		.offset = transfer->offset,
		.size = BF_MIN(transfer->length - transfer->offset, NIC_PACKET_BYTES),
	};

	address(&packet, qp);
	return packet;
}

/* InfiniBand's encoding: 10, 20, 30, 40, 60, 80, 120 microseconds and so on, and 0 the longest. */
static uint64_t rnr_wait(uint8_t code)
{
	code = code % 32 ? code % 32 : 32;
	return code == 1 ? 10000 : (code % 2 ? 15000ULL : 10000ULL) << code / 2;
}

static void wait_for_receive(struct nic_transfer *transfer, struct nic_reply reply)
{
	const struct nic_qp *qp = transfer->qp;
	uint8_t limit = qp->attributes.rnr_retry;

	endless_waits += limit == RETRY_FOR_EVER;
	if (limit < RETRY_FOR_EVER && transfer->rnr_retries++ >= limit)
		fail_remotely(transfer, IBV_WC_RNR_RETRY_EXC_ERR);
	else
		transfer->deadline =
			bf_nic.clock +
			(qp->transport == NIC_SRD ? SRD_RNR_WAIT : rnr_wait(reply.rnr_timer));
}

/* Nothing else here gives these statuses to a send that was sound. */
static enum ibv_wc_status timeout_status(void)
{
	uint64_t chosen = bf_nic.choices[BF_VNIC_TIMEOUT_STATUS];

	if (chosen == IBV_WC_BAD_RESP_ERR || chosen == IBV_WC_REM_ABORT_ERR ||
	    chosen == IBV_WC_LOC_QP_OP_ERR || chosen == IBV_WC_GENERAL_ERR)
		return chosen;
	return IBV_WC_RETRY_EXC_ERR;
}

/* SRD has no count of retries. A peer that says nothing gets one more try, after a timeout. */
static void give_up_on_peer(struct nic_transfer *transfer)
{
	struct nic_send *send = &transfer->send;
	const struct nic_qp *qp = transfer->qp;

	if (send->fault == NIC_FAULT_NO_QP &&
	    (NIC_OUTCOME(qp->object.device, missing_peer) ||
	     bf_nic.choices[BF_VNIC_TIMEOUT_STATUS] == IBV_WC_RESP_TIMEOUT_ERR))
		send->fault = NIC_FAULT_NONE;
	if (!send->fault && bf_nic.seed && !transfer->retries++) {
		transfer->deadline = bf_nic.clock + SRD_TIMEOUT;
		return;
	}
	if (!send->fault && qp->answered_by && qp->answered_by == send->destination.address)
		send->fault = NIC_FAULT_FELL_SILENT;
	finish(transfer, timeout_status());
}

static void wait_for_timeout(struct nic_transfer *transfer)
{
	const struct ib_uverbs_modify_qp *attributes = &transfer->qp->attributes;

	transfer->retries++;
	transfer->deadline =
		attributes->timeout ? bf_nic.clock + (TIMEOUT_UNIT << attributes->timeout) : NEVER;
}

static bool keep_response(struct nic_transfer *transfer, void *payload, size_t size)
{
	struct nic_access access = local_access(transfer->qp, true);

	if (transfer->into_cqe) {
		memcpy(transfer->send.bytes, payload, size);
		return true;
	}
	return !transfer->has_bad_key &&
	       bf_nic_list_move(&access, transfer->send.sge, transfer->offset, payload, size,
				NIC_TO_MEMORY);
}

/* Returns whether the transfer now waits, as it may on a device that is like hardware. */
static bool put_off(struct nic_transfer *transfer)
{
	uint64_t delay = bf_nic_qp_delay(transfer->qp);

	transfer->is_delayed = delay;
	if (delay)
		transfer->deadline = bf_nic.clock + delay;
	return delay;
}

/* Of a request that has been sent, and that no error in a reply has ended. */
static enum ibv_wc_status last_status(const struct nic_transfer *transfer, struct nic_reply reply)
{
	if (transfer->qp->transport == NIC_UD && (transfer->send.flags & IBV_SEND_SIGNALED) &&
	    (reply.answer == NIC_NOT_READY || reply.fault == NIC_FAULT_QKEY))
		return NIC_OUTCOME(transfer->qp->object.device, dropped_datagram);
	return IBV_WC_SUCCESS;
}

/* Returns whether the transfer has another packet to send at once. */
static bool take_reply(struct nic_transfer *transfer, const struct nic_packet *packet,
		       struct nic_reply reply, void *payload)
{
	struct nic_qp *qp = transfer->qp;

	if (reply.answer != NIC_NO_REPLY)
		qp->answered_by = packet->destination.address;
	if (reply.fault == NIC_FAULT_PAGE && bf_nic_rules[qp->transport].is_reliable) {
		wait_for_page(transfer);
		return false;
	}
	if (reply.answer != NIC_ACCEPTED && bf_nic_rules[qp->transport].is_reliable) {
		transfer->send.fault = reply.fault;
		if (reply.answer == NIC_REFUSED)
			fail_remotely(transfer, reply.status);
		else if (reply.answer == NIC_NOT_READY)
			wait_for_receive(transfer, reply);
		else if (qp->transport == NIC_SRD)
			give_up_on_peer(transfer);
		else
			wait_for_timeout(transfer);
		return false;
	}
	if (bf_nic_fetches(packet->opcode) && !keep_response(transfer, payload, packet->size)) {
		fail(transfer, IBV_WC_LOC_PROT_ERR);
		return false;
	}
	transfer->offset += packet->size;
	if (transfer->offset < transfer->length && reply.answer == NIC_ACCEPTED)
		return !put_off(transfer);
	qp->attributes.sq_psn = packet->next_psn;
	finish(transfer, last_status(transfer, reply));
	return false;
}

static bool gather(struct nic_transfer *transfer, size_t size)
{
	struct nic_access access = local_access(transfer->qp, false);
	bool is_allowed = true;

	if (transfer->send.flags & IBV_SEND_INLINE)
		memcpy(payload_buffer, transfer->send.bytes, size);
	else
		is_allowed = bf_nic_list_move(&access, transfer->send.sge, transfer->offset,
					      payload_buffer, size, NIC_FROM_MEMORY);
	payload_buffer[0] ^= transfer->qp->corrupts_next_packet;
	transfer->qp->corrupts_next_packet = false;
	return is_allowed;
}

static bool is_lost_for_good(const struct nic_qp *qp, const struct nic_packet *packet)
{
	bool is_send = packet->opcode == NIC_OP_SEND || packet->opcode == NIC_OP_SEND_IMMEDIATE;

	return !is_send && packet->destination.address == packet->source &&
	       !NIC_OUTCOME(qp->object.device, rdma_to_itself);
}

static bool send_packet(struct nic_transfer *transfer)
{
	struct nic_packet packet = next_packet(transfer);
	struct nic_reply reply = { .answer = NIC_NO_REPLY };

	if (!bf_nic_fetches(packet.opcode) && !gather(transfer, packet.size)) {
		if (bf_nic.awaits_page)
			wait_for_page(transfer);
		else
			fail(transfer, IBV_WC_LOC_PROT_ERR);
		return false;
	}
	if (is_lost_for_good(transfer->qp, &packet)) {
		transfer->deadline = NEVER;
		return false;
	}
	if (packet.destination.is_multicast) {
		if (bf_nic.send_remote)
			bf_nic.send_remote(&packet, payload_buffer);
		bf_nic_respond_in_group(&packet, payload_buffer);
	} else if (bf_nic_device_at(packet.destination.address)) {
		reply = bf_nic_respond(&packet, payload_buffer);
	} else if (packet.destination.address && bf_nic.send_remote &&
		   bf_nic.send_remote(&packet, payload_buffer)) {
		transfer->awaited = packet.serial;
		return false;
	}
	return take_reply(transfer, &packet, reply, payload_buffer);
}

static bool may_send(const struct nic_qp *qp)
{
	return qp->state == IBV_QPS_RTS || qp->state == IBV_QPS_SQD;
}

/* Returns whether that changed anything, which one more of endless retries does not. */
static bool run(struct nic_transfer *transfer)
{
	uint64_t endless_before = endless_waits;
	bool is_retry = transfer->deadline && !transfer->is_delayed;

	if (transfer->awaited || transfer->deadline > bf_nic.clock)
		return false;
	transfer->deadline = 0;
	transfer->is_delayed = false;
	if (transfer->qp->transport != NIC_SRD &&
	    transfer->retries > transfer->qp->attributes.retry_cnt)
		fail(transfer, timeout_status());
	else if (transfer->is_checked || begin(transfer))
		while (send_packet(transfer))
			continue;
	return !is_retry || endless_waits == endless_before;
}

static struct nic_transfer *take(struct nic_qp *qp, bool may_overtake)
{
	struct nic_transfer *transfer = TAILQ_FIRST(&qp->rendezvous);

	if (transfer) {
		TAILQ_REMOVE(&qp->rendezvous, transfer, link);
		TAILQ_INSERT_TAIL(&qp->transfers, transfer, link);
		return transfer;
	}
	transfer = bf_nic_alloc_raw(sizeof(*transfer));
	if (!transfer)
		return NULL;
	memset(transfer, 0, offsetof(struct nic_transfer, send.sge));
	if (!qp->object.device->model->take_send(qp, &transfer->send)) {
		bf_nic_free(transfer, sizeof(*transfer));
		if (TAILQ_EMPTY(&qp->transfers))
			qp->work_since_idle = 0;
		return NULL;
	}
	if (qp->lacks_atomics && bf_nic_is_atomic(transfer->send.opcode))
		transfer->send.status = IBV_WC_LOC_QP_OP_ERR;
	bf_nic_show_send(qp, &transfer->send);
	transfer->qp = qp;
	if (may_overtake && bf_nic_random() > UINT32_MAX / 2)
		TAILQ_INSERT_HEAD(&qp->transfers, transfer, link);
	else
		TAILQ_INSERT_TAIL(&qp->transfers, transfer, link);
	return transfer;
}

/* SRD takes a request while others wait, though not past a mere delay unless it reorders. */
static bool may_overlap(const struct nic_qp *qp)
{
	const struct nic_transfer *last = TAILQ_LAST(&qp->transfers, nic_transfers);

	return !last || (qp->transport == NIC_SRD &&
			 (!last->is_delayed || NIC_OUTCOME(qp->object.device, order)));
}

static bool may_take(const struct nic_qp *qp)
{
	uint64_t burst = bf_nic.choices[BF_VNIC_BURST];

	return qp->state == IBV_QPS_RTS &&
	       qp->taken_in_step < (burst ? burst : NIC_MAX_WQES_PER_STEP) && may_overlap(qp);
}

bool bf_nic_flush_sends(struct nic_qp *qp)
{
	for (unsigned count = 0;; count++) {
		struct nic_transfer *transfer = TAILQ_FIRST(&qp->transfers);

		if (!transfer && count < NIC_MAX_WQES_PER_STEP)
			transfer = take(qp, false);
		if (!transfer)
			return count;
		finish(transfer, IBV_WC_WR_FLUSH_ERR);
	}
}

bool bf_nic_run_requester(struct nic_qp *qp)
{
	bool reorders = qp->transport == NIC_SRD &&
			(bf_nic.choices[BF_VNIC_REORDER] || NIC_OUTCOME(qp->object.device, order));
	struct nic_transfer *transfer, *next;
	bool progress = false;

	while (reorders && may_take(qp) && (transfer = take(qp, true))) {
		qp->taken_in_step++;
		put_off(transfer);
	}
	for (transfer = TAILQ_FIRST(&qp->transfers); transfer && may_send(qp); transfer = next) {
		next = TAILQ_NEXT(transfer, link);
		progress |= run(transfer);
	}
	while (may_take(qp) && (transfer = take(qp, false))) {
		qp->taken_in_step++;
		progress |= put_off(transfer) || run(transfer);
	}
	if (qp->state == IBV_QPS_ERR || qp->state == IBV_QPS_SQE)
		progress |= bf_nic_flush_sends(qp);
	if (qp->announce_drain && TAILQ_EMPTY(&qp->transfers)) {
		qp->announce_drain = false;
		bf_nic_raise(&qp->object, IBV_EVENT_SQ_DRAINED);
		progress = true;
	}
	return progress;
}

void bf_nic_take_reply(const struct nic_packet *packet, struct nic_reply reply, void *payload)
{
	struct nic_device *device = bf_nic_device_at(packet->source);
	struct nic_qp *qp = device ? bf_nic_by_number(device, NIC_QP, packet->source_qp) : NULL;
	struct nic_transfer *transfer;

	if (!qp || !may_send(qp) || !packet->serial || !bf_nic_packet_is_legal(packet) ||
	    !bf_nic_reply_is_legal(reply))
		return;
	TAILQ_FOREACH(transfer, &qp->transfers, link) {
		if (transfer->awaited == packet->serial &&
		    transfer->send.opcode == packet->opcode && transfer->length == packet->length &&
		    transfer->offset == packet->offset) {
			transfer->awaited = 0;
			take_reply(transfer, packet, reply, payload);
			return;
		}
	}
}

/* Their packets are sent again, and then find nobody there. */
void bf_nic_node_is_gone(unsigned node)
{
	struct nic_transfer *transfer;
	struct nic_qp *qp;

	NIC_EACH(qp, NIC_QP)
		TAILQ_FOREACH(transfer, &qp->transfers, link)
			if (next_packet(transfer).destination.address / NIC_PORTS_PER_NODE == node)
				transfer->awaited = 0;
}

uint64_t bf_nic_first_deadline(void)
{
	struct nic_transfer *transfer;
	uint64_t first = NEVER;
	struct nic_qp *qp;

	NIC_EACH(qp, NIC_QP)
		TAILQ_FOREACH(transfer, &qp->transfers, link)
			if (transfer->deadline && may_send(qp) && !qp->object.is_suspended)
				first = BF_MIN(first, transfer->deadline);
	return first;
}

uint64_t bf_nic_last_deadline(void)
{
	struct nic_transfer *transfer;
	struct nic_qp *qp;
	uint64_t last = 0;

	NIC_EACH(qp, NIC_QP)
		TAILQ_FOREACH(transfer, &qp->transfers, link)
			if (transfer->deadline != NEVER)
				last = BF_MAX(last, transfer->deadline);
	return last;
}
