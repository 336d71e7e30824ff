#include "src/vnic/device/efa/efa.h"

#include "src/vnic/device/counters.h"
#include "src/vnic/device/junk.h"
#include "src/vnic/device/outcomes.h"

#include <endian.h>

#define SPEED_EDR 32
#define WIDTH_4X 2
#define CARD_QPS 256
#define RETRY_FOR_EVER 7

enum efa_status {
	EFA_OK,
	EFA_FLUSHED,
	EFA_INTERNAL_ERROR,
	EFA_UNSUPPORTED,
	EFA_BAD_AH,
	EFA_BAD_LKEY,
	EFA_BAD_LENGTH,
	EFA_REMOTE_BAD_ADDRESS,
	EFA_REMOTE_ABORT,
	EFA_REMOTE_BAD_QP,
	EFA_REMOTE_NOT_READY,
	EFA_REMOTE_BAD_LENGTH,
	EFA_BAD_RESPONSE,
	EFA_UNRESPONSIVE,
	EFA_REMOTE_UNKNOWN_PEER,
	EFA_UNREACHABLE,
	EFA_FEATURE_MISMATCH = 18,
	EFA_UNKNOWN = 0xff, /* to libefa */
};

static void describe(struct nic_device *device)
{
	device->attributes.base = (struct ib_uverbs_query_device_resp){
		.vendor_id = device->model->pci_vendor,
		.max_mr_size = 96ULL << 30,
		.page_size_cap = 0xfffff000,
		.max_qp = bf_nic.seed ? CARD_QPS : 1024,
		.max_qp_wr = NIC_OUTCOME(device, max_sq_wr),
		.max_sge = EFA_MAX_SEND_SGE,
		.max_sge_rd = 1,
		.max_cq = 2048,
		.max_cqe = EFA_MAX_CQE,
		.max_mr = 32768, /* so that keys have 24 bits */
		.max_pd = 1024,
		.max_ah = 32768,
		.max_pkeys = 1,
	};
	device->port = (struct ib_uverbs_query_port_resp){
		.max_msg_sz = EFA_MTU,
		.gid_tbl_len = 1,
		.pkey_tbl_len = 1,
		.max_mtu = IBV_MTU_4096,
		.active_mtu = IBV_MTU_4096,
		.lmc = 1,
		.max_vl_num = 1,
		.active_width = WIDTH_4X,
		.active_speed = SPEED_EDR,
	};
	device->vectors = NIC_OUTCOME(device, event_queues) ? 4 : 1;
}

bool bf_efa_cq_is_legal(uint32_t entries, uint32_t entry_size, bool reports_gid)
{
	return entries && entries <= EFA_MAX_CQE && !(entries & (entries - 1)) &&
	       (entry_size == sizeof(struct efa_cqe) ||
		(!reports_gid && entry_size == offsetof(struct efa_cqe, source_gid)));
}

bool bf_efa_start_cq(struct nic_cq *cq, uint64_t ring, uint32_t entries, uint32_t entry_size,
		     bool reports_gid)
{
	if (!bf_efa_cq_is_legal(entries, entry_size, reports_gid) ||
	    !bf_nic_ring_is_legal(ring, entries, EFA_MAX_SUB_CQS * entry_size))
		return false;
	cq->entries = entries;
	*(struct efa_cq *)cq->object.data = (struct efa_cq){ .ring = ring,
							     .entry_size = entry_size,
							     .sub_cqs = EFA_SUB_CQS,
							     .reports_gid = reports_gid };
	return true;
}

bool bf_efa_start_qp(struct nic_qp *qp, uint64_t send_ring, uint32_t send_depth,
		     uint64_t receive_ring, uint32_t receive_depth)
{
	struct efa_qp *efa = qp->object.data;

	if (!bf_nic_ring_is_legal(send_ring, send_depth, EFA_WIDE_WQE) ||
	    !bf_nic_ring_is_legal(receive_ring, receive_depth,
				  sizeof(struct efa_receive_descriptor)))
		return false;
	efa->send = (struct efa_queue){ .ring = send_ring,
					.stride = sizeof(struct efa_send_wqe),
					.sub_cq = EFA_SEND_SUB_CQ,
					.depth = send_depth };
	efa->receive = (struct efa_queue){ .ring = receive_ring,
					   .stride = sizeof(struct efa_receive_descriptor),
					   .sub_cq = EFA_RECEIVE_SUB_CQ,
					   .depth = receive_depth };
	return true;
}

