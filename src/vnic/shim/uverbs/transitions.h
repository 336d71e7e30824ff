/* Which attributes each change of a QP's state requires and allows. */
#ifndef BF_VNIC_SHIM_UVERBS_TRANSITIONS_H
#define BF_VNIC_SHIM_UVERBS_TRANSITIONS_H

#include "src/vnic/device/objects.h"

/* The kernel's ib_modify_qp_is_ok, and EFA's variant for SRD. `mask` is an ibv_qp_attr_mask. */
bool bf_shim_transition_is_legal(enum nic_transport transport, enum ibv_qp_state from,
				 enum ibv_qp_state to, uint32_t mask);

/* Whether the P_Key, the depths of reads and the MTU that it names are within these limits. */
bool bf_shim_values_are_legal(const struct nic_device *device,
			      const struct ib_uverbs_modify_qp *request, enum ibv_mtu largest_mtu);

/* A driver's idea of the state may be stale. The firmware knows better, unless it is to stop the
 * QP. */
bool bf_shim_firmware_takes(const struct nic_qp *qp, const struct ib_uverbs_modify_qp *request);

#endif
