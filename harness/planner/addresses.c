/* Address handles and multicast groups. On a real device an address leads only to the run's own. */
#include "harness/planner/context.h"
#include "harness/planner/preconditions.h"
#include "harness/planner/resources.h"
#include "harness/trace/address.h"

/* Another GID may belong to another network, and a group may have members that are strangers. */
int plan_check_address(struct bf_planner *p, const struct bf_record *call)
{
	if (HAS(call, SGID_INDEX) || HAS(call, ALT_SGID_INDEX))
		return plan_check_danger(p, BF_ONLY_VIRTUAL("the GID may be another network's"));
	if (GET(call, GROUP))
		return plan_check_danger(p, BF_ONLY_VIRTUAL("anyone may have joined the group"));
	return 0;
}

int plan_create_ah(struct bf_planner *p, struct bf_record *call)
{
	int result;

	if (FEATURE(p, IWARP))
		return plan_skip(p, "iWARP has no address handles");
	if (!FEATURE(p, UD))
		return plan_skip_case(p, "the device has no datagrams, and so no address handles");
	if (GET(call, GROUP) && !FEATURE(p, MULTICAST))
		return plan_skip(p, "the device lacks multicast");
	result = plan_check_port(p, call) ?: plan_check_address(p, call) ?: plan_simple_call(p, call);
	if (!result)
		OBJECT(p, call, ID)->group = GET(call, GROUP);
	return result;
}

struct object *plan_own_ah(struct bf_planner *p, struct object *pd)
{
	struct domain *domain = &pd->domain.root->domain;
	struct bf_record call;

	if (!domain->ah || !domain->ah->alive) {
		plan_new_call(p, &call, BF_OP_CREATE_AH);
		SET(&call, PD, domain->root->id);
		domain->ah = plan_implicit(p, &call, plan_create_ah(p, &call));
	}
	return domain->ah;
}

/* The call takes the place of the completion, so it gets all that says where that came from. */
static const struct request *take_completion(struct bf_planner *p, struct bf_record *call)
{
	static const enum bf_field fields[] = {
		BF_F_WC_FLAGS,	 BF_F_SLID,	     BF_F_SL,	     BF_F_DLID_PATH_BITS,
		BF_F_REMOTE_QPN, BF_F_TRAFFIC_CLASS, BF_F_HOP_LIMIT, BF_F_FLOW_LABEL,
		BF_F_SGID,	 BF_F_DGID,
	};
	const struct request *receive = plan_named_request(p, call);
	uint64_t value;

	for (size_t i = 0; i < BF_COUNT(fields); i++)
		if (plan_request_field(receive, fields[i], &value))
			bf_set(call, fields[i], value);
	SET(call, ADDRESS, receive->grh_at);
	SET(call, PORT, LIMIT(p, PORT));
	SET(call, SIDE, receive->queue->side);
	if (FEATURE(p, EFA))
		plan_skip(p, "an EFA completion has no address");
	else if (!receive->grh_at)
		plan_skip(p, "the request is no UD receive with 40 fresh bytes at its start");
	else if (!HAS(call, SLID) || !HAS(call, SL) || !HAS(call, DLID_PATH_BITS) ||
		 ((GET(call, WC_FLAGS) & IBV_WC_GRH) && !HAS(call, SGID)))
		plan_skip(p, "the receive has no completion that says where it came from");
	else
		return receive;
	return NULL;
}

int plan_init_ah_from_wc(struct bf_planner *p, struct bf_record *call)
{
	return take_completion(p, call) ? plan_call(p, call) : SKIPPED;
}

int plan_create_ah_from_wc(struct bf_planner *p, struct bf_record *call)
{
	const struct request *receive = take_completion(p, call);
	const struct bf_record *reply = &p->calls.reply;
	struct bf_record look = *call;

	if (!receive)
		return SKIPPED;
	SET_DEFAULT(call, PD, receive->queue->pd->id);
	if (!OBJECT(p, call, PD)->alive)
		return plan_skip(p, "an object has been destroyed");
	if (!plan_same_device(p, OBJECT(p, call, PD)->side, receive->queue->side))
		return plan_skip(p, "the objects belong to different devices");
	look.op = BF_OP_INIT_AH_FROM_WC;
	UNSET(&look, PD);
	if (plan_call(p, &look))
		return plan_skip(p, "the completion gives no address");
	if (!GET(reply, IS_OURS) &&
	    plan_check_danger(p, BF_ONLY_VIRTUAL("the completion's address is not the run's own")))
		return SKIPPED;
	return plan_create(p, call, 0);
}

int plan_change_membership(struct bf_planner *p, struct bf_record *call)
{
	struct qp *qp = &OBJECT(p, call, TARGET)->qp;
	unsigned group = GET(call, GROUP);
	bool attaches = call->op == BF_OP_ATTACH_MCAST;
	int result;

	SET_DEFAULT(call, MLID, BF_FIRST_MLID + group);
	if (attaches && (qp->groups & BF_BIT(group)) && qp->mlids[group] != GET(call, MLID))
		return plan_skip(p, "the executor keeps one LID for each group of a QP");
	result = plan_verbs_call(p, call);
	if (result)
		return result;
	qp->groups = attaches ? qp->groups | BF_BIT(group) : qp->groups & ~BF_BIT(group);
	qp->mlids[group] = GET(call, MLID);
	return 0;
}

void plan_leave_groups(struct bf_planner *p, struct object *qp)
{
	struct bf_record call;

	for (unsigned group = 0; group < BF_GROUPS; group++) {
		if (!(qp->qp.groups & BF_BIT(group)))
			continue;
		plan_new_call(p, &call, BF_OP_DETACH_MCAST);
		SET(&call, TARGET, qp->id);
		SET(&call, GROUP, group);
		SET(&call, MLID, qp->qp.mlids[group]);
		plan_change_membership(p, &call);
	}
}
