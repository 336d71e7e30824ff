/* How the library's indices reach the device: doorbells, direct WQEs and records. */
#include "src/vnic/device/hns/formats.h"
#include "src/vnic/device/hns/hns.h"

#define CQ_INDEX_MASK 0xffffffU

static void split(uint64_t value, uint32_t words[2])
{
	memcpy(words, &value, sizeof(value));
}

enum nic_kind bf_hns_doorbell_queue(uint64_t value, uint32_t *number)
{
	static const enum nic_kind kinds[] = {
		[DB_SEND] = NIC_QP,   [DB_RECEIVE] = NIC_QP, [DB_SRQ] = NIC_SRQ,
		[DB_POLLED] = NIC_CQ, [DB_ARM] = NIC_CQ,
	};
	uint32_t words[2], command;

	split(value, words);
	command = bf_nic_get(words, DB_COMMAND);
	*number = bf_nic_get(words, DB_NUMBER);
	return command < BF_COUNT(kinds) ? kinds[command] : NIC_KIND_COUNT;
}

int bf_hns_arm_sequence(uint64_t value)
{
	uint32_t words[2];

	split(value, words);
	return bf_nic_get(words, DB_COMMAND) == DB_ARM ? (int)bf_nic_get(words, DB_CQ_SEQUENCE)
						       : -1;
}

static void post(const struct nic_object *queue, struct hns_ring *ring, uint16_t index)
{
	uint16_t waiting = index - ring->taken;

	if (waiting <= ring->depth)
		ring->posted = index;
	else
		bf_nic_complain("ring.overflow", queue->kind == NIC_QP ? queue->number : 0,
				"%u WQEs wait in a ring of %u", waiting, ring->depth);
}

/* `mask` has the bits of the count that the library gives. */
static void note_polled(struct hns_cq *cq, uint32_t index, uint32_t mask)
{
	uint32_t unpolled = (cq->written - index) & mask;

	if (unpolled <= BF_MIN(cq->depth, cq->written))
		cq->polled = cq->written - unpolled;
	else
		bf_nic_complain("cq.consumer", 0, "%u completions were polled of %u", index,
				cq->written & mask);
}

static void check_level(const struct nic_qp *qp, uint32_t level)
{
	if (qp->transport != NIC_UD && qp->state == IBV_QPS_RTS && level != qp->attributes.dest.sl)
		bf_nic_complain("doorbell.level", qp->object.number,
				"a send doorbell has service level %u, and its QP %u", level,
				qp->attributes.dest.sl);
}

static void ring_qp(struct nic_qp *qp, const uint32_t words[2])
{
	struct hns_qp *hns = qp->object.data;
	bool sends = bf_nic_get(words, DB_COMMAND) == DB_SEND;

	if (sends)
		check_level(qp, bf_nic_get(words, DB_SERVICE_LEVEL));
	if (qp->state != IBV_QPS_ERR)
		post(&qp->object, sends ? &hns->send : &hns->receive, bf_nic_get(words, DB_INDEX));
}

static void ring_cq(struct hns_cq *cq, const uint32_t words[2])
{
	bool arms = bf_nic_get(words, DB_COMMAND) == DB_ARM;

	note_polled(cq, bf_nic_get(words, DB_CQ_INDEX), arms ? 2 * cq->depth - 1 : CQ_INDEX_MASK);
	if (arms)
		bf_nic_arm(&cq->arming, bf_nic_get(words, DB_CQ_SOLICITED), cq->polled);
}

void bf_hns_ring(struct nic_object *queue, uint64_t value)
{
	uint32_t words[2];

	split(value, words);
	if (bf_nic_get(words, DB_RESERVED))
		bf_nic_complain("doorbell.reserved", 0, "a doorbell has reserved bits set");
	if (queue->kind == NIC_QP)
		ring_qp((struct nic_qp *)queue, words);
	else if (queue->kind == NIC_CQ)
		ring_cq(queue->data, words);
	else
		post(queue, &((struct hns_srq *)queue->data)->indices, bf_nic_get(words, DB_INDEX));
}

/* Only a device that is stepped can be sure that the library is not writing the next. */
static void check_copy(struct nic_qp *qp, uint16_t index)
{
	const struct hns_qp *hns = qp->object.data;
	uint8_t copy[HNS_SEND_WQE], original[HNS_SEND_WQE];

	if (bf_nic.watch && bf_nic.bus->read(hns->direct_page, copy, sizeof(copy)) &&
	    bf_nic.bus->read(bf_hns_entry(&hns->send, index - 1), original, sizeof(original)) &&
	    memcmp(copy, original, sizeof(copy)) != 0)
		bf_nic_complain("doorbell.copy", qp->object.number,
				"a direct WQE differs from the one in its ring");
}

/* The page has the last that was written: a doorbell, or a whole WQE. */
void bf_hns_read_direct_page(struct nic_qp *qp)
{
	struct hns_qp *hns = qp->object.data;
	uint32_t words[2] = { 0 }, again = 0;
	uint16_t index;

	do {
		bf_nic.bus->read(hns->direct_page, &words[0], sizeof(uint32_t));
		bf_nic.bus->read(hns->direct_page + sizeof(uint32_t), &words[1], sizeof(uint32_t));
		bf_nic.bus->read(hns->direct_page, &again, sizeof(again));
	} while (again != words[0]);
	index = bf_nic_get(words, WQE_IS_DIRECT) ? bf_nic_get(words, WQE_DIRECT_INDEX)
						 : bf_nic_get(words, DB_INDEX);
	if (!words[0] || index == hns->send.posted)
		return;
	if (bf_nic_get(words, WQE_IS_DIRECT)) {
		check_level(qp, bf_nic_get(words, WQE_DIRECT_LEVEL_HIGH) << 2 |
					bf_nic_get(words, WQE_DIRECT_LEVEL_LOW));
		check_copy(qp, index);
		post(&qp->object, &hns->send, index);
	} else if (words[0] == htole32(qp->object.number)) {
		ring_qp(qp, words);
	} else {
		bf_nic_complain("doorbell.queue", qp->object.number,
				"its own page has a doorbell that is not for its sends");
	}
}

void bf_hns_read_record(struct nic_object *queue, struct hns_ring *ring)
{
	uint32_t index;

	if (!ring->record || !bf_nic_read_queue(queue, ring->record, &index, sizeof(index)))
		return;
	if (index > UINT16_MAX)
		bf_nic_complain("doorbell.reserved", 0, "a doorbell record has %#x", index);
	post(queue, ring, index);
}

void bf_hns_read_cq_record(struct nic_cq *cq)
{
	struct hns_cq *hns = cq->object.data;
	uint32_t index;

	if (hns->record && bf_nic_read_queue(&cq->object, hns->record, &index, sizeof(index)))
		note_polled(hns, index, CQ_INDEX_MASK);
}

void bf_hns_flush_to_records(struct nic_qp *qp)
{
	struct hns_qp *hns = qp->object.data;

	bf_hns_read_record(&qp->object, &hns->send);
	bf_hns_read_record(&qp->object, &hns->receive);
}
