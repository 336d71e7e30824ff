/* The channels of DevX, for asynchronous answers and for events. No read of one blocks. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "harness/backend/providers/mlx5/devx_calls.h"

#define ANSWER_MILLISECONDS 5000
#define EVENT_MILLISECONDS 20 /* after the completions that go with it */
#define EVENT_TYPE_BYTE 1

static int descriptor_of(const struct object *channel, const void *handle)
{
	return devx_family(channel) == BF_FAMILY_CMD_COMP
		       ? ((const struct mlx5dv_devx_cmd_comp *)handle)->fd
		       : ((const struct mlx5dv_devx_event_channel *)handle)->fd;
}

void *devx_create_channel(struct bf_backend *b, const struct bf_record *call,
			  struct object *channel)
{
	struct ibv_context *context = backend_context(b, channel->side);
	void *handle;

	backend_note_descriptors(b);
	channel->devx.eventfd = -1;
	errno = 0;
	if (devx_family(channel) == BF_FAMILY_CMD_COMP)
		handle = mlx5dv_devx_create_cmd_comp(context);
	else
		handle = mlx5dv_devx_create_event_channel(context, bf_devx_flags(call));
	if (handle)
		fcntl(descriptor_of(channel, handle), F_SETFL, O_NONBLOCK);
	return handle;
}

void devx_destroy_channel(struct object *channel)
{
	if (devx_family(channel) == BF_FAMILY_CMD_COMP)
		mlx5dv_devx_destroy_cmd_comp(channel->handle);
	else
		mlx5dv_devx_destroy_event_channel(channel->handle);
	if (channel->devx.eventfd >= 0)
		close(channel->devx.eventfd);
}

void devx_subscribe(struct bf_backend *b, const struct bf_record *call, struct object *channel)
{
	uint16_t numbers[BF_DEVX_MAX_EVENTS] = { 0 };
	size_t count = bf_devx_event_numbers(GET(call, DEVX_EVENTS), numbers);
	void *queue = HANDLE(b, call, DEVX_QUEUE);

	if (!GET(call, BY_EVENTFD)) {
		backend_returned(b, mlx5dv_devx_subscribe_devx_event(
					    channel->handle, queue, count * sizeof(*numbers),
					    numbers, GET(call, DEVX_COOKIE)));
		return;
	}
	if (channel->devx.eventfd < 0)
		channel->devx.eventfd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (channel->devx.eventfd < 0)
		b->reply->text = "the process has no descriptor left for an eventfd";
	backend_returned(b, mlx5dv_devx_subscribe_devx_event_fd(
				    channel->handle, channel->devx.eventfd, queue, numbers[0]));
}

static void wait_for(const struct bf_backend *b, const struct object *channel, int milliseconds)
{
	struct pollfd wanted[] = {
		{ descriptor_of(channel, channel->handle), POLLIN, 0 },
		{ channel->devx.eventfd, POLLIN, 0 },
	};

	if (!backend_drives_device(b))
		poll(wanted, BF_COUNT(wanted), milliseconds);
}

static uint64_t kind_of_event(uint8_t type)
{
	uint16_t numbers[BF_DEVX_MAX_EVENTS];

	for (unsigned event = 0; event < BF_DEVX_INVALID_EVENT; event++)
		if (bf_devx_event_numbers(BF_BIT(event), numbers) && numbers[0] == type)
			return BF_BIT(event);
	return BF_BIT(BF_DEVX_INVALID_EVENT);
}

/* These return the length of what they have read. */
static size_t read_event(struct bf_backend *b, struct object *channel,
			 struct mlx5dv_devx_async_event_hdr *event, size_t room)
{
	eventfd_t signals = 0;
	ssize_t length;

	wait_for(b, channel, EVENT_MILLISECONDS);
	if (channel->devx.eventfd >= 0)
		eventfd_read(channel->devx.eventfd, &signals);
	SET(b->reply, EVENTFD_COUNT, signals);
	errno = 0;
	length = mlx5dv_devx_get_event(channel->handle, event, room);
	if (devx_returned_errno(b, length < 0) || room < sizeof(*event))
		return 0;
	SET(b->reply, DEVX_COOKIE, event->cookie);
	if (BF_MIN((size_t)length, room) > sizeof(*event) + EVENT_TYPE_BYTE)
		SET(b->reply, DEVX_EVENTS, kind_of_event(event->out_data[EVENT_TYPE_BYTE]));
	return length;
}

static size_t read_answer(struct bf_backend *b, struct object *channel,
			  struct mlx5dv_devx_async_cmd_hdr *answer, size_t room)
{
	if (backend_returned(b, mlx5dv_devx_get_async_cmd_comp(channel->handle, answer, room)) ||
	    room <= sizeof(*answer))
		return 0;
	SET(b->reply, DEVX_COOKIE, answer->wr_id);
	SET(b->reply, FIRMWARE_STATUS, answer->out_data[0]);
	return devx_written((uint8_t *)answer, room);
}

void devx_read(struct bf_backend *b, const struct bf_record *call, struct object *channel)
{
	size_t room = GET(call, OUT_LEN), length;
	void *to = devx_new_answer(room);

	if (GET(call, COUNT))
		wait_for(b, channel, ANSWER_MILLISECONDS);
	length = devx_family(channel) == BF_FAMILY_EVENT_CHANNEL
			 ? read_event(b, channel, to, room)
			 : read_answer(b, channel, to, room);
	SET(b->reply, ANSWER_LEN, length);
	free(to);
}
