/* Reads async and completion events, and acknowledges each at once so that no destroy can block. */
#include "harness/executor/internal.h"

#include <poll.h>

#include "src/vnic/control.h"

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

/* On a shared context any thread may read an event, so it goes to the mailbox of its owner. */
static void sort_events(struct bf_executor *x, struct ibv_context *context)
{
	struct ibv_async_event event;

	while (x->letter_count < MAILBOX_SIZE && !ibv_get_async_event(context, &event)) {
		struct object *object = subject_of(&event);
		struct bf_executor *owner = object ? object->owner : x;
		bool other_port = !object && event.event_type != IBV_EVENT_DEVICE_FATAL &&
				  event.element.port_num != (int)x->link->port;

		if (!other_port && owner->letter_count < MAILBOX_SIZE)
			owner->mailbox[owner->letter_count++] =
				(struct letter){ event.event_type, object };
		ibv_ack_async_event(&event);
	}
}

static void open_letter(struct bf_executor *x, const struct letter *letter)
{
	struct bf_record record;

	if (letter->object && !letter->object->alive)
		return;
	bf_record_init(&record, BF_RECORD_EVENT, 0);
	SET(&record, EVENT, letter->event);
	if (letter->object) {
		SET(&record, TARGET, letter->object->id);
		letter->object->events |= BF_BIT(letter->event % 64);
	}
	exec_record(x, &record);
	if (letter->event == IBV_EVENT_DEVICE_FATAL || letter->event == IBV_EVENT_PORT_ERR) {
		x->run.outcome->fatal = true;
		exec_stop(x, "the device or its port went down");
	}
}

/* A virtual NIC can say that it has raised nothing, which saves a system call. */
static bool may_have_events(struct bf_executor *x)
{
	struct bf_vnic_census census;

	if (!exec_drives_device(x))
		return true;
	bf_vnic_census(&census);
	if (census.events == x->raised_events)
		return false;
	x->raised_events = census.events;
	return true;
}

bool exec_collect_events(struct bf_executor *x)
{
	size_t count;

	if (!may_have_events(x))
		return false;
	pthread_mutex_lock(&x->link->lock);
	sort_events(x, exec_context(x, BF_SIDE_LOCAL));
	if (!FEATURE(x, LOOPBACK))
		sort_events(x, exec_context(x, BF_SIDE_PEER));
	count = x->letter_count;
	for (size_t i = 0; i < count; i++)
		open_letter(x, &x->mailbox[i]);
	x->letter_count = 0;
	pthread_mutex_unlock(&x->link->lock);
	if (count == MAILBOX_SIZE)
		x->raised_events--;
	return count;
}

static bool is_readable(int descriptor)
{
	struct pollfd wanted = { .fd = descriptor, .events = POLLIN };

	return poll(&wanted, 1, 0) > 0;
}

int exec_get_cq_event(struct bf_executor *x, struct bf_record *call)
{
	struct ibv_comp_channel *channel = OBJECT(x, call, TARGET)->handle;
	struct wait wait = { .goal = GOAL_NOTIFICATION, .id = GET(call, TARGET) };
	struct ibv_cq *handle;
	void *context;

	while (exec_wait(x, &wait, false) && !is_readable(channel->fd))
		continue;
	if (!exec_enter(x, call))
		return SKIPPED;
	if (!exec_leave(x, ibv_get_cq_event(channel, &handle, &context))) {
		struct object *cq = context;

		ibv_ack_cq_events(handle, 1);
		cq->cq.notifications++;
		SET(&x->reply, CQ, cq->id);
	} else if (wait.late) {
		SET(&x->reply, LATE, true);
	}
	return exec_reply(x);
}
