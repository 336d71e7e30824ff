/* Runs a device that is like hardware: some time after each doorbell, and when a timer expires. */
#ifndef BF_VNIC_SHIM_LIKE_HARDWARE_H
#define BF_VNIC_SHIM_LIKE_HARDWARE_H

#include "src/vnic/shim/shim.h"

/* The device's thread starts when a device is opened. */
void bf_shim_like_hardware(void);

/* There may be new work. A doorbell here is mere memory, and a write to it wakes nobody. */
void bf_shim_wake_device(void);

/*
 * A card needs no CPU, so a busy host does not hold it up. If the device's thread is late, the
 * caller's does what is overdue.
 */
void bf_shim_catch_up(void);

/* From then on the devices have addresses of their own, and reach those of other processes. */
int bf_shim_join_fabric(void);

#endif
