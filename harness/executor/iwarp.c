/* Connects two of the run's QPs through rdma_cm, which is the only way on iWARP. */
#include "harness/executor/internal.h"

#include <fcntl.h>
#include <ifaddrs.h>
#include <poll.h>
#include <rdma/rdma_cma.h>

#define TIMEOUT_MS 5000

static bool listen_on(struct link *link, struct side *side, struct sockaddr *address)
{
	struct rdma_cm_id *id;

	if (!address || address->sa_family != AF_INET ||
	    rdma_create_id(link->cm_channel, &id, NULL, RDMA_PS_TCP))
		return false;
	if (rdma_bind_addr(id, address) || !id->verbs ||
	    strcmp(id->verbs->device->name, side->context->device->name) != 0 ||
	    rdma_listen(id, 1)) {
		rdma_destroy_id(id);
		return false;
	}
	side->listener = id;
	memcpy(&side->address, rdma_get_local_addr(id), sizeof(struct sockaddr_in));
	return true;
}

int exec_iwarp_open(struct link *link, struct bf_error *error)
{
	struct ifaddrs *interfaces;
	int result = 0;

	link->cm_channel = rdma_create_event_channel();
	if (!link->cm_channel || getifaddrs(&interfaces))
		return bf_fail(
			error, BF_EXIT_ENVIRONMENT,
			"iWARP needs rdma_cm: %s. Load rdma_ucm, and allow /dev/infiniband/rdma_cm",
			strerror(errno));
	for (struct side *side = link->sides; side < link->sides + SIDES && !result; side++) {
		const struct ifaddrs *next = interfaces;

		while (next && !listen_on(link, side, next->ifa_addr))
			next = next->ifa_next;
		if (!next)
			result = bf_fail(error, BF_EXIT_ENVIRONMENT,
					 "%s has no IPv4 address. Give its network interface one",
					 side->context->device->name);
	}
	freeifaddrs(interfaces);
	return result;
}

void exec_iwarp_close(struct link *link)
{
	for (size_t i = 0; i < SIDES; i++)
		if (link->sides[i].listener)
			rdma_destroy_id(link->sides[i].listener);
	if (link->cm_channel)
		rdma_destroy_event_channel(link->cm_channel);
	link->cm_channel = NULL;
}

struct handshake {
	struct rdma_cm_id *active, *passive;
	struct rdma_conn_param request, reply;
	uint64_t cookie; /* tells our own request from a stranger's */
	unsigned established;
};

static bool is_ours(const struct handshake *handshake, const struct rdma_conn_param *request)
{
	return !handshake->passive && request->private_data_len >= sizeof(handshake->cookie) &&
	       !memcmp(request->private_data, &handshake->cookie, sizeof(handshake->cookie));
}

static int react(struct handshake *handshake, const struct rdma_cm_event *event,
		 struct rdma_cm_id **stranger)
{
	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST) {
		if (!is_ours(handshake, &event->param.conn)) {
			*stranger = event->id;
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

static int shake_hands(struct bf_executor *x, struct handshake *handshake, enum bf_side from,
		       enum bf_side to)
{
	struct link *link = x->link;
	struct pollfd channel = { .fd = link->cm_channel->fd, .events = POLLIN };
	struct sockaddr_in source;
	int result = 0;

	memcpy(&source, &link->sides[from].address, sizeof(source));
	source.sin_port = 0;
	if (rdma_create_id(link->cm_channel, &handshake->active, NULL, RDMA_PS_TCP) ||
	    rdma_resolve_addr(handshake->active, (struct sockaddr *)&source,
			      (struct sockaddr *)&link->sides[to].address, TIMEOUT_MS))
		return errno;
	while (!result && handshake->established < 2) {
		struct rdma_cm_id *stranger = NULL;
		struct rdma_cm_event *event;

		if (poll(&channel, 1, TIMEOUT_MS) <= 0 ||
		    rdma_get_cm_event(link->cm_channel, &event))
			return ETIMEDOUT;
		x->breadcrumb->progress++;
		result = react(handshake, event, &stranger);
		rdma_ack_cm_event(event);
		if (stranger)
			rdma_destroy_id(stranger);
	}
	return result;
}

static void note_connected(struct object *qp, struct object *peer, struct rdma_cm_id *id,
			   int result)
{
	qp->qp.cm_id = id;
	if (result)
		return;
	qp->qp.peer = peer;
	qp->qp.state = IBV_QPS_RTS;
}

int exec_iwarp_connect(struct bf_executor *x, struct bf_record *call)
{
	struct object *one = OBJECT(x, call, TARGET), *other = OBJECT(x, call, PEER);
	struct handshake handshake = { .cookie = bf_now() ^ (uintptr_t)x };
	int result;

	if (one == other || one->qp.cm_id || other->qp.cm_id || one->qp.state != IBV_QPS_RESET ||
	    other->qp.state != IBV_QPS_RESET)
		return exec_forbid(x, "iWARP connects two fresh QPs, once");
	handshake.reply = (struct rdma_conn_param){
		.responder_resources = GET(call, RD_ATOMIC),
		.initiator_depth = GET(call, RD_ATOMIC),
		.qp_num = other->qp.number,
	};
	handshake.request = handshake.reply;
	handshake.request.qp_num = one->qp.number;
	handshake.request.private_data = &handshake.cookie;
	handshake.request.private_data_len = sizeof(handshake.cookie);
	SET(call, STATE, IBV_QPS_RTS);
	SET(call, PEER_STATE, IBV_QPS_RTS);
	if (!exec_enter(x, call))
		return SKIPPED;
	pthread_mutex_lock(&x->link->lock);
	result = shake_hands(x, &handshake, one->side, other->side);
	pthread_mutex_unlock(&x->link->lock);
	note_connected(one, other, handshake.active, result);
	note_connected(other, one, handshake.passive, result);
	return exec_return(x, result);
}

void exec_iwarp_release(struct bf_executor *x, struct object *qp)
{
	pthread_mutex_lock(&x->link->lock);
	rdma_destroy_id(qp->qp.cm_id);
	pthread_mutex_unlock(&x->link->lock);
	qp->qp.cm_id = NULL;
}
