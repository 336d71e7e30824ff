/* Tables of builders: by kind of request, by QP type and by feature. */
#include "harness/planner/builders.h"

#include "harness/planner/context.h"

#define SEND_OPS (IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM)
#define WRITE_OPS (IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM)
#define ATOMIC_OPS (IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP | IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD)
#define INVALIDATE_OPS (IBV_QP_EX_WITH_SEND_WITH_INV | IBV_QP_EX_WITH_LOCAL_INV)
#define IMMEDIATE_OPS (IBV_QP_EX_WITH_SEND_WITH_IMM | IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM)
#define UC_OPS (SEND_OPS | WRITE_OPS | INVALIDATE_OPS | IBV_QP_EX_WITH_BIND_MW)
#define RELIABLE_OPS (UC_OPS | IBV_QP_EX_WITH_RDMA_READ | ATOMIC_OPS)

static const uint64_t builder_of_request[BF_OP_COUNT] = {
	[BF_OP_POST_BIND] = IBV_QP_EX_WITH_BIND_MW,
	[BF_OP_POST_MEMCPY] = DV_OP(MEMCPY),
};

static const uint64_t ops_of_type[BF_QP_TYPE_COUNT] = {
	[BF_QP_RC] = RELIABLE_OPS | MKEY_OPS | DV_OP(MEMCPY) | DV_OP(RAW_WQE),
	[BF_QP_UC] = UC_OPS | DV_OP(RAW_WQE),
	[BF_QP_UD] = SEND_OPS,
	[BF_QP_SRD] = SEND_OPS | WRITE_OPS | IBV_QP_EX_WITH_RDMA_READ,
	[BF_QP_XRC] = RELIABLE_OPS,
	[BF_QP_DC] = RELIABLE_OPS | DV_OP(MEMCPY),
};

static const struct {
	uint64_t features; /* any of them */
	uint64_t ops;
} ops_of_feature[] = {
	{ BF_BIT(BF_HAS_WR_API), UINT64_MAX },
	{ BF_BIT(BF_HAS_READ), IBV_QP_EX_WITH_RDMA_READ },
	{ BF_BIT(BF_HAS_WRITE), WRITE_OPS },
	{ BF_BIT(BF_HAS_IMMEDIATE), IMMEDIATE_OPS },
	{ BF_BIT(BF_HAS_ATOMIC), ATOMIC_OPS },
	{ BF_BIT(BF_HAS_INVALIDATE), INVALIDATE_OPS },
	{ BF_BIT(BF_HAS_MW1) | BF_BIT(BF_HAS_MW2), IBV_QP_EX_WITH_BIND_MW },
	{ BF_BIT(BF_HAS_MKEY), MKEY_OPS },
	{ BF_BIT(BF_HAS_MEMCPY), DV_OP(MEMCPY) },
	{ BF_BIT(BF_HAS_RAW_WQE), DV_OP(RAW_WQE) },
};

uint64_t plan_ops_of_type(enum bf_qp_type type)
{
	return ops_of_type[type];
}

uint64_t plan_builder_needed(const struct bf_record *request)
{
	if (request->op == BF_OP_POST)
		return bf_request_kind(GET(request, OP))->builder;
	if (request->op != BF_OP_POST_MKEY)
		return builder_of_request[request->op];
	if (GET(request, BUILDER) == BF_BUILDER_CONFIGURE)
		return DV_OP(MKEY_CONFIGURE);
	return GET(request, LAYOUT) == BF_LAYOUT_INTERLEAVED ? DV_OP(MR_INTERLEAVED)
							     : DV_OP(MR_LIST);
}

uint64_t plan_default_ops(struct bf_planner *p, const struct binding *uses, enum bf_qp_type type)
{
	uint64_t ops = uses->named_ops;

	if (ops || type == BF_QP_DC || (type == BF_QP_SRD && (uses->auto_ops & ~SEND_OPS)))
		ops |= uses->auto_ops;
	/* One request that the QP cannot carry is skipped. It must not make the creation fail. */
	for (size_t i = 0; ops && i < BF_COUNT(ops_of_feature); i++)
		if (!(p->link->device.features & ops_of_feature[i].features))
			ops &= ~ops_of_feature[i].ops;
	return ops & ops_of_type[type];
}
