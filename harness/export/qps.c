#include "harness/export/qps.h"

#include "harness/export/statements.h"
#include "harness/trace/address.h"

#define IS_EFA(w) ((w)->device->features & BF_BIT(BF_HAS_EFA))
#define DIRECT_READERS_SHIFT 32
#define UNKNOWN_BIT "1 << 30"
#define IS_UNKNOWN(call, member) (GET(call, UNKNOWN) == BF_UNKNOWN_##member)

/* Writes a statement if the call has this `unknown`. */
static void spoil(struct writer *w, const struct bf_record *call, enum bf_unknown member,
		  const char *statement)
{
	if (GET(call, UNKNOWN) == member)
		export_line(w, "%s; /* which no header defines */", statement);
}

void export_leftover(struct writer *w, const struct bf_record *call, const char *whole,
		     const char *bit, const char *member)
{
	if (GET(call, LEFTOVERS))
		export_line(w, "LEAVE_OVER(%s.comp_mask & %s, %s.%s);", whole, bit, whole, member);
}

/* Returns the last arguments of a creating call of efadv, whose struct is in `efa_init`. */
static const char *efa_struct(struct writer *w, const struct bf_record *call, const char *member)
{
	const char *length = HAS(call, INLEN) ? VALUE(w, call, INLEN)
					      : export_phrase(w, "sizeof(efa_init.%s)", member);

	spoil(w, call, BF_UNKNOWN_DV_MASK,
	      export_phrase(w, "efa_init.%s.comp_mask = " UNKNOWN_BIT, member));
	if (IS_UNKNOWN(call, TAIL))
		length = "sizeof(efa_init)";
	spoil(w, call, BF_UNKNOWN_TAIL, "efa_init.bytes[sizeof(efa_init) - 1] = 1");
	spoil(w, call, BF_UNKNOWN_RESERVED, "efa_init.bytes[15] = 1");
	if (HAS(call, INLEN) && !IS_UNKNOWN(call, TAIL) && GET(call, INLEN) >= 16)
		export_line(w, "memset(efa_init.bytes + %s, 0xff, sizeof(efa_init) - %s);", length,
			    length);
	return export_phrase(w, "&efa_init.%s, %s", member, length);
}

static const char *efa_cq(struct writer *w, const struct bf_record *call)
{
	export_line(w, "memset(&efa_init, 0, sizeof(efa_init));");
	export_line(w, "efa_init.cq.wc_flags = %#llx;",
		    NUMBER(call, READERS) >> DIRECT_READERS_SHIFT);
	spoil(w, call, BF_UNKNOWN_DV_OPS, "efa_init.cq.wc_flags |= " UNKNOWN_BIT);
	if (HAS(call, DMABUF_LEN)) {
		size_t length = bf_cq_dmabuf_size(call);

		export_line(w, "efa_init.cq.flags = EFADV_CQ_INIT_FLAGS_EXT_MEM_DMABUF;");
		export_line(w, "make_dmabuf(efa_init.cq.ext_mem_dmabuf.buffer = map(%zu), %zu);",
			    length, length);
		export_template(w, call, "efa_init.cq.ext_mem_dmabuf.buffer += $dmabuf_offset;");
		export_template(w, call, "efa_init.cq.ext_mem_dmabuf.offset = $dmabuf_offset;");
		export_template(w, call, "efa_init.cq.ext_mem_dmabuf.length = $dmabuf_len;");
		export_line(w, "efa_init.cq.ext_mem_dmabuf.fd = dmabuf_fd;");
	}
	spoil(w, call, BF_UNKNOWN_DV_FLAGS, "efa_init.cq.flags |= " UNKNOWN_BIT);
	return export_phrase(w, "efadv_create_cq(context, &cq_init, %s)",
			     efa_struct(w, call, "cq"));
}

