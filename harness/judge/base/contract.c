#include "harness/judge/contract.h"

#include <errno.h>

#define REQUEST_EVENTS (EVENT(QP_REQ_ERR) | EVENT(QP_ACCESS_ERR))
#define KEY_OPERATION_ERRORS (STATUS(MW_BIND_ERR) | STATUS(LOC_PROT_ERR) | STATUS(LOC_QP_OP_ERR))
#define NAKS (STATUS(REM_ACCESS_ERR) | STATUS(REM_INV_REQ_ERR) | STATUS(REM_OP_ERR))

/* clang-format off */
const struct fault_rule bfj_faults[FAULT_COUNT] = {
	[FAULT_NONE] = { "none", 0, 0, 0, .basis = "ibv_post_send(3), ibv_poll_cq(3)" },
	[FAULT_FLUSHED] = { "qp_in_error", STATUS(WR_FLUSH_ERR), 0, 0, .basis = FROM_MEMORY },
	[FAULT_BAD_OPCODE] = { "bad_opcode", ANY_ERROR, 0, 0, .basis = "ibv_post_send(3)" },
	[FAULT_TOO_LONG] = { "too_long", STATUS(LOC_LEN_ERR), 0, 0, .basis = FROM_MEMORY },
	[FAULT_BAD_LKEY] = { "bad_lkey", STATUS(LOC_PROT_ERR), 0, 0,
		.basis = "rdma-core tests/test_mlx5_dma_memcpy.py; " FROM_MEMORY },
	[FAULT_BAD_AH] = { "bad_ah", STATUS(LOC_QP_OP_ERR) | STATUS(LOC_PROT_ERR), 0, 0, .basis = FROM_MEMORY },
	[FAULT_BAD_BIND] = { "bad_bind", STATUS(MW_BIND_ERR), 0, 0, .basis = "ibv_bind_mw(3); " FROM_MEMORY },
	[FAULT_BAD_INVALIDATE] = { "bad_invalidate", KEY_OPERATION_ERRORS, 0, 0, .basis = FROM_MEMORY },
	[FAULT_BAD_LAYOUT] = { "bad_layout", KEY_OPERATION_ERRORS, 0, 0,
		.basis = "mlx5dv_wr_mkey_configure(3)" },
	[FAULT_NO_PEER] = { "no_peer", STATUS(RETRY_EXC_ERR), 0, 0, FROM_MEMORY, .remote = true },
	[FAULT_BAD_QKEY] = { "bad_qkey", STATUS(RETRY_EXC_ERR) | NAKS, 0, 0, FROM_MEMORY, .remote = true },
	[FAULT_BAD_SRQ] = { "bad_srq", NAKS, 0, REQUEST_EVENTS, FROM_MEMORY, .remote = true },
	[FAULT_NO_RECEIVE] = { "no_receive", STATUS(RNR_RETRY_EXC_ERR), 0, 0, FROM_MEMORY, .remote = true },
	[FAULT_BAD_RKEY] = { "bad_rkey", STATUS(REM_ACCESS_ERR), STATUS(LOC_ACCESS_ERR),
		EVENT(QP_ACCESS_ERR), "rdma-core tests/test_mr.py; " FROM_MEMORY, .remote = true },
	[FAULT_QP_RIGHTS] = { "qp_rights", STATUS(REM_INV_REQ_ERR) | STATUS(REM_ACCESS_ERR),
		STATUS(LOC_ACCESS_ERR), REQUEST_EVENTS, FROM_MEMORY, .remote = true },
	[FAULT_MISALIGNED] = { "misaligned", STATUS(REM_INV_REQ_ERR), 0, REQUEST_EVENTS,
		"rdma-core tests/test_atomic.py; " FROM_MEMORY, .remote = true },
	[FAULT_READ_DEPTH] = { "read_depth", STATUS(REM_INV_REQ_ERR) | STATUS(REM_ACCESS_ERR), 0,
		REQUEST_EVENTS, FROM_MEMORY, .remote = true },
	[FAULT_SHORT_RECEIVE] = { "short_receive", STATUS(REM_INV_REQ_ERR), STATUS(LOC_LEN_ERR),
		REQUEST_EVENTS, FROM_MEMORY, .remote = true },
	[FAULT_BAD_RECEIVE_LKEY] = { "bad_receive_lkey", STATUS(REM_OP_ERR), STATUS(LOC_PROT_ERR),
		REQUEST_EVENTS, FROM_MEMORY, .remote = true },
	[FAULT_BAD_REMOTE_INVALIDATE] = { "bad_remote_invalidate", NAKS, ANY_ERROR, REQUEST_EVENTS,
		FROM_MEMORY, .remote = true, .may_go_unheard = true }, /* IBA 9.4.1.1.1 */
};

const struct refusal_rule bfj_refusals[REFUSAL_COUNT] = {
	[REFUSAL_NONE] = { "none", { { 0 } }, "ibv_post_send(3), ibv_create_qp(3)" },
	[REFUSAL_FULL] = { "queue_full", { { ENOMEM } }, "rdma-core tests/utils.py, full_sq_bad_flow" },
	[REFUSAL_SEND_STATE] = { "send_state", { { EINVAL } },
		"rdma-core tests/utils.py, post_sq_state_bad_flow" },
	[REFUSAL_RECEIVE_STATE] = { "receive_state", { { EINVAL } },
		"rdma-core tests/utils.py, post_rq_state_bad_flow" },
	[REFUSAL_SEND_SGES] = { "send_sges", { { EINVAL, ENOMEM } }, "ibv_create_qp(3)" },
	[REFUSAL_RECEIVE_SGES] = { "receive_sges", { { EINVAL } },
		"rdma-core tests/utils.py, create_rq_with_larger_sgl_bad_flow" },
	[REFUSAL_INLINE] = { "inline_too_long", { { EINVAL, ENOMEM } }, "ibv_create_qp(3)" },
	[REFUSAL_OPCODE] = { "bad_opcode", { { EINVAL, EOPNOTSUPP } }, "ibv_post_send(3)" },
	[REFUSAL_FLAGS] = { "bad_flags", { { EINVAL, EOPNOTSUPP } }, "ibv_post_send(3)" },
	[REFUSAL_NO_QUEUE] = { "no_queue", { { 0 } }, "ibv_post_recv(3)" },
	[REFUSAL_MEMCPY_LENGTH] = { "memcpy_length", { { EINVAL } }, "mlx5dv_wr_post(3)" },
	[REFUSAL_LAYOUT_SIZE] = { "layout_size", { { ENOMEM, EINVAL } },
		"mlx5dv_wr_mkey_configure(3)" },
	[REFUSAL_MKEY_ATTRIBUTES] = { "mkey_attributes", { { EINVAL, EOPNOTSUPP } },
		"mlx5dv_wr_mkey_configure(3), mlx5dv_wr_set_mkey_sig_block(3)" },
	[REFUSAL_BIND] = { "bad_bind", { { 0 } }, "ibv_bind_mw(3)" },
	[REFUSAL_REQUEST] = { "bad_request", { { 0 } }, "ibv_post_send(3)" },
};
/* clang-format on */
