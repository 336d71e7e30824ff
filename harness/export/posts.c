#include "harness/export/posts.h"

#include "harness/export/statements.h"
#include "harness/trace/setters.h"
#include "harness/trace/wqe.h"
#include "src/program/requests.h"

static void write_sges(struct writer *w, const struct bf_record *request, const char *type,
		       const char *(*address)(struct writer *, uint64_t), const char *extra)
{
	if (!request->sge_count) {
		fputs("NULL", w->body);
		return;
	}
	fprintf(w->body, "(struct %s[]){", type);
	for (size_t i = 0; i < request->sge_count; i++) {
		const struct bf_sge *sge = &request->sges[i];

		fprintf(w->body, "%s{ %s, %u", i ? ",\n\t\t\t" : " ", address(w, sge->address),
			sge->length);
		if (extra)
			fprintf(w->body, "%s, %s", extra, export_symbol(w, BF_F_LKEY, sge->key));
		fputs(" }", w->body);
	}
	fputs(" }", w->body);
}

static void write_sge_list(struct writer *w, const struct bf_record *request)
{
	write_sges(w, request, "ibv_sge", export_address, "");
}

/* The REQUESTs of a batch stand just before its CALL. */
static const struct bf_record *first_request(const struct bf_record *call)
{
	return call - GET(call, COUNT);
}

static const char *bind_info(struct writer *w, const struct bf_record *request)
{
	return export_phrase(w, "{ %s, %s, %llu, %s }", NAME(w, request, MR),
			     export_address(w, GET(request, ADDRESS)), NUMBER(request, LEN),
			     VALUE(w, request, ACCESS));
}

/* Returns the variable of a window's next rkey. */
static const char *next_rkey(struct writer *w, const struct bf_record *request)
{
	uint32_t rkey = GET(request, RKEY), before = (rkey & ~0xffU) | ((rkey - 1) & 0xff);

	export_remember(w, BF_F_RKEY, GET(request, MW), rkey,
			export_phrase(w, "ibv_inc_rkey(%s)", export_symbol(w, BF_F_RKEY, before)));
	return export_symbol(w, BF_F_RKEY, rkey);
}

static void write_member(struct writer *w, const struct bf_record *request, const char *template)
{
	fputs(export_expand(w, request, template), w->body);
}

static void write_send_members(struct writer *w, const struct bf_record *request, const char *rkey)
{
	uint64_t op = GET(request, OP);

	fprintf(w->body, ",\n\t\t.opcode = %s, .send_flags = %s",
		rkey ? "IBV_WR_BIND_MW" : VALUE(w, request, OP), VALUE(w, request, FLAGS));
	if (rkey)
		fprintf(w->body, ",\n\t\t.bind_mw = { %s, %s, %s }", NAME(w, request, MW), rkey,
			bind_info(w, request));
	else if (HAS(request, INVALIDATE))
		write_member(w, request, ", .invalidate_rkey = $invalidate");
	else if (bf_opcode_is(op, BF_REQUEST_IMMEDIATE))
		write_member(w, request, ", .imm_data = htobe32($imm)");
	if (HAS(request, SRQ_NUM))
		write_member(w, request, ", .qp_type.xrc.remote_srqn = $srq_num");
	if (HAS(request, AH))
		write_member(w, request, ",\n\t\t.wr.ud = { $ah, $remote_qpn, $qkey }");
	else if (bf_opcode_is(op, BF_REQUEST_ATOMIC))
		write_member(w, request, ",\n\t\t.wr.atomic = { $remote, $compare, $swap, $rkey }");
	else if (HAS(request, REMOTE))
		write_member(w, request, ",\n\t\t.wr.rdma = { $remote, $rkey }");
}

