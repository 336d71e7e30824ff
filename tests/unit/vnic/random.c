#include "tests/unit/vnic/random.h"

uint64_t seed;

uint32_t draw(uint64_t limit)
{
	seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
	return (seed >> 32) % limit;
}

/* Most words are ones that mean something, so that decoding gets past its first checks. */
void fill(void *bytes, size_t size, bool is_big_endian)
{
	for (size_t i = 0; i < size; i += sizeof(uint32_t)) {
		uint32_t words[] = { 0,
				     0,
				     0,
				     8,
				     draw(80),
				     draw(2 * REGION_SIZE),
				     loop.key->value,
				     loop.key->value + 0x101,
				     1U << draw(32),
				     -draw(80),
				     draw(BF_BIT(32)) };
		uint32_t word = words[draw(BF_COUNT(words))];

		word = is_big_endian ? htobe32(word) : word;
		memcpy((uint8_t *)bytes + i, &word, sizeof(word));
	}
}
