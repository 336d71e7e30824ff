/* What the device writes where a format gives bytes no meaning. */
#ifndef BF_VNIC_DEVICE_JUNK_H
#define BF_VNIC_DEVICE_JUNK_H

#include "src/vnic/device/nic.h"

/* Leaves the bytes as they are, unless the program has chosen junk. */
void bf_nic_junk(void *bytes, size_t length);

#endif
