/* Messages in no fixed order: each receive must hold one whole message, and each message be in one.
 */
#include <xxhash.h>

#include "harness/judge/memory/memory.h"

static void count_message(struct memory *memory, uint64_t hash)
{
	unsigned *copies = bfj_map_get(&memory->messages, hash);

	if (!copies) {
		copies = bfj_arena_zeroed(&memory->base->arena, sizeof(*copies));
		bfj_map_put(&memory->messages, hash, copies);
	}
	++*copies;
}

void bfj_offer_payload(struct memory *memory, const struct payload *payload)
{
	uint64_t known = 0;
	uint8_t *bytes;

	for (const struct piece *piece = payload->first; piece; piece = piece->next)
		known += piece->length;
	if (!known || known != payload->length ||
	    payload->generation != memory->shadow.generation) {
		memory->has_unknown_message = true;
		return;
	}
	bytes = payload->first->bytes;
	if (payload->first != payload->last) {
		bytes = bfj_arena_take(&memory->payloads, known);
		bfj_payload_copy(payload, 0, known, bytes);
	}
	count_message(memory, XXH3_64bits(bytes, known));
}

/* Calls `visit` for each extent of the claimed bytes, and returns false as soon as it does. */
static bool each_claimed(struct memory *memory, const struct claim *claim, uint8_t *bytes,
			 bool (*visit)(struct memory *, struct extent, uint8_t *))
{
	const struct place *place = claim->place;
	uint64_t skipped = claim->skipped, done = 0;
	bool whole = true;

	for (size_t i = 0; i < place->count; i++) {
		struct extent extent = place->extents[i];
		uint64_t gap = BF_MIN(skipped, extent.length);

		skipped -= gap;
		extent.address += gap;
		extent.length = BF_MIN(extent.length - gap, claim->length - done);
		if (extent.length)
			whole &= visit(memory, extent, bytes ? bytes + done : NULL);
		done += extent.length;
	}
	return whole && done == claim->length;
}

static bool begin_claim(struct memory *memory, struct extent extent, uint8_t *bytes BF_UNUSED)
{
	bfj_shadow_claim(&memory->shadow, extent.address, extent.length);
	return true;
}

static bool end_claim(struct memory *memory, struct extent extent, uint8_t *bytes)
{
	const uint8_t *seen = bfj_shadow_end_claim(&memory->shadow, extent.address, extent.length);

	if (seen && bytes)
		__builtin_memcpy(bytes, seen, extent.length);
	return seen;
}

void bfj_claim_message(struct memory *memory, struct transfer *receiver, const struct place *place,
		       uint64_t skipped, uint64_t length)
{
	struct claim claim = { receiver, place, skipped, length, false };

	bfj_store(memory, receiver, place, skipped, &(struct payload){ 0 });
	each_claimed(memory, &claim, NULL, begin_claim);
	if (length)
		APPEND(memory->claims) = claim;
}

/* Returns false if the bytes are surely not those of an offered message. */
static bool check_claim(struct memory *memory, struct claim *claim)
{
	enum {
		LONGEST_CLAIM = 4 << 20
	};
	bool checkable = !memory->has_unknown_message && claim->length <= LONGEST_CLAIM;
	uint8_t *bytes = checkable ? bfj_arena_take(&memory->payloads, claim->length) : NULL;
	unsigned *copies;

	if (!each_claimed(memory, claim, bytes, end_claim) || !checkable)
		return true;
	copies = bfj_map_get(&memory->messages, XXH3_64bits(bytes, claim->length));
	if (copies && *copies) {
		--*copies;
		return true;
	}
	claim->is_duplicate = copies;
	return false;
}

const struct claim *bfj_next_false_claim(struct memory *memory)
{
	/* Where two receives have used one buffer, its bytes are the later one's. */
	while (memory->claims.count)
		if (!check_claim(memory, &memory->claims.items[--memory->claims.count]))
			return &memory->claims.items[memory->claims.count];
	return NULL;
}
