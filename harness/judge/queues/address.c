#include "harness/judge/queues/address.h"

#include "harness/judge/queues/qp.h"

#define MOST_ROCE_SL 7
#define LEAST_SAFE_HOP_LIMIT 2

static bool is_out_of_range(const struct queues *queues, const struct address *address,
			    const struct bf_record *result)
{
	uint64_t rate = address->static_rate;

	return address->sl > (DEVICE_HAS(queues, ROCE) ? MOST_ROCE_SL : MOST_SL) ||
	       address->flow_label > MOST_FLOW_LABEL ||
	       (rate && (rate < IBV_RATE_2_5_GBPS || rate > IBV_RATE_600_GBPS)) ||
	       (DEVICE_HAS(queues, INFINIBAND) && !address->has_slid) ||
	       (address->global ? !address->sgid : bf_get(result, BF_F_NEEDS_GRH));
}

/* What a real fabric does with these is up to its administrator. */
static bool depends_on_fabric(const struct queues *queues, const struct address *address)
{
	bool is_path = queues->base->call.op == BF_OP_MODIFY_QP;

	if (IS_MODEL(queues))
		return false;
	return (!DEVICE_HAS(queues, LOOPBACK) && (address->sl || address->traffic_class)) ||
	       (address->global && address->hop_limit < LEAST_SAFE_HOP_LIMIT) ||
	       (is_path && (GIVEN(queues, GRH) || ARGUMENT(queues, PATH_BITS) ||
			    ARGUMENT(queues, DLID_PATH_BITS)));
}

struct address bfj_read_address(const struct queues *queues, const struct bf_record *result)
{
	struct address address = {
		.known = bf_has(result, BF_F_NEEDS_GRH),
		.global = bf_get(result, BF_F_GRH),
		.has_slid = bf_has(result, BF_F_SLID),
		.sl = bf_get(result, BF_F_SL),
		.dlid_path_bits = bf_get(result, BF_F_DLID_PATH_BITS),
		.traffic_class = bf_get(result, BF_F_TRAFFIC_CLASS),
		.hop_limit = bf_get(result, BF_F_HOP_LIMIT),
		.group = ARGUMENT(queues, GROUP) % BF_GROUPS,
		.flow_label = bf_get(result, BF_F_FLOW_LABEL),
		.path_bits = bf_get(result, BF_F_PATH_BITS),
		.static_rate = bf_get(result, BF_F_STATIC_RATE),
		.sgid_index = bf_get(result, BF_F_SGID_INDEX),
		.dlid = bf_get(result, BF_F_DLID),
		.slid = bf_get(result, BF_F_SLID),
		.sgid = bf_get(result, BF_F_SGID),
		.dgid = bf_get(result, BF_F_DGID),
	};

	address.doubtful = address.known && (is_out_of_range(queues, &address, result) ||
					     depends_on_fabric(queues, &address));
	return address;
}

void bfj_expect_unknown_messages(struct queues *queues, struct qp *qp)
{
	bfj_mark_undefined(queues, qp);
	if (!qp->rq.queue)
		return;
	if (qp->rq.queue->undefined)
		bfj_forget_receives(queues, qp->rq.queue);
	bfj_mark_queue_undefined(queues, qp->rq.queue);
	/* Nothing says how many of an SRQ's receives complete into this QP's CQ. */
	if (qp->srq && qp->receive_cq)
		bfj_taint(queues, &qp->receive_cq->object);
}

void bfj_set_membership(struct queues *queues, struct qp *qp, unsigned group, bool is_member)
{
	struct membership *membership = &qp->membership;

	if (!!(membership->groups & BF_BIT(group)) == is_member)
		return;
	membership->groups ^= BF_BIT(group);
	membership->mlids[group] = ARGUMENT(queues, MLID);
	qp->object.users[SURELY] += is_member ? 1 : -1;
	if (bfj_in_use(queues->objects, &queues->groups[group]))
		bfj_expect_unknown_messages(queues, qp);
	bfj_rerun_users(queues->objects, &queues->groups[group]);
}
