#include "src/vnic/device/transport.h"

#define MAX_MESSAGE (1U << 31)

#define SENDS (BF_BIT(NIC_OP_SEND) | BF_BIT(NIC_OP_SEND_IMMEDIATE) | BF_BIT(NIC_OP_LOCAL))
#define WRITES (BF_BIT(NIC_OP_WRITE) | BF_BIT(NIC_OP_WRITE_IMMEDIATE))
#define EVERYTHING (BF_BIT(NIC_OP_COUNT) - 1)

const struct nic_rules bf_nic_rules[NIC_TRANSPORT_COUNT] = {
	[NIC_RC] = { EVERYTHING, true, true, IBV_QPS_ERR },
	[NIC_UC] = { SENDS | WRITES | BF_BIT(NIC_OP_SEND_INVALIDATE), true, false, IBV_QPS_SQE },
	[NIC_UD] = { SENDS, false, false, IBV_QPS_SQE },
	[NIC_XRC_SEND] = { EVERYTHING, true, true, IBV_QPS_ERR },
	[NIC_DC_SEND] = { EVERYTHING, false, true, IBV_QPS_ERR },
	[NIC_SRD] = { SENDS | WRITES | BF_BIT(NIC_OP_READ), false, true, IBV_QPS_SQE },
};

bool bf_nic_packet_is_legal(const struct nic_packet *packet)
{
	if ((unsigned)packet->transport >= NIC_TRANSPORT_COUNT ||
	    (unsigned)packet->opcode >= NIC_OP_COUNT || bf_nic_is_local(packet->opcode) ||
	    !(bf_nic_rules[packet->transport].opcodes & BF_BIT(packet->opcode)))
		return false;
	if (bf_nic_is_atomic(packet->opcode) && packet->length != NIC_ATOMIC_SIZE)
		return false;
	return packet->length <= MAX_MESSAGE && packet->offset % NIC_PACKET_BYTES == 0 &&
	       packet->offset <= packet->length &&
	       packet->size == BF_MIN(packet->length - packet->offset, NIC_PACKET_BYTES);
}

bool bf_nic_reply_is_legal(struct nic_reply reply)
{
	return reply.answer != NIC_REFUSED || reply.status == IBV_WC_REM_INV_REQ_ERR ||
	       reply.status == IBV_WC_REM_ACCESS_ERR || reply.status == IBV_WC_REM_OP_ERR ||
	       reply.status == IBV_WC_LOC_LEN_ERR;
}
