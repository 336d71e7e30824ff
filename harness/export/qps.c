#include "harness/export/qps.h"

#include "harness/export/statements.h"

#define IS_EFA(w) ((w)->device->features & BF_BIT(BF_HAS_EFA))
#define DIRECT_READERS_SHIFT 32

static const char *direct_cq(struct writer *w, const struct bf_record *call)
{
	bool pads = GET(call, CQ_FLAGS) & BF_CQ_PAD;

	if (IS_EFA(w))
		return export_phrase(
			w,
			"efadv_create_cq(context, &cq_init,\n\t\t&(struct efadv_cq_init_attr){ "
			".wc_flags = %#llx }, sizeof(struct efadv_cq_init_attr))",
			NUMBER(call, READERS) >> DIRECT_READERS_SHIFT);
	return export_phrase(w,
			     "mlx5dv_create_cq(context, &cq_init, &(struct "
			     "mlx5dv_cq_init_attr){\n\t\t.comp_mask = %s%s, .cqe_size = %llu%s })",
			     HAS(call, CQE_SIZE) ? "MLX5DV_CQ_INIT_ATTR_MASK_CQE_SIZE" : "0",
			     pads ? " | MLX5DV_CQ_INIT_ATTR_MASK_FLAGS" : "",
			     NUMBER(call, CQE_SIZE),
			     pads ? ", .flags = MLX5DV_CQ_INIT_ATTR_FLAGS_CQE_PAD" : "");
}

void export_create_cq(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	struct object *cq = export_object(w, GET(call, ID));
	uint64_t flags = GET(call, CQ_FLAGS) & (BF_CQ_SINGLE_THREADED | BF_CQ_IGNORE_OVERRUN);

	if (GET(call, VIA) == BF_VIA_PLAIN) {
		export_creation(w, call, reply,
				"ibv_create_cq(context, $cqe, $channel, $channel, $vector)");
		return;
	}
	cq->extended = true;
	cq->readers = (uint32_t)GET(call, READERS);
	export_template(w, call,
			"cq_init = (struct ibv_cq_init_attr_ex){ "
			".cqe = $cqe, .channel = $channel, .comp_vector = $vector,");
	export_line(w, "\t.wc_flags = %s };", export_value(w, BF_F_READERS, cq->readers));
	if (HAS(call, CHANNEL))
		export_line(w, "cq_init.cq_context = cq_init.channel;");
	if (flags) {
		export_line(w, "cq_init.comp_mask |= IBV_CQ_INIT_ATTR_MASK_FLAGS;");
		export_line(
			w, "cq_init.flags = %s | %s;",
			flags & BF_CQ_SINGLE_THREADED ? "IBV_CREATE_CQ_ATTR_SINGLE_THREADED" : "0",
			flags & BF_CQ_IGNORE_OVERRUN ? "IBV_CREATE_CQ_ATTR_IGNORE_OVERRUN" : "0");
	}
	if (HAS(call, PD)) {
		export_line(w, "cq_init.comp_mask |= IBV_CQ_INIT_ATTR_MASK_PD;");
		export_template(w, call, "cq_init.parent_domain = $pd;");
	}
	export_creation(w, call, reply,
			GET(call, VIA) == BF_VIA_EX ? "ibv_create_cq_ex(context, &cq_init)"
						    : direct_cq(w, call));
}

static void add_direct(struct writer *w, const char *mask, const char *assignment)
{
	export_line(w, "mlx5_init.comp_mask |= MLX5DV_QP_INIT_ATTR_MASK_%s;", mask);
	export_line(w, "mlx5_init.%s;", assignment);
}

