/* Works out a WQE's size and control segment. It takes only constants from mlx5dv.h. */
#include "harness/trace/wqe.h"

#include <infiniband/mlx5dv.h>

#include "harness/trace/access.h"

#define FIRST_UNUSED_OPCODE 0x40
#define UNKNOWN_OPCODE 0x7e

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

size_t bf_wqe_header_bytes(const struct bf_record *request)
{
	if (HAS(request, AH))
		return BF_WQE_SEGMENT + sizeof(struct mlx5_wqe_datagram_seg);
	return BF_WQE_SEGMENT * (1 + HAS(request, REMOTE) + (size_t)bf_is_atomic(GET(request, OP)));
}

size_t bf_wqe_bytes(const struct bf_record *request)
{
	size_t bytes = bf_wqe_header_bytes(request);

	if ((GET(request, FLAGS) & IBV_SEND_INLINE) && GET(request, LEN))
		return bytes + (BF_WQE_INLINE_HEADER + GET(request, LEN) + BF_WQE_SEGMENT - 1) /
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
			bf_wqe_field(request, BF_WQE_DS, bf_wqe_bytes(request) / BF_WQE_SEGMENT),
	};

	if (op == IBV_WR_SEND_WITH_INV)
		control.immediate = GET(request, INVALIDATE);
	else if (bf_opcode_is(op, BF_REQUEST_IMMEDIATE))
		control.immediate = GET(request, IMM);
	return control;
}

/* The others would take the WQE's bytes for the numbers of keys, queues and steering tables. */
static bool is_harmless_opcode(uint8_t opcode)
{
	static const uint8_t of_transport[] = {
		MLX5_OPCODE_NOP,	MLX5_OPCODE_SEND,	MLX5_OPCODE_SEND_IMM,
		MLX5_OPCODE_SEND_INVAL, MLX5_OPCODE_RDMA_WRITE, MLX5_OPCODE_RDMA_WRITE_IMM,
		MLX5_OPCODE_RDMA_READ,	MLX5_OPCODE_ATOMIC_CS,	MLX5_OPCODE_ATOMIC_FA,
	};

	for (size_t i = 0; i < BF_COUNT(of_transport); i++)
		if (opcode == of_transport[i])
			return true;
	return opcode >= FIRST_UNUSED_OPCODE;
}

const char *bf_wqe_danger(const struct bf_record *request)
{
	enum bf_wqe_field field = GET(request, WQE_FIELD);

	if (field == BF_WQE_QPN)
		return BF_ONLY_VIRTUAL("the doorbell would name another user's QP");
	if (field && HAS(request, AH))
		return BF_ONLY_VIRTUAL("the datagram's address may be cut off or misread");
	if (field == BF_WQE_OPCODE && !is_harmless_opcode(GET(request, WQE_VALUE)))
		return BF_ONLY_VIRTUAL("this opcode may name another user's object");
	return NULL;
}
