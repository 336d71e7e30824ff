#include "harness/export/devx.h"

#include <string.h>

#include "harness/export/statements.h"
#include "harness/trace/devx.h"

#define MEMBER(type, member) "((struct " type " *)$id)->" member

/* The templates use the variables of the helpers. */
static const struct form {
	const char *create, *destroy;
	const char *number, *bytes;
	const char *exported; /* the middle of the names of its export and import */
} forms[BF_FAMILY_COUNT] = {
	/* clang-format off */
	[BF_FAMILY_UMEM] = { .destroy = "mlx5dv_devx_umem_dereg($target)",
		.number = MEMBER("mlx5dv_devx_umem", "umem_id"), .exported = "devx_umem" },
	[BF_FAMILY_UAR] = { .create = "mlx5dv_devx_alloc_uar(context, devx_flags)",
		.destroy = "(mlx5dv_devx_free_uar($target), 0)", .number = MEMBER("mlx5dv_devx_uar", "page_id"),
		.bytes = "(char *)" MEMBER("mlx5dv_devx_uar", "reg_addr") " - (char *)" MEMBER("mlx5dv_devx_uar", "base_addr") },
	[BF_FAMILY_VAR] = { .create = "mlx5dv_alloc_var(context, devx_flags)",
		.destroy = "(mlx5dv_free_var($target), 0)", .number = MEMBER("mlx5dv_var", "page_id"),
		.bytes = MEMBER("mlx5dv_var", "length"), .exported = "var" },
	[BF_FAMILY_PACING] = { .create = "mlx5dv_pp_alloc(context, command_bytes, command, devx_flags)",
		.destroy = "(mlx5dv_pp_free($target), 0)", .number = MEMBER("mlx5dv_pp", "index") },
	[BF_FAMILY_RESERVED_QPN] = { .create = "(errno = mlx5dv_reserved_qpn_alloc(context, &devx_number)) ? NULL : context" },
	[BF_FAMILY_MSI_VECTOR] = { .create = "mlx5dv_devx_alloc_msi_vector(context)",
		.destroy = "mlx5dv_devx_free_msi_vector($target)" },
	[BF_FAMILY_EQ] = { .create = "mlx5dv_devx_create_eq(context, command, command_bytes, mailbox, answer_bytes)",
		.destroy = "mlx5dv_devx_destroy_eq($target)" },
	[BF_FAMILY_CMD_COMP] = { .create = "unblocked(mlx5dv_devx_create_cmd_comp(context))",
		.destroy = "(mlx5dv_devx_destroy_cmd_comp($target), 0)" },
	[BF_FAMILY_EVENT_CHANNEL] = { .create = "unblocked(mlx5dv_devx_create_event_channel(context, devx_flags))",
		.destroy = "(mlx5dv_devx_destroy_event_channel($target), 0)" },
	[BF_FAMILY_OBJ] = { .create = "mlx5dv_devx_obj_create(context, command, command_bytes, mailbox, answer_bytes)",
		.destroy = "mlx5dv_devx_obj_destroy($target)", .number = "be32toh(((uint32_t *)mailbox)[2])",
		.exported = "devx_obj" },
	/* clang-format on */
};

static enum bf_devx_family family_of(struct writer *w, uint64_t id)
{
	return bf_devx_family(export_object(w, id)->devx);
}

static const char *number_of(struct writer *w, const struct bf_record *call, enum bf_field field)
{
	uint64_t id = bf_get(call, field);

	if (field == BF_F_VECTOR)
		return "first_eq()";
	/* clang-format off */
	switch (export_object(w, id)->kind) {
	case BF_KIND_QP:  return export_phrase(w, "%s->qp_num", export_name(w, id));
	case BF_KIND_CQ:  return export_phrase(w, "queue_number(%s, NULL)", export_handle(w, id));
	case BF_KIND_SRQ: return export_phrase(w, "queue_number(NULL, %s)", export_name(w, id));
	default:	  return export_phrase(w, "devx_number%" PRIu64, id);
	}
	/* clang-format on */
}

