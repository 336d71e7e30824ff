/* Compares what a virtual NIC was told with what the call asked for, by the kernel's ABI. */
#include "harness/trace/told.h"

#include <inttypes.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/mlx5-abi.h>

#include "harness/judge/calls/rules.h"

#define EFA_UNSOLICITED 1   /* EFA_CREATE_QP_WITH_UNSOLICITED_WRITE_RECV of Linux 6.10 */
#define MLX5_OUT_OF_ORDER 1 /* MLX5_IB_MODIFY_QP_OOO_DP of Linux 6.13 */

/* The bits of a field that the call decides, and their values. */
struct wanted {
	uint64_t bits, value;
};

static void want(struct wanted *wanted, uint64_t bit, bool is_set)
{
	wanted->bits |= bit;
	wanted->value |= is_set ? bit : 0;
}

static struct wanted wanted_of_qp(const struct calls *calls)
{
	uint64_t flags = ARGUMENT(calls, QP_FLAGS), scatter = ARGUMENT(calls, SCATTER);
	struct wanted wanted = { 0 };

	if (DEVICE_HAS(calls, EFA)) {
		want(&wanted, EFA_UNSOLICITED, flags & BF_QP_UNSOLICITED);
		return wanted;
	}
	want(&wanted, MLX5_QP_FLAG_TUNNEL_OFFLOADS, flags & BF_QP_TUNNEL_OFFLOADS);
	want(&wanted, MLX5_QP_FLAG_TIR_ALLOW_SELF_LB_UC, flags & BF_QP_SELF_UNICAST);
	want(&wanted, MLX5_QP_FLAG_TIR_ALLOW_SELF_LB_MC, flags & BF_QP_SELF_MULTICAST);
	want(&wanted, MLX5_QP_FLAG_PACKET_BASED_CREDIT_MODE, flags & BF_QP_PACKET_CREDITS);
	want(&wanted, MLX5_QP_FLAG_ALLOW_SCATTER_CQE, scatter == BF_SCATTER_ON);
	want(&wanted, MLX5_QP_FLAG_DCI_STREAM, GIVEN(calls, LOG_STREAMS));
	if (scatter == BF_SCATTER_OFF)
		want(&wanted, MLX5_QP_FLAG_SCATTER_CQE, false);
	return wanted;
}

static struct wanted wanted_of(const struct calls *calls, const struct qp *qp, enum bf_field field)
{
	uint64_t cq_flags = ARGUMENT(calls, CQ_FLAGS), mask = ARGUMENT(calls, MASK);
	struct wanted wanted = { 0 };

	if (field == BF_F_VENDOR_FLAGS)
		return wanted_of_qp(calls);
	/* It travels as the number itself. */
	if (field == BF_F_CREATE_FLAGS)
		return (struct wanted){ UINT32_MAX & ~IBV_QP_CREATE_SOURCE_QPN,
					ARGUMENT(calls, CREATE_FLAGS) };
	if (field == BF_F_ECE)
		return (struct wanted){ UINT32_MAX, qp->attr.ece };
	if (field == BF_F_CQ_FLAGS)
		want(&wanted, IB_UVERBS_CQ_FLAGS_IGNORE_OVERRUN, cq_flags & BF_CQ_IGNORE_OVERRUN);
	else if (field == BF_F_CQ_VENDOR_FLAGS && DEVICE_HAS(calls, MLX5))
		want(&wanted, MLX5_IB_CREATE_CQ_FLAGS_CQE_128B_PAD, cq_flags & BF_CQ_PAD);
	else if (field == BF_F_MODIFY_FLAGS)
		want(&wanted, MLX5_OUT_OF_ORDER,
		     (qp->flags & BF_QP_OUT_OF_ORDER) && (mask & IBV_QP_STATE) &&
			     ARGUMENT(calls, STATE) == IBV_QPS_INIT);
	else if (field == BF_F_RATE_LIMIT && calls->base->call.op == BF_OP_MODIFY_QP &&
		 !(mask & IBV_QP_RATE_LIMIT))
		return wanted;
	else if (bf_has(&calls->base->call, field))
		return (struct wanted){ field == BF_F_COMPRESSION ? UINT8_MAX : UINT32_MAX,
					bf_get(&calls->base->call, field) };
	return wanted;
}

void bfj_check_told(struct calls *calls, const struct call *call)
{
	if (ARGUMENT(calls, UNKNOWN) || ARGUMENT(calls, VIA) == BF_VIA_DEVX)
		return;
	for (const enum bf_field *field = bf_told_fields[call->result->op]; *field; field++) {
		uint64_t told = bf_get(call->result, *field);
		struct wanted wanted;

		if (!bf_has(call->result, *field))
			continue;
		wanted = wanted_of(calls, call->target, *field);
		if ((told ^ wanted.value) & wanted.bits)
			bfj_report(
				calls->checks,
				WRONG_FIELD(CHECK_TOLD, *field, wanted.value, "as_given", "other"),
				"the kernel got %#" PRIx64 " for %s, where the bits %#" PRIx64
				" should be %#" PRIx64,
				told, bf_fields[*field].name, wanted.bits, wanted.value);
	}
}
