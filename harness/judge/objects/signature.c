#include "harness/judge/objects/signature.h"

#include <infiniband/mlx5dv.h>
#include <string.h>

#include "harness/judge/objects/guard.h"

#define LONGEST_FIELD 8
#define SEEDS 2 /* the one that was asked for, and the one that a card may take instead */

/* Some bytes of a field, and the error that they give. */
struct part {
	unsigned start, end;
	enum mlx5dv_mkey_err_type error;
};

enum {
	GUARD,
	APP_TAG,
	REF_TAG,
	PARTS
};

/* The table of check_mask in the man page. Parts are checked in this order. */
static const struct part t10dif_parts[PARTS] = {
	[GUARD] = { 0, 2, MLX5DV_MKEY_SIG_BLOCK_BAD_GUARD },
	[APP_TAG] = { 2, 4, MLX5DV_MKEY_SIG_BLOCK_BAD_APPTAG },
	[REF_TAG] = { 4, 8, MLX5DV_MKEY_SIG_BLOCK_BAD_REFTAG },
};

/* What a block's field should hold. */
struct field {
	uint8_t from_seed[SEEDS][LONGEST_FIELD];
	bool known[LONGEST_FIELD];
};

static unsigned field_bytes(enum bf_signature type)
{
	if (type == BF_SIGNATURE_NONE)
		return 0;
	return type == BF_SIGNATURE_CRC32 || type == BF_SIGNATURE_CRC32C ? 4 : 8;
}

static struct part part_at(enum bf_signature type, unsigned byte)
{
	const struct part *part = t10dif_parts;

	if (!bf_signature_is_t10dif(type))
		return (struct part){ 0, field_bytes(type), MLX5DV_MKEY_SIG_BLOCK_BAD_GUARD };
	while (byte >= part->end)
		part++;
	return *part;
}

static bool in_mask(uint8_t mask, unsigned byte)
{
	return mask & 0x80 >> byte;
}

static uint64_t number_in(const uint8_t *field, struct part part)
{
	uint64_t number = 0;

	for (unsigned byte = part.start; byte < part.end; byte++)
		number = number << 8 | field[byte];
	return number;
}

static void set_number(uint8_t *field, struct part part, uint64_t number)
{
	for (unsigned byte = part.end; byte > part.start; number >>= 8)
		field[--byte] = number;
}

static struct signed_bytes slice(struct signed_bytes whole, uint64_t offset, uint64_t length)
{
	return (struct signed_bytes){ whole.bytes + offset, whole.known + offset, length };
}

static bool is_known(struct signed_bytes some)
{
	return !memchr(some.known, false, some.length);
}

