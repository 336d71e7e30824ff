/* The calls on address handles and multicast groups. */
#include "harness/judge/calls/rules.h"

#define FIRST_MULTICAST_LID 0xc000
#define PERMISSIVE_LID 0xffff

void bfj_rule_on_address(struct calls *calls, struct call *call)
{
	struct address address = bfj_read_address(calls->queues, call->result);

	bfj_must_refuse(call, address.known && !address.global && DEVICE_HAS(calls, ROCE),
			"no_grh");
	bfj_may_refuse(call, address.doubtful, "address");
	bfj_may_refuse(call, bf_get(call->result, BF_F_STATIC_RATE) && !IS_MODEL(calls),
		       "static_rate");
}

void bfj_rule_on_create_ah(struct calls *calls, struct call *call)
{
	uint64_t port = ARGUMENT(calls, PORT);

	if (GIVEN(calls, PORT))
		bfj_must_refuse(call, !port || port > DEVICE_LIMIT(calls, PORTS), "port");
	bfj_rule_on_address(calls, call);
	/* The run's groups are of IPv6, and a RoCE GID may be of IPv4. */
	bfj_may_refuse(call, ARGUMENT(calls, GROUP) && DEVICE_HAS(calls, ROCE), "group");
}

/* A library may make an AH without asking the kernel, so it need not keep its PD. */
void bfj_create_ah(struct calls *calls, struct call *call)
{
	struct ah *ah = bfj_create(calls->objects, BF_KIND_AH, sizeof(*ah), MAYBE);
	struct object *domain = ah->object.domain;

	ah->address = calls->base->call.op == BF_OP_CREATE_AH
			      ? bfj_read_address(calls->queues, call->result)
			      : calls->way_back;
	if (domain && !(domain->ah && domain->ah->alive))
		domain->ah = &ah->object;
}

/* Only a datagram that the model has followed is known to have come by a good address. */
void bfj_rule_on_ah_from_wc(struct calls *calls, struct call *call)
{
	const struct request *receive =
		bfj_map_get(&calls->queues->by_wr_id, ARGUMENT(calls, WR_ID));
	const struct request *sender = receive ? receive->recv.sender : NULL;
	const struct ah *ah = sender ? (const struct ah *)sender->ah : NULL;

	bfj_may_refuse(call,
		       !ah || ah->address.doubtful || ah->address.group || receive->entry.inexact ||
			       receive->recv.unknown_bytes || !receive->recv.has_known_source,
		       "source");
}

void bfj_init_ah_from_wc(struct calls *calls, struct call *call)
{
	/* Each field of the address, and the one of the completion from which it comes. */
	static const enum bf_field pairs[][2] = {
		{ BF_F_DLID, BF_F_SLID },
		{ BF_F_SL, BF_F_SL },
		{ BF_F_PATH_BITS, BF_F_DLID_PATH_BITS },
		{ BF_F_PATH_PORT, BF_F_PORT },
		{ BF_F_DGID, BF_F_SGID },
		{ BF_F_SGID, BF_F_DGID },
		{ BF_F_TRAFFIC_CLASS, BF_F_TRAFFIC_CLASS },
		{ BF_F_FLOW_LABEL, BF_F_FLOW_LABEL },
	};
	const struct bf_record *completion = &calls->base->call;

	calls->way_back = bfj_read_address(calls->queues, call->result);
	calls->way_back.doubtful |= call->ruling.refused;
	if (call->ruling.refused)
		return;
	bfj_check_returned(calls, call, BF_F_GRH, !!(ARGUMENT(calls, WC_FLAGS) & IBV_WC_GRH));
	bfj_check_returned(calls, call, BF_F_STATIC_RATE, 0);
	for (size_t i = 0; i < BF_COUNT(pairs); i++)
		if (bf_has(completion, pairs[i][1]))
			bfj_check_returned(calls, call, pairs[i][0],
					   completion->values[pairs[i][1]]);
	/* The kernel's own form of this call takes the largest. */
	if (bf_get(call->result, BF_F_HOP_LIMIT) != UINT8_MAX)
		bfj_check_returned(calls, call, BF_F_HOP_LIMIT, ARGUMENT(calls, HOP_LIMIT));
}

void bfj_rule_on_attach(struct calls *calls, struct call *call)
{
	const struct qp *qp = call->target;
	uint64_t lid = ARGUMENT(calls, MLID);
	bool is_bad_lid = lid < FIRST_MULTICAST_LID || lid == PERMISSIVE_LID;

	bfj_must_refuse(call, qp->type != BF_QP_UD, "type");
	bfj_must_refuse(call, !ARGUMENT(calls, GROUP), "unicast_gid");
	/* Before INIT the kernel cannot know the port, and any of RoCE excuses the LID. */
	bfj_must_refuse(
		call,
		is_bad_lid && DEVICE_HAS(calls, INFINIBAND) &&
			(DEVICE_LIMIT(calls, PORTS) == 1 || !(qp->state.possible & STATE(RESET))),
		"mlid");
	bfj_may_refuse(call, is_bad_lid, "mlid");
}

void bfj_rule_on_detach(struct calls *calls, struct call *call)
{
	const struct membership *membership = &((const struct qp *)call->target)->membership;
	unsigned group = ARGUMENT(calls, GROUP) % BF_GROUPS;

	bfj_must_refuse(call,
			!(membership->groups & BF_BIT(group)) ||
				membership->mlids[group] != ARGUMENT(calls, MLID),
			"not_attached");
}

void bfj_change_membership(struct calls *calls, struct call *call)
{
	bfj_set_membership(calls->queues, call->target, ARGUMENT(calls, GROUP) % BF_GROUPS,
			   calls->base->call.op == BF_OP_ATTACH_MCAST);
}
