#include "src/vnic/device/catalogue.h"

#include "src/vnic/device/bnxt_re/bnxt_re.h"
#include "src/vnic/device/efa/efa.h"
#include "src/vnic/device/hns/hns.h"
#include "src/vnic/device/mlx5/mlx5.h"

/* clang-format off */
#define TWINS(name, ...) { name, __VA_ARGS__ }, { name "_peer", __VA_ARGS__ }

const struct nic_listing bf_nic_catalogue[NIC_DEVICE_COUNT] = {
	TWINS("virt_mlx5", &bf_mlx5_model, .is_roce = false),
	TWINS("virt_mlx5_roce", &bf_mlx5_model, .is_roce = true),
	TWINS("virt_efa", &bf_efa_model, .is_roce = false),
	TWINS("virt_hns", &bf_hns_model, .is_roce = true),
	TWINS("virt_hns_08", &bf_hns_model, .is_roce = true, .is_older = true),
	TWINS("virt_bnxt_re", &bf_bnxt_model, .is_roce = true),
	TWINS("virt_bnxt_re_p5", &bf_bnxt_model, .is_roce = true, .is_older = true),
};
