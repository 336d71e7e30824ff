#include "src/vnic/cable.h"

#include <errno.h>
#include <sys/socket.h>

#include "src/vnic/device/memory.h"
#include "src/vnic/device/requester.h"
#include "src/vnic/device/responder.h"

#define FLAGS (MSG_NOSIGNAL | MSG_DONTWAIT)

struct nic_message {
	STAILQ_ENTRY(nic_message) link;
	size_t size;
	uint8_t bytes[];
};

static struct {
	struct nic_cable_header header;
	uint8_t payload[NIC_PACKET_BYTES];
} incoming;

void bf_nic_cable_start(struct nic_cable *cable, int socket)
{
	cable->socket = socket;
	STAILQ_INIT(&cable->waiting);
}

static void drop_first_message(struct nic_cable *cable)
{
	struct nic_message *message = STAILQ_FIRST(&cable->waiting);

	STAILQ_REMOVE_HEAD(&cable->waiting, link);
	bf_nic_free(message, sizeof(*message) + message->size);
}

void bf_nic_cable_stop(struct nic_cable *cable)
{
	while (!STAILQ_EMPTY(&cable->waiting))
		drop_first_message(cable);
}

static size_t payload_size(const struct nic_cable_header *header)
{
	if (header->is_reply && header->reply.answer != NIC_ACCEPTED)
		return 0;
	return bf_nic_fetches(header->packet.opcode) == header->is_reply ? header->packet.size : 0;
}

static bool transmit(struct nic_cable *cable, const struct nic_cable_header *header,
		     const void *payload)
{
	struct iovec parts[] = { { (void *)header, sizeof(*header) },
				 { (void *)payload, payload_size(header) } };
	struct msghdr whole = { .msg_iov = parts, .msg_iovlen = BF_COUNT(parts) };
	size_t size = sizeof(*header) + payload_size(header);
	struct nic_message *message;

	if (STAILQ_EMPTY(&cable->waiting) &&
	    (sendmsg(cable->socket, &whole, FLAGS) >= 0 || errno == EPIPE))
		return true;
	message = bf_nic_alloc_raw(sizeof(*message) + size);
	if (!message)
		return false;
	message->size = size;
	memcpy(mempcpy(message->bytes, header, sizeof(*header)), payload, payload_size(header));
	STAILQ_INSERT_TAIL(&cable->waiting, message, link);
	return true;
}

bool bf_nic_cable_send(struct nic_cable *cable, const struct nic_packet *packet,
		       const void *payload)
{
	return transmit(cable, &(struct nic_cable_header){ .packet = *packet }, payload);
}

static bool is_whole(const struct nic_cable_header *header, size_t size)
{
	return size >= sizeof(*header) && bf_nic_packet_is_legal(&header->packet) &&
	       size == sizeof(*header) + payload_size(header);
}

bool bf_nic_cable_serve(struct nic_cable *cable)
{
	struct nic_cable_header *header = &incoming.header;
	struct nic_message *message;
	ssize_t size;

	while ((message = STAILQ_FIRST(&cable->waiting)) &&
	       send(cable->socket, message->bytes, message->size, FLAGS) >= 0)
		drop_first_message(cable);
	while ((size = recv(cable->socket, header, sizeof(incoming), MSG_DONTWAIT)) > 0) {
		if (!is_whole(header, size))
			return false;
		if (header->is_reply) {
			bf_nic_take_reply(&header->packet, header->reply, incoming.payload);
			continue;
		}
		if (header->packet.destination.is_multicast) {
			bf_nic_respond_in_group(&header->packet, incoming.payload);
			continue;
		}
		header->reply = bf_nic_respond(&header->packet, incoming.payload);
		header->is_reply = true;
		if (!transmit(cable, header, incoming.payload))
			return false;
	}
	return size < 0 && errno == EAGAIN;
}

struct pollfd bf_nic_cable_wait(const struct nic_cable *cable)
{
	return (struct pollfd){ .fd = cable->socket,
				.events = POLLIN | (STAILQ_EMPTY(&cable->waiting) ? 0 : POLLOUT) };
}
