/*
 * Each process is a node that listens on an abstract socket, which vanishes with it. Such sockets
 * have no permissions, so both ends ask the kernel who the other is, and hang up on another user.
 */
#include "src/vnic/shim/fabric.h"

#include "src/vnic/cable.h"
#include "src/vnic/choices.h"
#include "src/vnic/device/memory.h"
#include "src/vnic/device/requester.h"
#include "src/vnic/shim/real.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>

#define PROTOCOL (2000 + sizeof(struct nic_cable_header))
/* The LIDs above are for multicast. */
#define MAX_NODE ((0xc000 >> NIC_LMC) / NIC_PORTS_PER_NODE - 1)
#define SOCKET_TYPE (SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK)

/* Our requests go out on links that we made, and their replies come back on the same. */
struct link {
	struct nic_cable cable;
	unsigned node; /* 0 if the other side made it */
};

static struct {
	int listener;
	char name[BF_VNIC_MAX_FABRIC_NAME + 1];
	struct link *links[FABRIC_MAX_LINKS];
	unsigned count;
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
	bf_nic_cable_start(&link->cable, descriptor);
	link->node = node;
	return fabric.links[fabric.count++] = link;
}

static void remove_link(unsigned index)
{
	struct link *link = fabric.links[index];

	bf_nic_cable_stop(&link->cable);
	if (link->node)
		bf_nic_node_is_gone(link->node);
	bf_real()->close(link->cable.socket);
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

static bool send_remote(const struct nic_packet *packet, const void *payload)
{
	unsigned node = packet->destination.address / NIC_PORTS_PER_NODE;
	struct link *link = node && !packet->destination.is_multicast ? link_to(node) : NULL;

	return link && bf_nic_cable_send(&link->cable, packet, payload);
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

nfds_t bf_fabric_waits(struct pollfd *waits)
{
	for (unsigned i = 0; i < fabric.count; i++)
		waits[i] = bf_nic_cable_wait(&fabric.links[i]->cable);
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
		if (waits[i].revents && !bf_nic_cable_serve(&fabric.links[i]->cable))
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
