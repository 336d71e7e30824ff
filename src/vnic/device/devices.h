/* Which devices there are, and how they start. */
#ifndef BF_VNIC_DEVICE_DEVICES_H
#define BF_VNIC_DEVICE_DEVICES_H

#include "src/vnic/device/ports.h"

/* These may be called at any time. The name is NULL past the last. */
const char *bf_nic_device_name(size_t index);
const char *bf_nic_device_provider(size_t index);

/* Puts the devices on a bus. Call it once, after bf_nic_memory_start. */
void bf_nic_start(const struct nic_bus *bus);

/* Sets a choice, and with it the next numbers, the next key's tag or the seed of reordering. */
void bf_nic_choose(enum bf_vnic_choice choice, uint64_t value);

/* Numbers and keys are issued from the start again. */
void bf_nic_devices_rewind(void);

#endif
