#include "src/vnic/device/tags.h"

#include "src/vnic/device/memory.h"

#include <endian.h>

struct rendezvous_headers {
	struct ibv_tmh tag;
	struct ibv_rvh data;
};

struct nic_tag {
	TAILQ_ENTRY(nic_tag) link;
	bool is_listed;
	bool is_active;
	uint64_t value;
	uint64_t mask;
	struct nic_sge buffer;
};

struct nic_tags {
	uint32_t size;
	uint16_t next;
	uint16_t unexpected;
	uint16_t reported;
	TAILQ_HEAD(, nic_tag) listed;
	struct nic_tag places[];
};

static size_t bytes_for(uint32_t size)
{
	return sizeof(struct nic_tags) + size * sizeof(struct nic_tag);
}

bool bf_nic_start_tags(struct nic_srq *srq, uint32_t size)
{
	srq->tags = bf_nic_alloc(bytes_for(size));
	if (!srq->tags)
		return false;
	srq->tags->size = size;
	TAILQ_INIT(&srq->tags->listed);
	return true;
}

void bf_nic_free_tags(struct nic_srq *srq)
{
	if (srq->tags)
		bf_nic_free(srq->tags, bytes_for(srq->tags->size));
}

static bool add(struct nic_tags *tags, const struct nic_tag_operation *operation)
{
	struct nic_tag *tag = &tags->places[tags->next];

	if (tag->is_listed || operation->index >= tags->size)
		return false;
	*tag = (struct nic_tag){ .is_listed = true,
				 .value = operation->tag,
				 .mask = operation->mask,
				 .buffer = operation->buffer };
	TAILQ_INSERT_TAIL(&tags->listed, tag, link);
	tags->next = operation->index;
	return true;
}

static bool unlist(struct nic_tags *tags, uint32_t index)
{
	if (index >= tags->size || !tags->places[index].is_listed)
		return false;
	tags->places[index].is_listed = false;
	TAILQ_REMOVE(&tags->listed, &tags->places[index], link);
	return true;
}

bool bf_nic_change_tags(struct nic_qp *qp, const struct nic_tag_operation *operation)
{
	struct nic_tags *tags = qp->srq->tags;
	struct nic_completion completion = {
		.srq = qp->srq,
		.match = operation->kind,
		.unexpected = tags->unexpected,
	};
	struct nic_tag *tag;

	if (operation->kind == NIC_MATCH_ADD && !add(tags, operation))
		return false;
	if (operation->kind == NIC_MATCH_REMOVE)
		completion.tag_was_gone = !unlist(tags, operation->index);
	if (operation->reports_count)
		tags->reported = operation->count;
	TAILQ_FOREACH(tag, &tags->listed, link)
		tag->is_active |= tags->reported == tags->unexpected;
	if (operation->is_signaled)
		bf_nic_complete(qp, qp->srq->cq, &completion);
	return true;
}

bool bf_nic_has_tag(const void *payload, uint32_t length)
{
	const uint8_t *opcode = payload;

	return length >= sizeof(struct ibv_tmh) &&
	       (*opcode == IBV_TMH_EAGER || *opcode == IBV_TMH_RNDV);
}

bool bf_nic_take_tag(struct nic_srq *srq, const void *payload, struct nic_receive *receive)
{
	struct ibv_tmh header;
	struct nic_tag *tag;

	memcpy(&header, payload, sizeof(header));
	TAILQ_FOREACH(tag, &srq->tags->listed, link)
		if (tag->is_active && (be64toh(header.tag) & tag->mask) == tag->value)
			break;
	if (!tag)
		return false;
	receive->id = tag - srq->tags->places;
	receive->sge_count = !!tag->buffer.length;
	receive->sge[0] = tag->buffer;
	return unlist(srq->tags, receive->id);
}

void bf_nic_count_unexpected(struct nic_srq *srq)
{
	srq->tags->unexpected++;
}

/* The request keeps the headers in `bytes`. Returns NULL if there is no memory. */
static struct nic_send *queue(struct nic_qp *qp, enum nic_opcode opcode, const void *headers)
{
	struct nic_transfer *transfer = bf_nic_alloc(sizeof(*transfer));

	if (!transfer)
		return NULL;
	transfer->qp = qp;
	transfer->is_rendezvous = true;
	transfer->send.opcode = opcode;
	transfer->send.max_length = qp->object.device->port.max_msg_sz;
	transfer->send.byte_count = sizeof(struct rendezvous_headers);
	memcpy(transfer->send.bytes, headers, sizeof(struct rendezvous_headers));
	TAILQ_INSERT_TAIL(&qp->rendezvous, transfer, link);
	bf_nic.needs_another_pass = true;
	return &transfer->send;
}

bool bf_nic_start_rendezvous(struct nic_qp *qp, const struct nic_receive *receive,
			     const void *payload, uint32_t length)
{
	struct rendezvous_headers headers;
	struct nic_send *read;

	if (qp->transport != NIC_RC || qp->state != IBV_QPS_RTS || length < sizeof(headers) ||
	    length > NIC_MAX_RENDEZVOUS_MESSAGE)
		return false;
	memcpy(&headers, payload, sizeof(headers));
	if (be32toh(headers.data.len) > receive->sge[0].length)
		return false;
	read = queue(qp, NIC_OP_READ, &headers);
	if (!read)
		return false;
	read->id = receive->id;
	read->remote_address = be64toh(headers.data.va);
	read->remote_key = be32toh(headers.data.rkey);
	read->sge_count = 1;
	read->sge[0] = receive->sge[0];
	read->sge[0].length = be32toh(headers.data.len);
	return true;
}

void bf_nic_continue_rendezvous(const struct nic_transfer *done, enum ibv_wc_status status)
{
	struct nic_qp *qp = done->qp;
	struct nic_completion completion = {
		.srq = qp->srq,
		.is_receive = true,
		.status = status,
		.match = NIC_MATCH_DELIVERED,
		.id = done->send.id,
		.length = done->length,
	};
	struct nic_send *notice;

	if (done->send.opcode != NIC_OP_READ)
		return;
	bf_nic_complete(qp, qp->srq->cq, &completion);
	notice = status ? NULL : queue(qp, NIC_OP_SEND, done->send.bytes);
	if (notice) {
		notice->flags = IBV_SEND_INLINE;
		notice->bytes[offsetof(struct ibv_tmh, opcode)] = IBV_TMH_FIN;
	}
}
