/* Compares what a virtual NIC found in a send queue with what the program posted. */
#include <inttypes.h>

#include "harness/judge/checks/report.h"

#define WINDOW_RIGHTS (IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC)

static void report(struct checks *checks, const struct request *request, enum bf_field field)
{
	const char *name = bf_fields[field].name;

	bfj_report(checks,
		   SYMPTOM(CHECK_WQE, request, .aspect = name, .expected = "as_posted",
			   .observed = "other"),
		   "the WQE of wr_id %#" PRIx64 " differs from the request in its %s",
		   request->wr_id, name);
}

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

static bool changes_key(const struct request *request)
{
	return request->action == ACTION_BIND || request->action == ACTION_INVALIDATE ||
	       request->action == ACTION_MKEY;
}

/* mlx5 starts a request before the key of the one before has changed, unless it has a fence. */
static bool lacks_fence(const struct checks *checks, const struct request *request,
			const struct bf_record *wqe)
{
	const struct request *before = request->entry.earlier;

	return DEVICE_HAS(checks, MLX5) && bf_has(wqe, BF_F_SMALL_FENCE) && before &&
	       changes_key(before) && before->progress.successor == &request->progress &&
	       before->entry.state != REQUEST_DISCARDED && before->api != BF_API_RAW &&
	       request->api != BF_API_RAW && !bf_get(wqe, BF_F_SMALL_FENCE) &&
	       !(bf_get(wqe, BF_F_FLAGS) & IBV_SEND_FENCE);
}

static void compare(struct checks *checks, struct request *request, const struct bf_record *wqe)
{
	bool is_fenced = !is_datagram(request->qp) || !PROFILE(checks)->drops_datagram_fence;
	uint32_t kept = (is_fenced ? IBV_SEND_FENCE : 0) |
			(takes_receive(request) ? IBV_SEND_SOLICITED : 0);
	uint64_t flags = bf_get(wqe, BF_F_FLAGS), inline_bytes = bf_get(wqe, BF_F_LEN);
	bool is_rdma = request->action != ACTION_SEND, is_wrong = false;
	const struct {
		enum bf_field field;
		bool differs;
	} parts[] = {
		{ BF_F_OP, bf_get(wqe, BF_F_OP) != request->opcode },
		{ BF_F_FLAGS, (request->flags & kept & ~flags) ||
				      (flags & ~request->flags & IBV_SEND_SOLICITED) ||
				      !(flags & IBV_SEND_SIGNALED) == request->signaled },
		{ BF_F_IMM, has_immediate(request) && bf_get(wqe, BF_F_IMM) != request->immediate },
		{ BF_F_INVALIDATE, invalidates_remotely(request) &&
					   bf_get(wqe, BF_F_INVALIDATE) != request->invalidate },
		{ BF_F_REMOTE, is_rdma && bf_get(wqe, BF_F_REMOTE) != request->remote },
		{ BF_F_RKEY, is_rdma && bf_get(wqe, BF_F_RKEY) != request->rkey },
		{ BF_F_COMPARE,
		  request->action == ACTION_ATOMIC &&
			  value_or(wqe, BF_F_COMPARE, request->compare) != request->compare },
		{ BF_F_SWAP, request->opcode == IBV_WR_ATOMIC_CMP_AND_SWP &&
				     value_or(wqe, BF_F_SWAP, request->swap) != request->swap },
		{ BF_F_SRQ_NUM,
		  value_or(wqe, BF_F_SRQ_NUM, request->srq_number) != request->srq_number },
		{ BF_F_SMALL_FENCE, lacks_fence(checks, request, wqe) },
		{ BF_F_LEN, request->is_inline && inline_bytes != request->length },
		{ BF_F_SGE, !request->is_inline && !bfj_is_too_long(checks->queues, request) &&
				    (inline_bytes || !has_same_sges(checks, request, wqe)) },
	};

	/* What follows a wrong opcode has no meaning. */
	for (size_t i = 0; i < (parts[0].differs ? 1 : BF_COUNT(parts)); i++) {
		if (parts[i].differs)
			report(checks, request, parts[i].field);
		is_wrong |= parts[i].differs;
	}
	if (is_wrong || (request->ah && !bfj_check_wqe_address(checks, request, wqe)))
		bfj_taint(checks->queues, request->owner);
}

static enum bf_field wrong_in_bind(const struct request *bind, const struct bf_record *wqe)
{
	if (bf_get(wqe, BF_F_RKEY) != bind->rkey)
		return BF_F_RKEY;
	if (bf_get(wqe, BF_F_REMOTE) != (bind->access & IBV_ACCESS_ZERO_BASED ? 0 : bind->remote))
		return BF_F_REMOTE;
	if (bf_get(wqe, BF_F_LEN) != bind->length)
		return BF_F_LEN;
	return (bf_get(wqe, BF_F_ACCESS) ^ bind->access) & WINDOW_RIGHTS ? BF_F_ACCESS : BF_F_NONE;
}

/* Not every local request is shown, so it is any of those before the next message. */
static void compare_bind(struct checks *checks, struct qp *qp, const struct bf_record *wqe)
{
	const struct request *first = NULL;

	for (const struct request *request = qp->sq.undecoded;
	     request && (!needs_peer(request) || request->send.cancelled || request->entry.failed);
	     request = request_of(request->progress.successor)) {
		if (request->action != ACTION_BIND)
			continue;
		if (!wrong_in_bind(request, wqe)) {
			qp->sq.undecoded = request_of(request->progress.successor);
			return;
		}
		first = first ?: request;
	}
	if (first) {
		report(checks, first, wrong_in_bind(first, wqe));
		bfj_taint(checks->queues, &qp->object);
	}
}

void bfj_wqe(struct checks *checks, const struct bf_record *record)
{
	struct qp *qp =
		bfj_find_qp(checks->queues, bf_get(record, BF_F_SIDE), bf_get(record, BF_F_QP_NUM));
	uint64_t opcode = bf_get(record, BF_F_OP);
	struct request *request;

	if (!qp || qp->object.tainted || checks->base->gave_up)
		return;
	if (record->op == BF_OP_POST_RECV)
		bfj_check_receive_wqe(checks, qp, record);
	if (qp->sq.malformed || !bf_has(record, BF_F_OP) || opcode == IBV_WR_LOCAL_INV)
		return;
	if (opcode == IBV_WR_BIND_MW) {
		if (bf_has(record, BF_F_ACCESS))
			compare_bind(checks, qp, record);
		return;
	}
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
