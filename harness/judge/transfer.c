/* Moves payloads between places in the shadow. */
#include "harness/judge/parts.h"

bool bfj_occupy(struct bf_judge *judge, const struct place *place, const struct accessor *accessor)
{
	bool raced = false;

	for (size_t i = 0; i < place->count; i++)
		raced |= bfj_shadow_access(&judge->shadow, place->extents[i].address,
					   place->extents[i].length, accessor, judge->run.now);
	return raced;
}

void bfj_blur(struct bf_judge *judge, const struct place *place)
{
	for (size_t i = 0; i < place->count; i++)
		bfj_shadow_blur(&judge->shadow, place->extents[i].address,
				place->extents[i].length);
}

static struct accessor accessor_of(struct request *request, enum role role)
{
	/* A response that travels in the CQE is copied whenever that is polled. */
	bool ordered = request->qp->ordered && !(request->scattered && role == ROLE_RESPONSE) &&
		       request->action != ACTION_MEMCPY;

	return (struct accessor){ role, ordered ? request->qp : NULL, &request->landed,
				  request->flags & IBV_SEND_FENCE };
}

void bfj_forget_payload(struct request *request)
{
	request->payload.first = request->payload.last = NULL;
}

/* A request that had to wait may have read its bytes at any time since it was posted. */
static bool is_outdated(const struct bf_judge *judge, const struct request *request,
			const struct place *place)
{
	for (size_t i = 0; request->waited && i < place->count; i++)
		if (bfj_shadow_written_since(&judge->shadow, place->extents[i].address,
					     place->extents[i].length, request->posted_at))
			return true;
	return false;
}

void bfj_gather(struct bf_judge *judge, struct request *request, const struct place *place,
		enum role role)
{
	struct accessor accessor = accessor_of(request, role);
	bool raced = bfj_occupy(judge, place, &accessor);

	request->payload = (struct payload){ .blurs = judge->shadow.blurs };
	if (raced || place->vague || place->faulty == SURELY ||
	    is_outdated(judge, request, place)) {
		request->payload.length = request->length;
		return;
	}
	for (size_t i = 0; i < place->count; i++)
		bfj_shadow_read(&judge->shadow, place->extents[i].address, place->extents[i].length,
				&request->payload, &judge->payloads);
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
			bfj_shadow_blur(shadow, address, stop - at);
		}
		at = stop;
	}
	return piece;
}

/* Where extents overlap, which bytes stay depends on the order in which the device writes. */
static void blur_overlaps(struct bf_judge *judge, const struct place *place)
{
	enum {
		MOST_COMPARED = 64
	};
	uint64_t end = 0;
	size_t sorted = 0;

	for (; sorted < place->count && place->extents[sorted].address >= end; sorted++)
		end = place->extents[sorted].address + place->extents[sorted].length;
	if (sorted == place->count)
		return;
	if (place->count > MOST_COMPARED * MOST_COMPARED / 16) {
		bfj_blur(judge, place);
		return;
	}
	for (size_t i = sorted; i < place->count; i++)
		for (size_t j = 0; j < i; j++) {
			const struct extent *one = &place->extents[i], *other = &place->extents[j];
			uint64_t start = BF_MAX(one->address, other->address);

			end = BF_MIN(one->address + one->length, other->address + other->length);
			if (start < end)
				bfj_shadow_blur(&judge->shadow, start, end - start);
		}
}

void bfj_store(struct bf_judge *judge, struct request *request, const struct place *place,
	       uint64_t skipped, const struct payload *payload)
{
	const struct piece *piece = payload->first;
	uint64_t offset = 0;

	for (size_t i = 0; i < place->count && (skipped || offset < payload->length); i++) {
		struct extent extent = place->extents[i];
		uint64_t gap = BF_MIN(skipped, extent.length);

		bfj_shadow_blur(&judge->shadow, extent.address, gap);
		skipped -= gap;
		extent.address += gap;
		extent.length = BF_MIN(extent.length - gap, payload->length - offset);
		piece = store_extent(&judge->shadow, extent, piece, offset);
		offset += extent.length;
		APPEND(judge->deeds) = (struct deed){ extent, request };
	}
	if (place->count > 1)
		blur_overlaps(judge, place);
}

void bfj_scatter(struct bf_judge *judge, struct request *request, const struct place *place,
		 enum role role, enum odds odds)
{
	struct accessor accessor = accessor_of(request, role);
	bool raced;

	if (!odds)
		return;
	raced = bfj_occupy(judge, place, &accessor);
	if (raced || odds != SURELY || place->vague || place->faulty ||
	    request->payload.blurs != judge->shadow.blurs) {
		bfj_blur(judge, place);
		return;
	}
	if (!request->deed_count)
		request->first_deed = judge->deeds.count;
	bfj_store(judge, request, place, 0, &request->payload);
	request->deed_count = judge->deeds.count - request->first_deed;
}

void bfj_take_back(struct bf_judge *judge, struct request *request)
{
	for (size_t i = 0; i < request->deed_count; i++) {
		struct extent extent = judge->deeds.items[request->first_deed + i].extent;

		bfj_shadow_blur(&judge->shadow, extent.address, extent.length);
	}
	request->deed_count = 0;
}
