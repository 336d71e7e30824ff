#include "src/vnic/pci/vfio_user.h"

#include <errno.h>
#include <linux/pci_regs.h>
#include <linux/vfio.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "src/util/files.h"
#include "src/vnic/pci/connection.h"
#include "src/vnic/pci/function.h"
#include "src/vnic/pci/guest_memory.h"

#define MAX_DATA 4096
#define CAPABILITIES "{\"capabilities\":{\"max_msg_fds\":16,\"max_data_xfer_size\":4096}}"

enum command {
	VERSION = 1,
	MAP_RAM,
	UNMAP_RAM,
	DEVICE_INFO,
	REGION_INFO,
	INTERRUPT_INFO = 7,
	SET_INTERRUPTS,
	READ,
	WRITE,
	RESET = 13,
	COMMAND_COUNT,
};

struct message {
	uint16_t id;
	uint16_t command;
	uint32_t size; /* with the header */
	uint32_t flags;
#define IS_REPLY 0x01
#define WANTS_NO_REPLY 0x10
#define IS_ERROR 0x20
	uint32_t error;
	union {
		struct {
			uint16_t major;
			uint16_t minor;
			char capabilities[sizeof(CAPABILITIES)];
		} version;
		struct {
			uint32_t size, flags;
			uint64_t offset, address, length;
		} map;
		struct {
			uint32_t size, flags;
			uint64_t address, length;
		} unmap;
		struct {
			uint32_t size, flags, regions, interrupts;
		} device;
		struct vfio_region_info region;
		struct vfio_irq_info interrupt;
		struct {
			uint32_t size, flags, index, start, count;
		} set;
		struct {
			uint64_t offset;
			uint32_t region;
			uint32_t count;
			uint8_t data[MAX_DATA];
		} access;
	};
};

#define HEADER_SIZE offsetof(struct message, version)

static struct {
	const struct pci_front_end *front_end;
	int eventfds[PCI_MAX_VECTORS];	    /* 0 for none */
	struct pci_descriptors descriptors; /* of the message at hand */
} server;

/* Each turns the request into its reply, with its size, and returns 0 or an errno. */
typedef int handler(struct message *message);

static void send_interrupt(unsigned vector, uint64_t address BF_UNUSED, uint32_t data BF_UNUSED)
{
	if (server.eventfds[vector])
		eventfd_write(server.eventfds[vector], 1);
}

static int agree_on_version(struct message *message)
{
	message->version.major = message->version.minor = 0;
	memcpy(message->version.capabilities, CAPABILITIES, sizeof(CAPABILITIES));
	message->size = offsetof(struct message, version.capabilities) + sizeof(CAPABILITIES);
	return 0;
}

/* What comes without a file is ROM, which stays out of reach. */
static int map_ram(struct message *message)
{
	message->size = HEADER_SIZE;
	if (!server.descriptors.count ||
	    bf_pci_add_ram(message->map.address, message->map.length, server.descriptors.items[0],
			   message->map.offset))
		return 0;
	return ENOMEM;
}

static int unmap_ram(struct message *message)
{
	bf_pci_remove_ram(message->unmap.address, message->unmap.flags & VFIO_DMA_UNMAP_FLAG_ALL
							  ? UINT64_MAX
							  : message->unmap.length);
	return 0;
}

static int describe_device(struct message *message)
{
	message->device.flags = VFIO_DEVICE_FLAGS_PCI | VFIO_DEVICE_FLAGS_RESET;
	message->device.regions = VFIO_PCI_NUM_REGIONS;
	message->device.interrupts = VFIO_PCI_NUM_IRQS;
	return 0;
}

static int describe_region(struct message *message)
{
	uint32_t index = message->region.index;
	uint32_t size =
		index == VFIO_PCI_CONFIG_REGION_INDEX ? PCI_CFG_SPACE_SIZE : bf_pci_bar_size(index);

	message->region = (struct vfio_region_info){
		.argsz = sizeof(message->region),
		.flags = size ? VFIO_REGION_INFO_FLAG_READ | VFIO_REGION_INFO_FLAG_WRITE : 0,
		.index = index,
		.size = size,
	};
	message->size = HEADER_SIZE + sizeof(message->region);
	return 0;
}

static int describe_interrupt(struct message *message)
{
	bool is_msix = message->interrupt.index == VFIO_PCI_MSIX_IRQ_INDEX;

	message->interrupt.flags = VFIO_IRQ_INFO_EVENTFD;
	message->interrupt.count = is_msix ? server.front_end->vectors : 0;
	return 0;
}