static const char *write_list(struct writer *w, const struct bf_record *call)
{
	const struct bf_record *requests = first_request(call);
	bool receives = requests->op == BF_OP_POST_RECV;
	size_t count = GET(call, COUNT), list = requests - w->records;
	const char *function = receives ? "post_receives" : "post_sends";

	export_line(w, "struct ibv_%s_wr list%zu[%zu];", receives ? "recv" : "send", list, count);
	for (size_t i = 0; i < count; i++) {
		const struct bf_record *request = &requests[i];
		const char *rkey = request->op == BF_OP_POST_BIND ? next_rkey(w, request) : NULL;

		fprintf(w->body,
			"\tlist%zu[%zu] = (struct ibv_%s_wr){ .wr_id = %s, .num_sge = "
			"%zu,\n\t\t.sg_list = ",
			list, i, receives ? "recv" : "send", export_wr_id(w, GET(request, WR_ID)),
			request->sge_count);
		write_sge_list(w, request);
		if (!receives)
			write_send_members(w, request, rkey);
		fputs(" };\n", w->body);
	}
	if (export_object(w, GET(call, TARGET))->kind == BF_KIND_SRQ)
		function = "post_to_srq";
	return export_phrase(w, "%s(%s, list%zu, %zu)", function, NAME(w, call, TARGET), list,
			     count);
}

static void set_data(struct writer *w, const struct bf_record *request)
{
	bool is_inline = GET(request, FLAGS) & IBV_SEND_INLINE;
	const struct bf_sge *sge = request->sges;

	if (request->sge_count == 1 && GET(request, SETTER) == BF_SETTER_AUTO) {
		if (is_inline)
			export_line(w, "ibv_wr_set_inline_data(qpx, %s, %u);",
				    export_pointer(w, sge->address), sge->length);
		else
			export_line(w, "ibv_wr_set_sge(qpx, %s, %s, %u);",
				    export_symbol(w, BF_F_LKEY, sge->key),
				    export_address(w, sge->address), sge->length);
		return;
	}
	fprintf(w->body, "\tibv_wr_set_%s_list(qpx, %zu, ", is_inline ? "inline_data" : "sge",
		request->sge_count);
	if (is_inline)
		write_sges(w, request, "ibv_data_buf", export_pointer, NULL);
	else
		write_sge_list(w, request);
	fputs(");\n", w->body);
}

static void set_destination(struct writer *w, const struct bf_record *request)
{
	if (HAS(request, SRQ_NUM))
		export_template(w, request, "ibv_wr_set_xrc_srqn(qpx, $srq_num);");
	else if (HAS(request, STREAM))
		export_template(w, request,
				"mlx5dv_wr_set_dc_addr_stream(direct(qpx), $ah, $remote_qpn, "
				"DC_KEY($qkey), $stream);");
	else if (export_object(w, GET(request, TARGET))->type == BF_QP_DC)
		export_template(
			w, request,
			"mlx5dv_wr_set_dc_addr(direct(qpx), $ah, $remote_qpn, DC_KEY($qkey));");
	else if (HAS(request, AH))
		export_template(w, request, "ibv_wr_set_ud_addr(qpx, $ah, $remote_qpn, $qkey);");
	if (HAS(request, HINTS))
		export_template(
			w, request,
			"efadv_wr_set_processing_hints(efadv_qp_from_ibv_qp_ex(qpx), $hints);");
}

static void write_builder(struct writer *w, const struct bf_record *request, const char *template)
{
	if (template)
		export_line(w, "%s;", export_expand(w, request, template));
	else
		w->failure = "one of its requests has no builder";
}

static void build_post(struct writer *w, const struct bf_record *request)
{
	const struct bf_request_kind *kind = bf_request_kind(GET(request, OP));
	bool data_first = bf_sets_data_first(request);
	bool has_data = kind->traits & BF_REQUEST_DATA;

	write_builder(w, request, kind->c);
	if (has_data && data_first)
		set_data(w, request);
	if (has_data)
		set_destination(w, request);
	if (has_data && !data_first)
		set_data(w, request);
}

