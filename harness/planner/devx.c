#include "harness/planner/devx.h"

#include "harness/planner/context.h"
#include "harness/planner/preconditions.h"
#include "harness/planner/resources.h"
#include "harness/planner/wait.h"
#include "harness/trace/devx.h"

#define LARGEST_DMABUF (1 << 20)
#define QP_EVENTS                                                                                  \
	(BF_BIT(IBV_EVENT_QP_FATAL) | BF_BIT(IBV_EVENT_QP_REQ_ERR) |                               \
	 BF_BIT(IBV_EVENT_QP_ACCESS_ERR))

static const char wrong_object[] = "the call takes another kind of DevX object";

static bool is_of(const struct object *object, enum bf_devx_family family)
{
	if (object->kind == BF_KIND_DEVX)
		return bf_devx_family(object->devx.object) == family;
	return family == BF_FAMILY_OBJ && ((object->kind == BF_KIND_QP && object->qp.devx) ||
					   (object->kind == BF_KIND_CQ && object->cq.devx));
}

static const char *danger_of(const struct bf_record *call)
{
	bool is_command = bf_parameter_find(call->op, BF_F_DEVX_FAULT);

	if (is_command && (HAS(call, IN_LEN) || HAS(call, OUT_LEN)))
		return BF_ONLY_VIRTUAL("the kernel writes past the end of a short DevX command");
	if (GET(call, DEVX_FAULT))
		return BF_ONLY_VIRTUAL("another DevX command may change the whole device");
	if (bf_devx_family(GET(call, DEVX_OBJECT)) == BF_FAMILY_PACING)
		return BF_ONLY_VIRTUAL("all users of the device share its table of rates");
	if (call->op == BF_OP_SET_LAG_PORT && GET(call, LAG_PORT) - 1 > 1)
		return BF_ONLY_VIRTUAL("traffic would leave by another port");
	return NULL;
}

static int only_virtual(struct bf_planner *p, const char *danger)
{
	return plan_skip(p, plan_bar_or_mark_danger(p, danger));
}

/* A handle means something only in its own context. */
static int check_partner(struct bf_planner *p, const struct object *object, enum bf_side side,
			 enum bf_devx_family family)
{
	if (!is_of(object, family))
		return plan_skip(p, wrong_object);
	if (!plan_same_device(p, object->side, side))
		return plan_skip(p, "the objects belong to different devices");
	return 0;
}

static int create(struct bf_planner *p, struct bf_record *call, uint64_t pinned)
{
	int result = plan_create(p, call, pinned);

	if (!result)
		OBJECT(p, call, ID)->devx = (struct devx){
			.object = GET(call, DEVX_OBJECT),
			.number = GET(&p->calls.reply, DEVX_NUMBER),
		};
	return result;
}

static uint64_t choose_memory(struct bf_planner *p, struct bf_record *call)
{
	uint64_t page = plan_page_size(p), offset = GET(call, OFFSET) % page,
		 length = GET(call, LEN);
	uint64_t start;

	SET(call, OFFSET, offset);
	if (GET(call, UMEM_SOURCE) != BF_UMEM_DMABUF)
		return plan_new_buffer(p, GET(call, SIDE), length, offset, page);
	if (!FEATURE(p, DMABUF) || length > LARGEST_DMABUF) {
		plan_skip(p,
			  "the device takes no dma-buf, or the executor builds none of this size");
		return 0;
	}
	SET(call, FILE_LEN, ((offset + length) / page + 1) * page);
	start = plan_map(p, GET(call, SIDE), GET(call, FILE_LEN));
	return start ? start + offset : 0;
}

int plan_reg_umem(struct bf_planner *p, struct bf_record *call)
{
	uint64_t memory = choose_memory(p, call);
	int result;

	if (!memory)
		return SKIPPED;
	SET(call, ADDRESS, memory);
	result = create(p, call, GET(call, LEN));
	if (!result && memory % plan_page_size(p) == 0 &&
	    (GET(call, ACCESS) & IBV_ACCESS_LOCAL_WRITE))
		OBJECT(p, call, ID)->devx.ring_bytes = GET(call, LEN);
	return result;
}

static int provide_for_cq(struct bf_planner *p, struct bf_record *cq, enum bf_field field)
{
	bool is_umem = field == BF_F_UMEM;
	struct bf_record call;

	if (!bf_has(cq, field)) {
		plan_new_call(p, &call, is_umem ? BF_OP_REG_UMEM : BF_OP_CREATE_DEVX);
		SET(&call, SIDE, GET(cq, SIDE));
		if (is_umem)
			SET(&call, LEN, bf_devx_cq_bytes(GET(cq, CQE)));
		else
			SET(&call, DEVX_OBJECT, BF_DEVX_UAR);
		if (!plan_implicit(p, &call,
				   is_umem ? plan_reg_umem(p, &call) : create(p, &call, 0)))
			return SKIPPED;
		bf_set(cq, field, GET(&call, ID));
	}
	return check_partner(p, plan_object(&p->objects, bf_get(cq, field)), GET(cq, SIDE),
			     is_umem ? BF_FAMILY_UMEM : BF_FAMILY_UAR);
}

