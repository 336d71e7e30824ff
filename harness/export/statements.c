#include "harness/export/statements.h"

#include <string.h>

#include "harness/trace/address.h"
#include "harness/trace/failures.h"

static const char *argument(struct writer *w, const struct bf_record *record, enum bf_field field)
{
	enum bf_type type = bf_fields[field].type;
	uint64_t value = bf_get(record, field);

	if (field == BF_F_CONTEXT && !value)
		return "context";
	if (type == BF_TYPE_OBJECT)
		return export_handle(w, value);
	if (type == BF_TYPE_PLACE)
		return export_address(w, value);
	/* The key of `to` is a local one, though a record holds it as `rkey`. */
	if (type == BF_TYPE_KEY)
		return export_symbol(
			w, field == BF_F_LKEY || HAS(record, TO) ? BF_F_LKEY : BF_F_RKEY, value);
	switch (field) {
	case BF_F_ID:
		return export_name(w, value);
	case BF_F_ADDRESS:
		return export_pointer(w, value);
	case BF_F_WR_ID:
		return export_wr_id(w, value);
	case BF_F_REMOTE_QPN:
		return value == BF_MULTICAST_QPN ? "0xffffff"
						 : export_symbol(w, BF_F_QP_NUM, value);
	case BF_F_SRQ_NUM:
		return export_symbol(w, BF_F_SRQ_NUM, value);
	default:
		return export_value(w, field, value);
	}
}

const char *export_expand(struct writer *w, const struct bf_record *record, const char *template)
{
	unsigned phrase = w->next_phrase;
	char text[PHRASE_BYTES];
	const char *mark;
	size_t used = 0;

	while ((mark = strchr(template, '$')) && used < sizeof(text)) {
		size_t length = strspn(mark + 1, "abcdefghijklmnopqrstuvwxyz0123456789_");
		enum bf_field field = bf_field_find(mark + 1, length);

		if (!field)
			w->failure = "a template names a field that does not exist";
		used += snprintf(text + used, sizeof(text) - used, "%.*s%s", (int)(mark - template),
				 template, argument(w, record, field));
		w->next_phrase = phrase;
		template = mark + 1 + length;
	}
	if (used >= sizeof(text))
		w->failure = TOO_LONG;
	return export_phrase(w, "%s%s", used ? text : "", template);
}

void export_template(struct writer *w, const struct bf_record *record, const char *template)
{
	export_line(w, "%s", export_expand(w, record, template));
}

void export_attempt(struct writer *w, const struct bf_record *reply, const char *expression)
{
	if (!reply || w->shows_defect)
		export_line(w, "result = %s;", expression);
	else if (GET(reply, RESULT))
		export_line(w, "result = %s; /* refused: %s */", expression,
			    VALUE(w, reply, RESULT));
	else
		export_line(w, "NEED(!%s);", expression);
}

void export_choose(struct writer *w, const struct bf_record *call,
		   BF_UNUSED const struct bf_record *reply)
{
	const struct bf_parameter *parameter;

	w->fails_fork_range |= GET(call, FAIL_FORK) != 0;
	for (size_t i = 0; (parameter = bf_parameter_at(call->op, i)); i++) {
		unsigned long long value = bf_get(call, parameter->field);

		if (!bf_has(call, parameter->field) ||
		    (parameter->field == BF_F_FAIL_FORK && !w->fails_fork_range))
			continue;
		if (parameter->field == BF_F_EAGER)
			w->is_eager = value;
		else if (parameter->field == BF_F_FAIL_FORK)
			export_line(w, "fork_ranges.failing = %llu;", value);
		else if (parameter->field == BF_F_FAIL_ALLOC)
			export_line(w, "failing_allocation = %llu;", value);
		else
			export_line(w, "virtual_nic(\"%s\", %llu);",
				    bf_fields[parameter->field].name, value);
	}
}

void export_stop_injecting(struct writer *w)
{
	struct bf_record call;

	bf_end_failures(&call);
	export_choose(w, &call, NULL);
}

bool export_creation(struct writer *w, const struct bf_record *call, const struct bf_record *reply,
		     const char *template)
{
	struct object *object = export_object(w, GET(call, ID));
	const char *expression = export_expand(w, call, template), *name;
	bool loses_errno = reply && w->shows_defect && GET(reply, RESULT) == BF_RESULT_REFUSED;

	if (object == w->objects) {
		w->failure = "an object has no number";
		return false;
	}
	object->kind = bf_operations[call->op].result;
	object->alive = reply && !GET(reply, RESULT);
	export_declare(w, GET(call, ID));
	name = NAME(w, call, ID);
	if (object->alive && !w->shows_defect) {
		export_line(w, "NEED(%s = %s);", name, expression);
		return true;
	}
	if (loses_errno)
		export_line(w, "errno = 0;");
	export_line(w, "%s = %s;", name, expression);
	if (reply)
		export_line(w, "result = %s ? %d : errno;", name, loses_errno ? -1 : 0);
	return false;
}