static void write_command(struct writer *w, const struct bf_record *call)
{
	struct bf_devx_command command = bf_devx_command(call);

	export_line(w, "new_command(%zu), new_answer(%zu);", command.in_len, command.out_len);
	for (size_t i = 0; i < command.count; i++) {
		const struct bf_devx_setting *setting = &command.settings[i];
		const char *value = export_phrase(w, "%#x", setting->value);

		if (setting->number_of)
			value = export_phrase(w, "%s%s", number_of(w, call, setting->number_of),
					      setting->value ? " + 1" : "");
		export_line(w, "set_field(%#x, %u, %s); /* %s */", setting->offset, setting->width,
			    value, setting->name);
	}
}

static void create(struct writer *w, const struct bf_record *call, const struct bf_record *reply,
		   const char *template)
{
	const struct form *form = &forms[bf_devx_family(GET(call, DEVX_OBJECT))];

	export_creation(w, call, reply, template);
	export_object(w, GET(call, ID))->devx = GET(call, DEVX_OBJECT);
	if (!reply || !HAS(reply, DEVX_NUMBER))
		return;
	if (w->shows_defect)
		export_template(w, call, "if (!$id)\n\t\treturn 0;");
	if (form->bytes && w->shows_defect)
		export_line(w, "devx_bytes = %s;", export_expand(w, call, form->bytes));
	if (form->number && w->shows_defect)
		export_line(w, "devx_number = %s;", export_expand(w, call, form->number));
	export_remember(w, BF_F_DEVX_NUMBER, GET(call, ID), GET(reply, DEVX_NUMBER),
			form->number ? export_expand(w, call, form->number) : "devx_number");
}

void export_reg_umem(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	enum bf_umem_source source = GET(call, UMEM_SOURCE);
	char template[PHRASE_BYTES] = "mlx5dv_devx_umem_reg(context, $address, $len, $access)";

	if (bf_umem_needs_ex(call))
		snprintf(template, sizeof(template),
			 "mlx5dv_devx_umem_reg_ex(context, &(struct mlx5dv_devx_umem_in){\n"
			 "\t\t%s, $len, $access, %s, %s%s, %s })",
			 source == BF_UMEM_DMABUF ? "(void *)$offset" : "$address",
			 HAS(call, UMEM_PAGE_SIZES) ? "$umem_page_sizes" : "UINT64_MAX",
			 source ? "MLX5DV_UMEM_MASK_DMABUF" : "0",
			 GET(call, DEVX_UNKNOWN_FLAG) ? " | 1 << 30" : "",
			 source == BF_UMEM_DMABUF	      ? "dmabuf_fd"
			 : source == BF_UMEM_WRONG_DESCRIPTOR ? "context->async_fd"
							      : "-1");
	if (source == BF_UMEM_DMABUF)
		export_line(w, "make_dmabuf(map(%llu), %llu);", NUMBER(call, FILE_LEN),
			    NUMBER(call, FILE_LEN));
	create(w, call, reply, template);
	if (source == BF_UMEM_DMABUF)
		export_line(w, "close(dmabuf_fd);");
}

void export_create_devx(struct writer *w, const struct bf_record *call,
			const struct bf_record *reply)
{
	enum bf_devx_family family = bf_devx_family(GET(call, DEVX_OBJECT));

	if (!forms[family].create) {
		w->failure = "a DevX object has no kind";
		return;
	}
	if (strstr(forms[family].create, "devx_flags"))
		export_line(w, "devx_flags = %#x;", bf_devx_flags(call));
	if (family == BF_FAMILY_PACING)
		export_line(w, "new_command(%llu), set_field(0, 32, %llu);",
			    HAS(call, IN_LEN) ? NUMBER(call, IN_LEN) : BF_DEVX_PACING_CONTEXT,
			    NUMBER(call, PACING_RATE));
	else if (bf_devx_command(call).count)
		write_command(w, call);
	create(w, call, reply, forms[family].create);
}

void export_destroy_devx(struct writer *w, const struct bf_record *call,
			 const struct bf_record *reply)
{
	const char *template = forms[family_of(w, GET(call, TARGET))].destroy;

	export_attempt(w, reply,
		       template ? export_expand(w, call, template)
				: export_phrase(w, "mlx5dv_reserved_qpn_dealloc(context, %s)",
						number_of(w, call, BF_F_TARGET)));
}

void export_free_qpn(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	export_attempt(w, reply,
		       export_phrase(w, "mlx5dv_reserved_qpn_dealloc(context, %s)",
				     export_symbol(w, BF_F_DEVX_NUMBER, GET(call, DEVX_NUMBER))));
}

