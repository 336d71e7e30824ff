/* Writes an mlx5 send WQE by hand, for mlx5dv_wr_raw_wqe and for DevX rings. */
#include "harness/executor/internal.h"

#include <endian.h>

#define UNKNOWN_OPCODE 0x7e
#define INLINE_HEADER sizeof(uint32_t)

static const uint8_t opcodes[] = {
	[IBV_WR_RDMA_WRITE] = MLX5_OPCODE_RDMA_WRITE,
	[IBV_WR_RDMA_WRITE_WITH_IMM] = MLX5_OPCODE_RDMA_WRITE_IMM,
	[IBV_WR_SEND] = MLX5_OPCODE_SEND,
	[IBV_WR_SEND_WITH_IMM] = MLX5_OPCODE_SEND_IMM,
	[IBV_WR_RDMA_READ] = MLX5_OPCODE_RDMA_READ,
	[IBV_WR_ATOMIC_CMP_AND_SWP] = MLX5_OPCODE_ATOMIC_CS,
	[IBV_WR_ATOMIC_FETCH_AND_ADD] = MLX5_OPCODE_ATOMIC_FA,
	[IBV_WR_SEND_WITH_INV] = MLX5_OPCODE_SEND_INVAL,
};

static size_t header_bytes(const struct bf_record *request)
{
	return BF_WQE_SEGMENT *
	       (1 + HAS(request, REMOTE) + (size_t)exec_is_atomic(GET(request, OP)));
}

size_t exec_wqe_bytes(const struct bf_record *request)
{
	size_t bytes = header_bytes(request);

	if ((GET(request, FLAGS) & IBV_SEND_INLINE) && GET(request, LEN))
		return bytes + (INLINE_HEADER + GET(request, LEN) + BF_WQE_SEGMENT - 1) /
				       BF_WQE_SEGMENT * BF_WQE_SEGMENT;
	for (size_t i = 0; i < request->sge_count; i++)
		bytes += request->sges[i].length ? BF_WQE_SEGMENT : 0;
	return bytes;
}

uint32_t bf_wqe_field(const struct bf_record *request, enum bf_wqe_field which, uint32_t value)
{
	return GET(request, WQE_FIELD) == which ? GET(request, WQE_VALUE) : value;
}

struct bf_wqe_control bf_wqe_control(const struct bf_record *request, bool signals_all)
{
	uint64_t op = GET(request, OP), flags = GET(request, FLAGS);
	uint8_t bits = (signals_all || (flags & IBV_SEND_SIGNALED) ? MLX5_WQE_CTRL_CQ_UPDATE : 0) |
		       (flags & IBV_SEND_SOLICITED ? MLX5_WQE_CTRL_SOLICITED : 0) |
		       (flags & IBV_SEND_FENCE ? MLX5_WQE_CTRL_FENCE : 0);
	struct bf_wqe_control control = {
		.opcode = bf_wqe_field(request, BF_WQE_OPCODE,
				       op < BF_COUNT(opcodes) ? opcodes[op] : UNKNOWN_OPCODE),
		.opmod = bf_wqe_field(request, BF_WQE_OPMOD, 0),
		.flags = bf_wqe_field(request, BF_WQE_FLAGS, bits),
		.segments =
			bf_wqe_field(request, BF_WQE_DS, exec_wqe_bytes(request) / BF_WQE_SEGMENT),
	};

	if (op == IBV_WR_SEND_WITH_INV)
		control.immediate = GET(request, INVALIDATE);
	else if (op == IBV_WR_SEND_WITH_IMM || op == IBV_WR_RDMA_WRITE_WITH_IMM)
		control.immediate = GET(request, IMM);
	return control;
}

static void write_control(struct mlx5_wqe_ctrl_seg *segment, const struct bf_record *request,
			  const struct qp *qp, uint16_t index)
{
	struct bf_wqe_control control = bf_wqe_control(request, qp->signals_all);

	mlx5dv_set_ctrl_seg(segment, bf_wqe_field(request, BF_WQE_INDEX, index), control.opcode,
			    control.opmod, bf_wqe_field(request, BF_WQE_QPN, qp->number),
			    control.flags, control.segments, 0, htobe32(control.immediate));
}

static void write_inline(uint8_t *segment, const struct bf_record *request)
{
	uint32_t header = htobe32(bf_wqe_field(request, BF_WQE_BYTE_COUNT, GET(request, LEN)) |
				  MLX5_INLINE_SEG);

	memcpy(segment, &header, INLINE_HEADER);
	segment += INLINE_HEADER;
	for (size_t i = 0; i < request->sge_count; i++) {
		const struct bf_sge *sge = &request->sges[i];

		if (sge->length)
			memcpy(segment, (const void *)(uintptr_t)sge->address, sge->length);
		segment += sge->length;
	}
}

void exec_write_wqe(uint8_t wqe[WQE_MAX_BYTES], const struct bf_record *request,
		    const struct qp *qp, uint16_t index)
{
	struct mlx5_wqe_raddr_seg *remote = (void *)(wqe + BF_WQE_SEGMENT);
	struct mlx5_wqe_atomic_seg *atomic = (void *)(remote + 1);
	struct mlx5_wqe_data_seg *data = (void *)(wqe + header_bytes(request));
	bool swaps = GET(request, OP) == IBV_WR_ATOMIC_CMP_AND_SWP;

	memset(wqe, 0, WQE_MAX_BYTES);
	write_control((void *)wqe, request, qp, index);
	if (HAS(request, REMOTE)) {
		remote->raddr = htobe64(GET(request, REMOTE));
		remote->rkey = htobe32(GET(request, RKEY));
	}
	if (exec_is_atomic(GET(request, OP))) {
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
			mlx5dv_set_data_seg(
				data++,
				bf_wqe_field(request, BF_WQE_BYTE_COUNT, request->sges[i].length),
				request->sges[i].key, request->sges[i].address);
}
