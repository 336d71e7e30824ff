#include "src/vnic/device/cq.h"

#include "src/vnic/device/counters.h"
#include "src/vnic/device/lies.h"
#include "src/vnic/device/model.h"
#include "src/vnic/device/outcomes.h"
#include "src/vnic/device/qp.h"

#include <xxhash.h>

#define MAX_HELD 64

struct held {
	struct nic_cq *cq;
	struct nic_completion completion;
	uint8_t payload[NIC_MAX_SCATTER];
};

static struct {
	bool is_open;
	size_t count;
	struct held entries[MAX_HELD];
} held;

static void notify(struct nic_cq *cq)
{
	if (cq->has_interrupt && !cq->object.is_suspended &&
	    cq->object.device->model->take_notification(cq) && !NIC_LIES(no_cq_event))
		bf_nic.bus->interrupt(&cq->object, NIC_COMPLETION_EVENT);
}

void bf_nic_notice(void)
{
	struct nic_cq *cq;

	NIC_EACH(cq, NIC_CQ)
		notify(cq);
}

void bf_nic_cq_overrun(struct nic_cq *cq, struct nic_qp *qp)
{
	if (!cq->overrun)
		bf_nic_raise(&cq->object, IBV_EVENT_CQ_ERR);
	cq->overrun = true;
	bf_nic_qp_fatal(qp);
}

static void write_completion(struct nic_cq *cq, struct nic_completion *completion)
{
	completion->time = bf_nic.clock + ++bf_nic.ticks;
	if (!cq->overrun && cq->object.device->model->complete(cq, completion))
		notify(cq);
	else
		bf_nic_cq_overrun(cq, completion->qp);
}

void bf_nic_hold_completions(void)
{
	held.is_open = true;
}

static void write_held(void)
{
	for (struct held *entry = held.entries; entry < held.entries + held.count; entry++) {
		if (entry->completion.payload)
			entry->completion.payload = entry->payload;
		write_completion(entry->cq, &entry->completion);
	}
	held.count = 0;
}

void bf_nic_write_held_completions(void)
{
	write_held();
	held.is_open = false;
}

static void hold_at(size_t place, struct nic_cq *cq, const struct nic_completion *completion)
{
	struct held *entry = &held.entries[place];

	memmove(entry + 1, entry, (held.count++ - place) * sizeof(*entry));
	entry->cq = cq;
	entry->completion = *completion;
	if (completion->payload)
		memcpy(entry->payload, completion->payload, completion->length);
	if (held.count == MAX_HELD)
		write_held();
}

/* Those of one work queue keep their order, and so does all that concerns one list of tags. */
static bool keep_order(const struct nic_completion *first, const struct nic_completion *second)
{
	return (first->qp == second->qp && first->is_receive == second->is_receive) ||
	       (first->srq && first->srq == second->srq && first->srq->tags);
}

static size_t first_place(const struct nic_completion *completion)
{
	size_t first = held.count;

	while (first && !keep_order(&held.entries[first - 1].completion, completion))
		first--;
	return first;
}

static void interleave(struct nic_cq *cq, const struct nic_completion *completion)
{
	uint64_t seed = bf_nic.choices[BF_VNIC_INTERLEAVE];
	size_t first = first_place(completion);

	if (seed > 1)
		first +=
			XXH3_64bits_withSeed(&held.count, sizeof(held.count), seed + bf_nic.ticks) %
			(held.count - first + 1);
	hold_at(first, cq, completion);
}

/* The lie lets a completion overtake the last of its queue. */
static void reorder(struct nic_cq *cq, const struct nic_completion *completion)
{
	size_t first = first_place(completion);

	hold_at(first ? first - 1 : held.count, cq, completion);
}

void bf_nic_complete(struct nic_qp *qp, struct nic_cq *cq, struct nic_completion *completion)
{
	unsigned copies;

	completion->qp = qp;
	completion->qp_num = qp->object.number;
	bf_nic_count(qp, completion->opcode, completion->is_receive, completion->status);
	copies = bf_nic_lie ? bf_nic_lie_about_completion(completion) : 1;
	if (copies == NIC_OUT_OF_ORDER && held.is_open)
		reorder(cq, completion);
	else if (copies == 1 && held.is_open &&
		 (bf_nic.choices[BF_VNIC_INTERLEAVE] ||
		  NIC_OUTCOME(cq->object.device, order_of_queues)))
		interleave(cq, completion);
	else
		for (copies = copies == NIC_OUT_OF_ORDER ? 1 : copies; copies; copies--)
			write_completion(cq, completion);
}