static const char *signature_domain(struct writer *w, const struct bf_record *request,
				    uint64_t kind, uint64_t block)
{
	static const uint64_t seeds[] = {
		[BF_SEED_ONES] = UINT64_MAX, [BF_SEED_ZEROS] = 0, [BF_SEED_INVALID] = 0x1234
	};
	uint64_t seed = seeds[GET(request, SEED) % BF_COUNT(seeds)];
	const char *mask = GET(request, SETTERS) == BF_SETTERS_DOMAIN_MASK ? "1 << 30" : "0";

	if (kind == BF_SIGNATURE_NONE)
		return "NULL";
	if (!bf_signature_is_t10dif(kind))
		return export_phrase(w, "CRC_DOMAIN(%" PRIu64 ", %s, %u, %#" PRIx64 ")", block,
				     mask, bf_signature_crc_type(kind),
				     kind == BF_SIGNATURE_CRC64 ? seed : (uint32_t)seed);
	return export_phrase(
		w, "T10DIF_DOMAIN(%" PRIu64 ", %s, MLX5DV_SIG_T10DIF_%s, %#x, %#llx, %#llx, %#llx)",
		block, mask, kind == BF_SIGNATURE_T10DIF_CRC ? "CRC" : "CSUM", (uint16_t)seed,
		NUMBER(request, APP_TAG), NUMBER(request, REF_TAG), NUMBER(request, DIF_FLAGS));
}

static void write_layout(struct writer *w, const struct bf_record *request)
{
	if (GET(request, LAYOUT) == BF_LAYOUT_LIST) {
		fprintf(w->body, "%zu, ", request->sge_count);
		write_sge_list(w, request);
	} else {
		char skip[32];

		snprintf(skip, sizeof(skip), ", %llu", NUMBER(request, SKIP));
		fprintf(w->body, "%llu, %zu, ", NUMBER(request, ROUNDS), request->sge_count);
		write_sges(w, request, "mlx5dv_mr_interleaved", export_address, skip);
	}
	fputs(");\n", w->body);
}

static const char *undefined_bit(const struct bf_record *request, enum bf_setters member)
{
	return GET(request, SETTERS) == member ? " | 1 << 30" : "";
}

static void set_signature(struct writer *w, const struct bf_record *request)
{
	export_line(w,
		    "mlx5dv_wr_set_mkey_sig_block(direct(qpx), &(struct mlx5dv_sig_block_attr){\n"
		    "\t\t.mem = %s,\n\t\t.wire = %s,\n\t\t.flags = %d%s, .check_mask = %#llx, "
		    ".copy_mask = %#llx, .comp_mask = 0%s });",
		    signature_domain(w, request, GET(request, MEM_SIG), GET(request, BLOCK)),
		    signature_domain(w, request, GET(request, WIRE_SIG), GET(request, WIRE_BLOCK)),
		    HAS(request, COPY_MASK), undefined_bit(request, BF_SETTERS_SIG_FLAGS),
		    NUMBER(request, CHECK_MASK), NUMBER(request, COPY_MASK),
		    undefined_bit(request, BF_SETTERS_SIG_MASK));
}

static void set_tag(struct writer *w, const struct bf_record *request)
{
	export_remember(w, BF_F_RKEY, GET(request, MKEY), GET(request, RKEY),
			export_phrase(w, "(%s->rkey & ~0xff) | %#x", NAME(w, request, MKEY),
				      (uint8_t)GET(request, RKEY)));
	export_template(w, request, "$mkey->lkey = $mkey->rkey = $rkey;");
}

