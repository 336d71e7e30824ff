/* The WQEs with which a command QP changes the tags of its SRQ. */
#ifndef BF_VNIC_DEVICE_MLX5_TAG_LIST_H
#define BF_VNIC_DEVICE_MLX5_TAG_LIST_H

#include "src/vnic/device/mlx5/mlx5.h"

#define MLX5_LOG_TAGS 7

enum ibv_wc_status bf_mlx5_change_tags(struct nic_qp *qp, const struct nic_send *send);

#endif
