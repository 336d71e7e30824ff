#include "src/vnic/pci/connection.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "src/vnic/cable.h"
#include "src/vnic/device/ports.h"
#include "src/vnic/device/requester.h"
#include "src/vnic/pci/bus.h"
#include "src/vnic/pci/function.h"

#define SECOND 1000000000ULL
#define SHORTEST_SLEEP 200000 /* endless retries must leave the guest some of the host */

static uint64_t deadline = UINT64_MAX;
static struct nic_cable cable = { .socket = -1 };
static unsigned far_node;

static bool send_remote(const struct nic_packet *packet, const void *payload)
{
	return (packet->destination.is_multicast ||
		packet->destination.address / NIC_PORTS_PER_NODE == far_node) &&
	       bf_nic_cable_send(&cable, packet, payload);
}

void bf_pci_plug_cable(int socket, bool is_second)
{
	bf_nic_cable_start(&cable, socket);
	bf_nic.node = NIC_LONE_NODE + is_second;
	far_node = NIC_LONE_NODE + !is_second;
	bf_nic.send_remote = send_remote;
}

static void serve_cable(void)
{
	bf_pci_wake();
	if (bf_nic_cable_serve(&cable))
		return;
	bf_nic_cable_stop(&cable);
	cable.socket = -1;
	bf_nic.send_remote = NULL;
	bf_nic_node_is_gone(far_node);
}

void bf_pci_catch_up(void)
{
	struct bf_vnic_complaint complaint;

	deadline = bf_pci_run();
	while (bf_nic_take_complaint(&complaint))
		fprintf(stderr, "badflow: the virtual NIC complains: %s: %s\n", complaint.check,
			complaint.detail);
}

/* The cable comes first, so that the guest sees all that the other has done before. */
static void work_until_readable(int socket)
{
	while (deadline != UINT64_MAX || cable.socket >= 0) {
		struct pollfd waits[] = { { .fd = socket, .events = POLLIN },
					  bf_nic_cable_wait(&cable) };
		uint64_t now = bf_now();
		uint64_t pause = BF_MIN(BF_MAX(deadline, now + SHORTEST_SLEEP) - now, SECOND);

		ppoll(waits, BF_COUNT(waits), &(struct timespec){ pause / SECOND, pause % SECOND },
		      NULL);
		bf_nic.clock = bf_now();
		if (waits[1].revents)
			serve_cable();
		if (waits[1].revents || !waits[0].revents)
			bf_pci_catch_up();
		if (waits[0].revents)
			return;
	}
}

bool bf_pci_receive_header(int socket, void *header, size_t size,
			   struct pci_descriptors *descriptors)
{
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(descriptors->items))];
	} control;
	struct msghdr message = {
		.msg_iov = &(struct iovec){ header, size },
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};

	descriptors->count = 0;
	work_until_readable(socket);
	if (recvmsg(socket, &message, MSG_WAITALL) != (ssize_t)size)
		return false;
	bf_nic.clock = bf_now();
	if (CMSG_FIRSTHDR(&message) && control.header.cmsg_type == SCM_RIGHTS) {
		descriptors->count = (control.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(descriptors->items, CMSG_DATA(&control.header),
		       descriptors->count * sizeof(int));
	}
	return true;
}

bool bf_pci_receive_rest(int socket, void *bytes, size_t size)
{
	return !size || recv(socket, bytes, size, MSG_WAITALL) == (ssize_t)size;
}

void bf_pci_close_descriptors(struct pci_descriptors *descriptors)
{
	while (descriptors->count)
		close(descriptors->items[--descriptors->count]);
}
