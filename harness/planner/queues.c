/* What QPs are made from: CQs and SRQs. */
#include "harness/planner/context.h"
#include "harness/planner/preconditions.h"
#include "harness/planner/resources.h"
#include "harness/planner/unknown.h"

#define DEFAULT_READERS                                                                            \
	(IBV_WC_EX_WITH_BYTE_LEN | IBV_WC_EX_WITH_IMM | IBV_WC_EX_WITH_QP_NUM |                    \
	 IBV_WC_EX_WITH_SRC_QP)
#define CQE_BYTES 64
#define SGE_BYTES 16
#define DEFAULT_LIST_OPERATIONS 16
#define LIST_COMPLETIONS 192 /* that the operations and tags of a list are given room for */

static bool has_mlx5_option(const struct bf_record *call)
{
	return HAS(call, CQE_SIZE) || HAS(call, COMPRESSION) || (GET(call, CQ_FLAGS) & BF_CQ_PAD);
}

static enum bf_via plainest_cq_call(const struct bf_record *call)
{
	if (GET(call, COMMAND_FIELD))
		return BF_VIA_DEVX;
	if (has_mlx5_option(call) || HAS(call, DMABUF_LEN) || plan_unknown_via(call) == BF_VIA_DV ||
	    GET(call, READERS) >> BF_READERS_DV_SHIFT)
		return BF_VIA_DV;
	if (HAS(call, READERS) || GET(call, CQ_FLAGS) || HAS(call, PD) || GET(call, UNKNOWN) ||
	    GET(call, LEFTOVERS))
		return BF_VIA_EX;
	return BF_VIA_PLAIN;
}

static const char *cq_obstacle(struct bf_planner *p, const struct bf_record *call)
{
	enum bf_via via = GET(call, VIA);

	if (!plan_via_covers(via, plainest_cq_call(call)))
		return WRONG_ARGUMENTS;
	/* A header that has the hints has this too. */
	if (HAS(call, DMABUF_LEN) && !(FEATURE(p, HINTS) && FEATURE(p, DMABUF)))
		return "the device or its library cannot put a CQ into a dma-buf";
	if (GET(call, DMABUF_OFFSET) % sizeof(uint64_t))
		return "the library reads a ring's words through the pointer that it is given";
	if (via == BF_VIA_DEVX && HAS(call, COMPRESSION))
		return WRONG_ARGUMENTS;
	if (via == BF_VIA_DEVX)
		return plan_devx_cq_obstacle(p, call);
	if (via != BF_VIA_PLAIN && !FEATURE(p, CQ_EX))
		return "the device lacks extended CQs";
	if (via == BF_VIA_DV && !FEATURE(p, MLX5) && !FEATURE(p, EFA))
		return "the provider has no direct verbs";
	if (has_mlx5_option(call) && !FEATURE(p, MLX5))
		return "only mlx5 has this CQ option";
	if (GET(call, READERS) >> BF_READERS_DV_SHIFT && !FEATURE(p, EFA))
		return "only EFA has this reader";
	if ((GET(call, READERS) & BF_READER_UNSOLICITED) && !FEATURE(p, UNSOLICITED))
		return "the device or its library lacks unsolicited writes";
	return NULL;
}

/* A size above the limit is refused before anything is pinned. */
static uint64_t cq_bytes(const struct bf_planner *p, uint64_t entries)
{
	return entries > LIMIT(p, MAX_CQE) ? 0 : entries * CQE_BYTES;
}

/*
 * libmlx5 fills a ring before it asks the kernel. It rounds the entries up to the next power of two
 * and keeps their bytes in an int, so a ring that does not fit one costs nothing.
 */
static int check_cq_size(struct bf_planner *p, uint64_t entries, bool is_wide)
{
	uint64_t bytes = entries * CQE_BYTES << is_wide;

	if (!FEATURE(p, MLX5))
		return plan_check_ring_size(p, cq_bytes(p, entries));
	return plan_check_ring_size(p, bytes > INT32_MAX / 2 ? 0 : bytes);
}

