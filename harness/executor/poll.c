/* Polls CQs, in one call or step by step, and records only the fields that a completion defines. */
#include "harness/executor/internal.h"

#include <endian.h>
#include <infiniband/efadv.h>

#include "config.h"
#include "harness/executor/devx.h"

#define AT_ONCE 16
#define POISON 0xa5	     /* so that a field which the library forgets is wrong every time */
#define SPARE_COMPLETIONS 64 /* beyond these, a CQ that keeps giving is broken */

static bool has_length(enum ibv_wc_opcode opcode)
{
	return opcode == IBV_WC_RDMA_READ || opcode == IBV_WC_COMP_SWAP ||
	       opcode == IBV_WC_FETCH_ADD || opcode == IBV_WC_RECV ||
	       opcode == IBV_WC_RECV_RDMA_WITH_IMM;
}

static bool is_receive(enum ibv_wc_opcode opcode)
{
	return opcode == IBV_WC_RECV || opcode == IBV_WC_RECV_RDMA_WITH_IMM;
}

static void describe(const struct ibv_wc *wc, uint64_t readers, struct bf_record *completion)
{
	SET(completion, WR_ID, wc->wr_id);
	SET(completion, STATUS, wc->status);
	if (readers & IBV_WC_EX_WITH_QP_NUM)
		SET(completion, QP_NUM, wc->qp_num);
	if (wc->status != IBV_WC_SUCCESS) {
		SET(completion, VENDOR_ERR, wc->vendor_err);
		return;
	}
	SET(completion, OPCODE, wc->opcode);
	SET(completion, WC_FLAGS, GET(completion, WC_FLAGS) | wc->wc_flags);
	if ((readers & IBV_WC_EX_WITH_BYTE_LEN) && has_length(wc->opcode))
		SET(completion, BYTE_LEN, wc->byte_len);
	if (!is_receive(wc->opcode))
		return;
	if ((readers & IBV_WC_EX_WITH_IMM) && (wc->wc_flags & IBV_WC_WITH_IMM))
		SET(completion, IMM, be32toh(wc->imm_data));
	if ((readers & IBV_WC_EX_WITH_IMM) && (wc->wc_flags & IBV_WC_WITH_INV))
		SET(completion, INVALIDATE, wc->invalidated_rkey);
	if (readers & IBV_WC_EX_WITH_SRC_QP)
		SET(completion, REMOTE_QPN, wc->src_qp);
}

static void deliver(struct bf_executor *x, struct object *cq, struct bf_record *completion)
{
	SET(completion, CQ, cq->id);
	exec_record(x, completion);
	exec_note_completion(x, completion);
	cq->cq.completions++;
	if (++x->run.completions > 2 * x->run.request_count + SPARE_COMPLETIONS) {
		exec_stop(x, "a CQ gives completions without end");
		x->run.abandoned = true;
	}
}

/* Nothing judges these values, but their readers are library code too. */
static void read_source(struct ibv_cq_ex *cq, uint64_t readers)
{
	union ibv_gid gid;

	if (readers & IBV_WC_EX_WITH_SLID)
		ibv_wc_read_slid(cq);
	if (readers & IBV_WC_EX_WITH_SL)
		ibv_wc_read_sl(cq);
	if (readers & IBV_WC_EX_WITH_DLID_PATH_BITS)
		ibv_wc_read_dlid_path_bits(cq);
	if (readers & IBV_WC_EX_WITH_CVLAN)
		ibv_wc_read_cvlan(cq);
	if (readers & IBV_WC_EX_WITH_FLOW_TAG)
		ibv_wc_read_flow_tag(cq);
	if (readers & BF_READER_SGID)
		efadv_wc_read_sgid(efadv_cq_from_ibv_cq_ex(cq), &gid);
}

