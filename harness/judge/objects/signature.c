#include "harness/judge/objects/signature.h"

#include <infiniband/mlx5dv.h>
#include <isa-l/crc.h>
#include <string.h>

#define XP10_POLYNOMIAL 0x9a6c9329ac4bc9b5ULL /* reflected; ISA-L lacks it */
#define GUARD_SHIFT 48
#define APP_TAG_SHIFT 32
#define GUARD_BITS (0xffffULL << GUARD_SHIFT)
#define APP_TAG_BITS (0xffffULL << APP_TAG_SHIFT)
#define REF_TAG_BITS 0xffffffffULL

static unsigned field_bytes(enum bf_signature type)
{
	if (type == BF_SIGNATURE_NONE)
		return 0;
	return type == BF_SIGNATURE_CRC32 || type == BF_SIGNATURE_CRC32C ? 4 : 8;
}

static uint64_t crc64_xp10(uint64_t crc, const uint8_t *data, size_t length)
{
	uint64_t nibbles[16];

	for (unsigned i = 0; i < 16; i++) {
		nibbles[i] = i;
		for (unsigned bit = 0; bit < 4; bit++)
			nibbles[i] = nibbles[i] >> 1 ^ (nibbles[i] & 1 ? XP10_POLYNOMIAL : 0);
	}
	for (size_t i = 0; i < length; i++) {
		crc ^= data[i];
		crc = crc >> 4 ^ nibbles[crc & 15];
		crc = crc >> 4 ^ nibbles[crc & 15];
	}
	return ~crc;
}

static uint16_t ip_checksum(uint64_t sum, const uint8_t *data, size_t length)
{
	for (size_t i = 0; i < length; i++)
		sum += i % 2 ? data[i] : data[i] << 8;
	while (sum >> 16)
		sum = (sum & UINT16_MAX) + (sum >> 16);
	return ~sum;
}

uint64_t bfj_guard(enum bf_signature type, enum bf_seed seed, const uint8_t *data, size_t length)
{
	uint64_t start = seed == BF_SEED_ONES ? UINT64_MAX : 0;

	switch (type) {
	case BF_SIGNATURE_T10DIF_CRC:
		return crc16_t10dif(start, data, length);
	case BF_SIGNATURE_T10DIF_CSUM:
		return ip_checksum((uint16_t)start, data, length);
	case BF_SIGNATURE_CRC32:
		return crc32_ieee(~start, data, length);
	case BF_SIGNATURE_CRC32C:
		return __builtin_bswap32(~crc32_iscsi((uint8_t *)data, length, start));
	default:
		return __builtin_bswap64(crc64_xp10(start, data, length));
	}
}

uint64_t bfj_data_length(const struct signature_domain *domain, uint64_t length)
{
	unsigned field = field_bytes(domain->type);

	return field ? length - length / (domain->block + field) * field : length;
}

uint64_t bfj_stream_length(const struct signature_domain *domain, uint64_t data)
{
	unsigned field = field_bytes(domain->type);

	return field ? data + data / domain->block * field : data;
}

/* A field is handled as a number whose top byte comes first, so masks fit every type. */
static uint64_t right_field(const struct signature *signature,
			    const struct signature_domain *domain, const uint8_t *data,
			    uint64_t index)
{
	uint64_t guard = bfj_guard(domain->type, signature->seed, data, domain->block);
	uint32_t ref_tag = signature->ref_tag;

	if (!bf_signature_is_t10dif(domain->type))
		return guard << (64 - 8 * field_bytes(domain->type));
	if (signature->dif_flags & MLX5DV_SIG_T10DIF_FLAG_REF_REMAP)
		ref_tag += index;
	return guard << GUARD_SHIFT | (uint64_t)signature->app_tag << APP_TAG_SHIFT | ref_tag;
}

static uint64_t read_field(const uint8_t *bytes, unsigned length)
{
	uint64_t field = 0;

	for (unsigned i = 0; i < length; i++)
		field |= (uint64_t)bytes[i] << (56 - 8 * i);
	return field;
}

static uint64_t bits_of_mask(uint8_t mask)
{
	uint64_t bits = 0;

	for (unsigned i = 0; i < 8; i++)
		if (mask & (1 << i))
			bits |= 0xffULL << (8 * i);
	return bits;
}

