#include "src/vnic/pci/efa/card.h"

#include "src/vnic/pci/bus.h"
#include "src/vnic/pci/efa/admin.h"
#include "src/vnic/pci/efa/events.h"
#include "src/vnic/pci/efa/features.h"
#include "src/vnic/pci/efa/queues.h"

#define ETHERNET_CONTROLLER 0x020000
#define REGISTER_BAR_SIZE 4096

#define RESET_TIMEOUT (10 << 1) /* in tenths of a second */
#define ADDRESS_BITS_SHIFT 8
#define IS_MASKED 0x1
#define DO_RESET 0x1
#define IS_READY 0x1
#define IS_RESETTING 0x8
#define ARM_EQ (1U << 31)

static struct {
	struct nic_device *device;
	uint32_t written[EFA_REGISTERS_END / sizeof(uint32_t)];
	struct efa_admin_queue admin;
	struct efa_aenq aenq;
} card;

static uint32_t written(uint32_t offset)
{
	return card.written[offset / sizeof(uint32_t)];
}

static uint64_t address_at(enum efa_register low)
{
	return (uint64_t)written(low + sizeof(uint32_t)) << 32 | written(low);
}

static void reset(struct nic_device *device)
{
	memset(&card, 0, sizeof(card));
	card.device = device;
	bf_efa_reset_events();
}

static uint32_t read_register(uint32_t offset)
{
	switch (offset) {
	case EFA_VERSION:
	case EFA_CONTROLLER_VERSION:
		return 1;
	case EFA_CAPABILITIES:
		return RESET_TIMEOUT | EFA_ADDRESS_BITS << ADDRESS_BITS_SHIFT;
	case EFA_STATUS:
		return IS_READY | (written(EFA_CONTROL) & DO_RESET ? IS_RESETTING : 0);
	default:
		return offset < EFA_REGISTERS_END ? written(offset) : 0;
	}
}

/* The driver asks for a register by a write, and waits for its request to show in memory. */
static void answer_read(uint32_t request)
{
	uint32_t value = read_register(request >> 16);

	bf_pci_dma_write(address_at(EFA_READ_ADDRESS) + sizeof(request), &value, sizeof(value));
	bf_pci_dma_write(address_at(EFA_READ_ADDRESS), &request, sizeof(request));
}

static struct efa_ring new_ring(enum efa_register address, uint32_t shape)
{
	uint16_t entries = shape;
	uint8_t entry_size = shape >> 16, vector = shape >> 24;

	if (entry_size != EFA_ADMIN_ENTRY ||
	    !bf_nic_ring_is_legal(address_at(address), entries, entry_size))
		entries = 0;
	return (struct efa_ring){ address_at(address), entries, .vector = vector };
}

static void raise_unless_masked(const struct efa_ring *ring)
{
	if (!(written(EFA_INTERRUPT_MASK) & IS_MASKED))
		bf_pci_raise(ring->vector);
}

/* Keep-alives come only with commands, so that an idle card needs no timer. */
static void run_commands(uint32_t posted)
{
	if (bf_efa_run_commands(card.device, &card.admin, posted))
		raise_unless_masked(&card.admin.answers);
	if (bf_efa_keep_alive(&card.aenq))
		raise_unless_masked(&card.aenq.ring);
}

static void write_register(uint32_t offset, uint32_t value)
{
	switch (offset) {
	case EFA_COMMANDS_SHAPE:
		card.admin.commands = new_ring(EFA_COMMANDS_ADDRESS, value);
		break;
	case EFA_ANSWERS_SHAPE:
		card.admin.answers = new_ring(EFA_ANSWERS_ADDRESS, value);
		break;
	case EFA_COMMANDS_POSTED:
		run_commands(value);
		break;
	case EFA_AENQ_SHAPE:
		card.aenq.ring = new_ring(EFA_AENQ_ADDRESS, value);
		break;
	case EFA_AENQ_CONSUMED:
		card.aenq.consumed = value;
		break;
	case EFA_CONTROL:
		if (value & DO_RESET) {
			bf_pci_destroy_objects();
			reset(card.device);
		}
		break;
	case EFA_READ_REQUEST:
		answer_read(value);
		break;
	case EFA_EQ_DOORBELL:
		if (value & ARM_EQ)
			bf_efa_arm_eq(value);
		break;
	default:
		break;
	}
	if (offset < EFA_REGISTERS_END)
		card.written[offset / sizeof(uint32_t)] = value;
}

static uint64_t read_bar(unsigned bar, uint32_t offset, unsigned size)
{
	const uint8_t *ring = bar == EFA_SEND_RING_BAR ? bf_efa_send_ring_at(offset) : NULL;
	uint64_t value = 0;

	if (ring)
		memcpy(&value, ring, size);
	else if (bar == EFA_REGISTER_BAR && size == sizeof(uint32_t))
		value = read_register(offset);
	return value;
}

static void write_send_ring(uint32_t offset, unsigned size, uint64_t value)
{
	uint8_t *ring = bf_efa_send_ring_at(offset);

	if (ring)
		memcpy(ring, &value, size);
	else
		bf_nic_complain("ring.padding", 0, "%#x was written, where no send ring is",
				offset);
}

static void write_bar(unsigned bar, uint32_t offset, unsigned size, uint64_t value)
{
	if (bar == EFA_SEND_RING_BAR)
		write_send_ring(offset, size, value);
	else if (size == sizeof(uint32_t) && bar == EFA_DOORBELL_BAR)
		bf_efa_write_doorbell(offset, value);
	else if (size == sizeof(uint32_t))
		write_register(offset, value);
}

/* The model has no other events. */
static void interrupt(struct nic_object *cq, int event BF_UNUSED)
{
	bf_efa_announce_completion(((const struct efa_queue_data *)bf_pci_data(cq))->eq,
				   cq->number);
}

const struct pci_front_end bf_pci_efa = {
	.name = "efa",
	.device = "virt_efa",
	.vendor_id = 0x1d0f,
	.device_id = 0xefa1,
	.class_code = ETHERNET_CONTROLLER,
	.bar_sizes = { [EFA_REGISTER_BAR] = REGISTER_BAR_SIZE,
		       [EFA_SEND_RING_BAR] = EFA_SEND_RING_BAR_SIZE,
		       [EFA_DOORBELL_BAR] = EFA_DOORBELL_BAR_SIZE },
	.vectors = 1 + EFA_EQS,
	.object_size = sizeof(struct efa_queue_data),
	.reset = reset,
	.read = read_bar,
	.write = write_bar,
	.interrupt = interrupt,
	.forget = bf_efa_forget_queue,
};