void bf_efa_shift_sub_cqs(struct nic_qp *qp, uint32_t count)
{
	uint64_t further = bf_nic.choices[BF_VNIC_SUB_CQ];
	struct efa_qp *efa = qp->object.data;

	efa->send.sub_cq = (EFA_SEND_SUB_CQ + further % 4) % count;
	efa->receive.sub_cq = (EFA_RECEIVE_SUB_CQ + further / 4) % count;
}

bool bf_efa_prepare_move(struct nic_qp *qp, enum ibv_qp_state from, enum ibv_qp_state to)
{
	/* The kernel does not learn of errors, so it may ask to leave SQE as if from RTS. */
	if (to != IBV_QPS_RESET && to != IBV_QPS_ERR && from != qp->state &&
	    (qp->state != IBV_QPS_SQE || to != IBV_QPS_RTS))
		return false;
	if (from == IBV_QPS_RESET && to == IBV_QPS_INIT)
		qp->attributes.rnr_retry = RETRY_FOR_EVER;
	return true;
}

static void reset(struct nic_qp *qp)
{
	struct efa_qp *efa = qp->object.data;

	efa->send.posted = efa->send.taken = 0;
	efa->receive.posted = efa->receive.taken = 0;
}

/* Copies the next descriptor and consumes it, or returns false. */
static bool take(struct nic_qp *qp, struct efa_queue *queue, enum nic_doorbell doorbell, void *to)
{
	size_t size = queue->stride;
	uint16_t waiting;

	bf_nic.bus->doorbell(&qp->object, doorbell, &queue->posted);
	waiting = queue->posted - queue->taken;
	if (!waiting || !queue->depth)
		return false;
	if (waiting > queue->depth)
		bf_nic_complain("ring.overflow", qp->object.number,
				"%u descriptors wait in a ring of %u", waiting, queue->depth);
	else if (queue->posted > UINT16_MAX)
		bf_nic_complain("doorbell.reserved", qp->object.number,
				"a doorbell has %#x, which is no count of 16 bits", queue->posted);
	if (!bf_nic_read_queue(&qp->object,
			       queue->ring + (queue->taken & (queue->depth - 1)) * size, to, size))
		return false;
	queue->taken++;
	return true;
}

static void fail(struct nic_send *send, enum nic_fault fault)
{
	send->status = IBV_WC_LOC_QP_OP_ERR;
	send->fault = fault;
}

static void refuse(const struct nic_qp *qp, struct nic_send *send, const char *check,
		   const char *what)
{
	bf_nic_complain(check, qp->object.number, "send request %u has %s", (unsigned)send->id,
			what);
	fail(send, NIC_FAULT_NONE);
}

static uint64_t address_of(const struct efa_buffer *buffer)
{
	return (uint64_t)buffer->address_high << 32 | buffer->address_low;
}

static void decode_buffers(const struct nic_qp *qp, const struct efa_buffer *buffers,
			   uint32_t count, struct nic_send *send)
{
	for (uint32_t i = 0; i < count; i++) {
		send->sge[send->sge_count++] =
			(struct nic_sge){ address_of(&buffers[i]), buffers[i].length,
					  buffers[i].key };
		if (buffers[i].key & ~EFA_KEY_MASK)
			refuse(qp, send, "wqe.reserved", "an lkey of more than 24 bits");
	}
}

static bool is_wide(const struct nic_qp *qp)
{
	return ((const struct efa_qp *)qp->object.data)->send.stride == EFA_WIDE_WQE;
}

static void decode_inline(const struct nic_qp *qp, const union efa_wide_wqe *wide, size_t offset,
			  struct nic_send *send)
{
	if (wide->head.length > (is_wide(qp) ? EFA_MAX_WIDE_INLINE : EFA_MAX_INLINE)) {
		refuse(qp, send, "wqe.size", "more data than a WQE holds");
		return;
	}
	send->flags |= IBV_SEND_INLINE;
	send->byte_count = wide->head.length;
	memcpy(send->bytes, wide->bytes + offset, send->byte_count);
}

static void decode_send(const struct nic_qp *qp, const union efa_wide_wqe *wide,
			struct nic_send *send)
{
	const struct efa_send_wqe *wqe = &wide->head;

	send->opcode = wqe->kind & EFA_HAS_IMMEDIATE ? NIC_OP_SEND_IMMEDIATE : NIC_OP_SEND;
	send->max_length = EFA_MTU;
	if (wqe->kind & EFA_IS_INLINE)
		decode_inline(qp, wide, offsetof(struct efa_send_wqe, bytes), send);
	else if (wqe->length > EFA_MAX_SEND_SGE)
		refuse(qp, send, "wqe.size", "more data than a WQE holds");
	else
		decode_buffers(qp, wqe->buffers, wqe->length, send);
}