static const char *mlx5_qp(struct writer *w, const struct bf_record *call)
{
	uint64_t ops = GET(call, OPS) >> BF_OPS_DV_SHIFT << BF_OPS_DV_SHIFT;

	export_line(w, "mlx5_init = (struct mlx5dv_qp_init_attr){ 0 };");
	if (GET(call, SCATTER) != BF_SCATTER_DEFAULT)
		add_direct(
			w, "QP_CREATE_FLAGS",
			export_phrase(w, "create_flags |= MLX5DV_QP_CREATE_%s_SCATTER_TO_CQE",
				      GET(call, SCATTER) == BF_SCATTER_ON ? "ALLOW" : "DISABLE"));
	if (GET(call, QP_FLAGS) & BF_QP_SIG_PIPELINING)
		add_direct(w, "QP_CREATE_FLAGS", "create_flags |= MLX5DV_QP_CREATE_SIG_PIPELINING");
	if (ops)
		add_direct(w, "SEND_OPS_FLAGS",
			   export_phrase(w, "send_ops_flags = %s", export_value(w, BF_F_OPS, ops)));
	if (GET(call, TYPE) == BF_QP_DC)
		add_direct(w, "DC", "dc_init_attr.dc_type = MLX5DV_DCTYPE_DCI");
	if (GET(call, TYPE) == BF_QP_DCT)
		add_direct(w, "DC",
			   export_phrase(w,
					 "dc_init_attr = (struct mlx5dv_dc_init_attr){ "
					 "MLX5DV_DCTYPE_DCT, { %#llx } }",
					 NUMBER(call, QKEY)));
	return "mlx5dv_create_qp(context, &qp_init, &mlx5_init)";
}

static const char *creating_call(struct writer *w, const struct bf_record *call)
{
	bool is_plain = GET(call, VIA) == BF_VIA_PLAIN;

	if (GET(call, TYPE) == BF_QP_SRD && is_plain)
		return "efadv_create_driver_qp(qp_init.pd, (struct ibv_qp_init_attr *)&qp_init, "
		       "EFADV_QP_DRIVER_TYPE_SRD)";
	if (GET(call, TYPE) == BF_QP_SRD)
		return export_phrase(
			w,
			"efadv_create_qp_ex(context, &qp_init, &(struct efadv_qp_init_attr){\n"
			"\t\t.driver_qp_type = EFADV_QP_DRIVER_TYPE_SRD%s }, sizeof(struct "
			"efadv_qp_init_attr))",
			GET(call, QP_FLAGS) & BF_QP_UNSOLICITED
				? ", .flags = EFADV_QP_FLAGS_UNSOLICITED_WRITE_RECV"
				: "");
	if (is_plain)
		return "ibv_create_qp(qp_init.pd, (struct ibv_qp_init_attr *)&qp_init)";
	return GET(call, VIA) == BF_VIA_EX ? "ibv_create_qp_ex(context, &qp_init)"
					   : mlx5_qp(w, call);
}

static void remember_number(struct writer *w, uint64_t id, const struct bf_record *reply)
{
	export_remember(w, BF_F_QP_NUM, id, GET(reply, QP_NUM),
			export_phrase(w, "%s->qp_num", export_name(w, id)));
}

void export_create_qp(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	static const char *const types[BF_QP_TYPE_COUNT] = {
		[BF_QP_RC] = "RC",
		[BF_QP_UC] = "UC",
		[BF_QP_UD] = "UD",
		[BF_QP_XRC] = "XRC_SEND",
		[BF_QP_XRC_RECV] = "XRC_RECV",
	};
	enum bf_qp_type type = GET(call, TYPE) % BF_QP_TYPE_COUNT;

	export_object(w, GET(call, ID))->type = type;
	export_object(w, GET(call, ID))->signals_all = GET(call, SIG_ALL);
	export_line(w, "qp_init = (struct ibv_qp_init_attr_ex){ .qp_type = IBV_QPT_%s, .%s = %s%s,",
		    types[type] ?: "DRIVER", HAS(call, PD) ? "pd" : "xrcd",
		    HAS(call, PD) ? NAME(w, call, PD) : NAME(w, call, XRCD),
		    GET(call, SIG_ALL) ? ", .sq_sig_all = 1" : "");
	export_template(w, call, "\t.send_cq = $cq, .recv_cq = $recv_cq, .srq = $srq,");
	export_template(w, call,
			"\t.cap = { .max_send_wr = $max_send_wr, .max_recv_wr = $max_recv_wr,\n"
			"\t\t\t.max_send_sge = $max_send_sge, .max_recv_sge = $max_recv_sge, "
			".max_inline_data = $max_inline },");
	if (GET(call, OPS))
		export_line(w, "\t.send_ops_flags = %s,",
			    export_value(w, BF_F_OPS, (uint32_t)GET(call, OPS)));
	export_line(w, "\t.comp_mask = IBV_QP_INIT_ATTR_%s%s };", HAS(call, PD) ? "PD" : "XRCD",
		    GET(call, OPS) ? " | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS" : "");
	if (export_creation(w, call, reply, creating_call(w, call)) && type != BF_QP_DCT)
		remember_number(w, GET(call, ID), reply);
}

