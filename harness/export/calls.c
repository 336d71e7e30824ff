#include "harness/export/calls.h"

#include <infiniband/mlx5dv.h>
#include <signal.h>

#include "harness/export/contexts.h"
#include "harness/export/counters.h"
#include "harness/export/devx.h"
#include "harness/export/hosts.h"
#include "harness/export/memory.h"
#include "harness/export/posts.h"
#include "harness/export/qps.h"
#include "harness/export/queries.h"
#include "harness/export/statements.h"

static void write_form(struct writer *w, const struct bf_record *call,
		       const struct bf_record *reply, const struct bf_c_form *form)
{
	if (form->variable && !w->has_variable[call->op])
		fprintf(w->variables, "static %s%s;\n", w->has_threads ? "__thread " : "",
			form->variable);
	w->has_variable[call->op] = true;
	if (form->before)
		export_line(w, "%s;", export_expand(w, call, form->before));
	if (form->call && (bf_operations[call->op].result & BF_KIND_ANY_OBJECT)) {
		if (export_creation(w, call, reply, form->call) && reply && HAS(reply, RKEY))
			export_remember_keys(w, GET(call, ID), reply);
	} else if (form->call) {
		export_attempt(w, reply, export_expand(w, call, form->call));
		if (reply && HAS(reply, RKEY))
			export_remember_keys(w, GET(call, TARGET), reply);
	}
	if (form->after)
		export_line(w, "%s;", export_expand(w, call, form->after));
}

static void create_srq(struct writer *w, const struct bf_record *call,
		       const struct bf_record *reply)
{
	const char *expression = "ibv_create_srq_ex(context, &srq_init)";

	export_template(
		w, call,
		"srq_init = (struct ibv_srq_init_attr_ex){ "
		".attr = { $max_wr, $max_sge, $limit }, .pd = $pd, .srq_context = context,");
	if (HAS(call, XRCD))
		export_template(w, call, "\t.srq_type = IBV_SRQT_XRC, .xrcd = $xrcd, .cq = $cq,");
	export_line(w, "\t.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD%s };",
		    HAS(call, XRCD) ? " | IBV_SRQ_INIT_ATTR_XRCD | IBV_SRQ_INIT_ATTR_CQ" : "");
	if (GET(call, UNKNOWN))
		export_line(w, GET(call, UNKNOWN) == BF_UNKNOWN_TYPE
				       ? "srq_init.srq_type = 0x7f;"
				       : "srq_init.comp_mask |= 1 << 30;");
	if (HAS(call, MAX_TAGS)) {
		export_line(w,
			    "srq_init.comp_mask |= IBV_SRQ_INIT_ATTR_TM | IBV_SRQ_INIT_ATTR_CQ;");
		export_template(w, call,
				"srq_init.srq_type |= IBV_SRQT_TM, srq_init.cq = $cq, "
				"srq_init.tm_cap = (struct ibv_tm_cap){ $max_tags, $max_ops };");
	}
	if (GET(call, LEFTOVERS))
		export_line(
			w,
			"srq_init.comp_mask &= srq_init.srq_type ? ~0 : ~IBV_SRQ_INIT_ATTR_TYPE;");
#define OF_SRQ(bit, member) export_leftover(w, call, "srq_init", #bit, #member);
#include "harness/trace/leftovers.def"
	if (GET(call, VIA) == BF_VIA_PLAIN)
		expression = "ibv_create_srq(srq_init.pd, (struct ibv_srq_init_attr *)&srq_init)";
	if (export_creation(w, call, reply, expression) && HAS(reply, SRQ_NUM))
		export_remember(w, BF_F_SRQ_NUM, GET(call, ID), GET(reply, SRQ_NUM),
				export_expand(w, call, "srq_number($id)"));
}

