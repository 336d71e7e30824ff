#include "src/vnic/device/mlx5/firmware.h"

#include "src/vnic/device/mlx5/attribute_commands.h"
#include "src/vnic/device/mlx5/capabilities.h"
#include "src/vnic/device/mlx5/cq_commands.h"
#include "src/vnic/device/mlx5/layout.h"
#include "src/vnic/device/mlx5/object_commands.h"
#include "src/vnic/device/mlx5/qp_commands.h"
#include "src/vnic/device/mlx5/qp_transitions.h"

#define SYNDROME_BASE 0xbadf00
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

#define IN_FLOW_COUNTER 0xe0, 32
#define ARMS_XRC_SRQ 1

#define CAPABILITY(offset) (0x80 + (offset))
#define GENERAL_PAGE 0
#define CAP_HAS_SECOND_PAGE CAPABILITY(0x20), 1
#define CAP_SETS_UDP_PORT CAPABILITY(0x151), 1
#define CAP_SETS_LAG_PORT CAPABILITY(0x152), 1
#define CAP_UNBONDED_AFFINITY CAPABILITY(0x278), 1
#define CAP_LAG_PORTS CAPABILITY(0x27c), 4
#define CAP_GENERAL_OBJECTS CAPABILITY(0x400), 64
#define SECOND_PAGE 0x20
#define CAP_LOG_RESERVED_QPNS CAPABILITY(0x93), 5

/* Only free indirect keys, which get their layout from a UMR. */
static enum mlx5_status create_mkey(struct mlx5_command *command)
{
	struct nic_pd *pd = bf_nic_by_number(command->device, NIC_PD, bf_mlx5_get(command, MKC_PD));
	struct mlx5_key *mkey;
	struct nic_key *key;

	if (!pd)
		return MLX5_BAD_RESOURCE;
	if (bf_mlx5_get(command, MKC_MODE) != MODE_KLM || bf_mlx5_get(command, MKC_MODE_HIGH) ||
	    !bf_mlx5_get(command, MKC_FREE) || !bf_mlx5_get(command, MKC_UMR) ||
	    bf_mlx5_get(command, MKC_QP) != MLX5_ANY_QP)
		return MLX5_BAD_PARAMETER;
	key = bf_nic_mkey_new(command->device);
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
	bf_mlx5_set(command, MKC_QP, key->bound_qp ? key->bound_qp : MLX5_ANY_QP);
	bf_mlx5_set(command, MKC_TAG, key->value);
	bf_mlx5_set(command, MKC_PD, key->pd->object.number);
	bf_mlx5_set(command, MKC_START, key->start);
	bf_mlx5_set(command, MKC_LENGTH, mkey->memory_length);
	bf_mlx5_set(command, MKC_ENTRIES, mkey->max_entries);
	return MLX5_OK;
}

/* Adds the capabilities that say which of these commands it has. */
static enum mlx5_status query_capabilities(struct mlx5_command *command)
{
	uint64_t page = bf_mlx5_get(command, IN_MODIFIER) / 2;

	if (page == SECOND_PAGE)
		bf_mlx5_set(command, CAP_LOG_RESERVED_QPNS,
			    bf_mlx5_log_reserved_qpns(command->device));
	if (page == GENERAL_PAGE && !(command->lacks & BF_VNIC_NO_GENERAL_OBJECTS)) {
		bf_mlx5_set(command, CAP_HAS_SECOND_PAGE, true);
		bf_mlx5_set(command, CAP_GENERAL_OBJECTS,
			    BF_BIT(MLX5_RESERVED_QPNS) | BF_BIT(MLX5_AV_MAPPING));
	}
	if (page == GENERAL_PAGE && !(command->lacks & BF_VNIC_NO_LAG)) {
		bf_mlx5_set(command, CAP_SETS_UDP_PORT, true);
		bf_mlx5_set(command, CAP_SETS_LAG_PORT, true);
		bf_mlx5_set(command, CAP_UNBONDED_AFFINITY, !command->device->is_roce);
		bf_mlx5_set(command, CAP_LAG_PORTS, MLX5_LAG_PORTS);
	}
	return bf_mlx5_query_capabilities(command);
}

static enum mlx5_status do_nothing(struct mlx5_command *command BF_UNUSED)
{
	return MLX5_OK;
}

