/* Which attributes each change of a QP's state requires and allows. */
#ifndef BF_VNIC_SHIM_UVERBS_TRANSITIONS_H
#define BF_VNIC_SHIM_UVERBS_TRANSITIONS_H

#include "src/vnic/device/objects.h"

/* The kernel's ib_modify_qp_is_ok, and EFA's variant for SRD. `mask` is an ibv_qp_attr_mask. */
bool bf_shim_transition_is_legal(enum nic_transport transport, enum ibv_qp_state from,
				 enum ibv_qp_state to, uint32_t mask);

#endif
