/* DevX commands that make no object, and the calls for which libmlx5 writes one. */
#include <stdlib.h>
#include <string.h>

#include "harness/backend/providers/mlx5/devx_calls.h"
#include "harness/trace/prm.h"

/* The device's own number, which verbs hide for a CQ and an SRQ. */
static uint32_t number_of(const struct object *object)
{
	struct mlx5dv_srq srq = { .comp_mask = MLX5DV_SRQ_MASK_SRQN };
	struct mlx5dv_cq cq = { 0 };
	struct mlx5dv_obj direct = { .cq = { object->handle, &cq },
				     .srq = { object->handle, &srq } };

	if (object->kind == BF_KIND_DEVX)
		return object->devx.number;
	if (object->kind == BF_KIND_QP)
		return object->number;
	if (object->ops)
		return ((const struct devx_cq *)object->own)->number;
	mlx5dv_init_obj(&direct, object->kind == BF_KIND_CQ ? MLX5DV_OBJ_CQ : MLX5DV_OBJ_SRQ);
	return object->kind == BF_KIND_CQ ? cq.cqn : srq.srqn;
}

uint8_t *devx_new_answer(size_t length)
{
	return memset(bf_alloc(BF_MAX(length, 1), 1), BF_DEVX_UNWRITTEN, BF_MAX(length, 1));
}

size_t devx_written(const uint8_t *answer, size_t length)
{
	while (length && answer[length - 1] == BF_DEVX_UNWRITTEN)
		length--;
	return length;
}

struct devx_exchange devx_begin(struct bf_backend *b, const struct bf_record *call,
				enum bf_side side)
{
	struct devx_exchange exchange = { .command = bf_devx_command(call) };
	const struct mlx5_doorbells *doorbells = b->devices->own;
	const struct bf_devx_command *command = &exchange.command;
	uint32_t words[PRM_LONG_WORDS] = { 0 };

	for (size_t i = 0; i < command->count; i++) {
		const struct bf_devx_setting *setting = &command->settings[i];
		uint32_t value = setting->value;

		if (setting->number_of == BF_F_VECTOR)
			value += doorbells->eqns[side];
		else if (setting->number_of)
			value += number_of(backend_object(b, bf_get(call, setting->number_of)));
		prm_set(words, setting->offset, setting->width, value);
	}
	exchange.in = memcpy(bf_alloc(BF_MAX(command->in_len, 1), 1), words,
			     BF_MIN(command->in_len, sizeof(words)));
	exchange.out = devx_new_answer(command->out_len);
	return exchange;
}

static uint64_t decode(const struct bf_devx_reading *reading, const void *answer)
{
	uint32_t value = prm_get(answer, reading->offset, reading->width);

	if (reading->coding == BF_DEVX_LOG_RING)
		return BF_BIT(value) - 1;
	return reading->coding == BF_DEVX_QP_STATE ? prm_qp_state(value) : value;
}

void devx_finish(struct bf_backend *b, struct devx_exchange *exchange)
{
	const struct bf_devx_command *command = &exchange->command;
	size_t written = devx_written(exchange->out, command->out_len);

	SET(b->reply, ANSWER_LEN, written);
	if (written)
		SET(b->reply, FIRMWARE_STATUS, exchange->out[0]);
	for (const struct bf_devx_reading *reading = command->readings;
	     reading && reading->field && !GET(b->reply, RESULT); reading++)
		if ((reading->offset / 32 + 1) * sizeof(uint32_t) <= written)
			bf_set(b->reply, reading->field, decode(reading, exchange->out));
	free(exchange->in);
	free(exchange->out);
}

void devx_general(struct bf_backend *b, const struct bf_record *call,
		  BF_UNUSED struct object *object)
{
	struct devx_exchange x = devx_begin(b, call, GET(call, SIDE));

	backend_returned(b, mlx5dv_devx_general_cmd(backend_context(b, GET(call, SIDE)), x.in,
						    x.command.in_len, x.out, x.command.out_len));
	devx_finish(b, &x);
}

