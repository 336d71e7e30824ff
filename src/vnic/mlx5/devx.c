/* DevX: the kernel lets a command through if it suits the method, and the firmware runs it. */
#include "src/vnic/mlx5/firmware.h"

/* The three methods on objects have their attributes in one order: handle, input, output. */
#define HANDLE MLX5_IB_ATTR_DEVX_OBJ_CREATE_HANDLE
#define SYNDROME_BASE 0xbadf00
#define ANY_QP 0xffffff
#define MODE_KLM 2
#define BSF_OCTOWORDS 4

#define MKC(offset) (0x80 + (offset))
#define MKC_FREE MKC(0x01), 1
#define MKC_MODE_HIGH MKC(0x03), 3
#define MKC_UMR MKC(0x10), 1
#define MKC_MODE MKC(0x16), 2
#define MKC_QP MKC(0x20), 24
#define MKC_TAG MKC(0x38), 8
#define MKC_SIGNATURE MKC(0x61), 1
#define MKC_REMOTE_INVALIDATE MKC(0x67), 1
#define MKC_PD MKC(0x68), 24
#define MKC_START MKC(0x80), 64
#define MKC_LENGTH MKC(0xc0), 64
#define MKC_BSF_SIZE MKC(0x100), 32
#define MKC_ENTRIES MKC(0x1a0), 32

#define PSV_COUNT 0x40, 4
#define PSV_PD 0x48, 24
#define PSV_FIRST 0x88, 24

enum method {
	GENERAL,
	CREATE,
	MODIFY,
	QUERY
};

uint64_t bf_mlx5_get(const struct mlx5_command *command, unsigned offset, unsigned width)
{
	uint32_t word;

	if (width == 64)
		return bf_mlx5_get(command, offset, 32) << 32 |
		       bf_mlx5_get(command, offset + 32, 32);
	if ((offset / 32 + 1) * sizeof(word) > command->input_size)
		return 0;
	memcpy(&word, command->input + offset / 32 * sizeof(word), sizeof(word));
	return be32toh(word) >> (32 - offset % 32 - width) & (BF_BIT(width) - 1);
}

void bf_mlx5_set(struct mlx5_command *command, unsigned offset, unsigned width, uint64_t value)
{
	uint32_t word;

	if (width == 64) {
		bf_mlx5_set(command, offset, 32, value >> 32);
		bf_mlx5_set(command, offset + 32, 32, value);
	} else if ((offset / 32 + 1) * sizeof(word) <= command->output_size) {
		uint8_t *place = command->output + offset / 32 * sizeof(word);

		memcpy(&word, place, sizeof(word));
		word |= htobe32((value & (BF_BIT(width) - 1)) << (32 - offset % 32 - width));
		memcpy(place, &word, sizeof(word));
	}
}

/* Only free indirect keys, which get their layout from a UMR. */
static enum mlx5_status create_mkey(struct mlx5_command *command)
{
	struct nic_pd *pd =
		bf_nic_by_number(command->call->device, NIC_PD, bf_mlx5_get(command, MKC_PD));
	struct mlx5_key *mkey;
	struct nic_key *key;

	if (!pd)
		return MLX5_BAD_RESOURCE;
	if (bf_mlx5_get(command, MKC_MODE) != MODE_KLM || bf_mlx5_get(command, MKC_MODE_HIGH) ||
	    !bf_mlx5_get(command, MKC_FREE) || !bf_mlx5_get(command, MKC_UMR) ||
	    bf_mlx5_get(command, MKC_QP) != ANY_QP)
		return MLX5_BAD_PARAMETER;
	key = bf_nic_object_new(command->call->context, NIC_KEY, MLX5_IB_OBJECT_DEVX_OBJ);
	if (!key)
		return MLX5_LIMIT_EXCEEDED;
	command->object = &key->object;
	key->pd = bf_nic_object_hold(&key->object, pd);
	key->value = key->object.number << 8 | bf_mlx5_get(command, MKC_TAG);
	key->remote_invalidate = bf_mlx5_get(command, MKC_REMOTE_INVALIDATE);
	mkey = key->object.data;
	mkey->max_entries = bf_mlx5_get(command, MKC_ENTRIES);
	mkey->may_sign = bf_mlx5_get(command, MKC_SIGNATURE) &&
			 bf_mlx5_get(command, MKC_BSF_SIZE) >= BSF_OCTOWORDS;
	bf_mlx5_set(command, OUT_NUMBER, key->object.number);
	return MLX5_OK;
}