static void decode_rdma(const struct nic_qp *qp, const union efa_wide_wqe *wide,
			struct nic_send *send)
{
	const struct efa_send_wqe *wqe = &wide->head;
	bool is_inline = wqe->kind & EFA_IS_INLINE;
	uint32_t length = is_inline || !wqe->length ? wqe->length : wqe->buffers[1].length;

	send->opcode = wqe->kind & EFA_HAS_IMMEDIATE ? NIC_OP_WRITE_IMMEDIATE : NIC_OP_WRITE;
	if ((wqe->kind & EFA_OPERATION_MASK) == EFA_READ)
		send->opcode = NIC_OP_READ;
	send->max_length = EFA_MAX_RDMA_SIZE;
	send->remote_address = address_of(&wqe->buffers[0]);
	send->remote_key = wqe->buffers[0].key;
	if (is_inline && (send->opcode == NIC_OP_READ || !is_wide(qp)))
		fail(send, NIC_FAULT_OPCODE);
	else if (!is_inline && wqe->length > 1)
		refuse(qp, send, "wqe.size", "more than one local buffer for RDMA");
	else if (wqe->buffers[0].length != length)
		refuse(qp, send, "wqe.length", "different local and remote lengths");
	else if (is_inline)
		decode_inline(qp, wide, offsetof(struct efa_send_wqe, buffers[1]), send);
	else
		decode_buffers(qp, &wqe->buffers[1], wqe->length, send);
}

static void check_control(const struct nic_qp *qp, const struct efa_send_wqe *wqe, bool phase,
			  struct nic_send *send)
{
	const struct efa_qp *efa = qp->object.data;
	uint8_t known_kind = EFA_OPERATION_MASK | EFA_HAS_IMMEDIATE | EFA_IS_INLINE;

	if ((wqe->control & EFA_PHASE) != phase)
		refuse(qp, send, "wqe.phase", "the phase of another pass through the ring");
	else if ((wqe->kind & ~known_kind) != EFA_IS_META ||
		 (wqe->control & ~(EFA_PHASE | EFA_WANTS_COMPLETION)) != EFA_FIRST_AND_LAST)
		refuse(qp, send, "wqe.control", "wrong control bits");
	else if ((wqe->kind & EFA_OPERATION_MASK) > EFA_WRITE)
		refuse(qp, send, "wqe.opcode", "an unknown operation");
	else if ((wqe->kind & EFA_OPERATION_MASK) == EFA_READ && (wqe->kind & EFA_HAS_IMMEDIATE))
		refuse(qp, send, "wqe.control", "a read with an immediate");
	else if (wqe->reserved || (wqe->hints & ~EFA_HINTS_MASK) ||
		 !bf_nic_is_blank(wqe->more_reserved, sizeof(wqe->more_reserved)) ||
		 (!efa->has_long_ids && !bf_nic_is_blank(wqe->id_high, sizeof(wqe->id_high))))
		refuse(qp, send, "wqe.reserved", "reserved bits set");
}

static bool take_send(struct nic_qp *qp, struct nic_send *send)
{
	struct efa_qp *efa = qp->object.data;
	bool phase = efa->send.taken & efa->send.depth;
	union efa_wide_wqe wide;
	struct efa_send_wqe wqe;
	const struct nic_ah *ah;

	if (!take(qp, &efa->send, NIC_SEND_DOORBELL, &wide))
		return false;
	wqe = wide.head;
	if (efa->has_long_ids)
		memcpy(&send->id, wqe.id_high, sizeof(wqe.id_high));
	send->id = send->id << 16 | wqe.id;
	send->destination.handle = wqe.ah;
	send->hints = wqe.hints;
	send->destination.service_level = efa->service_level;
	send->flags = wqe.control & EFA_WANTS_COMPLETION ? IBV_SEND_SIGNALED : 0;
	send->immediate = htobe32(wqe.immediate);
	send->destination.qp_num = wqe.remote_qpn;
	send->destination.qkey = wqe.qkey;
	ah = bf_nic_by_number(qp->object.device, NIC_AH, wqe.ah);
	if (ah && ah->pd == qp->pd) {
		send->destination.address = ah->address;
		memcpy(send->destination.gid, ah->gid, sizeof(ah->gid));
	} else {
		fail(send, NIC_FAULT_AH);
	}
	check_control(qp, &wqe, phase, send);
	if ((wqe.kind & EFA_OPERATION_MASK) == EFA_SEND)
		decode_send(qp, &wide, send);
	else
		decode_rdma(qp, &wide, send);
	return true;
}

