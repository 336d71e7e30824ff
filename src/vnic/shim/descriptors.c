#include "src/vnic/shim/descriptors.h"

#include "src/vnic/device/memory.h"
#include "src/vnic/shim/context.h"
#include "src/vnic/shim/real.h"

#define MAX_DESCRIPTORS 65536

static uint8_t kinds[MAX_DESCRIPTORS];
static void **objects;

enum shim_file bf_shim_descriptor_kind(int descriptor)
{
	if ((unsigned)descriptor >= MAX_DESCRIPTORS)
		return SHIM_NOT_OURS;
	return __atomic_load_n(&kinds[descriptor], __ATOMIC_RELAXED);
}

void *bf_shim_descriptor_object(int descriptor, enum shim_file kind)
{
	return bf_shim_descriptor_kind(descriptor) == kind ? objects[descriptor] : NULL;
}

int bf_shim_descriptor_claim(int descriptor, enum shim_file kind, void *object)
{
	if (descriptor < 0)
		return -1;
	if (!objects)
		objects = bf_nic_alloc(MAX_DESCRIPTORS * sizeof(*objects));
	if (!objects || descriptor >= MAX_DESCRIPTORS) {
		bf_real()->close(descriptor);
		return bf_shim_result(EMFILE);
	}
	/* It may have been closed where no hook saw it. */
	bf_shim_descriptor_forget(descriptor);
	objects[descriptor] = object;
	__atomic_store_n(&kinds[descriptor], kind, __ATOMIC_RELAXED);
	return descriptor;
}

struct shim_channel *bf_shim_open_channel(bool is_async)
{
	struct shim_channel *channel = bf_shim_channel_new(is_async);

	if (!channel ||
	    bf_shim_descriptor_claim(channel->descriptor, SHIM_CHANNEL_FILE, channel) >= 0)
		return channel;
	bf_shim_channel_release(channel);
	return NULL;
}

int bf_shim_descriptor_copied(int original, int copy)
{
	struct shim_context *context = bf_shim_descriptor_object(original, SHIM_DEVICE_FILE);
	struct shim_channel *channel = bf_shim_descriptor_object(original, SHIM_CHANNEL_FILE);
	struct shim_pages *pages = bf_shim_descriptor_object(original, SHIM_DMABUF_FILE);

	if (copy < 0 || copy == original)
		return copy;
	if (context) {
		copy = bf_shim_descriptor_claim(copy, SHIM_DEVICE_FILE, context);
		context->descriptors += copy >= 0;
	} else if (channel) {
		copy = bf_shim_descriptor_claim(copy, SHIM_CHANNEL_FILE, channel);
		channel->references += copy >= 0;
	} else if (pages) {
		copy = bf_shim_descriptor_claim(copy, SHIM_DMABUF_FILE, pages);
		pages->holders += copy >= 0;
	} else {
		bf_shim_descriptor_forget(copy);
	}
	return copy;
}

static int another_descriptor(const struct shim_channel *channel)
{
	for (int descriptor = 0; descriptor < MAX_DESCRIPTORS; descriptor++)
		if (bf_shim_descriptor_object(descriptor, SHIM_CHANNEL_FILE) == channel)
			return descriptor;
	return -1;
}

void bf_shim_descriptor_forget(int descriptor)
{
	enum shim_file kind = bf_shim_descriptor_kind(descriptor);

	if (kind == SHIM_NOT_OURS)
		return;
	__atomic_store_n(&kinds[descriptor], SHIM_NOT_OURS, __ATOMIC_RELAXED);
	if (kind == SHIM_DEVICE_FILE)
		bf_shim_context_release(objects[descriptor]);
	if (kind == SHIM_DMABUF_FILE)
		bf_shim_pages_drop(objects[descriptor]);
	if (kind == SHIM_CHANNEL_FILE) {
		struct shim_channel *channel = objects[descriptor];

		if (channel->descriptor == descriptor)
			channel->descriptor =
				channel->references > 1 ? another_descriptor(channel) : -1;
		bf_shim_channel_release(channel);
	}
}
