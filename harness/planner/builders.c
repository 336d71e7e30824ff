#include "harness/planner/builders.h"

#include "harness/planner/context.h"

#define SEND_OPS (IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM)
#define WRITE_OPS (IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM)
#define ATOMIC_OPS (IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP | IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD)
#define INVALIDATE_OPS (IBV_QP_EX_WITH_SEND_WITH_INV | IBV_QP_EX_WITH_LOCAL_INV)
#define UC_OPS (SEND_OPS | WRITE_OPS | INVALIDATE_OPS | IBV_QP_EX_WITH_BIND_MW)
#define RELIABLE_OPS (UC_OPS | IBV_QP_EX_WITH_RDMA_READ | ATOMIC_OPS)

const uint64_t plan_ops_of_type[BF_QP_TYPE_COUNT] = {
	[BF_QP_RC] = RELIABLE_OPS | BF_OPS_FLUSH | BF_OPS_ATOMIC_WRITE | MKEY_OPS | DV_OP(MEMCPY) |
		     DV_OP(RAW_WQE),
	[BF_QP_UC] = UC_OPS | DV_OP(RAW_WQE),
	[BF_QP_UD] = SEND_OPS | DV_OP(RAW_WQE),
	[BF_QP_SRD] = SEND_OPS | WRITE_OPS | IBV_QP_EX_WITH_RDMA_READ,
	[BF_QP_XRC] = RELIABLE_OPS,
	[BF_QP_DC] = RELIABLE_OPS | DV_OP(MEMCPY),
};

uint64_t plan_builder_needed(const struct bf_record *request)
{
	if (request->op == BF_OP_POST)
		return bf_request_kind(GET(request, OP))->builder;
	if (request->op == BF_OP_POST_BIND)
		return IBV_QP_EX_WITH_BIND_MW;
	if (request->op == BF_OP_POST_FLUSH)
		return BF_OPS_FLUSH;
	if (request->op == BF_OP_POST_ATOMIC_WRITE)
		return BF_OPS_ATOMIC_WRITE;
	if (request->op != BF_OP_POST_MKEY)
		return request->op == BF_OP_POST_MEMCPY ? DV_OP(MEMCPY) : 0;
	if (GET(request, BUILDER) == BF_BUILDER_CONFIGURE)
		return DV_OP(MKEY_CONFIGURE);
	return GET(request, LAYOUT) == BF_LAYOUT_INTERLEAVED ? DV_OP(MR_INTERLEAVED)
							     : DV_OP(MR_LIST);
}

uint64_t plan_default_ops(struct bf_planner *p, const struct binding *uses, enum bf_qp_type type)
{
	/* One builder serves both types of window. */
	uint64_t features = p->link->device.features | (FEATURE(p, MW1) ? BF_BIT(BF_HAS_MW2) : 0);
	uint64_t ops = uses->named_ops;

	if (ops || type == BF_QP_DC || (type == BF_QP_SRD && (uses->auto_ops & ~SEND_OPS)))
		ops |= uses->auto_ops;
	/* One request that the QP cannot carry is skipped. It must not make the creation fail. */
	for (const struct bf_request_kind *kind = bf_request_kinds; ops && kind->word; kind++)
		if (kind->needs & ~features)
			ops &= ~kind->builder;
	return FEATURE(p, WR_API) ? ops & plan_ops_of_type[type] : 0;
}
