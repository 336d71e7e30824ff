/* The handlers of the DevX operations, and what they share. */
#ifndef BF_HARNESS_BACKEND_PROVIDERS_MLX5_DEVX_CALLS_H
#define BF_HARNESS_BACKEND_PROVIDERS_MLX5_DEVX_CALLS_H

#include "config.h"
#include "harness/backend/handlers.h"
#include "harness/backend/providers/mlx5/mlx5.h"
#include "harness/trace/devx.h"

/* A command and the room for its answer, each just as long as the library is told. */
struct devx_exchange {
	struct bf_devx_command command;
	void *in;
	uint8_t *out;
};

/* devx_commands.c */
struct devx_exchange devx_begin(struct bf_backend *b, const struct bf_record *call,
				enum bf_side side);
/* Puts the answer into the reply, which has its result. */
void devx_finish(struct bf_backend *b, struct devx_exchange *exchange);
uint8_t *devx_new_answer(size_t length);
size_t devx_written(const uint8_t *answer, size_t length);
void devx_describe(const struct probe *probe);
backend_handler devx_general, devx_command, devx_query_eqn, devx_query_lag_port, devx_set_lag_port,
	devx_set_udp_sport, devx_map_ah, devx_query_data_direct;

/* devx_objects.c */
backend_handler devx_reg_umem, devx_create, devx_map, devx_export_uar, devx_reimport, devx_free_qpn;

/* devx_channels.c */
void *devx_create_channel(struct bf_backend *b, const struct bf_record *call,
			  struct object *channel);
void devx_destroy_channel(struct object *channel);
backend_handler devx_subscribe, devx_read;

/* For a call that leaves its cause in errno. Returns the `result`. */
static inline int devx_returned_errno(struct bf_backend *b, bool has_failed)
{
	int result = backend_returned(b, -has_failed);

	UNSET(b->reply, RETURNED);
	return result;
}

static inline enum bf_devx_family devx_family(const struct object *object)
{
	return object->kind == BF_KIND_DEVX ? bf_devx_family(object->devx.object) : BF_FAMILY_OBJ;
}

#endif
