/* What the device writes where a format gives bytes no meaning. */
#ifndef BF_VNIC_DEVICE_JUNK_H
#define BF_VNIC_DEVICE_JUNK_H

#include "src/vnic/device/objects.h"

bool bf_nic_has_junk(const struct nic_device *device);

/* Leaves the bytes as they are, unless the device has junk. */
void bf_nic_junk(const struct nic_device *device, void *bytes, size_t length);

#endif
