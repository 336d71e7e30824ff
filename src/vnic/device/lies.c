#include "src/vnic/device/lies.h"

#include <infiniband/mlx5dv.h>

enum nic_lie bf_nic_lie;

static const char *const names[] = {
#define LIE(name) [NIC_LIE_##name] = #name,
#include "src/vnic/device/lies.def"
};

bool bf_nic_choose_lie(const char *name)
{
	for (enum nic_lie lie = NIC_TRUTH + 1; lie < BF_COUNT(names); lie++)
		if (!strcmp(names[lie], name))
			bf_nic_lie = lie;
	return bf_nic_lie != NIC_TRUTH;
}

unsigned bf_nic_lie_about_event(enum ibv_event_type *event)
{
	/* The library takes the object's kind from the event, so that must stay the same. */
	if (NIC_LIES(wrong_async_event) && *event != IBV_EVENT_CQ_ERR)
		*event = *event == IBV_EVENT_SRQ_LIMIT_REACHED ? IBV_EVENT_SRQ_ERR
							       : IBV_EVENT_PATH_MIG_ERR;
	return 1 + NIC_LIES(double_async_event) - NIC_LIES(no_async_event);
}

/* What a lie about a completion applies to. */
enum subject {
	SENT = 1 << 0,
	RECEIVED = 1 << 1,
	FAILED = 1 << 2,
	SEND_FLUSHED = 1 << 3,
	RECEIVE_FLUSHED = 1 << 4,
	FLUSHED = SEND_FLUSHED | RECEIVE_FLUSHED,
};

static const struct {
	enum nic_lie lie;
	enum subject subject;
	unsigned copies;
} miscounts[] = {
	{ NIC_LIE_drop_send_completion, SENT, 0 },
	{ NIC_LIE_drop_receive_completion, RECEIVED, 0 },
	{ NIC_LIE_drop_error_completion, FAILED, 0 },
	{ NIC_LIE_drop_send_flush, SEND_FLUSHED, 0 },
	{ NIC_LIE_drop_receive_flush, RECEIVE_FLUSHED, 0 },
	{ NIC_LIE_double_send_completion, SENT, 2 },
	{ NIC_LIE_double_receive_completion, RECEIVED, 2 },
	{ NIC_LIE_double_flush, FLUSHED, 2 },
};

static const struct {
	enum nic_lie lie;
	enum ibv_wc_status truth;
	enum ibv_wc_status told;
} misreports[] = {
	{ NIC_LIE_error_as_success, IBV_WC_LOC_PROT_ERR, IBV_WC_SUCCESS },
	{ NIC_LIE_flush_as_success, IBV_WC_WR_FLUSH_ERR, IBV_WC_SUCCESS },
	{ NIC_LIE_success_as_error, IBV_WC_SUCCESS, IBV_WC_LOC_PROT_ERR },
	{ NIC_LIE_error_as_flush, IBV_WC_LOC_PROT_ERR, IBV_WC_WR_FLUSH_ERR },
	{ NIC_LIE_flush_as_error, IBV_WC_WR_FLUSH_ERR, IBV_WC_LOC_PROT_ERR },
	{ NIC_LIE_protection_as_length, IBV_WC_LOC_PROT_ERR, IBV_WC_LOC_LEN_ERR },
	{ NIC_LIE_remote_error_as_local, IBV_WC_REM_ACCESS_ERR, IBV_WC_LOC_PROT_ERR },
	{ NIC_LIE_rnr_as_timeout, IBV_WC_RNR_RETRY_EXC_ERR, IBV_WC_RETRY_EXC_ERR },
};

static enum subject subject_of(const struct nic_completion *completion)
{
	if (completion->status == IBV_WC_WR_FLUSH_ERR)
		return completion->is_receive ? RECEIVE_FLUSHED : SEND_FLUSHED;
	if (completion->status != IBV_WC_SUCCESS)
		return FAILED;
	return completion->is_receive ? RECEIVED : SENT;
}

static void falsify_send(struct nic_completion *completion)
{
	completion->id -= NIC_LIES(wrong_send_id) && completion->id;
	completion->qp_num += NIC_LIES(wrong_qp_number);
	if (completion->opcode == NIC_OP_READ && !completion->payload)
		completion->length += NIC_LIES(wrong_read_length);
	if (NIC_LIES(wrong_opcode) && completion->opcode == NIC_OP_SEND) {
		completion->opcode = NIC_OP_WRITE;
		completion->device_opcode = MLX5_OPCODE_RDMA_WRITE;
	}
}

static void falsify_receive(struct nic_completion *completion)
{
	completion->id -= NIC_LIES(wrong_receive_id) && completion->id;
	completion->source_qp += NIC_LIES(wrong_source_qp);
	completion->immediate += NIC_LIES(wrong_immediate);
	completion->length -= NIC_LIES(short_receive_length) && completion->length;
	completion->length += NIC_LIES(long_receive_length) && !completion->payload;
	if (NIC_LIES(lost_immediate) && completion->opcode == NIC_OP_SEND_IMMEDIATE)
		completion->opcode = NIC_OP_SEND;
	else if (NIC_LIES(phantom_immediate) && completion->opcode == NIC_OP_SEND)
		completion->opcode = NIC_OP_SEND_IMMEDIATE;
}

unsigned bf_nic_lie_about_completion(struct nic_completion *completion)
{
	enum subject subject = subject_of(completion);

	for (size_t i = 0; i < BF_COUNT(miscounts); i++)
		if (miscounts[i].lie == bf_nic_lie && (miscounts[i].subject & subject))
			return miscounts[i].copies;
	for (size_t i = 0; i < BF_COUNT(misreports); i++)
		if (misreports[i].lie == bf_nic_lie && misreports[i].truth == completion->status)
			completion->status = misreports[i].told;
	if (subject == SENT)
		falsify_send(completion);
	if (subject == RECEIVED)
		falsify_receive(completion);
	if ((subject == SENT && NIC_LIES(reorder_send_completions)) ||
	    (subject == RECEIVED && NIC_LIES(reorder_receive_completions)))
		return NIC_OUT_OF_ORDER;
	return 1;
}

static void flip(uint64_t address)
{
	uint8_t byte;

	if (bf_nic.bus->read(address, &byte, 1))
		bf_nic.bus->write(address, &(uint8_t){ byte ^ 1 }, 1);
}

bool bf_nic_lying_write(uint64_t address, const void *from, size_t length)
{
	if (!bf_nic.bus->write(address, from, length - NIC_LIES(lost_last_byte)))
		return false;
	if (NIC_LIES(flipped_byte))
		flip(address + length / 2);
	/* The next page may not be mapped. */
	if (NIC_LIES(stray_byte_after) && (address + length) % bf_nic.page_size)
		flip(address + length);
	if (NIC_LIES(stray_byte_before) && address % bf_nic.page_size)
		flip(address - 1);
	return true;
}

/* The failure damages the next message of the oldest healthy connection. */
void bf_nic_lie_about_failure(const struct nic_qp *failed)
{
	struct nic_qp *qp;

	if (!NIC_LIES(bystander))
		return;
	NIC_EACH(qp, NIC_QP) {
		if (qp->state != IBV_QPS_RTS || qp->attributes.dest_qp_num == failed->object.number)
			continue;
		qp->corrupts_next_packet = true;
		qp = bf_nic_by_number(qp->object.device, NIC_QP, qp->attributes.dest_qp_num);
		if (qp)
			qp->corrupts_next_packet = true;
		return;
	}
}
