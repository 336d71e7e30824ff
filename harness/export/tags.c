/* The operations on the list of a tag matching SRQ, and the header of a rendezvous. */
#include "harness/export/qps.h"
#include "harness/export/statements.h"

void export_list_operation(struct writer *w, const struct bf_record *call,
			   const struct bf_record *reply)
{
	const char *opcode = call->op == BF_OP_REMOVE_TAG ? "DEL" : "SYNC";

	export_line(w,
		    "tag_op = (struct ibv_ops_wr){ .wr_id = %s, .opcode = IBV_WR_TAG_%s, .flags = "
		    "%s%s };",
		    export_wr_id(w, GET(call, WR_ID)), call->op == BF_OP_ADD_TAG ? "ADD" : opcode,
		    GET(call, SIGNALED) ? "IBV_OPS_SIGNALED" : "0",
		    HAS(call, UNEXPECTED) ? " | IBV_OPS_TM_SYNC" : "");
	if (HAS(call, UNEXPECTED))
		export_template(w, call, "tag_op.tm.unexpected_cnt = $unexpected;");
	if (HAS(call, TAG_ID))
		export_line(w, "tag_op.tm.add.recv_wr_id = %s;",
			    export_wr_id(w, GET(call, TAG_ID)));
	if (call->op == BF_OP_ADD_TAG)
		export_template(w, call,
				"tag_op.tm.add.tag = $tag, tag_op.tm.add.mask = $tag_mask;");
	if (GET(call, SGES))
		export_template(w, call,
				"tag_op.tm.add.num_sge = 1, "
				"tag_op.tm.add.sg_list = &(struct ibv_sge){ (uintptr_t)($address), "
				"$len, $lkey };");
	export_attempt(w, reply, export_expand(w, call, "post_tag_op($target, $syncs)"));
}

void export_rendezvous(struct writer *w, const struct bf_record *request)
{
	if (!HAS(request, RENDEZVOUS) || !request->sge_count)
		return;
	export_line(w, "offer_bytes(%s, %s);", export_pointer(w, request->sges[0].address),
		    export_expand(w, request, "$from, $lkey, $rendezvous"));
}
