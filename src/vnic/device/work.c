#include "src/vnic/device/work.h"

#include "src/vnic/device/memory.h"

void bf_nic_discard_transfer(struct nic_transfer *transfer)
{
	TAILQ_REMOVE(&transfer->qp->transfers, transfer, link);
	bf_nic_free(transfer, sizeof(*transfer));
}

void bf_nic_discard_inbound(struct nic_inbound *inbound)
{
	LIST_REMOVE(inbound, link);
	bf_nic_free(inbound, sizeof(*inbound));
}

void bf_nic_discard_work(struct nic_qp *qp)
{
	TAILQ_CONCAT(&qp->transfers, &qp->rendezvous, link);
	while (!TAILQ_EMPTY(&qp->transfers))
		bf_nic_discard_transfer(TAILQ_FIRST(&qp->transfers));
	while (!LIST_EMPTY(&qp->inbounds))
		bf_nic_discard_inbound(LIST_FIRST(&qp->inbounds));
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

void bf_nic_show_receive(const struct nic_qp *qp, const struct nic_srq *srq,
			 const struct nic_receive *receive)
{
	if (bf_nic.watch)
		show(qp,
		     &(struct bf_vnic_wqe){ .is_receive = true,
					    .srq_number = srq ? srq->object.number : 0 },
		     receive->sge, receive->sge_count);
}
