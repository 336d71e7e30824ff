/* When the device runs: only when its user says so. */
#ifndef BF_VNIC_DEVICE_STEP_H
#define BF_VNIC_DEVICE_STEP_H

#include "src/vnic/device/nic.h"

/* Runs every QP until nothing changes, and returns whether anything did. */
bool bf_nic_step(void);

#endif
