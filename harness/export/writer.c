#include "harness/export/writer.h"

#include <stdarg.h>

static const struct c_type {
	enum bf_kind kind;
	const char *variable, *tag, *destructor;
} c_types[] = {
	{ BF_KIND_CONTEXT, "context", "ibv_context", "ibv_close_device" },
	{ BF_KIND_PD, "pd", "ibv_pd", "ibv_dealloc_pd" },
	{ BF_KIND_TD, "td", "ibv_td", "ibv_dealloc_td" },
	{ BF_KIND_MR, "mr", "ibv_mr", "ibv_dereg_mr" },
	{ BF_KIND_MW, "mw", "ibv_mw", "ibv_dealloc_mw" },
	{ BF_KIND_MKEY, "mkey", "mlx5dv_mkey", "mlx5dv_destroy_mkey" },
	{ BF_KIND_DM, "dm", "ibv_dm", "ibv_free_dm" },
	{ BF_KIND_DMAH, "dmah", "ibv_dmah", "ibv_dealloc_dmah" },
	{ BF_KIND_BUF, "buf", "ibv_buf", "free_buf" },
	{ BF_KIND_COUNTER, "counter", "ibv_comp_cntr", "ibv_destroy_comp_cntr" },
	{ BF_KIND_DEVX, "devx", NULL, NULL },
	{ BF_KIND_CHANNEL, "channel", "ibv_comp_channel", "ibv_destroy_comp_channel" },
	{ BF_KIND_CQ, "cq", "ibv_cq", "ibv_destroy_cq" },
	{ BF_KIND_SRQ, "srq", "ibv_srq", "ibv_destroy_srq" },
	{ BF_KIND_XRCD, "xrcd", "ibv_xrcd", "ibv_close_xrcd" },
	{ BF_KIND_QP, "qp", "ibv_qp", "ibv_destroy_qp" },
	{ BF_KIND_AH, "ah", "ibv_ah", "ibv_destroy_ah" },
	{ 0 },
};

static const struct c_type *c_type_of(enum bf_kind kind)
{
	const struct c_type *type = c_types;

	while (type->kind && type->kind != kind)
		type++;
	return type;
}

const char *export_phrase(struct writer *w, const char *format, ...)
{
	char *phrase = w->phrases[w->next_phrase++ % PHRASES];
	va_list arguments;

	va_start(arguments, format);
	if (vsnprintf(phrase, PHRASE_BYTES, format, arguments) >= PHRASE_BYTES)
		w->failure = TOO_LONG;
	va_end(arguments);
	return phrase;
}

void export_line(struct writer *w, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fputc('\t', w->body);
	vfprintf(w->body, format, arguments);
	fputc('\n', w->body);
	va_end(arguments);
}

struct object *export_object(struct writer *w, uint64_t id)
{
	return &w->objects[id < w->object_count ? id : 0];
}

const char *export_name(struct writer *w, uint64_t id)
{
	const char *variable = c_type_of(export_object(w, id)->kind)->variable;

	return variable ? export_phrase(w, "%s%" PRIu64, variable, id) : "NULL";
}

const char *export_handle(struct writer *w, uint64_t id)
{
	const char *name = export_name(w, id);

	return export_object(w, id)->extended ? export_phrase(w, "ibv_cq_ex_to_cq(%s)", name)
					      : name;
}

void export_declare(struct writer *w, uint64_t id)
{
	const struct object *object = export_object(w, id);
	const char *tag = object->extended ? "ibv_cq_ex" : c_type_of(object->kind)->tag;

	fprintf(w->variables, "static %s%s *%s;\n", tag ? "struct " : "", tag ?: "void",
		export_name(w, id));
}

const char *export_destructor(enum bf_kind kind)
{
	return c_type_of(kind)->destructor;
}
