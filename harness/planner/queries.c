#include "harness/planner/queries.h"

#include <infiniband/efadv.h>

#include "config.h"
#include "harness/planner/context.h"
#include "harness/planner/forks.h"
#include "harness/trace/answers.h"
#include "src/program/devx.h"

#define LACKED "this rdma-core lacks the call"
#define MOST_QP_TYPE 30 /* beyond it ibv_is_qpt_supported shifts out of its int */

static const struct query {
	bool is_lacked;
	uint16_t room; /* of a call that always takes one */
} queries[BF_OP_COUNT] = {
	[BF_OP_QUERY_EFA_DEVICE].room = sizeof(struct efadv_device_attr),
	[BF_OP_QUERY_AH].room = sizeof(struct efadv_ah_attr),
#ifndef HAVE_QUERY_PORT_SPEED
	[BF_OP_QUERY_PORT_SPEED].is_lacked = true,
#endif
#ifdef HAVE_EFA_QUERY_MR
	[BF_OP_QUERY_EFA_MR].room = sizeof(struct efadv_mr_attr),
#else
	[BF_OP_QUERY_EFA_MR].is_lacked = true,
#endif
#ifdef HAVE_EFA_QUERY_QUEUES
	[BF_OP_QUERY_EFA_QP].room = sizeof(struct efadv_wq_attr),
	[BF_OP_QUERY_EFA_CQ].room = sizeof(struct efadv_cq_attr),
#else
	[BF_OP_QUERY_EFA_QP].is_lacked = true,
	[BF_OP_QUERY_EFA_CQ].is_lacked = true,
#endif
#ifdef HAVE_EFA_MAX_DEPTH
	[BF_OP_GET_MAX_SQ_DEPTH].room = sizeof(struct efadv_sq_depth_attr),
	[BF_OP_GET_MAX_RQ_DEPTH].room = sizeof(struct efadv_rq_depth_attr),
#else
	[BF_OP_GET_MAX_SQ_DEPTH].is_lacked = true,
	[BF_OP_GET_MAX_RQ_DEPTH].is_lacked = true,
#endif
};

static bool is_lacked(const struct bf_record *call, BF_UNUSED const struct object *target)
{
#ifndef HAVE_MLX5_OBJ_DEVX
	if (target && target->kind == BF_KIND_DEVX)
		return true;
#endif
#ifndef HAVE_WR_OPCODE_STR
	if (GET(call, FUNCTION) == BF_WR_OPCODE_STR)
		return true;
#endif
	return queries[call->op].is_lacked;
}

static const char *obstacle(struct bf_planner *p, const struct bf_record *call)
{
	const struct object *target = OBJECT(p, call, TARGET);
	bool is_gid = call->op == BF_OP_QUERY_GID_EX || call->op == BF_OP_QUERY_GID_TABLE;
	uint64_t room = HAS(call, ROOM) ? GET(call, ROOM) : sizeof(struct ibv_gid_entry);

	if (GET(call, EARLY))
		return plan_early_init_obstacle(p);
	if (room > BF_MOST_ROOM || room * GET(call, ENTRIES) > BF_ANSWER_BYTES)
		return "the query has less room than that";
	if (is_gid && (room < sizeof(struct ibv_gid_entry) || room % sizeof(uint64_t)))
		return "no header has a GID entry of that size";
	if (GET(call, FUNCTION) == BF_IS_QPT_SUPPORTED && GET(call, INDEX) > MOST_QP_TYPE)
		return "no mask has that QP type";
	if (target && ((target->kind == BF_KIND_QP && target->qp.devx) ||
		       (target->kind == BF_KIND_CQ && target->cq.devx)))
		return "a DevX queue has no object of verbs";
	if (target && target->kind == BF_KIND_DEVX &&
	    bf_devx_family(target->devx.object) != BF_FAMILY_OBJ)
		return "only an object of a DevX command has that description";
	if (target && target->kind == BF_KIND_MR && target->region.unusable)
		return "the MR can only be deregistered";
	if (HAS(call, PD) && !plan_same_device(p, OBJECT(p, call, PD)->side, target->side))
		return "the objects belong to different devices";
	return NULL;
}

int plan_query(struct bf_planner *p, struct bf_record *call)
{
	struct object *target = OBJECT(p, call, TARGET);
	int result;

	if (is_lacked(call, target))
		return plan_skip(p, LACKED);
	if (plan_skip(p, obstacle(p, call)))
		return SKIPPED;
	if (HAS(call, OF_RATE))
		SET(call, INPUT, GET(call, OF_RATE));
	if (queries[call->op].room)
		SET_DEFAULT(call, ROOM, queries[call->op].room);
	if (bf_parameter_find(call->op, BF_F_PORT_NUM))
		SET_DEFAULT(call, PORT_NUM, LIMIT(p, PORT));
	result = plan_call(p, call);
	if (!result && call->op == BF_OP_INIT_OBJ && target->kind == BF_KIND_CQ)
		target->cq.is_direct = true;
	return result;
}
