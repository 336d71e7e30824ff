#include "src/vnic/shim/channel.h"

#include "src/vnic/device/memory.h"

#include <sys/eventfd.h>

struct shim_event {
	struct shim_subscription *subscription;
	int type;
	TAILQ_ENTRY(shim_event) link;
	const void *tag; /* these are a record's */
	size_t size;
	uint8_t bytes[];
};

static void discard(struct shim_channel *channel, struct shim_event *event)
{
	TAILQ_REMOVE(&channel->events, event, link);
	channel->record_bytes -= event->size;
	bf_nic_free(event, sizeof(*event) + event->size);
}

struct shim_channel *bf_shim_channel_new(bool is_async)
{
	struct shim_channel *channel = bf_nic_alloc(sizeof(*channel));

	if (!channel)
		return NULL;
	channel->descriptor = eventfd(0, EFD_CLOEXEC);
	channel->references = 1;
	channel->is_async = is_async;
	TAILQ_INIT(&channel->events);
	return channel;
}

struct shim_channel *bf_shim_channel_hold(struct shim_channel *channel)
{
	if (channel)
		channel->references++;
	return channel;
}

void bf_shim_channel_release(struct shim_channel *channel)
{
	if (!channel || --channel->references)
		return;
	while (!TAILQ_EMPTY(&channel->events))
		discard(channel, TAILQ_FIRST(&channel->events));
	bf_nic_free(channel, sizeof(*channel));
}

static void show_readiness(struct shim_channel *channel)
{
	bool has_events = !TAILQ_EMPTY(&channel->events);
	eventfd_t count;

	if (channel->descriptor < 0)
		return;
	if (has_events && (!channel->is_readable || channel->waiters)) {
		eventfd_write(channel->descriptor, 1);
		channel->is_readable = true;
	} else if (!has_events && channel->is_readable && !channel->waiters) {
		/* A waiter may have taken the count, and this must not block. */
		eventfd_write(channel->descriptor, 1);
		eventfd_read(channel->descriptor, &count);
		channel->is_readable = false;
	}
}

void bf_shim_queue_event(struct shim_subscription *subscription, int type)
{
	struct shim_channel *channel = subscription->channel;
	struct shim_event *event = channel ? bf_nic_alloc(sizeof(*event)) : NULL;

	if (!event)
		return;
	bf_shim.census.events += channel->is_async;
	event->subscription = subscription;
	event->type = type;
	TAILQ_INSERT_TAIL(&channel->events, event, link);
	show_readiness(channel);
}

static struct shim_event *find_record(const struct shim_channel *channel, const void *tag)
{
	struct shim_event *event;

	TAILQ_FOREACH(event, &channel->events, link)
		if (event->tag == tag)
			break;
	return event;
}

void *bf_shim_queue_record(struct shim_channel *channel, const void *tag, size_t size)
{
	struct shim_event *event =
		tag && find_record(channel, tag) ? NULL : bf_nic_alloc(sizeof(*event) + size);

	if (!event)
		return NULL;
	event->tag = tag;
	event->size = size;
	channel->record_bytes += size;
	TAILQ_INSERT_TAIL(&channel->events, event, link);
	show_readiness(channel);
	return event->bytes;
}

void bf_shim_cancel_record(struct shim_channel *channel, const void *tag)
{
	struct shim_event *event = find_record(channel, tag);

	if (!event)
		return;
	discard(channel, event);
	show_readiness(channel);
}

void bf_shim_unsubscribe(struct shim_subscription *subscription, bool is_inherited)
{
	struct shim_channel *channel = subscription->channel;
	struct shim_event *event, *next;

	if (!channel)
		return;
	for (event = TAILQ_FIRST(&channel->events); event; event = next) {
		next = TAILQ_NEXT(event, link);
		if (event->subscription == subscription)
			discard(channel, event);
	}
	if (!is_inherited)
		show_readiness(channel);
	bf_shim_channel_release(channel);
	subscription->channel = NULL;
}

static int wait_for_event(struct shim_channel *channel, int descriptor)
{
	while (TAILQ_EMPTY(&channel->events)) {
		eventfd_t count;
		int error;

		if (channel->is_nonblocking)
			return EAGAIN;
		channel->waiters++;
		bf_shim_unlock();
		error = eventfd_read(descriptor, &count) ? errno : 0;
		bf_shim_lock();
		channel->waiters--;
		if (error)
			return error;
		/* Whatever is left must be announced again. */
		channel->is_readable = TAILQ_EMPTY(&channel->events);
		show_readiness(channel);
	}
	return 0;
}

static void hand_over(struct shim_channel *channel, void *to, size_t size)
{
	struct shim_event *event = TAILQ_FIRST(&channel->events);
	struct ib_uverbs_async_event_desc description = {
		.element = event->subscription->user_handle,
		.event_type = event->type,
	};

	/* A completion event is the first field alone. */
	memcpy(to, &description, size);
	event->subscription->events_read++;
	discard(channel, event);
	show_readiness(channel);
}

static ssize_t read_record(struct shim_channel *channel, int descriptor, void *to, size_t room)
{
	int error = wait_for_event(bf_shim_channel_hold(channel), descriptor);
	struct shim_event *record = TAILQ_FIRST(&channel->events);
	size_t size = error ? 0 : record->size;

	if (size > room)
		error = channel->short_read;
	if (!error) {
		memcpy(to, record->bytes, size);
		discard(channel, record);
		show_readiness(channel);
	}
	bf_shim_channel_release(channel);
	return error ? bf_shim_result(error) : (ssize_t)size;
}

ssize_t bf_shim_channel_read(struct shim_channel *channel, int descriptor, void *to, size_t size)
{
	size_t needed = channel->is_async ? sizeof(struct ib_uverbs_async_event_desc)
					  : sizeof(struct ib_uverbs_comp_event_desc);
	int error = EINVAL;

	if (channel->type)
		return read_record(channel, descriptor, to, size);
	bf_shim_channel_hold(channel);
	if (size >= needed)
		error = wait_for_event(channel, descriptor);
	if (!error)
		hand_over(channel, to, needed);
	bf_shim_channel_release(channel);
	return error ? bf_shim_result(error) : (ssize_t)needed;
}
