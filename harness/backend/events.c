/* Reads async and completion events. It acknowledges each at once, unless it is told not to. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "harness/backend/attributes.h"
#include "harness/backend/handlers.h"
#include "harness/backend/threads.h"
#include "src/vnic/control.h"

#define DESCRIPTOR_WINDOW 32

static struct object *subject_of(const struct ibv_async_event *event)
{
	switch (event->event_type) {
	case IBV_EVENT_CQ_ERR:
		return event->element.cq->cq_context;
	case IBV_EVENT_SRQ_ERR:
	case IBV_EVENT_SRQ_LIMIT_REACHED:
		return event->element.srq->srq_context;
	case IBV_EVENT_QP_FATAL:
	case IBV_EVENT_QP_REQ_ERR:
	case IBV_EVENT_QP_ACCESS_ERR:
	case IBV_EVENT_COMM_EST:
	case IBV_EVENT_SQ_DRAINED:
	case IBV_EVENT_PATH_MIG:
	case IBV_EVENT_PATH_MIG_ERR:
	case IBV_EVENT_QP_LAST_WQE_REACHED:
		return event->element.qp->qp_context;
	default:
		return NULL;
	}
}

/* On a shared context any thread may read an event, so it goes to the queue of its owner. */
static void sort_events(struct bf_backend *b, struct ibv_context *context)
{
	struct ibv_async_event event;

	while (b->event_count < EVENT_QUEUE_SIZE && !ibv_get_async_event(context, &event)) {
		struct object *object = subject_of(&event);
		struct bf_backend *owner = object ? object->owner : b;
		bool other_port = !object && event.event_type != IBV_EVENT_DEVICE_FATAL &&
				  (int)event.event_type != BF_EVENT_SPEED_CHANGE &&
				  event.element.port_num != (int)b->devices->target.port;

		if (!other_port && owner->event_count < EVENT_QUEUE_SIZE)
			owner->events[owner->event_count++] =
				(struct async_event){ event.event_type, object ? object->id : 0 };
		if (owner == b)
			backend_take_over(object);
		ibv_ack_async_event(&event);
	}
}

/* A virtual NIC can say that it has raised nothing, which saves a system call. */
static bool may_have_events(struct bf_backend *b)
{
	struct bf_vnic_census census;

	if (!backend_drives_device(b))
		return true;
	bf_vnic_census(&census);
	if (census.events == b->raised_events)
		return false;
	b->raised_events = census.events;
	return true;
}

static size_t emit_events(struct bf_backend *b, uint64_t *types)
{
	struct bf_record record;
	size_t count;

	pthread_mutex_lock(&b->devices->lock);
	sort_events(b, backend_context(b, BF_SIDE_LOCAL));
	if (b->devices->target.peer_device)
		sort_events(b, backend_context(b, BF_SIDE_PEER));
	for (size_t i = 0; i < b->event_count; i++) {
		bf_record_init(&record, BF_RECORD_EVENT, 0);
		SET(&record, EVENT, b->events[i].type);
		if (b->events[i].id)
			SET(&record, TARGET, b->events[i].id);
		*types |= BF_BIT(b->events[i].type % 64);
		backend_emit(b, &record);
	}
	count = b->event_count;
	b->event_count = 0;
	pthread_mutex_unlock(&b->devices->lock);
	return count;
}

uint64_t backend_take_events(struct bf_backend *b)
{
	uint64_t types = 0;

	emit_events(b, &types);
	return types;
}

/* A wait ends as soon as a stepped NIC is idle, so it gets all. A card's events may never end. */
void backend_get_events(struct bf_backend *b, BF_UNUSED const struct bf_record *control)
{
	size_t total = 0, count;
	uint64_t types = 0;

	if (!may_have_events(b))
		return;
	do {
		count = emit_events(b, &types);
		total += count;
	} while (count == EVENT_QUEUE_SIZE && backend_drives_device(b));
	SET(b->reply, COUNT, total);
}