/* The function's own table masks the vectors that have no eventfd. */
static void connect_vector(unsigned vector, int eventfd)
{
	if (server.eventfds[vector])
		close(server.eventfds[vector]);
	server.eventfds[vector] = eventfd ? dup(eventfd) : 0;
	bf_pci_bar_write(PCI_MSIX_BAR, vector * PCI_MSIX_ENTRY_SIZE + PCI_MSIX_ENTRY_VECTOR_CTRL,
			 sizeof(uint32_t), eventfd ? 0 : PCI_MSIX_ENTRY_CTRL_MASKBIT);
}

/* A count of 0 means all, and none of them has an eventfd then. */
static int set_interrupts(struct message *message)
{
	uint32_t start = message->set.start, count = message->set.count ?: PCI_MAX_VECTORS;

	message->size = HEADER_SIZE;
	if (message->set.index != VFIO_PCI_MSIX_IRQ_INDEX ||
	    !(message->set.flags & VFIO_IRQ_SET_ACTION_TRIGGER))
		return 0;
	if ((uint64_t)start + count > PCI_MAX_VECTORS)
		return EINVAL;
	for (uint32_t i = 0; i < count; i++)
		connect_vector(start + i,
			       i < server.descriptors.count ? server.descriptors.items[i] : 0);
	return 0;
}

/* QEMU reads all of config space at once, so a long access is cut into words. */
static int access_region(struct message *message)
{
	uint32_t region = message->access.region, count = message->access.count;
	bool is_config = region == VFIO_PCI_CONFIG_REGION_INDEX, writes = message->command == WRITE;
	uint32_t size = BF_MIN(count, is_config ? sizeof(uint32_t) : sizeof(uint64_t));

	if (!count || count > MAX_DATA || count % size)
		return EINVAL;
	for (uint32_t done = 0; done < count; done += size) {
		uint64_t offset = message->access.offset + done, value = 0;

		memcpy(&value, message->access.data + done, size);
		if (writes && is_config)
			bf_pci_config_write(offset, size, value);
		else if (writes)
			bf_pci_bar_write(region, offset, size, value);
		else
			value = is_config ? bf_pci_config_read(offset, size)
					  : bf_pci_bar_read(region, offset, size);
		memcpy(message->access.data + done, &value, size);
	}
	message->size = offsetof(struct message, access.data) + (writes ? 0 : count);
	return 0;
}

static int reset(struct message *message BF_UNUSED)
{
	bf_pci_reset();
	return 0;
}

static handler *const handlers[COMMAND_COUNT] = {
	[VERSION] = agree_on_version,	   [MAP_RAM] = map_ram,
	[UNMAP_RAM] = unmap_ram,	   [DEVICE_INFO] = describe_device,
	[REGION_INFO] = describe_region,   [INTERRUPT_INFO] = describe_interrupt,
	[SET_INTERRUPTS] = set_interrupts, [READ] = access_region,
	[WRITE] = access_region,	   [RESET] = reset,
};

static void serve(int socket, struct message *message)
{
	handler *handle = message->command < COMMAND_COUNT ? handlers[message->command] : NULL;

	message->error = handle ? handle(message) : EOPNOTSUPP;
	bf_pci_close_descriptors(&server.descriptors);
	bf_pci_catch_up();
	if (message->flags & WANTS_NO_REPLY)
		return;
	message->flags = IS_REPLY | (message->error ? IS_ERROR : 0);
	if (message->error)
		message->size = HEADER_SIZE;
	bf_write_all(socket, message, message->size);
}

int bf_pci_serve_vfio_user(const struct pci_front_end *front_end, int listener,
			   struct bf_error *error)
{
	int socket = accept(listener, NULL, NULL);
	struct message message = { 0 };

	server.front_end = front_end;
	if (socket < 0 || !bf_pci_start(front_end, send_interrupt))
		return bf_fail(error, BF_EXIT_ENVIRONMENT, "cannot start: %s", strerror(errno));
	while (bf_pci_receive_header(socket, &message, HEADER_SIZE, &server.descriptors)) {
		if (message.size < HEADER_SIZE || message.size > sizeof(message))
			return bf_fail(error, BF_EXIT_ENVIRONMENT,
				       "QEMU sent a message of %u bytes", message.size);
		if (!bf_pci_receive_rest(socket, &message.access, message.size - HEADER_SIZE))
			break;
		serve(socket, &message);
	}
	return 0;
}
