/*
 * The requests that stay in the device. A UMR changes a key: it binds a window, invalidates, or
 * gives an mkey its layout and signature. Its mask says which of the context's fields apply.
 */
#ifndef BF_VNIC_DEVICE_MLX5_UMR_H
#define BF_VNIC_DEVICE_MLX5_UMR_H

#include "src/vnic/device/mlx5/mlx5.h"

enum ibv_wc_status bf_mlx5_execute(struct nic_qp *qp, const struct nic_send *send);

/* A key's rights, after those that a UMR's mask names are taken from its context's flags. */
unsigned bf_mlx5_rights_after(uint64_t mask, uint8_t flags, unsigned rights);

/* Fills in what a watcher is shown of a UMR, whose WQE has its first three segments. */
void bf_mlx5_describe_umr(struct nic_send *send);

/* Complains if the WQE comes where a signature's PSV had to be set. */
void bf_mlx5_expect_no_psv(struct nic_qp *qp, const struct nic_send *send);

#endif
