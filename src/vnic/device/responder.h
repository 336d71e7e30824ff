/* The receive side of a QP: admits packets, takes receives, moves bytes and answers. */
#ifndef BF_VNIC_DEVICE_RESPONDER_H
#define BF_VNIC_DEVICE_RESPONDER_H

#include "src/vnic/device/transport.h"

/* `payload` has packet->size bytes, which a read or an atomic fills in. */
struct nic_reply bf_nic_respond(const struct nic_packet *packet, void *payload);

/* Gives each member of the packet's multicast group a copy. Nobody answers. */
void bf_nic_respond_in_group(const struct nic_packet *packet, void *payload);

/* Returns whether there were any. */
bool bf_nic_flush_receives(struct nic_qp *qp);

#endif
