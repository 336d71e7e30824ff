/* The layer of memory: moves payloads about the shadow, and remembers who wrote what. */
#ifndef BF_HARNESS_JUDGE_MEMORY_MEMORY_H
#define BF_HARNESS_JUDGE_MEMORY_MEMORY_H

#include "harness/judge/memory/shadow.h"
#include "harness/judge/objects/keys.h"

#define ANY_TIME UINT64_MAX

/* This layer's part of a request. */
struct transfer {
	struct payload payload;
	size_t first_write, write_count;
};

/* Who wrote where, to take it back or to name the writer of a wrong byte. */
struct logged_write {
	struct extent extent;
	struct transfer *writer;
};

/* A receive that holds one of several messages. */
struct claim {
	struct transfer *receiver;
	const struct place *place;
	uint64_t skipped, length;
	bool is_duplicate;
};

struct memory {
	struct base *base;
	struct shadow shadow;
	struct arena payloads;
	struct place scratch; /* for anyone, until the next use */
	struct map messages;  /* that were offered: from the hash to the number of copies */
	VECTOR(struct logged_write) writes;
	VECTOR(struct claim) claims;
	bool has_unknown_message;
};

void bfj_memory_reset(struct memory *memory);
void bfj_memory_free(struct memory *memory);

/* Notes that an access to a place is in flight. Returns whether that races. */
bool bfj_occupy(struct memory *memory, const struct place *place, const struct accessor *accessor);
void bfj_forget_place(struct memory *memory, const struct place *place);
/* The same for the bare addresses of the SGEs' first bytes. It uses the scratch place. */
void bfj_forget_unchecked(struct memory *memory, const struct bf_sge *sges, size_t count,
			  uint64_t length);
/* Reads a payload: `length` unknown bytes after a race, or a write later than `since`. */
void bfj_read_place(struct memory *memory, struct transfer *transfer, const struct place *place,
		    const struct accessor *accessor, uint64_t length, uint64_t since);
void bfj_read_inline(struct memory *memory, struct transfer *transfer, const struct bf_sge *sges,
		     size_t count);
/* Makes the payload the 8 bytes of a big-endian number. */
void bfj_read_number(struct memory *memory, struct transfer *transfer, uint64_t number);
/* Writes a payload, or with MAYBE makes the place unknown. */
void bfj_write_place(struct memory *memory, struct transfer *writer, const struct place *place,
		     const struct accessor *accessor, const struct payload *payload,
		     enum certainty certainty);
/* Writes a payload `skipped` bytes into a place, with no regard to races. */
void bfj_store(struct memory *memory, struct transfer *writer, const struct place *place,
	       uint64_t skipped, const struct payload *payload);
/* A call has copied bytes, and has finished with them. */
void bfj_copy_by_cpu(struct memory *memory, uint64_t to, uint64_t from, uint32_t length);
/* What it wrote may not have been written. */
void bfj_take_back(struct memory *memory, struct transfer *writer);
void bfj_forget_payload(struct transfer *transfer, uint64_t length);
/* Passes a payload through a signature. Returns false if its bytes are not known. */
bool bfj_convert_payload(struct memory *memory, struct payload *payload,
			 const struct signature *signature, bool to_wire,
			 struct signature_error *error);
struct transfer *bfj_find_writer(const struct memory *memory, uint64_t address);

/* Notes a message that one of several receives will hold, and a receive that holds one. */
void bfj_offer_payload(struct memory *memory, const struct payload *payload);
void bfj_claim_message(struct memory *memory, struct transfer *receiver, const struct place *place,
		       uint64_t skipped, uint64_t length);
/* Ends claims up to the first whose bytes are no offered message, and returns that, or NULL. */
const struct claim *bfj_next_false_claim(struct memory *memory);

/* What is left of an extent after the bytes that are still to be skipped, up to `most` bytes. */
static inline struct extent clip_extent(struct extent extent, uint64_t *skipped, uint64_t most)
{
	uint64_t gap = BF_MIN(*skipped, extent.length);

	*skipped -= gap;
	return (struct extent){ extent.address + gap, BF_MIN(extent.length - gap, most) };
}

#endif
