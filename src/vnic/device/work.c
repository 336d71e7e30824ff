#include "src/vnic/device/work.h"

#include "src/vnic/device/memory.h"
#include "src/vnic/device/transport.h"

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

static struct bf_vnic_address address_of(const struct nic_destination *destination)
{
	struct bf_vnic_address address = {
		.handle = destination->handle,
		.dlid = destination->lid,
		.path_bits = destination->source_path_bits,
		.service_level = destination->service_level,
		.static_rate = destination->static_rate,
		.is_global = destination->has_grh,
		.gid_index = destination->gid_index,
		.traffic_class = destination->traffic_class,
		.hop_limit = destination->hop_limit,
		.flow_label = destination->flow_label,
	};

	memcpy(address.gid, destination->gid, sizeof(address.gid));
	return address;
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
	bool is_addition = send->opcode == NIC_OP_FETCH_ADD;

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
		     .srq_number = send->srq_number,
		     .qkey = qp->transport == NIC_DC_SEND ? send->destination.dc_key
							  : send->destination.qkey,
		     .compare_add = is_addition ? send->swap_or_add : send->compare,
		     .swap = is_addition ? 0 : send->swap_or_add,
		     .stream = send->stream,
		     .hints = send->hints,
		     .has_small_fence = send->has_small_fence,
		     .has_address = !bf_nic_rules[qp->transport].is_connected &&
				    !bf_nic_is_local(send->opcode),
		     .address = address_of(&send->destination),
		     .changes_key = send->changes_key,
		     .key_rights = send->key_rights,
		     .key_length = send->key_length,
		     .inline_bytes = send->bytes,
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
