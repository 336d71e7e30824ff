/*
 * The contexts that a program opens. Each has a copy of the run's devices with itself in place of
 * the local one, so the backend makes it the program's by pointing at that copy.
 */
#include <errno.h>
#include <fcntl.h>
#include <infiniband/mlx5dv.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config.h"
#include "harness/backend/handlers.h"
#include "harness/trace/answers.h"
#include "harness/trace/environment.h"

#define DEVX_FEATURES (FEATURE_BIT(DEVX) | FEATURE_BIT(MKEY) | FEATURE_BIT(SIGNATURE))

/* A context's `own`. */
struct opened {
	struct devices devices;
	struct bf_record opening; /* the call, for its variables */
	struct bf_backend *backend;
	bool is_adopted, has_allocators;
	unsigned choices; /* that had been made */
	unsigned buffers, refused_buffer;
};

static char *inherited[BF_VARIABLE_COUNT];

static void keep_inherited(void)
{
	for (size_t i = 0; i < BF_VARIABLE_COUNT; i++) {
		const char *text = getenv(bf_variables[i].name);

		inherited[i] = text ? bf_strdup(text) : NULL;
	}
}

/* Each variable is the opening's, or else the run's. Those with the trait are the run's anyway. */
static void set_environment(const struct bf_record *opening, unsigned unless)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	char buffer[BF_VARIABLE_BYTES];

	pthread_once(&once, keep_inherited);
	for (size_t i = 0; i < BF_VARIABLE_COUNT; i++) {
		const struct bf_variable *variable = &bf_variables[i];
		const char *text = inherited[i];

		if (opening && bf_has(opening, variable->field) && !(variable->traits & unless))
			text = bf_variable_text(variable, opening, buffer);
		if (text)
			setenv(variable->name, text, true);
		else
			unsetenv(variable->name);
	}
}

/* The newest that is open and was adopted, or NULL for the run's. */
static struct opened *programs_context(const struct bf_backend *b)
{
	struct opened *newest = NULL;
	const struct object *object;

	TAILQ_FOREACH(object, &b->own_objects, link)
		if (object->kind == BF_KIND_CONTEXT && ((struct opened *)object->own)->is_adopted)
			newest = object->own;
	return newest;
}

bool backend_opened_as_now(const struct bf_backend *b, const struct ibv_context *context)
{
	const struct object *object;

	TAILQ_FOREACH(object, &b->own_objects, link)
		if (object->handle == context)
			return ((const struct opened *)object->own)->choices == b->contexts.choices;
	return !b->contexts.choices;
}

static void follow_context(struct bf_backend *b)
{
	struct opened *opened = programs_context(b);

	b->devices = opened ? &opened->devices : b->contexts.runs;
	set_environment(opened ? &opened->opening : NULL, 0);
}

static void copy_devices(struct devices *copy, const struct devices *original,
			 struct ibv_context *context)
{
	*copy = *original;
	pthread_mutex_init(&copy->lock, NULL);
	for (size_t i = 0; i < (original->target.peer_device ? 1 : BF_SIDES); i++)
		copy->sides[i].context = context;
}

/* A provider that opens contexts itself keeps its state for each. Others share the run's. */
static void open_provider(struct devices *devices)
{
	struct bf_error error;

	if (devices->provider->open_context)
		devices->provider->open(devices, &error);
}

static int close_devices(struct devices *devices)
{
	if (devices->provider->open_context) {
		devices->provider->close(devices);
		free(devices->own);
	}
	pthread_mutex_destroy(&devices->lock);
	return ibv_close_device(devices->sides[BF_SIDE_LOCAL].context);
}

