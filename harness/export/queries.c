#include "harness/export/queries.h"

#include "harness/export/statements.h"
#include "harness/trace/answers.h"

/* The calls that take their struct's size from the header, as another header would make them. */
static const char *const with_room[BF_OP_COUNT] = {
	[BF_OP_QUERY_DEVICE_EX] =
		"verbs_get_ctx($context)->query_device_ex($context,\n"
		"\t\t&(struct ibv_query_device_ex_input){ $query_mask }, junk(), $room)",
	[BF_OP_QUERY_PORT] =
		"verbs_get_ctx($context)->query_port($context, (uint8_t)$port_num, junk(), $room)",
	[BF_OP_QUERY_GID_EX] = "_ibv_query_gid_ex($context, $port_num, $index, junk(), "
			       "(uint32_t)$query_mask, $room)",
	[BF_OP_QUERY_GID_TABLE] = "counted(_ibv_query_gid_table($context, junk(), $entries, "
				  "(uint32_t)$query_mask, $room))",
	[BF_OP_QUERY_MLX5_PORT] = "_mlx5dv_query_port($context, $port_num, junk(), $room)",
};

static const char *const conversions[] = {
	[BF_RATE_TO_MULT] = "ibv_rate_to_mult($input)",
	[BF_MULT_TO_RATE] = "mult_to_ibv_rate($input)",
	[BF_RATE_TO_MBPS] = "ibv_rate_to_mbps($input)",
	[BF_MBPS_TO_RATE] = "mbps_to_ibv_rate($input)",
	[BF_INC_RKEY] = "ibv_inc_rkey($input)",
	[BF_IS_QPT_SUPPORTED] = "ibv_is_qpt_supported($input, $index)",
	[BF_FLOW_LABEL_TO_UDP_SPORT] = "ibv_flow_label_to_udp_sport($input)",
	[BF_WC_STATUS_STR] = "shown(ibv_wc_status_str($input))",
	[BF_EVENT_TYPE_STR] = "shown(ibv_event_type_str($input))",
	[BF_PORT_STATE_STR] = "shown(ibv_port_state_str($input))",
	[BF_NODE_TYPE_STR] = "shown(ibv_node_type_str($input))",
	[BF_WR_OPCODE_STR] = "shown(ibv_wr_opcode_str($input))",
	[BF_DEVX_SET64] = "set_wide_field($input, $index % 4)",
	[BF_DEVX_GET64] = "get_wide_field($input, $index % 4)",
};

static const struct direct_type {
	enum bf_kind kind;
	const char *member, *constant;
	bool takes_mask;
} direct_types[] = {
	{ BF_KIND_QP, "qp", "QP", true },    { BF_KIND_CQ, "cq", "CQ", false },
	{ BF_KIND_SRQ, "srq", "SRQ", true }, { BF_KIND_DM, "dm", "DM", true },
	{ BF_KIND_AH, "ah", "AH", false },   { BF_KIND_DEVX, "devx", "DEVX", false },
};

static const char *init_obj(struct writer *w, const struct bf_record *call)
{
	enum bf_kind kind = export_object(w, GET(call, TARGET))->kind;
	const struct direct_type *type = direct_types;

	export_line(w, "junk();");
	while (type < direct_types + BF_COUNT(direct_types) && type->kind != kind)
		type++;
	if (type == direct_types + BF_COUNT(direct_types))
		return "mlx5dv_init_obj(&(struct mlx5dv_obj){\n"
		       "\t\t.pd = { $target, (void *)second_filled } }, MLX5DV_OBJ_PD)";
	if (type->takes_mask)
		export_line(w, "((struct mlx5dv_%s *)filled)->comp_mask = %#llx;", type->member,
			    NUMBER(call, QUERY_MASK));
	return export_phrase(
		w,
		"mlx5dv_init_obj(&(struct mlx5dv_obj){ .%s = { $target, (void *)filled },\n"
		"\t\t.pd = { $pd, (void *)second_filled } }, MLX5DV_OBJ_%s%s)",
		type->member, type->constant, HAS(call, PD) ? " | MLX5DV_OBJ_PD" : "");
}

static const char *query_call(struct writer *w, const struct bf_record *call)
{
	if (call->op == BF_OP_INIT_OBJ)
		return init_obj(w, call);
	if (call->op == BF_OP_QUERY_PORT && HAS(call, ROOM) && !GET(call, ROOM))
		return "(ibv_query_port)($context, (uint8_t)$port_num, junk())";
	if (call->op == BF_OP_RESOLVE_ETH_L2 && !HAS(call, INDEX))
		return "resolve_own($context, (uint8_t)$port_num, gid_index)";
	if (HAS(call, ROOM) && with_room[call->op])
		return with_room[call->op];
	return bf_operations[call->op].c.call;
}

void export_query(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	const struct bf_c_form *form = &bf_operations[call->op].c;
	unsigned long long entry = HAS(call, ROOM) ? GET(call, ROOM) : sizeof(struct ibv_gid_entry);

	if (call->op == BF_OP_CONVERT) {
		export_line(
			w, "converted = %s;",
			export_expand(w, call,
				      conversions[GET(call, FUNCTION) % BF_COUNT(conversions)]));
		return;
	}
	if (form->before)
		export_line(w, "%s;", export_expand(w, call, form->before));
	export_attempt(w, reply, export_expand(w, call, query_call(w, call)));
	if (form->after && reply && !GET(reply, RESULT))
		export_line(w, "%s;", export_expand(w, call, form->after));
	if (call->op == BF_OP_QUERY_GID_TABLE && GET(call, INDEX) && reply &&
	    bf_answered_find(reply, BF_M_gid_at))
		export_line(w, "memcpy(filled, filled + %llu * %llu, %llu);", NUMBER(call, INDEX),
			    entry, entry);
}

bool export_is_of_answer(enum bf_field field)
{
	return bf_is_member(field) || field == BF_F_OVERRUN || field == BF_F_UNCLEARED;
}

const char *export_test_answer(struct writer *w, const struct bf_record *reply, enum bf_field field)
{
	const struct bf_answered *answered = bf_answered_find(reply, field);
	const struct bf_member_info *member;
	const char *value;

	if (!bf_is_member(field))
		return export_phrase(w, "filled[%" PRIu64 "] %s %#x",
				     (bf_get(reply, field) - 1) % BF_ANSWER_BYTES,
				     field == BF_F_OVERRUN ? "!=" : "==", BF_JUNK);
	member = bf_member(field);
	if (!answered || ((member->traits & BF_MEMBER_ADDRESS) && answered->has_witness)) {
		w->failure = "only the device knows the right address";
		return "0";
	}
	value = member->expression;
	if (member->type)
		value = export_phrase(
			w, "%s(((%s *)%s)->%s)",
			member->traits & BF_MEMBER_NETWORK_ORDER ? "be64toh" : "", member->type,
			member->traits & BF_MEMBER_SECOND ? "second_filled" : "filled",
			member->expression);
	return export_phrase(w, "!result && (uint64_t)%s == %#" PRIx64, value, answered->value);
}
