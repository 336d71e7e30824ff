/* The queries: when each may fail, and what its answer must agree with. */
#include <errno.h>
#include <inttypes.h>

#include "harness/judge/calls/rules.h"
#include "harness/trace/access.h"
#include "harness/trace/answers.h"

#define JUNK_WORD (BF_JUNK * 0x01010101ULL)
#define GID_ENTRY_BYTES 32
#define LAST_VLAN 0xfff
#define NO_VLAN 0xffff
#define SHORTEST_EFA_CQE 16
#define KNOWN_SQ_DEPTH_FLAGS BF_BIT(32)

enum query_trait {
	MAY_BE_LACKED = 1 << 0, /* by a provider or a kernel */
	TAKES_NO_MASK = 1 << 1,
	HAS_BYTE_PORT = 1 << 2,
};

/* clang-format off */
static const struct query {
	uint64_t provider; /* the only one that has it */
	unsigned oldest_size; /* of its struct; it may refuse less */
	unsigned traits;
} queries[BF_OP_COUNT] = {
	[BF_OP_FORK_INIT] = { .traits = MAY_BE_LACKED },
	[BF_OP_QUERY_DEVICE_EX] = { 0, sizeof(struct ibv_device_attr), TAKES_NO_MASK },
	[BF_OP_QUERY_PORT] = { .traits = HAS_BYTE_PORT },
	[BF_OP_QUERY_PORT_SPEED] = { .traits = MAY_BE_LACKED },
	[BF_OP_QUERY_GID] = { .traits = MAY_BE_LACKED | HAS_BYTE_PORT },
	[BF_OP_QUERY_GID_EX] = { .traits = MAY_BE_LACKED | TAKES_NO_MASK },
	[BF_OP_QUERY_GID_TABLE] = { .traits = MAY_BE_LACKED | TAKES_NO_MASK },
	[BF_OP_QUERY_PKEY] = { .traits = MAY_BE_LACKED | HAS_BYTE_PORT },
	[BF_OP_GET_PKEY_INDEX] = { .traits = MAY_BE_LACKED | HAS_BYTE_PORT },
	[BF_OP_RESOLVE_ETH_L2] = { .traits = MAY_BE_LACKED | HAS_BYTE_PORT },
	[BF_OP_QUERY_RT_VALUES] = { .traits = MAY_BE_LACKED },
	[BF_OP_QUERY_MLX5_DEVICE] = { .provider = BF_BIT(BF_HAS_MLX5) },
	[BF_OP_QUERY_MLX5_PORT] = { BF_BIT(BF_HAS_MLX5), 40, MAY_BE_LACKED },
	[BF_OP_GET_CLOCK_INFO] = { BF_BIT(BF_HAS_MLX5), 0, MAY_BE_LACKED },
	[BF_OP_INIT_OBJ] = { .provider = BF_BIT(BF_HAS_MLX5) },
	[BF_OP_QUERY_EFA_DEVICE] = { BF_BIT(BF_HAS_EFA), 24, 0 },
	[BF_OP_QUERY_AH] = { 0, 16, 0 },
	[BF_OP_QUERY_EFA_MR] = { BF_BIT(BF_HAS_EFA), 16, MAY_BE_LACKED },
	[BF_OP_QUERY_EFA_QP] = { BF_BIT(BF_HAS_EFA), 36, 0 },
	[BF_OP_QUERY_EFA_CQ] = { BF_BIT(BF_HAS_EFA), 24, 0 },
	[BF_OP_GET_MAX_SQ_DEPTH] = { BF_BIT(BF_HAS_EFA), 24, 0 },
	[BF_OP_GET_MAX_RQ_DEPTH] = { BF_BIT(BF_HAS_EFA), 16, 0 },
};
/* clang-format on */

