#include "src/vnic/pci/mlx5/card.h"

#include "src/vnic/pci/mlx5/bar.h"
#include "src/vnic/pci/mlx5/device_memory.h"
#include "src/vnic/pci/mlx5/event_queues.h"
#include "src/vnic/pci/mlx5/init_segment.h"
#include "src/vnic/pci/mlx5/page_faults.h"
#include "src/vnic/pci/mlx5/port.h"
#include "src/vnic/pci/mlx5/translation.h"
#include "src/vnic/pci/mlx5/uar.h"

#define WORD sizeof(uint32_t)
#define FLUSH_PERIOD 1000000 /* nanoseconds */

union object_data {
	struct mlx5_translation key;
	struct mlx5_uar uar;
};

static struct nic_device *device;

static void reset(struct nic_device *own)
{
	struct nic_table *others = &own->numbers[NIC_OTHER];

	device = own;
	device->vectors = BF_BIT(MLX5_LOG_MAX_EQS);
	/* UARs are among them. */
	others->first = MLX5_BAR_UARS / MLX5_BAR_PAGE;
	others->limit = MLX5_BAR_SIZE / MLX5_BAR_PAGE - others->first;
	others->last = others->first + others->limit - 1;
	bf_mlx5_destroy_event_queues();
	bf_mlx5_reset_init_segment();
	bf_mlx5_set_link(device, true);
}

/* Registers are words, with their highest byte first. */
static uint64_t read_bar(unsigned bar BF_UNUSED, uint32_t offset, unsigned size)
{
	const uint8_t *memory = bf_mlx5_device_memory(offset, size);
	uint32_t words[2];
	uint64_t value = 0;

	if (!memory) {
		for (unsigned i = 0; i * WORD < size; i++)
			words[i] = htobe32(
				bf_mlx5_read_init_segment(device, (offset / WORD + i) * WORD));
		memory = (const uint8_t *)words + offset % WORD;
	}
	memcpy(&value, memory, size);
	return le64toh(value);
}

static void write_word(uint32_t offset, uint32_t value)
{
	if (offset >= MLX5_BAR_UARS)
		bf_mlx5_write_uar(device, offset / MLX5_BAR_PAGE, offset % MLX5_BAR_PAGE, value);
	else
		bf_mlx5_write_init_segment(device, offset, value);
}

static void write_bar(unsigned bar BF_UNUSED, uint32_t offset, unsigned size, uint64_t value)
{
	uint8_t *memory = bf_mlx5_device_memory(offset, size);
	uint32_t words[2];

	memcpy(words, &(uint64_t){ htole64(value) }, sizeof(words));
	if (memory)
		memcpy(memory, words, size);
	for (unsigned i = 0; !memory && i < size / WORD; i++)
		write_word(offset + i * WORD, be32toh(words[i]));
}

static void forget(struct nic_object *object)
{
	if (object->kind == NIC_KEY)
		bf_mlx5_end_translation((struct nic_key *)object);
	if (object->kind == NIC_QP)
		bf_mlx5_forget_page_fault((struct nic_qp *)object);
}

/* Receives have no doorbell, so the card must look for those that a QP in ERR has to flush. */
static uint64_t after_step(void)
{
	struct nic_qp *qp;

	NIC_EACH(qp, NIC_QP)
		if (qp->state == IBV_QPS_ERR &&
		    ((const struct mlx5_qp *)qp->object.data)->rings.receive_depth)
			return bf_nic.clock + FLUSH_PERIOD;
	return UINT64_MAX;
}

static void set_link(bool is_up)
{
	bf_mlx5_set_link(device, is_up);
}

static void answer_late(void)
{
	bf_mlx5_answer_late(device);
}

const struct pci_front_end bf_pci_mlx5 = {
	.name = "mlx5",
	.device = "virt_mlx5",
	.vendor_id = 0x15b3,
	.device_id = 0x101e,
	.class_code = 0x020700,
	.bar_sizes = { MLX5_BAR_SIZE },
	.vectors = PCI_MAX_VECTORS,
	.object_size = sizeof(union object_data),
	.reset = reset,
	.read = read_bar,
	.write = write_bar,
	.interrupt = bf_mlx5_report_event,
	.after_step = after_step,
	.forget = forget,
	.set_link = set_link,
	.die = bf_mlx5_disable,
	.answer_late = answer_late,
};