static enum mlx5_status refuse(struct mlx5_command *command BF_UNUSED)
{
	return MLX5_BAD_OPERATION;
}

static const struct handler {
	enum mlx5_command_opcode opcode;
	enum mlx5_effect effect;
	enum nic_kind kind; /* that it modifies or queries */
	uint16_t input_size;
	enum mlx5_status (*run)(struct mlx5_command *command);
} handlers[] = {
	{ MLX5_QUERY_HCA_CAP, MLX5_GENERAL, 0, MLX5_SHORT_COMMAND, query_capabilities },
	{ MLX5_QUERY_HCA_VPORT_CONTEXT, MLX5_GENERAL, 0, MLX5_SHORT_COMMAND, bf_mlx5_query_vport },
	{ MLX5_QUERY_HCA_VPORT_GID, MLX5_GENERAL, 0, MLX5_SHORT_COMMAND, bf_mlx5_query_gid },
	{ MLX5_QUERY_ROCE_ADDRESS, MLX5_GENERAL, 0, MLX5_SHORT_COMMAND,
	  bf_mlx5_query_roce_address },
	{ MLX5_QUERY_LAG, MLX5_GENERAL, 0, MLX5_SHORT_COMMAND, bf_mlx5_command_query_lag },
	{ MLX5_NOP, MLX5_GENERAL, 0, MLX5_SHORT_COMMAND, do_nothing },
	{ MLX5_CREATE_MKEY, MLX5_CREATE, 0, MLX5_LONG_COMMAND, create_mkey },
	{ MLX5_CREATE_PSV, MLX5_CREATE, 0, MLX5_SHORT_COMMAND, bf_mlx5_command_create_psv },
	{ MLX5_ALLOC_PD, MLX5_CREATE, 0, MLX5_SHORT_COMMAND, bf_mlx5_command_alloc_pd },
	{ MLX5_ALLOC_TRANSPORT_DOMAIN, MLX5_CREATE, 0, MLX5_SHORT_COMMAND,
	  bf_mlx5_command_alloc_transport_domain },
	{ MLX5_ALLOC_FLOW_COUNTER, MLX5_CREATE, 0, MLX5_SHORT_COMMAND,
	  bf_mlx5_command_alloc_flow_counter },
	{ MLX5_CREATE_GENERAL_OBJECT, MLX5_CREATE, 0, MLX5_SHORT_COMMAND,
	  bf_mlx5_command_create_general_object },
	{ MLX5_CREATE_CQ, MLX5_CREATE, 0, MLX5_LONG_COMMAND, bf_mlx5_command_create_cq },
	{ MLX5_CREATE_QP, MLX5_CREATE, 0, MLX5_LONG_COMMAND, bf_mlx5_command_create_qp },
	{ MLX5_RST2INIT_QP, MLX5_MODIFY, NIC_QP, MLX5_LONG_COMMAND, bf_mlx5_command_modify_qp },
	{ MLX5_INIT2INIT_QP, MLX5_MODIFY, NIC_QP, MLX5_LONG_COMMAND, bf_mlx5_command_modify_qp },
	{ MLX5_INIT2RTR_QP, MLX5_MODIFY, NIC_QP, MLX5_LONG_COMMAND, bf_mlx5_command_modify_qp },
	{ MLX5_RTR2RTS_QP, MLX5_MODIFY, NIC_QP, MLX5_LONG_COMMAND, bf_mlx5_command_modify_qp },
	{ MLX5_RTS2RTS_QP, MLX5_MODIFY, NIC_QP, MLX5_LONG_COMMAND, bf_mlx5_command_modify_qp },
	{ MLX5_SQERR2RTS_QP, MLX5_MODIFY, NIC_QP, MLX5_LONG_COMMAND, bf_mlx5_command_modify_qp },
	{ MLX5_SQD2RTS_QP, MLX5_MODIFY, NIC_QP, MLX5_LONG_COMMAND, bf_mlx5_command_modify_qp },
	{ MLX5_2ERR_QP, MLX5_MODIFY, NIC_QP, MLX5_SHORT_COMMAND, bf_mlx5_command_modify_qp },
	{ MLX5_2RST_QP, MLX5_MODIFY, NIC_QP, MLX5_SHORT_COMMAND, bf_mlx5_command_modify_qp },
	{ MLX5_MODIFY_CQ, MLX5_MODIFY, NIC_CQ, MLX5_LONG_COMMAND, bf_mlx5_command_modify_cq },
	{ MLX5_MODIFY_RMP, MLX5_MODIFY, NIC_SRQ, MLX5_LONG_COMMAND, bf_mlx5_command_arm_srq },
	{ MLX5_ARM_XRC_SRQ, MLX5_MODIFY, NIC_SRQ, MLX5_SHORT_COMMAND, bf_mlx5_command_arm_srq },
	{ MLX5_QUERY_RMP, MLX5_QUERY, NIC_SRQ, MLX5_SHORT_COMMAND, bf_mlx5_command_query_srq },
	{ MLX5_QUERY_XRC_SRQ, MLX5_QUERY, NIC_SRQ, MLX5_SHORT_COMMAND, bf_mlx5_command_query_srq },
	/* No flow counts anything here. */
	{ MLX5_QUERY_FLOW_COUNTER, MLX5_QUERY, NIC_OTHER, 2 * MLX5_SHORT_COMMAND, do_nothing },
	{ MLX5_QUERY_QP, MLX5_QUERY, NIC_QP, MLX5_SHORT_COMMAND, bf_mlx5_command_query_qp },
	{ MLX5_QUERY_CQ, MLX5_QUERY, NIC_CQ, MLX5_SHORT_COMMAND, bf_mlx5_command_query_cq },
	{ MLX5_QUERY_MKEY, MLX5_QUERY, NIC_KEY, MLX5_SHORT_COMMAND, query_mkey },
	{ .effect = MLX5_UNKNOWN, .run = refuse },
};