static void copy(struct signed_bytes to, struct signed_bytes from)
{
	memcpy(to.bytes, from.bytes, from.length);
	memcpy(to.known, from.known, from.length);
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

static struct field right_field(const struct conversion *conversion, enum bf_signature type,
				struct signed_bytes data, uint64_t block)
{
	const struct signature *signature = conversion->signature;
	bool remaps = signature->dif_flags & MLX5DV_SIG_T10DIF_FLAG_REF_REMAP;
	enum bf_seed other = signature->seed == BF_SEED_ONES ? BF_SEED_ZEROS : BF_SEED_ONES;
	struct field field = { 0 };

	if (bf_signature_is_t10dif(type)) {
		set_number(field.from_seed[0], t10dif_parts[APP_TAG], signature->app_tag);
		set_number(field.from_seed[0], t10dif_parts[REF_TAG],
			   signature->ref_tag + (remaps ? block : 0));
	}
	bfj_guard(type, signature->seed, data.bytes, data.length, field.from_seed[0]);
	memcpy(field.from_seed[1], field.from_seed[0], LONGEST_FIELD);
	if (conversion->doubts_seeds && !bfj_seed_is_witnessed(type, signature->seed))
		bfj_guard(type, other, data.bytes, data.length, field.from_seed[1]);
	memset(field.known, true, LONGEST_FIELD);
	memset(field.known, is_known(data), part_at(type, 0).end);
	return field;
}

static bool spares_guard(const struct signature *signature, const uint8_t *stored)
{
	bool app = number_in(stored, t10dif_parts[APP_TAG]) == UINT16_MAX;
	bool ref = number_in(stored, t10dif_parts[REF_TAG]) == UINT32_MAX;

	return (app && (signature->dif_flags & MLX5DV_SIG_T10DIF_FLAG_APP_ESCAPE)) ||
	       (app && ref && (signature->dif_flags & MLX5DV_SIG_T10DIF_FLAG_APP_REF_ESCAPE));
}

/* The part of the first checked byte from `byte` on that is wrong, or one with no error. */
static struct part first_wrong(enum bf_signature type, uint8_t mask, unsigned byte,
			       const uint8_t *stored, const uint8_t *right)
{
	for (; byte < field_bytes(type); byte++)
		if (in_mask(mask, byte) && stored[byte] != right[byte])
			return part_at(type, byte);
	return (struct part){ 0 };
}

static void check_field(struct conversion *conversion, const struct signature_domain *domain,
			uint64_t block, struct signed_bytes data, struct signed_bytes stored)
{
	const struct signature *signature = conversion->signature;
	struct signature_error *error = &conversion->error;
	struct part wrong[SEEDS];
	struct field right;
	bool spared;

	if (error->type || error->doubtful || !signature->check_mask)
		return;
	error->doubtful = !is_known(data) || !is_known(stored);
	if (error->doubtful)
		return;
	right = right_field(conversion, domain->type, data, block);
	spared = bf_signature_is_t10dif(domain->type) && spares_guard(signature, stored.bytes);
	for (unsigned seed = 0; seed < SEEDS; seed++)
		wrong[seed] = first_wrong(domain->type, signature->check_mask,
					  spared ? t10dif_parts[GUARD].end : 0, stored.bytes,
					  right.from_seed[seed]);
	*error = (struct signature_error){
		.type = wrong[0].error,
		/* An escape spares the guard, and in the vendor's tests the tags too. */
		.doubtful = wrong[0].error != wrong[1].error || (spared && wrong[0].error),
		.stored = number_in(stored.bytes, wrong[0]),
		.correct = { number_in(right.from_seed[0], wrong[0]),
			     number_in(right.from_seed[1], wrong[0]) },
		.block = block,
		.domain = *domain,
	};
}

/* Both domains have the same seed and tags, so by default all that they share is copied. */
static bool is_copied(const struct signature *signature, unsigned byte)
{
	const struct signature_domain *memory = &signature->memory, *wire = &signature->wire;

	if (memory->block != wire->block || field_bytes(memory->type) != field_bytes(wire->type))
		return false;
	if (signature->has_copy_mask)
		return in_mask(signature->copy_mask, byte);
	return memory->type == wire->type ||
	       (bf_signature_is_t10dif(memory->type) && bf_signature_is_t10dif(wire->type) &&
		byte >= t10dif_parts[GUARD].end);
}

static void add_field(struct conversion *conversion, enum bf_signature type, uint64_t block,
		      struct signed_bytes data, uint64_t offset)
{
	struct field right = right_field(conversion, type, data, block);

	for (unsigned byte = 0; byte < field_bytes(type); byte++) {
		struct signed_bytes out = slice(conversion->out, offset + byte, 1);

		if (is_copied(conversion->signature, byte)) {
			copy(out, slice(conversion->in, offset + byte, 1));
		} else {
			*out.bytes = right.from_seed[0][byte];
			*out.known = right.known[byte] && *out.bytes == right.from_seed[1][byte];
		}
	}
}

static void strip(struct conversion *conversion, const struct signature_domain *domain)
{
	unsigned field = field_bytes(domain->type);

	if (!field) {
		copy(conversion->bare, conversion->in);
		return;
	}
	for (uint64_t block = 0; block < conversion->bare.length / domain->block; block++) {
		uint64_t offset = block * (domain->block + field);
		struct signed_bytes data = slice(conversion->in, offset, domain->block);

		copy(slice(conversion->bare, block * domain->block, domain->block), data);
		check_field(conversion, domain, block, data,
			    slice(conversion->in, offset + domain->block, field));
	}
}

static void insert(struct conversion *conversion, const struct signature_domain *domain)
{
	unsigned field = field_bytes(domain->type);

	if (!field) {
		copy(conversion->out, conversion->bare);
		return;
	}
	for (uint64_t block = 0; block < conversion->bare.length / domain->block; block++) {
		uint64_t offset = block * (domain->block + field);
		struct signed_bytes data =
			slice(conversion->bare, block * domain->block, domain->block);

		copy(slice(conversion->out, offset, domain->block), data);
		add_field(conversion, domain->type, block, data, offset + domain->block);
	}
}

void bfj_convert(struct conversion *conversion)
{
	const struct signature *signature = conversion->signature;

	conversion->error = (struct signature_error){ 0 };
	strip(conversion, conversion->to_wire ? &signature->memory : &signature->wire);
	insert(conversion, conversion->to_wire ? &signature->wire : &signature->memory);
}

/* The man page promises a block's boundary. The vendor's tests expect the field's last byte. */
bool bfj_names_bad_block(const struct signature_error *error, uint64_t offset)
{
	uint64_t bare = error->domain.block, whole = bare + field_bytes(error->domain.type);

	return offset == error->block * bare || offset + 1 == (error->block + 1) * bare ||
	       offset == error->block * whole || offset + 1 == (error->block + 1) * whole;
}
