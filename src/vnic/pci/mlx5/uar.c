#include "src/vnic/pci/mlx5/uar.h"

#include "src/vnic/device/mlx5/cq.h"
#include "src/vnic/pci/bus.h"
#include "src/vnic/pci/mlx5/event_queues.h"
#include "src/vnic/pci/mlx5/write_combining.h"

/* A doorbell of eight bytes takes effect with its second word, which names the queue. */
enum {
	CQ_ARMING = MLX5_CQ_DOORBELL,
	CQ_NUMBER = MLX5_CQ_DOORBELL + 4,
	EQ_ARMING = 0x40,
	EQ_UPDATE = 0x48,
	FIRST_SEND_BUFFER = 0x800,
};

#define SEND_BUFFER_SIZE 256
#define QP_NUMBER_IN_BUFFER 4
#define FLAGS_IN_BUFFER 8

static void arm_cq(struct nic_object *uar, uint32_t number)
{
	struct nic_object *cq = bf_nic_by_number(uar->device, NIC_CQ, number & MLX5_24_BITS);
	const struct mlx5_uar *page = bf_pci_data(uar);

	if (cq && ((const struct mlx5_cq *)cq->data)->arming_uar == uar->number)
		bf_pci_ring(cq, NIC_CQ_DOORBELL, page->arming);
}

/* A doorbell is the start of a WQE. The device then finds the WQEs by their doorbell record. */
static void write_send_buffer(struct nic_object *uar, uint32_t offset, uint32_t value)
{
	struct mlx5_wqe_ctrl_seg *control = &((struct mlx5_uar *)bf_pci_data(uar))->control;
	struct nic_qp *qp;

	if (offset > FLAGS_IN_BUFFER)
		return;
	memcpy((uint8_t *)control + offset, &(__be32){ htobe32(value) }, sizeof(value));
	qp = bf_nic_by_number(uar->device, NIC_QP, be32toh(control->qpn_ds) >> 8);
	if (!qp || ((const struct mlx5_qp *)qp->object.data)->ringing_uar != uar->number)
		return;
	if (offset == QP_NUMBER_IN_BUFFER) {
		((struct mlx5_qp *)qp->object.data)->run.is_rung = true;
		bf_pci_wake();
	}
	if (offset == FLAGS_IN_BUFFER)
		bf_mlx5_run_copy(qp, control);
}

void bf_mlx5_write_uar(const struct nic_device *device, uint32_t uar, uint32_t offset,
		       uint32_t value)
{
	struct nic_object *object = bf_mlx5_other(device, MLX5_ROLE_UAR, uar);

	if (!object)
		return;
	if (offset == CQ_ARMING)
		((struct mlx5_uar *)bf_pci_data(object))->arming = value;
	else if (offset == CQ_NUMBER)
		arm_cq(object, value);
	else if (offset == EQ_ARMING || offset == EQ_UPDATE)
		bf_mlx5_ring_event_queue(uar, value, offset == EQ_ARMING);
	else if (offset >= FIRST_SEND_BUFFER)
		write_send_buffer(object, offset % SEND_BUFFER_SIZE, value);
}
