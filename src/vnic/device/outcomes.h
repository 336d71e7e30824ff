/* The outcomes in which cards differ. A seed picks one way for each, and the devices keep to it. */
#ifndef BF_VNIC_DEVICE_OUTCOMES_H
#define BF_VNIC_DEVICE_OUTCOMES_H

#include "src/vnic/device/objects.h"

enum nic_outcome {
#define OUTCOME(provider, name, ...) NIC_OUTCOME_##name,
#include "src/vnic/device/outcomes.def"
#undef OUTCOME
	NIC_OUTCOME_COUNT
};

/* The value of the way that the device has. For another provider's outcome, that of the default. */
unsigned bf_nic_outcome(const struct nic_device *device, enum nic_outcome outcome);
#define NIC_OUTCOME(device, name) bf_nic_outcome(device, NIC_OUTCOME_##name)

/* Names the way that a seed picks. Returns false if the outcome is another provider's. */
bool bf_nic_name_outcome(const char *provider, enum nic_outcome outcome, uint32_t seed,
			 struct bf_vnic_outcome *named);

#endif
