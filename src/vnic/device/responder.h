/* The receive side of a QP: decides whether it listens to a packet, and has that served. */
#ifndef BF_VNIC_DEVICE_RESPONDER_H
#define BF_VNIC_DEVICE_RESPONDER_H

#include "src/vnic/device/transport.h"

/* `payload` has packet->size bytes, which a read or an atomic fills in. */
struct nic_reply bf_nic_respond(const struct nic_packet *packet, void *payload);

/* Gives each member of the packet's multicast group a copy. Nobody answers. */
void bf_nic_respond_in_group(const struct nic_packet *packet, void *payload);

#endif
