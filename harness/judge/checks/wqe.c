/* Compares what a virtual NIC found in a send queue with what the program posted. */
#include <inttypes.h>

#include "harness/judge/checks/report.h"

static bool has_same_sges(const struct checks *checks, const struct request *request,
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
			     PROFILE(checks)->lkey_bits))
			return false;
	}
}

static void compare(struct checks *checks, struct request *request, const struct bf_record *wqe)
{
	uint32_t kept = IBV_SEND_FENCE | (takes_receive(request) ? IBV_SEND_SOLICITED : 0);
	uint64_t flags = bf_get(wqe, BF_F_FLAGS), inline_bytes = bf_get(wqe, BF_F_LEN);
	bool is_rdma = request->action != ACTION_SEND, is_wrong = false;
	const struct {
		enum bf_field field;
		bool differs;
	} parts[] = {
		{ BF_F_OP, bf_get(wqe, BF_F_OP) != request->opcode },
		{ BF_F_FLAGS, (request->flags & kept & ~flags) ||
				      !(flags & IBV_SEND_SIGNALED) == request->signaled },
		{ BF_F_IMM, has_immediate(request) && bf_get(wqe, BF_F_IMM) != request->immediate },
		{ BF_F_INVALIDATE, invalidates_remotely(request) &&
					   bf_get(wqe, BF_F_INVALIDATE) != request->invalidate },
		{ BF_F_REMOTE, is_rdma && bf_get(wqe, BF_F_REMOTE) != request->remote },
		{ BF_F_RKEY, is_rdma && bf_get(wqe, BF_F_RKEY) != request->rkey },
		{ BF_F_LEN, request->is_inline && inline_bytes != request->length },
		{ BF_F_SGE, !request->is_inline && !bfj_is_too_long(checks->queues, request) &&
				    (inline_bytes || !has_same_sges(checks, request, wqe)) },
	};

	/* What follows a wrong opcode has no meaning. */
	for (size_t i = 0; i < (parts[0].differs ? 1 : BF_COUNT(parts)); i++) {
		const char *name = bf_fields[parts[i].field].name;

		if (!parts[i].differs)
			continue;
		is_wrong = true;
		bfj_report(checks,
			   SYMPTOM(CHECK_WQE, request, .aspect = name, .expected = "as_posted",
				   .observed = "other"),
			   "the WQE of wr_id %#" PRIx64 " differs from the request in its %s",
			   request->wr_id, name);
	}
	if (is_wrong || (request->ah && !bfj_check_wqe_address(checks, request, wqe)))
		bfj_taint(checks->queues, request->owner);
}

void bfj_wqe(struct checks *checks, const struct bf_record *record)
{
	struct qp *qp =
		bfj_find_qp(checks->queues, bf_get(record, BF_F_SIDE), bf_get(record, BF_F_QP_NUM));
	uint64_t opcode = bf_get(record, BF_F_OP);
	struct request *request;

	if (record->op != BF_OP_POST || !qp || qp->sq.malformed || qp->object.tainted ||
	    checks->base->gave_up || !bf_has(record, BF_F_OP) || opcode == IBV_WR_LOCAL_INV ||
	    opcode == IBV_WR_BIND_MW)
		return;
	request = bfj_next_undecoded(qp);
	if (request)
		compare(checks, request, record);
}

void bfj_complaint(struct checks *checks, const struct bf_record *record)
{
	uint32_t number = bf_get(record, BF_F_QP_NUM);
	struct qp *qp = bfj_find_qp(checks->queues, false, number);
	struct qp *twin = bfj_find_qp(checks->queues, true, number);
	const struct qp *suspect = qp && (!twin || qp->stream.total) ? qp : twin;

	if (!(qp && (qp->sq.malformed || qp->object.tainted)) &&
	    !(twin && (twin->sq.malformed || twin->object.tainted)))
		bfj_report(checks,
			   SYMPTOM(CHECK_COMPLAINT, .operation = "post",
				   .object = suspect ? &suspect->object : NULL,
				   .aspect = record->text ?: "other", .expected = "well_formed",
				   .observed = "malformed", .line = record->line),
			   "%.*s", (int)BF_MIN(record->byte_count, 300U),
			   record->bytes ? (const char *)record->bytes : "");
	if (qp)
		bfj_taint(checks->queues, &qp->object);
	if (twin)
		bfj_taint(checks->queues, &twin->object);
}
