/* What the files of the mlx5 provider share. DevX objects are RC QPs and CQs from raw commands. */
#ifndef BF_HARNESS_BACKEND_PROVIDERS_MLX5_MLX5_H
#define BF_HARNESS_BACKEND_PROVIDERS_MLX5_MLX5_H

#include <infiniband/mlx5dv.h>

#include "harness/backend/provider.h"
#include "harness/trace/wqe.h"

/* devices->own */
struct mlx5_doorbells {
	struct mlx5dv_devx_uar *uars[BF_SIDES];
	uint32_t eqns[BF_SIDES];
	bool has_devx;
};

/* The first member of a DevX object's `own`. */
struct devx_memory {
	uint8_t *ring;
	uint32_t *doorbells;
	struct mlx5dv_devx_umem *ring_umem, *doorbell_umem;
};

struct devx_cq {
	struct devx_memory memory;
	uint32_t number, entries, entry_bytes;
	uint32_t consumed;
};

struct devx_qp {
	struct devx_memory memory; /* the receive queue, then the send queue */
	uint8_t *send_ring;
	uint32_t send_blocks, receive_slots, receive_stride;
	uint32_t sent_blocks, posted_receives;
	uint64_t *send_ids, *receive_ids; /* by first block, and by slot */
};

/* devx.c */
void *devx_create_cq(struct bf_backend *b, const struct bf_record *call, struct object *cq);
void *devx_create_qp(struct bf_backend *b, const struct bf_record *call, struct object *qp);
int devx_modify_qp(struct bf_backend *b, const struct bf_record *call, struct object *qp,
		   const struct ibv_qp_attr *attributes);

/* devx_rings.c */
int devx_post(struct bf_backend *b, struct object *qp, size_t count);
int devx_poll(struct bf_backend *b, struct object *cq, int most, struct ibv_wc *completions);

/* wqe.c */
void mlx5_write_wqe(uint8_t wqe[BF_WQE_MAX_BYTES], const struct bf_record *request,
		    const struct object *qp, uint16_t index);

/* wqe_x86.c. On x86-64 they need a CPU with SSSE3. */
void mlx5_x86_set_control(struct mlx5_wqe_ctrl_seg *segment, const struct bf_wqe_control *control,
			  uint16_t index, uint32_t qp_number);
void mlx5_x86_set_data(struct mlx5_wqe_data_seg *segment, uint32_t length, uint32_t key,
		       uintptr_t address);

/* mkey.c */
backend_handler mlx5_create_mkey, mlx5_check_mkey;
backend_builder mlx5_build_mkey;

#endif
