/* DevX commands on the device and its queues, and the calls that libmlx5 builds on them. */
#include <errno.h>
#include <limits.h>

#include "harness/judge/calls/devx.h"
#include "harness/trace/devx.h"

#define LAG_PORTS 2 /* that mlx5dv_query_qp_lag_port can tell apart */
#define FIRST_ROCE_PORT 0xc000

static struct devx_settings *settings_of(struct calls *calls, struct object *object)
{
	if (!object->devx)
		object->devx = bfj_arena_zeroed(&calls->base->arena, sizeof(*object->devx));
	return object->devx;
}

/* mlx5dv_modify_qp_lag_port(3): a later modify may configure the port again. */
void bfj_forget_devx(const struct calls *calls, struct object *object)
{
	enum bf_op op = calls->base->call.op;

	if (op == BF_OP_MODIFY_QP ||
	    (object->kind == BF_KIND_CQ && bf_op_is(op, BF_TRAIT_COMMAND) &&
	     !GIVEN(calls, DEVX_CONTEXT)))
		object->devx = NULL;
}

/* The first value stands, and every later one must be the same. */
static void check_fact(struct calls *calls, const struct call *call, struct devx_answer *fact,
		       enum bf_field field)
{
	if (fact->is_known)
		bfj_check_answer(calls, call, field, fact->value);
	else if (bf_has(call->result, field))
		*fact = (struct devx_answer){ true, call->result->values[field], NULL };
}

void bfj_rule_on_query_eqn(struct calls *calls, struct call *call)
{
	bool is_beyond = ARGUMENT(calls, VECTOR) >= DEVICE_LIMIT(calls, VECTORS);

	bfj_must_refuse(call, is_beyond && DEVICE_HAS(calls, LOOPBACK), "vector");
	bfj_may_refuse(call, is_beyond, "vector");
	/* The kernel makes an EQ when it is first asked for, and may have no interrupt left. */
	if (ARGUMENT(calls, VECTOR))
		bfj_may_lack_devx(calls, call, NULL);
}

void bfj_query_eqn(struct calls *calls, struct call *call)
{
	uint64_t vector = ARGUMENT(calls, VECTOR), number = bf_get(call->result, BF_F_DEVX_NUMBER);
	bool side = ARGUMENT(calls, SIDE);
	struct devx_answer *owner = bfj_devx_fact(calls, FACT_VECTOR_OF_EQ, side, number);

	check_fact(calls, call, bfj_devx_fact(calls, FACT_EQ_OF_VECTOR, side, vector),
		   BF_F_DEVX_NUMBER);
	bfj_require_field(calls, call, BF_F_DEVX_NUMBER, number != UINT32_MAX, "unset");
	bfj_require_field(calls, call, BF_F_DEVX_NUMBER, !owner->is_known || owner->value == vector,
			  "taken");
	*owner = (struct devx_answer){ true, vector, NULL };
}

void bfj_rule_on_devx_general(struct calls *calls, struct call *call)
{
	bfj_rule_on_devx_command(calls, call);
	if (ARGUMENT(calls, GENERAL) != BF_GENERAL_QUERY_CAPS)
		bfj_may_lack_devx(calls, call, "lag");
}

/* On a card the bond may change at any time. */
void bfj_devx_general(struct calls *calls, struct call *call)
{
	bfj_check_devx_answer(calls, call);
	if (DEVICE_HAS(calls, VIRTUAL) && !ARGUMENT(calls, DEVX_FAULT))
		check_fact(calls, call,
			   bfj_devx_fact(calls, FACT_LAG_REMAP, ARGUMENT(calls, SIDE), 0),
			   BF_F_LAG_REMAP);
}

static void check_settings(struct calls *calls, const struct call *call)
{
	const struct devx_settings *set = ((const struct object *)call->target)->devx;

	if (set && set->has_lag_port)
		bfj_check_answer(calls, call, BF_F_LAG_PORT, set->lag_port);
	if (set && set->has_udp_sport)
		bfj_check_answer(calls, call, BF_F_UDP_SPORT, set->udp_sport);
	if (set && set->has_moderation) {
		bfj_check_answer(calls, call, BF_F_DEVX_PERIOD, set->period);
		bfj_check_answer(calls, call, BF_F_DEVX_MAX_COUNT, set->max_count);
	}
}

