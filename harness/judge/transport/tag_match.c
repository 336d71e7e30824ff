/* An eager message that surely finds a tag. Any other leaves its list to bfj_doubt_tags. */
#include <endian.h>
#include <infiniband/tm_types.h>

#include "harness/judge/transport/attempt.h"

#define LONGEST_FOLLOWED (1 << 20)

/* No card has been seen to match, so only a virtual NIC is held to the model. */
static bool surely_arrives(const struct attempt *attempt)
{
	const struct request *request = attempt->request;
	const struct qp *qp = attempt->qp;

	return DEVICE_HAS(attempt->queues, VIRTUAL) && !request->progress.ran &&
	       request->opcode == IBV_WR_SEND && request->length <= LONGEST_FOLLOWED &&
	       attempt->reach == SURELY && attempt->whole == SURELY && !attempt->statuses &&
	       !attempt->stalls && !qp->sq.may_stall && qp->acknowledged && qp->ordered &&
	       !attempt->transport->local.signed_by;
}

/* Sends of two QPs may arrive in either order. */
static bool has_rival(struct attempt *attempt, struct tag_list *list)
{
	depend_on(attempt, &list->senders);
	return list->senders.shared;
}

/* It is the same bytes whether the device writes them through the key, or a poll copies them. */
static bool is_plain(const struct place *place, const struct bf_sge *sge)
{
	return !place->faulty && !place->approximate && !place->signed_by &&
	       (!place->count || (place->count == 1 && place->extents[0].address == sge->address));
}

static void deliver(struct attempt *attempt, struct list_entry *buffer, const struct place *place,
		    uint64_t length)
{
	struct transfer *data = &attempt->request->data;
	struct accessor accessor = { ROLE_RECEIVE, NULL, &buffer->done, false };
	struct payload body = { .generation = data->payload.generation };
	bool is_known;

	if (!length)
		return;
	is_known = bfj_payload_copy(&data->payload, sizeof(struct ibv_tmh), length,
				    bfj_payload_extend(&body, length, &attempt->memory->payloads));
	bfj_write_place(attempt->memory, data, place, &accessor, &body, is_known ? SURELY : MAYBE);
}

bool bfj_match_tag(struct attempt *attempt)
{
	struct request *request = attempt->request;
	const struct payload *payload = &request->data.payload;
	struct srq *srq = attempt->target->srq;
	uint64_t length = request->length - sizeof(struct ibv_tmh);
	struct list_entry *buffer;
	struct ibv_tmh header;
	struct place *place;

	if (!surely_arrives(attempt) || has_rival(attempt, srq->tags) ||
	    request->length < sizeof(header) ||
	    payload->generation != attempt->memory->shadow.generation ||
	    !bfj_payload_copy(payload, 0, sizeof(header), (uint8_t *)&header) ||
	    header.opcode != IBV_TMH_EAGER)
		return false;
	buffer = bfj_find_tag(srq, be64toh(header.tag));
	if (!buffer || length > buffer->sge.length)
		return false;
	place = bfj_resolve_tag(attempt->queues, buffer, &request->progress, length);
	if (!is_plain(place, &buffer->sge))
		return false;
	attempt->delivery = SURELY;
	operation_of(request)->matched_in = srq;
	bfj_take_tag(attempt->queues, buffer,
		     &(struct tag_message){ attempt->target, be64toh(header.tag),
					    be32toh(header.app_ctx), length, payload->generation,
					    attempt->target->stream.resets });
	deliver(attempt, buffer, place, length);
	return true;
}