static bool escapes(const struct signature *signature, uint64_t stored)
{
	if ((stored & APP_TAG_BITS) != APP_TAG_BITS)
		return false;
	return (signature->dif_flags & MLX5DV_SIG_T10DIF_FLAG_APP_ESCAPE) ||
	       ((signature->dif_flags & MLX5DV_SIG_T10DIF_FLAG_APP_REF_ESCAPE) &&
		(stored & REF_TAG_BITS) == REF_TAG_BITS);
}

static void check_field(const struct signature *signature, enum bf_signature type, uint64_t stored,
			uint64_t correct, struct signature_error *error)
{
	bool is_dif = bf_signature_is_t10dif(type);
	uint64_t wrong = (stored ^ correct) & bits_of_mask(signature->check_mask);
	uint64_t bits = field_bytes(type) < 8 ? ~(UINT64_MAX >> 8 * field_bytes(type)) : UINT64_MAX;

	if (is_dif && escapes(signature, stored)) {
		wrong &= ~GUARD_BITS;
		/* The man page frees only the guard. T10 frees the tags too. */
		error->doubtful |= wrong != 0;
	}
	if (!wrong)
		return;
	error->type = MLX5DV_MKEY_SIG_BLOCK_BAD_GUARD;
	if (is_dif && (wrong & GUARD_BITS)) {
		bits = GUARD_BITS;
	} else if (is_dif) {
		bits = wrong & APP_TAG_BITS ? APP_TAG_BITS : REF_TAG_BITS;
		error->type = wrong & APP_TAG_BITS ? MLX5DV_MKEY_SIG_BLOCK_BAD_APPTAG
						   : MLX5DV_MKEY_SIG_BLOCK_BAD_REFTAG;
	}
	error->stored = (stored & bits) >> __builtin_ctzll(bits);
	error->correct = (correct & bits) >> __builtin_ctzll(bits);
}

static void strip(const struct signature *signature, const struct signature_domain *domain,
		  const uint8_t *in, uint64_t length, uint8_t *data, struct signature_error *error)
{
	unsigned field = field_bytes(domain->type);
	uint64_t stride = domain->block + field;

	if (!field) {
		memcpy(data, in, length);
		return;
	}
	for (uint64_t index = 0; index < length / stride; index++) {
		const uint8_t *block = in + index * stride;

		memcpy(data + index * domain->block, block, domain->block);
		if (error->type)
			continue;
		check_field(signature, domain->type, read_field(block + domain->block, field),
			    right_field(signature, domain, block, index), error);
		error->first_offset = index * domain->block;
		error->last_offset = index * stride;
	}
}

/* Both domains have the same seed and tags, so by default all that they share is copied. */
static uint64_t copied_bits(const struct signature *signature)
{
	const struct signature_domain *memory = &signature->memory, *wire = &signature->wire;

	if (memory->block != wire->block)
		return 0;
	if (signature->has_copy_mask)
		return bits_of_mask(signature->copy_mask);
	if (memory->type == wire->type)
		return UINT64_MAX;
	return bf_signature_is_t10dif(memory->type) && bf_signature_is_t10dif(wire->type)
		       ? ~GUARD_BITS
		       : 0;
}

void bfj_convert(const struct signature *signature, bool to_wire, const uint8_t *in,
		 uint64_t in_length, uint8_t *data, uint8_t *out, struct signature_error *error)
{
	const struct signature_domain *from = to_wire ? &signature->memory : &signature->wire;
	const struct signature_domain *to = to_wire ? &signature->wire : &signature->memory;
	uint64_t length = bfj_data_length(from, in_length), copied = copied_bits(signature);
	unsigned field = field_bytes(to->type);

	*error = (struct signature_error){ 0 };
	strip(signature, from, in, in_length, data, error);
	if (!field) {
		memcpy(out, data, length);
		return;
	}
	for (uint64_t index = 0; index < length / to->block; index++) {
		uint64_t offset = index * (to->block + field);
		uint64_t value = right_field(signature, to, data + index * to->block, index);

		if (copied && from->type)
			value = (value & ~copied) |
				(read_field(in + offset + to->block, field) & copied);
		memcpy(out + offset, data + index * to->block, to->block);
		for (unsigned i = 0; i < field; i++)
			out[offset + to->block + i] = value >> (56 - 8 * i);
	}
}
