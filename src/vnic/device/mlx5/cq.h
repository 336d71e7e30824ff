/* mlx5's CQs: writes their CQEs, and sees when they are armed. */
#ifndef BF_VNIC_DEVICE_MLX5_CQ_H
#define BF_VNIC_DEVICE_MLX5_CQ_H

#include "src/vnic/device/mlx5/mlx5.h"
#include "src/vnic/device/mlx5/signature.h"

#define MLX5_NOT_ARMED UINT32_MAX

struct mlx5_cq {
	uint64_t ring;
	uint64_t record;     /* the doorbell record, which starts with the consumer's index */
	uint64_t clock;	     /* if not 0, where the time is written with each CQE */
	uint32_t uar;	     /* if not 0, its doorbells there and its record are checked */
	uint32_t arming_uar; /* these two as its command named them */
	uint32_t eq;
	bool ignores_overrun;
	uint32_t entry_size;
	uint32_t written;
	uint32_t consumed;
	uint32_t solicited; /* `written`, just after the last solicited CQE */
	uint32_t armed;	    /* the arming word, or MLX5_NOT_ARMED */
};

/* These return false if they refuse. `size` counts CQEs, and is one more than the CQ holds. */
bool bf_mlx5_start_cq(struct nic_cq *cq, uint64_t ring, uint64_t record, uint32_t size,
		      uint32_t entry_size);
bool bf_mlx5_resize_cq(struct nic_cq *cq, uint64_t ring, uint32_t size);

/* Half of a CQE can carry data. */
static inline uint32_t bf_mlx5_scatter_room(const struct nic_cq *cq)
{
	return ((const struct mlx5_cq *)cq->object.data)->entry_size / 2;
}

/* The driver picks the limit by the QP's own CQ, though an SRQ's may get the CQEs. */
static inline void bf_mlx5_scatter_receives(struct nic_qp *qp, uint32_t limit)
{
	const struct nic_cq *cq = qp->srq && qp->srq->cq ? qp->srq->cq : qp->receive_cq;

	qp->scatter_limit = BF_MIN(limit, bf_mlx5_scatter_room(cq));
}

/* Writes the time, in cycles of a nanosecond. */
void bf_mlx5_show_time(uint64_t address);

bool bf_mlx5_complete(struct nic_cq *cq, const struct nic_completion *completion);
bool bf_mlx5_take_notification(struct nic_cq *cq);
void bf_mlx5_report_bad_block(const struct nic_access *access, const struct nic_key *key,
			      const struct bf_mlx5_bad_block *bad);

#endif
