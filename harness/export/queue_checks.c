#include "harness/export/queue_checks.h"

#include "harness/export/statements.h"
#include "harness/trace/told.h"

static const char *const of_grh[BF_FIELD_COUNT] = {
	[BF_F_TRAFFIC_CLASS] = "traffic_class",
	[BF_F_FLOW_LABEL] = "flow_label",
	[BF_F_HOP_LIMIT] = "hop_limit",
};

/* Each member, and the template of what a creating call gave it. */
static const char *const members[BF_MEMBER_COUNT][2] = {
	[BF_MEMBER_CONTEXT] = { "context", "context" },
	[BF_MEMBER_USER_CONTEXT] = { "qp_context", "context" },
	[BF_MEMBER_PD] = { "pd", "$pd" },
	[BF_MEMBER_SEND_CQ] = { "send_cq", "$cq" },
	[BF_MEMBER_RECV_CQ] = { "recv_cq", "$recv_cq" },
	[BF_MEMBER_SRQ] = { "srq", "$srq" },
	[BF_MEMBER_CHANNEL] = { "channel", "$channel" },
	[BF_MEMBER_TYPE] = { "qp_type", "qp_init.qp_type" },
	[BF_MEMBER_STATE] = { "state", "IBV_QPS_RESET" },
	[BF_MEMBER_CAP] = { "cap", "" },
	[BF_MEMBER_RKEY] = { "rkey", "" },
};

static bool is_gid(enum bf_field field)
{
	return field == BF_F_SGID || field == BF_F_DGID || field == BF_F_ALT_DGID;
}

static bool is_lid(enum bf_field field)
{
	return field == BF_F_SLID || field == BF_F_DLID || field == BF_F_ALT_DLID;
}

static bool is_told(enum bf_op op, enum bf_field field)
{
	const enum bf_field *told = bf_told_fields[op];

	while (*told && *told != field)
		told++;
	return *told;
}

bool export_is_queue_check(const struct bf_record *record, enum bf_field field)
{
	if (record->kind == BF_RECORD_COMPLETION)
		return field == BF_F_SLID || of_grh[field] || (is_gid(field) && HAS(record, DGID));
	if (record->kind != BF_RECORD_RETURN)
		return false;
	if (field == BF_F_WRONG_MEMBER || field == BF_F_WRONG_INIT || is_told(record->op, field))
		return true;
	return (is_gid(field) || is_lid(field) || field == BF_F_REMOTE_QPN) &&
	       bf_result_find(record->op, field);
}

static const char *test_member(struct writer *w, const struct bf_record *call,
			       const struct bf_violation *violation)
{
	enum bf_member member = violation->wanted % BF_MEMBER_COUNT;
	const char *name = members[member][0], *given = members[member][1];
	const char *handle = call->op == BF_OP_OPEN_QP
				     ? "(&opened)"
				     : export_name(w, GET(call, ID) ?: GET(call, TARGET));

	/* The request of ibv_bind_mw stands just before its call, and has the next key. */
	if (member == BF_MEMBER_RKEY && call > w->records)
		return export_expand(w, call - 1, "($mw->rkey == $rkey) == !!result");
	if (member == BF_MEMBER_CAP)
		return "memcmp(&queried.cap, &attr.cap, sizeof(attr.cap)) != 0";
	if (violation->field == BF_F_WRONG_INIT)
		return export_phrase(w, "queried.%s != %s->%s", name, handle, name);
	if (member == BF_MEMBER_USER_CONTEXT && call->op == BF_OP_CREATE_CQ) {
		name = "cq_context";
		given = "$channel";
	} else if (member == BF_MEMBER_USER_CONTEXT && call->op == BF_OP_QUERY_SRQ) {
		name = "srq_context";
	} else if (member == BF_MEMBER_STATE && !HAS(call, ID)) {
		given = "attr.qp_state";
	} else if (member == BF_MEMBER_TYPE && !HAS(call, ID)) {
		given = "IBV_QPT_XRC_RECV";
	}
	return export_phrase(w, "%s->%s != %s", handle, name, export_expand(w, call, given));
}

/* The port's LID is another in each run, so only its path bits can be spelled out. */
static const char *test_lid(struct writer *w, const char *lid, uint64_t wanted)
{
	return export_phrase(w, "%s != (%s_address(%llu).dlid | (%" PRIu64 " & path_mask()))", lid,
			     w->hosts.are_two ? "other" : "own", NUMBER(&w->device->limits, PORT),
			     wanted);
}

static const char *test_source(struct writer *w, size_t index, const struct bf_violation *violation)
{
	const struct bf_record *request = &w->records[index];
	uint64_t wr_id = GET(request, WR_ID);
	enum bf_field field = violation->field;
	const char *route;

	if (field == BF_F_SLID)
		return test_lid(w,
				export_phrase(w, "completion(%s)->wc.slid", export_wr_id(w, wr_id)),
				violation->wanted);
	while (request > w->records &&
	       (request->kind != BF_RECORD_REQUEST || GET(request, WR_ID) != wr_id))
		request--;
	route = export_phrase(w, "route_of(%s, %d)", export_pointer(w, GET(request, GRH_AT)),
			      field == BF_F_SGID);
	if (is_gid(field))
		return export_phrase(w, "!is_own_gid(&%s->dgid)", route);
	return export_phrase(w, "%s->%s != %" PRIu64, route, of_grh[field], violation->wanted);
}

const char *export_queue_check(struct writer *w, size_t index, const struct bf_violation *violation)
{
	const struct bf_record *call = &w->records[index];
	enum bf_field field = violation->field;
	const char *returned;

	if (call->kind == BF_RECORD_COMPLETION)
		return test_source(w, index, violation);
	while (call > w->records && call->kind != BF_RECORD_CALL)
		call--;
	if (field == BF_F_WRONG_MEMBER || field == BF_F_WRONG_INIT)
		return test_member(w, call, violation);
	if (is_told(w->records[index].op, field))
		return export_phrase(w, "virtual_nic(\"told %s\", 0) == %#" PRIx64,
				     bf_fields[field].name, bf_get(&w->records[index], field));
	returned = bf_result_find(w->records[index].op, field)->expression;
	if (is_gid(field))
		return export_phrase(w, "!is_own_gid(&%s)", returned);
	if (is_lid(field))
		return test_lid(w, returned, violation->wanted);
	return export_phrase(w, "%s != %s", returned,
			     export_symbol(w, BF_F_QP_NUM, violation->wanted));
}