/* A spare context may have other limits than the program's. */
static void rule_on_limit(struct calls *calls, struct call *call, enum bf_field field)
{
	bool is_beyond = bf_get(&calls->base->call, field) > device_limit(calls->base, field);

	bfj_may_refuse(call, GIVEN(calls, CONTEXT) && calls->base->has_choices, "context");
	bfj_must_refuse(call, is_beyond && !GIVEN(calls, CONTEXT), bf_fields[field].name);
	bfj_may_refuse(call, is_beyond, bf_fields[field].name);
}

static void rule_on_arguments(struct calls *calls, struct call *call)
{
	const struct bf_record *record = &calls->base->call;
	uint64_t mask = GET(record, QUERY_MASK);

	switch (record->op) {
	case BF_OP_QUERY_GID_TABLE:
		bfj_must_refuse(call, !GET(record, ENTRIES) && GET(call->result, KERNEL_RESULT),
				"entries");
		bfj_may_refuse(call,
			       !GET(record, ENTRIES) ||
				       GET(record, ENTRIES) * value_or(record, BF_F_ROOM,
								       GID_ENTRY_BYTES) >
					       LONGEST_ATTRIBUTE,
			       "entries");
		break;
	case BF_OP_QUERY_RT_VALUES:
		bfj_must_refuse(call, DEVICE_HAS(calls, MLX5) && (uint32_t)mask > 1, "comp_mask");
		break;
	case BF_OP_GET_MAX_SQ_DEPTH:
		bfj_must_refuse(call, (uint32_t)mask, "comp_mask");
		bfj_may_refuse(call, mask & ~KNOWN_SQ_DEPTH_FLAGS, "flags");
		bfj_may_refuse(call, GET(record, MAX_INLINE) && !HAS(call->result, KERNEL_RESULT),
			       "max_inline");
		rule_on_limit(calls, call, BF_F_MAX_SEND_SGE);
		rule_on_limit(calls, call, BF_F_MAX_RDMA_SGE);
		break;
	case BF_OP_GET_MAX_RQ_DEPTH:
		bfj_must_refuse(call, mask, "comp_mask");
		bfj_may_refuse(call, !GET(record, MAX_RECV_SGE), "no_sge");
		rule_on_limit(calls, call, BF_F_MAX_RECV_SGE);
		break;
	default:
		break;
	}
}

void bfj_rule_on_query(struct calls *calls, struct call *call)
{
	const struct bf_record *record = &calls->base->call;
	const struct query *query = &queries[record->op];
	uint64_t port = GET(record, PORT_NUM);
	bool has_witness = HAS(call->result, KERNEL_RESULT);

	if (query->traits & HAS_BYTE_PORT)
		port = (uint8_t)port;
	bfj_must_refuse(call, query->provider & ~calls->base->device->features, "other_provider");
	bfj_must_refuse(call, (query->traits & TAKES_NO_MASK) && (uint32_t)GET(record, QUERY_MASK),
			"flags");
	/* Only a switch has a port 0. A driver may take a port's number as a byte. */
	bfj_must_refuse(call,
			HAS(record, PORT_NUM) && !has_witness && port <= UINT8_MAX &&
				(!port || port > DEVICE_LIMIT(calls, PORTS)),
			"port");
	bfj_must_refuse(call, GET(call->result, KERNEL_RESULT), "kernel_refuses");
	bfj_may_refuse(call, HAS(record, ROOM) && GET(record, ROOM) < query->oldest_size, "room");
	rule_on_arguments(calls, call);
	/* A virtual NIC has a clock, unless a choice takes it away. */
	if (record->op != BF_OP_QUERY_RT_VALUES || !DEVICE_HAS(calls, MLX5) ||
	    bfj_may_be_without(calls, "clock"))
		bfj_may_refuse(call, (query->traits & MAY_BE_LACKED) && !has_witness,
			       "unsupported");
}

static const struct bf_answered *find(const struct call *call, enum bf_field member)
{
	return bf_answered_find(call->result, member);
}