static void add_to_cq(struct writer *w, const struct bf_record *call, const char *mask,
		      const char *assignment)
{
	export_line(w, "mlx5_cq_init.comp_mask |= MLX5DV_CQ_INIT_ATTR_MASK_%s;", mask);
	export_line(w, "mlx5_cq_init.%s;", export_expand(w, call, assignment));
}

static const char *mlx5_cq(struct writer *w, const struct bf_record *call)
{
	export_line(w, "mlx5_cq_init = (struct mlx5dv_cq_init_attr){ 0 };");
	if (HAS(call, CQE_SIZE))
		add_to_cq(w, call, "CQE_SIZE", "cqe_size = $cqe_size");
	if (HAS(call, COMPRESSION))
		add_to_cq(w, call, "COMPRESSED_CQE", "cqe_comp_res_format = (uint8_t)$compression");
	if (GET(call, CQ_FLAGS) & BF_CQ_PAD)
		add_to_cq(w, call, "FLAGS", "flags |= MLX5DV_CQ_INIT_ATTR_FLAGS_CQE_PAD");
	if (IS_UNKNOWN(call, DV_FLAGS))
		add_to_cq(w, call, "FLAGS", "flags |= " UNKNOWN_BIT);
	spoil(w, call, BF_UNKNOWN_DV_MASK, "mlx5_cq_init.comp_mask |= " UNKNOWN_BIT);
#define OF_MLX5_CQ(bit, member) export_leftover(w, call, "mlx5_cq_init", #bit, #member);
#include "harness/trace/leftovers.def"
	return "mlx5dv_create_cq(context, &cq_init, &mlx5_cq_init)";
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
	spoil(w, call, BF_UNKNOWN_COMP_MASK, "cq_init.comp_mask |= " UNKNOWN_BIT);
	spoil(w, call, BF_UNKNOWN_FLAGS,
	      "cq_init.comp_mask |= IBV_CQ_INIT_ATTR_MASK_FLAGS, cq_init.flags |= " UNKNOWN_BIT);
	spoil(w, call, BF_UNKNOWN_OPS, "cq_init.wc_flags |= " UNKNOWN_BIT);
#define OF_CQ(bit, member) export_leftover(w, call, "cq_init", #bit, #member);
#include "harness/trace/leftovers.def"
	if (GET(call, VIA) == BF_VIA_EX)
		export_creation(w, call, reply, "ibv_create_cq_ex(context, &cq_init)");
	else
		export_creation(w, call, reply, IS_EFA(w) ? efa_cq(w, call) : mlx5_cq(w, call));
}

static void add_direct(struct writer *w, const char *mask, const char *assignment)
{
	export_line(w, "mlx5_init.comp_mask |= MLX5DV_QP_INIT_ATTR_MASK_%s;", mask);
	export_line(w, "mlx5_init.%s;", assignment);
}

static const struct bf_word direct_flags[] = {
	{ "SIG_PIPELINING", BF_QP_SIG_PIPELINING },
	{ "TUNNEL_OFFLOADS", BF_QP_TUNNEL_OFFLOADS },
	{ "TIR_ALLOW_SELF_LOOPBACK_UC", BF_QP_SELF_UNICAST },
	{ "TIR_ALLOW_SELF_LOOPBACK_MC", BF_QP_SELF_MULTICAST },
	{ "PACKET_BASED_CREDIT_MODE", BF_QP_PACKET_CREDITS },
	{ "OOO_DP", BF_QP_OUT_OF_ORDER },
};

