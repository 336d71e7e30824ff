#include "src/vnic/device/mlx5/doorbells.h"

#include "src/vnic/device/mlx5/cq.h"

#define FIRST_BUFFER 0x800
#define BUFFERS 4 /* a blue-flame register has two, and takes them in turn */
#define BUFFER_SIZE 256
#define DOORBELL_SIZE 8

/* A doorbell is the first bytes of a WQE, and blue flame copies all of it. */
union buffer {
	struct mlx5_wqe_ctrl_seg control;
	uint8_t bytes[BUFFER_SIZE];
};

/* 0 if the UAR is not known. */
static uint64_t page_of(const struct nic_device *device, uint32_t uar)
{
	const struct nic_object *object = uar ? bf_mlx5_other(device, MLX5_ROLE_UAR, uar) : NULL;

	return object ? ((const struct mlx5_other *)object->data)->address : 0;
}

static uint16_t posted_to(struct nic_qp *qp)
{
	const struct mlx5_qp *mlx5 = qp->object.data;

	return bf_mlx5_read_record(
		&qp->object, mlx5->rings.record + MLX5_SND_DBR * sizeof(uint32_t), mlx5->announced);
}

static void check_copy(struct nic_qp *qp, const union buffer *copy, uint16_t posted)
{
	const struct mlx5_qp *mlx5 = qp->object.data;
	uint16_t index = be32toh(copy->control.opmod_idx_opcode) >> 8;
	size_t size = (be32toh(copy->control.qpn_ds) & 0x3f) * MLX5_SEGMENT;
	uint8_t block[MLX5_SEND_WQE_BB];

	/* A pipelining QP may have had the WQE cancelled since. */
	if ((uint16_t)(index - mlx5->announced) >= (uint16_t)(posted - mlx5->announced) ||
	    mlx5->run.drains_on_error ||
	    bf_nic_is_blank(copy->bytes + DOORBELL_SIZE, BUFFER_SIZE - DOORBELL_SIZE))
		return;
	for (size_t offset = 0; offset < size; offset += sizeof(block)) {
		if (size <= BUFFER_SIZE &&
		    bf_mlx5_read_block(qp, index + offset / sizeof(block), block) &&
		    !memcmp(block, copy->bytes + offset, BF_MIN(sizeof(block), size - offset)))
			continue;
		MLX5_COMPLAIN(qp, "doorbell.copy",
			      "the blue-flame copy of the WQE at block %u differs from it", index);
		return;
	}
}

static void check_qp(struct nic_qp *qp, const union buffer buffers[BUFFERS])
{
	struct mlx5_qp *mlx5 = qp->object.data;
	uint16_t posted = posted_to(qp);
	bool has_rung = false;

	if (posted == mlx5->announced)
		return;
	for (unsigned i = 0; i < BUFFERS; i++) {
		uint32_t number = be32toh(buffers[i].control.qpn_ds) >> 8;

		/* Another QP's doorbell may have taken the place of this one's. */
		has_rung |= number;
		/* Only a buffer that was written once holds nothing of an earlier copy. */
		if (number == qp->object.number && bf_nic_is_blank(&buffers[i ^ 1], BUFFER_SIZE))
			check_copy(qp, &buffers[i], posted);
	}
	if (posted && !has_rung)
		MLX5_COMPLAIN(qp, "doorbell.missing",
			      "blocks up to %u were posted, and no doorbell names the QP", posted);
	mlx5->announced = posted;
}

static void check_uar(const struct nic_device *device, uint32_t uar)
{
	static const union buffer empty[BUFFERS];
	uint64_t page = page_of(device, uar);
	union buffer buffers[BUFFERS];
	struct nic_qp *qp;

	if (!page || !bf_nic.bus->read(page + FIRST_BUFFER, buffers, sizeof(buffers)))
		return;
	NIC_EACH(qp, NIC_QP)
		if (qp->object.device == device && !qp->object.is_suspended &&
		    ((const struct mlx5_qp *)qp->object.data)->uar == uar)
			check_qp(qp, buffers);
	bf_nic.bus->write(page + FIRST_BUFFER, empty, sizeof(empty));
}

void bf_mlx5_check_send_doorbells(struct nic_qp *qp)
{
	const struct mlx5_qp *mlx5 = qp->object.data;

	if (mlx5->uar && posted_to(qp) != mlx5->announced)
		check_uar(qp->object.device, mlx5->uar);
}

static bool has_buffer(const struct nic_qp *qp, uint64_t page)
{
	struct mlx5_wqe_ctrl_seg control;

	for (unsigned i = 0; page && i < BUFFERS; i++)
		if (bf_nic.bus->read(page + FIRST_BUFFER + i * BUFFER_SIZE, &control,
				     sizeof(control)) &&
		    be32toh(control.qpn_ds) >> 8 == qp->object.number)
			return true;
	return false;
}

void bf_mlx5_forget_send_doorbells(struct nic_qp *qp)
{
	struct mlx5_qp *mlx5 = qp->object.data;
	uint32_t uar = mlx5->uar;

	mlx5->uar = 0;
	if (has_buffer(qp, page_of(qp->object.device, uar)))
		check_uar(qp->object.device, uar);
	mlx5->uar = uar;
}

void bf_mlx5_check_arm_doorbell(struct nic_cq *cq, uint32_t word)
{
	const struct mlx5_cq *mlx5 = cq->object.data;
	uint64_t page = page_of(cq->object.device, mlx5->uar), doorbell;
	const struct nic_cq *named;

	if (!page || !bf_nic.bus->read(page + MLX5_CQ_DOORBELL, &doorbell, sizeof(doorbell)))
		return;
	doorbell = be64toh(doorbell);
	named = bf_nic_by_number(cq->object.device, NIC_CQ, (uint32_t)doorbell);
	if (named && named != cq)
		return;
	if (!named || doorbell >> 32 != word)
		bf_nic_complain("doorbell.arm", 0,
				"CQ %u was armed with %#x in its record, and its doorbell has %#jx",
				cq->object.number, word, (uintmax_t)doorbell);
}