static void build_mkey(struct writer *w, const struct bf_record *request)
{
	const char *layout = GET(request, LAYOUT) == BF_LAYOUT_LIST ? "list" : "interleaved";
	enum bf_mkey_setter setters[BF_MOST_SETTERS];
	size_t count = bf_mkey_setters(request, setters);

	if (HAS(request, RKEY))
		set_tag(w, request);
	if (GET(request, BUILDER) == BF_BUILDER_LEGACY) {
		fprintf(w->body, "\tmlx5dv_wr_mr_%s(direct(qpx), %s, %s,\n\t\t", layout,
			NAME(w, request, MKEY), VALUE(w, request, ACCESS));
		write_layout(w, request);
		return;
	}
	export_line(w,
		    "mlx5dv_wr_mkey_configure(direct(qpx), %s, %zu, &(struct "
		    "mlx5dv_mkey_conf_attr){ %s%s, 0%s });",
		    NAME(w, request, MKEY), count,
		    GET(request, RESET_SIG) ? "MLX5DV_MKEY_CONF_FLAG_RESET_SIG_ATTR" : "0",
		    undefined_bit(request, BF_SETTERS_CONF_FLAGS),
		    undefined_bit(request, BF_SETTERS_CONF_MASK));
	for (size_t i = 0; i < count; i++) {
		if (setters[i] == BF_SET_ACCESS) {
			export_template(w, request,
					"mlx5dv_wr_set_mkey_access_flags(direct(qpx), $access);");
		} else if (setters[i] == BF_SET_LAYOUT) {
			fprintf(w->body, "\tmlx5dv_wr_set_mkey_layout_%s(direct(qpx), ", layout);
			write_layout(w, request);
		} else {
			set_signature(w, request);
		}
	}
}

static void put(struct writer *w, size_t offset, unsigned bits, const char *value)
{
	export_line(w, "*(uint%u_t *)(wqe + %zu) = htobe%u(%s);", bits, offset, bits, value);
}

static void write_raw_data(struct writer *w, const struct bf_record *request, size_t offset)
{
	bool is_inline = (GET(request, FLAGS) & IBV_SEND_INLINE) && GET(request, LEN);

	if (is_inline) {
		put(w, offset, 32,
		    export_phrase(w, "MLX5_INLINE_SEG | %u",
				  bf_wqe_field(request, BF_WQE_BYTE_COUNT, GET(request, LEN))));
		offset += sizeof(uint32_t);
	}
	for (const struct bf_sge *sge = request->sges; sge < request->sges + request->sge_count;
	     sge++) {
		if (sge->length && is_inline)
			export_line(w, "memcpy(wqe + %zu, %s, %u);", offset,
				    export_pointer(w, sge->address), sge->length);
		else if (sge->length)
			export_line(w, "mlx5dv_%sset_data_seg((void *)(wqe + %zu), %u, %s, %s);",
				    GET(request, X86_SETTERS) ? "x86_" : "", offset,
				    bf_wqe_field(request, BF_WQE_BYTE_COUNT, sge->length),
				    export_symbol(w, BF_F_LKEY, sge->key),
				    export_address(w, sge->address));
		offset += is_inline || !sge->length ? sge->length : BF_WQE_SEGMENT;
	}
}

static void build_raw(struct writer *w, const struct bf_record *request)
{
	bool swaps = GET(request, OP) == IBV_WR_ATOMIC_CMP_AND_SWP;
	size_t offset = BF_WQE_SEGMENT;
	struct bf_wqe_control control =
		bf_wqe_control(request, export_object(w, GET(request, TARGET))->signals_all);
	const char *number = export_phrase(w, "%s->qp_num", NAME(w, request, TARGET));

	/* The calls of older traces do not name their dangers. */
	w->danger = w->danger ?: bf_wqe_danger(request);
	export_line(w, "memset(wqe, 0, sizeof(wqe));");
	export_line(w,
		    "mlx5dv_%sset_ctrl_seg((void *)wqe, 0, %#x, %#x, %s, %#x, %u, 0, htobe32(%s));",
		    GET(request, X86_SETTERS) ? "x86_" : "", control.opcode, control.opmod,
		    GET(request, WQE_FIELD) == BF_WQE_QPN ? VALUE(w, request, WQE_VALUE) : number,
		    control.flags, control.segments,
		    HAS(request, INVALIDATE) ? export_symbol(w, BF_F_RKEY, control.immediate)
					     : export_phrase(w, "%#x", control.immediate));
	if (HAS(request, AH)) {
		export_template(w, request,
				"set_address((void *)(wqe + 16), $ah, $remote_qpn, $qkey);");
		offset = bf_wqe_header_bytes(request);
	} else if (HAS(request, REMOTE)) {
		put(w, offset, 64, export_address(w, GET(request, REMOTE)));
		put(w, offset + sizeof(uint64_t), 32,
		    export_symbol(w, BF_F_RKEY, GET(request, RKEY)));
		offset += BF_WQE_SEGMENT;
	}
	if (bf_opcode_is(GET(request, OP), BF_REQUEST_ATOMIC)) {
		put(w, offset, 64,
		    export_phrase(w, "%#llx",
				  swaps ? NUMBER(request, SWAP) : NUMBER(request, COMPARE)));
		put(w, offset + sizeof(uint64_t), 64,
		    export_phrase(w, "%#llx", swaps ? NUMBER(request, COMPARE) : 0));
		offset += BF_WQE_SEGMENT;
	}
	write_raw_data(w, request, offset);
	export_line(w, "mlx5dv_wr_raw_wqe(direct(qpx), wqe);");
}