static void modify_srq(struct writer *w, const struct bf_record *call,
		       const struct bf_record *reply)
{
	export_template(
		w, call,
		"srq_init.attr = (struct ibv_srq_attr){ .max_wr = $max_wr, .srq_limit = $limit };");
	export_attempt(w, reply,
		       export_phrase(w, "ibv_modify_srq(%s, &srq_init.attr, %s | %s)",
				     NAME(w, call, TARGET),
				     HAS(call, MAX_WR) ? "IBV_SRQ_MAX_WR" : "0",
				     HAS(call, LIMIT) ? "IBV_SRQ_LIMIT" : "0"));
}

static void destroy(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	struct object *object = export_object(w, GET(call, TARGET));

	if (!object->kind)
		return;
	if (object->kind == BF_KIND_DEVX)
		export_destroy_devx(w, call, reply);
	else
		export_attempt(w, reply,
			       export_phrase(w, "%s(%s)", export_destructor(object->kind),
					     export_handle(w, GET(call, TARGET))));
	object->alive = !reply || GET(reply, RESULT);
	if (object->kind == BF_KIND_CONTEXT)
		export_follow_context(w);
}

static void poll_cq(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	export_line(w, "result = poll_for(%s, %llu, %llu);", export_handle(w, GET(call, TARGET)),
		    reply ? NUMBER(reply, COUNT) : 1, NUMBER(call, COUNT));
}

static void poll_stepwise(struct writer *w, const struct bf_record *call,
			  BF_UNUSED const struct bf_record *reply)
{
	struct object *cq = export_object(w, GET(call, TARGET));
	const char *name = NAME(w, call, TARGET);

	if (call->op == BF_OP_END_POLL) {
		export_line(w, "end_polling(%s);", name);
		return;
	}
	if (GET(call, UNKNOWN))
		export_line(w, "poll_attr.comp_mask = 1 << 30;");
	export_line(w, "result = %s(%s, %#x);",
		    call->op == BF_OP_START_POLL ? "start_polling" : "poll_next", name,
		    (unsigned)cq->readers);
	if (GET(call, UNKNOWN))
		export_line(w, "poll_attr.comp_mask = 0;");
}

static void fork_child(struct writer *w, const struct bf_record *call,
		       const struct bf_record *reply)
{
	if (GET(call, CHILD) == BF_CHILD_WORKS)
		w->failure = "the traffic of a child has no C form";
	export_attempt(w, reply, GET(call, CHILD) ? "fork_child(1)" : "fork_child(0)");
}

/* Each host plays its own part in the handshake. */
static void connect_iwarp(struct writer *w, const struct bf_record *call,
			  const struct bf_record *reply)
{
	bool is_client_first = export_object(w, GET(call, TARGET))->side == BF_SIDE_LOCAL;

	if (!w->hosts.are_two ||
	    export_object(w, GET(call, TARGET))->side == export_object(w, GET(call, PEER))->side) {
		write_form(w, call, reply, &bf_operations[call->op].c);
		return;
	}
	export_end_turns(w);
	export_template(w, call,
			is_client_first
				? "connect_iwarp_across(is_server ? $peer : $target, $rd_atomic);"
				: "connect_iwarp_across(is_server ? $target : $peer, $rd_atomic);");
}

/* With one host the destroys that follow stand for the kill, and a stop makes no difference. */
static void signal_peer(struct writer *w, const struct bf_record *call,
			BF_UNUSED const struct bf_record *reply)
{
	if (w->hosts.are_two && GET(call, PEER_SIGNAL) == SIGKILL)
		export_line(w, "die();");
}

void export_drain_all(struct writer *w)
{
	for (size_t id = 1; id < w->object_count; id++) {
		const struct object *cq = &w->objects[id];
		const char *name = export_name(w, id);

		if (cq->kind != BF_KIND_CQ || !cq->alive)
			continue;
		export_turn_to(w, cq->side);
		if (!cq->extended)
			export_line(w, "drain(%s);", name);
		else
			export_line(w, "drain_extended(%s, %#x);", name, (unsigned)cq->readers);
	}
}

