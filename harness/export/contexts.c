#include "harness/export/contexts.h"

#include <string.h>

#include "harness/export/statements.h"
#include "harness/trace/environment.h"

static const char *variable_text(const struct bf_variable *variable,
				 const struct bf_record *opening, char text[BF_VARIABLE_BYTES])
{
	if (!opening || !bf_has(opening, variable->field))
		return "";
	return bf_variable_text(variable, opening, text) ?: "";
}

static void set_environment(struct writer *w, const struct bf_record *opening)
{
	char texts[2][BF_VARIABLE_BYTES];

	for (size_t i = 0; i < BF_VARIABLE_COUNT; i++) {
		const struct bf_variable *variable = &bf_variables[i];
		const char *text = variable_text(variable, opening, texts[0]);

		if (!strcmp(text, variable_text(variable, w->environment, texts[1])))
			continue;
		if (*text)
			export_line(w, "setenv(\"%s\", \"%s\", 1);", variable->name, text);
		else
			export_line(w, "unsetenv(\"%s\");", variable->name);
	}
	w->environment = opening;
}

void export_follow_context(struct writer *w)
{
	size_t id = w->object_count - 1;

	while (id && !(w->objects[id].alive && w->objects[id].opening))
		id--;
	if (id != w->context)
		export_line(w, "context = %s;", id ? export_name(w, id) : "first_context");
	w->context = id;
	set_environment(w, w->objects[id].opening);
}

static const char *opening_call(const struct bf_record *call)
{
	if (call->op == BF_OP_IMPORT_DEVICE) {
		if (GET(call, DESCRIPTOR) == BF_DESCRIPTOR_COPY)
			return "import(dup(context->cmd_fd))";
		if (GET(call, DESCRIPTOR) == BF_DESCRIPTOR_CLOSED)
			return "import(-1)";
		return GET(call, DESCRIPTOR) == BF_DESCRIPTOR_NULL
			       ? "import(open(\"/dev/null\", O_RDONLY))"
			       : "import(open(\"/\", O_RDONLY))";
	}
	if (HAS(call, OPEN_FDS))
		return "mlx5dv_open_device(context->device,\n\t\t&(struct mlx5dv_context_attr){ "
		       "$open_flags, $open_mask,\n"
		       "\t\t&(struct ibv_fd_arr){ (int[]){ [0 ... 255] = -1 }, $open_fds } })";
	if (HAS(call, OPEN_FLAGS) || HAS(call, OPEN_MASK))
		return "mlx5dv_open_device(context->device,\n\t\t&(struct mlx5dv_context_attr){ "
		       ".flags = $open_flags, .comp_mask = $open_mask })";
	return "ibv_open_device(context->device)";
}

void export_open_context(struct writer *w, const struct bf_record *call,
			 const struct bf_record *reply)
{
	if (!w->context && GET(call, ADOPTED))
		export_line(w, "first_context = context;");
	if (call->op == BF_OP_OPEN_DEVICE)
		set_environment(w, call);
	if (export_creation(w, call, reply, opening_call(call)) && GET(call, ADOPTED))
		export_object(w, GET(call, ID))->opening = w->environment ?: call;
	if (w->has_injected)
		export_stop_injecting(w);
	export_follow_context(w);
}
