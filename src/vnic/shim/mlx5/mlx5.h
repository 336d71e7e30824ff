/* What the files of the kernel's mlx5_ib driver share. */
#ifndef BF_VNIC_SHIM_MLX5_MLX5_H
#define BF_VNIC_SHIM_MLX5_MLX5_H

#include "src/vnic/device/mlx5/mlx5.h"
#include "src/vnic/shim/driver.h"

#include <rdma/mlx5-abi.h>
#include <rdma/mlx5_user_ioctl_cmds.h>

#define MLX5_DM_SIZE (128U << 10)
#define MLX5_UAR_ORDER 12
#define MLX5_MAX_STATIC_REGISTERS 512
#define MLX5_DYNAMIC_REGISTERS 1024
#define MLX5_REGISTERS_OF_UAR 2 /* and two that nobody is given */

struct mlx5_context {
	bool has_devx;
	bool has_user_indices;
	struct shim_pages *clock;
	struct shim_pages *clock_info;
	/* Only an older kernel counts the blue-flame registers, and has their pages by index. */
	uint32_t static_registers;
	uint32_t next_register;
	struct shim_pages
		*uars[(MLX5_MAX_STATIC_REGISTERS + MLX5_DYNAMIC_REGISTERS) / MLX5_REGISTERS_OF_UAR];
	struct nic_object *numbered_uars[MLX5_DYNAMIC_REGISTERS / MLX5_REGISTERS_OF_UAR];
};

/* Such a kernel knows only the first request for a context, and has no uncached UARs. */
static inline bool bf_mlx5_is_oldest(const struct shim_context *context)
{
	return SHIM_CHOICE(context, COMMANDS) == BF_VNIC_NO_IOCTL &&
	       SHIM_CHOICE(context, CQE_VERSION_0);
}

/* The most blocks of a send queue, and WQEs of a receive queue. */
static inline uint32_t bf_mlx5_deepest(const struct shim_context *context)
{
	return 4 * bf_shim_deepest(context, BF_BIT(MLX5_LOG_MAX_QUEUE) / 4);
}

/* attributes.c */
void bf_mlx5_complete_attributes(struct shim_context *context);
void bf_mlx5_describe_offloads(const struct shim_context *context,
			       struct mlx5_ib_query_device_resp *response);
int bf_mlx5_query_port(struct shim_call *call);

/* mappings.c */
struct shim_pages *bf_mlx5_map(struct shim_context *context, uint64_t offset, int protection);
bool bf_mlx5_is_retired(uint64_t offset);
int bf_mlx5_alloc_uar(struct shim_call *call);
int bf_mlx5_count_registers(struct mlx5_context *context,
			    const struct mlx5_ib_alloc_ucontext_req_v2 *request);
bool bf_mlx5_register_is_mapped(const struct mlx5_context *context, uint32_t dynamic_index);
void bf_mlx5_release_pages(struct shim_context *context);

/* device_memory.c */
int bf_mlx5_alloc_dm(struct shim_call *call);
int bf_mlx5_query_dm(struct shim_call *call);
int bf_mlx5_map_dm_operation(struct shim_call *call);
struct shim_pages *bf_mlx5_dm_pages(const struct shim_context *context, uint64_t index);

/* requests.c: these check what the library has set up, around those of queues.c. */
int bf_mlx5_checked_create_cq(struct shim_call *call, struct nic_cq *cq);
int bf_mlx5_checked_resize_cq(struct shim_call *call, struct nic_cq *cq, uint32_t entries);
int bf_mlx5_checked_create_srq(struct shim_call *call, struct nic_srq *srq);
int bf_mlx5_checked_create_qp(struct shim_call *call, struct nic_qp *qp);
void bf_mlx5_inspect(const struct nic_object *object, struct bf_vnic_queue *queue);

/* queues.c */
void bf_mlx5_describe_queues(struct mlx5_ib_query_device_resp *response);
int bf_mlx5_create_cq(struct shim_call *call, struct nic_cq *cq);
int bf_mlx5_modify_cq_size(struct shim_call *call, struct nic_cq *cq, uint32_t entries);
int bf_mlx5_create_srq(struct shim_call *call, struct nic_srq *srq);
int bf_mlx5_modify_srq(struct nic_srq *srq, const struct ib_uverbs_modify_srq *request);
int bf_mlx5_create_qp(struct shim_call *call, struct nic_qp *qp);
int bf_mlx5_modify_qp(struct shim_call *call, struct nic_qp *qp,
		      struct ib_uverbs_modify_qp *request);
int bf_mlx5_query_qp(struct nic_qp *qp, uint32_t mask, struct ib_uverbs_query_qp_resp *response);
bool bf_mlx5_doorbell(struct shim_handle *cq, enum nic_doorbell which, uint32_t *value);

/* Has the device keep the context's clock page up to date, if the program may compare the two. */
void bf_mlx5_connect_clock(struct nic_object *cq);

#endif
