/*
 * Compares what a virtual NIC found in a receive queue with what the program posted. A device may
 * take an SRQ's receives in any order, so the list has to be that of some receive.
 */
#include <xxhash.h>

#include "harness/judge/checks/report.h"

#define MOST_SHOWN 64 /* SGEs in the record of a WQE */

static uint64_t digest(const struct checks *checks, const struct bf_sge *sges, size_t count)
{
	uint64_t hash = 1, longest = low_bits(UINT64_MAX, PROFILE(checks)->receive_length_bits);

	for (size_t i = 0; i < BF_MIN(count, MOST_SHOWN); i++) {
		struct bf_sge sge = { sges[i].address, BF_MIN(sges[i].length, longest),
				      low_bits(sges[i].key, PROFILE(checks)->lkey_bits) };

		if (sge.length)
			hash = XXH3_64bits_withSeed(&sge, sizeof(sge), hash);
	}
	return hash;
}

void bfj_note_receive(struct checks *checks, struct request *receive)
{
	if (DEVICE_HAS(checks, VIRTUAL))
		bfj_map_put(&checks->receive_lists,
			    digest(checks, receive->sges, receive->sge_count), receive);
}

void bfj_check_receive_wqe(struct checks *checks, struct qp *qp, const struct bf_record *wqe)
{
	struct receive_queue *queue = qp->rq.queue;

	if (!queue || queue->owner->tainted || !queue->posted.first ||
	    wqe->sge_count >= MOST_SHOWN ||
	    bfj_map_get(&checks->receive_lists, digest(checks, wqe->sges, wqe->sge_count)))
		return;
	bfj_report(checks,
		   SYMPTOM(CHECK_WQE, queue->posted.first, .aspect = "sge", .expected = "as_posted",
			   .observed = "other"),
		   "the device took a receive of %zu SGEs that was never posted", wqe->sge_count);
	bfj_taint(checks->queues, queue->owner);
	bfj_taint(checks->queues, &qp->object);
}
