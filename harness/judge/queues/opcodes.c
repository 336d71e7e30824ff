#include "harness/judge/queues/opcodes.h"

#include <infiniband/mlx5dv.h>

#define DATAGRAMS (BF_BIT(BF_QP_UD) | BF_BIT(BF_QP_SRD))
#define UNRELIABLE (BF_BIT(BF_QP_UD) | BF_BIT(BF_QP_UC))
#define SENDS (NEEDS_PEER | TAKES_RECEIVE)
#define WRITES (NEEDS_PEER | WRITES_REMOTE)
#define READS (NEEDS_PEER | HAS_RESPONSE)
#define ATOMICS (READS | WRITES_REMOTE)

const struct request_type bfj_invalid_request = { "post.invalid", ACTION_INVALID,
						  .lacking = UINT32_MAX };

/* clang-format off */
/* What `post` can carry. */
static const struct request_type by_opcode[] = {
	[IBV_WR_SEND] = { "post.send", ACTION_SEND, SENDS, .wc_opcode = IBV_WC_SEND },
	[IBV_WR_SEND_WITH_IMM] = { "post.send", ACTION_SEND, SENDS | HAS_IMMEDIATE, IBV_WC_SEND,
		.needs = BF_BIT(BF_HAS_IMMEDIATE) },
	[IBV_WR_SEND_WITH_INV] = { "post.send", ACTION_SEND, SENDS | INVALIDATES, IBV_WC_SEND,
		.lacking = DATAGRAMS },
	[IBV_WR_RDMA_WRITE] = { "post.write", ACTION_WRITE, WRITES, IBV_WC_RDMA_WRITE,
		BF_BIT(BF_QP_UD), .remote_right = IBV_ACCESS_REMOTE_WRITE },
	[IBV_WR_RDMA_WRITE_WITH_IMM] = { "post.write", ACTION_WRITE,
		WRITES | TAKES_RECEIVE | HAS_IMMEDIATE, IBV_WC_RDMA_WRITE, BF_BIT(BF_QP_UD),
		BF_BIT(BF_HAS_IMMEDIATE), .remote_right = IBV_ACCESS_REMOTE_WRITE },
	[IBV_WR_RDMA_READ] = { "post.read", ACTION_READ, READS, IBV_WC_RDMA_READ,
		UNRELIABLE, .remote_right = IBV_ACCESS_REMOTE_READ },
	[IBV_WR_ATOMIC_CMP_AND_SWP] = { "post.atomic", ACTION_ATOMIC, ATOMICS, IBV_WC_COMP_SWAP,
		DATAGRAMS | BF_BIT(BF_QP_UC), BF_BIT(BF_HAS_ATOMIC), .remote_right = IBV_ACCESS_REMOTE_ATOMIC },
	[IBV_WR_ATOMIC_FETCH_AND_ADD] = { "post.atomic", ACTION_ATOMIC, ATOMICS, IBV_WC_FETCH_ADD,
		DATAGRAMS | BF_BIT(BF_QP_UC), BF_BIT(BF_HAS_ATOMIC), .remote_right = IBV_ACCESS_REMOTE_ATOMIC },
	[IBV_WR_LOCAL_INV] = { "post.local_inv", ACTION_INVALIDATE, INVALIDATES, IBV_WC_LOCAL_INV,
		DATAGRAMS, .key_fault = FAULT_BAD_INVALIDATE },
};

/* The requests that are operations of their own. */
static const struct request_type by_operation[BF_OP_COUNT] = {
	[BF_OP_POST_RECV] = { "post_recv", .action = ACTION_RECEIVE },
	[BF_OP_POST_BIND] = { "post_bind", ACTION_BIND, 0, IBV_WC_BIND_MW,
		DATAGRAMS, .key_fault = FAULT_BAD_BIND },
	[BF_OP_POST_MEMCPY] = { "post_memcpy", ACTION_MEMCPY, 0, MLX5DV_WC_MEMCPY,
		.lacking = DATAGRAMS },
	[BF_OP_POST_FLUSH] = { "post_flush", ACTION_WRITE, NEEDS_PEER | ONLY_CHECKS, BF_WC_FLUSH,
		DATAGRAMS | BF_BIT(BF_QP_UC), BF_BIT(BF_HAS_FLUSH), .remote_right = BF_ACCESS_FLUSH_GLOBAL },
	[BF_OP_POST_ATOMIC_WRITE] = { "post_atomic_write", ACTION_WRITE, WRITES | HAS_VALUE,
		BF_WC_ATOMIC_WRITE, DATAGRAMS | BF_BIT(BF_QP_UC), BF_BIT(BF_HAS_FLUSH),
		.remote_right = IBV_ACCESS_REMOTE_WRITE },
	[BF_OP_POST_MKEY] = { "post_mkey", ACTION_MKEY, 0, MLX5DV_WC_UMR,
		DATAGRAMS, .key_fault = FAULT_BAD_LAYOUT },
};
/* clang-format on */

const struct request_type *bfj_request_type(enum bf_op op, uint64_t opcode)
{
	if (by_operation[op].name)
		return &by_operation[op];
	return opcode < BF_COUNT(by_opcode) && by_opcode[opcode].name ? &by_opcode[opcode]
								      : &bfj_invalid_request;
}