static void build(struct writer *w, const struct bf_record *request, enum bf_api api)
{
	uint64_t flags = GET(request, FLAGS) & ~(request->op == BF_OP_POST ? IBV_SEND_INLINE : 0);

	export_line(w, "qpx->wr_id = %s;", export_wr_id(w, GET(request, WR_ID)));
	export_line(w, "qpx->wr_flags = %s;", export_value(w, BF_F_FLAGS, flags));
	if (api == BF_API_RAW) {
		build_raw(w, request);
	} else if (request->op == BF_OP_POST) {
		build_post(w, request);
	} else if (request->op == BF_OP_POST_MKEY) {
		build_mkey(w, request);
	} else if (request->op == BF_OP_POST_BIND) {
		const char *rkey = next_rkey(w, request);

		export_line(w, "ibv_wr_bind_mw(qpx, %s, %s, &(struct ibv_mw_bind_info)%s);",
			    NAME(w, request, MW), rkey, bind_info(w, request));
	} else {
		write_builder(w, request, bf_operations[request->op].c.call);
	}
}

static const char *write_session(struct writer *w, const struct bf_record *call)
{
	export_line(w, "qpx = ibv_qp_to_qp_ex(%s);", NAME(w, call, TARGET));
	export_line(w, "ibv_wr_start(qpx);");
	for (size_t i = 0; i < GET(call, COUNT); i++)
		build(w, &first_request(call)[i], GET(call, API));
	if (GET(call, FINISH) == BF_FINISH_COMPLETE)
		return "ibv_wr_complete(qpx)";
	export_line(w, "ibv_wr_abort(qpx);");
	return NULL;
}

static const char *write_bind(struct writer *w, const struct bf_record *request)
{
	next_rkey(w, request);
	return export_phrase(w, "ibv_bind_mw(%s, %s, &(struct ibv_mw_bind){ %s, %s,\n\t\t%s })",
			     NAME(w, request, TARGET), NAME(w, request, MW),
			     export_wr_id(w, GET(request, WR_ID)), VALUE(w, request, FLAGS),
			     bind_info(w, request));
}

static bool has_its_requests(const struct writer *w, const struct bf_record *call)
{
	uint64_t count = GET(call, COUNT);

	if (count > (uint64_t)(call - w->records) || (!count && GET(call, API) != BF_API_WR))
		return false;
	for (const struct bf_record *request = call - count; request < call; request++)
		if (request->kind != BF_RECORD_REQUEST)
			return false;
	return true;
}

void export_batch(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	const char *expression;

	if (!has_its_requests(w, call)) {
		w->failure = "a batch lacks its requests";
		return;
	}
	if (GET(call, API) == BF_API_BIND_MW)
		expression = write_bind(w, first_request(call));
	else if (GET(call, API) == BF_API_WR || GET(call, API) == BF_API_RAW)
		expression = write_session(w, call);
	else
		expression = write_list(w, call);
	if (expression)
		export_attempt(w, reply, expression);
	if (w->is_eager)
		export_line(w, "let_device_run();");
}
