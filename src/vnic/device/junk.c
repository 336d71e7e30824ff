#include "src/vnic/device/junk.h"

#include "src/vnic/device/outcomes.h"

#include <xxhash.h>

#define ALL_ONES 1

bool bf_nic_has_junk(const struct nic_device *device)
{
	return bf_nic.choices[BF_VNIC_JUNK] || NIC_OUTCOME(device, unused_bits);
}

void bf_nic_junk(const struct nic_device *device, void *bytes, size_t length)
{
	uint64_t seed = bf_nic.choices[BF_VNIC_JUNK];
	uint8_t *byte = bytes;

	if (!bf_nic_has_junk(device))
		return;
	for (size_t i = 0; i < length; i++)
		byte[i] = seed == ALL_ONES
				  ? 0xff
				  : XXH3_64bits_withSeed(&bf_nic.ticks, sizeof(bf_nic.ticks),
							 seed << 8 | i);
}
