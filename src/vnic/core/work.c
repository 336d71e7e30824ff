/* What the requester and the responder share: SGE lists, completions and the watch on WQEs. */
#include "src/vnic/core/events.h"
#include "src/vnic/core/lies.h"
#include "src/vnic/core/transport.h"

uint64_t bf_nic_list_length(const struct nic_sge *list, uint32_t count)
{
	uint64_t length = 0;

	while (count--)
		length += list[count].length;
	return length;
}

enum nic_fault bf_nic_list_check(const struct nic_access *access, const struct nic_sge *list,
				 uint32_t count, uint64_t length)
{
	for (; count && length; count--, list++) {
		uint64_t part = BF_MIN(length, list->length);
		enum nic_fault fault = NIC_FAULT_NONE;

		if (part)
			fault = bf_nic_key_check(access, list->key, list->address, part);
		if (fault)
			return fault;
		length -= part;
	}
	return NIC_FAULT_NONE;
}

enum nic_fault bf_nic_list_move(const struct nic_access *access, const struct nic_sge *list,
				uint64_t offset, void *bytes, size_t length,
				enum nic_direction direction)
{
	for (; length; list++) {
		enum nic_fault fault;
		size_t part;

		if (offset >= list->length) {
			offset -= list->length;
			continue;
		}
		part = BF_MIN(length, list->length - offset);
		fault = bf_nic_key_move(access, list->key, list->address + offset, bytes, part,
					direction);
		if (fault)
			return fault;
		bytes = (uint8_t *)bytes + part;
		length -= part;
		offset = 0;
	}
	return NIC_FAULT_NONE;
}

void bf_nic_cq_overrun(struct nic_cq *cq, struct nic_qp *qp)
{
	if (!cq->overrun)
		bf_nic_raise(&cq->object, IBV_EVENT_CQ_ERR);
	cq->overrun = true;
	if (qp->state == IBV_QPS_ERR)
		return;
	bf_nic_raise(&qp->object, IBV_EVENT_QP_FATAL);
	bf_nic_qp_move(qp, IBV_QPS_ERR);
}

void bf_nic_write_completion(struct nic_cq *cq, const struct nic_completion *completion)
{
	if (!cq->overrun && cq->object.device->driver->complete(cq, completion))
		bf_nic_notify(cq);
	else
		bf_nic_cq_overrun(cq, completion->qp);
}

void bf_nic_complete(struct nic_qp *qp, struct nic_cq *cq, struct nic_completion *completion)
{
	completion->qp = qp;
	completion->qp_num = qp->object.number;
	completion->time = bf_nic.clock + ++bf_nic.ticks;
	for (unsigned copies = bf_nic_lie ? bf_nic_lie_about_completion(cq, completion) : 1; copies;
	     copies--)
		bf_nic_write_completion(cq, completion);
}

struct nic_ah *bf_nic_ah_for(const struct nic_pd *pd, nic_address address)
{
	struct nic_ah *ah;

	NIC_EACH(ah, NIC_AH)
		if (ah->address == address && ah->pd == pd)
			break;
	return ah;
}

static void show(const struct nic_qp *qp, struct bf_vnic_wqe *wqe, const struct nic_sge *list,
		 uint32_t count)
{
	wqe->device = qp->object.device->name;
	wqe->qp_num = qp->object.number;
	wqe->sge_count = BF_MIN(count, BF_VNIC_WQE_MAX_SGE);
	for (uint32_t i = 0; i < wqe->sge_count; i++) {
		wqe->sge[i].addr = list[i].address;
		wqe->sge[i].length = list[i].length;
		wqe->sge[i].lkey = list[i].key;
	}
	bf_nic.watch(wqe, bf_nic.watch_context);
}

void bf_nic_show_send(const struct nic_qp *qp, const struct nic_send *send)
{
	static const int opcodes[NIC_OP_COUNT] = {
		[NIC_OP_SEND] = IBV_WR_SEND,
		[NIC_OP_SEND_IMMEDIATE] = IBV_WR_SEND_WITH_IMM,
		[NIC_OP_SEND_INVALIDATE] = IBV_WR_SEND_WITH_INV,
		[NIC_OP_WRITE] = IBV_WR_RDMA_WRITE,
		[NIC_OP_WRITE_IMMEDIATE] = IBV_WR_RDMA_WRITE_WITH_IMM,
		[NIC_OP_READ] = IBV_WR_RDMA_READ,
		[NIC_OP_COMPARE_SWAP] = IBV_WR_ATOMIC_CMP_AND_SWP,
		[NIC_OP_FETCH_ADD] = IBV_WR_ATOMIC_FETCH_AND_ADD,
		[NIC_OP_COPY] = -1,
		[NIC_OP_LOCAL] = -1,
	};

	if (!bf_nic.watch)
		return;
	show(qp,
	     &(struct bf_vnic_wqe){
		     .opcode = send->shown_as ? (int)send->shown_as : opcodes[send->opcode],
		     .send_flags = send->flags,
		     .immediate = send->immediate,
		     .remote_addr = send->remote_address,
		     .rkey = send->remote_key,
		     .remote_qpn = send->destination.qp_num,
		     .inline_length = send->flags & IBV_SEND_INLINE ? send->byte_count : 0,
	     },
	     send->sge, send->sge_count);
}

void bf_nic_show_receive(const struct nic_qp *qp, const struct nic_receive *receive)
{
	if (bf_nic.watch)
		show(qp, &(struct bf_vnic_wqe){ .is_receive = true }, receive->sge,
		     receive->sge_count);
}
