/* Writes the calls of a trace as C, but for those on QPs and for posts. */
#include "harness/export/writer.h"

void export_attempt(struct writer *w, const struct bf_record *reply, const char *expression)
{
	if (!reply || w->is_decisive)
		export_line(w, "result = %s;", expression);
	else if (GET(reply, RESULT))
		export_line(w, "result = %s; /* refused: %s */", expression,
			    WORDS(w, reply, RESULT));
	else
		export_line(w, "NEED(!%s);", expression);
}

const char *export_cq(struct writer *w, uint64_t id)
{
	const char *name = export_object(w, id);

	return export_thing(w, id)->extended ? export_phrase(w, "ibv_cq_ex_to_cq(%s)", name) : name;
}

static void remember_keys(struct writer *w, uint64_t id, const struct bf_record *reply)
{
	if (HAS(reply, LKEY))
		export_remember(w, BF_F_LKEY, id, GET(reply, LKEY),
				export_phrase(w, "%s->lkey", export_object(w, id)));
	export_remember(w, BF_F_RKEY, id, GET(reply, RKEY),
			export_phrase(w, "%s->rkey", export_object(w, id)));
}

static const char *registration(struct writer *w, const struct bf_record *call)
{
	const char *start = export_phrase(w, "%s, %s, %llu", NAME(w, call, PD),
					  export_pointer(w, GET(call, ADDRESS)), NUMBER(call, LEN));

	if (GET(call, IOVA) == GET(call, ADDRESS))
		return export_phrase(w, "ibv_reg_mr(%s,\n\t\t%s)", start, WORDS(w, call, ACCESS));
	return export_phrase(w, "ibv_reg_mr_iova2(%s, %#llx,\n\t\t%s)", start, NUMBER(call, IOVA),
			     WORDS(w, call, ACCESS));
}

static const char *creating_call(struct writer *w, const struct bf_record *call)
{
	const char *pd = NAME(w, call, PD);

	switch (call->op) {
	case BF_OP_ALLOC_PD:
		return "ibv_alloc_pd(context)";
	case BF_OP_ALLOC_TD:
		return "ibv_alloc_td(context, &(struct ibv_td_init_attr){ 0 })";
	case BF_OP_PARENT_DOMAIN:
		return export_phrase(w,
				     "ibv_alloc_parent_domain(context,\n\t\t&(struct "
				     "ibv_parent_domain_init_attr){ .pd = %s, .td = %s })",
				     pd, NAME(w, call, TD));
	case BF_OP_REG_MR:
		return registration(w, call);
	case BF_OP_ALLOC_MW:
		return export_phrase(w, "ibv_alloc_mw(%s, %llu)", pd, NUMBER(call, MW_TYPE));
	case BF_OP_CREATE_MKEY:
		export_line(w, "mkey_attr = (struct mlx5dv_mkey_init_attr){ %s, %#llx, %llu };", pd,
			    NUMBER(call, MKEY_FLAGS), NUMBER(call, MAX_ENTRIES));
		return "mlx5dv_create_mkey(&mkey_attr)";
	case BF_OP_CREATE_CHANNEL:
		return "ibv_create_comp_channel(context)";
	case BF_OP_OPEN_XRCD:
		return "ibv_open_xrcd(context, &(struct ibv_xrcd_init_attr){\n"
		       "\t\tIBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, -1, O_CREAT })";
	default:
		export_line(w, "ah_attr = own_address(%llu);", NUMBER(call, PORT));
		return export_phrase(w, "ibv_create_ah(%s, &ah_attr)", pd);
	}
}

static void create(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	if (export_creation(w, call, reply, creating_call(w, call)) && HAS(reply, RKEY) &&
	    !w->is_decisive)
		remember_keys(w, GET(call, ID), reply);
}

