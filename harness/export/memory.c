#include "harness/export/memory.h"

#include "harness/export/hosts.h"
#include "harness/export/statements.h"

void export_remember_keys(struct writer *w, uint64_t id, const struct bf_record *reply)
{
	if (HAS(reply, LKEY))
		export_remember(w, BF_F_LKEY, id, GET(reply, LKEY),
				export_phrase(w, "%s->lkey", export_name(w, id)));
	export_remember(w, BF_F_RKEY, id, GET(reply, RKEY),
			export_phrase(w, "%s->rkey", export_name(w, id)));
}

void export_parent_domain(struct writer *w, const struct bf_record *call,
			  const struct bf_record *reply)
{
	const char *template = "ibv_alloc_parent_domain(context,\n"
			       "\t\t&(struct ibv_parent_domain_init_attr){ .pd = $pd, .td = $td })";

	if (GET(call, ALLOCATOR) || GET(call, DOMAIN_FLAGS) || (reply && HAS(reply, BLOCKS)))
		template = export_phrase(
			w, "parent_domain($pd, $td, $domain_flags, \"%s\", $fail_at)",
			bf_word_text(bf_words_allocator, GET(call, ALLOCATOR)) ?: "none");
	export_creation(w, call, reply, template);
}

void export_unimport(struct writer *w, const struct bf_record *call,
		     BF_UNUSED const struct bf_record *reply)
{
	struct object *object = export_object(w, GET(call, TARGET));
	const char *kind = object->kind == BF_KIND_MR ? "mr" : "dm";

	export_line(w, "ibv_unimport_%s(%s);", object->kind == BF_KIND_PD ? "pd" : kind,
		    NAME(w, call, TARGET));
	object->alive = false;
}

static const char *registration(struct writer *w, const struct bf_record *call)
{
	const char *iova = export_address(w, GET(call, IOVA));
	/* The macros then take the flags for a variable. */
	const char *access = GET(call, CONSTANT) ? "$access" : "(volatile int){ $access }";

	switch (GET(call, VERB)) {
	case BF_VERB_PLAIN:
		return export_phrase(w, "ibv_reg_mr($pd, $address, $len,\n\t\t%s)", access);
	case BF_VERB_IOVA:
		return export_phrase(w, "ibv_reg_mr_iova($pd, $address, $len, %s,\n\t\t%s)", iova,
				     access);
	case BF_VERB_BUF:
		return "ibv_reg_buf_mr($pd, $buf, $address, $len,\n\t\t$access)";
	case BF_VERB_DMABUF:
		return export_phrase(
			w, "ibv_reg_dmabuf_mr($pd, $offset, $len, %s, dmabuf_fd,\n\t\t$access)",
			iova);
	case BF_VERB_DV_DMABUF:
		return export_phrase(w,
				     "mlx5dv_reg_dmabuf_mr($pd, $offset, $len, %s, dmabuf_fd,\n"
				     "\t\t$access, $dv_access)",
				     iova);
	case BF_VERB_EX:
		return export_phrase(
			w,
			"ibv_reg_mr_ex($pd, &(struct ibv_mr_init_attr){ .length = $len,\n"
			"\t\t.access = $access,\n\t\t.comp_mask = $reg_mask, .iova = %s, "
			".addr = $address,\n\t\t.fd = %s, .fd_offset = $offset, .dmah = $dmah, "
			".buf = $buf })",
			iova, GET(call, BACKING) == BF_BACKING_DMABUF ? "dmabuf_fd" : "-1");
	default:
		return GET(call, IOVA) == GET(call, ADDRESS)
			       ? "ibv_reg_mr($pd, $address, $len,\n\t\t$access)"
			       : "ibv_reg_mr_iova2($pd, $address, $len, $iova,\n\t\t$access)";
	}
}

void export_reg_mr(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	bool is_dmabuf = GET(call, BACKING) == BF_BACKING_DMABUF;
	char template[PHRASE_BYTES];

	if (is_dmabuf)
		export_line(w, "make_dmabuf(%s, %llu);",
			    export_pointer(w, GET(call, ADDRESS) - GET(call, OFFSET)),
			    NUMBER(call, FILE_LEN));
	snprintf(template, sizeof(template), "%s", registration(w, call));
	if (export_creation(w, call, reply, template) && HAS(reply, RKEY))
		export_remember_keys(w, GET(call, ID), reply);
	if (is_dmabuf)
		export_line(w, "close(dmabuf_fd);");
}

void export_advise_mr(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	size_t list = call - w->records;

	export_line(w, "struct ibv_sge ranges%zu[%zu];", list, BF_MAX(call->sge_count, (size_t)1));
	for (size_t i = 0; i < call->sge_count; i++)
		export_line(w, "ranges%zu[%zu] = (struct ibv_sge){ %s, %u, %s };", list, i,
			    export_address(w, call->sges[i].address), call->sges[i].length,
			    export_symbol(w, BF_F_LKEY, call->sges[i].key));
	export_attempt(w, reply,
		       export_phrase(w, "ibv_advise_mr(%s, %llu, %#x, ranges%zu, %zu)",
				     NAME(w, call, PD), NUMBER(call, ADVICE),
				     (uint32_t)GET(call, ADVICE_FLAGS), list, call->sge_count));
}

void export_alloc_buf(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	fprintf(w->variables, "%s uint8_t *buf%llu_bytes;\n", export_shared(w), NUMBER(call, ID));
	if (export_creation(
		    w, call, reply,
		    export_phrase(w, "alloc_buf($pd, $len, &buf%llu_bytes)", NUMBER(call, ID))))
		export_add_buffer(w, GET(call, ID), GET(reply, ADDRESS), GET(call, LEN));
}

void export_alloc_dm(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	export_creation(
		w, call, reply,
		HAS(call, DM_TYPE)
			? "mlx5dv_alloc_dm(context,\n"
			  "\t\t&(struct ibv_alloc_dm_attr){ $len, $log_align, $extra_mask },\n"
			  "\t\t&(struct mlx5dv_alloc_dm_attr){ $dm_type, $extra_dv_mask })"
			: "ibv_alloc_dm(context, "
			  "&(struct ibv_alloc_dm_attr){ $len, $log_align, $extra_mask })");
}

void export_fd(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	bool is_dm = export_object(w, GET(call, TARGET))->kind == BF_KIND_DM;

	export_attempt(w, reply,
		       export_expand(w, call,
				     is_dm ? "close_new(ibv_dm_export_dmabuf_fd($target))"
					   : "close_new(ibv_export_buf_dmabuf_fd($target))"));
}