static uint64_t value_of(const struct call *call, enum bf_field member)
{
	const struct bf_answered *answered = find(call, member);

	return answered ? answered->value : 0;
}

/* Unless the answer lacks the member. `rule` is a word for the key, and `source` one for people. */
static void demand(struct calls *calls, const struct call *call, enum bf_field member, bool holds,
		   uint64_t wanted, const char *rule, const char *source)
{
	if (!holds && find(call, member))
		bfj_report(calls->checks, WRONG_FIELD(CHECK_QUERY, member, wanted, rule, "other"),
			   "%s is %#" PRIx64 ", where %s %#" PRIx64, bf_fields[member].name,
			   value_of(call, member), source, wanted);
}

static void demand_equal(struct calls *calls, const struct call *call, enum bf_field member,
			 uint64_t wanted)
{
	demand(calls, call, member, value_of(call, member) == wanted, wanted, "as_documented",
	       "it must be");
}

static void demand_at_least(struct calls *calls, const struct call *call, enum bf_field member,
			    uint64_t least)
{
	demand(calls, call, member, value_of(call, member) >= least, least, "as_documented",
	       "it must be at least");
}

static void demand_at_most(struct calls *calls, const struct call *call, enum bf_field member,
			   uint64_t most)
{
	demand(calls, call, member, value_of(call, member) <= most, most, "as_documented",
	       "it must be at most");
}

/* ibv_query_device_ex(3): atomics are global if the device can pass them on over PCI. */
static bool has_global_atomics(const struct call *call, const struct bf_answered *answered)
{
	return answered->member == BF_M_device_atomic_cap && answered->value == IBV_ATOMIC_GLOB &&
	       answered->witness == IBV_ATOMIC_HCA &&
	       (value_of(call, BF_M_device_pci_fetch_add) &
		value_of(call, BF_M_device_pci_compare_swap) &
		IBV_PCI_ATOMIC_OPERATION_8_BYTE_SIZE_SUP);
}

static void check_member(struct calls *calls, const struct call *call,
			 const struct bf_answered *answered)
{
	enum bf_field member = answered->member;

	if (!answered->has_witness) {
		if (answered->value == JUNK_WORD ||
		    answered->value == (JUNK_WORD << 32 | JUNK_WORD))
			bfj_report(calls->checks,
				   WRONG_FIELD(CHECK_QUERY, member, 0, "set", "unset"),
				   "%s was left as it was before the call", bf_fields[member].name);
	} else if (DEVICE_HAS(calls, VIRTUAL) || !(bf_member(member)->traits & BF_MEMBER_CHANGES)) {
		demand(calls, call, member,
		       answered->value == answered->witness || has_global_atomics(call, answered),
		       answered->witness, "as_device", "by the kernel's own answer it is");
	}
}

/* For any provider: the run has read its limits by other calls, or by these before. */
static void check_against_limits(struct calls *calls, const struct call *call)
{
	static const enum bf_field same[][2] = {
		{ BF_M_device_max_cqe, BF_F_MAX_CQE },
		{ BF_M_device_max_mr_size, BF_F_MAX_MR_SIZE },
		{ BF_M_device_max_srq_wr, BF_F_MAX_SRQ_WR },
		{ BF_M_device_max_srq_sge, BF_F_MAX_SRQ_SGE },
		{ BF_M_device_max_sge_rd, BF_F_MAX_RDMA_SGE },
		{ BF_M_device_phys_port_cnt, BF_F_PORTS },
		{ BF_M_list_vectors, BF_F_VECTORS },
	};

	if (!DEVICE_HAS(calls, LOOPBACK) || GIVEN(calls, CONTEXT))
		return;
	for (size_t i = 0; i < BF_COUNT(same); i++)
		if (bf_has(&calls->base->device->limits, same[i][1]))
			demand_equal(calls, call, same[i][0],
				     device_limit(calls->base, same[i][1]));
}

