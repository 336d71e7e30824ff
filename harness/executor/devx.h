/* RC QPs and CQs that are built from raw mlx5 commands, and whose rings the executor works itself.
 */
#ifndef BF_HARNESS_EXECUTOR_DEVX_H
#define BF_HARNESS_EXECUTOR_DEVX_H

#include "harness/executor/internal.h"

#define DEVX_BLOCK 64 /* a send queue's unit, and the part of a CQE that has fields */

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

/* devx.c. These behave as their verbs do: NULL with errno, or an errno. */
const char *exec_devx_cq_obstacle(struct bf_executor *x, const struct bf_record *call);
const char *exec_devx_qp_obstacle(struct bf_executor *x, const struct bf_record *call);
void *exec_devx_create_cq(struct bf_executor *x, const struct bf_record *call, struct object *cq);
void *exec_devx_create_qp(struct bf_executor *x, const struct bf_record *call, struct object *qp);
int exec_devx_destroy_cq(struct object *cq);
int exec_devx_destroy_qp(struct object *qp);
int exec_devx_modify_qp(struct bf_executor *x, const struct bf_record *call, struct object *qp,
			const struct ibv_qp_attr *attributes);
int exec_devx_query_qp(const struct object *qp, enum ibv_qp_state *state);

/* devx_rings.c */
const char *exec_devx_batch_obstacle(const struct bf_executor *x);
int exec_devx_post(struct bf_executor *x);
/* As ibv_poll_cq. */
int exec_devx_poll(struct bf_executor *x, struct object *cq, int most, struct ibv_wc *completions);

#endif