static bool take_receive(struct nic_qp *qp, struct nic_receive *receive)
{
	struct efa_queue *queue = &((struct efa_qp *)qp->object.data)->receive;
	struct efa_receive_descriptor descriptor;
	bool is_sound = true;

	while (receive->sge_count < EFA_MAX_RECEIVE_SGE &&
	       take(qp, queue, NIC_RECEIVE_DOORBELL, &descriptor)) {
		uint32_t control = descriptor.key_and_control & ~EFA_KEY_MASK;

		if (!receive->sge_count)
			receive->id = descriptor.id;
		is_sound &= (control & ~EFA_LAST_DESCRIPTOR) ==
			    (receive->sge_count ? 0 : EFA_FIRST_DESCRIPTOR);
		receive->sge[receive->sge_count++] = (struct nic_sge){
			(uint64_t)descriptor.address_high << 32 | descriptor.address_low,
			descriptor.length, descriptor.key_and_control & EFA_KEY_MASK
		};
		if (!(control & EFA_LAST_DESCRIPTOR))
			continue;
		if (is_sound)
			return true;
		break;
	}
	if (!receive->sge_count)
		return false;
	bf_nic_complain("wqe.control", qp->object.number,
			"receive request %u lacks its first or its last descriptor", receive->id);
	receive->status = IBV_WC_LOC_QP_OP_ERR;
	return true;
}

static enum efa_status status_of(const struct nic_completion *completion)
{
	enum nic_fault fault = completion->fault;

	switch (completion->status) {
	case IBV_WC_SUCCESS:
		return EFA_OK;
	case IBV_WC_WR_FLUSH_ERR:
		return EFA_FLUSHED;
	case IBV_WC_LOC_PROT_ERR:
		return EFA_BAD_LKEY;
	case IBV_WC_LOC_LEN_ERR:
		return EFA_BAD_LENGTH;
	case IBV_WC_REM_ACCESS_ERR:
		return EFA_REMOTE_BAD_ADDRESS;
	case IBV_WC_REM_ABORT_ERR:
		return EFA_REMOTE_ABORT;
	case IBV_WC_BAD_RESP_ERR:
		return EFA_BAD_RESPONSE;
	case IBV_WC_GENERAL_ERR:
		return EFA_UNKNOWN;
	case IBV_WC_RNR_RETRY_EXC_ERR:
		return EFA_REMOTE_NOT_READY;
	case IBV_WC_RETRY_EXC_ERR:
		if (fault == NIC_FAULT_NO_QP || fault == NIC_FAULT_QKEY)
			return EFA_REMOTE_BAD_QP;
		return fault == NIC_FAULT_FELL_SILENT ? EFA_UNRESPONSIVE : EFA_UNREACHABLE;
	case IBV_WC_REM_INV_REQ_ERR:
		return fault == NIC_FAULT_MISMATCH ? EFA_FEATURE_MISMATCH : EFA_REMOTE_BAD_LENGTH;
	case IBV_WC_REM_OP_ERR:
		return fault == NIC_FAULT_NO_AH ? EFA_REMOTE_UNKNOWN_PEER : EFA_REMOTE_ABORT;
	default:
		if (fault == NIC_FAULT_AH)
			return EFA_BAD_AH;
		return fault == NIC_FAULT_OPCODE ? EFA_UNSUPPORTED : EFA_INTERNAL_ERROR;
	}
}

static enum efa_operation operation_of(enum nic_opcode opcode)
{
	if (opcode == NIC_OP_WRITE || opcode == NIC_OP_WRITE_IMMEDIATE)
		return EFA_WRITE;
	return opcode == NIC_OP_READ ? EFA_READ : EFA_SEND;
}

static void describe_receive(const struct nic_cq *cq, const struct nic_completion *completion,
			     struct efa_cqe *cqe)
{
	const struct nic_ah *ah = bf_nic_ah_for(completion->qp->pd, completion->source);
	const struct efa_cq *efa = cq->object.data;