static bool needs_object(const struct handler *handler)
{
	return handler->effect == MLX5_MODIFY || handler->effect == MLX5_QUERY;
}

static const struct handler *look_up(struct mlx5_command *command)
{
	uint64_t opcode = bf_mlx5_get(command, IN_OPCODE);
	const struct handler *handler = handlers;

	while (handler < handlers + BF_COUNT(handlers) - 1 && handler->opcode != opcode)
		handler++;
	command->object = NULL;
	if (opcode == MLX5_QUERY_FLOW_COUNTER)
		command->object = bf_mlx5_other(command->device, MLX5_ROLE_FLOW_COUNTER,
						bf_mlx5_get(command, IN_FLOW_COUNTER));
	else if (needs_object(handler))
		command->object = bf_nic_by_number(command->device, handler->kind,
						   bf_mlx5_get(command, IN_NUMBER));
	return handler;
}

enum mlx5_effect bf_mlx5_inspect_command(struct mlx5_command *command)
{
	return look_up(command)->effect;
}

/* Some commands read the field themselves. */
static bool has_valid_modifier(const struct handler *handler, const struct mlx5_command *command)
{
	uint64_t modifier = bf_mlx5_get(command, IN_MODIFIER);

	if (handler->opcode == MLX5_QUERY_HCA_CAP || handler->opcode == MLX5_CREATE_GENERAL_OBJECT)
		return true;
	return modifier == (handler->opcode == MLX5_ARM_XRC_SRQ ? ARMS_XRC_SRQ : 0);
}

static enum mlx5_status run(const struct handler *handler, struct mlx5_command *command)
{
	if (command->input_size < handler->input_size)
		return MLX5_BAD_INPUT_LENGTH;
	if (!has_valid_modifier(handler, command))
		return MLX5_BAD_OPERATION;
	return needs_object(handler) && !command->object ? MLX5_BAD_RESOURCE
							 : handler->run(command);
}

enum mlx5_status bf_mlx5_refuse_command(struct mlx5_command *command, enum mlx5_status status)
{
	command->object = NULL;
	bf_mlx5_set(command, OUT_STATUS, status);
	bf_mlx5_set(command, OUT_SYNDROME, SYNDROME_BASE | status);
	return status;
}

enum mlx5_status bf_mlx5_run_command(struct mlx5_command *command)
{
	const struct handler *handler = look_up(command);
	enum mlx5_status status = run(handler, command);

	if (!status)
		return MLX5_OK;
	if (command->object && !needs_object(handler))
		bf_nic_object_release(command->object);
	return bf_mlx5_refuse_command(command, status);
}