int plan_create_cq(struct bf_planner *p, struct bf_record *call)
{
	uint64_t bytes = cq_bytes(p, GET(call, CQE));
	bool is_wide = GET(call, CQE_SIZE) > CQE_BYTES;
	struct cq *cq;
	int result;

	if (GET(call, VIA) == BF_VIA_AUTO)
		SET(call, VIA, plainest_cq_call(call));
	if (plan_skip(p, plan_unknown_obstacle(p, call) ?: cq_obstacle(p, call)))
		return SKIPPED;
	if (GET(call, VIA) == BF_VIA_EX || GET(call, VIA) == BF_VIA_DV)
		SET_DEFAULT(call, READERS, DEFAULT_READERS);
	if (plan_choose_side(p, call) || check_cq_size(p, GET(call, CQE), is_wide) ||
	    plan_check_leftovers(p, call))
		return SKIPPED;
	result = plan_create(p, call, bytes);
	if (result)
		return result;
	cq = &OBJECT(p, call, ID)->cq;
	cq->channel = OBJECT(p, call, CHANNEL);
	cq->is_wide = is_wide;
	cq->devx = GET(call, VIA) == BF_VIA_DEVX;
	cq->extended = GET(call, VIA) == BF_VIA_EX || GET(call, VIA) == BF_VIA_DV;
	cq->flags = GET(call, CQ_FLAGS);
	cq->compresses = HAS(call, COMPRESSION) && !FEATURE(p, VIRTUAL);
	return 0;
}

/* Queues come back up to twice as deep as they were asked for, and have a least depth. */
struct object *plan_own_cq(struct bf_planner *p, enum bf_side side, uint64_t completions,
			   enum bf_via via, uint64_t readers)
{
	struct bf_record call;

	plan_new_call(p, &call, BF_OP_CREATE_CQ);
	SET(&call, SIDE, side);
	SET(&call, CQE, BF_MIN(2 * completions + 63, LIMIT(p, MAX_CQE)));
	SET(&call, VIA, via);
	if (readers)
		SET(&call, READERS, DEFAULT_READERS | readers);
	return plan_implicit(p, &call, plan_create_cq(p, &call));
}

int plan_resize_cq(struct bf_planner *p, struct bf_record *call)
{
	struct object *cq = OBJECT(p, call, TARGET);
	uint64_t bytes = cq_bytes(p, GET(call, CQE));

	if (cq->cq.devx)
		return plan_skip(p, "a DevX CQ has no such call");
	if (plan_in_session(cq))
		return plan_skip(p, DEADLOCK);
	if (bytes > p->link->pin_budget / 2)
		return plan_skip_case(p, "over the budget of pinned memory");
	return check_cq_size(p, GET(call, CQE), cq->cq.is_wide) ?: plan_call_on_target(p, call);
}

int plan_verbs_call(struct bf_planner *p, struct bf_record *call)
{
	const struct object *target = OBJECT(p, call, TARGET);

	if (target && (target->kind == BF_KIND_QP ? target->qp.devx : target->cq.devx))
		return plan_skip(p, "a DevX queue has no such call");
	return plan_skip(p, plan_unknown_obstacle(p, call)) ?: plan_simple_call(p, call);
}

/* Other threads may run before the call is made, so until then it keeps its events and its CQ. */
int plan_ack_cq_events(struct bf_planner *p, struct bf_record *call)
{
	struct object *object = OBJECT(p, call, TARGET);
	uint8_t claim = (BF_BIT(p->threads.current) >> 1) & ~object->users;
	struct cq *cq = &object->cq;
	int result;

	SET_DEFAULT(call, COUNT, cq->unacknowledged);
	if (GET(call, COUNT) > cq->unacknowledged)
		return plan_skip(p, "so many events have not been got");
	cq->unacknowledged -= GET(call, COUNT);
	object->users |= claim;
	result = plan_verbs_call(p, call);
	object->users &= ~claim;
	if (result)
		cq->unacknowledged += GET(call, COUNT);
	return result;
}

void plan_ack_the_rest(struct bf_planner *p, struct object *cq)
{
	struct bf_record call;

	if (!cq->cq.unacknowledged)
		return;
	plan_new_call(p, &call, BF_OP_ACK_CQ_EVENTS);
	SET(&call, TARGET, cq->id);
	plan_ack_cq_events(p, &call);
}

