/* Which devices there are, and how they start. */
#ifndef BF_VNIC_DEVICE_DEVICES_H
#define BF_VNIC_DEVICE_DEVICES_H

#include "src/vnic/device/ports.h"

/* These may be called at any time. The name is NULL past the last. */
const char *bf_nic_device_name(size_t index);
const char *bf_nic_device_provider(size_t index);

/* Puts the devices on a bus. Call it once, after bf_nic_memory_start. */
void bf_nic_start(const struct nic_bus *bus);

/* The next numbers, or the next key's tag, are as that choice now says. */
void bf_nic_devices_renumber(enum bf_vnic_choice choice);

/* Numbers and keys are issued from the start again. */
void bf_nic_devices_rewind(void);

#endif