/* The overrun of a CQ stops its QPs, and then their peers, before any call shows it. */
static bool has_unknown_state(const struct calls *calls, const struct qp *qp)
{
	return qp->object.undefined || calls->queues->overrun_cqs;
}

/* The kernel learns nothing of a QP's state from such a query, so neither does the model. */
void bfj_devx_query(struct calls *calls, struct call *call)
{
	const struct object *object = call->target;
	uint64_t state = bf_get(call->result, BF_F_STATE);

	if (GIVEN(calls, CMD_COMP)) {
		bfj_promise_answer(calls, call);
		return;
	}
	bfj_check_devx_answer(calls, call);
	if (!call->succeeded || object->tainted || ARGUMENT(calls, DEVX_FAULT))
		return;
	check_settings(calls, call);
	if (object->kind == BF_KIND_QP && !has_unknown_state(calls, call->target))
		bfj_require_field(calls, call, BF_F_STATE,
				  ((const struct qp *)object)->state.possible & BF_BIT(state % 32),
				  bfj_word(bf_words_state, state));
	if (object->kind == BF_KIND_CQ)
		bfj_check_answer(calls, call, BF_F_CQE, ((const struct cq *)object)->size);
	if (object->kind == BF_KIND_DEVX)
		bfj_check_answer(calls, call, BF_F_CQE,
				 ((const struct devx_object *)object)->entries);
	if (object->kind == BF_KIND_SRQ && bf_has(call->result, BF_F_MAX_WR) &&
	    bf_has(call->result, BF_F_LIMIT))
		bfj_query_srq(calls, call);
}

/* RTS to RTS is all that the firmware takes, and the library goes by the last state that it saw. */
static void rule_on_running(const struct calls *calls, struct call *call)
{
	const struct qp *qp = call->target;

	bfj_must_refuse(call, !(qp->state.possible & STATE(RTS)) && !qp->object.undefined, "state");
	bfj_may_refuse(call,
		       qp->state.possible != STATE(RTS) || qp->state.software != IBV_QPS_RTS ||
			       has_unknown_state(calls, qp),
		       "state");
}

void bfj_rule_on_devx_modify(struct calls *calls, struct call *call)
{
	const struct object *object = call->target;

	bfj_rule_on_devx_command(calls, call);
	if (object->kind == BF_KIND_QP)
		rule_on_running(calls, call);
	else if (object->kind == BF_KIND_SRQ)
		bfj_rule_on_modify_srq(calls, call);
	if (object->kind == BF_KIND_CQ)
		bfj_may_refuse(call, ((const struct cq *)object)->ever_overfull, "overrun");
	bfj_may_lack_devx(calls, call, "lag");
}

void bfj_devx_modify(struct calls *calls, struct call *call)
{
	struct object *object = call->target;
	struct devx_settings *set = settings_of(calls, object);

	bfj_check_devx_answer(calls, call);
	if (!call->succeeded)
		return;
	if (object->kind == BF_KIND_SRQ)
		bfj_modify_srq(calls, call);
	if (object->kind == BF_KIND_CQ)
		bfj_moderate(calls->queues, call->target, ARGUMENT(calls, DEVX_MAX_COUNT));
	set->has_moderation = ARGUMENT(calls, DEVX_CONTEXT) == BF_CONTEXT_CQ;
	set->period = ARGUMENT(calls, DEVX_PERIOD);
	set->max_count = ARGUMENT(calls, DEVX_MAX_COUNT);
}

void bfj_rule_on_lag(struct calls *calls, struct call *call)
{
	const struct qp *qp = call->target;
	bool modifies = calls->base->call.op == BF_OP_SET_LAG_PORT;

	bfj_must_refuse(call, !DEVICE_HAS(calls, LAG) && DEVICE_HAS(calls, LOOPBACK), "no_lag");
	if (call->ruling.refused)
		bfj_require_errno(calls, call, EOPNOTSUPP);
	bfj_may_refuse(call, !DEVICE_HAS(calls, LAG), "no_lag");
	bfj_may_refuse(call, !has_send_queue(qp->type) || (modifies && qp->type == BF_QP_XRC),
		       "type");
	/* A QP gets its port on the way up. */
	bfj_may_refuse(call, qp->state.possible != STATE(RTS) || has_unknown_state(calls, qp),
		       "state");
	if (modifies) {
		rule_on_running(calls, call);
		bfj_may_refuse(call, ARGUMENT(calls, LAG_PORT) - 1 >= LAG_PORTS, "lag_port");
	}
	bfj_may_lack_devx(calls, call, "lag");
}

