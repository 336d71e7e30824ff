/* On a real device a mutation is sent only if it is listed here as one that cannot do harm. */
#include "harness/planner/mutations.h"

#include "harness/planner/context.h"
#include "harness/planner/preconditions.h"

#define UNUSED_NUMBER 0xffffff /* the last that a card would give to an object */
#define SERVICE_RC 0
#define SERVICE_UC 1
#define FIRST_UNUSED_SERVICE 0x80

static const char needs_exclusive[] = "a mutated command needs --exclusive";

/* The others read an address from the WQE, or belong to the kernel: QP0, QP1, raw and sniffer. */
static bool is_harmless_service(uint8_t type)
{
	return type == SERVICE_RC || type == SERVICE_UC || type >= FIRST_UNUSED_SERVICE;
}

/* A value is cut to the width of its field, so it is judged as the device will see it. */
static const char *command_danger(const struct bf_planner *p, const struct bf_record *call)
{
	uint32_t value = GET(call, COMMAND_VALUE);

	switch (GET(call, COMMAND_FIELD)) {
	case BF_COMMAND_NONE:
	case BF_COMMAND_MTU:
	case BF_COMMAND_LOG_MSG_MAX:
	case BF_COMMAND_LOG_SIZE:
	case BF_COMMAND_LOG_RQ_SIZE:
	case BF_COMMAND_LOG_RQ_STRIDE:
	case BF_COMMAND_CQE_SIZE:
	case BF_COMMAND_DOORBELL_OFFSET:
		return NULL;
	case BF_COMMAND_PD:
	case BF_COMMAND_CQN:
	case BF_COMMAND_EQN:
	case BF_COMMAND_UAR_PAGE:
	case BF_COMMAND_UMEM_ID:
		return value == UNUSED_NUMBER
			       ? NULL
			       : BF_ONLY_VIRTUAL("the number may be that of another user's object");
	case BF_COMMAND_SERVICE_TYPE:
		return is_harmless_service(value)
			       ? NULL
			       : BF_ONLY_VIRTUAL("such a QP could reach other users' traffic");
	case BF_COMMAND_PORT:
		return bf_link_is_other_port(p->link, (uint8_t)value)
			       ? BF_ONLY_VIRTUAL("traffic would leave by another port")
			       : NULL;
	case BF_COMMAND_LENGTH:
		/* mlx5_ib checks only that there is a header, and sets bits far beyond it. */
		return BF_ONLY_VIRTUAL("the kernel writes past the end of a short DevX command");
	default:
		return BF_ONLY_VIRTUAL(
			"another DevX command may be longer, or change the whole device");
	}
}

const char *plan_mutated_creation_obstacle(struct bf_planner *p, const struct bf_record *call)
{
	if (GET(call, COMMAND_FIELD) && !FEATURE(p, EXCLUSIVE))
		return needs_exclusive;
	return plan_bar_or_mark_danger(p, command_danger(p, call));
}

/* Whether the field leaves a QP's rings, and what it is made from, as they are. */
static bool is_of_path(enum bf_command_field field)
{
	return field == BF_COMMAND_PORT || field == BF_COMMAND_MTU ||
	       field == BF_COMMAND_LOG_MSG_MAX;
}

/* A ring that the firmware should have refused may be larger than its memory, and is never used. */
const char *plan_mutated_modify_obstacle(struct bf_planner *p, const struct object *qp,
					 const struct bf_record *call)
{
	enum bf_command_field field = GET(call, COMMAND_FIELD);
	const char *obstacle = plan_mutated_creation_obstacle(p, call);

	if (obstacle)
		return obstacle;
	if (qp->mutated || qp->qp.cq->mutated || qp->qp.recv_cq->mutated ||
	    (field && !is_of_path(field)))
		return plan_bar_or_mark_danger(
			p, BF_ONLY_VIRTUAL(
				   "a queue from a mutated command could reach beyond its memory"));
	return NULL;
}

const char *plan_mutated_wqe_obstacle(struct bf_planner *p, const struct bf_record *request)
{
	if (GET(request, WQE_FIELD) && !FEATURE(p, EXCLUSIVE))
		return "a mutated WQE needs --exclusive";
	return plan_bar_or_mark_danger(p, bf_wqe_danger(request));
}
