#include "src/vnic/device/junk.h"

#include <xxhash.h>

#define ALL_ONES 1

void bf_nic_junk(void *bytes, size_t length)
{
	uint64_t seed = bf_nic.choices[BF_VNIC_JUNK];
	uint8_t *byte = bytes;

	for (size_t i = 0; seed && i < length; i++)
		byte[i] = seed == ALL_ONES
				  ? 0xff
				  : XXH3_64bits_withSeed(&bf_nic.ticks, sizeof(bf_nic.ticks),
							 seed << 8 | i);
}
