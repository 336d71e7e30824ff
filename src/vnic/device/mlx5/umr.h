/*
 * The requests that stay in the device. A UMR changes a key: it binds a window, invalidates, or
 * gives an mkey its layout and signature. Its mask says which of the context's fields apply.
 */
#ifndef BF_VNIC_DEVICE_MLX5_UMR_H
#define BF_VNIC_DEVICE_MLX5_UMR_H

#include "src/vnic/device/mlx5/mlx5.h"

enum ibv_wc_status bf_mlx5_execute(struct nic_qp *qp, const struct nic_send *send);

#endif
