/* The kernel's methods for DevX. */
#ifndef BF_VNIC_SHIM_MLX5_DEVX_H
#define BF_VNIC_SHIM_MLX5_DEVX_H

#include "src/vnic/shim/mlx5/mlx5.h"

/* Kernel headers before 6.12 lack these. */
#define MLX5_METHOD_DATA_DIRECT_PATH (MLX5_IB_METHOD_QUERY_PORT + 1)
#define MLX5_ATTRIBUTE_DATA_DIRECT_PATH (1U << UVERBS_ID_NS_SHIFT)
#define MLX5_ATTRIBUTE_VAR_FLAGS (MLX5_IB_ATTR_VAR_OBJ_ALLOC_PAGE_ID + 1)

static inline bool bf_mlx5_has_devx(const struct shim_call *call)
{
	return ((const struct mlx5_context *)call->context->data)->has_devx;
}

/* devx.c */
int bf_mlx5_devx(struct shim_call *call);
int bf_mlx5_devx_query_async(struct shim_call *call);
int bf_mlx5_fail(struct shim_call *call, int (*handler)(struct shim_call *call));

/* devx_resources.c */
int bf_mlx5_register_umem(struct shim_call *call);
int bf_mlx5_alloc_var(struct shim_call *call);
int bf_mlx5_alloc_pacing(struct shim_call *call);
int bf_mlx5_query_eqn(struct shim_call *call);
int bf_mlx5_query_uar(struct shim_call *call);
void bf_mlx5_release_uar_numbers(struct mlx5_context *context);
int bf_mlx5_query_data_direct(struct shim_call *call);

/* devx_channels.c */
int bf_mlx5_alloc_devx_channel(struct shim_call *call);
int bf_mlx5_subscribe(struct shim_call *call);
/* The channel that an attribute names, or NULL. `type` is that of the method which made it. */
struct shim_channel *bf_mlx5_devx_channel(const struct shim_call *call, uint16_t id, uint16_t type);
void bf_mlx5_notify_subscribers(struct nic_object *object, int event);
/* Ends the subscriptions to an object, or with NULL those that a context has made. */
void bf_mlx5_end_subscriptions(const struct shim_context *context, const struct nic_object *object);

#endif
