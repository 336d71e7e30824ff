/* The calls that give addresses and attributes to AHs and QPs, and that read them back. */
#include "harness/export/hosts.h"
#include "harness/export/qps.h"
#include "harness/export/statements.h"
#include "harness/trace/address.h"

static const struct {
	const char *member;
	unsigned mask;
	enum bf_field field, otherwise;
} attributes[] = {
	{ "qp_state", IBV_QP_STATE, BF_F_STATE, 0 },
	{ "qp_access_flags", IBV_QP_ACCESS_FLAGS, BF_F_ACCESS, 0 },
	{ "pkey_index", IBV_QP_PKEY_INDEX, BF_F_PKEY_INDEX, 0 },
	{ "port_num", IBV_QP_PORT, BF_F_PORT, 0 },
	{ "qkey", IBV_QP_QKEY, BF_F_QKEY, 0 },
	{ "path_mtu", IBV_QP_PATH_MTU, BF_F_MTU, 0 },
	{ "timeout", IBV_QP_TIMEOUT, BF_F_TIMEOUT, 0 },
	{ "retry_cnt", IBV_QP_RETRY_CNT, BF_F_RETRY, 0 },
	{ "rnr_retry", IBV_QP_RNR_RETRY, BF_F_RNR_RETRY, 0 },
	{ "rq_psn", IBV_QP_RQ_PSN, BF_F_RQ_PSN, BF_F_PSN },
	{ "sq_psn", IBV_QP_SQ_PSN, BF_F_SQ_PSN, BF_F_PSN },
	{ "max_rd_atomic", IBV_QP_MAX_QP_RD_ATOMIC, BF_F_READS_OUT, BF_F_RD_ATOMIC },
	{ "max_dest_rd_atomic", IBV_QP_MAX_DEST_RD_ATOMIC, BF_F_READS_IN, BF_F_RD_ATOMIC },
	{ "min_rnr_timer", IBV_QP_MIN_RNR_TIMER, BF_F_RNR_TIMER, 0 },
	{ "path_mig_state", IBV_QP_PATH_MIG_STATE, BF_F_MIG_STATE, 0 },
	{ "cur_qp_state", IBV_QP_CUR_STATE, BF_F_CUR_STATE, 0 },
	{ "rate_limit", IBV_QP_RATE_LIMIT, BF_F_RATE_LIMIT, 0 },
	{ "cap.max_send_wr", IBV_QP_CAP, BF_F_MAX_SEND_WR, 0 },
	{ "cap.max_recv_wr", IBV_QP_CAP, BF_F_MAX_RECV_WR, 0 },
	{ "alt_pkey_index", IBV_QP_ALT_PATH, BF_F_ALT_PKEY_INDEX, BF_F_PKEY_INDEX },
	{ "alt_timeout", IBV_QP_ALT_PATH, BF_F_ALT_TIMEOUT, BF_F_TIMEOUT },
};

/* Changes the run's own address, which `variable` holds, as the call does. */
static void change_address(struct writer *w, const struct bf_record *call,
			   const struct bf_address_fields *fields, const char *variable)
{
	const struct {
		const char *member;
		enum bf_field field;
	} parts[] = {
		{ "sl", fields->sl },
		{ "src_path_bits", fields->path_bits },
		{ "static_rate", fields->static_rate },
		{ "is_global", fields->grh },
		{ "grh.traffic_class", fields->traffic_class },
		{ "grh.flow_label", fields->flow_label },
		{ "grh.hop_limit", fields->hop_limit },
		{ "grh.sgid_index", fields->sgid_index },
	};

	for (size_t i = 0; i < BF_COUNT(parts); i++)
		if (bf_has(call, parts[i].field))
			export_line(w, "%s.%s = %s;", variable, parts[i].member,
				    export_value(w, parts[i].field, bf_get(call, parts[i].field)));
	if (bf_has(call, fields->sgid_index))
		export_line(w, "%s.grh.dgid = %s_gid(%s.grh.sgid_index);", variable,
			    export_destination(w, call), variable);
	if (GET(call, DLID_PATH_BITS))
		export_line(w, "%s.dlid |= %llu & path_mask();", variable,
			    NUMBER(call, DLID_PATH_BITS));
}

