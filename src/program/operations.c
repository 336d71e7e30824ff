#include "src/program/operations.h"

#include <infiniband/mlx5dv.h>
#include <infiniband/verbs.h>

/* clang-format off */
#define ON(what) { .field = BF_F_TARGET, .presence = BF_POSITIONAL, .kinds = (what) }
#define POSITIONAL(id) { .field = BF_F_##id, .presence = BF_POSITIONAL }
#define REQUIRED(id) { .field = BF_F_##id, .presence = BF_REQUIRED }
#define DEFAULT(id, value) { .field = BF_F_##id, .presence = BF_DEFAULTED, .fallback = (value) }
#define OPTIONAL(id, text) { .field = BF_F_##id, .presence = BF_OPTIONAL, .absent = (text) }
#define DEFAULT_TO(id, value, bound) \
	{ .field = BF_F_##id, .presence = BF_DEFAULTED, .fallback = (value), .limit = BF_F_##bound }
#define OPTIONAL_TO(id, text, bound) \
	{ .field = BF_F_##id, .presence = BF_OPTIONAL, .absent = (text), .limit = BF_F_##bound }
#define LIST(...) (const struct bf_parameter[]){ __VA_ARGS__, { .field = BF_F_NONE } }
#define HAS(feature) BF_BIT(BF_HAS_##feature)

#define REMOTE_RIGHTS (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC)
#define ALL_RIGHTS (IBV_ACCESS_LOCAL_WRITE | REMOTE_RIGHTS)
#define CHECK_GUARD_AND_TAGS 0xff

static const struct bf_parameter on_side[] = {
	DEFAULT(SIDE, BF_SIDE_LOCAL),
	{ .field = BF_F_NONE },
};

static const struct bf_parameter in_domain[] = {
	OPTIONAL(PD, "the side's own PD"),
	OPTIONAL(SIDE, "that of `pd`, or `local`"),
	{ .field = BF_F_NONE },
};

static const struct bf_parameter qp_creation[] = {
	DEFAULT(TYPE, BF_QP_RELIABLE),
	OPTIONAL(PD, "the side's own PD"),
	OPTIONAL(CQ, "a CQ of its own that holds both queues"),
	OPTIONAL(RECV_CQ, "`cq`"),
	OPTIONAL(SRQ, "none, but an XRC or DC target gets one of its own"),
	DEFAULT_TO(MAX_SEND_WR, 16, MAX_QP_WR),
	DEFAULT_TO(MAX_RECV_WR, 16, MAX_RQ_WR),
	DEFAULT_TO(MAX_SEND_SGE, 2, MAX_SEND_SGE),
	DEFAULT_TO(MAX_RECV_SGE, 2, MAX_RECV_SGE),
	OPTIONAL_TO(MAX_INLINE, "32, or 256 with mkey builders, or the device's limit", MAX_INLINE),
	DEFAULT(SIG_ALL, false),
	OPTIONAL(OPS, "the builders that the program uses on this QP"),
	DEFAULT(QP_FLAGS, 0),
	DEFAULT(SCATTER, BF_SCATTER_DEFAULT),
	DEFAULT(VIA, BF_VIA_AUTO),
	DEFAULT(COMMAND_FIELD, BF_COMMAND_NONE),
	DEFAULT(COMMAND_VALUE, 0),
	{ .field = BF_F_NONE },
};

static const struct bf_parameter qp_attributes[] = {
	OPTIONAL(ACCESS, "every remote right that the transport has"),
	OPTIONAL(MTU, "the port's"),
	OPTIONAL(TIMEOUT, "a short one that the device can keep"),
	DEFAULT(RETRY, 7),
	DEFAULT(RNR_RETRY, 7),
	DEFAULT(RNR_TIMER, 1),
	OPTIONAL_TO(RD_ATOMIC, "the device's limit, up to 16", MAX_RD_ATOMIC),
	DEFAULT(PSN, 0),
	DEFAULT(QKEY, 0x1111),
	{ .field = BF_F_NONE },
};

static const struct bf_parameter on_send_queue[] = {
	ON(BF_KIND_QP),
	DEFAULT(API, BF_API_AUTO),
	{ .field = BF_F_NONE },
};

const struct bf_operation bf_operations[BF_OP_COUNT] = {
	[BF_OP_ALLOC_PD] = { "alloc_pd", BF_KIND_PD, 0, 0, { on_side },
		"ibv_alloc_pd." },
	[BF_OP_ALLOC_TD] = { "alloc_td", BF_KIND_TD, 0, HAS(PARENT_DOMAIN), { on_side },
		"ibv_alloc_td." },
	[BF_OP_PARENT_DOMAIN] = { "parent_domain", BF_KIND_PD, 0, HAS(PARENT_DOMAIN),
		{ in_domain, LIST(OPTIONAL(TD, "none")) },
		"ibv_alloc_parent_domain." },
	[BF_OP_REG_MR] = { "reg_mr", BF_KIND_MR, 0, 0,
		{ in_domain, LIST(
			DEFAULT_TO(LEN, 4096, MAX_MR_SIZE),
			OPTIONAL(ACCESS, "every right that the device has"),
			OPTIONAL(OVER, "fresh memory"),
			DEFAULT(OFFSET, 0),
			OPTIONAL(IOVA, "the virtual address")) },
		"ibv_reg_mr, on patterned memory between guard zones. Fresh memory starts `offset` "
		"bytes past a 64-byte boundary. The memory outlives the MR." },
	[BF_OP_REREG_MR] = { "rereg_mr", BF_KIND_CALL, 0, HAS(REREG_MR),
		{ LIST(ON(BF_KIND_MR),
			OPTIONAL(PD, "unchanged"),
			OPTIONAL(ACCESS, "unchanged"),
			OPTIONAL_TO(LEN, "unchanged", LEN),
			OPTIONAL(OFFSET, "unchanged"),
			OPTIONAL(CHANGE, "what the other arguments imply")) },
		"ibv_rereg_mr. A new range lies within the memory that the MR first had." },
	[BF_OP_ALLOC_MW] = { "alloc_mw", BF_KIND_MW, 0, 0,
		{ in_domain, LIST(DEFAULT(MW_TYPE, 2)) },
		"ibv_alloc_mw. As a region, a window starts where its last bind did." },
	[BF_OP_CREATE_MKEY] = { "create_mkey", BF_KIND_MKEY, 0, HAS(MKEY),
		{ in_domain, LIST(
			DEFAULT(MAX_ENTRIES, 4),
			DEFAULT(MKEY_FLAGS, MLX5DV_MKEY_INIT_ATTR_FLAGS_INDIRECT)) },
		"mlx5dv_create_mkey. As a region, an mkey starts at address zero." },
	[BF_OP_CHECK_MKEY] = { "check_mkey", BF_KIND_CALL, 0, HAS(SIGNATURE),
		{ LIST(ON(BF_KIND_MKEY)) },
		"mlx5dv_mkey_check. The result has `error`, `actual`, `expected` and `offset`." },
	[BF_OP_CREATE_CHANNEL] = { "create_channel", BF_KIND_CHANNEL, 0, HAS(CHANNEL), { on_side },
		"ibv_create_comp_channel." },
	[BF_OP_CREATE_CQ] = { "create_cq", BF_KIND_CQ, 0, 0,
		{ on_side, LIST(
			DEFAULT_TO(CQE, 64, MAX_CQE),
			DEFAULT(VIA, BF_VIA_AUTO),
			OPTIONAL(CHANNEL, "none"),
			DEFAULT_TO(VECTOR, 0, VECTORS),
			OPTIONAL(READERS, "byte_len, imm, qp_num and src_qp"),
			DEFAULT(CQ_FLAGS, 0),
			OPTIONAL(CQE_SIZE, "the provider's"),
			OPTIONAL(PD, "no parent domain"),
			DEFAULT(COMMAND_FIELD, BF_COMMAND_NONE),
			DEFAULT(COMMAND_VALUE, 0)) },
		"ibv_create_cq, or its extended, direct or DevX form. A CQ made `via=ex` or `via=dv` "
		"is polled with the extended API." },
	[BF_OP_RESIZE_CQ] = { "resize_cq", BF_KIND_CALL, 0, HAS(RESIZE_CQ),
		{ LIST(ON(BF_KIND_CQ | BF_KIND_QP), DEFAULT_TO(CQE, 128, MAX_CQE)) },
		"ibv_resize_cq. Wherever a CQ is wanted, a QP stands for its send CQ." },
	[BF_OP_ARM_CQ] = { "arm_cq", BF_KIND_CALL, 0, HAS(CHANNEL),
		{ LIST(ON(BF_KIND_CQ | BF_KIND_QP), DEFAULT(SOLICITED_ONLY, false)) },
		"ibv_req_notify_cq." },
	[BF_OP_GET_CQ_EVENT] = { "get_cq_event", BF_KIND_CALL, 0, HAS(CHANNEL),
		{ LIST(ON(BF_KIND_CHANNEL)) },
		"Waits for the completion event that is owed, if one is, then calls ibv_get_cq_event "
		"without blocking and acknowledges it. With no event the result is `eagain`." },
	[BF_OP_OPEN_XRCD] = { "open_xrcd", BF_KIND_XRCD, 0, HAS(XRC), { on_side },
		"ibv_open_xrcd." },
	[BF_OP_CREATE_SRQ] = { "create_srq", BF_KIND_SRQ, 0, HAS(SRQ),
		{ in_domain, LIST(
			DEFAULT_TO(MAX_WR, 16, MAX_SRQ_WR),
			DEFAULT_TO(MAX_SGE, 2, MAX_SRQ_SGE),
			DEFAULT(LIMIT, 0),
			DEFAULT(VIA, BF_VIA_AUTO),
			OPTIONAL(XRCD, "a basic SRQ"),
			OPTIONAL(CQ, "an XRC SRQ gets one of its own")) },
		"ibv_create_srq or ibv_create_srq_ex." },
	[BF_OP_MODIFY_SRQ] = { "modify_srq", BF_KIND_CALL, 0, HAS(SRQ),
		{ LIST(ON(BF_KIND_SRQ),
			OPTIONAL_TO(MAX_WR, "unchanged", MAX_SRQ_WR),
			OPTIONAL_TO(LIMIT, "unchanged", MAX_WR)) },
		"ibv_modify_srq." },
	[BF_OP_QUERY_SRQ] = { "query_srq", BF_KIND_CALL, 0, HAS(SRQ), { LIST(ON(BF_KIND_SRQ)) },
		"ibv_query_srq. The result has `max_wr`, `max_sge` and `limit`." },
	[BF_OP_CREATE_AH] = { "create_ah", BF_KIND_AH, 0, 0,
		{ in_domain, LIST(OPTIONAL_TO(PORT, "the run's", PORTS)) },
		"ibv_create_ah, for the address of the other side." },
	[BF_OP_CREATE_QP] = { "create_qp", BF_KIND_QP, 0, 0,
		{ qp_creation, LIST(
			OPTIONAL(SIDE, "that of `pd`, or `local`"),
			OPTIONAL(XRCD, "that of `srq`, or the side's own"),
			DEFAULT(QKEY, 0x1111)) },
		"ibv_create_qp, or its extended, direct or DevX form. The QP is in RESET." },
	[BF_OP_MODIFY_QP] = { "modify_qp", BF_KIND_CALL, 0, 0,
		{ LIST(ON(BF_KIND_QP),
			OPTIONAL(STATE, "the mask has no state"),
			OPTIONAL(PEER, "its last peer, or a decoy that stays in RESET"),
			DEFAULT(WITH, 0),
			DEFAULT(WITHOUT, 0),
			OPTIONAL_TO(PORT, "the run's", PORTS),
			DEFAULT_TO(PKEY_INDEX, 0, PKEYS),
			DEFAULT(COMMAND_FIELD, BF_COMMAND_NONE),
			DEFAULT(COMMAND_VALUE, 0)), qp_attributes },
		"One ibv_modify_qp, with the attributes that the QP's type requires on the way up to "
		"`state`. From `state` itself, and from SQD or SQE, none are required." },
	[BF_OP_QUERY_QP] = { "query_qp", BF_KIND_CALL, 0, 0, { LIST(ON(BF_KIND_QP)) },
		"ibv_query_qp. The result has `state`." },
	[BF_OP_CONNECT] = { "connect", BF_KIND_CALL, 0, 0,
		{ LIST(ON(BF_KIND_QP), POSITIONAL(PEER),
			DEFAULT(STATE, IBV_QPS_RTS),
			DEFAULT(PEER_STATE, IBV_QPS_RTS)), qp_attributes },
		"Makes two QPs peers and takes each up to its state, through RESET if it has left "
		"it; `sqd` and `err` lie beyond RTS. Datagram QPs get address handles for each other." },
	[BF_OP_PAIR] = { "pair", BF_KIND_QP, 0, 0,
		{ qp_creation, LIST(
			OPTIONAL(PEER_CQ, "a CQ of its own"),
			DEFAULT(STATE, IBV_QPS_RTS),
			DEFAULT(PEER_STATE, IBV_QPS_RTS)), qp_attributes },
		"`a, b = pair` creates a local and a peer QP and connects them. `cq`, `recv_cq` and "
		"`state` are the first's, `srq` is the second's, and `pd` holds both. With type `xrc` "
		"or `dc` the second is the target." },
	[BF_OP_DESTROY] = { "destroy", BF_KIND_CALL, 0, 0, { LIST(ON(BF_KIND_ANY_OBJECT)) },
		"Destroys, deregisters or frees any object. If the call is refused the object lives on." },
	[BF_OP_POST] = { "post", BF_KIND_WR, BF_TRAIT_REQUEST, 0,
		{ on_send_queue, LIST(
			DEFAULT(OP, IBV_WR_SEND),
			DEFAULT(FLAGS, IBV_SEND_SIGNALED),
			OPTIONAL_TO(LEN, "64, or 8 for an atomic", MAX_INLINE),
			DEFAULT_TO(SGES, 1, MAX_SEND_SGE),
			OPTIONAL(SGE, "`len` fresh bytes in the QP's PD"),
			OPTIONAL(REMOTE, "fresh bytes in the peer's PD"),
			DEFAULT(IMM, 0x1badf10e),
			OPTIONAL(INVALIDATE, "required by `send_inv` and `local_inv`"),
			DEFAULT(COMPARE, 1),
			DEFAULT(SWAP, 0),
			OPTIONAL(PEER, "the QP's peer"),
			OPTIONAL(AH, "one for the peer, in the QP's PD"),
			OPTIONAL(QKEY, "the peer's"),
			OPTIONAL(SRQ, "on XRC, the peer's"),
			DEFAULT(SETTER, BF_SETTER_AUTO),
			DEFAULT(WQE_FIELD, BF_WQE_NONE),
			DEFAULT(WQE_VALUE, 0)) },
		"Posts a request to the send queue." },
	[BF_OP_POST_RECV] = { "post_recv", BF_KIND_WR, BF_TRAIT_REQUEST, 0,
		{ LIST(ON(BF_KIND_QP | BF_KIND_SRQ),
			OPTIONAL_TO(LEN, "64, and 40 more for the GRH on UD", MTU_BYTES),
			DEFAULT_TO(SGES, 1, MAX_RECV_SGE),
			OPTIONAL(SGE, "`len` fresh bytes in the queue's PD")) },
		"ibv_post_recv or ibv_post_srq_recv. An XRC or DC target stands for its SRQ." },
	[BF_OP_POST_BIND] = { "post_bind", BF_KIND_WR, BF_TRAIT_REQUEST, 0,
		{ on_send_queue, LIST(
			REQUIRED(MW), REQUIRED(MR),
			DEFAULT(OFFSET, 0),
			OPTIONAL(LEN, "the rest of the MR"),
			DEFAULT(ACCESS, REMOTE_RIGHTS),
			DEFAULT(FLAGS, IBV_SEND_SIGNALED)) },
		"Binds a window, with the next rkey. With `api=auto` a type 1 window takes ibv_bind_mw." },
	[BF_OP_POST_MEMCPY] = { "post_memcpy", BF_KIND_WR, BF_TRAIT_REQUEST, HAS(MEMCPY),
		{ LIST(ON(BF_KIND_QP),
			DEFAULT_TO(LEN, 64, MAX_MEMCPY),
			OPTIONAL(FROM, "fresh bytes in the QP's PD"),
			OPTIONAL(TO, "fresh bytes in the QP's PD"),
			DEFAULT(FLAGS, IBV_SEND_SIGNALED)) },
		"mlx5dv_wr_memcpy." },
	[BF_OP_POST_MKEY] = { "post_mkey", BF_KIND_WR, BF_TRAIT_REQUEST, HAS(MKEY),
		{ LIST(ON(BF_KIND_QP),
			REQUIRED(MKEY),
			DEFAULT(BUILDER, BF_BUILDER_CONFIGURE),
			DEFAULT(LAYOUT, BF_LAYOUT_LIST),
			DEFAULT(LEN, 64),
			DEFAULT(SGES, 1),
			OPTIONAL(SGE, "`len` fresh bytes in the QP's PD"),
			DEFAULT(SKIP, 0),
			DEFAULT(ROUNDS, 1),
			DEFAULT(ACCESS, ALL_RIGHTS),
			DEFAULT(FLAGS, IBV_SEND_SIGNALED | IBV_SEND_INLINE),
			DEFAULT(MEM_SIG, BF_SIGNATURE_NONE),
			DEFAULT(WIRE_SIG, BF_SIGNATURE_NONE),
			DEFAULT(BLOCK, 512),
			OPTIONAL(WIRE_BLOCK, "`block`"),
			DEFAULT(SEED, BF_SEED_ONES),
			DEFAULT(APP_TAG, 0x5678),
			DEFAULT(REF_TAG, 0xabcdef90),
			DEFAULT(DIF_FLAGS, MLX5DV_SIG_T10DIF_FLAG_REF_REMAP),
			DEFAULT(CHECK_MASK, CHECK_GUARD_AND_TAGS),
			OPTIONAL(COPY_MASK, "the library decides"),
			DEFAULT(RESET_SIG, false)) },
		"Configures an mkey: its rights, its layout and, with `mem_sig` or `wire_sig`, its "
		"signature. The mkey's `len` becomes the length of the layout in memory." },
	[BF_OP_BATCH] = { "batch", BF_KIND_CALL, BF_TRAIT_BLOCK, 0,
		{ LIST(ON(BF_KIND_QP | BF_KIND_SRQ),
			DEFAULT(API, BF_API_AUTO),
			DEFAULT(FINISH, BF_FINISH_COMPLETE)) },
		"Posts the requests up to `end` in one call: a linked list, or one ibv_wr_start "
		"session. They are all sends or all receives, on this target, and take this `api`." },
	[BF_OP_CANCEL] = { "cancel", BF_KIND_CALL, 0, HAS(SIGNATURE),
		{ LIST(ON(BF_KIND_QP), POSITIONAL(REQUEST)) },
		"mlx5dv_qp_cancel_posted_send_wrs. The result has `count`." },
	[BF_OP_POLL] = { "poll", BF_KIND_CALL, 0, 0,
		{ LIST(ON(BF_KIND_CQ | BF_KIND_QP), DEFAULT(COUNT, 1)) },
		"Waits until `count` completions are polled from one CQ, or it owes no more. The "
		"result has the `count` that came." },
	[BF_OP_START_POLL] = { "start_poll", BF_KIND_CALL, 0, HAS(CQ_EX),
		{ LIST(ON(BF_KIND_CQ | BF_KIND_QP)) },
		"ibv_start_poll, once a completion that is owed has come. Other calls may follow "
		"inside the session." },
	[BF_OP_NEXT_POLL] = { "next_poll", BF_KIND_CALL, 0, HAS(CQ_EX),
		{ LIST(ON(BF_KIND_CQ | BF_KIND_QP)) },
		"ibv_next_poll, in the same way." },
	[BF_OP_END_POLL] = { "end_poll", BF_KIND_CALL, 0, HAS(CQ_EX),
		{ LIST(ON(BF_KIND_CQ | BF_KIND_QP)) },
		"ibv_end_poll. `settle` ends any session that is still open." },
	[BF_OP_SETTLE] = { "settle", 0, 0, 0, { LIST(DEFAULT(POLL, true), DEFAULT(QUERY, true)) },
		"Waits for every completion and event that is owed, then records QP states and "
		"memory. With `poll=no` completions stay in their CQs. Every program ends with one." },
	[BF_OP_STEP] = { "step", 0, 0, 0, { NULL },
		"Lets a virtual NIC run once, with its clock still. Does nothing on a real device." },
	[BF_OP_CHOOSE] = { "choose", 0, 0, 0,
		{ LIST(OPTIONAL(EAGER, "unchanged"),
			OPTIONAL(REUSE_QPN, "unchanged"),
			OPTIONAL(REUSE_KEYS, "unchanged"),
			OPTIONAL(RING_OFFSET, "unchanged"),
			OPTIONAL(NO_SCATTER, "unchanged"),
			OPTIONAL(REORDER, "unchanged"),
			OPTIONAL(BURST, "unchanged"),
			OPTIONAL(FAIL_COMMAND, "unchanged"),
			OPTIONAL(FAIL_MMAP, "unchanged"),
			OPTIONAL(FAIL_ALLOC, "unchanged")) },
		"Makes a virtual NIC's free choices, which all start at `no` or 0. Does nothing on a "
		"real device; say `needs virtual` if the program depends on it." },
	[BF_OP_FILL] = { "fill", 0, 0, 0,
		{ LIST(POSITIONAL(BYTES),
			OPTIONAL(BYTE, "see `xor` and `number`"),
			OPTIONAL(XOR, "none"),
			OPTIONAL(NUMBER, "none")) },
		"Writes memory with the CPU. With no other argument it writes zeros." },
	[BF_OP_REPEAT] = { "repeat", 0, BF_TRAIT_BLOCK, 0, { LIST(POSITIONAL(COUNT)) },
		"Runs the lines up to `end` that many times; `repeat N: STATEMENT` runs one. `i` "
		"counts the innermost rounds from 0." },
	[BF_OP_END] = { "end", 0, 0, 0, { NULL },
		"Closes a `repeat` or a `batch`." },
	[BF_OP_EXPECT] = { "expect", 0, BF_TRAIT_EXPECTATION, 0,
		{ LIST(ON(BF_KIND_ANY_OBJECT | BF_KIND_WR | BF_KIND_CALL),
			OPTIONAL(DATA, "not checked"),
			DEFAULT(IF, 0),
			DEFAULT(UNLESS, 0)) },
		"Checks any fields of a name against what has been seen so far. `a|b` allows either "
		"word, and `>=` sets a lower bound. For a request in a `repeat` that has ended, every "
		"round must agree, and `count` and `completions` are totals: accepted and polled." },
	[BF_OP_EXPECT_BYTES] = { "expect_bytes", 0, BF_TRAIT_EXPECTATION, 0,
		{ LIST(POSITIONAL(BYTES),
			OPTIONAL(SAME_AS, "not checked"),
			OPTIONAL(UNCHANGED, "not checked"),
			OPTIONAL(BYTE, "not checked"),
			OPTIONAL(NUMBER, "not checked"),
			DEFAULT(IF, 0),
			DEFAULT(UNLESS, 0)) },
		"Checks memory." },
};
/* clang-format on */

enum bf_op bf_operation_find(const char *name, size_t length)
{
	enum bf_op op = 0;

	while (op < BF_OP_COUNT && !bf_word_is(bf_operations[op].name, name, length))
		op++;
	return op;
}

const struct bf_parameter *bf_parameter_at(enum bf_op op, size_t index)
{
	for (size_t list = 0; list < BF_MAX_PARAMETER_LISTS; list++)
		for (const struct bf_parameter *p = bf_operations[op].lists[list]; p && p->field;
		     p++)
			if (index-- == 0)
				return p;
	return NULL;
}

const struct bf_parameter *bf_parameter_find(enum bf_op op, enum bf_field field)
{
	for (size_t list = 0; list < BF_MAX_PARAMETER_LISTS; list++)
		for (const struct bf_parameter *p = bf_operations[op].lists[list]; p && p->field;
		     p++)
			if (p->field == field)
				return p;
	return NULL;
}

unsigned bf_parameter_kinds(const struct bf_parameter *parameter)
{
	return parameter->kinds ? parameter->kinds : bf_fields[parameter->field].kinds;
}
