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

/* The first bad block of a transfer. */
struct signature_error {
	unsigned type; /* enum mlx5dv_mkey_err_type */
	bool doubtful;
	uint64_t stored;     /* in the signature field */
	uint64_t correct[2]; /* what should have been there: the same twice, or from either seed */
	uint64_t block;	     /* its number */
	struct signature_domain domain;
};

struct signed_bytes {
	uint8_t *bytes;
	bool *known; /* for each of them */
	uint64_t length;
};

/* One pass through an mkey. The caller makes the three buffers; the last two start unknown. */
struct conversion {
	const struct signature *signature;
	bool to_wire;
	bool doubts_seeds; /* a guard whose seed has no witness may come from either */
	struct signed_bytes in, bare, out;
	struct signature_error error; /* its type is 0 if there is none */
};

static inline bool is_signed(const struct signature *signature)
{
	return signature->memory.type || signature->wire.type;
}

/* How much data a stream of a domain holds, and how long the stream of so much data is. */
uint64_t bfj_data_length(const struct signature_domain *domain, uint64_t length);
uint64_t bfj_stream_length(const struct signature_domain *domain, uint64_t data);

/* Checks and strips the signatures of one domain, and adds those of the other. */
void bfj_convert(struct conversion *conversion);

/* Whether an offset is the bad block's first or last byte, counted with or without the fields. */
bool bfj_names_bad_block(const struct signature_error *error, uint64_t offset);

#endif
