/* The fields that a message gives the completion of its receive. */
#include "harness/judge/checks/completion.h"

#define KIND_FLAGS (IBV_WC_WITH_IMM | IBV_WC_WITH_INV | BF_WC_UNSOLICITED)

static uint64_t flags_of(const struct request *sender)
{
	if (invalidates_remotely(sender))
		return IBV_WC_WITH_INV;
	return has_immediate(sender) ? IBV_WC_WITH_IMM : 0;
}

static uint64_t length_of(const struct request *sender)
{
	return sender->action == ACTION_SEND ? sender->arrival.length : sender->length;
}

static uint64_t opcode_of(const struct request *sender)
{
	return sender->action == ACTION_SEND ? IBV_WC_RECV : IBV_WC_RECV_RDMA_WITH_IMM;
}

unsigned bfj_differences(const struct bf_record *record, const struct request *sender)
{
	if (!(sender->arrival.statuses & status_of(record)))
		return UINT8_MAX;
	if (status_of(record) != STATUS(SUCCESS))
		return 0;
	return !agrees(record, BF_F_OPCODE, opcode_of(sender)) +
	       !agrees(record, BF_F_BYTE_LEN, length_of(sender)) +
	       2 * ((bf_get(record, BF_F_WC_FLAGS) & (IBV_WC_WITH_IMM | IBV_WC_WITH_INV)) !=
		    flags_of(sender)) +
	       (has_immediate(sender) && !agrees(record, BF_F_IMM, sender->immediate)) +
	       (is_datagram(sender->qp) && !agrees(record, BF_F_REMOTE_QPN, sender->qp->number));
}

static void check_grh(struct checks *checks, const struct bf_record *record,
		      const struct request *receive, const struct address *address)
{
	bfj_check_field(checks, record, receive, BF_F_SGID, address->sgid);
	bfj_check_field(checks, record, receive, BF_F_DGID, address->dgid);
	/* An IP network may change the rest, and its stack may choose it. */
	if (!DEVICE_HAS(checks, INFINIBAND) && !DEVICE_HAS(checks, VIRTUAL))
		return;
	bfj_check_field(checks, record, receive, BF_F_TRAFFIC_CLASS,
			bfj_wanted_class(checks, record, address->traffic_class));
	bfj_check_field(checks, record, receive, BF_F_FLOW_LABEL, address->flow_label);
	bfj_check_field(checks, record, receive, BF_F_HOP_LIMIT, address->hop_limit);
}

/* Where a datagram came from. Only its address handle says that, so it must be known which. */
static void check_source(struct checks *checks, const struct bf_record *record,
			 const struct request *receive, const struct address *address)
{
	uint64_t flags = bf_get(record, BF_F_WC_FLAGS) & ~IBV_WC_GRH;

	if (DEVICE_HAS(checks, EFA)) {
		if (bf_get(record, BF_F_SGID))
			bfj_check_field(checks, record, receive, BF_F_SGID, address->sgid);
		return;
	}
	bfj_check_field(checks, record, receive, BF_F_WC_FLAGS,
			flags | (address->global ? IBV_WC_GRH : 0));
	/* The run's groups are of IPv6, which a header of IPv4 cannot name. */
	if (address->global && !receive->recv.unknown_bytes &&
	    !(address->group && DEVICE_HAS(checks, ROCE)))
		check_grh(checks, record, receive, address);
	if (!DEVICE_HAS(checks, INFINIBAND))
		return;
	bfj_check_field(checks, record, receive, BF_F_SLID, address->slid);
	bfj_check_field(checks, record, receive, BF_F_SL, address->sl);
	if (!address->group)
		bfj_check_field(checks, record, receive, BF_F_DLID_PATH_BITS,
				address->dlid_path_bits);
}

void bfj_check_message(struct checks *checks, const struct bf_record *record,
		       const struct request *blamed, const struct request *sender, uint64_t flags)
{
	const struct ah *ah = (const struct ah *)sender->ah;
	uint64_t seen = bf_get(record, BF_F_WC_FLAGS);

	bfj_check_field(checks, record, blamed, BF_F_OPCODE, opcode_of(sender));
	if (!bfj_may_be_signed(checks->transport, sender) &&
	    !bfj_may_be_signed(checks->transport, blamed) &&
	    !(checks->transport->has_signatures && sender->arrival.queue->mixed))
		bfj_check_field(checks, record, blamed, BF_F_BYTE_LEN, length_of(sender));
	bfj_check_field(checks, record, blamed, BF_F_WC_FLAGS,
			(seen & ~KIND_FLAGS) | flags_of(sender) | flags);
	bfj_check_field(checks, record, blamed, BF_F_SOLICITED,
			!!(sender->flags & IBV_SEND_SOLICITED));
	if (has_immediate(sender))
		bfj_check_field(checks, record, blamed, BF_F_IMM, sender->immediate);
	if (invalidates_remotely(sender))
		bfj_check_field(checks, record, blamed, BF_F_INVALIDATE, sender->invalidate);
	if (!is_datagram(sender->qp))
		return;
	bfj_check_field(checks, record, blamed, BF_F_REMOTE_QPN, sender->qp->number);
	if (ah && ah->address.known && !ah->address.doubtful && !sender->arrival.queue->mixed &&
	    sender->action == ACTION_SEND)
		check_source(checks, record, blamed, &ah->address);
}