static int complete_cq(struct bf_planner *p, struct bf_record *call)
{
	uint64_t bytes = bf_devx_cq_bytes(GET(call, CQE));

	if ((!HAS(call, UMEM) && plan_check_ring_size(p, bytes)) ||
	    provide_for_cq(p, call, BF_F_UMEM) || provide_for_cq(p, call, BF_F_UAR))
		return SKIPPED;
	if (OBJECT(p, call, UMEM)->devx.ring_bytes >= bytes)
		return 0;
	return only_virtual(p, BF_ONLY_VIRTUAL("the ring could reach beyond its memory"));
}

int plan_create_devx(struct bf_planner *p, struct bf_record *call)
{
	if (only_virtual(p, danger_of(call)))
		return SKIPPED;
	if (GET(call, DEVX_OBJECT) == BF_DEVX_CQ)
		return complete_cq(p, call) ?: create(p, call, 0);
	UNSET(call, UMEM);
	UNSET(call, UAR);
	return create(p, call, 0);
}

int plan_map_devx(struct bf_planner *p, struct bf_record *call)
{
	const struct object *page = OBJECT(p, call, TARGET);

	if (!is_of(page, BF_FAMILY_UAR) &&
	    (call->op != BF_OP_MAP_DEVX || !is_of(page, BF_FAMILY_VAR)))
		return plan_skip(p, wrong_object);
	return plan_call(p, call);
}

int plan_reimport_devx(struct bf_planner *p, struct bf_record *call)
{
	const struct object *object = OBJECT(p, call, TARGET);

	if (!is_of(object, BF_FAMILY_UMEM) && !is_of(object, BF_FAMILY_VAR) &&
	    !is_of(object, BF_FAMILY_OBJ))
		return plan_skip(p, wrong_object);
	return plan_call(p, call);
}

int plan_free_qpn(struct bf_planner *p, struct bf_record *call)
{
	const struct object *object;

	if (p->link->shared)
		return plan_skip(p, "the number may be another thread's");
	TAILQ_FOREACH(object, LIVING(p, BF_KIND_DEVX), living)
		if (is_of(object, BF_FAMILY_RESERVED_QPN) &&
		    object->devx.number == GET(call, DEVX_NUMBER))
			return plan_skip(p, "the number is reserved, so `destroy` frees it");
	return plan_call(p, call);
}

/* For a call that takes no object, or those of verbs alone. */
int plan_devx_call(struct bf_planner *p, struct bf_record *call)
{
	const struct object *target = OBJECT(p, call, TARGET), *qp = OBJECT(p, call, DEVX_QUEUE);

	if ((target && is_of(target, BF_FAMILY_OBJ)) || (qp && is_of(qp, BF_FAMILY_OBJ)))
		return plan_skip(p, "the call takes a QP of verbs");
	if (target && qp && !plan_same_device(p, target->side, qp->side))
		return plan_skip(p, "the objects belong to different devices");
	if (qp && !qp->qp.numbered)
		return plan_skip(p, "the QP has no number yet");
	return only_virtual(p, danger_of(call)) ?: plan_call(p, call);
}

static enum bf_devx_context context_of(const struct object *object)
{
	if (object->kind == BF_KIND_QP)
		return bf_is_target(object->qp.type) ? BF_CONTEXT_NONE : BF_CONTEXT_QP;
	if (object->kind == BF_KIND_SRQ && object->srq.matches_tags)
		return BF_CONTEXT_NONE;
	if (object->kind == BF_KIND_SRQ)
		return object->srq.xrcd ? BF_CONTEXT_XRC_SRQ : BF_CONTEXT_RMP;
	if (object->kind == BF_KIND_CQ || object->devx.object == BF_DEVX_CQ)
		return BF_CONTEXT_CQ;
	return object->devx.object == BF_DEVX_FLOW_COUNTER ? BF_CONTEXT_FLOW_COUNTER
							   : BF_CONTEXT_NONE;
}

static int check_async(struct bf_planner *p, const struct bf_record *call)
{
	const struct object *target = OBJECT(p, call, TARGET);

	if (!is_of(target, BF_FAMILY_OBJ))
		return plan_skip(p, "only an object from a DevX command has asynchronous queries");
	return check_partner(p, OBJECT(p, call, CMD_COMP), target->side, BF_FAMILY_CMD_COMP);
}

