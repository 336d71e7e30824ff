#include "src/vnic/device/mlx5/wqe.h"

#include "src/vnic/device/mlx5/umr.h"
#include "src/vnic/device/mlx5/wqe_checks.h"
#include "src/vnic/device/multicast.h"
#include "src/vnic/device/ports.h"
#include "src/vnic/device/transport.h"

#define LENGTH_MASK 0x7fffffffU
#define RATE_CODE_OFFSET 5
#define AV_GID_INDEX_SHIFT 20
#define AV_FLOW_LABEL_MASK 0xfffff
#define COPY_MODIFIER 1
#define COPY_SCRATCH_SIZE 64

struct cursor {
	const uint8_t *next;
	const uint8_t *end;
	bool ran_out;
};

/* Past the end of the WQE there are zeros. */
static const void *take(struct cursor *cursor, size_t size)
{
	static const _Alignas(MLX5_SEGMENT) uint8_t nothing[MLX5_SEND_WQE_BB];
	const uint8_t *segment = cursor->next;

	if (size > (size_t)(cursor->end - segment)) {
		cursor->ran_out = true;
		return nothing;
	}
	cursor->next += size;
	return segment;
}

struct nic_sge bf_mlx5_sge(const struct mlx5_wqe_data_seg *segment)
{
	uint32_t length = be32toh(segment->byte_count);

	return (struct nic_sge){ be64toh(segment->addr), length ? length : BF_BIT(31),
				 be32toh(segment->lkey) };
}

enum ibv_rate bf_mlx5_rate_of(uint8_t code)
{
	static const enum ibv_rate newer[] = { IBV_RATE_MAX,	  IBV_RATE_56_GBPS,
					       IBV_RATE_25_GBPS,  IBV_RATE_100_GBPS,
					       IBV_RATE_200_GBPS, IBV_RATE_50_GBPS,
					       IBV_RATE_400_GBPS };

	return code < BF_COUNT(newer) ? newer[code] : (enum ibv_rate)(code - RATE_CODE_OFFSET);
}

static void decode_address(const struct nic_qp *qp, const struct mlx5_wqe_av *av,
			   struct nic_destination *destination)
{
	const struct nic_device *device = qp->object.device;
	uint32_t routing = be32toh(av->grh_gid_fl);

	destination->address = bf_nic_route(device, be16toh(av->rlid), av->rgid);
	destination->qp_num = be32toh(av->dqp_dct) & MLX5_24_BITS;
	destination->qkey = be32toh(av->key.qkey.qkey);
	destination->dc_key = be64toh(av->key.dc_key);
	destination->service_level = (av->stat_rate_sl & 0xf) >> device->is_roce;
	if (!device->is_roce) {
		destination->lid = be16toh(av->rlid);
		destination->source_path_bits = av->fl_mlid;
	}
	destination->is_multicast = qp->transport == NIC_UD &&
				    (device->is_roce ? bf_nic_is_group_gid(av->rgid)
						     : bf_nic_is_group_lid(destination->lid));
	destination->static_rate = bf_mlx5_rate_of(av->stat_rate_sl >> 4);
	destination->has_grh = device->is_roce || (routing & MLX5_AV_HAS_GRH);
	destination->gid_index = routing >> AV_GID_INDEX_SHIFT;
	destination->flow_label = routing & AV_FLOW_LABEL_MASK;
	destination->traffic_class = av->tclass;
	destination->hop_limit = av->hop_limit;
	memcpy(destination->gid, av->rgid, sizeof(destination->gid));
}

/* A program may post any opcode, and the library then leaves out the segments that it would need.
 */
static bool has_its_segments(const struct nic_qp *qp, const struct cursor *cursor,
			     const struct nic_send *send)
{
	return !cursor->ran_out && (bf_nic_rules[qp->transport].opcodes & BF_BIT(send->opcode));
}

static void decode_transport(struct nic_qp *qp, struct cursor *cursor, struct nic_send *send)
{
	if (qp->transport == NIC_UD || qp->transport == NIC_DC_SEND) {
		const struct mlx5_wqe_av *av = take(cursor, sizeof(*av));

		decode_address(qp, av, &send->destination);
		if (has_its_segments(qp, cursor, send))
			bf_mlx5_check_address(qp, av, &send->destination);
	}
	if (qp->transport == NIC_XRC_SEND)
		send->srq_number =
			be32toh(*(const uint32_t *)take(cursor, MLX5_SEGMENT)) & MLX5_24_BITS;
}