/* mlx5dv_ts_to_ns(3), where the timestamp is near enough for the product to fit. */
static void check_conversion(struct calls *calls, const struct call *call)
{
	int64_t cycles = ARGUMENT(calls, CYCLES);
	uint64_t distance = cycles < 0 ? -(uint64_t)cycles : (uint64_t)cycles;
	uint64_t shift = value_of(call, BF_M_clock_shift), mult = value_of(call, BF_M_clock_mult);
	uint64_t fraction = value_of(call, BF_M_clock_frac), now = value_of(call, BF_M_clock_nsec);

	if (distance >= value_of(call, BF_M_clock_mask) / 2 || !mult ||
	    distance > INT64_MAX / mult || shift > 63 || (cycles < 0 && distance * mult < fraction))
		return;
	demand_equal(calls, call, BF_M_clock_converted,
		     cycles < 0 ? now - ((distance * mult - fraction) >> shift)
				: now + ((distance * mult + fraction) >> shift));
}

static void check_against_creation(struct calls *calls, const struct call *call)
{
	const struct object *object = call->target;
	const struct qp *qp = call->target;
	const struct cq *cq = call->target;

	if (!object || object->tainted)
		return;
	if (object->kind == BF_KIND_CQ) {
		demand_equal(calls, call, BF_M_dvcq_cqe_cnt, cq->size + 1ULL);
		demand_at_least(calls, call, BF_M_dvcq_cqe_size, 2ULL * cq->scatter_bytes);
		demand_at_least(calls, call, BF_M_dvcq_cq_uar, 1);
		demand_at_least(calls, call, BF_M_efacq_entry_size, SHORTEST_EFA_CQE);
		demand_equal(calls, call, BF_M_efacq_num_entries, cq->size);
	}
	if (object->kind == BF_KIND_QP && !bf_is_target(qp->type)) {
		demand_at_least(calls, call, BF_M_dvqp_bf_reg, 1);
		demand_at_least(calls, call, BF_M_dvqp_sq_wqe_cnt, qp->caps.depth);
		demand_at_least(calls, call, BF_M_efasq_num_entries, qp->caps.depth);
		if (qp->srq || !qp->caps.receive_depth)
			return;
		demand_at_least(calls, call, BF_M_dvqp_rq_wqe_cnt, qp->caps.receive_depth);
		demand_at_least(calls, call, BF_M_dvqp_rq_stride, 16ULL * qp->caps.receive_sges);
		demand_at_least(calls, call, BF_M_efarq_num_entries, qp->caps.receive_depth);
	}
	if (object->kind == BF_KIND_SRQ) {
		const struct receive_queue *queue = &((const struct srq *)object)->queue;

		demand_at_least(calls, call, BF_M_dvsrq_stride, 16 * (queue->max_sge + 1ULL));
		/* A library may link the entries that were freed only at the next post. With no
		 * room, the two are one. */
		demand(calls, call, BF_M_dvsrq_head,
		       value_of(call, BF_M_dvsrq_head) != value_of(call, BF_M_dvsrq_tail) ||
			       queue->used || queue->undefined || !queue->depth,
		       value_of(call, BF_M_dvsrq_tail), "as_documented",
		       "the SRQ is new, and its tail is");
	}
}

