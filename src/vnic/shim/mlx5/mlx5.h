/* What the files of the kernel's mlx5_ib driver share. */
#ifndef BF_VNIC_SHIM_MLX5_MLX5_H
#define BF_VNIC_SHIM_MLX5_MLX5_H

#include "src/vnic/device/mlx5/mlx5.h"
#include "src/vnic/shim/driver.h"

#include <rdma/mlx5-abi.h>
#include <rdma/mlx5_user_ioctl_cmds.h>

struct mlx5_context {
	bool has_devx;
	struct shim_pages *clock;
	struct shim_pages *clock_info;
};

/* queues.c */
int bf_mlx5_create_cq(struct shim_call *call, struct nic_cq *cq);
int bf_mlx5_modify_cq_size(struct shim_call *call, struct nic_cq *cq, uint32_t entries);
int bf_mlx5_create_srq(struct shim_call *call, struct nic_srq *srq);
int bf_mlx5_modify_srq(struct nic_srq *srq, const struct ib_uverbs_modify_srq *request);
int bf_mlx5_create_qp(struct shim_call *call, struct nic_qp *qp);
int bf_mlx5_modify_qp(struct shim_call *call, struct nic_qp *qp,
		      struct ib_uverbs_modify_qp *request);
int bf_mlx5_query_qp(struct nic_qp *qp, uint32_t mask, struct ib_uverbs_query_qp_resp *response);
bool bf_mlx5_doorbell(struct shim_handle *cq, enum nic_doorbell which, uint32_t *value);

/* Has the device keep the context's clock page up to date, if the program may compare the two. */
void bf_mlx5_connect_clock(struct nic_object *cq);

/* devx.c */
int bf_mlx5_devx(struct shim_call *call);

#endif