void bfj_query_lag_port(struct calls *calls, struct call *call)
{
	struct object *qp = call->target;
	const struct devx_answer *remap = bfj_devx_fact(calls, FACT_LAG_REMAP, qp->side, 0);
	uint64_t port = bf_get(call->result, BF_F_LAG_PORT);
	uint64_t active = bf_get(call->result, BF_F_ACTIVE_LAG_PORT);

	check_settings(calls, call);
	bfj_require_field(calls, call, BF_F_LAG_PORT, port && port != BF_DEVX_UNWRITTEN, "unset");
	bfj_require_field(calls, call, BF_F_ACTIVE_LAG_PORT, active != BF_DEVX_UNWRITTEN, "unset");
	if (remap->is_known && port - 1 < LAG_PORTS)
		bfj_check_answer(calls, call, BF_F_ACTIVE_LAG_PORT,
				 (uint8_t)(remap->value >> (port - 1) * CHAR_BIT));
	settings_of(calls, qp)->has_lag_port = true;
	qp->devx->lag_port = port;
}

void bfj_set_lag_port(struct calls *calls, struct call *call)
{
	struct devx_settings *set = settings_of(calls, call->target);

	set->has_lag_port = true;
	set->lag_port = ARGUMENT(calls, LAG_PORT);
}

void bfj_rule_on_udp_sport(struct calls *calls, struct call *call)
{
	const struct qp *qp = call->target;

	bfj_must_refuse(call, qp->type != BF_QP_RC && qp->type != BF_QP_UC, "type");
	rule_on_running(calls, call);
	bfj_may_refuse(call, ARGUMENT(calls, UDP_SPORT) < FIRST_ROCE_PORT, "udp_sport");
	bfj_may_lack_devx(calls, call, "lag");
}

void bfj_set_udp_sport(struct calls *calls, struct call *call)
{
	struct devx_settings *set = settings_of(calls, call->target);

	set->has_udp_sport = true;
	set->udp_sport = ARGUMENT(calls, UDP_SPORT);
}

/* mlx5dv_map_ah_to_qp(3): a second mapping does nothing, and succeeds. */
void bfj_rule_on_map_ah(struct calls *calls, struct call *call)
{
	const struct qp *qp = bfj_argument(calls->objects, BF_F_DEVX_QUEUE, BF_KIND_QP);
	const struct address *address = &((const struct ah *)call->target)->address;

	if (settings_of(calls, call->target)->is_mapped)
		return;
	bfj_may_refuse(call, !address->global || address->doubtful || address->group, "address");
	bfj_may_refuse(call, !qp || !has_send_queue(qp->type), "type");
	bfj_may_lack_devx(calls, call, "general_objects");
}

void bfj_map_ah(struct calls *calls, struct call *call)
{
	settings_of(calls, call->target)->is_mapped = true;
}

void bfj_rule_on_data_direct(struct calls *calls, struct call *call)
{
	const struct devx_answer *length =
		bfj_devx_fact(calls, FACT_PATH_LENGTH, ARGUMENT(calls, SIDE), 0);
	uint64_t room = ARGUMENT(calls, OUT_LEN), error = bf_get(call->result, BF_F_RESULT);

	bfj_must_refuse(call, room > LONGEST_ATTRIBUTE, "out_len");
	if (call->ruling.refused)
		return;
	if (length->is_known) {
		bfj_must_refuse(call, room < length->value, "out_len");
		if (call->ruling.refused)
			bfj_require_errno(calls, call, ENOSPC);
		return;
	}
	bfj_may_refuse(call, error == ENODEV, "no_device");
	bfj_may_refuse(call, error == ENOSPC && room < PATH_MAX, "out_len");
	if (error == EOPNOTSUPP || error == ENOTTY)
		bfj_may_lack_devx(calls, call, NULL);
}

void bfj_query_data_direct(struct calls *calls, struct call *call)
{
	uint64_t length = bf_get(call->result, BF_F_ANSWER_LEN);

	bfj_require_field(calls, call, BF_F_ANSWER_LEN,
			  length > 1 && length <= ARGUMENT(calls, OUT_LEN), "no_path");
	check_fact(calls, call, bfj_devx_fact(calls, FACT_PATH_LENGTH, ARGUMENT(calls, SIDE), 0),
		   BF_F_ANSWER_LEN);
}
