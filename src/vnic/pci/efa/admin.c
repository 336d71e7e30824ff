#include "src/vnic/pci/efa/admin.h"

#include "src/vnic/pci/efa/events.h"
#include "src/vnic/pci/efa/features.h"
#include "src/vnic/pci/efa/queues.h"
#include "src/vnic/pci/efa/resources.h"
#include "src/vnic/pci/requests.h"

static efa_handler *const handlers[EFA_OPCODE_COUNT] = {
	[EFA_CREATE_QP] = bf_efa_admin_create_qp,
	[EFA_MODIFY_QP] = bf_efa_admin_modify_qp,
	[EFA_QUERY_QP] = bf_efa_admin_query_qp,
	[EFA_DESTROY_QP] = bf_efa_admin_destroy_qp,
	[EFA_CREATE_AH] = bf_efa_admin_create_ah,
	[EFA_DESTROY_AH] = bf_efa_admin_destroy_ah,
	[EFA_REGISTER_MR] = bf_efa_admin_register_mr,
	[EFA_DEREGISTER_MR] = bf_efa_admin_deregister_mr,
	[EFA_CREATE_CQ] = bf_efa_admin_create_cq,
	[EFA_DESTROY_CQ] = bf_efa_admin_destroy_cq,
	[EFA_GET_FEATURE] = bf_efa_admin_get_feature,
	[EFA_SET_FEATURE] = bf_efa_admin_set_feature,
	[EFA_GET_STATISTICS] = bf_efa_admin_get_statistics,
	[EFA_ALLOC_PD] = bf_efa_admin_alloc_pd,
	[EFA_FREE_PD] = bf_efa_admin_free_pd,
	[EFA_ALLOC_UAR] = bf_efa_admin_alloc_uar,
	[EFA_FREE_UAR] = bf_efa_admin_free_uar,
	[EFA_CREATE_EQ] = bf_efa_admin_create_eq,
	[EFA_DESTROY_EQ] = bf_efa_admin_destroy_eq,
};

static bool destroys(enum efa_opcode opcode)
{
	return opcode == EFA_DESTROY_QP || opcode == EFA_DESTROY_AH ||
	       opcode == EFA_DEREGISTER_MR || opcode == EFA_DESTROY_CQ || opcode == EFA_FREE_PD ||
	       opcode == EFA_FREE_UAR || opcode == EFA_DESTROY_EQ;
}

/* Returns false if there is to be no answer. */
static bool run(struct nic_device *device, const struct efa_command *command,
		struct efa_answer *answer)
{
	enum pci_fate fate = bf_pci_command_fate(!destroys(command->opcode));

	if (fate != PCI_RUNS)
		answer->result = EFA_NO_RESOURCES;
	else if (command->opcode >= EFA_OPCODE_COUNT || !handlers[command->opcode])
		answer->result = EFA_BAD_OPCODE;
	else
		answer->result = handlers[command->opcode](device, command, answer);
	return fate != PCI_NEVER_ANSWERS;
}

bool bf_efa_run_commands(struct nic_device *device, struct efa_admin_queue *queue, uint16_t posted)
{
	uint16_t waiting = posted - queue->commands.count;
	uint32_t answered = queue->answers.count;

	if (waiting > queue->commands.entries || !queue->answers.entries)
		return false;
	while (waiting--) {
		bool phase = bf_efa_ring_phase(&queue->commands);
		struct efa_answer answer = { .result = EFA_MALFORMED };
		struct efa_command command;

		if (!bf_pci_dma_read(bf_efa_ring_advance(&queue->commands, sizeof(command)),
				     &command, sizeof(command)) ||
		    ((command.flags & EFA_PHASE) == phase && !run(device, &command, &answer)))
			continue;
		answer.id = command.id;
		answer.flags = bf_efa_ring_phase(&queue->answers);
		answer.commands_taken = queue->commands.count;
		bf_efa_ring_put(&queue->answers, &answer, sizeof(answer), 0);
	}
	return queue->answers.count != answered;
}
