#include "harness/judge/memory/memory.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#define MOST_COMPARED 256 /* extents, each with every other */
#define MOST_ZEROS (1 << 20)

void bfj_memory_reset(struct memory *memory)
{
	bfj_shadow_reset(&memory->shadow);
	bfj_arena_empty(&memory->payloads);
	bfj_map_empty(&memory->messages);
	memory->writes.count = memory->claims.count = 0;
	memory->has_unknown_message = false;
}

void bfj_memory_free(struct memory *memory)
{
	bfj_shadow_free(&memory->shadow);
	bfj_arena_free(&memory->payloads);
	bfj_map_free(&memory->messages);
	free(memory->scratch.extents);
	free(memory->writes.items);
	free(memory->claims.items);
}

bool bfj_occupy(struct memory *memory, const struct place *place, const struct accessor *accessor)
{
	bool raced = false;

	for (size_t i = 0; i < place->count; i++)
		raced |= bfj_shadow_access(&memory->shadow, place->extents[i].address,
					   place->extents[i].length, accessor, memory->base->now);
	return raced;
}

void bfj_forget_place(struct memory *memory, const struct place *place)
{
	for (size_t i = 0; i < place->count; i++)
		bfj_shadow_forget(&memory->shadow, place->extents[i].address,
				  place->extents[i].length);
}

void bfj_forget_unchecked(struct memory *memory, const struct bf_sge *sges, size_t count,
			  uint64_t length)
{
	memory->scratch.count = 0;
	bfj_add_unchecked(sges, count, length, &memory->scratch);
	bfj_forget_place(memory, &memory->scratch);
}

void bfj_forget_payload(struct transfer *transfer, uint64_t length)
{
	transfer->payload.first = transfer->payload.last = NULL;
	transfer->payload.length = length;
}

static bool is_outdated(const struct memory *memory, const struct place *place, uint64_t since)
{
	for (size_t i = 0; since != ANY_TIME && i < place->count; i++)
		if (bfj_shadow_written_since(&memory->shadow, place->extents[i].address,
					     place->extents[i].length, since))
			return true;
	return false;
}

static void read_extent(struct memory *memory, struct extent extent, struct payload *payload)
{
	if (extent.address >= NULL_MEMORY && extent.length <= MOST_ZEROS)
		memset(bfj_payload_extend(payload, extent.length, &memory->payloads), 0,
		       extent.length);
	else
		bfj_shadow_read(&memory->shadow, extent.address, extent.length, payload,
				&memory->payloads);
}

void bfj_read_place(struct memory *memory, struct transfer *transfer, const struct place *place,
		    const struct accessor *accessor, uint64_t length, uint64_t since)
{
	bool raced = bfj_occupy(memory, place, accessor);

	transfer->payload = (struct payload){ .generation = memory->shadow.generation };
	if (raced || place->approximate || place->faulty == SURELY ||
	    is_outdated(memory, place, since)) {
		transfer->payload.length = length;
		return;
	}
	for (size_t i = 0; i < place->count; i++)
		read_extent(memory, place->extents[i], &transfer->payload);
}

/* The library copies inline data during the call. */
void bfj_read_inline(struct memory *memory, struct transfer *transfer, const struct bf_sge *sges,
		     size_t count)
{
	static const struct accessor cpu = { .role = ROLE_GATHER };
	bool raced = false;

	transfer->payload.generation = memory->shadow.generation;
	for (size_t i = 0; i < count; i++) {
		const struct bf_sge *sge = &sges[i];

		raced |= bfj_shadow_access(&memory->shadow, sge->address, sge->length, &cpu,
					   memory->base->now);
		bfj_shadow_read(&memory->shadow, sge->address, sge->length, &transfer->payload,
				&memory->payloads);
	}
	if (raced)
		bfj_forget_payload(transfer, transfer->payload.length);
}

void bfj_read_number(struct memory *memory, struct transfer *transfer, uint64_t number)
{
	uint64_t bytes = htobe64(number);

	transfer->payload = (struct payload){ .generation = memory->shadow.generation };
	memcpy(bfj_payload_extend(&transfer->payload, sizeof(bytes), &memory->payloads), &bytes,
	       sizeof(bytes));
}