static void check_documented(struct calls *calls, const struct call *call)
{
	const struct bf_record *record = &calls->base->call;
	uint64_t mask = GET(record, QUERY_MASK);

	switch (record->op) {
	case BF_OP_LIST_DEVICES:
		demand_equal(calls, call, BF_M_list_matches, 1);
		demand_equal(calls, call, BF_M_list_has_own_path, true);
		demand_equal(calls, call, BF_M_list_is_mlx5, DEVICE_HAS(calls, MLX5));
		demand(calls, call, BF_M_list_transport,
		       (value_of(call, BF_M_list_transport) == IBV_TRANSPORT_IB) ==
			       (value_of(call, BF_M_list_node_type) <= IBV_NODE_ROUTER),
		       value_of(call, BF_M_list_node_type), "as_documented", "the node's type is");
		break;
	case BF_OP_FORK_INIT:
		demand_at_least(calls, call, BF_M_fork_status, IBV_FORK_ENABLED);
		break;
	case BF_OP_QUERY_FORK:
		demand_at_most(calls, call, BF_M_fork_status, IBV_FORK_UNNEEDED);
		break;
	case BF_OP_QUERY_GID_EX:
		demand_equal(calls, call, BF_M_gid_at, GET(record, INDEX));
		demand_equal(calls, call, BF_M_gid_port, GET(record, PORT_NUM));
		break;
	case BF_OP_QUERY_GID_TABLE:
		demand_at_most(calls, call, BF_M_table_count, GET(record, ENTRIES));
		break;
	case BF_OP_RESOLVE_ETH_L2:
		if (value_of(call, BF_M_neighbour_vlan) != NO_VLAN)
			demand_at_most(calls, call, BF_M_neighbour_vlan, LAST_VLAN);
		break;
	case BF_OP_QUERY_RT_VALUES:
		demand_equal(calls, call, BF_M_values_comp_mask, mask & IBV_VALUES_MASK_RAW_CLOCK);
		break;
	case BF_OP_QUERY_MLX5_DEVICE:
		demand_equal(calls, call, BF_M_mlx5_comp_mask,
			     value_of(call, BF_M_mlx5_comp_mask) & mask);
		break;
	case BF_OP_GET_CLOCK_INFO:
		check_conversion(calls, call);
		break;
	default:
		check_against_creation(calls, call);
	}
}

/* ibv_query_gid(3) and others return -1, and ibv_query_gid_table(3) and others a negative errno. */
static void check_failure(struct calls *calls, const struct call *call)
{
	enum bf_op op = calls->base->call.op;
	int64_t returned = GET(call->result, RETURNED);

	if ((op == BF_OP_QUERY_GID || op == BF_OP_QUERY_PKEY || op == BF_OP_GET_PKEY_INDEX) &&
	    returned != -1)
		bfj_report(calls->checks,
			   SYMPTOM(CHECK_ERRNO, .expected = "minus_one", .observed = "other",
				   .field = BF_F_RETURNED),
			   "it returned %" PRId64 ", where the man page promises -1", returned);
	if (op == BF_OP_QUERY_GID_EX && !(uint32_t)ARGUMENT(calls, QUERY_MASK) &&
	    GET(call->result, KERNEL_RESULT) == ENODATA && GET(call->result, RESULT) != ENODATA)
		bfj_report(
			calls->checks,
			SYMPTOM(CHECK_ERRNO, .expected = "enodata", .field = BF_F_RESULT,
				.observed = bfj_word(bf_words_result, GET(call->result, RESULT))),
			"the entry is empty");
}

void bfj_query(struct calls *calls, struct call *call)
{
	const struct bf_record *result = call->result;

	if (HAS(result, OVERRUN))
		bfj_report(calls->checks,
			   WRONG_FIELD(CHECK_QUERY, BF_F_OVERRUN, 0, "untouched", "written"),
			   "it wrote byte %" PRIu64 " of its buffer, which is beyond its answer",
			   GET(result, OVERRUN) - 1);
	if (HAS(result, UNCLEARED))
		bfj_report(calls->checks,
			   WRONG_FIELD(CHECK_QUERY, BF_F_UNCLEARED, 0, "zero", "junk"),
			   "it left byte %" PRIu64 " of a longer struct, which a newer program "
			   "would take for an answer",
			   GET(result, UNCLEARED) - 1);
	if (HAS(result, INJECTED))
		return;
	if (!call->succeeded) {
		check_failure(calls, call);
		return;
	}
	for (size_t i = 0; i < bf_answered_count(result); i++)
		check_member(calls, call, bf_answered_at(result, i));
	check_against_limits(calls, call);
	check_documented(calls, call);
}
