/* Async events that no program can cause, which the choice `announce` raises. */
#ifndef BF_VNIC_SHIM_ANNOUNCE_H
#define BF_VNIC_SHIM_ANNOUNCE_H

#include <stdint.h>

/* Ignores an event that would have to change the state of its object. */
void bf_shim_announce(uint64_t event);

/* Discards the events of ports that nobody has read. */
void bf_shim_forget_announcements(void);

#endif
