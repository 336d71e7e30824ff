/* Carries packets and their replies over a socket, to the devices of another process. */
#ifndef BF_VNIC_CABLE_H
#define BF_VNIC_CABLE_H

#include <poll.h>

#include "src/vnic/device/transport.h"

/* Both ends must be the same build, as the messages are structs. */
struct nic_cable_header {
	bool is_reply;
	struct nic_packet packet;
	struct nic_reply reply;
};

struct nic_cable {
	int socket;			    /* SOCK_SEQPACKET; it stays the caller's */
	STAILQ_HEAD(, nic_message) waiting; /* for room in it */
};

void bf_nic_cable_start(struct nic_cable *cable, int socket);
void bf_nic_cable_stop(struct nic_cable *cable);

/* Fails only for want of memory. A cable that has broken shows when it is next served. */
bool bf_nic_cable_send(struct nic_cable *cable, const struct nic_packet *packet,
		       const void *payload);

/* Sends what waits, and takes all that has arrived. Returns false if it is of no more use. */
bool bf_nic_cable_serve(struct nic_cable *cable);

/* What to wait for before it is served again. */
struct pollfd bf_nic_cable_wait(const struct nic_cable *cable);

#endif
