/* Guards are computed from their definitions, as remainders. The virtual NIC uses ISA-L. */
#include "harness/judge/objects/guard.h"

#include <string.h>

#define ONES_COMPLEMENT_MODULUS 0xffff

struct crc {
	unsigned width;
	uint64_t polynomial; /* without its highest term */
	bool low_bit_first;  /* of each byte, in the data and in the guard */
	bool is_complemented;
};

/* In the CRC catalogue: CRC-16/T10-DIF, CRC-32/BZIP2, CRC-32/ISCSI and CRC-64/NVME. */
static const struct crc crcs[] = {
	[BF_SIGNATURE_T10DIF_CRC] = { 16, 0x8bb7, false, false },
	[BF_SIGNATURE_CRC32] = { 32, 0x04c11db7, false, true },
	[BF_SIGNATURE_CRC32C] = { 32, 0x1edc6f41, true, true },
	[BF_SIGNATURE_CRC64] = { 64, 0xad93d23594c93659, true, true },
};

/* Where in its byte the bit lies that is number `bit` of a stream. */
static unsigned place_of(const struct crc *crc, size_t bit)
{
	return crc->low_bit_first ? bit % 8 : 7 - bit % 8;
}

/* Long division. The remainder is kept at the top of a word, and leaves highest term first. */
static void divide(const struct crc *crc, bool from_ones, const uint8_t *data, size_t length,
		   uint8_t *guard)
{
	uint64_t divisor = crc->polynomial << (64 - crc->width);
	uint64_t remainder = from_ones ? UINT64_MAX << (64 - crc->width) : 0;

	for (size_t bit = 0; bit < 8 * length; bit++) {
		uint64_t quotient = (remainder >> 63 ^ data[bit / 8] >> place_of(crc, bit)) & 1;

		remainder = remainder << 1 ^ quotient * divisor;
	}
	memset(guard, crc->is_complemented ? 0xff : 0, crc->width / 8);
	for (unsigned bit = 0; bit < crc->width; bit++)
		guard[bit / 8] ^= (remainder >> (63 - bit) & 1) << place_of(crc, bit);
}

/* A ones' complement sum of words is a remainder too, but only a sum of zeros is 0. */
static void ip_checksum(bool from_ones, const uint8_t *data, size_t length, uint8_t *guard)
{
	bool has_ones = from_ones;
	uint32_t remainder = 0;

	for (size_t i = 0; i < length; i++) {
		remainder = (remainder << 8 | data[i]) % ONES_COMPLEMENT_MODULUS;
		has_ones |= data[i] != 0;
	}
	if (remainder || !has_ones)
		remainder = ONES_COMPLEMENT_MODULUS - remainder;
	guard[0] = remainder >> 8;
	guard[1] = remainder;
}

void bfj_guard(enum bf_signature type, enum bf_seed seed, const uint8_t *data, size_t length,
	       uint8_t *guard)
{
	if (type == BF_SIGNATURE_T10DIF_CSUM)
		ip_checksum(seed == BF_SEED_ONES, data, length, guard);
	else
		divide(&crcs[type], seed == BF_SEED_ONES, data, length, guard);
}

/*
 * The vendor's tests have both seeds of T10-DIF's CRC, and Linux's iSER relies on the checksum from
 * zero. For the longer CRCs those tests ask for ones and expect what comes from zero, while the man
 * page and SPDK take a seed as it is.
 */
bool bfj_seed_is_witnessed(enum bf_signature type, enum bf_seed seed)
{
	return type == BF_SIGNATURE_T10DIF_CRC ||
	       (type == BF_SIGNATURE_T10DIF_CSUM && seed == BF_SEED_ZEROS);
}
