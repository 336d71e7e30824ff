/* Passes payloads through an mkey's signature. */
#include <string.h>

#include "harness/judge/memory/memory.h"

#define LONGEST_SIGNED (4 << 20)

static struct signed_bytes unknown_bytes(struct arena *arena, uint64_t length)
{
	return (struct signed_bytes){ bfj_arena_zeroed(arena, length),
				      bfj_arena_zeroed(arena, length * sizeof(bool)), length };
}

static void unpack(const struct payload *payload, struct signed_bytes to)
{
	for (const struct piece *piece = payload->first; piece && piece->offset < to.length;
	     piece = piece->next) {
		uint64_t length = BF_MIN(piece->length, to.length - piece->offset);

		memcpy(to.bytes + piece->offset, piece->bytes, length);
		memset(to.known + piece->offset, true, length);
	}
}

static void pack(struct signed_bytes from, struct payload *payload, struct arena *arena)
{
	*payload = (struct payload){ .generation = payload->generation };
	while (payload->length < from.length) {
		uint64_t start = payload->length;
		const bool *known = from.known + start;
		const bool *end = memchr(known, !*known, from.length - start);
		uint64_t run = end ? (uint64_t)(end - known) : from.length - start;

		if (*known)
			memcpy(bfj_payload_extend(payload, run, arena), from.bytes + start, run);
		else
			payload->length += run;
	}
}

bool bfj_convert_payload(struct memory *memory, struct payload *payload,
			 const struct signature *signature, bool to_wire,
			 struct signature_error *error)
{
	const struct signature_domain *from = to_wire ? &signature->memory : &signature->wire;
	const struct signature_domain *to = to_wire ? &signature->wire : &signature->memory;
	uint64_t data = bfj_data_length(from, payload->length);
	struct conversion conversion = { .signature = signature,
					 .to_wire = to_wire,
					 .doubts_seeds = !IS_MODEL(memory) };

	if (!payload->first && payload->length)
		return false;
	if (payload->length > LONGEST_SIGNED || payload->generation != memory->shadow.generation)
		return false;
	conversion.in = unknown_bytes(&memory->payloads, payload->length);
	conversion.bare = unknown_bytes(&memory->payloads, data);
	conversion.out = unknown_bytes(&memory->payloads, bfj_stream_length(to, data));
	unpack(payload, conversion.in);
	bfj_convert(&conversion);
	pack(conversion.out, payload, &memory->payloads);
	*error = conversion.error;
	return true;
}