/* On a second context, so that the program gets its own as the library has made it. */
static void describe_again(struct devices *devices)
{
	struct side side = { 0 };
	struct devices second;
	struct bf_error error;

	if (!backend_open_context(&side, devices->sides[BF_SIDE_LOCAL].context->device))
		return;
	for (size_t i = 0; i < (devices->target.peer_device ? 1 : BF_SIDES); i++) {
		devices->sides[i].is_direct = side.is_direct;
		ibv_query_port(side.context, devices->target.port, &devices->sides[i].port);
	}
	copy_devices(&second, devices, side.context);
	open_provider(&second);
	if (!backend_describe_devices(&second, &error))
		devices->info = second.info;
	else /* It makes no queue to try features on, but it has answered the queries. */
		bf_copy_limits(&devices->info.device.limits, &second.info.device.limits);
	close_devices(&second);
}

static bool may_differ(const struct bf_backend *b, const struct bf_record *call)
{
	for (size_t i = 0; i < BF_VARIABLE_COUNT; i++)
		if ((bf_variables[i].traits & BF_VARIABLE_CHANGES_LIMITS) &&
		    bf_has(call, bf_variables[i].field))
			return true;
	return call->op == BF_OP_OPEN_DEVICE &&
	       (b->contexts.choices || b->devices != b->contexts.runs);
}

static void report_device(struct bf_record *reply, const struct bf_device *device)
{
	SET(reply, FEATURES, device->features);
	bf_copy_limits(reply, &device->limits);
}

static void adopt(struct bf_backend *b, const struct bf_record *call, struct opened *opened,
		  bool met_failure)
{
	struct bf_device *device = &opened->devices.info.device;
	bool differs = may_differ(b, call);

	opened->is_adopted = true;
	if (differs)
		describe_again(&opened->devices);
	/* libmlx5 goes on without DevX if the command that asks for it fails. */
	if (met_failure)
		device->features &= ~DEVX_FEATURES;
	if (differs || met_failure)
		report_device(b->reply, device);
}

static int close_context(struct object *context)
{
	struct opened *opened = context->own;
	struct bf_backend *b = opened->backend;
	int result;

	opened->is_adopted = false;
	follow_context(b);
	result = close_devices(&opened->devices);
	if (opened->has_allocators)
		SET(b->reply, BUFFERS, opened->buffers);
	free(opened);
	return result;
}

static const struct object_ops context_ops = { .destroy = close_context };

static struct ibv_context *call_open(struct ibv_context *existing, const struct bf_record *call)
{
	/* With room for the members that later headers have. */
	struct mlx5dv_context_attr direct[2] = { { .flags = GET(call, OPEN_FLAGS),
						   .comp_mask = GET(call, OPEN_MASK) } };
#ifdef HAVE_MLX5_CONTEXT_FDS
	int descriptors[UINT8_MAX];
	struct ibv_fd_arr array = { .arr = descriptors, .count = GET(call, OPEN_FDS) };

	memset(descriptors, -1, sizeof(descriptors));
	direct->fds = HAS(call, OPEN_FDS) ? &array : NULL;
#endif
	if (HAS(call, OPEN_FLAGS) || HAS(call, OPEN_MASK))
		return mlx5dv_open_device(existing->device, direct);
	return ibv_open_device(existing->device);
}

static struct ibv_context *call_import(struct ibv_context *existing, const struct bf_record *call)
{
	enum bf_descriptor which = GET(call, DESCRIPTOR);
	struct ibv_context *context;
	int descriptor = -1, cause;

	if (which == BF_DESCRIPTOR_COPY)
		descriptor = dup(existing->cmd_fd);
	else if (which != BF_DESCRIPTOR_CLOSED)
		descriptor = open(which == BF_DESCRIPTOR_NULL ? "/dev/null" : "/", O_RDONLY);
	errno = 0;
	context = ibv_import_device(descriptor);
	cause = errno;
	/* The man page does not say whose it is after a failure, and that depends on the step. */
	if (!context && fcntl(descriptor, F_GETFD) >= 0)
		close(descriptor);
	errno = cause;
	return context;
}

