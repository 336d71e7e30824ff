/* The channels of DevX, and the subscriptions that bring its objects' events to them. */
#include "src/vnic/device/memory.h"
#include "src/vnic/device/mlx5/event.h"
#include "src/vnic/shim/descriptors.h"
#include "src/vnic/shim/mlx5/devx.h"
#include "src/vnic/shim/real.h"

#include <fcntl.h>
#include <rdma/mlx5_user_ioctl_verbs.h>
#include <sys/eventfd.h>

#define MOST_EVENTS 16
#define FIRST_OWN_DESCRIPTOR 512 /* away from those that the program gets */

struct event_record {
	uint64_t cookie;
	struct mlx5_event event;
};

struct subscriber {
	const struct shim_context *context;
	const struct nic_object *object; /* NULL for the device's own events */
	struct shim_channel *channel;
	uint16_t type;
	uint64_t cookie;
	int eventfd; /* a copy of the program's, or -1 */
	TAILQ_ENTRY(subscriber) link;
};

static TAILQ_HEAD(, subscriber) subscribers = TAILQ_HEAD_INITIALIZER(subscribers);

int bf_mlx5_alloc_devx_channel(struct shim_call *call)
{
	uint64_t flags =
		bf_shim_input_number(call, MLX5_IB_ATTR_DEVX_ASYNC_EVENT_FD_ALLOC_FLAGS, 0);
	struct ib_uverbs_attr *handle =
		bf_shim_attribute(call, MLX5_IB_ATTR_DEVX_ASYNC_EVENT_FD_ALLOC_HANDLE);
	struct shim_channel *channel;

	if (!handle || (flags & ~MLX5_IB_UAPI_DEVX_CR_EV_CH_FLAGS_OMIT_DATA))
		return EINVAL;
	channel = bf_shim_open_channel(false);
	if (!channel)
		return EMFILE;
	channel->type = call->header->object_id;
	channel->omits_data = flags;
	channel->short_read = channel->type == MLX5_IB_OBJECT_DEVX_ASYNC_CMD_FD ? ENOSPC : EINVAL;
	handle->data = channel->descriptor;
	return 0;
}

struct shim_channel *bf_mlx5_devx_channel(const struct shim_call *call, uint16_t id, uint16_t type)
{
	struct shim_channel *channel = bf_shim_descriptor_object(
		(int)bf_shim_input_number(call, id, -1), SHIM_CHANNEL_FILE);

	return channel && channel->type == type ? channel : NULL;
}

static void end(struct subscriber *subscriber)
{
	if (subscriber->eventfd >= 0)
		bf_real()->close(subscriber->eventfd);
	bf_shim_cancel_record(subscriber->channel, subscriber);
	bf_shim_channel_release(subscriber->channel);
	TAILQ_REMOVE(&subscribers, subscriber, link);
	bf_nic_free(subscriber, sizeof(*subscriber));
}

/* Those whose channel has been closed go too. */
void bf_mlx5_end_subscriptions(const struct shim_context *context, const struct nic_object *object)
{
	struct subscriber *subscriber, *next;

	for (subscriber = TAILQ_FIRST(&subscribers); subscriber; subscriber = next) {
		next = TAILQ_NEXT(subscriber, link);
		if (subscriber->channel->descriptor < 0 ||
		    (object ? subscriber->object == object : subscriber->context == context))
			end(subscriber);
	}
}

static bool is_valid(uint16_t type, const struct nic_object *object)
{
	return object ? bf_mlx5_is_object_event(type) : type == MLX5_EVENT_PORT_CHANGE;
}

static int add(struct shim_call *call, const struct subscriber *wanted, uint16_t type)
{
	const uint16_t id = MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_FD_NUM;
	struct subscriber *subscriber = bf_nic_alloc(sizeof(*subscriber));

	if (!subscriber)
		return ENOMEM;
	*subscriber = *wanted;
	subscriber->type = type;
	bf_shim_channel_hold(subscriber->channel);
	TAILQ_INSERT_TAIL(&subscribers, subscriber, link);
	if (!bf_shim_attribute(call, id))
		return 0;
	subscriber->eventfd = fcntl((int)bf_shim_input_number(call, id, -1), F_DUPFD_CLOEXEC,
				    FIRST_OWN_DESCRIPTOR);
	if (subscriber->eventfd >= 0)
		return 0;
	end(subscriber);
	return EBADF;
}

int bf_mlx5_subscribe(struct shim_call *call)
{
	const uint16_t object_id = MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_OBJ_HANDLE;
	struct subscriber wanted = {
		.context = call->context,
		.object = bf_shim_input_object(call, object_id, MLX5_IB_OBJECT_DEVX_OBJ),
		.channel = bf_mlx5_devx_channel(call, MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_FD_HANDLE,
						MLX5_IB_OBJECT_DEVX_ASYNC_EVENT_FD),
		.cookie = bf_shim_input_number(call, MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_COOKIE, 0),
		.eventfd = -1,
	};
	uint16_t types[MOST_EVENTS];
	size_t size = bf_shim_input(call, MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_TYPE_NUM_LIST, types,
				    sizeof(types));
	int error = 0;

	bf_mlx5_end_subscriptions(NULL, NULL);
	if (!wanted.channel)
		return EBADF;
	if (!wanted.object && bf_shim_attribute(call, object_id))
		return ENOENT;
	if (!bf_mlx5_has_devx(call) || !size || size % sizeof(*types) || size > sizeof(types) ||
	    (bf_shim_attribute(call, MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_FD_NUM) &&
	     bf_shim_attribute(call, MLX5_IB_ATTR_DEVX_SUBSCRIBE_EVENT_COOKIE)))
		return EINVAL;
	for (size_t i = 0; i < size / sizeof(*types); i++)
		if (!is_valid(types[i], wanted.object))
			return EINVAL;
	for (size_t i = 0; !error && i < size / sizeof(*types); i++)
		error = add(call, &wanted, types[i]);
	return error;
}

/* Without their data, the events of one subscription wait as one. */
static void deliver(const struct subscriber *subscriber)
{
	struct shim_channel *channel = subscriber->channel;
	struct event_record event = { subscriber->cookie,
				      bf_mlx5_object_event(subscriber->object, subscriber->type) };
	size_t size = channel->omits_data ? sizeof(event.cookie) : sizeof(event);
	void *record;

	if (subscriber->eventfd >= 0) {
		eventfd_write(subscriber->eventfd, 1);
		return;
	}
	record = bf_shim_queue_record(channel, channel->omits_data ? subscriber : NULL, size);
	if (record)
		memcpy(record, &event, size);
}

void bf_mlx5_notify_subscribers(struct nic_object *object, int event)
{
	enum mlx5_event_type type = bf_mlx5_event_type(event);
	const struct subscriber *subscriber;

	TAILQ_FOREACH(subscriber, &subscribers, link)
		if (subscriber->object == object && subscriber->type == type &&
		    subscriber->channel->descriptor >= 0)
			deliver(subscriber);
}
