#include "src/vnic/pci/bus.h"

#include "src/vnic/device/devices.h"
#include "src/vnic/device/memory.h"
#include "src/vnic/device/requester.h"
#include "src/vnic/device/step.h"

static struct {
	struct nic_bus bus;
	const struct pci_front_end *front_end;
	bool is_awake;
	uint64_t deadline;
} driver;

static bool take_doorbell(struct nic_object *queue, enum nic_doorbell which, uint32_t *value)
{
	struct pci_object *object = bf_pci_object(queue);

	if (!object->doorbells[which].has_rung)
		return false;
	object->doorbells[which].has_rung = false;
	*value = object->doorbells[which].value;
	return true;
}

static void forget(struct nic_object *object)
{
	if (driver.front_end->forget)
		driver.front_end->forget(object);
	for (unsigned i = 0; i < PCI_OBJECT_RANGES; i++)
		bf_pci_range_free(bf_pci_object(object)->ranges[i]);
}

struct nic_device *bf_pci_start_device(const struct pci_front_end *front_end)
{
	size_t index = 0;

	if (!bf_nic_memory_start())
		return NULL;
	driver.front_end = front_end;
	driver.deadline = UINT64_MAX;
	driver.bus = (struct nic_bus){
		.read = bf_pci_dma_read,
		.write = bf_pci_dma_write,
		.doorbell = take_doorbell,
		.interrupt = front_end->interrupt,
		.forget = forget,
		.user_size = sizeof(struct pci_object) +
			     bf_nic_round_up(front_end->object_size, sizeof(uint64_t)),
	};
	bf_nic_start(&driver.bus);
	while (strcmp(bf_nic_device_name(index), front_end->device) != 0)
		index++;
	return &bf_nic_devices[index];
}

void bf_pci_wake(void)
{
	driver.is_awake = true;
}

void bf_pci_ring(struct nic_object *queue, enum nic_doorbell which, uint32_t value)
{
	bf_pci_object(queue)->doorbells[which].value = value;
	bf_pci_object(queue)->doorbells[which].has_rung = true;
	bf_pci_wake();
}

uint64_t bf_pci_step(void)
{
	if (driver.is_awake || driver.deadline <= bf_nic.clock) {
		driver.is_awake = false;
		bf_nic_step();
		driver.deadline = bf_nic_first_deadline();
		if (driver.front_end->after_step) {
			uint64_t wanted = driver.front_end->after_step();

			driver.deadline = BF_MIN(driver.deadline, wanted);
		}
	}
	return driver.deadline;
}

/* Each is held until all have been released, since a release may free others of its list. */
void bf_pci_destroy_objects(void)
{
	struct nic_object *object, *next;

	for (enum nic_kind kind = 0; kind < NIC_KIND_COUNT; kind++)
		TAILQ_FOREACH(object, &bf_nic_live[kind], in_kind)
			object->users++;
	for (enum nic_kind kind = 0; kind < NIC_KIND_COUNT; kind++) {
		for (object = TAILQ_FIRST(&bf_nic_live[kind]); object; object = next) {
			next = TAILQ_NEXT(object, in_kind);
			object->users--;
			bf_nic_object_release(object);
		}
	}
}