static void create_srq(struct writer *w, const struct bf_record *call,
		       const struct bf_record *reply)
{
	const char *expression = "ibv_create_srq_ex(context, &srq_init)";

	export_line(
		w,
		"srq_init = (struct ibv_srq_init_attr_ex){ .attr = { %llu, %llu, %llu }, .pd = %s,",
		NUMBER(call, MAX_WR), NUMBER(call, MAX_SGE), NUMBER(call, LIMIT),
		NAME(w, call, PD));
	if (HAS(call, XRCD))
		export_line(w, "\t.srq_type = IBV_SRQT_XRC, .xrcd = %s, .cq = %s,",
			    NAME(w, call, XRCD), export_cq(w, GET(call, CQ)));
	export_line(w, "\t.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD%s };",
		    HAS(call, XRCD) ? " | IBV_SRQ_INIT_ATTR_XRCD | IBV_SRQ_INIT_ATTR_CQ" : "");
	if (GET(call, VIA) == BF_VIA_PLAIN)
		expression = "ibv_create_srq(srq_init.pd, (struct ibv_srq_init_attr *)&srq_init)";
	if (export_creation(w, call, reply, expression) && HAS(reply, SRQ_NUM) && !w->is_decisive)
		export_remember(w, BF_F_SRQ_NUM, GET(call, ID), GET(reply, SRQ_NUM),
				export_phrase(w, "srq_number(%s)", NAME(w, call, ID)));
}

static void modify_srq(struct writer *w, const struct bf_record *call,
		       const struct bf_record *reply)
{
	export_line(w,
		    "srq_init.attr = (struct ibv_srq_attr){ .max_wr = %llu, .srq_limit = %llu };",
		    NUMBER(call, MAX_WR), NUMBER(call, LIMIT));
	export_attempt(w, reply,
		       export_phrase(w, "ibv_modify_srq(%s, &srq_init.attr, %s | %s)",
				     NAME(w, call, TARGET),
				     HAS(call, MAX_WR) ? "IBV_SRQ_MAX_WR" : "0",
				     HAS(call, LIMIT) ? "IBV_SRQ_LIMIT" : "0"));
}

static void rereg_mr(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	export_attempt(w, reply,
		       export_phrase(w, "(ibv_rereg_mr(%s, %s, %s, %s, %llu, %s) ? errno : 0)",
				     NAME(w, call, TARGET), WORDS(w, call, CHANGE),
				     NAME(w, call, PD), export_pointer(w, GET(call, ADDRESS)),
				     NUMBER(call, LEN), WORDS(w, call, ACCESS)));
	if (reply)
		remember_keys(w, GET(call, TARGET), reply);
}

static void destroy(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	static const char *const destructors[] = {
		"ibv_dealloc_pd", "ibv_dealloc_td",	 "ibv_dereg_mr",
		"ibv_dealloc_mw", "mlx5dv_destroy_mkey", "ibv_destroy_comp_channel",
		"ibv_destroy_cq", "ibv_destroy_srq",	 "ibv_close_xrcd",
		"ibv_destroy_qp", "ibv_destroy_ah",
	};
	struct thing *thing = export_thing(w, GET(call, TARGET));

	if (!thing->kind)
		return;
	export_attempt(w, reply,
		       export_phrase(w, "%s(%s)", destructors[__builtin_ctz(thing->kind)],
				     export_cq(w, GET(call, TARGET))));
	thing->alive = !reply || GET(reply, RESULT);
}

static const char *plain_call(struct writer *w, const struct bf_record *call)
{
	const char *target = export_cq(w, GET(call, TARGET));

	switch (call->op) {
	case BF_OP_CHECK_MKEY:
		return export_phrase(w, "mlx5dv_mkey_check(%s, &mkey_error)", target);
	case BF_OP_RESIZE_CQ:
		return export_phrase(w, "ibv_resize_cq(%s, %llu)", target, NUMBER(call, CQE));
	case BF_OP_ARM_CQ:
		return export_phrase(w, "ibv_req_notify_cq(%s, %llu)", target,
				     NUMBER(call, SOLICITED_ONLY));
	case BF_OP_GET_CQ_EVENT:
		return export_phrase(w, "take_cq_event(%s)", target);
	case BF_OP_QUERY_SRQ:
		return export_phrase(w, "ibv_query_srq(%s, &srq_init.attr)", target);
	case BF_OP_QUERY_QP:
		return export_phrase(
			w, "query(%s, %s)", target,
			export_thing(w, GET(call, TARGET))->type == BF_QP_DCT ? "0" : "IBV_QP_CAP");
	case BF_OP_CONNECT:
		return export_phrase(w, "connect_iwarp(%s, %s, %llu)", target, NAME(w, call, PEER),
				     NUMBER(call, RD_ATOMIC));
	default:
		return export_phrase(w, "cancel(%s, %s)", target,
				     export_wr_id(w, GET(call, WR_ID)));
	}
}

static void call_plainly(struct writer *w, const struct bf_record *call,
			 const struct bf_record *reply)
{
	export_attempt(w, reply, plain_call(w, call));
	if (call->op == BF_OP_ARM_CQ)
		export_line(w, "virtual_nic(\"notice\", 0);");
}

