/* Block signatures, as mlx5dv_wr_set_mkey_sig_block(3) describes them. */
#ifndef BF_HARNESS_JUDGE_OBJECTS_SIGNATURE_H
#define BF_HARNESS_JUDGE_OBJECTS_SIGNATURE_H

#include "src/program/words.h"

struct signature_domain {
	enum bf_signature type;
	uint32_t block; /* bytes of data */
};

struct signature {
	struct signature_domain memory, wire;
	enum bf_seed seed;
	uint16_t app_tag;
	uint32_t ref_tag;
	uint32_t dif_flags;
	uint8_t check_mask, copy_mask;
	bool has_copy_mask;
};

struct signature_error {
	unsigned type; /* enum mlx5dv_mkey_err_type */
	bool doubtful;
	uint64_t stored;		    /* in the signature field */
	uint64_t correct;		    /* what should have been there */
	uint64_t first_offset, last_offset; /* of the block, without and with earlier fields */
};

static inline bool is_signed(const struct signature *signature)
{
	return signature->memory.type || signature->wire.type;
}

/* The guard or CRC of one block, as a big-endian reading of its field. A reflected CRC is stored
 * with its low byte first. */
uint64_t bfj_guard(enum bf_signature type, enum bf_seed seed, const uint8_t *data, size_t length);

/* How much data a stream of a domain holds, and how long the stream of so much data is. */
uint64_t bfj_data_length(const struct signature_domain *domain, uint64_t length);
uint64_t bfj_stream_length(const struct signature_domain *domain, uint64_t data);

/*
 * Checks and strips the signatures of one domain, and adds those of the other. `data` is room for
 * the bare data. The first error is left in *error, whose type is 0 if there is none.
 */
void bfj_convert(const struct signature *signature, bool to_wire, const uint8_t *in,
		 uint64_t in_length, uint8_t *data, uint8_t *out, struct signature_error *error);

#endif
