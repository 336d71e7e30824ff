#include "harness/planner/unknown.h"

#include "harness/planner/context.h"
#include "harness/planner/preconditions.h"

#define MEMBER(name) BF_BIT(BF_UNKNOWN_##name)
#define EXTENDED (MEMBER(COMP_MASK) | MEMBER(FLAGS) | MEMBER(OPS))
#define DIRECT (MEMBER(DV_MASK) | MEMBER(DV_FLAGS))
#define END_OF_QP_FLAGS 16 /* in struct efadv_qp_init_attr, with its `sl` */
#define END_OF_WR_FLAGS 24

static uint64_t members_of_qp(const struct bf_planner *p, const struct bf_record *call)
{
	uint64_t members = EXTENDED | MEMBER(TYPE);

	if (FEATURE(p, MLX5))
		return members | DIRECT | MEMBER(DV_OPS) | MEMBER(DV_TYPE);
	if (GET(call, TYPE) != BF_QP_SRD)
		return members | (FEATURE(p, CONGESTION) ? MEMBER(DV_MASK) : 0);
	/* An older header lacks the two kinds of flags, and with them these features. */
	return members | MEMBER(DV_MASK) | MEMBER(DV_TYPE) | MEMBER(RESERVED) | MEMBER(TAIL) |
	       (FEATURE(p, UNSOLICITED) ? MEMBER(DV_FLAGS) : 0) |
	       (FEATURE(p, HINTS) ? MEMBER(DV_OPS) : 0);
}

static uint64_t members_of(const struct bf_planner *p, const struct bf_record *call)
{
	if (GET(call, VIA) == BF_VIA_DEVX)
		return 0;
	if (call->op == BF_OP_CREATE_QP)
		return members_of_qp(p, call);
	if (call->op == BF_OP_CREATE_CQ && FEATURE(p, EFA))
		return EXTENDED | MEMBER(DV_MASK) | MEMBER(DV_OPS) | MEMBER(TAIL) |
		       (FEATURE(p, HINTS) ? MEMBER(DV_FLAGS) : 0);
	if (call->op == BF_OP_CREATE_CQ)
		return EXTENDED | DIRECT;
	return MEMBER(COMP_MASK) | (call->op == BF_OP_CREATE_SRQ ? MEMBER(TYPE) : 0);
}

static bool is_cut_off(const struct bf_record *call)
{
	uint64_t length = GET(call, INLEN);

	return (GET(call, UNKNOWN) && GET(call, UNKNOWN) != BF_UNKNOWN_TAIL) ||
	       HAS(call, DMABUF_LEN) ||
	       (length < END_OF_QP_FLAGS && (GET(call, QP_FLAGS) || GET(call, SL))) ||
	       (length < END_OF_WR_FLAGS && (GET(call, QP_FLAGS) & BF_QP_HINTS));
}

const char *plan_unknown_obstacle(const struct bf_planner *p, const struct bf_record *call)
{
	uint64_t unknown = GET(call, UNKNOWN);

	if (unknown && !(members_of(p, call) & BF_BIT(unknown % 64)))
		return "the call has no such member";
	if (!HAS(call, INLEN))
		return NULL;
	if (!FEATURE(p, EFA) || GET(call, INLEN) > BF_MOST_INLEN)
		return WRONG_ARGUMENTS;
	return is_cut_off(call) ? "an option may lie beyond `inlen`" : NULL;
}

enum bf_via plan_unknown_via(const struct bf_record *call)
{
	uint64_t member = BF_BIT(GET(call, UNKNOWN) % 64);
	uint64_t plain = MEMBER(NONE) | MEMBER(TYPE);

	if (GET(call, TYPE) == BF_QP_SRD)
		plain |= MEMBER(DV_TYPE);
	if (HAS(call, INLEN) || !(member & (plain | EXTENDED)))
		return BF_VIA_DV;
	return (member & plain) && !GET(call, LEFTOVERS) ? BF_VIA_PLAIN : BF_VIA_EX;
}
