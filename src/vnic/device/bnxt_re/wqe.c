/* Decodes Broadcom's send and receive WQEs. Only a QP in RTS sends, and one in ERR takes nothing.
 */
#include "src/vnic/device/bnxt_re/bnxt_re.h"
#include "src/vnic/device/bnxt_re/formats.h"
#include "src/vnic/device/qp.h"
#include "src/vnic/device/transport.h"

#define SLOT_WORDS (BNXT_SLOT / sizeof(uint32_t))
#define DATA_WORD (BNXT_HEADER_SLOTS * SLOT_WORDS)
#define MOST_SLOTS (BNXT_HEADER_SLOTS + BNXT_VARIABLE_SGES)

static uint32_t decode_sges(const uint32_t *wqe, uint32_t slots, struct nic_sge *sges)
{
	for (uint32_t i = 0; i < slots - BNXT_HEADER_SLOTS; i++) {
		const uint32_t *sge = wqe + DATA_WORD + i * SLOT_WORDS;

		sges[i] = (struct nic_sge){ bf_nic_get(sge, SGE_ADDRESS),
					    bf_nic_get(sge, SGE_LENGTH), bf_nic_get(sge, SGE_KEY) };
	}
	return slots - BNXT_HEADER_SLOTS;
}

uint32_t bf_bnxt_read_send(struct nic_qp *qp, uint64_t count, uint32_t *wqe)
{
	const struct bnxt_ring *ring = &((const struct bnxt_qp *)qp->object.data)->send;
	bool is_variable = ring->stride == BNXT_SLOT;
	uint32_t slots = BNXT_HEADER_SLOTS;

	for (uint32_t i = 0; i < slots; i++) {
		uint64_t address = is_variable
					   ? bf_bnxt_entry(ring, count + i)
					   : bf_bnxt_entry(ring, count) + (uint64_t)i * BNXT_SLOT;

		if (!bf_nic_read_queue(&qp->object, address, wqe + i * SLOT_WORDS, BNXT_SLOT))
			return 0;
		if (bf_nic_get(wqe, WQE_SLOTS) <=
		    (is_variable ? MOST_SLOTS : ring->stride / BNXT_SLOT))
			slots = BF_MAX(bf_nic_get(wqe, WQE_SLOTS), BNXT_HEADER_SLOTS);
	}
	return slots;
}

static void decode_address(const struct nic_qp *qp, const uint32_t *wqe, struct nic_send *send)
{
	const struct nic_ah *ah =
		bf_nic_by_number(qp->object.device, NIC_AH, bf_nic_get(wqe, UD_HANDLE));

	if (ah)
		send->destination = *(const struct nic_destination *)ah->object.data;
	send->destination.qp_num = bf_nic_get(wqe, UD_QP);
	send->destination.qkey = bf_nic_get(wqe, UD_QKEY);
	if (ah && ah->pd == qp->pd)
		return;
	send->status = IBV_WC_LOC_QP_OP_ERR;
	send->fault = NIC_FAULT_AH;
}

static void decode_operands(const struct nic_qp *qp, const uint32_t *wqe, struct nic_send *send)
{
	if (send->opcode == NIC_OP_SEND_IMMEDIATE || send->opcode == NIC_OP_WRITE_IMMEDIATE)
		send->immediate = htobe32(bf_nic_get(wqe, WQE_IMMEDIATE));
	if (bf_nic_is_atomic(send->opcode)) {
		send->remote_key = bf_nic_get(wqe, ATOMIC_KEY);
		send->remote_address = bf_nic_get(wqe, ATOMIC_ADDRESS);
		send->swap_or_add = bf_nic_get(wqe, ATOMIC_SWAP_OR_ADD);
		send->compare = bf_nic_get(wqe, ATOMIC_COMPARE);
	} else if (send->opcode >= NIC_OP_WRITE) {
		send->remote_key = bf_nic_get(wqe, RDMA_KEY);
		send->remote_address = bf_nic_get(wqe, RDMA_ADDRESS);
	} else if (qp->transport == NIC_UD) {
		decode_address(qp, wqe, send);
	}
}

/* An atomic has no length. For any other, one of zero means that no slot is read. */
static void decode_data(const struct nic_qp *qp, const uint32_t *wqe, uint32_t slots,
			struct nic_send *send)
{
	bool is_atomic = bf_nic_is_atomic(send->opcode);
	uint32_t length = is_atomic ? NIC_ATOMIC_SIZE : bf_nic_get(wqe, WQE_LENGTH);

	if (bf_nic_get(wqe, WQE_IS_INLINE)) {
		send->flags |= IBV_SEND_INLINE;
		if (length > (slots - BNXT_HEADER_SLOTS) * BNXT_SLOT)
			bf_nic_refuse_send(qp, send, "wqe.length", "more inline data than slots");
		else
			memcpy(send->bytes, wqe + DATA_WORD, send->byte_count = length);
		return;
	}
	send->sge_count = length ? decode_sges(wqe, slots, send->sge) : 0;
	if (!is_atomic && length != (uint32_t)bf_nic_list_length(send->sge, send->sge_count))
		bf_nic_refuse_send(qp, send, "wqe.length", "a length that is not that of its SGEs");
}

