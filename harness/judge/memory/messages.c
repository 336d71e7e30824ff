/* Messages in no fixed order: each receive holds one whole message, and each is in one. */
#include <xxhash.h>

#include "harness/judge/memory/memory.h"

#define LONGEST_CLAIM (4 << 20)

void bfj_offer_payload(struct memory *memory, const struct payload *payload)
{
	uint64_t known = 0;
	unsigned *copies;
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
	copies = bfj_map_entry(&memory->messages, XXH3_64bits(bytes, known), &memory->base->arena,
			       sizeof(*copies));
	++*copies;
}

void bfj_claim_message(struct memory *memory, struct transfer *receiver, const struct place *place,
		       uint64_t skipped, uint64_t length)
{

	bfj_store(memory, receiver, place, skipped, &(struct payload){ 0 });
	if (length)
		APPEND(memory->claims) = (struct claim){ receiver, place, skipped, length, false };
	for (size_t i = 0; i < place->count; i++) {
		struct extent extent = clip_extent(place->extents[i], &skipped, length);

		bfj_shadow_claim(&memory->shadow, extent.address, extent.length);
		length -= extent.length;
	}
}

/* Returns false if the bytes are surely not those of an offered message. */
static bool check_claim(struct memory *memory, struct claim *claim)
{
	bool checkable = !memory->has_unknown_message && claim->length <= LONGEST_CLAIM;
	uint8_t *bytes = checkable ? bfj_arena_take(&memory->payloads, claim->length) : NULL;
	uint64_t skipped = claim->skipped, done = 0;
	unsigned *copies;

	for (size_t i = 0; i < claim->place->count; i++) {
		struct extent extent =
			clip_extent(claim->place->extents[i], &skipped, claim->length - done);
		const uint8_t *seen =
			bfj_shadow_end_claim(&memory->shadow, extent.address, extent.length);

		if (seen && checkable)
			__builtin_memcpy(bytes + done, seen, extent.length);
		checkable &= seen || !extent.length;
		done += extent.length;
	}
	if (!checkable || done != claim->length)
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
