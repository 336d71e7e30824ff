/* Fields of a format that is an array of little-endian words. A field is its high and its low bit.
 */
#ifndef BF_VNIC_DEVICE_BITS_H
#define BF_VNIC_DEVICE_BITS_H

#include <endian.h>

#include "src/util/util.h"

/* A field lies within one word, or is two whole ones. */
static inline uint64_t bf_nic_get(const uint32_t *words, unsigned high, unsigned low)
{
	uint64_t value = le32toh(words[low / 32]);

	if (high / 32 != low / 32)
		return value | (uint64_t)le32toh(words[high / 32]) << 32;
	return value >> low % 32 & (BF_BIT(high - low + 1) - 1);
}

static inline void bf_nic_set(uint32_t *words, unsigned high, unsigned low, uint64_t value)
{
	uint32_t mask = (BF_BIT(BF_MIN(high - low + 1, 32)) - 1) << low % 32;

	words[low / 32] = htole32((le32toh(words[low / 32]) & ~mask) | (value << low % 32 & mask));
	if (high / 32 != low / 32)
		words[high / 32] = htole32(value >> 32);
}

#endif
