#include "src/vnic/hooks/descriptors.h"

#include "src/vnic/core/events.h"
#include "src/vnic/hooks/real.h"

#define MAX_DESCRIPTORS 65536

static uint8_t kinds[MAX_DESCRIPTORS];
static void **objects;

enum nic_file bf_nic_descriptor_kind(int descriptor)
{
	if ((unsigned)descriptor >= MAX_DESCRIPTORS)
		return NIC_NOT_OURS;
	return __atomic_load_n(&kinds[descriptor], __ATOMIC_RELAXED);
}

void *bf_nic_descriptor_object(int descriptor, enum nic_file kind)
{
	return bf_nic_descriptor_kind(descriptor) == kind ? objects[descriptor] : NULL;
}

int bf_nic_descriptor_claim(int descriptor, enum nic_file kind, void *object)
{
	if (descriptor < 0)
		return -1;
	if (!objects)
		objects = bf_nic_alloc(MAX_DESCRIPTORS * sizeof(*objects));
	if (!objects || descriptor >= MAX_DESCRIPTORS) {
		bf_real()->close(descriptor);
		errno = EMFILE;
		return -1;
	}
	/* It may have been closed where no hook saw it. */
	bf_nic_descriptor_forget(descriptor);
	objects[descriptor] = object;
	__atomic_store_n(&kinds[descriptor], kind, __ATOMIC_RELAXED);
	return descriptor;
}

int bf_nic_descriptor_copied(int original, int copy)
{
	struct nic_context *context = bf_nic_descriptor_object(original, NIC_DEVICE_FILE);
	struct nic_channel *channel = bf_nic_descriptor_object(original, NIC_CHANNEL_FILE);

	if (copy < 0 || copy == original)
		return copy;
	if (context) {
		copy = bf_nic_descriptor_claim(copy, NIC_DEVICE_FILE, context);
		context->descriptors += copy >= 0;
	} else if (channel) {
		copy = bf_nic_descriptor_claim(copy, NIC_CHANNEL_FILE, channel);
		channel->references += copy >= 0;
	} else {
		bf_nic_descriptor_forget(copy);
	}
	return copy;
}

static int another_descriptor(const struct nic_channel *channel)
{
	for (int descriptor = 0; descriptor < MAX_DESCRIPTORS; descriptor++)
		if (bf_nic_descriptor_object(descriptor, NIC_CHANNEL_FILE) == channel)
			return descriptor;
	return -1;
}

void bf_nic_descriptor_forget(int descriptor)
{
	enum nic_file kind = bf_nic_descriptor_kind(descriptor);

	if (kind == NIC_NOT_OURS)
		return;
	__atomic_store_n(&kinds[descriptor], NIC_NOT_OURS, __ATOMIC_RELAXED);
	if (kind == NIC_DEVICE_FILE)
		bf_nic_context_release(objects[descriptor]);
	if (kind == NIC_CHANNEL_FILE) {
		struct nic_channel *channel = objects[descriptor];

		if (channel->descriptor == descriptor)
			channel->descriptor =
				channel->references > 1 ? another_descriptor(channel) : -1;
		bf_nic_channel_release(channel);
	}
}