static void spoil_mlx5_qp(struct writer *w, const struct bf_record *call)
{
	spoil(w, call, BF_UNKNOWN_DV_MASK, "mlx5_init.comp_mask |= " UNKNOWN_BIT);
	if (IS_UNKNOWN(call, DV_FLAGS))
		add_direct(w, "QP_CREATE_FLAGS", "create_flags |= " UNKNOWN_BIT);
	if (IS_UNKNOWN(call, DV_OPS))
		add_direct(w, "SEND_OPS_FLAGS", "send_ops_flags |= " UNKNOWN_BIT);
	if (IS_UNKNOWN(call, DV_TYPE))
		add_direct(w, "DC", "dc_init_attr.dc_type = 0x7f");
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
	for (size_t i = 0; i < BF_COUNT(direct_flags); i++)
		if (GET(call, QP_FLAGS) & direct_flags[i].value)
			add_direct(w, "QP_CREATE_FLAGS",
				   export_phrase(w, "create_flags |= MLX5DV_QP_CREATE_%s",
						 direct_flags[i].text));
	if (ops)
		add_direct(w, "SEND_OPS_FLAGS",
			   export_phrase(w, "send_ops_flags = %s", export_value(w, BF_F_OPS, ops)));
	if (GET(call, TYPE) == BF_QP_DC)
		add_direct(w, "DC", "dc_init_attr.dc_type = MLX5DV_DCTYPE_DCI");
	if (GET(call, TYPE) == BF_QP_DCT)
		add_direct(w, "DC",
			   export_phrase(w,
					 "dc_init_attr = (struct mlx5dv_dc_init_attr){ "
					 "MLX5DV_DCTYPE_DCT, { DC_KEY(%#llx) } }",
					 NUMBER(call, QKEY)));
	if (HAS(call, LOG_STREAMS))
		add_direct(w, "DCI_STREAMS",
			   export_expand(w, call,
					 "dc_init_attr.dci_streams = (struct mlx5dv_dci_streams){ "
					 "$log_streams, $log_errored }"));
	spoil_mlx5_qp(w, call);
#define OF_MLX5_QP(bit, member) export_leftover(w, call, "mlx5_init", #bit, #member);
#include "harness/trace/leftovers.def"
	return "mlx5dv_create_qp(context, &qp_init, &mlx5_init)";
}

static const char *srd_qp(struct writer *w, const struct bf_record *call)
{
	const char *type = IS_UNKNOWN(call, DV_TYPE) ? "0x7f" : "EFADV_QP_DRIVER_TYPE_SRD";

	if (GET(call, VIA) == BF_VIA_PLAIN)
		return export_phrase(w,
				     "efadv_create_driver_qp(qp_init.pd, (struct ibv_qp_init_attr "
				     "*)&qp_init, %s)",
				     type);
	export_line(w, "memset(&efa_init, 0, sizeof(efa_init));");
	export_line(w, "efa_init.qp.driver_qp_type = %s;", type);
	if (GET(call, QP_FLAGS) & BF_QP_UNSOLICITED)
		export_line(w, "efa_init.qp.flags |= EFADV_QP_FLAGS_UNSOLICITED_WRITE_RECV;");
	if (GET(call, QP_FLAGS) & BF_QP_INLINE_WRITE)
		export_line(w, "efa_init.qp.flags |= EFADV_QP_FLAGS_INLINE_WRITE;");
	if (GET(call, QP_FLAGS) & BF_QP_HINTS)
		export_line(w, "efa_init.qp.wr_flags = EFADV_WR_EX_WITH_PROCESSING_HINTS;");
	if (GET(call, SL))
		export_template(w, call, "efa_init.qp.sl = $sl;");
	spoil(w, call, BF_UNKNOWN_DV_FLAGS, "efa_init.qp.flags |= 1 << 15");
	spoil(w, call, BF_UNKNOWN_DV_OPS, "efa_init.qp.wr_flags |= " UNKNOWN_BIT);
	return export_phrase(w, "efadv_create_qp_ex(context, &qp_init, %s)",
			     efa_struct(w, call, "qp"));
}

static const char *hns_qp(struct writer *w, const struct bf_record *call)
{
	return export_phrase(
		w,
		"hnsdv_create_qp(context, &qp_init, &(struct hnsdv_qp_init_attr){\n"
		"\t\t.comp_mask = %s%s, .congest_type = %llu })",
		HAS(call, CONGESTION) ? "HNSDV_QP_INIT_ATTR_MASK_QP_CONGEST_TYPE" : "0",
		IS_UNKNOWN(call, DV_MASK) ? " | " UNKNOWN_BIT : "", NUMBER(call, CONGESTION));
}

