/* Which attributes each change of a QP's state requires and allows. */
#ifndef BF_VNIC_SHIM_UVERBS_TRANSITIONS_H
#define BF_VNIC_SHIM_UVERBS_TRANSITIONS_H

#include "src/vnic/device/objects.h"

/* The kernel's ib_modify_qp_is_ok, and EFA's variant for SRD. `mask` is an ibv_qp_attr_mask. */
bool bf_shim_transition_is_legal(enum nic_transport transport, enum ibv_qp_state from,
				 enum ibv_qp_state to, uint32_t mask);

/* Whether the P_Key, the depths of reads and the MTU that it names are within the device's limits.
 */
bool bf_shim_values_are_legal(const struct nic_device *device,
			      const struct ib_uverbs_modify_qp *request);

#endif
