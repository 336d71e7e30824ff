#include "src/vnic/shim/announce.h"

#include "src/vnic/shim/context.h"

#define PORT 1
#define SPEED_CHANGE 20 /* an event of the whole device, which older headers lack */

static void announce_to_contexts(int event)
{
	struct shim_context *context;

	LIST_FOREACH(context, &bf_shim_contexts, link) {
		bool is_of_port = event != SPEED_CHANGE;
		struct shim_subscription *source =
			is_of_port ? &context->port_events : &context->device_events;

		source->channel = source->channel ?: bf_shim_channel_hold(context->events);
		source->user_handle = is_of_port ? PORT : 0;
		bf_shim_queue_event(source, event);
	}
}

void bf_shim_announce(uint64_t event)
{
	struct nic_srq *srq;
	struct nic_qp *qp;

	switch (event) {
	case IBV_EVENT_PATH_MIG_ERR:
		NIC_EACH(qp, NIC_QP)
			if (qp->transport == NIC_RC)
				bf_shim_queue_event(&bf_shim_handle(qp)->events, event);
		break;
	case IBV_EVENT_SRQ_ERR:
		NIC_EACH(srq, NIC_SRQ)
			bf_shim_queue_event(&bf_shim_handle(srq)->events, event);
		break;
	case IBV_EVENT_PORT_ACTIVE:
	case IBV_EVENT_LID_CHANGE:
	case IBV_EVENT_PKEY_CHANGE:
	case IBV_EVENT_SM_CHANGE:
	case IBV_EVENT_CLIENT_REREGISTER:
	case IBV_EVENT_GID_CHANGE:
	case SPEED_CHANGE:
		announce_to_contexts(event);
		break;
	default:
		break;
	}
}

void bf_shim_forget_announcements(void)
{
	struct shim_context *context;

	LIST_FOREACH(context, &bf_shim_contexts, link) {
		bf_shim_unsubscribe(&context->port_events, false);
		bf_shim_unsubscribe(&context->device_events, false);
	}
}
