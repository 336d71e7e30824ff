/* Writes hns's CQEs. */
#include "src/vnic/device/hns/formats.h"
#include "src/vnic/device/hns/hns.h"
#include "src/vnic/device/junk.h"
#include "src/vnic/device/ports.h"

#define LONGEST_CQE 64
#define GENERAL_ERROR 0x23

enum port_type {
	ROCE_V1,
	ROCE_V2_IPV4,
	ROCE_V2_IPV6,
};

static uint8_t status_of(enum ibv_wc_status status)
{
	static const uint8_t codes[] = {
		[IBV_WC_LOC_LEN_ERR] = 0x01,	[IBV_WC_LOC_QP_OP_ERR] = 0x02,
		[IBV_WC_LOC_PROT_ERR] = 0x04,	[IBV_WC_WR_FLUSH_ERR] = 0x05,
		[IBV_WC_MW_BIND_ERR] = 0x06,	[IBV_WC_BAD_RESP_ERR] = 0x10,
		[IBV_WC_LOC_ACCESS_ERR] = 0x11, [IBV_WC_REM_INV_REQ_ERR] = 0x12,
		[IBV_WC_REM_ACCESS_ERR] = 0x13, [IBV_WC_REM_OP_ERR] = 0x14,
		[IBV_WC_RETRY_EXC_ERR] = 0x15,	[IBV_WC_RNR_RETRY_EXC_ERR] = 0x16,
		[IBV_WC_REM_ABORT_ERR] = 0x22,
	};

	return !status					   ? 0
	       : status < BF_COUNT(codes) && codes[status] ? codes[status]
							   : GENERAL_ERROR;
}

static void describe_sender(const struct nic_completion *completion, uint32_t *cqe)
{
	uint8_t mac[6];

	bf_nic_mac(completion->source, mac);
	memcpy(cqe + CQE_MAC_WORD, mac, sizeof(mac));
	bf_nic_set(cqe, CQE_PORT_TYPE, completion->source_gid[0] ? ROCE_V2_IPV6 : ROCE_V2_IPV4);
	bf_nic_set(cqe, CQE_SOURCE_QP, completion->source_qp);
	bf_nic_set(cqe, CQE_SERVICE_LEVEL, completion->service_level);
}

/* A short message goes into the CQE, or else over the SGEs of the WQE that it has taken. */
static bool place_payload(const struct nic_completion *completion, uint32_t *cqe)
{
	const struct hns_qp *qp = completion->qp->object.data;

	bf_nic_set(cqe, CQE_IS_IN_CQE, qp->inlines_into_cqe);
	bf_nic_set(cqe, CQE_IS_IN_WQE, !qp->inlines_into_cqe);
	if (!qp->inlines_into_cqe)
		return bf_nic.bus->write(bf_hns_entry(&qp->receive, completion->id),
					 completion->payload, completion->length);
	memcpy(cqe + CQE_PAYLOAD_WORD, completion->payload, completion->length);
	return true;
}

static bool describe_receive(const struct nic_completion *completion, uint32_t *cqe)
{
	static const uint8_t opcodes[NIC_OP_COUNT] = {
		[NIC_OP_SEND] = 1, [NIC_OP_SEND_IMMEDIATE] = 2, [NIC_OP_SEND_INVALIDATE] = 3
	};
	enum nic_opcode opcode = completion->opcode;

	bf_nic_set(cqe, CQE_OPCODE, opcodes[opcode]);
	if (completion->qp->transport == NIC_XRC_TARGET && completion->srq)
		bf_nic_set(cqe, CQE_SRQ, completion->srq->object.number);
	if (completion->status)
		return true;
	if (opcode != NIC_OP_SEND)
		bf_nic_set(cqe, CQE_IMMEDIATE,
			   opcode == NIC_OP_SEND_INVALIDATE ? completion->immediate
							    : be32toh(completion->immediate));
	bf_nic_set(cqe, CQE_HAS_GRH, completion->has_grh);
	if (completion->qp->transport == NIC_UD)
		describe_sender(completion, cqe);
	return !completion->payload || place_payload(completion, cqe);
}

bool bf_hns_complete(struct nic_cq *cq, const struct nic_completion *completion)
{
	struct hns_cq *hns = cq->object.data;
	uint64_t slot = hns->ring + (uint64_t)(hns->written & (hns->depth - 1)) * hns->stride;
	uint32_t cqe[LONGEST_CQE / sizeof(uint32_t)] = { 0 };

	bf_hns_read_cq_record(cq);
	if (hns->written - hns->polled >= hns->depth)
		return false;
	bf_nic_junk(cq->object.device, cqe + 1, sizeof(cqe) - sizeof(*cqe));
	bf_nic_set(cqe, CQE_IS_IN_CQE, false);
	bf_nic_set(cqe, CQE_SUB_STATUS, 0);
	bf_nic_set(cqe, CQE_PORT_TYPE, ROCE_V1);
	bf_nic_set(cqe, CQE_OPCODE, completion->device_opcode);
	bf_nic_set(cqe, CQE_IS_RECEIVE, completion->is_receive);
	bf_nic_set(cqe, CQE_OWNER, !(hns->written & hns->depth));
	bf_nic_set(cqe, CQE_STATUS, status_of(completion->status));
	bf_nic_set(cqe, CQE_INDEX, completion->id);
	bf_nic_set(cqe, CQE_QP, completion->qp_num);
	bf_nic_set(cqe, CQE_LENGTH, completion->length);
	if (completion->is_receive && !describe_receive(completion, cqe))
		return false;
	bf_nic_note_written(&hns->arming, completion, ++hns->written);
	/* The first word has the owner bit, so it goes last. */
	return bf_nic.bus->write(slot + sizeof(*cqe), cqe + 1, hns->stride - sizeof(*cqe)) &&
	       bf_nic.bus->write(slot, cqe, sizeof(*cqe));
}