/* The kernel does not read the command, and learns the new state only from a query. */
static int move_qp(struct bf_planner *p, const struct object *qp, enum ibv_qp_state state)
{
	bool is_next = state == IBV_QPS_ERR ? qp->qp.state != IBV_QPS_RESET
					    : (state == IBV_QPS_INIT || state == IBV_QPS_RTS) &&
						      state == qp->qp.state + 1;
	struct bf_record call;
	int result;

	if (qp->qp.type != BF_QP_RC || (qp->qp.ops >> BF_OPS_DV_SHIFT) || !is_next)
		return plan_skip(p, "DevX cannot take this step in the library's place");
	if (p->run.injecting)
		return plan_skip(p, "the query that tells the kernel of the step may fail");
	if (only_virtual(p, BF_ONLY_VIRTUAL("the kernel would not know the QP's port")))
		return SKIPPED;
	plan_new_call(p, &call, BF_OP_MODIFY_QP);
	SET(&call, TARGET, qp->id);
	SET(&call, STATE, state);
	SET(&call, VIA, BF_VIA_DEVX);
	result = plan_modify_qp(p, &call);
	if (result)
		return result;
	plan_new_call(p, &call, BF_OP_QUERY_QP);
	SET(&call, TARGET, qp->id);
	return plan_query_qp(p, &call);
}

int plan_devx_command(struct bf_planner *p, struct bf_record *call)
{
	struct object *target = OBJECT(p, call, TARGET);
	int result;

	if (HAS(call, STATE) && target->kind == BF_KIND_QP)
		return move_qp(p, target, GET(call, STATE));
	SET(call, DEVX_CONTEXT, context_of(target));
	if (!bf_devx_command(call).count)
		return plan_skip(p, "the language has no such command for this object");
	if (only_virtual(p, danger_of(call)) || (HAS(call, CMD_COMP) && check_async(p, call)))
		return SKIPPED;
	if (target->mutated &&
	    only_virtual(p, BF_ONLY_VIRTUAL("the queue comes from a mutated command")))
		return SKIPPED;
	if (target->kind == BF_KIND_SRQ && GET(call, LIMIT) > target->srq.max_wr)
		return plan_skip(p, "only the kernel checks a limit against the SRQ's depth");
	result = plan_call(p, call);
	/* Only mlx5dv_init_obj tells a CQ's number. */
	if (result != SKIPPED && target->kind == BF_KIND_CQ && !target->cq.devx)
		target->cq.is_direct = true;
	if (!result && HAS(call, CMD_COMP))
		OBJECT(p, call, CMD_COMP)->devx.answers++;
	return result;
}

int plan_subscribe_devx(struct bf_planner *p, struct bf_record *call)
{
	const struct object *channel = OBJECT(p, call, TARGET),
			    *queue = OBJECT(p, call, DEVX_QUEUE);
	uint64_t fitting = BF_BIT(IBV_EVENT_PORT_ACTIVE), events;

	if (!is_of(channel, BF_FAMILY_EVENT_CHANNEL))
		return plan_skip(p, wrong_object);
	if (queue && check_partner(p, queue, channel->side, BF_FAMILY_OBJ))
		return SKIPPED;
	if (queue)
		fitting = queue->kind == BF_KIND_QP ? QP_EVENTS : BF_BIT(IBV_EVENT_CQ_ERR);
	events = HAS(call, DEVX_EVENTS) ? (uint32_t)GET(call, DEVX_EVENTS) : fitting;
	if (GET(call, BY_EVENTFD))
		events = events & -events ?: BF_BIT(BF_DEVX_INVALID_EVENT);
	SET(call, DEVX_EVENTS, events);
	if (queue && queue->kind == BF_KIND_QP)
		fitting |= BF_BIT(IBV_EVENT_COMM_EST);
	/* The kernel finds subscribers by an event's number, which a QP and a CQ may both have. */
	if ((events & ~fitting & ~BF_BIT(BF_DEVX_INVALID_EVENT)) &&
	    only_virtual(p, BF_ONLY_VIRTUAL("the events may be those of another user's queue")))
		return SKIPPED;
	return plan_call(p, call);
}

int plan_read_devx(struct bf_planner *p, struct bf_record *call)
{
	struct object *channel = OBJECT(p, call, TARGET);
	int result;

	if (is_of(channel, BF_FAMILY_EVENT_CHANNEL))
		plan_await(p, GOAL_EVENTS);
	else if (!is_of(channel, BF_FAMILY_CMD_COMP))
		return plan_skip(p, wrong_object);
	SET(call, COUNT, channel->devx.answers);
	result = plan_call(p, call);
	if (!result && channel->devx.answers)
		channel->devx.answers--;
	return result;
}
