/* Law 3: compares real memory with the shadow, and finds the request to blame. */
#include <inttypes.h>
#include <xxhash.h>

#include "harness/judge/parts.h"

#define NEARBY 64     /* a stray byte this close to a request's range is laid at its door */
#define MAX_BLAMES 64 /* each is a search of the whole program */

static bool is_near(uint64_t address, uint64_t start, uint64_t length, uint64_t margin)
{
	return address - (start - margin) < length + 2 * margin;
}

static bool names_address(const struct request *request, uint64_t address, uint64_t margin)
{
	if (request->action != ACTION_SEND && request->action != ACTION_RECEIVE &&
	    is_near(address, request->remote, request->length, margin))
		return true;
	for (size_t i = 0; i < request->sge_count; i++)
		if (is_near(address, request->sges[i].address, request->sges[i].length, margin))
			return true;
	return false;
}

static struct request *find_writer(const struct bf_judge *judge, uint64_t address)
{
	for (size_t i = judge->deeds.count; i--;) {
		const struct deed *deed = &judge->deeds.items[i];

		if (is_near(address, deed->extent.address, deed->extent.length, 0))
			return deed->request;
	}
	return NULL;
}

static struct request *find_neighbour(const struct bf_judge *judge, uint64_t address)
{
	for (uint64_t margin = 0; margin <= NEARBY; margin = margin ? margin * 4 : NEARBY / 4)
		for (struct request *request = judge->run.last_request; request;
		     request = request->earlier)
			if (names_address(request, address, margin))
				return request;
	return NULL;
}

/* A key that is not an MR's may lead anywhere, and so may a length that has gone wrong. */
static bool may_reach(struct bf_judge *judge, const struct request *request, uint64_t address)
{
	const struct region *remote =
		bfj_find_key(judge, NULL, !DEVICE_HAS(judge, LOOPBACK) && !request->owner->side,
			     request->rkey, true);

	if (names_address(request, address, NEARBY) ||
	    (remote && (remote->object.kind != BF_KIND_MR || remote->start != remote->address)))
		return true;
	for (size_t i = 0; i < request->sge_count; i++) {
		const struct region *local = bfj_find_key(judge, NULL, request->owner->side,
							  request->sges[i].key, false);

		if (local && (local->object.kind != BF_KIND_MR || local->start != local->address))
			return true;
	}
	return false;
}

/* Whether a stray byte may be the work of a queue that the model has lost. */
static bool may_be_echo(struct bf_judge *judge, uint64_t address, const struct request *neighbour)
{
	if (!judge->run.blind)
		return false;
	for (struct request *request = judge->run.last_request; request; request = request->earlier)
		if (request->owner->tainted && (!neighbour || may_reach(judge, request, address)))
			return true;
	return false;
}

static void blame(struct bf_judge *judge, const struct mismatch *mismatch)
{
	struct request *writer = find_writer(judge, mismatch->address);
	struct request *culprit = writer ? writer : find_neighbour(judge, mismatch->address);
	struct charge charge;

	/* A message is its sender's, unless it was copied by the poll. */
	if (writer && writer->sender && !writer->sender->arrival.scattered)
		culprit = writer->sender;
	charge = (struct charge){
		.check = writer ? CHECK_DATA : CHECK_STRAY,
		.request = culprit,
		.operation = culprit ? NULL : "settle",
		.expected = writer ? "sent" : "unchanged",
		.observed = writer ? "other" : "changed",
		.field = BF_F_BYTES,
		.subject = mismatch->address,
		.wanted = mismatch->expected,
	};

	if (!writer && may_be_echo(judge, mismatch->address, culprit))
		return;
	if (culprit && (culprit->fate == FATE_REFUSED || culprit->fate == FATE_ABORTED))
		charge.fault = culprit->fate == FATE_REFUSED ? "refused" : "aborted";
	bfj_report(judge, &charge,
		   "%" PRIu64 " wrong bytes from address %#" PRIx64 ", which holds %#x and not %#x",
		   mismatch->count, mismatch->address, mismatch->observed, mismatch->expected);
	judge->run.blind = true;
	if (culprit)
		bfj_taint(judge, culprit->owner);
}

void bfj_memory(struct bf_judge *judge, const struct bf_record *record)
{
	uint64_t address = bf_get(record, BF_F_ADDRESS);
	struct mismatch mismatch;

	judge->run.memory_shown = true;
	for (size_t done = 0; done < record->byte_count && !judge->run.gave_up;) {
		done += bfj_shadow_compare(&judge->shadow, address + done, record->bytes + done,
					   record->byte_count - done, &mismatch);
		if (!mismatch.count)
			continue;
		blame(judge, &mismatch);
		if (++judge->run.blames == MAX_BLAMES)
			bfj_give_up(judge, "memory is wrong in too many places");
	}
}