static int complete_srq(struct bf_planner *p, struct bf_record *call, uint64_t depth)
{
	struct object *cq = OBJECT(p, call, CQ);
	bool is_extended = HAS(call, XRCD) || HAS(call, MAX_TAGS) || GET(call, UNKNOWN) ||
			   GET(call, LEFTOVERS);

	if (HAS(call, MAX_TAGS) && (HAS(call, XRCD) || !FEATURE(p, TAG_MATCHING)))
		return plan_skip(p, HAS(call, XRCD) ? WRONG_ARGUMENTS
						    : "the device lacks tag matching");
	if (plan_skip(p, plan_unknown_obstacle(p, call)))
		return SKIPPED;
	if (GET(call, VIA) == BF_VIA_AUTO)
		SET(call, VIA, is_extended ? BF_VIA_EX : BF_VIA_PLAIN);
	if (!plan_via_covers(BF_VIA_EX, GET(call, VIA)) ||
	    (is_extended && GET(call, VIA) != BF_VIA_EX))
		return plan_skip(p, WRONG_ARGUMENTS);
	if (!plan_choose_pd(p, call))
		return SKIPPED;
	if (HAS(call, MAX_TAGS))
		SET_DEFAULT(call, MAX_OPS, DEFAULT_LIST_OPERATIONS);
	else
		UNSET(call, MAX_OPS);
	if (!HAS(call, XRCD) && !HAS(call, MAX_TAGS)) {
		UNSET(call, CQ);
		return 0;
	}
	if (!cq && HAS(call, MAX_TAGS))
		cq = plan_own_cq(p, GET(call, SIDE), depth + LIST_COMPLETIONS, BF_VIA_EX,
				 IBV_WC_EX_WITH_TM_INFO);
	else if (!cq)
		cq = plan_own_cq(p, GET(call, SIDE), depth, BF_VIA_PLAIN, 0);
	if (!cq)
		return SKIPPED;
	SET(call, CQ, cq->id);
	if (cq->cq.compresses)
		return plan_skip(p, COMPRESSED);
	return cq->cq.devx ? plan_skip(p, "DevX and verbs queues do not mix") : 0;
}

int plan_create_srq(struct bf_planner *p, struct bf_record *call)
{
	uint64_t depth = GET(call, MAX_WR) > LIMIT(p, MAX_SRQ_WR) ? 0 : GET(call, MAX_WR);
	uint64_t bytes =
		depth * SGE_BYTES * (1 + BF_MIN(GET(call, MAX_SGE), LIMIT(p, MAX_SRQ_SGE)));
	int result = plan_check_ring_size(p, bytes) ?: complete_srq(p, call, depth);

	if (!result)
		result = plan_check_leftovers(p, call) ?: plan_create(p, call, bytes);
	if (result)
		return result;
	OBJECT(p, call, ID)->srq = (struct srq){
		.cq = OBJECT(p, call, CQ),
		.xrcd = OBJECT(p, call, XRCD),
		.matches_tags = HAS(call, MAX_TAGS),
		.max_wr = GET(&p->calls.reply, MAX_WR),
		.max_sge = GET(&p->calls.reply, MAX_SGE),
		.number = GET(&p->calls.reply, SRQ_NUM),
	};
	return 0;
}

int plan_modify_srq(struct bf_planner *p, struct bf_record *call)
{
	int result = plan_call_on_target(p, call);

	if (!result)
		OBJECT(p, call, TARGET)->srq.max_wr = GET(&p->calls.reply, MAX_WR);
	return result;
}

bool plan_via_covers(enum bf_via via, enum bf_via other)
{
	static const unsigned reach[] = {
		[BF_VIA_PLAIN] = 1, [BF_VIA_EX] = 2, [BF_VIA_DV] = 3, [BF_VIA_DEVX] = 4
	};

	return via == other ||
	       (via < BF_COUNT(reach) && other < BF_COUNT(reach) && reach[via] > reach[other]);
}