void export_create_ah(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	export_line(w, "ah_attr = %s_address(%s);", export_destination(w, call),
		    VALUE(w, call, PORT));
	change_address(w, call, BF_PRIMARY_PATH, "ah_attr");
	if (GET(call, GROUP))
		export_line(w,
			    "ah_attr.is_global = 1, ah_attr.dlid = %#llx, "
			    "ah_attr.grh.dgid = *group_gid(%llu);",
			    BF_FIRST_MLID + NUMBER(call, GROUP), NUMBER(call, GROUP));
	export_creation(w, call, reply, "ibv_create_ah($pd, &ah_attr)");
}

static void write_attributes(struct writer *w, const struct bf_record *call, uint64_t mask)
{
	unsigned long long port = NUMBER(&w->device->limits, PORT);

	fputs("\tattr = (struct ibv_qp_attr){", w->body);
	for (size_t i = 0; i < BF_COUNT(attributes); i++) {
		enum bf_field field = attributes[i].field;
		uint64_t value =
			bf_get(call, bf_has(call, field) ? field : attributes[i].otherwise);

		if ((mask & attributes[i].mask) && value)
			fprintf(w->body, " .%s = %s,", attributes[i].member,
				export_value(w, field, value));
	}
	if (mask & IBV_QP_DEST_QPN)
		fprintf(w->body, " .dest_qp_num = %s,",
			export_symbol(w, BF_F_QP_NUM, GET(call, REMOTE_QPN)));
	if (mask & IBV_QP_AV)
		fprintf(w->body, " .ah_attr = %s_address(%llu),", export_destination(w, call),
			port);
	if (HAS(call, ALT_PORT))
		port = GET(call, ALT_PORT);
	if (mask & IBV_QP_ALT_PATH)
		fprintf(w->body, " .alt_ah_attr = %s_address(%llu), .alt_port_num = %llu,",
			export_destination(w, call), port, port);
	if ((mask & IBV_QP_CUR_STATE) && !HAS(call, CUR_STATE))
		fprintf(w->body, " .cur_qp_state = %s->state,", NAME(w, call, TARGET));
	if ((mask & IBV_QP_EN_SQD_ASYNC_NOTIFY) &&
	    (!HAS(call, SQD_NOTIFY) || GET(call, SQD_NOTIFY)))
		fputs(" .en_sqd_async_notify = 1", w->body);
	fputs(" };\n", w->body);
}

void export_modify_qp(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	uint64_t mask = GET(call, MASK);

	write_attributes(w, call, mask);
	if (mask & IBV_QP_AV)
		change_address(w, call, BF_PRIMARY_PATH, "attr.ah_attr");
	if (mask & IBV_QP_ALT_PATH)
		change_address(w, call, BF_ALTERNATE_PATH, "attr.alt_ah_attr");
	export_attempt(w, reply, export_expand(w, call, "ibv_modify_qp($target, &attr, $mask)"));
	if (reply && GET(reply, QP_NUM) && export_object(w, GET(call, TARGET))->type == BF_QP_DCT)
		export_remember_number(w, GET(call, TARGET), reply);
}

void export_query_qp(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	const char *template = "query($target, IBV_QP_STATE | IBV_QP_CAP)";

	if (HAS(call, MASK))
		template = "query($target, $mask)";
	else if (export_object(w, GET(call, TARGET))->type == BF_QP_DCT)
		template = "query($target, IBV_QP_STATE)";
	export_attempt(w, reply, export_expand(w, call, template));
}

void export_set_ece(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	static const char *const vendors[] = { [BF_ECE_OWN] = "own_vendor()",
					       [BF_ECE_ZERO] = "0",
					       [BF_ECE_OTHER] = "own_vendor() + 1" };

	if (HAS(call, ECE))
		export_template(w, call, "ece.options = $ece;");
	else
		export_template(w, call, "ibv_query_ece($target, &ece);");
	export_line(w, "ece.vendor_id = %s, ece.comp_mask = %s;",
		    vendors[GET(call, ECE_VENDOR) % BF_COUNT(vendors)],
		    GET(call, UNKNOWN) ? "1 << 30" : "0");
	export_attempt(w, reply, export_expand(w, call, "ibv_set_ece($target, &ece)"));
}