static void count_message(struct bf_judge *judge, uint64_t hash)
{
	unsigned *copies = bfj_map_get(&judge->messages, hash);

	if (!copies) {
		copies = bfj_arena_zeroed(&judge->arena, sizeof(*copies));
		bfj_map_put(&judge->messages, hash, copies);
	}
	++*copies;
}

void bfj_offer_message(struct bf_judge *judge, struct request *request)
{
	const struct payload *payload = &request->payload;
	uint64_t known = 0;
	uint8_t *bytes;

	if (request->arrival.offered || request->action != ACTION_SEND || !request->length)
		return;
	request->arrival.offered = true;
	for (const struct piece *piece = payload->first; piece; piece = piece->next)
		known += piece->length;
	if (!known || known != payload->length || payload->blurs != judge->shadow.blurs) {
		judge->run.claims_opaque = true;
		return;
	}
	bytes = payload->first->bytes;
	if (payload->first != payload->last) {
		bytes = bfj_arena_take(&judge->payloads, known);
		bfj_payload_copy(payload, 0, known, bytes);
	}
	count_message(judge, XXH3_64bits(bytes, known));
}

/* Calls `visit` for each extent of the claimed bytes, and returns false as soon as it does. */
static bool each_claimed(struct bf_judge *judge, const struct claim *claim, uint8_t *bytes,
			 bool (*visit)(struct bf_judge *, struct extent, uint8_t *))
{
	const struct place *place = &claim->receive->place;
	uint64_t skipped = claim->skipped, done = 0;
	bool whole = true;

	for (size_t i = 0; i < place->count; i++) {
		struct extent extent = place->extents[i];
		uint64_t gap = BF_MIN(skipped, extent.length);

		skipped -= gap;
		extent.address += gap;
		extent.length = BF_MIN(extent.length - gap, claim->length - done);
		if (extent.length)
			whole &= visit(judge, extent, bytes ? bytes + done : NULL);
		done += extent.length;
	}
	return whole && done == claim->length;
}

static bool stake(struct bf_judge *judge, struct extent extent, uint8_t *bytes BF_UNUSED)
{
	bfj_shadow_claim(&judge->shadow, extent.address, extent.length);
	return true;
}

static bool redeem(struct bf_judge *judge, struct extent extent, uint8_t *bytes)
{
	const uint8_t *seen = bfj_shadow_redeem(&judge->shadow, extent.address, extent.length);

	if (seen && bytes)
		__builtin_memcpy(bytes, seen, extent.length);
	return seen;
}

void bfj_claim_message(struct bf_judge *judge, struct request *receive, uint64_t skipped,
		       uint64_t length)
{
	struct claim claim = { receive, skipped, length };

	bfj_store(judge, receive, &receive->place, skipped, &(struct payload){ 0 });
	each_claimed(judge, &claim, NULL, stake);
	if (length)
		APPEND(judge->claims) = claim;
}

static void check_claim(struct bf_judge *judge, const struct claim *claim)
{
	enum {
		LONGEST_CLAIM = 4 << 20
	};
	bool checkable = !judge->run.claims_opaque && claim->length <= LONGEST_CLAIM;
	uint8_t *bytes = checkable ? bfj_arena_take(&judge->payloads, claim->length) : NULL;
	unsigned *copies;

	if (!each_claimed(judge, claim, bytes, redeem) || !checkable)
		return;
	copies = bfj_map_get(&judge->messages, XXH3_64bits(bytes, claim->length));
	if (copies && *copies) {
		--*copies;
		return;
	}
	bfj_report(judge,
		   &(struct charge){ CHECK_DATA, claim->receive, .expected = "sent",
				     .observed = "other" },
		   "the receive holds %" PRIu64 " bytes that are %s", claim->length,
		   copies ? "a second copy of one message" : "none of the messages that were sent");
	bfj_taint(judge, claim->receive->owner);
}

void bfj_check_claims(struct bf_judge *judge)
{
	/* Where two receives have used one buffer, its bytes are the later one's. */
	for (size_t i = judge->claims.count; i-- > 0;)
		check_claim(judge, &judge->claims.items[i]);
	judge->claims.count = 0;
	judge->run.memory_shown = false;
}
