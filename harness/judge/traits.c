/*
 * What a QP has been through. A provider that mishandles one of these can give any symptom on that
 * connection afterwards, so a baseline may know them all by one key.
 */
#include "harness/judge/parts.h"

const struct trait_name bfj_traits[TRAIT_COUNT] = {
	[TRAIT_RESET_WITH_SENDS] = { "modify_qp", "after_reset_with_sends" },
	[TRAIT_SEND_BEFORE_RTS] = { "post", "after_send_before_rts" },
	[TRAIT_BIND_BEHIND_SEND] = { "post_bind", "after_bind_behind_send" },
	[TRAIT_WR_INLINE] = { "post", "after_wr_inline" },
	[TRAIT_WR_UNEQUAL_SGES] = { "post", "after_wr_unequal_sges" },
	[TRAIT_SRQ_IN_OTHER_PD] = { "create_qp", "after_srq_in_other_pd" },
	[TRAIT_CQ_EX] = { "poll", "after_cq_ex" },
};

void bfj_note_traits(const struct request *send)
{
	if (send->action == ACTION_BIND && send->qp->sends.count)
		send->qp->traits |= BF_BIT(TRAIT_BIND_BEHIND_SEND);
	if (send->api != BF_API_WR)
		return;
	if (send->is_inline) {
		send->qp->traits |= BF_BIT(TRAIT_WR_INLINE);
		return;
	}
	for (size_t i = 1; i < send->sge_count; i++)
		if (send->sges[i].length != send->sges[0].length)
			send->qp->traits |= BF_BIT(TRAIT_WR_UNEQUAL_SGES);
}

static uint32_t of_cq(const struct cq *cq)
{
	return cq && cq->polled_extended ? BF_BIT(TRAIT_CQ_EX) : 0;
}

static uint32_t of_qp(const struct qp *qp)
{
	uint32_t traits;

	if (!qp)
		return 0;
	traits = qp->traits | of_cq(qp->send_cq) | of_cq(qp->receive_cq);
	if (qp->srq && qp->srq->object.domain != qp->object.domain)
		traits |= BF_BIT(TRAIT_SRQ_IN_OTHER_PD);
	return traits;
}

static uint32_t of_connection(const struct bf_judge *judge, const struct qp *qp)
{
	if (!qp)
		return 0;
	return of_qp(qp) | of_qp(bfj_find_qp(judge, qp->remote_side, qp->remote_number));
}

static uint32_t of_users(const struct bf_judge *judge, const struct cq *cq)
{
	uint32_t traits = of_cq(cq);

	for (const struct qp *qp = judge->run.qps; qp; qp = qp->next)
		if (qp->send_cq == cq || qp->receive_cq == cq)
			traits |= of_connection(judge, qp);
	return traits;
}

uint32_t bfj_traits_of(const struct bf_judge *judge, const struct charge *charge)
{
	const struct request *request = charge->request;
	const struct object *object = charge->object;

	if (request)
		return of_connection(judge, request->qp) |
		       of_connection(judge, request->sender ? request->sender->qp : NULL);
	if (object && object->kind == BF_KIND_QP)
		return of_connection(judge, (const struct qp *)object);
	if (object && object->kind == BF_KIND_CQ)
		return of_users(judge, (const struct cq *)object);
	return 0;
}
