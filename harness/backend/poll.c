/* Polls CQs, in one call or step by step, and reports only the fields that a completion defines. */
#include <endian.h>
#include <errno.h>
#include <string.h>

#include "harness/backend/address.h"
#include "harness/backend/attributes.h"
#include "harness/backend/handlers.h"
#include "harness/backend/threads.h"

static bool is_receive(enum ibv_wc_opcode opcode)
{
	return opcode == IBV_WC_RECV || opcode == IBV_WC_RECV_RDMA_WITH_IMM ||
	       opcode == IBV_WC_TM_RECV || opcode == IBV_WC_TM_NO_TAG;
}

static bool has_length(enum ibv_wc_opcode opcode)
{
	return opcode == IBV_WC_RDMA_READ || opcode == IBV_WC_COMP_SWAP ||
	       opcode == IBV_WC_FETCH_ADD || is_receive(opcode);
}

static void describe(const struct bf_backend *b, const struct ibv_wc *wc, uint64_t readers,
		     struct bf_record *completion)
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
	if (wc->wc_flags & IBV_WC_GRH)
		backend_report_grh(b, completion);
}

static void read_source(struct ibv_cq_ex *cq, uint64_t readers, struct bf_record *completion)
{
	if (readers & IBV_WC_EX_WITH_SLID)
		SET(completion, SLID, ibv_wc_read_slid(cq));
	if (readers & IBV_WC_EX_WITH_SL)
		SET(completion, SL, ibv_wc_read_sl(cq));
	if (readers & IBV_WC_EX_WITH_DLID_PATH_BITS)
		SET(completion, DLID_PATH_BITS, ibv_wc_read_dlid_path_bits(cq));
	if (readers & IBV_WC_EX_WITH_CVLAN)
		SET(completion, CVLAN, ibv_wc_read_cvlan(cq));
	if (readers & IBV_WC_EX_WITH_FLOW_TAG)
		SET(completion, FLOW_TAG, ibv_wc_read_flow_tag(cq));
}

static void read_tag(struct ibv_cq_ex *cq, struct bf_record *completion)
{
	struct ibv_wc_tm_info info;

	memset(&info, UNWRITTEN, sizeof(info));
	ibv_wc_read_tm_info(cq, &info);
	SET(completion, TAG, info.tag);
	SET(completion, APP_CTX, info.priv);
}

static void read_times(struct ibv_cq_ex *cq, uint64_t readers, struct bf_record *completion)
{
	struct ibv_values_ex now = { .comp_mask = IBV_VALUES_MASK_RAW_CLOCK };

	if (readers & IBV_WC_EX_WITH_COMPLETION_TIMESTAMP_WALLCLOCK)
		SET(completion, WALLCLOCK, ibv_wc_read_completion_wallclock_ns(cq));
	if (!(readers & IBV_WC_EX_WITH_COMPLETION_TIMESTAMP))
		return;
	SET(completion, TIMESTAMP, ibv_wc_read_completion_ts(cq));
	if (!ibv_query_rt_values_ex(cq->context, &now) &&
	    (now.comp_mask & IBV_VALUES_MASK_RAW_CLOCK) && !now.raw_clock.tv_sec)
		SET(completion, POLLED_AT, now.raw_clock.tv_nsec);
}

static void read_success(struct ibv_cq_ex *cq, uint64_t readers, struct ibv_wc *wc,
			 struct bf_record *completion)
{
	wc->opcode = ibv_wc_read_opcode(cq);
	wc->wc_flags = ibv_wc_read_wc_flags(cq);
	if (readers & IBV_WC_EX_WITH_BYTE_LEN)
		wc->byte_len = ibv_wc_read_byte_len(cq);
	read_times(cq, readers, completion);
	if (!is_receive(wc->opcode))
		return;
	if ((readers & IBV_WC_EX_WITH_IMM) && (wc->wc_flags & IBV_WC_WITH_IMM))
		wc->imm_data = ibv_wc_read_imm_data(cq);
	else if ((readers & IBV_WC_EX_WITH_IMM) && (wc->wc_flags & IBV_WC_WITH_INV))
		wc->invalidated_rkey = ibv_wc_read_invalidated_rkey(cq);
	if (readers & IBV_WC_EX_WITH_SRC_QP)
		wc->src_qp = ibv_wc_read_src_qp(cq);
	read_source(cq, readers, completion);
	if ((readers & IBV_WC_EX_WITH_TM_INFO) && (wc->wc_flags & IBV_WC_TM_MATCH))
		read_tag(cq, completion);
}

