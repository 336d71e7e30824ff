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

/* What follows a wrong opcode has no meaning. */
static bool differs(const struct bf_judge *judge, const struct request *request,
		    const struct bf_record *wqe, enum bf_field field)
{
	uint32_t kept = IBV_SEND_FENCE | (takes_receive(request) ? IBV_SEND_SOLICITED : 0);
	uint64_t value = bf_get(wqe, field);

	if (bf_get(wqe, BF_F_OP) != request->opcode)
		return field == BF_F_OP;
	switch (field) {
	case BF_F_FLAGS:
		return (request->flags & kept & ~value) ||
		       !(value & IBV_SEND_SIGNALED) == request->signaled;
	case BF_F_IMM:
		return has_immediate(request) && value != request->immediate;
	case BF_F_INVALIDATE:
		return request->opcode == IBV_WR_SEND_WITH_INV && value != request->invalidate;
	case BF_F_REMOTE:
		return request->action != ACTION_SEND && value != request->remote;
	case BF_F_RKEY:
		return request->action != ACTION_SEND && value != request->rkey;
	case BF_F_LEN:
		return request->is_inline && value != request->length;
	case BF_F_SGE:
		return !request->is_inline && !bfj_is_too_long(judge, request) &&
		       (bf_get(wqe, BF_F_LEN) || !has_same_sges(judge, request, wqe));
	default:
		return false;
	}
}

static void compare(struct bf_judge *judge, struct request *request, const struct bf_record *wqe)
{
	static const enum bf_field fields[] = { BF_F_OP,     BF_F_FLAGS, BF_F_IMM, BF_F_INVALIDATE,
						BF_F_REMOTE, BF_F_RKEY,	 BF_F_LEN, BF_F_SGE };
	bool is_wrong = false;

	for (size_t i = 0; i < BF_COUNT(fields); i++) {
		if (!differs(judge, request, wqe, fields[i]))
			continue;
		is_wrong = true;
		bfj_report(judge,
			   &(struct charge){ CHECK_WQE, request,
					     .aspect = bf_fields[fields[i]].name,
					     .expected = "as_posted", .observed = "other" },
			   "the WQE of wr_id %#" PRIx64 " differs from the request in its %s",
			   request->wr_id, bf_fields[fields[i]].name);
	}
	if (is_wrong)
		bfj_taint(judge, request->owner);
}

void bfj_wqe(struct bf_judge *judge, const struct bf_record *record)
{
	struct qp *qp = bfj_find_qp(judge, bf_get(record, BF_F_SIDE), bf_get(record, BF_F_QP_NUM));
	uint64_t opcode = bf_get(record, BF_F_OP);
	struct request *request;

	if (record->op != BF_OP_POST || !qp || qp->garbled || qp->object.tainted ||
	    judge->run.gave_up || !bf_has(record, BF_F_OP) || opcode == IBV_WR_LOCAL_INV ||
	    opcode == IBV_WR_BIND_MW)
		return;
	/* A device need not read a WQE that it flushes. */
	while (qp->undecoded && (!has_verbs_wqe(qp->undecoded) || qp->undecoded->failed))
		qp->undecoded = qp->undecoded->successor;
	request = qp->undecoded;
	if (!request)
		return;
	qp->undecoded = request->successor;
	compare(judge, request, record);
}

void bfj_complaint(struct bf_judge *judge, const struct bf_record *record)
{
	uint32_t number = bf_get(record, BF_F_QP_NUM);
	struct qp *qp = bfj_find_qp(judge, false, number);
	struct qp *twin = bfj_find_qp(judge, true, number);
	const struct qp *suspect = qp && (!twin || qp->total_sends) ? qp : twin;

	if (!(qp && (qp->garbled || qp->object.tainted)) &&
	    !(twin && (twin->garbled || twin->object.tainted)))
		bfj_report(judge,
			   &(struct charge){ CHECK_COMPLAINT, .operation = "post",
					     .object = suspect ? &suspect->object : NULL,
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