static const char *creating_call(struct writer *w, const struct bf_record *call)
{
	if (GET(call, TYPE) == BF_QP_SRD)
		return srd_qp(w, call);
	if (GET(call, VIA) == BF_VIA_PLAIN)
		return "ibv_create_qp(qp_init.pd, (struct ibv_qp_init_attr *)&qp_init)";
	if (GET(call, VIA) == BF_VIA_EX)
		return "ibv_create_qp_ex(context, &qp_init)";
	return w->device->features & BF_BIT(BF_HAS_CONGESTION) ? hns_qp(w, call) : mlx5_qp(w, call);
}

void export_remember_number(struct writer *w, uint64_t id, const struct bf_record *reply)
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
	export_template(
		w, call,
		"\t.send_cq = $cq, .recv_cq = $recv_cq, .srq = $srq, .qp_context = context,");
	export_template(w, call,
			"\t.cap = { .max_send_wr = $max_send_wr, .max_recv_wr = $max_recv_wr,\n"
			"\t\t\t.max_send_sge = $max_send_sge, .max_recv_sge = $max_recv_sge, "
			".max_inline_data = $max_inline },");
	if (GET(call, OPS))
		export_line(w, "\t.send_ops_flags = %s,",
			    export_value(w, BF_F_OPS, (uint32_t)GET(call, OPS)));
	export_line(w, "\t.comp_mask = IBV_QP_INIT_ATTR_%s%s };", HAS(call, PD) ? "PD" : "XRCD",
		    GET(call, OPS) ? " | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS" : "");
	if (HAS(call, CREATE_FLAGS) || IS_UNKNOWN(call, FLAGS))
		export_template(w, call,
				"qp_init.comp_mask |= IBV_QP_INIT_ATTR_CREATE_FLAGS, "
				"qp_init.create_flags = $create_flags;");
	if (GET(call, CREATE_FLAGS) & IBV_QP_CREATE_SOURCE_QPN)
		export_line(w, "qp_init.source_qpn = %#x;", BF_SOURCE_QPN);
	spoil(w, call, BF_UNKNOWN_COMP_MASK, "qp_init.comp_mask |= " UNKNOWN_BIT);
	spoil(w, call, BF_UNKNOWN_FLAGS, "qp_init.create_flags |= " UNKNOWN_BIT);
	spoil(w, call, BF_UNKNOWN_OPS,
	      "qp_init.comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS, "
	      "qp_init.send_ops_flags |= " UNKNOWN_BIT);
	spoil(w, call, BF_UNKNOWN_TYPE, "qp_init.qp_type = 0x7f");
#define OF_QP(bit, member) export_leftover(w, call, "qp_init", #bit, #member);
#include "harness/trace/leftovers.def"
	if (export_creation(w, call, reply, creating_call(w, call)) && type != BF_QP_DCT)
		export_remember_number(w, GET(call, ID), reply);
}

void export_open_xrcd(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	uint64_t flags = HAS(call, OFLAGS) ? GET(call, OFLAGS) : BF_XRCD_CREATE;

	export_creation(
		w, call, reply,
		export_phrase(w,
			      "ibv_open_xrcd(context, &(struct ibv_xrcd_init_attr){\n\t\t"
			      "IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS%s, %s, %s%s })",
			      GET(call, UNKNOWN) ? " | " UNKNOWN_BIT : "",
			      GET(call, FILE) ? "xrcd_file($file)" : "-1",
			      flags & BF_XRCD_CREATE ? "O_CREAT" : "0",
			      flags & BF_XRCD_EXCLUSIVE ? " | O_EXCL" : ""));
}

void export_get_cq_event(struct writer *w, const struct bf_record *call,
			 const struct bf_record *reply)
{
	export_attempt(w, reply,
		       export_phrase(w, "take_cq_event(%s, %d)", NAME(w, call, TARGET),
				     !HAS(call, ACK) || GET(call, ACK)));
}
