/* Any iWARP provider. It connects two of the run's QPs through rdma_cm, which is the only way. */
#include <errno.h>
#include <ifaddrs.h>
#include <poll.h>
#include <rdma/rdma_cma.h>
#include <string.h>

#include "harness/backend/provider.h"

#define TIMEOUT_MS 5000
/* The kernel may overlook a neighbour's quick answer, and then looks again only at this deadline.
 */
#define RESOLVE_MS 2000

struct iwarp {
	struct rdma_event_channel *channel;
	struct rdma_cm_id *listeners[BF_SIDES];
	struct sockaddr_in addresses[BF_SIDES];
};

static bool listen_on(struct devices *devices, enum bf_side side, struct sockaddr *address)
{
	struct iwarp *iwarp = devices->own;
	struct rdma_cm_id *id;

	if (!address || address->sa_family != AF_INET ||
	    rdma_create_id(iwarp->channel, &id, NULL, RDMA_PS_TCP))
		return false;
	if (rdma_bind_addr(id, address) || !id->verbs ||
	    strcmp(id->verbs->device->name, devices->sides[side].context->device->name) != 0 ||
	    rdma_listen(id, 1)) {
		rdma_destroy_id(id);
		return false;
	}
	iwarp->listeners[side] = id;
	memcpy(&iwarp->addresses[side], rdma_get_local_addr(id), sizeof(struct sockaddr_in));
	return true;
}

static int open_listeners(struct devices *devices, struct bf_error *error)
{
	struct iwarp *iwarp = devices->own = bf_alloc(1, sizeof(*iwarp));
	struct ifaddrs *interfaces;
	int result = 0;

	iwarp->channel = rdma_create_event_channel();
	if (!iwarp->channel || getifaddrs(&interfaces))
		return bf_fail(
			error, BF_EXIT_ENVIRONMENT,
			"iWARP needs rdma_cm: %s. Load rdma_ucm, and allow /dev/infiniband/rdma_cm",
			strerror(errno));
	for (enum bf_side side = 0; side < BF_SIDES && !result; side++) {
		const struct ifaddrs *next = interfaces;

		while (next && !listen_on(devices, side, next->ifa_addr))
			next = next->ifa_next;
		if (!next)
			result = bf_fail(error, BF_EXIT_ENVIRONMENT,
					 "%s has no IPv4 address. Give its network interface one",
					 devices->sides[side].context->device->name);
	}
	freeifaddrs(interfaces);
	return result;
}

static void close_listeners(struct devices *devices)
{
	struct iwarp *iwarp = devices->own;

	for (size_t i = 0; i < BF_SIDES; i++)
		if (iwarp->listeners[i])
			rdma_destroy_id(iwarp->listeners[i]);
	if (iwarp->channel)
		rdma_destroy_event_channel(iwarp->channel);
}

static void describe_port(const struct devices *devices, struct bf_port_address *port)
{
	const struct iwarp *iwarp = devices->own;

	port->ip = iwarp->addresses[BF_SIDE_LOCAL].sin_addr.s_addr;
	port->service = iwarp->addresses[BF_SIDE_LOCAL].sin_port;
}

/* With a second host, each has one of the two ids. */
struct handshake {
	struct object *caller, *callee; /* NULL if that host has it */
	struct rdma_cm_id *active, *passive;
	struct rdma_conn_param request, reply;
	uint64_t cookie; /* tells our own request from another process's */
	unsigned established;
};

static bool is_ours(const struct handshake *handshake, const struct rdma_conn_param *request)
{
	return handshake->callee && !handshake->passive &&
	       request->private_data_len >= sizeof(handshake->cookie) &&
	       !memcmp(request->private_data, &handshake->cookie, sizeof(handshake->cookie));
}

static int react(struct handshake *handshake, const struct rdma_cm_event *event,
		 struct rdma_cm_id **foreign)
{
	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST) {
		if (!is_ours(handshake, &event->param.conn)) {
			*foreign = event->id;
			return 0;
		}
		handshake->passive = event->id;
		return rdma_accept(event->id, &handshake->reply) ? errno : 0;
	}
	if (event->id != handshake->active && event->id != handshake->passive)
		return 0;
	switch (event->event) {
	case RDMA_CM_EVENT_ADDR_RESOLVED:
		return rdma_resolve_route(event->id, TIMEOUT_MS) ? errno : 0;
	case RDMA_CM_EVENT_ROUTE_RESOLVED:
		return rdma_connect(event->id, &handshake->request) ? errno : 0;
	case RDMA_CM_EVENT_CONNECT_RESPONSE:
	case RDMA_CM_EVENT_ESTABLISHED:
		handshake->established++;
		return 0;
	default:
		return ENOTCONN;
	}
}

