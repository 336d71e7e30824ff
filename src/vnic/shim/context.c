#include "src/vnic/shim/context.h"

#include "src/vnic/device/memory.h"
#include "src/vnic/device/outcomes.h"
#include "src/vnic/shim/driver.h"

#include <endian.h>
#include <rdma/mlx5_user_ioctl_cmds.h>

#define UNKNOWN_BITS 0xffff0000U
#define MAX_HANDLES (1U << 20)

struct shim_contexts bf_shim_contexts;

/* The kernel gives out the least handle that is free. */
static bool enter(struct shim_context *context, struct nic_object *object, uint32_t *id)
{
	uint32_t least = bf_nic.choices[BF_VNIC_FIRST_HANDLE];

	*id = least ?: context->least_free;
	while (*id == SHIM_NO_HANDLE || bf_nic_table_find(&context->handles, *id))
		++*id;
	if (!bf_nic_table_put(&context->handles, object, *id))
		return false;
	if (!least)
		context->least_free = *id + 1;
	return true;
}

void *bf_shim_add_handle(struct shim_context *context, void *object, uint16_t type)
{
	struct shim_handle *handle;

	if (!object)
		return NULL;
	handle = bf_shim_handle(object);
	if (!enter(context, object, &handle->id)) {
		bf_nic_object_release(object);
		return NULL;
	}
	handle->object = object;
	handle->context = context;
	handle->type = type;
	handle->program = bf_shim.program;
	TAILQ_INSERT_TAIL(&context->objects, handle, link);
	return object;
}

void *bf_shim_object_new(struct shim_context *context, enum nic_kind kind, uint16_t type)
{
	return bf_shim_add_handle(context, bf_nic_object_new(context->device, kind), type);
}

void bf_shim_close_handle(struct nic_object *object)
{
	struct shim_handle *handle = bf_shim_handle(object);
	struct shim_context *context = handle->context;

	if (context->driver->release)
		context->driver->release(object);
	for (size_t i = 0; i < BF_COUNT(handle->pages); i++)
		bf_shim_pages_release(handle->pages[i]);
	bf_shim_dmabuf_detach(&handle->dmabuf);
	bf_shim_unsubscribe(&handle->events, object->is_suspended);
	bf_shim_unsubscribe(&handle->completions, object->is_suspended);
	bf_nic_table_remove(&context->handles, handle->id);
	context->least_free = BF_MIN(context->least_free, handle->id);
	TAILQ_REMOVE(&context->objects, handle, link);
	handle->id = SHIM_NO_HANDLE;
	handle->context = NULL;
	bf_nic_object_release(object);
}

int bf_shim_keep_unless(int error, struct nic_object *object)
{
	if (error)
		bf_shim_close_handle(object);
	return error;
}

void *bf_shim_by_handle(const struct shim_context *context, uint16_t type, uint64_t id)
{
	struct nic_object *object = bf_nic_table_find(&context->handles, id);

	return object && bf_shim_handle(object)->type == type ? object : NULL;
}

struct shim_context *bf_shim_context_new(struct nic_device *device,
					 const struct shim_driver *driver)
{
	struct shim_context *context = bf_nic_alloc(sizeof(*context) + driver->context_size);

	if (!context)
		return NULL;
	context->device = device;
	context->driver = driver;
	context->data = context + 1;
	context->descriptors = 1;
	context->handles.limit = MAX_HANDLES;
	memcpy(context->choices, bf_nic.choices, sizeof(context->choices));
	if (NIC_OUTCOME(device, kernel)) {
		SHIM_CHOICE(context, COMMANDS) = BF_VNIC_WRAPPED;
		SHIM_CHOICE(context, STATIC_UARS) = true;
	}
	context->attributes = device->attributes;
	context->memory_rights = driver->memory_rights;
	TAILQ_INIT(&context->objects);
	LIST_INSERT_HEAD(&bf_shim_contexts, context, link);
	return context;
}

uint32_t bf_shim_capabilities(const struct shim_context *context, uint32_t mask,
			      const struct shim_capability *optional)
{
	for (; optional->lack; optional++)
		if (SHIM_CHOICE(context, LACKS) & optional->lack)
			mask &= ~optional->bits;
	return mask | (SHIM_CHOICE(context, FUTURE_BITS) ? UNKNOWN_BITS : 0);
}

void bf_shim_show_time(void)
{
	uint64_t now = htobe64(bf_nic.clock + bf_nic.ticks);
	const struct shim_context *context;

	LIST_FOREACH(context, &bf_shim_contexts, link)
		if (context->clock)
			bf_nic.bus->write(context->clock, &now, sizeof(now));
}

/*
 * The kernel cleans up after a library, which would hide its leaks from the census. libmlx5 keeps
 * UARs until it closes, and leaves them to the kernel if it fails to open.
 */
static void count_leftovers(const struct shim_context *context)
{
	const struct shim_handle *handle;

	TAILQ_FOREACH(handle, &context->objects, link)
		bf_shim.census.objects +=
			handle->program == bf_shim.program && handle->type != MLX5_IB_OBJECT_UAR;
}

void bf_shim_context_release(struct shim_context *context)
{
	if (--context->descriptors)
		return;
	if (!bf_shim.free_running)
		count_leftovers(context);
	while (!TAILQ_EMPTY(&context->objects))
		bf_shim_close_handle(TAILQ_LAST(&context->objects, shim_handles)->object);
	if (context->driver->close)
		context->driver->close(context);
	bf_shim_unsubscribe(&context->port_events, true);
	bf_shim_unsubscribe(&context->device_events, true);
	bf_shim_channel_release(context->events);
	LIST_REMOVE(context, link);
	bf_nic_table_free(&context->handles);
	bf_nic_free(context, sizeof(*context) + context->driver->context_size);
}

struct shim_pages *bf_shim_find_pages(struct shim_context *context, uint64_t offset, int protection)
{
	struct shim_pages *pages = bf_shim_pages_at(offset);

	if (offset % bf_nic.page_size)
		return NULL;
	if (offset < SHIM_FIRST_OFFSET && context->driver->map)
		pages = context->driver->map(context, offset, protection);
	return pages && pages->context == context ? pages : NULL;
}

int bf_shim_map(struct shim_context *context, uint64_t offset, size_t length, int protection,
		void **address)
{
	struct shim_pages *pages = bf_shim_pages_at(offset);
	bool is_spared = pages && pages->is_uar && bf_nic.choices[BF_VNIC_SPARE_UARS];

	if (!context->is_open)
		return EINVAL;
	if (!is_spared && bf_shim_must_fail(BF_VNIC_FAIL_MMAP))
		return bf_shim_failure();
	if (context->driver->is_retired && context->driver->is_retired(offset))
		return ENOSYS;
	pages = bf_shim_find_pages(context, offset, protection);
	if (!pages || bf_nic_round_up(length, bf_nic.page_size) != pages->size)
		return EINVAL;
	*address = bf_shim_pages_map(pages);
	return 0;
}