static void open_context(struct bf_backend *b, const struct bf_record *call, struct object *object)
{
	struct ibv_context *existing = backend_context(b, BF_SIDE_LOCAL), *context;
	const struct opened *before = programs_context(b);
	bool imports = call->op == BF_OP_IMPORT_DEVICE;
	const struct bf_record *opening = imports && before ? &before->opening : call;
	uint64_t failures = backend_all_injected(b);

	b->contexts.runs = b->contexts.runs ?: b->devices;
	for (size_t i = 0; i < BF_VARIABLE_COUNT; i++)
		b->contexts.has_lasting_variables |=
			bf_variables[i].initial && bf_has(call, bf_variables[i].field);
	backend_note_descriptors(b);
	set_environment(opening, BF_VARIABLE_FAILS_CREATIONS);
	errno = 0;
	context = imports ? call_import(existing, call) : call_open(existing, call);
	object->ops = &context_ops;
	backend_created(b, object, context);
	backend_stop_injecting(b);
	if (context) {
		struct opened *opened = object->own = bf_alloc(1, sizeof(*opened));

		fcntl(context->async_fd, F_SETFL, O_NONBLOCK);
		opened->opening = *opening;
		opened->backend = b;
		opened->choices = b->contexts.choices;
		copy_devices(&opened->devices, b->devices, context);
		if (GET(call, ADOPTED))
			adopt(b, call, opened, backend_all_injected(b) != failures);
		open_provider(&opened->devices);
	}
	follow_context(b);
}

static void *give_buffer(size_t size, void *data)
{
	struct opened *opened = data;
	void *buffer;

	if (!size)
		return NULL;
	if (++opened->buffers == opened->refused_buffer ||
	    posix_memalign(&buffer, getpagesize(), size)) {
		errno = ENOMEM;
		return NULL;
	}
	opened->backend->contexts.lent_buffers++;
	return memset(buffer, BF_JUNK, size);
}

static void take_buffer(void *buffer, void *data)
{
	struct opened *opened = data;

	opened->backend->contexts.lent_buffers -= buffer != NULL;
	free(buffer);
}

static void set_context_attr(struct bf_backend *b, const struct bf_record *call,
			     struct object *context)
{
	struct opened *opened = context->own;
	struct mlx5dv_ctx_allocators allocators = { .alloc = give_buffer,
						    .free = take_buffer,
						    .data = opened };

	if (backend_returned(
		    b, mlx5dv_set_context_attr(context->handle, GET(call, ATTR_TYPE), &allocators)))
		return;
	opened->has_allocators = true;
	opened->refused_buffer =
		GET(call, REFUSED_BUFFER) ? opened->buffers + GET(call, REFUSED_BUFFER) : 0;
}

/* libmlx5 keeps some variables for the whole process, and reads them only as a context opens. */
static void restore_library(struct bf_backend *b)
{
	struct ibv_context *context;

	for (size_t i = 0; i < BF_VARIABLE_COUNT; i++)
		if (bf_variables[i].initial)
			setenv(bf_variables[i].name, bf_variables[i].initial, false);
	context = ibv_open_device(backend_context(b, BF_SIDE_LOCAL)->device);
	if (context)
		ibv_close_device(context);
	set_environment(NULL, 0);
}

int64_t backend_finish_contexts(struct bf_backend *b)
{
	int64_t lent_buffers = b->contexts.lent_buffers;
	struct bf_record *reply = b->reply, unused;

	bf_record_init(&unused, BF_RECORD_RETURN, BF_OP_DESTROY);
	b->reply = &unused;
	for (size_t i = 0; b->contexts.runs && i < b->object_count; i++)
		if (b->objects[i].kind == BF_KIND_CONTEXT && b->objects[i].handle)
			backend_destroy(b, NULL, &b->objects[i]);
	b->reply = reply;
	if (b->contexts.has_lasting_variables)
		restore_library(b);
	b->contexts = (struct contexts){ 0 };
	return lent_buffers;
}

backend_calls backend_context_calls = {
	[BF_OP_OPEN_DEVICE] = open_context,
	[BF_OP_IMPORT_DEVICE] = open_context,
	[BF_OP_SET_CONTEXT_ATTR] = set_context_attr,
};
