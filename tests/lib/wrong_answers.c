/* Preloaded, it spoils the call that WRONG_ANSWER names. */
#include <dlfcn.h>
#include <infiniband/efadv.h>
#include <infiniband/mlx5dv.h>
#include <stdlib.h>
#include <string.h>

#define REAL(name, version) ((typeof(name) *)dlvsym(RTLD_NEXT, #name, version))

static bool is_wrong(const char *name)
{
	const char *chosen = getenv("WRONG_ANSWER");

	return chosen && !strcmp(chosen, name);
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *attributes)
{
	int result = REAL(ibv_query_device, "IBVERBS_1.1")(context, attributes);

	if (is_wrong("other_member"))
		attributes->max_ee = attributes->max_rdd;
	return result;
}

int ibv_query_gid(struct ibv_context *context, uint8_t port, int index, union ibv_gid *gid)
{
	int result = REAL(ibv_query_gid, "IBVERBS_1.1")(context, port, index, gid);

	if (is_wrong("overrun"))
		gid[1].raw[0] = 0;
	return result && is_wrong("lost_error") ? 0 : result;
}

int ibv_rate_to_mbps(enum ibv_rate rate)
{
	return REAL(ibv_rate_to_mbps, "IBVERBS_1.1")(rate) + is_wrong("rate");
}

const char *ibv_port_state_str(enum ibv_port_state state)
{
	return REAL(ibv_port_state_str, "IBVERBS_1.1")(
		state == IBV_PORT_ARMED && is_wrong("name") ? IBV_PORT_DOWN : state);
}

int mlx5dv_query_device(struct ibv_context *context, struct mlx5dv_context *attributes)
{
	int result = REAL(mlx5dv_query_device, "MLX5_1.0")(context, attributes);

	if (is_wrong("flag"))
		attributes->flags ^= MLX5DV_CONTEXT_FLAGS_CQE_V1;
	return result;
}

int efadv_query_device(struct ibv_context *context, struct efadv_device_attr *attributes,
		       uint32_t size)
{
	if (is_wrong("uncleared") && size > sizeof(*attributes))
		size = sizeof(*attributes);
	return REAL(efadv_query_device, "EFA_1.1")(context, attributes, size);
}

int ibv_close_device(struct ibv_context *context)
{
	return is_wrong("open_context") ? 0 : REAL(ibv_close_device, "IBVERBS_1.1")(context);
}
