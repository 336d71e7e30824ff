#include "src/vnic/pci/proxy.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/socket.h>

#include "src/util/files.h"
#include "src/vnic/pci/connection.h"
#include "src/vnic/pci/function.h"
#include "src/vnic/pci/guest_memory.h"

#define MAX_PIECES 8

enum command {
	MAP_RAM,
	REPLY,
	CONFIG_WRITE,
	CONFIG_READ,
	BAR_WRITE,
	BAR_READ,
	SET_INTX,
	RESET,
};

struct message {
	uint32_t command;
	uint64_t size;
	union {
		uint64_t reply;
		struct {
			uint64_t addresses[MAX_PIECES];
			uint64_t sizes[MAX_PIECES];
			uint64_t offsets[MAX_PIECES];
		} ram;
		struct {
			uint32_t offset;
			uint32_t value;
			uint32_t size;
		} config;
		struct {
			uint64_t address;
			uint64_t value;
			uint32_t size;
		} bar;
	};
};

#define HEADER_SIZE offsetof(struct message, reply)

static int qtest_socket;

/* QEMU's main thread answers, and may be waiting for us, so the answers are only thrown away. */
static void send_message(unsigned vector BF_UNUSED, uint64_t address, uint32_t data)
{
	char line[256];

	recv(qtest_socket, line, sizeof(line), MSG_DONTWAIT);
	bf_write_all(
		qtest_socket, line,
		snprintf(line, sizeof(line), "writel %#" PRIx64 " %#" PRIx32 "\n", address, data));
}

static bool map_ram(const struct message *message, const struct pci_descriptors *files)
{
	bf_pci_remove_ram(0, UINT64_MAX);
	for (unsigned i = 0; i < BF_MIN(files->count, MAX_PIECES); i++)
		if (!bf_pci_add_ram(message->ram.addresses[i], message->ram.sizes[i],
				    files->items[i], message->ram.offsets[i]))
			return false;
	return true;
}

static uint64_t access_bar(const struct message *message)
{
	uint32_t offset;
	unsigned bar;

	if (!bf_pci_find_bar(message->bar.address, &bar, &offset))
		return UINT64_MAX;
	if (message->command == BAR_READ)
		return bf_pci_bar_read(bar, offset, message->bar.size);
	bf_pci_bar_write(bar, offset, message->bar.size, message->bar.value);
	return 0;
}

static uint64_t answer(const struct message *message)
{
	switch (message->command) {
	case CONFIG_WRITE:
		bf_pci_config_write(message->config.offset, message->config.size,
				    message->config.value);
		return 0;
	case CONFIG_READ:
		return bf_pci_config_read(message->config.offset, message->config.size);
	case BAR_WRITE:
	case BAR_READ:
		return access_bar(message);
	case RESET:
		bf_pci_reset();
		return 0;
	default:
		return UINT64_MAX;
	}
}

static void reply(int socket, const struct message *request)
{
	struct message message = { REPLY, sizeof(message.reply), .reply = answer(request) };

	bf_pci_catch_up();
	bf_write_all(socket, &message, HEADER_SIZE + message.size);
}

int bf_pci_serve_proxy(const struct pci_front_end *front_end, int socket, int qtest,
		       struct bf_error *error)
{
	struct pci_descriptors descriptors;
	struct message message = { 0 };

	qtest_socket = qtest;
	if (!bf_pci_start(front_end, send_message))
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "no memory: %s", strerror(errno));
	while (bf_pci_receive_header(socket, &message, HEADER_SIZE, &descriptors)) {
		if (message.size > sizeof(message) - HEADER_SIZE)
			return bf_fail(error, BF_EXIT_ENVIRONMENT,
				       "QEMU sent a message of %" PRIu64 " bytes", message.size);
		if (!bf_pci_receive_rest(socket, &message.ram, message.size))
			break;
		if (message.command == MAP_RAM && !map_ram(&message, &descriptors))
			return bf_fail(error, BF_EXIT_ENVIRONMENT, "cannot map the guest's RAM");
		bf_pci_close_descriptors(&descriptors);
		if (message.command != MAP_RAM && message.command != SET_INTX)
			reply(socket, &message);
	}
	return 0;
}
