/* Admits and carries out writes, reads and atomics. */
#ifndef BF_VNIC_DEVICE_RESPONDER_RDMA_H
#define BF_VNIC_DEVICE_RESPONDER_RDMA_H

#include "src/vnic/device/delivery.h"

struct nic_reply bf_nic_receive_write(struct nic_delivery *delivery);
struct nic_reply bf_nic_receive_read(struct nic_delivery *delivery);
struct nic_reply bf_nic_receive_atomic(struct nic_delivery *delivery);

#endif
