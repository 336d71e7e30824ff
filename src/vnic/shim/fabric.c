/*
 * Each process is a node that listens on an abstract socket, which vanishes with it. Such sockets
 * have no permissions, so both ends ask the kernel who the other is, and hang up on another user.
 */
#include "src/vnic/shim/fabric.h"

#include "src/vnic/choices.h"
#include "src/vnic/device/memory.h"
#include "src/vnic/device/requester.h"
#include "src/vnic/device/responder.h"
#include "src/vnic/shim/real.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>

/* Both ends must be the same build, as the messages are structs. */
#define PROTOCOL (1000 + sizeof(struct header))
/* The LIDs above are for multicast. */
#define MAX_NODE ((0xc000 >> NIC_LMC) / NIC_PORTS_PER_NODE - 1)
#define SOCKET_TYPE (SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK)

struct header {
	bool is_reply;
	struct nic_packet packet;
	struct nic_reply reply;
};

/* One that the socket had no room for yet. */
struct message {
	STAILQ_ENTRY(message) link;
	size_t size;
	uint8_t bytes[];
};

/* Our requests go out on links that we made, and their replies come back on the same. */
struct link {
	int socket;
	unsigned node; /* 0 if the other side made it */
	STAILQ_HEAD(, message) waiting;
};

static struct {
	int listener;
	char name[BF_VNIC_MAX_FABRIC_NAME + 1];
	struct link *links[FABRIC_MAX_LINKS];
	unsigned count;
	struct {
		struct header header;
		uint8_t payload[NIC_PACKET_BYTES];
	} incoming;
} fabric = { .listener = -1 };

static socklen_t address_of(unsigned node, struct sockaddr_un *address)
{
	int length = snprintf(address->sun_path, sizeof(address->sun_path),
			      "%cbadflow/%zu/%u/%s/%u", 0, PROTOCOL, geteuid(), fabric.name, node);

	address->sun_family = AF_UNIX;
	return offsetof(struct sockaddr_un, sun_path) + length;
}

static struct link *add_link(int descriptor, unsigned node)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);
	struct link *link = NULL;

	if (fabric.count < FABRIC_MAX_LINKS &&
	    !getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &size) && peer.uid == geteuid())
		link = bf_nic_alloc(sizeof(*link));
	if (!link) {
		bf_real()->close(descriptor);
		return NULL;
	}
	link->socket = descriptor;
	link->node = node;
	STAILQ_INIT(&link->waiting);
	return fabric.links[fabric.count++] = link;
}

static void drop_first_message(struct link *link)
{
	struct message *message = STAILQ_FIRST(&link->waiting);

	STAILQ_REMOVE_HEAD(&link->waiting, link);
	bf_nic_free(message, sizeof(*message) + message->size);
}

static void remove_link(unsigned index)
{
	struct link *link = fabric.links[index];

	while (!STAILQ_EMPTY(&link->waiting))
		drop_first_message(link);
	if (link->node)
		bf_nic_node_is_gone(link->node);
	bf_real()->close(link->socket);
	bf_nic_free(link, sizeof(*link));
	fabric.links[index] = fabric.links[--fabric.count];
}

static struct link *link_to(unsigned node)
{
	struct sockaddr_un address;
	int descriptor;

	for (unsigned i = 0; i < fabric.count; i++)
		if (fabric.links[i]->node == node)
			return fabric.links[i];
	descriptor = bf_real()->socket(AF_UNIX, SOCKET_TYPE, 0);
	if (descriptor < 0)
		return NULL;
	if (!connect(descriptor, (struct sockaddr *)&address, address_of(node, &address)))
		return add_link(descriptor, node);
	bf_real()->close(descriptor);
	return NULL;
}

static size_t payload_size(const struct header *header)
{
	if (header->is_reply && header->reply.answer != NIC_ACCEPTED)
		return 0;
	return bf_nic_fetches(header->packet.opcode) == header->is_reply ? header->packet.size : 0;
}

/* A link that has broken shows when it is next read. */
static bool transmit(struct link *link, const struct header *header, const void *payload)
{
	struct iovec parts[] = { { (void *)header, sizeof(*header) },
				 { (void *)payload, payload_size(header) } };
	struct msghdr whole = { .msg_iov = parts, .msg_iovlen = BF_COUNT(parts) };
	size_t size = sizeof(*header) + payload_size(header);
	struct message *message;

	if (STAILQ_EMPTY(&link->waiting) &&
	    (sendmsg(link->socket, &whole, MSG_NOSIGNAL) >= 0 || errno == EPIPE))
		return true;
	message = bf_nic_alloc_raw(sizeof(*message) + size);
	if (!message)
		return false;
	message->size = size;
	memcpy(mempcpy(message->bytes, header, sizeof(*header)), payload, payload_size(header));
	STAILQ_INSERT_TAIL(&link->waiting, message, link);
	return true;
}

