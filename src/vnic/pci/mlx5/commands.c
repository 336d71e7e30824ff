#include "src/vnic/pci/mlx5/commands.h"

#include "src/vnic/device/mlx5/cq.h"
#include "src/vnic/device/mlx5/cq_commands.h"
#include "src/vnic/device/mlx5/firmware.h"
#include "src/vnic/device/multicast.h"
#include "src/vnic/pci/mlx5/dc_targets.h"
#include "src/vnic/pci/mlx5/device_memory.h"
#include "src/vnic/pci/mlx5/event_queues.h"
#include "src/vnic/pci/mlx5/identity.h"
#include "src/vnic/pci/mlx5/keys.h"
#include "src/vnic/pci/mlx5/lifetimes.h"
#include "src/vnic/pci/mlx5/page_faults.h"
#include "src/vnic/pci/mlx5/pages.h"
#include "src/vnic/pci/mlx5/port.h"
#include "src/vnic/pci/mlx5/srq_commands.h"
#include "src/vnic/pci/mlx5/write_combining.h"

#define RESIZES 1
#define GROUP_GID_BYTE 0x10

static enum mlx5_status agree(struct mlx5_command *command BF_UNUSED)
{
	return MLX5_OK;
}

static enum mlx5_status create_cq(struct mlx5_command *command)
{
	enum mlx5_status status = bf_mlx5_run_command(command);
	struct nic_cq *cq = (struct nic_cq *)command->object;

	if (status)
		return status;
	cq->has_interrupt = true;
	return bf_mlx5_has_event_queue(((const struct mlx5_cq *)cq->object.data)->eq)
		       ? MLX5_OK
		       : MLX5_BAD_RESOURCE;
}

/* For a moment the CQ has two rings, and it keeps one of them. */
static enum mlx5_status modify_cq(struct mlx5_command *command)
{
	struct pci_range **rings = bf_pci_object(command->object)->ranges;
	enum mlx5_status status;

	if (bf_mlx5_get(command, IN_MODIFIER) != RESIZES)
		return bf_mlx5_run_command(command);
	if (!rings[0])
		return MLX5_BAD_PARAMETER;
	status = bf_mlx5_command_resize_cq(command);
	bf_pci_range_free(status ? rings[1] : rings[0]);
	rings[0] = status ? rings[0] : rings[1];
	rings[1] = NULL;
	return status;
}

static enum mlx5_status join_group(struct mlx5_command *command)
{
	struct nic_qp *qp = (struct nic_qp *)command->object;

	if (qp->transport != NIC_UD)
		return MLX5_BAD_RESOURCE;
	return bf_nic_join_group(qp, command->input + GROUP_GID_BYTE, NIC_ANY_GROUP_LID)
		       ? MLX5_OK
		       : MLX5_LIMIT_EXCEEDED;
}

static enum mlx5_status leave_group(struct mlx5_command *command)
{
	return bf_nic_leave_group((struct nic_qp *)command->object, command->input + GROUP_GID_BYTE,
				  NIC_ANY_GROUP_LID)
		       ? MLX5_OK
		       : MLX5_BAD_PARAMETER;
}

#define NOTHING NIC_KIND_COUNT, 0
#define ON(kind) NIC_##kind, 0
#define ON_OTHER(role) NIC_OTHER, MLX5_ROLE_##role