static void read_current(struct bf_backend *b, const struct object *cq,
			 struct bf_record *completion)
{
	struct ibv_cq_ex *extended = cq->cq_ex;
	struct ibv_wc wc = { .wr_id = extended->wr_id, .status = extended->status };

	bf_record_init(completion, BF_RECORD_COMPLETION, 0);
	if (cq->readers & IBV_WC_EX_WITH_QP_NUM)
		wc.qp_num = ibv_wc_read_qp_num(extended);
	if (wc.status == IBV_WC_SUCCESS)
		read_success(extended, cq->readers, &wc, completion);
	else
		wc.vendor_err = ibv_wc_read_vendor_err(extended);
	if (b->devices->provider->read_completion)
		b->devices->provider->read_completion(
			cq, wc.status == IBV_WC_SUCCESS && is_receive(wc.opcode), completion);
	describe(b, &wc, cq->readers, completion);
}

/* One ibv_start_poll or ibv_next_poll. */
static void advance(struct bf_backend *b, const struct bf_record *call, struct object *cq)
{
	struct ibv_poll_cq_attr how = { .comp_mask = UNKNOWN_BIT(call, COMP_MASK) };
	int returned = call->op == BF_OP_START_POLL ? OVERLAPPING(ibv_start_poll(cq->cq_ex, &how))
						    : ibv_next_poll(cq->cq_ex);
	struct bf_record completion;

	backend_returned(b, returned);
	/* Only ENOENT says that the CQ is empty. Its negative is libmlx5's CQ_POLL_ERR. */
	if (returned == -ENOENT)
		SET(b->reply, RESULT, BF_RESULT_REFUSED);
	if (returned)
		return;
	read_current(b, cq, &completion);
	SET(&completion, CQ, cq->id);
	backend_emit(b, &completion);
}

static void end_poll(struct bf_backend *b, BF_UNUSED const struct bf_record *call,
		     struct object *cq)
{
	ibv_end_poll(cq->cq_ex);
	backend_returned(b, 0);
}

/* libefa's ibv_poll_cq leaves out what an EFA device has no notion of. */
static void describe_source(const struct bf_backend *b, const struct ibv_wc *wc,
			    struct bf_record *completion)
{
	SET(completion, SLID, wc->slid);
	SET(completion, SL, wc->sl);
	if (IS_PROVIDER(b, EFA))
		return;
	SET(completion, DLID_PATH_BITS, wc->dlid_path_bits);
	SET(completion, WC_PKEY_INDEX, wc->pkey_index);
}

static void describe_solicited(const struct ibv_wc *wc, struct bf_record *completion)
{
	if (wc->status != IBV_WC_SUCCESS)
		return;
	SET(completion, WC_FLAGS, wc->wc_flags & ~WC_SOLICITED);
	if (is_receive(wc->opcode))
		SET(completion, SOLICITED, !!(wc->wc_flags & WC_SOLICITED));
}

static void poll_cq(struct bf_backend *b, const struct bf_record *call, struct object *cq)
{
	int most = BF_MIN(GET(call, COUNT), BF_POLL_AT_ONCE), count;
	struct ibv_wc completions[BF_POLL_AT_ONCE];
	struct bf_record completion;

	memset(completions, UNWRITTEN, most * sizeof(*completions));
	count = cq->ops ? cq->ops->poll(b, cq, most, completions)
			: OVERLAPPING(ibv_poll_cq(cq->handle, most, completions));
	backend_returned(b, BF_MIN(count, 0));
	SET(b->reply, RETURNED, (int64_t)count);
	SET(b->reply, COUNT, BF_MAX(count, 0));
	for (int i = 0; i < count && i < most; i++) {
		bf_record_init(&completion, BF_RECORD_COMPLETION, 0);
		describe(b, &completions[i], UINT32_MAX, &completion);
		if (cq->ops)
			describe_solicited(&completions[i], &completion);
		else if (HAS(&completion, REMOTE_QPN))
			describe_source(b, &completions[i], &completion);
		SET(&completion, CQ, cq->id);
		backend_emit(b, &completion);
	}
}

backend_calls backend_poll_calls = {
	[BF_OP_POLL] = poll_cq,
	[BF_OP_START_POLL] = advance,
	[BF_OP_NEXT_POLL] = advance,
	[BF_OP_END_POLL] = end_poll,
};
