#include "src/vnic/pci/connection.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "src/vnic/pci/function.h"

#define SECOND 1000000000ULL
#define SHORTEST_SLEEP 200000 /* endless retries must leave the guest some of the host */

static uint64_t deadline = UINT64_MAX;

void bf_pci_catch_up(void)
{
	struct bf_vnic_complaint complaint;

	deadline = bf_pci_run();
	while (bf_nic_take_complaint(&complaint))
		fprintf(stderr, "badflow: the virtual NIC complains: %s: %s\n", complaint.check,
			complaint.detail);
}

static void run_timers_until_readable(int socket)
{
	while (deadline != UINT64_MAX) {
		uint64_t now = bf_now();
		uint64_t pause = BF_MAX(deadline, now + SHORTEST_SLEEP) - now;

		if (ppoll(&(struct pollfd){ .fd = socket, .events = POLLIN }, 1,
			  &(struct timespec){ pause / SECOND, pause % SECOND }, NULL))
			return;
		bf_nic.clock = bf_now();
		bf_pci_catch_up();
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
	run_timers_until_readable(socket);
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