static bool send_remote(const struct nic_packet *packet, const void *payload)
{
	unsigned node = packet->destination.address / NIC_PORTS_PER_NODE;
	struct link *link = node ? link_to(node) : NULL;

	return link && transmit(link, &(struct header){ .packet = *packet }, payload);
}

int bf_fabric_join(void)
{
	const char *name = getenv(BF_VNIC_FABRIC_VARIABLE);
	struct sockaddr_un address;
	int error = EADDRINUSE;

	if (fabric.listener >= 0)
		return 0;
	snprintf(fabric.name, sizeof(fabric.name), "%s", name ?: "");
	fabric.listener = bf_real()->socket(AF_UNIX, SOCKET_TYPE, 0);
	if (fabric.listener < 0)
		return errno;
	/* Starting from the process's id keeps a dead process's address out of use for a while. */
	for (unsigned i = 0; i < MAX_NODE && error == EADDRINUSE; i++) {
		unsigned node = (getpid() + i) % MAX_NODE + 1;

		if (bind(fabric.listener, (struct sockaddr *)&address,
			 address_of(node, &address)) ||
		    listen(fabric.listener, SOMAXCONN)) {
			error = errno;
			continue;
		}
		bf_nic_set_node(node);
		bf_nic.send_remote = send_remote;
		return 0;
	}
	bf_fabric_leave();
	return error;
}

void bf_fabric_leave(void)
{
	while (fabric.count)
		remove_link(0);
	if (fabric.listener >= 0)
		bf_real()->close(fabric.listener);
	fabric.listener = -1;
	bf_nic.send_remote = NULL;
}

static bool is_whole(const struct header *header, size_t size)
{
	return size >= sizeof(*header) && bf_nic_packet_is_legal(&header->packet) &&
	       size == sizeof(*header) + payload_size(header);
}

/* Returns false if the link is of no more use. */
static bool serve(struct link *link)
{
	struct header *header = &fabric.incoming.header;
	struct message *message;
	ssize_t size;

	while ((message = STAILQ_FIRST(&link->waiting)) &&
	       send(link->socket, message->bytes, message->size, MSG_NOSIGNAL) >= 0)
		drop_first_message(link);
	while ((size = recv(link->socket, header, sizeof(fabric.incoming), 0)) > 0) {
		if (!is_whole(header, size))
			return false;
		if (header->is_reply) {
			bf_nic_take_reply(&header->packet, header->reply, fabric.incoming.payload);
			continue;
		}
		header->reply = bf_nic_respond(&header->packet, fabric.incoming.payload);
		header->is_reply = true;
		if (!transmit(link, header, fabric.incoming.payload))
			return false;
	}
	return size < 0 && errno == EAGAIN;
}

nfds_t bf_fabric_waits(struct pollfd *waits)
{
	for (unsigned i = 0; i < fabric.count; i++)
		waits[i] = (struct pollfd){
			.fd = fabric.links[i]->socket,
			.events = POLLIN | (STAILQ_EMPTY(&fabric.links[i]->waiting) ? 0 : POLLOUT),
		};
	waits[fabric.count] = (struct pollfd){ .fd = fabric.listener, .events = POLLIN };
	return fabric.count + 1;
}

bool bf_fabric_serve(void)
{
	static struct pollfd waits[FABRIC_MAX_LINKS + 1];
	unsigned count = fabric.count;
	int descriptor;

	if (poll(waits, bf_fabric_waits(waits), 0) <= 0)
		return false;
	for (unsigned i = count; i--;)
		if (waits[i].revents && !serve(fabric.links[i]))
			remove_link(i);
	/* The program has closed all of its descriptors, ours among them. */
	if (waits[count].revents & POLLNVAL)
		fabric.listener = -1;
	else if (waits[count].revents)
		while ((descriptor = accept4(fabric.listener, NULL, NULL,
					     SOCK_CLOEXEC | SOCK_NONBLOCK)) >= 0)
			add_link(descriptor, 0);
	return true;
}

bool bf_fabric_has_links(void)
{
	return fabric.count;
}