static void read_success(struct ibv_cq_ex *cq, uint64_t readers, struct ibv_wc *wc,
			 struct bf_record *completion)
{
	wc->opcode = ibv_wc_read_opcode(cq);
	wc->wc_flags = ibv_wc_read_wc_flags(cq);
	if (readers & IBV_WC_EX_WITH_BYTE_LEN)
		wc->byte_len = ibv_wc_read_byte_len(cq);
	if (readers & IBV_WC_EX_WITH_COMPLETION_TIMESTAMP)
		SET(completion, TIMESTAMP, ibv_wc_read_completion_ts(cq));
	if (readers & IBV_WC_EX_WITH_COMPLETION_TIMESTAMP_WALLCLOCK)
		ibv_wc_read_completion_wallclock_ns(cq);
	if (!is_receive(wc->opcode))
		return;
	if ((readers & IBV_WC_EX_WITH_IMM) && (wc->wc_flags & (IBV_WC_WITH_IMM | IBV_WC_WITH_INV)))
		wc->imm_data = ibv_wc_read_imm_data(cq);
	if (readers & IBV_WC_EX_WITH_SRC_QP)
		wc->src_qp = ibv_wc_read_src_qp(cq);
	read_source(cq, readers);
}

static void read_current(const struct cq *cq, struct bf_record *completion)
{
	struct ibv_cq_ex *extended = cq->extended;
	struct ibv_wc wc = { .wr_id = extended->wr_id, .status = extended->status };

	bf_record_init(completion, BF_RECORD_COMPLETION, 0);
	if (cq->readers & IBV_WC_EX_WITH_QP_NUM)
		wc.qp_num = ibv_wc_read_qp_num(extended);
	if (wc.status == IBV_WC_SUCCESS)
		read_success(extended, cq->readers, &wc, completion);
	else
		wc.vendor_err = ibv_wc_read_vendor_err(extended);
#ifdef HAVE_EFA_UNSOLICITED_WRITE_RECV
	if ((cq->readers & BF_READER_UNSOLICITED) &&
	    efadv_wc_is_unsolicited(efadv_cq_from_ibv_cq_ex(extended)))
		SET(completion, WC_FLAGS, BF_WC_UNSOLICITED);
#endif
	describe(&wc, cq->readers, completion);
}

static bool announce(struct bf_executor *x, struct bf_record *call, enum bf_op op,
		     const struct object *cq)
{
	bf_record_init(call, BF_RECORD_CALL, op);
	SET(call, TARGET, cq->id);
	if (!exec_announce(x, call))
		return false;
	x->breadcrumb->poll = op;
	x->breadcrumb->polled_cq = cq->id;
	exec_enter_library(x);
	return true;
}

/* One ibv_start_poll or ibv_next_poll. With `quietly`, an empty CQ leaves no record. */
static int advance(struct bf_executor *x, struct object *cq, enum bf_op op, bool quietly)
{
	struct ibv_poll_cq_attr nothing = { 0 };
	struct bf_record call, completion;
	int returned, result;

	if (!announce(x, &call, op, cq))
		return SKIPPED;
	returned = op == BF_OP_START_POLL ? ibv_start_poll(cq->cq.extended, &nothing)
					  : ibv_next_poll(cq->cq.extended);
	if (!returned)
		read_current(&cq->cq, &completion);
	result = exec_leave(x, returned);
	if (result == ENOENT && quietly)
		return result;
	exec_record(x, &call);
	if (!returned)
		deliver(x, cq, &completion);
	if (!returned || op == BF_OP_NEXT_POLL)
		cq->cq.session = returned ? SESSION_SPENT : SESSION_OPEN;
	cq->cq.errors += result && result != ENOENT;
	return exec_reply(x);
}

static int end_session(struct bf_executor *x, struct object *cq)
{
	struct bf_record call;

	bf_record_init(&call, BF_RECORD_CALL, BF_OP_END_POLL);
	SET(&call, TARGET, cq->id);
	if (!exec_enter(x, &call))
		return SKIPPED;
	ibv_end_poll(cq->cq.extended);
	cq->cq.session = SESSION_NONE;
	return exec_return(x, 0);
}

/* Each of these two returns whether the CQ may hold more. */

static bool poll_extended(struct bf_executor *x, struct object *cq, uint32_t most)
{
	int result = advance(x, cq, BF_OP_START_POLL, true);

	while (!result && --most && !x->run.abandoned)
		result = advance(x, cq, BF_OP_NEXT_POLL, false);
	if (cq->cq.session != SESSION_NONE)
		end_session(x, cq);
	if (result == SKIPPED) {
		exec_stop(x, x->run.skip_reason);
		x->run.abandoned = true;
	}
	return result != ENOENT;
}