static enum mlx5_status query_mkey(struct mlx5_command *command)
{
	const struct nic_key *key = (const struct nic_key *)command->object;
	const struct mlx5_key *mkey = key->object.data;

	bf_mlx5_set(command, MKC_FREE, !key->is_valid);
	bf_mlx5_set(command, MKC_MODE, MODE_KLM);
	bf_mlx5_set(command, MKC_QP, key->bound_qp ? key->bound_qp : ANY_QP);
	bf_mlx5_set(command, MKC_TAG, key->value);
	bf_mlx5_set(command, MKC_PD, key->pd->object.number);
	bf_mlx5_set(command, MKC_START, key->start);
	bf_mlx5_set(command, MKC_LENGTH, mkey->memory_length);
	bf_mlx5_set(command, MKC_ENTRIES, mkey->max_entries);
	return MLX5_OK;
}

static enum mlx5_status create_psv(struct mlx5_command *command)
{
	void *pd = bf_nic_by_number(command->call->device, NIC_PD, bf_mlx5_get(command, PSV_PD));

	if (!pd || bf_mlx5_get(command, PSV_COUNT) != 1)
		return pd ? MLX5_BAD_PARAMETER : MLX5_BAD_RESOURCE;
	command->object = bf_mlx5_other_new(command->call, MLX5_IB_OBJECT_DEVX_OBJ, MLX5_ROLE_PSV);
	if (!command->object)
		return MLX5_LIMIT_EXCEEDED;
	bf_nic_object_hold(command->object, pd);
	bf_mlx5_set(command, PSV_FIRST, command->object->number);
	return MLX5_OK;
}

static enum mlx5_status alloc_pd(struct mlx5_command *command)
{
	command->object =
		bf_nic_object_new(command->call->context, NIC_PD, MLX5_IB_OBJECT_DEVX_OBJ);
	if (!command->object)
		return MLX5_LIMIT_EXCEEDED;
	bf_mlx5_set(command, OUT_NUMBER, command->object->number);
	return MLX5_OK;
}

static enum mlx5_status do_nothing(struct mlx5_command *command BF_UNUSED)
{
	return MLX5_OK;
}

static const struct handler {
	enum mlx5_command_opcode opcode;
	enum method method;
	enum nic_kind kind; /* that it modifies or queries */
	uint16_t input_size;
	enum mlx5_status (*run)(struct mlx5_command *command);
} handlers[] = {
	{ MLX5_QUERY_HCA_CAP, GENERAL, 0, MLX5_SHORT_COMMAND, bf_mlx5_query_capabilities },
	{ MLX5_QUERY_HCA_VPORT_CONTEXT, GENERAL, 0, MLX5_SHORT_COMMAND, bf_mlx5_query_vport },
	{ MLX5_QUERY_HCA_VPORT_GID, GENERAL, 0, MLX5_SHORT_COMMAND, bf_mlx5_query_gid },
	{ MLX5_QUERY_ROCE_ADDRESS, GENERAL, 0, MLX5_SHORT_COMMAND, bf_mlx5_query_roce_address },
	{ MLX5_NOP, GENERAL, 0, MLX5_SHORT_COMMAND, do_nothing },
	{ MLX5_CREATE_MKEY, CREATE, 0, MLX5_LONG_COMMAND, create_mkey },
	{ MLX5_CREATE_PSV, CREATE, 0, MLX5_SHORT_COMMAND, create_psv },
	{ MLX5_ALLOC_PD, CREATE, 0, MLX5_SHORT_COMMAND, alloc_pd },
	{ MLX5_CREATE_CQ, CREATE, 0, MLX5_LONG_COMMAND, bf_mlx5_devx_create_cq },
	{ MLX5_CREATE_QP, CREATE, 0, MLX5_LONG_COMMAND, bf_mlx5_devx_create_qp },
	{ MLX5_RST2INIT_QP, MODIFY, NIC_QP, MLX5_LONG_COMMAND, bf_mlx5_devx_modify_qp },
	{ MLX5_INIT2INIT_QP, MODIFY, NIC_QP, MLX5_LONG_COMMAND, bf_mlx5_devx_modify_qp },
	{ MLX5_INIT2RTR_QP, MODIFY, NIC_QP, MLX5_LONG_COMMAND, bf_mlx5_devx_modify_qp },
	{ MLX5_RTR2RTS_QP, MODIFY, NIC_QP, MLX5_LONG_COMMAND, bf_mlx5_devx_modify_qp },
	{ MLX5_RTS2RTS_QP, MODIFY, NIC_QP, MLX5_LONG_COMMAND, bf_mlx5_devx_modify_qp },
	{ MLX5_SQERR2RTS_QP, MODIFY, NIC_QP, MLX5_LONG_COMMAND, bf_mlx5_devx_modify_qp },
	{ MLX5_SQD2RTS_QP, MODIFY, NIC_QP, MLX5_LONG_COMMAND, bf_mlx5_devx_modify_qp },
	{ MLX5_2ERR_QP, MODIFY, NIC_QP, MLX5_SHORT_COMMAND, bf_mlx5_devx_modify_qp },
	{ MLX5_2RST_QP, MODIFY, NIC_QP, MLX5_SHORT_COMMAND, bf_mlx5_devx_modify_qp },
	{ MLX5_QUERY_QP, QUERY, NIC_QP, MLX5_SHORT_COMMAND, bf_mlx5_devx_query_qp },
	{ MLX5_QUERY_CQ, QUERY, NIC_CQ, MLX5_SHORT_COMMAND, bf_mlx5_devx_query_cq },
	{ MLX5_QUERY_MKEY, QUERY, NIC_KEY, MLX5_SHORT_COMMAND, query_mkey },
};

