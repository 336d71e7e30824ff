#include "src/vnic/pci/function.h"

#include <linux/pci_regs.h>

#include "src/vnic/pci/bus.h"
#include "src/vnic/pci/config.h"
#include "src/vnic/pci/requests.h"

#define MSIX_CAPABILITY 0x40
#define OWN_CAPABILITY (BF_PCI_REQUEST_REGISTER - 4)
#define OWN_CAPABILITY_SIZE 12

static struct {
	const struct pci_front_end *front_end;
	struct nic_device *device;
	pci_send_message *send;
	uint8_t config[PCI_CFG_SPACE_SIZE];
	uint8_t writable[PCI_CFG_SPACE_SIZE]; /* the bits of it that are */
} function;

static bool is_within(uint64_t offset, unsigned size, uint64_t limit)
{
	return size && size <= sizeof(uint64_t) && !(size & (size - 1)) && offset % size == 0 &&
	       offset < limit;
}

uint32_t bf_pci_bar_size(unsigned bar)
{
	if (bar < PCI_FRONT_END_BARS)
		return function.front_end->bar_sizes[bar];
	return bar == PCI_MSIX_BAR ? PCI_MSIX_BAR_SIZE : 0;
}

static uint32_t bar_register(unsigned bar)
{
	return PCI_BASE_ADDRESS_0 + bar * sizeof(uint32_t);
}

static void define(uint32_t offset, unsigned size, uint32_t value, uint32_t writable)
{
	memcpy(function.config + offset, &value, size);
	memcpy(function.writable + offset, &writable, size);
}

static void reset_config(const struct pci_front_end *front_end)
{
	define(PCI_VENDOR_ID, 2, front_end->vendor_id, 0);
	define(PCI_DEVICE_ID, 2, front_end->device_id, 0);
	define(PCI_COMMAND, 2, 0,
	       PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER | PCI_COMMAND_INTX_DISABLE);
	define(PCI_STATUS, 2, PCI_STATUS_CAP_LIST, 0);
	define(PCI_CLASS_REVISION, 4, front_end->class_code << 8, 0);
	for (unsigned bar = 0; bar < PCI_STD_NUM_BARS; bar++)
		define(bar_register(bar), 4, 0, -bf_pci_bar_size(bar));
	define(PCI_SUBSYSTEM_VENDOR_ID, 2, BF_PCI_SUBSYSTEM_VENDOR, 0);
	define(PCI_SUBSYSTEM_ID, 2, BF_PCI_SUBSYSTEM_DEVICE, 0);
	define(PCI_CAPABILITY_LIST, 1, MSIX_CAPABILITY, 0);
	define(MSIX_CAPABILITY + PCI_CAP_LIST_ID, 1, PCI_CAP_ID_MSIX, 0);
	define(MSIX_CAPABILITY + PCI_CAP_LIST_NEXT, 1, OWN_CAPABILITY, 0);
	define(MSIX_CAPABILITY + PCI_MSIX_FLAGS, 2, front_end->vectors - 1,
	       PCI_MSIX_FLAGS_ENABLE | PCI_MSIX_FLAGS_MASKALL);
	define(MSIX_CAPABILITY + PCI_MSIX_TABLE, 4, PCI_MSIX_BAR, 0);
	define(MSIX_CAPABILITY + PCI_MSIX_PBA, 4, PCI_MSIX_PENDING_OFFSET | PCI_MSIX_BAR, 0);
	define(OWN_CAPABILITY + PCI_CAP_LIST_ID, 1, PCI_CAP_ID_VNDR, 0);
	define(OWN_CAPABILITY + PCI_CAP_FLAGS, 1, OWN_CAPABILITY_SIZE, 0);
}

void bf_pci_reset(void)
{
	bf_pci_allow_dma(false);
	bf_pci_destroy_objects();
	bf_pci_reset_requests();
	function.front_end->reset(function.device);
	reset_config(function.front_end);
	bf_pci_msix_reset();
}

bool bf_pci_start(const struct pci_front_end *front_end, pci_send_message *send)
{
	function.front_end = front_end;
	function.send = send;
	function.device = bf_pci_start_device(front_end);
	if (function.device)
		bf_pci_reset();
	return function.device;
}

uint32_t bf_pci_config_read(uint32_t offset, unsigned size)
{
	uint32_t value = 0;

	if (size > sizeof(value) || !is_within(offset, size, sizeof(function.config)))
		return UINT32_MAX;
	if (offset == BF_PCI_REQUEST_REGISTER && size == sizeof(value))
		return bf_pci_read_request();
	if (offset == BF_PCI_OBJECTS_REGISTER && size == sizeof(value))
		return bf_nic.object_count;
	memcpy(&value, function.config + offset, size);
	return value;
}

void bf_pci_config_write(uint32_t offset, unsigned size, uint32_t value)
{
	if (size > sizeof(value) || !is_within(offset, size, sizeof(function.config)))
		return;
	if (offset == BF_PCI_REQUEST_REGISTER && size == sizeof(value))
		bf_pci_write_request(function.front_end, value);
	for (; size--; offset++, value >>= 8)
		function.config[offset] ^=
			(function.config[offset] ^ value) & function.writable[offset];
	bf_pci_allow_dma(bf_pci_config_read(PCI_COMMAND, 2) & PCI_COMMAND_MASTER);
}

bool bf_pci_find_bar(uint64_t address, unsigned *bar, uint32_t *offset)
{
	for (*bar = 0; *bar < PCI_STD_NUM_BARS; ++*bar) {
		uint64_t distance = address - bf_pci_config_read(bar_register(*bar), 4);

		*offset = distance;
		if (distance < bf_pci_bar_size(*bar))
			return true;
	}
	return false;
}

uint64_t bf_pci_bar_read(unsigned bar, uint64_t offset, unsigned size)
{
	if (!is_within(offset, size, bf_pci_bar_size(bar)))
		return UINT64_MAX;
	if (bar == PCI_MSIX_BAR)
		return bf_pci_msix_read(offset, size);
	return function.front_end->read(bar, offset, size);
}

void bf_pci_bar_write(unsigned bar, uint64_t offset, unsigned size, uint64_t value)
{
	if (!is_within(offset, size, bf_pci_bar_size(bar)))
		return;
	value &= UINT64_MAX >> (64 - 8 * size);
	if (bar == PCI_MSIX_BAR)
		bf_pci_msix_write(offset, size, value);
	else
		function.front_end->write(bar, offset, size, value);
}

uint64_t bf_pci_run(void)
{
	uint32_t flags = bf_pci_config_read(MSIX_CAPABILITY + PCI_MSIX_FLAGS, 2);
	uint64_t deadline = bf_pci_step();

	if ((flags & PCI_MSIX_FLAGS_ENABLE) && !(flags & PCI_MSIX_FLAGS_MASKALL))
		bf_pci_msix_deliver(function.send);
	return deadline;
}