static const struct handler {
	enum mlx5_command_opcode opcode;
	enum nic_kind kind; /* of the object that it names */
	enum mlx5_role role;
	enum mlx5_status (*run)(struct mlx5_command *command);
} handlers[] = {
	{ MLX5_QUERY_HCA_CAP, NOTHING, bf_mlx5_command_query_capabilities },
	{ MLX5_QUERY_ADAPTER, NOTHING, bf_mlx5_command_query_adapter },
	{ MLX5_QUERY_ISSI, NOTHING, bf_mlx5_command_query_interface },
	{ MLX5_QUERY_SPECIAL_CONTEXTS, NOTHING, bf_mlx5_command_query_special_keys },
	{ MLX5_QUERY_HCA_VPORT_PKEY, NOTHING, bf_mlx5_command_query_pkey },
	{ MLX5_MODIFY_HCA_VPORT_CONTEXT, NOTHING, bf_mlx5_command_modify_port },
	{ MLX5_ACCESS_REG, NOTHING, bf_mlx5_command_access_register },
	{ MLX5_MAD_IFC, NOTHING, bf_mlx5_command_answer_mad },

	/* The card has nothing to set up, needs no pages, counts nothing and limits no rate. */
	{ MLX5_ENABLE_HCA, NOTHING, agree },
	{ MLX5_SET_ISSI, NOTHING, agree },
	{ MLX5_QUERY_PAGES, NOTHING, agree },
	{ MLX5_SET_HCA_CAP, NOTHING, agree },
	{ MLX5_INIT_HCA, NOTHING, agree },
	{ MLX5_TEARDOWN_HCA, NOTHING, agree },
	{ MLX5_DISABLE_HCA, NOTHING, agree },
	{ MLX5_QUERY_VPORT_COUNTER, NOTHING, agree },
	{ MLX5_ALLOC_Q_COUNTER, NOTHING, agree },
	{ MLX5_QUERY_Q_COUNTER, NOTHING, agree },
	{ MLX5_DEALLOC_Q_COUNTER, NOTHING, agree },
	{ MLX5_SET_PP_RATE_LIMIT, NOTHING, agree },

	{ MLX5_CREATE_EQ, NOTHING, bf_mlx5_command_create_eq },
	{ MLX5_CREATE_CQ, NOTHING, create_cq },
	{ MLX5_CREATE_MKEY, NOTHING, bf_mlx5_command_create_key },
	{ MLX5_CREATE_RMP, NOTHING, bf_mlx5_command_create_plain_srq },
	{ MLX5_CREATE_XRC_SRQ, NOTHING, bf_mlx5_command_create_xrc_srq },
	{ MLX5_CREATE_XRQ, NOTHING, bf_mlx5_command_create_tag_srq },
	{ MLX5_CREATE_DCT, NOTHING, bf_mlx5_command_create_target },
	{ MLX5_CREATE_SQ, NOTHING, bf_mlx5_command_create_bare_queue },
	{ MLX5_CREATE_UCTX, NOTHING, bf_mlx5_command_create_context },
	{ MLX5_CREATE_UMEM, NOTHING, bf_mlx5_command_create_umem },
	{ MLX5_ALLOC_UAR, NOTHING, bf_mlx5_command_alloc_uar },
	{ MLX5_ALLOC_XRCD, NOTHING, bf_mlx5_command_alloc_xrcd },
	{ MLX5_ALLOC_MEMIC, NOTHING, bf_mlx5_command_alloc_memory },

	{ MLX5_MODIFY_CQ, ON(CQ), modify_cq },
	{ MLX5_MODIFY_SQ, ON(QP), agree },
	{ MLX5_QUERY_XRQ, ON(SRQ), bf_mlx5_command_query_tag_srq },
	{ MLX5_ARM_RQ, ON(SRQ), bf_mlx5_command_arm_tag_srq },
	{ MLX5_QUERY_DCT, ON(QP), bf_mlx5_command_query_target },
	{ MLX5_DRAIN_DCT, ON(QP), bf_mlx5_command_drain_target },
	{ MLX5_ATTACH_TO_MCG, ON(QP), join_group },
	{ MLX5_DETACH_FROM_MCG, ON(QP), leave_group },
	{ MLX5_PAGE_FAULT_RESUME, NOTHING, bf_mlx5_command_resume },
	{ MLX5_MODIFY_MEMIC, NOTHING, bf_mlx5_command_map_memory_operation },

	{ MLX5_DESTROY_EQ, NOTHING, bf_mlx5_command_destroy_eq },
	{ MLX5_DEALLOC_MEMIC, NOTHING, bf_mlx5_command_free_memory },
	{ MLX5_DESTROY_GENERAL_OBJECT, NOTHING, bf_mlx5_command_destroy_general_object },
	{ MLX5_DEALLOC_PD, ON(PD), bf_mlx5_command_destroy },
	{ MLX5_DEALLOC_XRCD, ON(XRCD), bf_mlx5_command_destroy },
	{ MLX5_DESTROY_MKEY, ON(KEY), bf_mlx5_command_destroy },
	{ MLX5_DESTROY_CQ, ON(CQ), bf_mlx5_command_destroy },
	{ MLX5_DESTROY_QP, ON(QP), bf_mlx5_command_destroy },
	{ MLX5_DESTROY_DCT, ON(QP), bf_mlx5_command_destroy },
	{ MLX5_DESTROY_SQ, ON(QP), bf_mlx5_command_destroy },
	{ MLX5_DESTROY_RMP, ON(SRQ), bf_mlx5_command_destroy },
	{ MLX5_DESTROY_XRC_SRQ, ON(SRQ), bf_mlx5_command_destroy },
	{ MLX5_DESTROY_XRQ, ON(SRQ), bf_mlx5_command_destroy },
	{ MLX5_DEALLOC_UAR, ON_OTHER(UAR), bf_mlx5_command_destroy },
	{ MLX5_DESTROY_UMEM, ON_OTHER(UMEM), bf_mlx5_command_destroy },
	{ MLX5_DESTROY_UCTX, ON_OTHER(CONTEXT), bf_mlx5_command_destroy },
	{ MLX5_DESTROY_PSV, ON_OTHER(PSV), bf_mlx5_command_destroy },
	{ MLX5_DEALLOC_TRANSPORT_DOMAIN, ON_OTHER(TRANSPORT_DOMAIN), bf_mlx5_command_destroy },
	{ MLX5_DEALLOC_FLOW_COUNTER, ON_OTHER(FLOW_COUNTER), bf_mlx5_command_destroy },
};

