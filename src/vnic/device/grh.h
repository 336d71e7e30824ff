/* The 40 bytes that come before a datagram in its receive. */
#ifndef BF_VNIC_DEVICE_GRH_H
#define BF_VNIC_DEVICE_GRH_H

#include "src/vnic/device/transport.h"

struct ibv_grh bf_nic_make_grh(const struct nic_device *device, const struct nic_packet *packet);

#endif