static bool poll_plain(struct bf_executor *x, struct object *cq, uint32_t most)
{
	struct ibv_wc completions[AT_ONCE];
	struct bf_record call, completion;
	int count;

	memset(completions, POISON, most * sizeof(*completions));
	if (!announce(x, &call, BF_OP_POLL, cq))
		return false;
	count = cq->cq.devx ? exec_devx_poll(x, cq, most, completions)
			    : ibv_poll_cq(cq->handle, most, completions);
	exec_leave(x, BF_MIN(count, 0));
	if (!count)
		return false;
	SET(&call, COUNT, most);
	exec_record(x, &call);
	for (int i = 0; i < count && i < (int)most; i++) {
		bf_record_init(&completion, BF_RECORD_COMPLETION, 0);
		describe(&completions[i], UINT32_MAX, &completion);
		deliver(x, cq, &completion);
	}
	cq->cq.errors += count < 0;
	SET(&x->reply, RETURNED, (int64_t)count);
	SET(&x->reply, COUNT, BF_MAX(count, 0));
	exec_reply(x);
	/* libefa hides an error behind a short count, so only an empty poll ends the drain. */
	return true;
}

bool exec_drain(struct bf_executor *x, struct object *cq, uint32_t most)
{
	uint32_t first = cq->cq.completions, errors = cq->cq.errors;
	bool more = true;

	/* An error can stand for one entry that belongs to no QP. */
	while (more && cq->cq.completions - first < most && !x->run.abandoned &&
	       cq->cq.errors < x->run.request_count + SPARE_COMPLETIONS) {
		uint32_t wanted = BF_MIN(most - (cq->cq.completions - first), AT_ONCE);

		more = cq->cq.extended ? poll_extended(x, cq, wanted) : poll_plain(x, cq, wanted);
	}
	return cq->cq.completions != first || cq->cq.errors != errors;
}

void exec_end_sessions(struct bf_executor *x)
{
	struct object *cq;

	TAILQ_FOREACH(cq, LIVING(x, BF_KIND_CQ), living)
		if (cq->cq.session != SESSION_NONE)
			end_session(x, cq);
}

int exec_poll(struct bf_executor *x, struct bf_record *call)
{
	struct object *cq = OBJECT(x, call, TARGET);
	struct wait wait = { .goal = GOAL_COMPLETIONS, .id = cq->id };
	uint32_t first = cq->cq.completions, wanted = GET(call, COUNT);
	bool progress = false;

	if (cq->cq.session != SESSION_NONE)
		return exec_skip(x, "the call would deadlock inside a poll session");
	while (cq->cq.completions - first < wanted && exec_wait(x, &wait, progress))
		progress = exec_drain(x, cq, wanted - (cq->cq.completions - first));
	if (cq->cq.completions - first < wanted)
		exec_record_settled(x, &wait);
	bf_record_init(&x->reply, BF_RECORD_RETURN, BF_OP_POLL);
	SET(&x->reply, COUNT, cq->cq.completions - first);
	return 0;
}

int exec_start_poll(struct bf_executor *x, struct bf_record *call)
{
	struct object *cq = OBJECT(x, call, TARGET);
	struct wait wait = { .goal = GOAL_COMPLETIONS, .id = cq->id };
	int result = ENOENT;

	if (!cq->cq.extended || cq->cq.session != SESSION_NONE)
		return exec_skip(x, "a session needs an extended CQ that is in none");
	while (result == ENOENT && exec_wait(x, &wait, false))
		result = advance(x, cq, BF_OP_START_POLL, true);
	if (result == ENOENT)
		exec_record_settled(x, &wait);
	return result;
}

/* After an ibv_next_poll that finds nothing the session must end, so it is tried only once. */
int exec_next_poll(struct bf_executor *x, struct bf_record *call)
{
	struct object *cq = OBJECT(x, call, TARGET);
	struct wait wait = { .goal = GOAL_EVENTS };

	if (cq->cq.session != SESSION_OPEN)
		return exec_skip(x, "the CQ has no open session");
	for (bool progress = false; exec_wait(x, &wait, progress);)
		progress = exec_collect_events(x);
	return advance(x, cq, BF_OP_NEXT_POLL, false);
}

int exec_end_poll(struct bf_executor *x, struct bf_record *call)
{
	struct object *cq = OBJECT(x, call, TARGET);

	if (cq->cq.session == SESSION_NONE)
		return exec_skip(x, "the CQ has no open session");
	return end_session(x, cq);
}
