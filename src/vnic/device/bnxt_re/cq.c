/* Writes Broadcom's CQEs. A QP in ERR gets one terminal CQE in each CQ, and the library flushes. */
#include "src/vnic/device/bnxt_re/bnxt_re.h"
#include "src/vnic/device/bnxt_re/formats.h"
#include "src/vnic/device/junk.h"
#include "src/vnic/device/ports.h"

#define CQE_WORDS (BNXT_CQE / sizeof(uint32_t))
#define OTHER_STATUS 0x7f
#define ROCE_V2_IPV4 2
#define ROCE_V2_IPV6 3

static uint8_t status_of(const struct nic_completion *completion)
{
	static const uint8_t codes[][2] = {
		[IBV_WC_BAD_RESP_ERR] = { 1 },	    [IBV_WC_LOC_ACCESS_ERR] = { 0, 1 },
		[IBV_WC_LOC_LEN_ERR] = { 2, 2 },    [IBV_WC_LOC_QP_OP_ERR] = { 3, 4 },
		[IBV_WC_LOC_PROT_ERR] = { 4, 3 },   [IBV_WC_REM_INV_REQ_ERR] = { 6, 6 },
		[IBV_WC_REM_ACCESS_ERR] = { 7 },    [IBV_WC_REM_OP_ERR] = { 8 },
		[IBV_WC_RNR_RETRY_EXC_ERR] = { 9 }, [IBV_WC_RETRY_EXC_ERR] = { 10 },
		[IBV_WC_WR_FLUSH_ERR] = { 11, 7 },  [IBV_WC_REM_ABORT_ERR] = { 10, 7 },
	};
	enum ibv_wc_status status = completion->status;

	if (!status)
		return 0;
	return (status < BF_COUNT(codes) ? codes[status][completion->is_receive] : 0)
		       ?: OTHER_STATUS;
}

static void start_cqe(const struct nic_cq *cq, uint32_t *cqe, unsigned type)
{
	memset(cqe, 0, BNXT_CQE);
	bf_nic_junk(cq->object.device, cqe, CQE_PHASE_WORD * sizeof(*cqe));
	bf_nic_set(cqe, CQE_TYPE, type);
}

/* The word with the phase goes last. */
static bool write_cqe(struct nic_cq *cq, uint32_t *cqe, const struct nic_completion *completion)
{
	struct bnxt_cq *bnxt = cq->object.data;
	struct bnxt_ring *ring = &bnxt->ring;
	uint64_t slot = bf_bnxt_entry(ring, ring->posted),
		 phase = slot + CQE_PHASE_WORD * sizeof(*cqe);

	if (ring->posted - ring->taken >= ring->depth)
		return false;
	bf_nic_set(cqe, CQE_PHASE, !(ring->posted++ / ring->depth % 2));
	bf_nic_note_written(&bnxt->arming, completion, bnxt->earlier + ring->posted);
	return bf_nic.bus->write(slot, cqe, phase - slot) &&
	       bf_nic.bus->write(phase + sizeof(*cqe), cqe + CQE_PHASE_WORD + 1, sizeof(*cqe)) &&
	       bf_nic.bus->write(phase, cqe + CQE_PHASE_WORD, sizeof(*cqe));
}

static void describe_sender(const struct nic_completion *completion, uint32_t *cqe)
{
	bf_nic_mac(completion->source, (uint8_t *)(cqe + CQE_MAC_WORD));
	bf_nic_set(cqe, CQE_IP_VERSION, completion->source_gid[0] ? ROCE_V2_IPV6 : ROCE_V2_IPV4);
	bf_nic_set(cqe, CQE_SOURCE_QP_LOW, completion->source_qp);
	bf_nic_set(cqe, CQE_SOURCE_QP_HIGH, completion->source_qp >> 16);
}

static void describe_receive(const struct nic_completion *completion, uint32_t *cqe)
{
	bool is_write = completion->opcode == NIC_OP_WRITE_IMMEDIATE;

	bf_nic_set(cqe, CQE_LENGTH, completion->length);
	bf_nic_set(cqe, CQE_RECEIVE_ID, completion->id);
	bf_nic_set(cqe, CQE_IS_SHARED, completion->srq != NULL);
	bf_nic_set(cqe, CQE_IS_WRITE, is_write);
	if (is_write || completion->opcode == NIC_OP_SEND_IMMEDIATE) {
		bf_nic_set(cqe, CQE_HAS_IMMEDIATE, true);
		bf_nic_set(cqe, CQE_IMMEDIATE, be32toh(completion->immediate));
	}
	if (completion->qp->transport == NIC_UD)
		describe_sender(completion, cqe);
}

/* A send's CQE stands for all the requests before its index, and has the status of the last. */
bool bf_bnxt_complete(struct nic_cq *cq, const struct nic_completion *completion)
{
	const struct bnxt_qp *qp = completion->qp->object.data;
	uint32_t cqe[CQE_WORDS];

	if (completion->status == IBV_WC_WR_FLUSH_ERR && !completion->srq)
		return true;
	if (completion->is_receive) {
		start_cqe(cq, cqe,
			  completion->qp->transport == NIC_UD ? CQE_OF_DATAGRAM : CQE_OF_RECEIVE);
		bf_nic_set(cqe, CQE_RECEIVE_HANDLE, qp->handle);
		describe_receive(completion, cqe);
	} else {
		start_cqe(cq, cqe, CQE_OF_SEND);
		bf_nic_set(cqe, CQE_SEND_HANDLE, qp->handle);
		bf_nic_set(cqe, CQE_SEND_INDEX, (completion->id + 1) % qp->send.depth);
	}
	bf_nic_set(cqe, CQE_STATUS, status_of(completion));
	return write_cqe(cq, cqe, completion);
}

/* A terminal CQE waits for room, since no library counts it when it sizes a CQ. */
bool bf_bnxt_mark_flush(struct nic_qp *qp)
{
	struct nic_cq *cqs[] = { qp->send_cq, qp->receive_cq };
	struct bnxt_qp *bnxt = qp->object.data;
	unsigned before = bnxt->terminals;
	uint32_t cqe[CQE_WORDS];

	for (unsigned i = 0; i < (cqs[0] == cqs[1] ? 1 : BF_COUNT(cqs)); i++) {
		if (bnxt->terminals & BF_BIT(i) || cqs[i]->overrun)
			continue;
		start_cqe(cqs[i], cqe, CQE_TERMINAL);
		bf_nic_set(cqe, CQE_SEND_HANDLE, bnxt->handle);
		if (write_cqe(cqs[i], cqe,
			      &(struct nic_completion){ .status = IBV_WC_WR_FLUSH_ERR }))
			bnxt->terminals |= BF_BIT(i);
	}
	return bnxt->terminals != before;
}

bool bf_bnxt_cut_off(struct nic_cq *cq, uint64_t address, uint32_t depth)
{
	struct bnxt_cq *bnxt = cq->object.data;
	uint32_t cqe[CQE_WORDS];

	start_cqe(cq, cqe, CQE_CUT_OFF);
	bf_nic_set(cqe, CQE_TOGGLE, bnxt->resizes + 1);
	if (!write_cqe(cq, cqe, &(struct nic_completion){ 0 }))
		return false;
	bnxt->resizes++;
	bnxt->earlier += bnxt->ring.posted - 1;
	bnxt->ring =
		(struct bnxt_ring){ address, depth, BNXT_CQE, .has_epoch = bnxt->ring.has_epoch };
	bnxt->awaits_doorbell = bnxt->awaits_command = true;
	return true;
}
