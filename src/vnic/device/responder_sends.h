/* Puts a send into its receive, or into the buffer of its tag. */
#ifndef BF_VNIC_DEVICE_RESPONDER_SENDS_H
#define BF_VNIC_DEVICE_RESPONDER_SENDS_H

#include "src/vnic/device/delivery.h"

struct nic_reply bf_nic_receive_send(struct nic_delivery *delivery);

#endif