static void decode_remote(struct nic_qp *qp, struct cursor *cursor, struct nic_send *send)
{
	const struct mlx5_wqe_raddr_seg *remote = take(cursor, sizeof(*remote));

	send->remote_address = be64toh(remote->raddr);
	send->remote_key = be32toh(remote->rkey);
	if (remote->reserved && has_its_segments(qp, cursor, send))
		MLX5_COMPLAIN(qp, "wqe.reserved",
			      "the remote address of the WQE at block %u has reserved bits set",
			      (unsigned)send->id);
	if (bf_nic_is_atomic(send->opcode)) {
		const struct mlx5_wqe_atomic_seg *atomic = take(cursor, sizeof(*atomic));

		send->swap_or_add = be64toh(atomic->swap_add);
		send->compare = be64toh(atomic->compare);
	}
}

/*
 * The library passes an SGE's length on as it is, so one of 2 GiB or more reads as an inline
 * segment. That is the program's doing, and no cause for a complaint.
 */
static void decode_data(struct cursor *cursor, struct nic_send *send)
{
	while (cursor->next < cursor->end) {
		const struct mlx5_wqe_data_seg *segment = (const void *)cursor->next;
		uint32_t count = be32toh(segment->byte_count), length = count & LENGTH_MASK;
		size_t size = bf_nic_round_up(sizeof(count) + length, MLX5_SEGMENT);

		if (!(count & MLX5_INLINE_SEG)) {
			send->sge[send->sge_count++] = bf_mlx5_sge(take(cursor, sizeof(*segment)));
		} else if (send->sge_count || !length ||
			   size != (size_t)(cursor->end - cursor->next)) {
			send->status = IBV_WC_LOC_LEN_ERR;
			return;
		} else {
			send->flags |= IBV_SEND_INLINE;
			send->byte_count = length;
			memcpy(send->bytes, cursor->next + sizeof(count), length);
			return;
		}
	}
}

static void decode_copy(struct nic_qp *qp, uint8_t modifier, struct cursor *cursor,
			struct nic_send *send)
{
	const struct mlx5_qp *mlx5 = qp->object.data;
	struct nic_access access = { .qp = qp, .pd = qp->pd, .right = IBV_ACCESS_LOCAL_WRITE };
	/* It has a data segment's shape, and names memory for the device's own use. */
	struct nic_sge scratch = bf_mlx5_sge(take(cursor, MLX5_SEGMENT));

	if (scratch.length != BF_BIT(31))
		MLX5_COMPLAIN(qp, "wqe.reserved", "the copy at block %u has control bits set",
			      (unsigned)send->id);
	send->opcode = NIC_OP_COPY;
	send->sge_count = 2;
	send->sge[0] = bf_mlx5_sge(take(cursor, MLX5_SEGMENT));
	send->sge[1] = bf_mlx5_sge(take(cursor, MLX5_SEGMENT));
	if (!mlx5->run.can_copy || modifier != COPY_MODIFIER)
		send->status = IBV_WC_LOC_QP_OP_ERR;
	else if (send->sge[0].length >
		 BF_MIN(send->sge[1].length, bf_mlx5_max_copy(qp->object.device)))
		send->status = IBV_WC_LOC_LEN_ERR;
	else if (!bf_nic_key_check(&access, scratch.key, scratch.address, COPY_SCRATCH_SIZE))
		send->status = IBV_WC_LOC_PROT_ERR;
}

static void decode_local(const struct nic_qp *qp, const uint8_t *wqe, size_t size,
			 struct nic_send *send)
{
	const struct mlx5_wqe_umr_ctrl_seg *umr = (const void *)(wqe + MLX5_SEGMENT);
	const struct mlx5_wqe_mkey_context_seg *context = (const void *)(umr + 1);

