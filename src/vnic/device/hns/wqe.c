/* Decodes hns's send and receive WQEs. */
#include "src/vnic/device/hns/formats.h"
#include "src/vnic/device/hns/hns.h"
#include "src/vnic/device/ports.h"
#include "src/vnic/device/transport.h"

#define WORDS(bytes) ((bytes) / sizeof(uint32_t))
#define DSCP_SHIFT 2
#define FIRST_UDP_PORT 0xc000

static struct nic_sge decode_sge(const uint32_t *words)
{
	return (struct nic_sge){ bf_nic_get(words, SGE_ADDRESS), bf_nic_get(words, SGE_LENGTH),
				 bf_nic_get(words, SGE_KEY) };
}

/* The entries wrap round their ring. */
static void read_extra(struct nic_qp *qp, const uint32_t *wqe, uint32_t count, void *to,
		       struct nic_send *send)
{
	const struct hns_ring *extra = &((const struct hns_qp *)qp->object.data)->extra;
	uint32_t first = bf_nic_get(wqe, WQE_FIRST_EXTRA);

	if (count && (count > extra->depth || first >= extra->depth)) {
		bf_nic_refuse_send(qp, send, "wqe.size", "more than its ring of extra SGEs holds");
		return;
	}
	for (uint32_t i = 0; i < count; i++)
		bf_nic_read_queue(&qp->object, bf_hns_entry(extra, first + i),
				  (uint8_t *)to + (size_t)i * HNS_SGE, HNS_SGE);
}

static void decode_sges(struct nic_qp *qp, const uint32_t *wqe, struct nic_send *send)
{
	const struct hns_qp *hns = qp->object.data;
	uint32_t count = bf_nic_get(wqe, WQE_SGE_COUNT), sges[NIC_MAX_SGE][WORDS(HNS_SGE)] = { 0 };
	uint32_t inner = qp->transport == NIC_UD ? 0 : BF_MIN(count, HNS_SGES_IN_WQE), length = 0;

	if (count > hns->max_send_sge) {
		bf_nic_refuse_send(qp, send, "wqe.size", "more SGEs than its QP takes");
		return;
	}
	memcpy(sges, wqe + RC_DATA_WORD, (size_t)inner * HNS_SGE);
	read_extra(qp, wqe, count - inner, sges + inner, send);
	for (send->sge_count = 0; send->sge_count < count; send->sge_count++) {
		send->sge[send->sge_count] = decode_sge(sges[send->sge_count]);
		length += send->sge[send->sge_count].length;
	}
	if (length != bf_nic_get(wqe, WQE_LENGTH))
		bf_nic_refuse_send(qp, send, "wqe.length", "a length that is not that of its SGEs");
}

static void decode_inner_datagram(const uint32_t *wqe, struct nic_send *send)
{
	uint64_t bytes =
		htole64(bf_nic_get(wqe, UD_INLINE_0) | bf_nic_get(wqe, UD_INLINE_2) << 16 |
			bf_nic_get(wqe, UD_INLINE_3) << 24 | bf_nic_get(wqe, UD_INLINE_6) << 48);

	memcpy(send->bytes, &bytes, sizeof(bytes));
}

static void decode_inline(struct nic_qp *qp, const uint32_t *wqe, struct nic_send *send)
{
	bool is_datagram = qp->transport == NIC_UD, is_extra = bf_nic_get(wqe, WQE_INLINE_IS_EXTRA);
	uint32_t length = is_datagram && !is_extra ? bf_nic_get(wqe, UD_INLINE_LENGTH)
						   : bf_nic_get(wqe, WQE_LENGTH);
	uint32_t inner = is_datagram ? UD_INNER_INLINE : RC_INNER_INLINE;
	uint32_t entries = bf_nic_round_up(length, HNS_SGE) / HNS_SGE;

	if (length > (is_extra ? HNS_MAX_INLINE : inner)) {
		bf_nic_refuse_send(qp, send, "wqe.size", "more inline data than it can hold");
		return;
	}
	send->flags |= IBV_SEND_INLINE;
	send->byte_count = length;
	if (is_extra && entries != bf_nic_get(wqe, WQE_SGE_COUNT))
		bf_nic_refuse_send(qp, send, "wqe.length", "a count that is not that of its data");
	if (is_extra)
		read_extra(qp, wqe, entries, send->bytes, send);
	else if (is_datagram)
		decode_inner_datagram(wqe, send);
	else
		memcpy(send->bytes, wqe + RC_DATA_WORD, length);
}