bool bf_backend_has_events(struct bf_backend *b)
{
	struct pollfd source = { .fd = backend_context(b, BF_SIDE_LOCAL)->async_fd,
				 .events = POLLIN };

	return b->event_count || poll(&source, 1, 0);
}

static void get_async_events(struct bf_backend *b, const struct bf_record *call,
			     BF_UNUSED struct object *object)
{
	backend_get_events(b, call);
	backend_returned(b, 0);
}

static int count_descriptors(int first)
{
	int count = 0;

	for (int descriptor = first; descriptor < first + DESCRIPTOR_WINDOW; descriptor++)
		count += fcntl(descriptor, F_GETFD) >= 0;
	return count;
}

/* New descriptors take the lowest free numbers, so a leak shows just above the first of them. */
void backend_note_descriptors(struct bf_backend *b)
{
	if (b->free_descriptor || b->devices->shared)
		return;
	b->free_descriptor = fcntl(backend_context(b, BF_SIDE_LOCAL)->async_fd, F_DUPFD_CLOEXEC, 1);
	if (b->free_descriptor < 0) {
		b->free_descriptor = 0;
		return;
	}
	close(b->free_descriptor);
	b->open_descriptors = count_descriptors(b->free_descriptor);
}

int backend_finish_events(struct bf_backend *b)
{
	int first = b->free_descriptor;

	pthread_mutex_lock(&b->devices->lock);
	b->event_count = 0;
	pthread_mutex_unlock(&b->devices->lock);
	for (size_t i = 0; i < b->object_count && !b->devices->shared; i++)
		if (b->objects[i].kind == BF_KIND_CHANNEL && b->objects[i].handle)
			close(((struct ibv_comp_channel *)b->objects[i].handle)->fd);
	b->free_descriptor = 0;
	return first ? count_descriptors(first) - b->open_descriptors : 0;
}

static void create_channel(struct bf_backend *b, BF_UNUSED const struct bf_record *call,
			   struct object *channel)
{
	struct ibv_comp_channel *handle;

	backend_note_descriptors(b);
	errno = 0;
	handle = ibv_create_comp_channel(backend_context(b, channel->side));
	if (backend_created(b, channel, handle))
		return;
	fcntl(handle->fd, F_SETFL, O_NONBLOCK);
	MEMBER(b, CONTEXT, handle->context, backend_context(b, channel->side));
}

static void arm_cq(struct bf_backend *b, const struct bf_record *call, struct object *cq)
{
	backend_returned(b, ibv_req_notify_cq(cq->handle, GET(call, SOLICITED_ONLY)));
	bf_vnic_notice();
}

void backend_peek(struct bf_backend *b, const struct bf_record *control)
{
	const struct ibv_comp_channel *channel = OBJECT(b, control, TARGET)->handle;
	struct pollfd wanted = { channel->fd, POLLIN, 0 };

	SET(b->reply, COUNT, poll(&wanted, 1, 0) > 0);
}

static void get_cq_event(struct bf_backend *b, const struct bf_record *call, struct object *channel)
{
	struct ibv_cq *handle;
	void *context;

	if (backend_returned(b, ibv_get_cq_event(channel->handle, &handle, &context)))
		return;
	if (!HAS(call, ACK) || GET(call, ACK))
		ibv_ack_cq_events(handle, 1);
	for (size_t id = 1; id <= b->object_count; id++) {
		if (backend_object(b, id)->handle != handle)
			continue;
		SET(b->reply, CQ, id);
		SET(b->reply, OWN_CONTEXT, context == backend_object(b, id));
	}
}

backend_calls backend_event_calls = {
	[BF_OP_CREATE_CHANNEL] = create_channel,
	[BF_OP_ARM_CQ] = arm_cq,
	[BF_OP_GET_CQ_EVENT] = get_cq_event,
	[BF_OP_GET_ASYNC_EVENTS] = get_async_events,
};
