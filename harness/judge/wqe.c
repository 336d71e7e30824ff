/* Compares what a virtual NIC found in a send queue with what the program posted. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "harness/judge/parts.h"

static bool has_verbs_wqe(const struct request *request)
{
	return needs_peer(request) && !request->cancelled;
}

static bool has_same_sges(const struct bf_judge *judge, const struct request *request,
			  const struct bf_record *wqe)
{
	size_t posted = 0, decoded = 0;

	for (;; posted++, decoded++) {
		while (posted < request->sge_count && !request->sges[posted].length)
			posted++;
		while (decoded < wqe->sge_count && !wqe->sges[decoded].length)
			decoded++;
		if (posted == request->sge_count || decoded == wqe->sge_count)
			return posted == request->sge_count && decoded == wqe->sge_count;
		if (request->sges[posted].address != wqe->sges[decoded].address ||
		    request->sges[posted].length != wqe->sges[decoded].length ||
		    low_bits(request->sges[posted].key ^ wqe->sges[decoded].key,
			     judge->profile->lkey_bits))
			return false;
	}
}

/* The first field in which the WQE differs, or BF_F_NONE. */
static enum bf_field find_difference(const struct bf_judge *judge, const struct request *request,
				     const struct bf_record *wqe)
{
	uint32_t flags = bf_get(wqe, BF_F_FLAGS);
	uint32_t kept = IBV_SEND_FENCE | (takes_receive(request) ? IBV_SEND_SOLICITED : 0);

	if (bf_get(wqe, BF_F_OP) != request->opcode)
		return BF_F_OP;
	if ((request->flags & kept & ~flags) || !(flags & IBV_SEND_SIGNALED) == request->signaled)
		return BF_F_FLAGS;
	if (has_immediate(request) && bf_get(wqe, BF_F_IMM) != request->immediate)
		return BF_F_IMM;
	if (request->opcode == IBV_WR_SEND_WITH_INV &&
	    bf_get(wqe, BF_F_INVALIDATE) != request->invalidate)
		return BF_F_INVALIDATE;
	if (request->action != ACTION_SEND && bf_get(wqe, BF_F_REMOTE) != request->remote)
		return BF_F_REMOTE;
	if (request->action != ACTION_SEND && bf_get(wqe, BF_F_RKEY) != request->rkey)
		return BF_F_RKEY;
	if (request->is_inline)
		return bf_get(wqe, BF_F_LEN) == request->length ? BF_F_NONE : BF_F_LEN;
	return bf_get(wqe, BF_F_LEN) || !has_same_sges(judge, request, wqe) ? BF_F_SGE : BF_F_NONE;
}

void bfj_wqe(struct bf_judge *judge, const struct bf_record *record)
{
	struct qp *qp = bfj_find_qp(judge, bf_get(record, BF_F_SIDE), bf_get(record, BF_F_QP_NUM));
	uint64_t opcode = bf_get(record, BF_F_OP);
	struct request *request;
	enum bf_field field;

	if (record->op != BF_OP_POST || !qp || qp->garbled || qp->object.tainted ||
	    judge->run.surrendered || !bf_has(record, BF_F_OP) || opcode == IBV_WR_LOCAL_INV ||
	    opcode == IBV_WR_BIND_MW)
		return;
	/* A device need not read a WQE that it flushes. */
	while (qp->undecoded && (!has_verbs_wqe(qp->undecoded) || qp->undecoded->failed))
		qp->undecoded = qp->undecoded->successor;
	request = qp->undecoded;
	if (!request)
		return;
	qp->undecoded = request->successor;
	field = find_difference(judge, request, record);
	if (!field || (bfj_is_too_long(judge, request) && field == BF_F_SGE))
		return;
	bfj_report(judge,
		   &(struct charge){ CHECK_WQE, request, .aspect = bf_fields[field].name,
				     .expected = "as_posted", .observed = "other" },
		   "the WQE of wr_id %#" PRIx64 " differs from the request in its %s",
		   request->wr_id, bf_fields[field].name);
	bfj_taint(judge, &qp->object);
}

void bfj_complaint(struct bf_judge *judge, const struct bf_record *record)
{
	uint32_t number = bf_get(record, BF_F_QP_NUM);
	struct qp *qp = bfj_find_qp(judge, false, number);
	struct qp *twin = bfj_find_qp(judge, true, number);
	const struct qp *suspect = qp && (!twin || qp->total_sends) ? qp : twin;
	const char *history = suspect ? suspect->history.name : NULL;

	bool follows_reset =
		suspect && suspect->resets && record->text && !strcmp(record->text, "wqe.phase");

	if (follows_reset)
		history = "after_reset";

	if (!(qp && (qp->garbled || qp->object.tainted)) &&
	    !(twin && (twin->garbled || twin->object.tainted)))
		bfj_report(judge,
			   &(struct charge){ CHECK_COMPLAINT, .operation = "post", .fault = history,
					     .has_suspect = follows_reset,
					     .aspect = record->text ? record->text : "other",
					     .expected = "well_formed", .observed = "malformed",
					     .line = record->line },
			   "%.*s", (int)BF_MIN(record->byte_count, 300U),
			   record->bytes ? (const char *)record->bytes : "");
	if (qp)
		bfj_taint(judge, &qp->object);
	if (twin)
		bfj_taint(judge, &twin->object);
}