/* The class of a GID of RoCE v2, whose index is odd, is a DSCP. */
static void decode_address(const struct nic_qp *qp, const uint32_t *wqe, struct nic_send *send)
{
	struct nic_destination *to = &send->destination;
	uint8_t mac[6];

	to->qp_num = bf_nic_get(wqe, UD_QP);
	to->qkey = bf_nic_get(wqe, UD_QKEY);
	to->has_grh = true;
	to->gid_index = bf_nic_get(wqe, UD_GID_INDEX);
	to->hop_limit = bf_nic_get(wqe, UD_HOP_LIMIT);
	to->traffic_class = bf_nic_get(wqe, UD_TRAFFIC_CLASS) << (to->gid_index % 2 * DSCP_SHIFT);
	to->flow_label = bf_nic_get(wqe, UD_FLOW_LABEL);
	to->service_level = bf_nic_get(wqe, UD_SERVICE_LEVEL);
	memcpy(to->gid, wqe + UD_GID_WORD, sizeof(to->gid));
	to->address = bf_nic_route(qp->object.device, 0, to->gid);
	bf_nic_mac(to->address, mac);
	if (memcmp(mac, wqe + UD_MAC_WORD, sizeof(mac)) != 0 ||
	    bf_nic_get(wqe, UD_SOURCE_PORT) < FIRST_UDP_PORT)
		bf_nic_refuse_send(qp, send, "wqe.address",
				   "a MAC or a UDP port that does not suit it");
	if (bf_nic_get(wqe, UD_PD) != qp->pd->object.number) {
		send->status = IBV_WC_LOC_QP_OP_ERR;
		send->fault = NIC_FAULT_AH;
	}
}

static void decode_operands(const struct nic_qp *qp, const uint32_t *wqe, struct nic_send *send)
{
	enum nic_opcode opcode = send->opcode;

	if (opcode == NIC_OP_SEND_INVALIDATE)
		send->immediate = bf_nic_get(wqe, WQE_IMMEDIATE);
	else if (opcode == NIC_OP_SEND_IMMEDIATE || opcode == NIC_OP_WRITE_IMMEDIATE)
		send->immediate = htobe32(bf_nic_get(wqe, WQE_IMMEDIATE));
	if (qp->transport == NIC_XRC_SEND)
		send->srq_number = bf_nic_get(wqe, RC_SRQ);
	if (opcode >= NIC_OP_WRITE) {
		send->remote_key = bf_nic_get(wqe, RC_RKEY);
		send->remote_address = bf_nic_get(wqe, RC_ADDRESS);
	}
	if (bf_nic_is_atomic(opcode)) {
		send->swap_or_add = bf_nic_get(wqe, RC_SWAP_OR_ADD);
		send->compare = bf_nic_get(wqe, RC_COMPARE);
	}
}

static void decode_send(struct nic_qp *qp, const uint32_t *wqe, struct nic_send *send)
{
	static const enum nic_opcode opcodes[] = {
		[OP_SEND] = NIC_OP_SEND,
		[OP_SEND_INVALIDATE] = NIC_OP_SEND_INVALIDATE,
		[OP_SEND_IMMEDIATE] = NIC_OP_SEND_IMMEDIATE,
		[OP_WRITE] = NIC_OP_WRITE,
		[OP_WRITE_IMMEDIATE] = NIC_OP_WRITE_IMMEDIATE,
		[OP_READ] = NIC_OP_READ,
		[OP_COMPARE_SWAP] = NIC_OP_COMPARE_SWAP,
		[OP_FETCH_ADD] = NIC_OP_FETCH_ADD,
	};
	const struct hns_qp *hns = qp->object.data;

	send->device_opcode = bf_nic_get(wqe, WQE_OPCODE);
	send->max_length = qp->object.device->port.max_msg_sz;
	send->flags = (bf_nic_get(wqe, WQE_SIGNALS) || hns->signals_all ? IBV_SEND_SIGNALED : 0) |
		      (bf_nic_get(wqe, WQE_SOLICITS) ? IBV_SEND_SOLICITED : 0) |
		      (bf_nic_get(wqe, WQE_ORDERING) ? IBV_SEND_FENCE : 0);
	if (bf_nic_get(wqe, WQE_OWNER) == !!(send->id & hns->send.depth))
		bf_nic_complain(
			"wqe.phase", qp->object.number,
			"send request %ju has the owner bit of another pass through the ring",
			send->id);
	if (send->device_opcode >= BF_COUNT(opcodes)) {
		bf_nic_refuse_send(qp, send, "wqe.opcode", "an unknown operation");
		return;
	}
	send->opcode = opcodes[send->device_opcode];
	decode_operands(qp, wqe, send);
	if (qp->transport == NIC_UD)
		decode_address(qp, wqe, send);
	if (bf_nic_get(wqe, WQE_IS_INLINE))
		decode_inline(qp, wqe, send);
	else
		decode_sges(qp, wqe, send);
}

