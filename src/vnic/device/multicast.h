/* Multicast groups of UD QPs. A group reaches the sender's device and its twin, in one process. */
#ifndef BF_VNIC_DEVICE_MULTICAST_H
#define BF_VNIC_DEVICE_MULTICAST_H

#include "src/vnic/device/transport.h"

#define NIC_MULTICAST_QP 0xffffff
#define NIC_ANY_GROUP_LID 0 /* a member that joins with it gets the GID's packets to any LID */

bool bf_nic_is_group_gid(const uint8_t gid[16]);
bool bf_nic_is_group_lid(uint16_t lid);
void bf_nic_group_mac(const uint8_t gid[16], uint8_t mac[6]);

/* Joining twice is joining once. It fails if the group is full, and leaving if the QP is not in it.
 */
bool bf_nic_join_group(struct nic_qp *qp, const uint8_t gid[16], uint16_t lid);
bool bf_nic_leave_group(struct nic_qp *qp, const uint8_t gid[16], uint16_t lid);
void bf_nic_leave_groups(struct nic_qp *qp);

/* Whether the QP gets a copy of a multicast packet. */
bool bf_nic_gets_multicast(const struct nic_qp *qp, const struct nic_packet *packet);

#endif