	cqe->length = completion->length;
	cqe->source_qp = completion->source_qp;
	cqe->ah = ah ? ah->object.number : EFA_NO_AH;
	if (completion->opcode == NIC_OP_WRITE_IMMEDIATE)
		cqe->length_high = completion->length >> 16;
	else if (!ah && efa->reports_gid)
		memcpy(cqe->source_gid, completion->source_gid, sizeof(cqe->source_gid));
	if (completion->opcode != NIC_OP_SEND) {
		cqe->flags |= EFA_CQE_HAS_IMMEDIATE;
		cqe->immediate = be32toh(completion->immediate);
	}
	if (completion->is_unsolicited) {
		cqe->flags |= EFA_CQE_UNSOLICITED;
		bf_nic_junk(completion->qp->object.device, &cqe->id, sizeof(cqe->id));
	}
}

static uint32_t total_written(const struct efa_cq *efa)
{
	uint32_t total = 0;

	for (unsigned i = 0; i < efa->sub_cqs; i++)
		total += efa->written[i];
	return total;
}

static void describe_send(const struct nic_completion *completion, struct efa_cqe *cqe)
{
	if (((const struct efa_qp *)completion->qp->object.data)->has_long_ids)
		memcpy(cqe->id_high, &(uint64_t){ completion->id >> 16 }, sizeof(cqe->id_high));
	cqe->immediate = 0; /* reserved */
}

/* libefa does not always say how far it has polled, so a full CQ cannot be told, and wraps. */
static bool complete(struct nic_cq *cq, const struct nic_completion *completion)
{
	struct efa_cq *efa = cq->object.data;
	const struct efa_qp *qp = completion->qp->object.data;
	unsigned sub_cq = (completion->is_receive ? qp->receive : qp->send).sub_cq % efa->sub_cqs;
	uint32_t index = efa->written[sub_cq];
	uint64_t slot =
		efa->ring + (sub_cq * cq->entries + (index & (cq->entries - 1))) * efa->entry_size;
	const size_t word = sizeof(uint32_t);
	struct efa_cqe cqe = {
		.id = completion->id,
		.status = status_of(completion),
		.flags = (index & cq->entries ? 0 : EFA_PHASE) |
			 (completion->is_receive ? EFA_CQE_OF_RECEIVE : EFA_CQE_OF_SEND) |
			 operation_of(completion->opcode) << EFA_CQE_OPERATION_SHIFT,
		.qp_num = completion->qp_num,
	};

	bf_nic_junk(cq->object.device, cqe.id_high,
		    sizeof(cqe) - offsetof(struct efa_cqe, id_high));
	if (!completion->is_receive)
		describe_send(completion, &cqe);
	else if (!completion->status)
		describe_receive(cq, completion, &cqe);
	efa->written[sub_cq]++;
	/* The first word has the phase, so it goes last. */
	return bf_nic.bus->write(slot + word, (uint8_t *)&cqe + word, efa->entry_size - word) &&
	       bf_nic.bus->write(slot, &cqe, word);
}

void bf_efa_check_cq_doorbell(const struct nic_cq *cq, uint32_t value)
{
	uint32_t written = total_written(cq->object.data), consumed = value & EFA_CQ_CONSUMED_MASK;

	if (value & ~(EFA_CQ_CONSUMED_MASK | 3U << EFA_CQ_SEQUENCE_SHIFT | EFA_CQ_ARMED))
		bf_nic_complain("doorbell.reserved", 0, "a CQ's doorbell has %#x", value);
	else if (consumed > written)
		bf_nic_complain("cq.consumer", 0, "%u completions were polled of %u", consumed,
				written);
}

static bool take_notification(struct nic_cq *cq)
{
	struct efa_cq *efa = cq->object.data;
	uint32_t value;

	if (bf_nic.bus->doorbell(&cq->object, NIC_CQ_DOORBELL, &value) && (value & EFA_CQ_ARMED)) {
		efa->is_armed = true;
		efa->armed_at = value & EFA_CQ_CONSUMED_MASK;
		bf_efa_check_cq_doorbell(cq, value);
	}
	if (!efa->is_armed || efa->armed_at == (uint16_t)total_written(efa))
		return false;
	efa->is_armed = false;
	return true;
}

const struct nic_model bf_efa_model = {
	.provider = "efa",
	.pci_vendor = 0x1d0f,
	.pci_device = 0xefa1,
	.data_size = { [NIC_CQ] = sizeof(struct efa_cq),
		       [NIC_QP] = sizeof(struct efa_qp),
		       [NIC_OTHER] = sizeof(struct nic_counter) },
	.first_qp_number = 1,
	.max_datagram = EFA_MTU,
	.number_bits = 16,
	.has_qp_slots = true,
	.survives_receive_errors = true,
	.describe = describe,
	.reset = reset,
	.take_send = take_send,
	.take_receive = take_receive,
	.complete = complete,
	.take_notification = take_notification,
};