static int start_calling(struct bf_backend *b, struct handshake *handshake)
{
	const struct bf_port_address *far = &b->far_port;
	struct iwarp *iwarp = b->devices->own;
	struct sockaddr_in source = iwarp->addresses[handshake->caller->side];
	struct sockaddr_in target = { .sin_family = AF_INET,
				      .sin_port = far->service,
				      .sin_addr = { far->ip } };

	if (handshake->callee)
		target = iwarp->addresses[handshake->callee->side];
	source.sin_port = 0;
	if (rdma_create_id(iwarp->channel, &handshake->active, NULL, RDMA_PS_TCP) ||
	    rdma_resolve_addr(handshake->active, (struct sockaddr *)&source,
			      (struct sockaddr *)&target, RESOLVE_MS))
		return errno;
	return 0;
}

static int run_handshake(struct bf_backend *b, struct handshake *handshake)
{
	struct iwarp *iwarp = b->devices->own;
	struct pollfd channel = { .fd = iwarp->channel->fd, .events = POLLIN };
	unsigned ends = (handshake->caller != NULL) + (handshake->callee != NULL);
	int result = handshake->caller ? start_calling(b, handshake) : 0;
	struct bf_record progress;

	while (!result && handshake->established < ends) {
		struct rdma_cm_id *foreign = NULL;
		struct rdma_cm_event *event;

		if (poll(&channel, 1, TIMEOUT_MS) <= 0 || rdma_get_cm_event(iwarp->channel, &event))
			return ETIMEDOUT;
		bf_record_init(&progress, BF_RECORD_PROGRESS, 0);
		backend_emit(b, &progress);
		result = react(handshake, event, &foreign);
		rdma_ack_cm_event(event);
		if (foreign)
			rdma_destroy_id(foreign);
	}
	return result;
}

static struct object *own_qp(const struct bf_backend *b, uint64_t id)
{
	return id <= b->object_count && backend_object(b, id)->handle ? backend_object(b, id)
								      : NULL;
}

static struct rdma_conn_param parameters_for(const struct bf_record *call, const struct object *qp)
{
	return (struct rdma_conn_param){
		.responder_resources = GET(call, RD_ATOMIC),
		.initiator_depth = GET(call, RD_ATOMIC),
		.qp_num = qp ? qp->number : 0,
	};
}

static void conclude(struct object *qp, struct rdma_cm_id *id, int result)
{
	if (qp)
		qp->own = id;
	if (qp && !result)
		qp->state = IBV_QPS_RTS;
}

static void connect_qps(struct bf_backend *b, const struct bf_record *call,
			BF_UNUSED struct object *target)
{
	struct handshake handshake = {
		.caller = own_qp(b, GET(call, TARGET)),
		.callee = own_qp(b, GET(call, PEER)),
		.cookie = GET(call, WR_ID) ?: bf_now() ^ (uintptr_t)b,
	};
	int result;

	handshake.reply = parameters_for(call, handshake.callee);
	handshake.request = parameters_for(call, handshake.caller);
	handshake.request.private_data = &handshake.cookie;
	handshake.request.private_data_len = sizeof(handshake.cookie);
	pthread_mutex_lock(&b->devices->lock);
	result = run_handshake(b, &handshake);
	pthread_mutex_unlock(&b->devices->lock);
	conclude(handshake.caller, handshake.active, result);
	conclude(handshake.callee, handshake.passive, result);
	if (backend_returned(b, result))
		SET(b->reply, COUNT, (handshake.active != NULL) + (handshake.passive != NULL));
}

static void release_id(struct bf_backend *b, struct object *qp)
{
	pthread_mutex_lock(&b->devices->lock);
	rdma_destroy_id(qp->own);
	pthread_mutex_unlock(&b->devices->lock);
}

const struct provider backend_iwarp = {
	.open = open_listeners,
	.close = close_listeners,
	.describe = backend_try_features,
	.describe_port = describe_port,
	.release = release_id,
	.calls = { [BF_OP_CONNECT] = connect_qps },
};