/* Writes what is known of the payload's bytes from `offset` into one extent. */
static const struct piece *store_extent(struct shadow *shadow, struct extent extent,
					const struct piece *piece, uint64_t offset)
{
	uint64_t end = offset + extent.length;

	for (uint64_t at = offset; at < end;) {
		uint64_t address = extent.address + (at - offset), stop;

		while (piece && piece->offset + piece->length <= at)
			piece = piece->next;
		if (piece && piece->offset <= at) {
			stop = BF_MIN(end, piece->offset + piece->length);
			bfj_shadow_write(shadow, address, piece->bytes + (at - piece->offset),
					 stop - at);
		} else {
			stop = piece ? BF_MIN(end, piece->offset) : end;
			bfj_shadow_forget(shadow, address, stop - at);
		}
		at = stop;
	}
	return piece;
}

/* Where extents overlap, which bytes stay depends on the order in which the device writes. */
static void forget_overlaps(struct memory *memory, const struct place *place)
{
	uint64_t end = 0;
	size_t sorted = 0;

	for (; sorted < place->count && place->extents[sorted].address >= end; sorted++)
		end = place->extents[sorted].address + place->extents[sorted].length;
	if (sorted == place->count)
		return;
	if (place->count > MOST_COMPARED) {
		bfj_forget_place(memory, place);
		return;
	}
	for (size_t i = sorted; i < place->count; i++)
		for (size_t j = 0; j < i; j++) {
			const struct extent *one = &place->extents[i], *other = &place->extents[j];
			uint64_t start = BF_MAX(one->address, other->address);

			end = BF_MIN(one->address + one->length, other->address + other->length);
			if (start < end)
				bfj_shadow_forget(&memory->shadow, start, end - start);
		}
}

void bfj_store(struct memory *memory, struct transfer *writer, const struct place *place,
	       uint64_t skipped, const struct payload *payload)
{
	const struct piece *piece = payload->first;
	uint64_t offset = 0;

	for (size_t i = 0; i < place->count && (skipped || offset < payload->length); i++) {
		struct extent whole = place->extents[i];
		struct extent extent = clip_extent(whole, &skipped, payload->length - offset);

		bfj_shadow_forget(&memory->shadow, whole.address, extent.address - whole.address);
		piece = store_extent(&memory->shadow, extent, piece, offset);
		offset += extent.length;
		APPEND(memory->writes) = (struct logged_write){ extent, writer };
	}
	if (place->count > 1)
		forget_overlaps(memory, place);
}

void bfj_write_place(struct memory *memory, struct transfer *writer, const struct place *place,
		     const struct accessor *accessor, const struct payload *payload,
		     enum certainty certainty)
{
	bool raced;

	if (!certainty)
		return;
	raced = bfj_occupy(memory, place, accessor);
	if (raced || certainty != SURELY || place->approximate || place->faulty ||
	    payload->generation != memory->shadow.generation) {
		bfj_forget_place(memory, place);
		return;
	}
	if (!writer->write_count)
		writer->first_write = memory->writes.count;
	bfj_store(memory, writer, place, 0, payload);
	writer->write_count = memory->writes.count - writer->first_write;
}

void bfj_copy_by_cpu(struct memory *memory, uint64_t to, uint64_t from, uint32_t length)
{
	static const struct accessor cpu = { .role = ROLE_CPU };
	struct place place = { .extents = &(struct extent){ to, length }, .count = 1 };
	struct transfer copy = { 0 };

	bfj_read_inline(memory, &copy, &(struct bf_sge){ from, length, 0 }, 1);
	if (bfj_occupy(memory, &place, &cpu))
		bfj_forget_place(memory, &place);
	else
		bfj_store(memory, NULL, &place, 0, &copy.payload);
}

void bfj_take_back(struct memory *memory, struct transfer *writer)
{
	for (size_t i = 0; i < writer->write_count; i++) {
		struct extent extent = memory->writes.items[writer->first_write + i].extent;

		bfj_shadow_forget(&memory->shadow, extent.address, extent.length);
	}
	writer->write_count = 0;
}

struct transfer *bfj_find_writer(const struct memory *memory, uint64_t address)
{
	for (size_t i = memory->writes.count; i--;) {
		const struct logged_write *write = &memory->writes.items[i];

		if (address - write->extent.address < write->extent.length)
			return write->writer;
	}
	return NULL;
}