/* The chip would look a packet's request up there, to send it again. */
static void check_psns(struct nic_qp *qp, uint32_t start, const struct nic_send *send)
{
	const struct bnxt_qp *bnxt = qp->object.data;
	uint64_t table = bnxt->send.address + (uint64_t)bnxt->send.depth * bnxt->send.stride;
	uint64_t length = send->byte_count + bf_nic_list_length(send->sge, send->sge_count);
	uint32_t mtu = bf_nic_qp_mtu(qp), first = qp->attributes.sq_psn, entry[SLOT_WORDS] = { 0 };
	uint32_t next = (first + BF_MAX((length + mtu - 1) / mtu, 1)) & NIC_PSN_MASK;
	bool is_right;

	if (length > send->max_length)
		return;
	if (bnxt->messages) {
		bf_nic_read_queue(&qp->object, table + send->id % bnxt->messages * BNXT_MSN_ENTRY,
				  entry, BNXT_MSN_ENTRY);
		is_right = (bf_nic_get(entry, MSN_NEXT_HIGH) << 8 |
			    bf_nic_get(entry, MSN_NEXT_LOW)) == next &&
			   bf_nic_get(entry, MSN_START) == start;
	} else {
		bf_nic_read_queue(&qp->object, table + (uint64_t)start * BNXT_PSN_ENTRY, entry,
				  BNXT_PSN_ENTRY);
		is_right = bf_nic_get(entry, PSN_NEXT) == next;
	}
	if (!is_right || bf_nic_get(entry, PSN_FIRST) != first)
		bf_nic_complain("wqe.psn", qp->object.number,
				"the table of PSNs is wrong for send request %ju", send->id);
}

static void decode_send(struct nic_qp *qp, const uint32_t *wqe, uint32_t slots,
			struct nic_send *send)
{
	static const struct {
		uint8_t type;
		enum nic_opcode opcode;
	} types[] = {
		{ TYPE_SEND, NIC_OP_SEND },
		{ TYPE_SEND_IMMEDIATE, NIC_OP_SEND_IMMEDIATE },
		{ TYPE_WRITE, NIC_OP_WRITE },
		{ TYPE_WRITE_IMMEDIATE, NIC_OP_WRITE_IMMEDIATE },
		{ TYPE_READ, NIC_OP_READ },
		{ TYPE_COMPARE_SWAP, NIC_OP_COMPARE_SWAP },
		{ TYPE_FETCH_ADD, NIC_OP_FETCH_ADD },
	};
	size_t i = 0;

	send->max_length = qp->object.device->port.max_msg_sz;
	send->flags = (bf_nic_get(wqe, WQE_SIGNALS) ? IBV_SEND_SIGNALED : 0) |
		      (bf_nic_get(wqe, WQE_SOLICITS) ? IBV_SEND_SOLICITED : 0) |
		      (bf_nic_get(wqe, WQE_FENCES) ? IBV_SEND_FENCE : 0);
	while (i < BF_COUNT(types) && types[i].type != bf_nic_get(wqe, WQE_TYPE))
		i++;
	if (slots != bf_nic_get(wqe, WQE_SLOTS)) {
		bf_nic_refuse_send(qp, send, "wqe.size", "a size that no WQE can have");
	} else if (i == BF_COUNT(types)) {
		bf_nic_refuse_send(qp, send, "wqe.opcode", "an unknown operation");
	} else {
		send->opcode = types[i].opcode;
		decode_operands(qp, wqe, send);
		decode_data(qp, wqe, slots, send);
	}
}

bool bf_bnxt_take_send(struct nic_qp *qp, struct nic_send *send)
{
	struct bnxt_qp *bnxt = qp->object.data;
	struct bnxt_ring *ring = &bnxt->send;
	uint32_t wqe[MOST_SLOTS * SLOT_WORDS], slots, start = ring->taken % ring->depth;

	if (qp->state != IBV_QPS_RTS || ring->posted == ring->taken ||
	    !(slots = bf_bnxt_read_send(qp, ring->taken, wqe)))
		return false;
	send->id = bnxt->requests++;
	decode_send(qp, wqe, slots, send);
	ring->taken += ring->stride == BNXT_SLOT ? slots : 1;
	if (ring->taken > ring->posted) {
		bf_nic_refuse_send(qp, send, "wqe.size",
				   "more slots than its doorbell has announced");
		ring->taken = ring->posted;
	}
	if (qp->transport == NIC_RC && !send->status)
		check_psns(qp, start, send);
	return true;
}

static bool take_receive(struct nic_object *queue, struct bnxt_ring *ring,
			 struct nic_receive *receive)
{
	uint32_t wqe[MOST_SLOTS * SLOT_WORDS], slots;

	if (ring->posted == ring->taken ||
	    !bf_nic_read_queue(queue, bf_bnxt_entry(ring, ring->taken), wqe, ring->stride))
		return false;
	ring->taken++;
	slots = bf_nic_get(wqe, WQE_SLOTS);
	receive->id = bf_nic_get(wqe, RECEIVE_ID);
	if (bf_nic_get(wqe, WQE_TYPE) == TYPE_RECEIVE && slots >= BNXT_HEADER_SLOTS &&
	    slots <= ring->stride / BNXT_SLOT) {
		receive->sge_count = decode_sges(wqe, slots, receive->sge);
		return true;
	}
	bf_nic_complain("wqe.size", queue->kind == NIC_QP ? queue->number : 0,
			"receive %u has a type or a size that none can have", receive->id);
	receive->status = IBV_WC_LOC_QP_OP_ERR;
	return true;
}

bool bf_bnxt_take_receive(struct nic_qp *qp, struct nic_receive *receive)
{
	return qp->state != IBV_QPS_ERR &&
	       take_receive(&qp->object, &((struct bnxt_qp *)qp->object.data)->receive, receive);
}

bool bf_bnxt_take_shared_receive(struct nic_srq *srq, struct nic_receive *receive)
{
	return take_receive(&srq->object, srq->object.data, receive);
}
