/* All that the library tells the device is one of these stores. */
#include "src/vnic/device/bnxt_re/bnxt_re.h"
#include "src/vnic/device/bnxt_re/formats.h"

static enum nic_kind kind_of(enum bnxt_doorbell_type type)
{
	if (type <= BNXT_RECEIVE || type == BNXT_PUSH_START || type == BNXT_PUSH_END)
		return NIC_QP;
	if (type <= BNXT_SRQ_ARM)
		return NIC_SRQ;
	return type <= BNXT_ARM || type == BNXT_RESIZED ? NIC_CQ : NIC_KIND_COUNT;
}

struct bnxt_doorbell bf_bnxt_decode_doorbell(uint64_t value)
{
	uint32_t words[2];

	memcpy(words, &value, sizeof(value));
	return (struct bnxt_doorbell){
		.type = bf_nic_get(words, DB_TYPE),
		.kind = kind_of(bf_nic_get(words, DB_TYPE)),
		.number = bf_nic_get(words, DB_NUMBER),
		.index = bf_nic_get(words, DB_INDEX),
		.toggle = bf_nic_get(words, DB_TOGGLE),
		.push_page = bf_nic_get(words, DB_PUSH_PAGE),
		.epoch = bf_nic_get(words, DB_EPOCH),
		.is_valid = bf_nic_get(words, DB_IS_VALID),
	};
}

static uint32_t qp_number(const struct nic_object *queue)
{
	return queue->kind == NIC_QP ? queue->number : 0;
}

/* The first count from `from` on that has the doorbell's index. */
static uint64_t count_of(const struct bnxt_ring *ring, uint64_t from, uint32_t index)
{
	return from + (index + ring->depth - from % ring->depth) % ring->depth;
}

static void check_epoch(const struct nic_object *queue, const struct bnxt_ring *ring,
			uint64_t count, bool epoch)
{
	if (ring->has_epoch && epoch != count / ring->depth % 2)
		bf_nic_complain("doorbell.epoch", qp_number(queue),
				"a doorbell has the epoch of another pass through its ring");
}

/* A QP that has failed reads no more, so its library may post and flush without end. */
static void post(const struct nic_object *queue, struct bnxt_ring *ring,
		 const struct bnxt_doorbell *doorbell)
{
	uint64_t count;

	if (queue->kind == NIC_QP && ((const struct nic_qp *)queue)->state == IBV_QPS_ERR)
		return;
	count = doorbell->index < ring->depth ? count_of(ring, ring->posted, doorbell->index)
					      : UINT64_MAX;
	if (count - ring->taken > ring->depth || count == UINT64_MAX) {
		bf_nic_complain(
			"ring.overflow", qp_number(queue),
			"a doorbell has index %u, in a ring of %u in which %ju entries wait",
			doorbell->index, ring->depth, ring->posted - ring->taken);
		return;
	}
	if (doorbell->type != BNXT_PUSH_END)
		check_epoch(queue, ring, count, doorbell->epoch);
	ring->posted = count;
}

static void check_push(struct nic_qp *qp, const uint8_t *pushed)
{
	const struct bnxt_qp *bnxt = qp->object.data;
	uint32_t wqe[BNXT_PUSH_BUFFER / sizeof(uint32_t)];
	uint32_t slots = bf_bnxt_read_send(qp, bnxt->push_start, wqe);

	if (memcmp(wqe, pushed, (size_t)slots * BNXT_SLOT) != 0)
		bf_nic_complain("doorbell.copy", qp->object.number,
				"a pushed WQE differs from the one in its ring");
}

static void ring_qp(struct nic_qp *qp, const struct bnxt_doorbell *doorbell, const uint8_t *pushed)
{
	struct bnxt_qp *bnxt = qp->object.data;

	if (doorbell->type == BNXT_PUSH_START) {
		bnxt->push_start = doorbell->index;
		return;
	}
	if (pushed)
		check_push(qp, pushed);
	post(&qp->object, doorbell->type == BNXT_RECEIVE ? &bnxt->receive : &bnxt->send, doorbell);
}

/* Until the library has acknowledged a resize, its indices are those of the old ring. */
static void ring_cq(struct nic_cq *cq, const struct bnxt_doorbell *doorbell)
{
	struct bnxt_cq *bnxt = cq->object.data;
	struct bnxt_ring *ring = &bnxt->ring;
	uint64_t count = count_of(ring, ring->taken, doorbell->index);

	if (doorbell->type == BNXT_RESIZED) {
		if (!bnxt->awaits_doorbell ||
		    (ring->has_epoch && doorbell->toggle != bnxt->resizes % 4))
			bf_nic_complain("cq.resize", 0,
					"a doorbell acknowledges another resize than the last");
		bnxt->awaits_doorbell = false;
		bnxt->flips_epoch = doorbell->epoch;
	}
	if (bnxt->awaits_doorbell)
		return;
	if (doorbell->type == BNXT_POLLED && count + ring->depth == ring->posted)
		count = count == ring->taken ? ring->posted : count;
	if (doorbell->index >= ring->depth || count > ring->posted) {
		bf_nic_complain("cq.consumer", 0,
				"a CQ's doorbell has index %u, which the device has not reached",
				doorbell->index);
		return;
	}
	/* An arming cannot tell a full ring from one that has just been emptied, but by its epoch.
	 */
	if (ring->has_epoch && count + ring->depth == ring->posted &&
	    (doorbell->epoch ^ bnxt->flips_epoch) != count / ring->depth % 2)
		count = ring->posted;
	check_epoch(&cq->object, ring, count, doorbell->epoch ^ bnxt->flips_epoch);
	ring->taken = count;
	if (doorbell->type == BNXT_ARM || doorbell->type == BNXT_ARM_SOLICITED)
		bf_nic_arm(&bnxt->arming, doorbell->type == BNXT_ARM_SOLICITED,
			   bnxt->earlier + count);
}

void bf_bnxt_ring(struct nic_object *queue, const struct bnxt_doorbell *doorbell,
		  const uint8_t *pushed)
{
	if (queue->kind == NIC_QP)
		ring_qp((struct nic_qp *)queue, doorbell, pushed);
	else if (queue->kind == NIC_CQ)
		ring_cq((struct nic_cq *)queue, doorbell);
	else if (doorbell->type == BNXT_SRQ_ARM)
		((struct nic_srq *)queue)->limit = doorbell->index;
	else
		post(queue, queue->data, doorbell);
}