static enum mlx5_status run_on_object(const struct handler *handler, struct mlx5_command *command)
{
	uint32_t number = bf_mlx5_get(command, IN_NUMBER);

	command->object = handler->role ? bf_mlx5_other(command->device, handler->role, number)
					: bf_nic_by_number(command->device, handler->kind, number);
	return command->object ? handler->run(command) : MLX5_BAD_RESOURCE;
}

static enum mlx5_status run(const struct handler *handler, struct mlx5_command *command)
{
	enum mlx5_status status;

	if (command->input_size < MLX5_SHORT_COMMAND)
		return MLX5_BAD_INPUT_LENGTH;
	if (handler->kind != NIC_KIND_COUNT)
		return run_on_object(handler, command);
	status = handler->run(command);
	if (status && command->object)
		bf_nic_object_release(command->object);
	return status;
}

enum mlx5_status bf_mlx5_run_on_card(struct mlx5_command *command)
{
	static const struct mlx5_card card = { bf_mlx5_map_pages, bf_mlx5_change_region };
	uint64_t opcode = bf_mlx5_get(command, IN_OPCODE);

	command->card = &card;
	for (size_t i = 0; i < BF_COUNT(handlers); i++) {
		if (handlers[i].opcode == opcode) {
			enum mlx5_status status = run(&handlers[i], command);

			return status ? bf_mlx5_refuse_command(command, status) : MLX5_OK;
		}
	}
	return bf_mlx5_run_command(command);
}

bool bf_mlx5_is_refusable(unsigned opcode)
{
	static const uint16_t opcodes[] = {
		MLX5_ALLOC_PD,
		MLX5_ALLOC_UAR,
		MLX5_ALLOC_XRCD,
		MLX5_ALLOC_TRANSPORT_DOMAIN,
		MLX5_ALLOC_MEMIC,
		MLX5_ALLOC_FLOW_COUNTER,
		MLX5_CREATE_CQ,
		MLX5_CREATE_QP,
		MLX5_CREATE_DCT,
		MLX5_CREATE_RMP,
		MLX5_CREATE_XRQ,
		MLX5_CREATE_XRC_SRQ,
		MLX5_CREATE_MKEY,
		MLX5_CREATE_PSV,
		MLX5_CREATE_UMEM,
		MLX5_CREATE_UCTX,
		MLX5_CREATE_GENERAL_OBJECT,
		MLX5_RST2INIT_QP,
		MLX5_INIT2INIT_QP,
		MLX5_INIT2RTR_QP,
		MLX5_RTR2RTS_QP,
		MLX5_RTS2RTS_QP,
		MLX5_SQERR2RTS_QP,
		MLX5_SQD2RTS_QP,
		MLX5_MODIFY_CQ,
		MLX5_MODIFY_RMP,
		MLX5_QUERY_QP,
		MLX5_QUERY_LAG,
	};

	for (size_t i = 0; i < BF_COUNT(opcodes); i++)
		if (opcodes[i] == opcode)
			return true;
	return false;
}