static int pass(const struct object *object, bool modifies, const struct devx_exchange *x)
{
#define PASS(kind)                                                                                 \
	(modifies ? mlx5dv_devx_##kind##_modify : mlx5dv_devx_##kind##_query)(                     \
		object->handle, x->in, x->command.in_len, x->out, x->command.out_len)

	if (object->ops)
		return PASS(obj);
	if (object->kind == BF_KIND_QP)
		return PASS(qp);
	return object->kind == BF_KIND_CQ ? PASS(cq) : PASS(srq);
#undef PASS
}

void devx_command(struct bf_backend *b, const struct bf_record *call, struct object *object)
{
	struct devx_exchange x = devx_begin(b, call, object->side);

	if (HAS(call, CMD_COMP))
		backend_returned(b, mlx5dv_devx_obj_query_async(object->handle, x.in,
								x.command.in_len, x.command.out_len,
								GET(call, DEVX_COOKIE),
								HANDLE(b, call, CMD_COMP)));
	else
		backend_returned(b, pass(object, call->op == BF_OP_DEVX_MODIFY, &x));
	devx_finish(b, &x);
}

void devx_query_eqn(struct bf_backend *b, const struct bf_record *call,
		    BF_UNUSED struct object *object)
{
	uint32_t number = UINT32_MAX;

	if (!backend_returned(b, mlx5dv_devx_query_eqn(backend_context(b, GET(call, SIDE)),
						       GET(call, VECTOR), &number)))
		SET(b->reply, DEVX_NUMBER, number);
}

void devx_query_lag_port(struct bf_backend *b, BF_UNUSED const struct bf_record *call,
			 struct object *qp)
{
	uint8_t configured = BF_DEVX_UNWRITTEN, active = BF_DEVX_UNWRITTEN;

	if (backend_returned(b, mlx5dv_query_qp_lag_port(qp->handle, &configured, &active)))
		return;
	SET(b->reply, LAG_PORT, configured);
	SET(b->reply, ACTIVE_LAG_PORT, active);
}

void devx_set_lag_port(struct bf_backend *b, const struct bf_record *call, struct object *qp)
{
	backend_returned(b, mlx5dv_modify_qp_lag_port(qp->handle, GET(call, LAG_PORT)));
}

void devx_set_udp_sport(struct bf_backend *b, const struct bf_record *call, struct object *qp)
{
	backend_returned(b, mlx5dv_modify_qp_udp_sport(qp->handle, GET(call, UDP_SPORT)));
}

void devx_map_ah(struct bf_backend *b, const struct bf_record *call, struct object *ah)
{
	backend_returned(b, mlx5dv_map_ah_to_qp(ah->handle, OBJECT(b, call, DEVX_QUEUE)->number));
}

#ifdef HAVE_MLX5_DATA_DIRECT_PATH
void devx_query_data_direct(struct bf_backend *b, const struct bf_record *call,
			    BF_UNUSED struct object *object)
{
	size_t room = GET(call, OUT_LEN);
	char *path = (char *)devx_new_answer(room);

	if (!backend_returned(b, mlx5dv_get_data_direct_sysfs_path(
					 backend_context(b, GET(call, SIDE)), path, room)))
		SET(b->reply, ANSWER_LEN, strnlen(path, room) + 1);
	free(path);
}
#endif

/* The firmware is asked, and not the library, so that one which loses the capability is found. */
void devx_describe(const struct probe *probe)
{
	uint32_t command[PRM_SHORT_WORDS] = { 0 }, answer[PRM_CAPS_WORDS] = { 0 };

	prm_set(command, PRM_OPCODE, PRM_QUERY_HCA_CAP);
	prm_set(command, PRM_OP_MOD, PRM_CURRENT_CAPS);
	mlx5dv_devx_general_cmd(probe->context, command, sizeof(command), answer, sizeof(answer));
	backend_offer(probe->device, FEATURE_BIT(LAG), prm_get(answer, CAP_LAG_PORTS) > 1);
#ifdef HAVE_MLX5_DEVX_EXPORT
	probe->device->features |= FEATURE_BIT(DEVX_EXPORT);
#endif
#ifdef HAVE_MLX5_DATA_DIRECT_PATH
	probe->device->features |= FEATURE_BIT(DATA_DIRECT_PATH);
#endif
}
