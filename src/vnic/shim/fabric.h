/* Carries packets between the processes of one user. */
#ifndef BF_VNIC_SHIM_FABRIC_H
#define BF_VNIC_SHIM_FABRIC_H

#include "src/vnic/shim/shim.h"

#include <poll.h>

#define FABRIC_MAX_LINKS 1024

int bf_fabric_join(void);

/* After a fork: lets go of the parent's place, without a word to anybody. */
void bf_fabric_leave(void);

/* Serves all that has arrived, and returns whether that was anything. */
bool bf_fabric_serve(void);

/* Whether any other process is connected, so that there may be something to serve. */
bool bf_fabric_has_links(void);

/* Fills in what to wait for, at most FABRIC_MAX_LINKS + 1 entries, and returns their count. */
nfds_t bf_fabric_waits(struct pollfd *waits);

#endif