/* The calls whose C depends on more than the values of their fields. */
static export_handler *const handlers[BF_OP_COUNT] = {
	[BF_OP_OPEN_DEVICE] = export_open_context,
	[BF_OP_IMPORT_DEVICE] = export_open_context,
	[BF_OP_PARENT_DOMAIN] = export_parent_domain,
	[BF_OP_UNIMPORT] = export_unimport,
	[BF_OP_REG_MR] = export_reg_mr,
	[BF_OP_ADVISE_MR] = export_advise_mr,
	[BF_OP_ALLOC_BUF] = export_alloc_buf,
	[BF_OP_ALLOC_DM] = export_alloc_dm,
	[BF_OP_EXPORT_FD] = export_fd,
	[BF_OP_CREATE_CQ] = export_create_cq,
	[BF_OP_CREATE_SRQ] = create_srq,
	[BF_OP_MODIFY_SRQ] = modify_srq,
	[BF_OP_CREATE_QP] = export_create_qp,
	[BF_OP_MODIFY_QP] = export_modify_qp,
	[BF_OP_OPEN_XRCD] = export_open_xrcd,
	[BF_OP_GET_CQ_EVENT] = export_get_cq_event,
	[BF_OP_CREATE_AH] = export_create_ah,
	[BF_OP_ADD_TAG] = export_list_operation,
	[BF_OP_REMOVE_TAG] = export_list_operation,
	[BF_OP_SYNC_TAGS] = export_list_operation,
	[BF_OP_SET_ECE] = export_set_ece,
	[BF_OP_QUERY_QP] = export_query_qp,
	[BF_OP_DESTROY] = destroy,
	[BF_OP_BATCH] = export_batch,
	[BF_OP_CREATE_COUNTER] = export_create_counter,
	[BF_OP_ATTACH_COUNTER] = export_attach_counter,
	[BF_OP_REG_UMEM] = export_reg_umem,
	[BF_OP_CREATE_DEVX] = export_create_devx,
	[BF_OP_MAP_DEVX] = export_map_devx,
	[BF_OP_REIMPORT_DEVX] = export_reimport_devx,
	[BF_OP_FREE_QPN] = export_free_qpn,
	[BF_OP_DEVX_GENERAL] = export_devx_command,
	[BF_OP_DEVX_QUERY] = export_devx_command,
	[BF_OP_DEVX_MODIFY] = export_devx_command,
	[BF_OP_SUBSCRIBE_DEVX] = export_subscribe_devx,
	[BF_OP_READ_DEVX] = export_read_devx,
	[BF_OP_POLL] = poll_cq,
	[BF_OP_START_POLL] = poll_stepwise,
	[BF_OP_NEXT_POLL] = poll_stepwise,
	[BF_OP_END_POLL] = poll_stepwise,
	[BF_OP_CHOOSE] = export_choose,
	[BF_OP_FORK] = fork_child,
	[BF_OP_CONNECT] = connect_iwarp,
	[BF_OP_SIGNAL_PEER] = signal_peer,
};

void export_call(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	const struct bf_operation *operation = &bf_operations[call->op];

	if (reply && w->shows_defect && HAS(reply, ASKED))
		export_line(w, "asked_types = 0;");
	w->danger = w->danger ?: call->text;
	if (GET(call, VIA) == BF_VIA_DEVX)
		w->failure = "objects that are built from raw commands have no C form";
	else if (bf_op_is(call->op, BF_TRAIT_QUERY))
		export_query(w, call, reply);
	else if (handlers[call->op])
		handlers[call->op](w, call, reply);
	else if (!bf_op_is(call->op, BF_TRAIT_NO_CALL) && !operation->c.call)
		w->failure = "one of its calls has no C form";
	else
		write_form(w, call, reply, &operation->c);
	w->has_signature |= GET(call, MKEY_FLAGS) & MLX5DV_MKEY_INIT_ATTR_FLAGS_BLOCK_SIGNATURE;
	w->has_page_faults |= GET(call, PAGE_FAULTS);
	w->is_settled &= !bf_op_is(call->op, BF_TRAIT_STARTS_WORK);
}
