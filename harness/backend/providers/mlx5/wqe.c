/* Writes an mlx5 send WQE by hand, for mlx5dv_wr_raw_wqe and for DevX rings. */
#include <endian.h>
#include <string.h>

#include "harness/backend/providers/mlx5/mlx5.h"

static bool takes_x86_forms(BF_UNUSED const struct bf_record *request)
{
#ifdef __x86_64__
	return GET(request, X86_SETTERS) && __builtin_cpu_supports("ssse3");
#else
	return false;
#endif
}

static void write_data(struct mlx5_wqe_data_seg *segment, const struct bf_record *request,
		       const struct bf_sge *sge)
{
	uint32_t length = bf_wqe_field(request, BF_WQE_BYTE_COUNT, sge->length);

	if (takes_x86_forms(request))
		mlx5_x86_set_data(segment, length, sge->key, sge->address);
	else
		mlx5dv_set_data_seg(segment, length, sge->key, sge->address);
}

static void write_control(struct mlx5_wqe_ctrl_seg *segment, const struct bf_record *request,
			  const struct object *qp, uint16_t index)
{
	struct bf_wqe_control control = bf_wqe_control(request, qp->signals_all);
	uint32_t number = bf_wqe_field(request, BF_WQE_QPN, qp->number);

	index = bf_wqe_field(request, BF_WQE_INDEX, index);
	if (takes_x86_forms(request))
		mlx5_x86_set_control(segment, &control, index, number);
	else
		mlx5dv_set_ctrl_seg(segment, index, control.opcode, control.opmod, number,
				    control.flags, control.segments, 0, htobe32(control.immediate));
}

static void write_address(struct mlx5_wqe_datagram_seg *segment, const struct bf_record *request,
			  struct ibv_ah *ah)
{
	struct mlx5dv_ah direct = { 0 };
	struct mlx5_wqe_av *av;

	if (mlx5dv_init_obj(&(struct mlx5dv_obj){ .ah = { ah, &direct } }, MLX5DV_OBJ_AH))
		return;
	av = direct.av;
	mlx5dv_set_dgram_seg(segment, GET(request, QKEY) << 32, GET(request, REMOTE_QPN), true,
			     av->stat_rate_sl, av->fl_mlid, be16toh(av->rlid), av->rmac, av->tclass,
			     av->hop_limit, be32toh(av->grh_gid_fl), av->rgid);
}

static void write_inline(uint8_t *segment, const struct bf_record *request)
{
	struct mlx5_wqe_inl_data_seg *header = (void *)segment;

	header->byte_count = htobe32(bf_wqe_field(request, BF_WQE_BYTE_COUNT, GET(request, LEN)) |
				     MLX5_INLINE_SEG);
	segment += sizeof(*header);
	for (size_t i = 0; i < request->sge_count; i++) {
		const struct bf_sge *sge = &request->sges[i];

		if (sge->length)
			memcpy(segment, (const void *)(uintptr_t)sge->address, sge->length);
		segment += sge->length;
	}
}

void mlx5_write_wqe(uint8_t wqe[BF_WQE_MAX_BYTES], const struct bf_record *request,
		    const struct object *qp, uint16_t index)
{
	struct mlx5_wqe_raddr_seg *remote = (void *)(wqe + BF_WQE_SEGMENT);
	struct mlx5_wqe_atomic_seg *atomic = (void *)(remote + 1);
	struct mlx5_wqe_data_seg *data = (void *)(wqe + bf_wqe_header_bytes(request));
	bool swaps = GET(request, OP) == IBV_WR_ATOMIC_CMP_AND_SWP;

	memset(wqe, 0, BF_WQE_MAX_BYTES);
	write_control((void *)wqe, request, qp, index);
	if (HAS(request, AH)) {
		write_address((void *)remote, request, HANDLE(qp->owner, request, AH));
	} else if (HAS(request, REMOTE)) {
		remote->raddr = htobe64(GET(request, REMOTE));
		remote->rkey = htobe32(GET(request, RKEY));
	}
	if (bf_is_atomic(GET(request, OP))) {
		atomic->swap_add = htobe64(swaps ? GET(request, SWAP) : GET(request, COMPARE));
		atomic->compare = htobe64(swaps ? GET(request, COMPARE) : 0);
	}
	if ((GET(request, FLAGS) & IBV_SEND_INLINE) && GET(request, LEN)) {
		write_inline((uint8_t *)data, request);
		return;
	}
	/* To the device a count of zero means 2 GiB, so an empty SGE is left out. */
	for (size_t i = 0; i < request->sge_count; i++)
		if (request->sges[i].length)
			write_data(data++, request, &request->sges[i]);
}
