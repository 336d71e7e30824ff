/* The x86 forms of the setters of mlx5dv.h, which it has only in a file that is built for SSSE3. */
#if defined(__x86_64__) && !defined(__clang__)
#pragma GCC target("ssse3")
#endif

#include "harness/backend/providers/mlx5/mlx5.h"

#ifdef __SSE3__
#define SETTER(name) mlx5dv_x86_##name
#else
#define SETTER(name) mlx5dv_##name
#endif

void mlx5_x86_set_control(struct mlx5_wqe_ctrl_seg *segment, const struct bf_wqe_control *control,
			  uint16_t index, uint32_t qp_number)
{
	SETTER(set_ctrl_seg)
	(segment, index, control->opcode, control->opmod, qp_number, control->flags,
	 control->segments, 0, htobe32(control->immediate));
}

void mlx5_x86_set_data(struct mlx5_wqe_data_seg *segment, uint32_t length, uint32_t key,
		       uintptr_t address)
{
	SETTER(set_data_seg)(segment, length, key, address);
}