static const struct {
	const char *member;
	unsigned mask;
	enum bf_field field;
} attributes[] = {
	{ "qp_state", IBV_QP_STATE, BF_F_STATE },
	{ "qp_access_flags", IBV_QP_ACCESS_FLAGS, BF_F_ACCESS },
	{ "pkey_index", IBV_QP_PKEY_INDEX, BF_F_PKEY_INDEX },
	{ "port_num", IBV_QP_PORT, BF_F_PORT },
	{ "qkey", IBV_QP_QKEY, BF_F_QKEY },
	{ "path_mtu", IBV_QP_PATH_MTU, BF_F_MTU },
	{ "timeout", IBV_QP_TIMEOUT, BF_F_TIMEOUT },
	{ "retry_cnt", IBV_QP_RETRY_CNT, BF_F_RETRY },
	{ "rnr_retry", IBV_QP_RNR_RETRY, BF_F_RNR_RETRY },
	{ "rq_psn", IBV_QP_RQ_PSN, BF_F_PSN },
	{ "sq_psn", IBV_QP_SQ_PSN, BF_F_PSN },
	{ "max_rd_atomic", IBV_QP_MAX_QP_RD_ATOMIC, BF_F_RD_ATOMIC },
	{ "max_dest_rd_atomic", IBV_QP_MAX_DEST_RD_ATOMIC, BF_F_RD_ATOMIC },
	{ "min_rnr_timer", IBV_QP_MIN_RNR_TIMER, BF_F_RNR_TIMER },
};

void export_modify_qp(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	unsigned long long port = NUMBER(&w->device->limits, PORT);
	uint64_t mask = GET(call, MASK);

	fputs("\tattr = (struct ibv_qp_attr){", w->body);
	for (size_t i = 0; i < BF_COUNT(attributes); i++)
		if ((mask & attributes[i].mask) && bf_get(call, attributes[i].field))
			fprintf(w->body, " .%s = %s,", attributes[i].member,
				export_value(w, attributes[i].field,
					     bf_get(call, attributes[i].field)));
	if (mask & IBV_QP_DEST_QPN)
		fprintf(w->body, " .dest_qp_num = %s,",
			export_symbol(w, BF_F_QP_NUM, GET(call, REMOTE_QPN)));
	if (mask & IBV_QP_AV)
		fprintf(w->body, " .ah_attr = own_address(%llu),", port);
	if (mask & IBV_QP_ALT_PATH)
		fprintf(w->body, " .alt_ah_attr = own_address(%llu), .alt_port_num = %llu,", port,
			port);
	if (mask & IBV_QP_CUR_STATE)
		fprintf(w->body, " .cur_qp_state = %s->state,", NAME(w, call, TARGET));
	fputs(mask & IBV_QP_EN_SQD_ASYNC_NOTIFY ? " .en_sqd_async_notify = 1 };\n" : " };\n",
	      w->body);
	export_attempt(w, reply, export_expand(w, call, "ibv_modify_qp($target, &attr, $mask)"));
	if (reply && GET(reply, QP_NUM) && export_object(w, GET(call, TARGET))->type == BF_QP_DCT)
		remember_number(w, GET(call, TARGET), reply);
}

void export_query_qp(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	bool has_caps = export_object(w, GET(call, TARGET))->type != BF_QP_DCT;

	export_attempt(
		w, reply,
		export_expand(w, call,
			      has_caps ? "query($target, IBV_QP_CAP)" : "query($target, 0)"));
}