	send->opcode = NIC_OP_LOCAL;
	send->byte_count = size;
	memcpy(send->bytes, wqe, size);
	if (send->device_opcode != MLX5_OPCODE_UMR)
		return;
	if (qp->transport == NIC_UD || size < (size_t)((const uint8_t *)(context + 1) - wqe)) {
		send->status = IBV_WC_LOC_QP_OP_ERR;
		return;
	}
	bf_mlx5_describe_umr(send);
	if (umr->flags & MLX5_WQE_UMR_CTRL_FLAG_TRNSLATION_OFFSET) {
		/* The library sets this flag for windows and invalidation, and not for mkeys. */
		bool frees = (context->free & MLX5_WQE_MKEY_CONTEXT_FREE) &&
			     (umr->flags & MLX5_WQE_UMR_CTRL_FLAG_CHECK_QPN);

		send->shown_as = frees ? IBV_WR_LOCAL_INV : IBV_WR_BIND_MW;
	}
}

static enum nic_opcode opcode_of(uint8_t device_opcode)
{
	static const struct {
		bool is_listed;
		uint8_t opcode;
	} opcodes[UINT8_MAX + 1] = {
		[MLX5_OPCODE_SEND] = { true, NIC_OP_SEND },
		[MLX5_OPCODE_SEND_IMM] = { true, NIC_OP_SEND_IMMEDIATE },
		[MLX5_OPCODE_SEND_INVAL] = { true, NIC_OP_SEND_INVALIDATE },
		[MLX5_OPCODE_RDMA_WRITE] = { true, NIC_OP_WRITE },
		[MLX5_OPCODE_RDMA_WRITE_IMM] = { true, NIC_OP_WRITE_IMMEDIATE },
		[MLX5_OPCODE_RDMA_READ] = { true, NIC_OP_READ },
		[MLX5_OPCODE_ATOMIC_CS] = { true, NIC_OP_COMPARE_SWAP },
		[MLX5_OPCODE_ATOMIC_FA] = { true, NIC_OP_FETCH_ADD },
		[MLX5_OPCODE_MMO] = { true, NIC_OP_COPY },
	};

	return opcodes[device_opcode].is_listed ? opcodes[device_opcode].opcode : NIC_OP_LOCAL;
}

void bf_mlx5_decode(struct nic_qp *qp, const uint8_t *wqe, size_t size, struct nic_send *send)
{
	const struct mlx5_qp *mlx5 = qp->object.data;
	struct cursor cursor = { wqe, wqe + size, false };
	const struct mlx5_wqe_ctrl_seg *control = take(&cursor, sizeof(*control));

	send->opcode = opcode_of(send->device_opcode);
	send->flags = (control->fm_ce_se & MLX5_WQE_CTRL_CQ_UPDATE ? IBV_SEND_SIGNALED : 0) |
		      (control->fm_ce_se & MLX5_WQE_CTRL_SOLICITED ? IBV_SEND_SOLICITED : 0) |
		      (control->fm_ce_se & MLX5_WQE_CTRL_FENCE ? IBV_SEND_FENCE : 0);
	send->immediate = send->opcode == NIC_OP_SEND_INVALIDATE || send->opcode == NIC_OP_LOCAL
				  ? be32toh(control->imm)
				  : control->imm;
	send->has_small_fence = control->fm_ce_se & MLX5_WQE_CTRL_INITIATOR_SMALL_FENCE;
	send->stream = be16toh(control->dci_stream_channel_id);
	send->scatter_limit = mlx5->response_scatter;
	send->max_length = mlx5->max_message;
	if (send->device_opcode != MLX5_OPCODE_SET_PSV)
		bf_mlx5_expect_no_psv(qp, send);
	if (send->opcode == NIC_OP_LOCAL) {
		decode_local(qp, wqe, size, send);
	} else if (send->opcode == NIC_OP_COPY) {
		decode_copy(qp, be32toh(control->opmod_idx_opcode) >> 24, &cursor, send);
	} else {
		decode_transport(qp, &cursor, send);
		if (send->opcode == NIC_OP_WRITE || send->opcode == NIC_OP_WRITE_IMMEDIATE ||
		    bf_nic_fetches(send->opcode))
			decode_remote(qp, &cursor, send);
		decode_data(&cursor, send);
	}
	if (cursor.ran_out)
		send->status = IBV_WC_LOC_QP_OP_ERR;
}