static void poll_cq(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	export_line(w, "result = poll_for(%s, %llu, %llu);", export_cq(w, GET(call, TARGET)),
		    reply ? NUMBER(reply, COUNT) : 1, NUMBER(call, COUNT));
}

static void poll_stepwise(struct writer *w, const struct bf_record *call,
			  BF_UNUSED const struct bf_record *reply)
{
	struct thing *cq = export_thing(w, GET(call, TARGET));
	const char *name = NAME(w, call, TARGET);

	if (call->op == BF_OP_END_POLL) {
		export_line(w, "end_polling(%s);", name);
		return;
	}
	export_line(w, "result = %s(%s, %#x);",
		    call->op == BF_OP_START_POLL ? "start_polling" : "poll_next", name,
		    (unsigned)cq->readers);
}

void export_drain_all(struct writer *w)
{
	for (size_t id = 1; id < w->thing_count; id++) {
		const struct thing *cq = &w->things[id];
		const char *name = export_object(w, id);

		if (cq->kind != BF_KIND_CQ || !cq->alive)
			continue;
		if (!cq->extended)
			export_line(w, "drain(%s);", name);
		else
			export_line(w, "drain_extended(%s, %#x);", name, (unsigned)cq->readers);
	}
}

static void choose(struct writer *w, const struct bf_record *call,
		   BF_UNUSED const struct bf_record *reply)
{
	const struct bf_parameter *parameter;

	if (call->op == BF_OP_STEP)
		export_line(w, "virtual_nic(\"step_once\", 0);");
	for (size_t i = 0; (parameter = bf_parameter_at(call->op, i)); i++) {
		unsigned long long value = bf_get(call, parameter->field);

		if (!bf_has(call, parameter->field))
			continue;
		if (parameter->field == BF_F_EAGER)
			w->is_eager = value;
		else if (parameter->field == BF_F_FAIL_ALLOC)
			export_line(w, "failing_allocation = %llu;", value);
		else
			export_line(w, "virtual_nic(\"%s\", %llu);",
				    bf_fields[parameter->field].name, value);
	}
}

static export_handler *const handlers[BF_OP_COUNT] = {
	[BF_OP_ALLOC_PD] = create,
	[BF_OP_ALLOC_TD] = create,
	[BF_OP_PARENT_DOMAIN] = create,
	[BF_OP_REG_MR] = create,
	[BF_OP_REREG_MR] = rereg_mr,
	[BF_OP_ALLOC_MW] = create,
	[BF_OP_CREATE_MKEY] = create,
	[BF_OP_CHECK_MKEY] = call_plainly,
	[BF_OP_CREATE_CHANNEL] = create,
	[BF_OP_CREATE_CQ] = export_create_cq,
	[BF_OP_RESIZE_CQ] = call_plainly,
	[BF_OP_ARM_CQ] = call_plainly,
	[BF_OP_GET_CQ_EVENT] = call_plainly,
	[BF_OP_OPEN_XRCD] = create,
	[BF_OP_CREATE_SRQ] = create_srq,
	[BF_OP_MODIFY_SRQ] = modify_srq,
	[BF_OP_QUERY_SRQ] = call_plainly,
	[BF_OP_CREATE_AH] = create,
	[BF_OP_CREATE_QP] = export_create_qp,
	[BF_OP_MODIFY_QP] = export_modify_qp,
	[BF_OP_QUERY_QP] = call_plainly,
	[BF_OP_CONNECT] = call_plainly,
	[BF_OP_DESTROY] = destroy,
	[BF_OP_BATCH] = export_batch,
	[BF_OP_CANCEL] = call_plainly,
	[BF_OP_POLL] = poll_cq,
	[BF_OP_START_POLL] = poll_stepwise,
	[BF_OP_NEXT_POLL] = poll_stepwise,
	[BF_OP_END_POLL] = poll_stepwise,
	[BF_OP_STEP] = choose,
	[BF_OP_CHOOSE] = choose,
};

void export_call(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	if (GET(call, VIA) == BF_VIA_DEVX)
		w->obstacle = "objects that are built from raw commands have no C form";
	else if (handlers[call->op])
		handlers[call->op](w, call, reply);
	w->is_settled &=
		call->op != BF_OP_BATCH && call->op != BF_OP_MODIFY_QP && call->op != BF_OP_DESTROY;
}