static const struct handler *find_handler(const struct mlx5_command *command, enum method method)
{
	for (size_t i = 0; i < BF_COUNT(handlers); i++)
		if (handlers[i].opcode == bf_mlx5_get(command, IN_OPCODE) &&
		    handlers[i].method == method)
			return &handlers[i];
	return NULL;
}

/* The command must name the object whose handle comes with it, be that of verbs or of DevX. */
static bool find_object(struct mlx5_command *command, enum nic_kind kind)
{
	command->object =
		bf_nic_by_number(command->call->device, kind, bf_mlx5_get(command, IN_NUMBER));
	return command->object && command->object->context == command->call->context &&
	       command->object->handle == bf_nic_input_number(command->call, HANDLE, NIC_NO_HANDLE);
}

static enum mlx5_status run_in_firmware(const struct handler *handler, struct mlx5_command *command)
{
	if (command->input_size < handler->input_size)
		return MLX5_BAD_INPUT_LENGTH;
	if (handler->method != GENERAL && bf_mlx5_get(command, IN_MODIFIER))
		return MLX5_BAD_OPERATION;
	return handler->run(command);
}

static int run(struct nic_call *call, enum method method, uint16_t input_id)
{
	struct mlx5_command command = { .call = call };
	const struct handler *handler;
	enum mlx5_status status;

	command.input = bf_nic_input_bytes(call, input_id, &command.input_size);
	command.output = bf_nic_output_bytes(call, input_id + 1, &command.output_size);
	handler = find_handler(&command, method);
	if (!((struct mlx5_context *)call->context->data)->has_devx || !handler ||
	    command.input_size < MLX5_SHORT_COMMAND || command.output_size < MLX5_SHORT_COMMAND ||
	    (method >= MODIFY && !find_object(&command, handler->kind)))
		return EINVAL;
	memset(command.output, 0, command.output_size);
	status = run_in_firmware(handler, &command);
	if (method == CREATE && command.object) {
		bf_nic_output_handle(call, HANDLE, command.object);
		bf_nic_keep_unless(status, command.object);
	}
	if (!status)
		return 0;
	bf_mlx5_set(&command, OUT_STATUS, status);
	bf_mlx5_set(&command, OUT_SYNDROME, SYNDROME_BASE | status);
	return EREMOTEIO;
}

int bf_mlx5_devx_general(struct nic_call *call)
{
	return run(call, GENERAL, MLX5_IB_ATTR_DEVX_OTHER_CMD_IN);
}

int bf_mlx5_devx_create(struct nic_call *call)
{
	return run(call, CREATE, MLX5_IB_ATTR_DEVX_OBJ_CREATE_CMD_IN);
}

int bf_mlx5_devx_modify(struct nic_call *call)
{
	return run(call, MODIFY, MLX5_IB_ATTR_DEVX_OBJ_MODIFY_CMD_IN);
}

int bf_mlx5_devx_query(struct nic_call *call)
{
	return run(call, QUERY, MLX5_IB_ATTR_DEVX_OBJ_QUERY_CMD_IN);
}
