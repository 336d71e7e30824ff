/* Law 3: compares real memory with the shadow, and finds the request to blame. */
#include <inttypes.h>

#include "harness/judge/checks/report.h"

#define NEARBY 64	  /* a stray byte this close to a request's range is put down to it */
#define MAX_MISMATCHES 64 /* each is a search of the whole program */

static struct request *owner_of(struct transfer *transfer)
{
	return transfer ? CONTAINER_OF(transfer, struct request, data) : NULL;
}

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

static struct request *find_neighbour(const struct checks *checks, uint64_t address)
{
	for (uint64_t margin = 0; margin <= NEARBY; margin = margin ? margin * 4 : NEARBY / 4)
		for (struct request *request = checks->queues->last_request; request;
		     request = request->entry.earlier)
			if (names_address(request, address, margin))
				return request;
	return NULL;
}

/* Such a key may lead anywhere. */
static bool is_translated(const struct region *region)
{
	return region->object.kind != BF_KIND_MR || region->start != region->address;
}

/* Whether a stray byte may be the work of a tainted queue. */
static bool may_be_secondary(struct checks *checks, uint64_t address,
			     const struct request *neighbour)
{
	if (!checks->queues->may_stray)
		return false;
	for (struct request *request = checks->queues->last_request; request;
	     request = request->entry.earlier)
		if (request->owner->tainted &&
		    (!neighbour || names_address(request, address, NEARBY) ||
		     bfj_names_region(checks->objects, request, is_translated)))
			return true;
	return false;
}

static void blame(struct checks *checks, const struct mismatch *mismatch)
{
	struct request *writer = owner_of(bfj_find_writer(checks->memory, mismatch->address));
	struct request *culprit = writer ?: find_neighbour(checks, mismatch->address);
	const char *fault = NULL;

	/* A message is its sender's, unless it was copied by the poll. */
	if (writer && writer->recv.sender && !writer->recv.sender->arrival.scattered)
		culprit = writer->recv.sender;
	if (!writer && may_be_secondary(checks, mismatch->address, culprit))
		return;
	if (culprit &&
	    (culprit->entry.state == REQUEST_REFUSED || culprit->entry.state == REQUEST_ABORTED))
		fault = culprit->entry.state == REQUEST_REFUSED ? "refused" : "aborted";
	bfj_report(checks,
		   SYMPTOM(writer ? CHECK_DATA : CHECK_STRAY, culprit, culprit ? NULL : "settle",
			   fault, .expected = writer ? "sent" : "unchanged",
			   .observed = writer ? "other" : "changed", .field = BF_F_BYTES,
			   .subject = mismatch->address, .wanted = mismatch->expected),
		   "%" PRIu64 " wrong byte%s from address %#" PRIx64
		   ", which holds %#x and not %#x",
		   mismatch->count, mismatch->count == 1 ? "" : "s", mismatch->address,
		   mismatch->observed, mismatch->expected);
	checks->queues->may_stray = true;
	if (culprit)
		bfj_taint(checks->queues, culprit->owner);
}

void bfj_compare_memory(struct checks *checks, const struct bf_record *record)
{
	uint64_t address = bf_get(record, BF_F_ADDRESS);
	struct mismatch mismatch;

	checks->memory_shown = true;
	for (size_t done = 0; done < record->byte_count && !checks->base->gave_up;) {
		done += bfj_shadow_compare(&checks->memory->shadow, address + done,
					   record->bytes + done, record->byte_count - done,
					   &mismatch);
		if (!mismatch.count)
			continue;
		blame(checks, &mismatch);
		if (++checks->mismatches == MAX_MISMATCHES)
			bfj_give_up(checks->base, "memory is wrong in too many places");
	}
}

void bfj_check_claims(struct checks *checks)
{
	const struct claim *claim;

	while ((claim = bfj_next_false_claim(checks->memory))) {
		struct request *receive = owner_of(claim->receiver);

		bfj_report(checks,
			   SYMPTOM(CHECK_DATA, receive, .expected = "sent", .observed = "other"),
			   "the receive holds %" PRIu64 " bytes that are %s", claim->length,
			   claim->is_duplicate ? "a second copy of one message"
					       : "none of the messages that were sent");
		bfj_taint(checks->queues, receive->owner);
	}
	checks->memory_shown = false;
}