void export_map_devx(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	const char *template = family_of(w, GET(call, TARGET)) == BF_FAMILY_VAR
				       ? "try_mapping(((struct mlx5dv_var *)$target)->mmap_off, "
					 "((struct mlx5dv_var *)$target)->length)"
				       : "try_mapping(((struct mlx5dv_devx_uar "
					 "*)$target)->mmap_off, getpagesize())";

	export_attempt(w, reply, export_expand(w, call, template));
}

void export_reimport_devx(struct writer *w, const struct bf_record *call,
			  const struct bf_record *reply)
{
	enum bf_devx_family family = family_of(w, GET(call, TARGET));
	const char *members = family == BF_FAMILY_OBJ ? "0"
						      : export_phrase(w, "sizeof(struct mlx5dv_%s)",
								      forms[family].exported ?: "");

	export_attempt(w, reply,
		       export_phrase(w, "REIMPORT(%s, %s, %s, %d)", forms[family].exported ?: "",
				     NAME(w, call, TARGET), members, !!GET(call, KEEP_IMPORT)));
}

void export_devx_command(struct writer *w, const struct bf_record *call,
			 const struct bf_record *reply)
{
	enum bf_kind kind = export_object(w, GET(call, TARGET))->kind;
	const char *noun = kind == BF_KIND_QP	 ? "qp"
			   : kind == BF_KIND_CQ	 ? "cq"
			   : kind == BF_KIND_SRQ ? "srq"
						 : "obj";
	char template[PHRASE_BYTES];

	write_command(w, call);
	if (HAS(call, CMD_COMP))
		snprintf(template, sizeof(template),
			 "mlx5dv_devx_obj_query_async($target, command, command_bytes, "
			 "answer_bytes, $devx_cookie, $cmd_comp)");
	else if (call->op == BF_OP_DEVX_GENERAL)
		snprintf(template, sizeof(template),
			 "mlx5dv_devx_general_cmd(context, command, command_bytes, "
			 "mailbox, answer_bytes)");
	else
		snprintf(
			template, sizeof(template),
			"mlx5dv_devx_%s_%s($target, command, command_bytes, mailbox, answer_bytes)",
			noun, call->op == BF_OP_DEVX_QUERY ? "query" : "modify");
	export_attempt(w, reply, export_expand(w, call, template));
	for (const struct bf_devx_reading *reading = bf_devx_command(call).readings;
	     w->shows_defect && reading && reading->field; reading++)
		export_line(w, "answered.%s = %s(get_field(%#x, %u));",
			    bf_fields[reading->field].name,
			    reading->coding == BF_DEVX_QP_STATE	  ? "verbs_state"
			    : reading->coding == BF_DEVX_LOG_RING ? "ring_entries"
								  : "",
			    reading->offset, reading->width);
}

void export_subscribe_devx(struct writer *w, const struct bf_record *call,
			   const struct bf_record *reply)
{
	uint16_t numbers[BF_DEVX_MAX_EVENTS] = { 0 };
	size_t count = bf_devx_event_numbers(GET(call, DEVX_EVENTS), numbers);
	char template[PHRASE_BYTES];

	for (size_t i = 0; i < count; i++)
		export_line(w, "event_numbers[%zu] = %#x;", i, numbers[i]);
	if (GET(call, BY_EVENTFD))
		snprintf(template, sizeof(template),
			 "mlx5dv_devx_subscribe_devx_event_fd($target, own_eventfd(), "
			 "$devx_queue, event_numbers[0])");
	else
		snprintf(template, sizeof(template),
			 "mlx5dv_devx_subscribe_devx_event($target, $devx_queue, %zu, "
			 "event_numbers, $devx_cookie)",
			 count * sizeof(*numbers));
	export_attempt(w, reply, export_expand(w, call, template));
}

void export_read_devx(struct writer *w, const struct bf_record *call, const struct bf_record *reply)
{
	export_line(w, "let_device_run();");
	export_attempt(w, reply,
		       export_expand(w, call,
				     family_of(w, GET(call, TARGET)) == BF_FAMILY_CMD_COMP
					     ? "mlx5dv_devx_get_async_cmd_comp($target, "
					       "(void *)new_answer($out_len), $out_len)"
					     : "take_devx_event($target, $out_len)"));
}
