#include "src/vnic/core/events.h"

#include "src/vnic/core/driver.h"
#include "src/vnic/core/lies.h"
#include "src/vnic/hooks/descriptors.h"
#include "src/vnic/hooks/real.h"

#include <sys/eventfd.h>

struct nic_event {
	struct nic_object *object;
	enum ibv_event_type type;
	TAILQ_ENTRY(nic_event) link;
};

struct nic_channel *bf_nic_channel_new(bool is_async)
{
	struct nic_channel *channel = bf_nic_alloc(sizeof(*channel));

	if (!channel)
		return NULL;
	channel->descriptor = eventfd(0, EFD_CLOEXEC);
	channel->references = 1;
	channel->is_async = is_async;
	TAILQ_INIT(&channel->events);
	if (bf_nic_descriptor_claim(channel->descriptor, NIC_CHANNEL_FILE, channel) >= 0)
		return channel;
	bf_nic_free(channel, sizeof(*channel));
	return NULL;
}

struct nic_channel *bf_nic_channel_hold(struct nic_channel *channel)
{
	if (channel)
		channel->references++;
	return channel;
}

void bf_nic_channel_release(struct nic_channel *channel)
{
	if (channel && !--channel->references)
		bf_nic_free(channel, sizeof(*channel));
}

static void show_readiness(struct nic_channel *channel)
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

static void queue(struct nic_channel *channel, struct nic_object *object, enum ibv_event_type type)
{
	struct nic_event *event = channel ? bf_nic_alloc(sizeof(*event)) : NULL;

	if (!event)
		return;
	bf_nic.census.events += channel->is_async;
	event->object = object;
	event->type = type;
	TAILQ_INSERT_TAIL(&channel->events, event, link);
	show_readiness(channel);
}

void bf_nic_raise(struct nic_object *object, enum ibv_event_type event)
{
	if (!object->device->driver->has_async_events)
		return;
	for (unsigned copies = bf_nic_lie_about_event(&event); copies; copies--)
		queue(object->events, object, event);
}

void bf_nic_notify(struct nic_cq *cq)
{
	if (!cq->channel || cq->object.is_inherited)
		return;
	/* Either the program's poll after arming sees the CQE, or this sees the CQ armed. */
	__sync_synchronize();
	if (cq->object.device->driver->take_notification(cq) && !NIC_LIES(NO_CQ_EVENT))
		queue(cq->channel, &cq->object, 0);
}

void bf_nic_check_arm_sequence(const struct nic_cq *cq, uint32_t sequence)
{
	/* Another thread may have read an event since. */
	if ((cq->object.completion_events_read - sequence) % 4 > 1 && !bf_nic.free_running)
		bf_nic_complain("cq.arm_sequence", 0,
				"a CQ was armed with number %u after %u events", sequence % 4,
				cq->object.completion_events_read);
}

static void discard(struct nic_channel *channel, const struct nic_object *object)
{
	struct nic_event *event, *next;

	if (!channel)
		return;
	for (event = TAILQ_FIRST(&channel->events); event; event = next) {
		next = TAILQ_NEXT(event, link);
		if (event->object != object)
			continue;
		TAILQ_REMOVE(&channel->events, event, link);
		bf_nic_free(event, sizeof(*event));
	}
	if (!object->is_inherited)
		show_readiness(channel);
	bf_nic_channel_release(channel);
}

void bf_nic_events_detach(struct nic_object *object)
{
	discard(object->events, object);
	object->events = NULL;
	if (object->kind == NIC_CQ) {
		struct nic_cq *cq = (struct nic_cq *)object;

		discard(cq->channel, object);
		cq->channel = NULL;
	}
}

static int wait_for_event(struct nic_channel *channel, int descriptor)
{
	while (TAILQ_EMPTY(&channel->events)) {
		eventfd_t count;
		int error;

		if (channel->is_nonblocking)
			return EAGAIN;
		channel->waiters++;
		bf_nic_unlock();
		error = eventfd_read(descriptor, &count) ? errno : 0;
		bf_nic_lock();
		channel->waiters--;
		if (error)
			return error;
		/* Whatever is left must be announced again. */
		channel->is_readable = TAILQ_EMPTY(&channel->events);
		show_readiness(channel);
	}
	return 0;
}

static void hand_over(struct nic_channel *channel, void *to, size_t size)
{
	struct nic_event *event = TAILQ_FIRST(&channel->events);
	struct ib_uverbs_async_event_desc description = {
		.element = event->object->user_handle,
		.event_type = event->type,
	};

	/* A completion event is the first field alone. */
	memcpy(to, &description, size);
	if (channel->is_async)
		event->object->events_read++;
	else
		event->object->completion_events_read++;
	TAILQ_REMOVE(&channel->events, event, link);
	bf_nic_free(event, sizeof(*event));
	show_readiness(channel);
}

ssize_t bf_nic_channel_read(struct nic_channel *channel, int descriptor, void *to, size_t size)
{
	size_t needed = channel->is_async ? sizeof(struct ib_uverbs_async_event_desc)
					  : sizeof(struct ib_uverbs_comp_event_desc);
	int error = EINVAL;

	bf_nic_channel_hold(channel);
	if (size >= needed)
		error = wait_for_event(channel, descriptor);
	if (!error)
		hand_over(channel, to, needed);
	bf_nic_channel_release(channel);
	if (!error)
		return needed;
	errno = error;
	return -1;
}