static bool take(struct nic_object *queue, struct hns_ring *ring, void *entry)
{
	if (ring->posted == ring->taken ||
	    !bf_nic_read_queue(queue, bf_hns_entry(ring, ring->taken), entry, ring->stride))
		return false;
	ring->taken++;
	return true;
}

bool bf_hns_take_send(struct nic_qp *qp, struct nic_send *send)
{
	struct hns_qp *hns = qp->object.data;
	uint32_t wqe[WORDS(HNS_SEND_WQE)];

	if (hns->direct_page && qp->state != IBV_QPS_ERR)
		bf_hns_read_direct_page(qp);
	send->id = hns->send.taken;
	if (!take(&qp->object, &hns->send, wqe))
		return false;
	decode_send(qp, wqe, send);
	return true;
}

/* HIP08 reads on until the SGE that marks the end, and HIP09 until an empty one. */
static void decode_receive(const struct nic_object *queue, const uint32_t *wqe, uint32_t stride,
			   struct nic_receive *receive)
{
	uint32_t end = queue->device->is_older ? SGE_END_OF_LIST : 0;

	for (const uint32_t *sge = wqe; sge < wqe + WORDS(stride); sge += WORDS(HNS_SGE)) {
		if (bf_nic_get(sge, SGE_LENGTH) == end && (!end || !bf_nic_get(sge, SGE_ADDRESS)))
			return;
		receive->sge[receive->sge_count++] = decode_sge(sge);
	}
	if (end)
		bf_nic_complain("wqe.size", 0, "receive %u has no SGE that ends it", receive->id);
}

bool bf_hns_take_receive(struct nic_qp *qp, struct nic_receive *receive)
{
	struct hns_ring *ring = &((struct hns_qp *)qp->object.data)->receive;
	uint32_t wqe[WORDS(NIC_MAX_SGE * HNS_SGE)];

	if (qp->state != IBV_QPS_ERR)
		bf_hns_read_record(&qp->object, ring);
	receive->id = ring->taken;
	if (!take(&qp->object, ring, wqe))
		return false;
	decode_receive(&qp->object, wqe, ring->stride, receive);
	return true;
}

uint32_t bf_hns_shared_receives(struct nic_srq *srq)
{
	struct hns_ring *indices = &((struct hns_srq *)srq->object.data)->indices;

	bf_hns_read_record(&srq->object, indices);
	return (uint16_t)(indices->posted - indices->taken);
}

bool bf_hns_take_shared_receive(struct nic_srq *srq, struct nic_receive *receive)
{
	struct hns_srq *hns = srq->object.data;
	uint32_t wqe[WORDS(NIC_MAX_SGE * HNS_SGE)], index;

	if (!bf_hns_shared_receives(srq) || !take(&srq->object, &hns->indices, &index))
		return false;
	receive->id = le32toh(index);
	if (receive->id >= hns->wqes.depth)
		bf_nic_complain("srq.link", 0, "an SRQ of %u WQEs names number %u", hns->wqes.depth,
				receive->id);
	if (!bf_nic_read_queue(&srq->object, bf_hns_entry(&hns->wqes, receive->id), wqe,
			       hns->wqes.stride))
		return false;
	decode_receive(&srq->object, wqe, hns->wqes.stride, receive);
	return true;
}
