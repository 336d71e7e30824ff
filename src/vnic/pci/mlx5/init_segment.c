#include "src/vnic/pci/mlx5/init_segment.h"

#include "src/vnic/pci/bus.h"
#include "src/vnic/pci/mlx5/bar.h"
#include "src/vnic/pci/mlx5/command_queue.h"
#include "src/vnic/pci/mlx5/event_queues.h"

enum {
	FIRMWARE_VERSION = 0x0000,
	INTERFACE_VERSION = 0x0004,
	QUEUE_HIGH = 0x0010,
	QUEUE_LOW = 0x0014, /* and the state of the card, and the queue's shape */
	COMMAND_DOORBELL = 0x0018,
	COMMAND_TIMEOUT = 0x0ff8,
	START_TIMEOUT = 0x0ffc,
	TIMER_HIGH = 0x1000,
	TIMER_LOW = 0x1004,
	HEALTH_COUNTER = 0x1010,
};

#define COMMAND_INTERFACE 5
#define DISABLED (1U << 8)
#define LOG_SLOTS_SHIFT 4
#define TIMEOUT_MS 10000 /* the driver's own is a minute */

static struct {
	uint32_t queue_high;
	uint64_t queue;
	uint32_t health;
	uint32_t lost_slots;
	bool is_disabled;
} segment;

void bf_mlx5_reset_init_segment(void)
{
	memset(&segment, 0, sizeof(segment));
}

uint32_t bf_mlx5_read_init_segment(const struct nic_device *device, uint32_t offset)
{
	switch (offset) {
	case FIRMWARE_VERSION:
		return device->attributes.base.fw_ver >> 32;
	case INTERFACE_VERSION:
		return COMMAND_INTERFACE << 16;
	case QUEUE_LOW:
		return (uint32_t)segment.queue | (segment.is_disabled ? DISABLED : 0) |
		       MLX5_LOG_SLOTS << LOG_SLOTS_SHIFT | MLX5_LOG_SLOT_SIZE;
	case COMMAND_TIMEOUT:
	case START_TIMEOUT:
		return TIMEOUT_MS;
	case TIMER_HIGH:
		return (bf_nic.clock + bf_nic.ticks) >> 32;
	case TIMER_LOW:
		return bf_nic.clock + bf_nic.ticks;
	case HEALTH_COUNTER:
		return ++segment.health;
	default:
		return 0;
	}
}

void bf_mlx5_disable(void)
{
	bf_pci_destroy_objects();
	bf_mlx5_destroy_event_queues();
	segment.is_disabled = true;
	segment.lost_slots = 0;
}

void bf_mlx5_answer_late(struct nic_device *device)
{
	segment.lost_slots = bf_mlx5_run_slots(device, segment.queue, segment.lost_slots, true);
}

void bf_mlx5_write_init_segment(struct nic_device *device, uint32_t offset, uint32_t value)
{
	if (offset == QUEUE_HIGH)
		segment.queue_high = value;
	if (offset == QUEUE_LOW) {
		bf_mlx5_disable();
		segment.queue = (uint64_t)segment.queue_high << 32 | (value & -MLX5_BAR_PAGE);
		segment.is_disabled = value & DISABLED;
	}
	if (offset == COMMAND_DOORBELL && segment.queue && !segment.is_disabled)
		segment.lost_slots |= bf_mlx5_run_slots(device, segment.queue, value, false);
}
