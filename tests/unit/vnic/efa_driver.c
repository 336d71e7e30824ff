#include "tests/unit/vnic/efa_driver.h"

#include "src/vnic/device/ports.h"
#include "src/vnic/pci/efa/card.h"
#include "src/vnic/pci/efa/events.h"
#include "src/vnic/pci/efa/queues.h"
#include "src/vnic/pci/function.h"
#include "src/vnic/pci/guest_memory.h"
#include "tests/unit/vnic/pci_host.h"

#define SHAPE (EFA_ADMIN_ENTRY << 16 | EFA_DRIVER_DEPTH)
#define ASYNC_GROUPS 2
#define FIRST_EFA 4 /* among the devices */

struct efa_driver efa_driver;

static void count_interrupt(unsigned vector, uint64_t address BF_UNUSED, uint32_t data BF_UNUSED)
{
	if (vector < BF_COUNT(efa_driver.interrupts))
		efa_driver.interrupts[vector]++;
}

bool efa_driver_attach(void)
{
	return pci_host_add_ram(EFA_RAM, EFA_RAM_END - EFA_RAM) &&
	       bf_pci_start(&bf_pci_efa, count_interrupt);
}

void *efa_driver_ram(uint64_t address)
{
	return bf_pci_ram(address, 1);
}

static void *entry(uint64_t ring, uint32_t count, size_t size)
{
	return efa_driver_ram(ring + count % EFA_DRIVER_DEPTH * size);
}

/* Of the rings whose first pass has it set. */
static bool phase(uint32_t count)
{
	return !(count & EFA_DRIVER_DEPTH);
}

static void tamper(void *bytes, size_t size)
{
	if (efa_driver.tamper)
		efa_driver.tamper(bytes, size);
}

void efa_driver_write(unsigned bar, uint32_t offset, uint32_t value)
{
	bf_pci_bar_write(bar, offset, sizeof(value), value);
	bf_pci_run();
}

static struct efa_qp_request describe_qp(void)
{
	return (struct efa_qp_request){
		.pd = efa_driver.pd,
		.type = EFA_SRD,
		.receive_ring = EFA_RAM_RECEIVES,
		.send_cq = efa_driver.cq.number,
		.receive_cq = efa_driver.cq.number,
		.send_ring_size = EFA_DRIVER_DEPTH * sizeof(struct efa_send_wqe),
		.receive_ring_size = EFA_DRIVER_DEPTH * sizeof(struct efa_receive_descriptor),
		.uar = efa_driver.uar,
	};
}

static void describe_mr(struct efa_command *command)
{
	uint64_t *list = efa_driver_ram(EFA_RAM_LIST);

	list[0] = EFA_RAM_FREE + EFA_DRIVER_PAGE;
	list[1] = EFA_RAM_FREE;
	*(uint64_t *)efa_driver_ram(EFA_RAM_CHUNK) = EFA_RAM_LIST;
	command->flags = EFA_HAS_LIST | EFA_LIST_IS_CHAINED;
	command->mr = (struct efa_mr_request){
		.pd = efa_driver.pd,
		.list = { sizeof(uint64_t) + sizeof(struct efa_pointer), EFA_RAM_CHUNK },
		.length = 2 * EFA_DRIVER_PAGE - EFA_DRIVER_IOVA % EFA_DRIVER_PAGE,
		.page_shift = 12,
		.rights = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ,
		.start = EFA_DRIVER_IOVA,
	};
}

struct efa_command efa_driver_command(enum efa_opcode opcode)
{
	struct efa_command command = { .opcode = opcode };
	const uint32_t handles[EFA_OPCODE_COUNT] = {
		[EFA_QUERY_QP] = efa_driver.qp.handle,
		[EFA_DESTROY_QP] = efa_driver.qp.handle,
		[EFA_DESTROY_AH] = efa_driver.pd << 16 | efa_driver.ah,
		[EFA_DEREGISTER_MR] = efa_driver.key,
		[EFA_DESTROY_CQ] = efa_driver.cq.number,
		[EFA_FREE_PD] = efa_driver.pd,
		[EFA_FREE_UAR] = efa_driver.uar,
	};

	command.handle = handles[opcode];
	if (opcode == EFA_CREATE_QP)
		command.qp = describe_qp();
	if (opcode == EFA_MODIFY_QP)
		command.change = (struct efa_qp_change){ EFA_SETS_STATE, efa_driver.qp.handle,
							 .state = IBV_QPS_RTS };
	if (opcode == EFA_CREATE_AH) {
		bf_nic_gid(&bf_nic_devices[FIRST_EFA], 0, command.ah.gid);
		command.ah.pd = efa_driver.pd;
	}
	if (opcode == EFA_REGISTER_MR)
		describe_mr(&command);
	if (opcode == EFA_CREATE_CQ)
		command.cq = (struct efa_cq_request){
			EFA_INTERRUPTS,		sizeof(struct efa_cqe) / sizeof(uint32_t),
			EFA_DRIVER_DEPTH,	.ring = EFA_RAM_CQ,
			.sub_cqs = EFA_SUB_CQS, .uar = efa_driver.uar
		};
	if (opcode == EFA_CREATE_EQ)
		command.eq = (struct efa_eq_request){ EFA_DRIVER_DEPTH, EFA_DRIVER_EQ_VECTOR, 4,
						      EFA_RAM_EQ, EFA_COMPLETION_EVENTS };
	if (opcode == EFA_GET_FEATURE || opcode == EFA_SET_FEATURE) {
		command.feature.id = ASYNC_GROUPS;
		command.feature.enabled_groups = BF_BIT(EFA_KEEP_ALIVE);
	}
	return command;
}

unsigned efa_driver_run(struct efa_command command)
{
	const struct efa_answer *answer =
		entry(EFA_RAM_ANSWERS, efa_driver.answers, sizeof(*answer));

	command.flags |= phase(efa_driver.commands);
	tamper(&command, sizeof(command));
	memcpy(entry(EFA_RAM_COMMANDS, efa_driver.commands++, sizeof(command)), &command,
	       sizeof(command));
	efa_driver_write(EFA_REGISTER_BAR, EFA_COMMANDS_POSTED, efa_driver.commands);
	if ((answer->flags & EFA_PHASE) != phase(efa_driver.answers))
		return EFA_DRIVER_NO_ANSWER;
	efa_driver.answers++;
	efa_driver.answer = *answer;
	return answer->result;
}

static const struct efa_answer *run_sound(enum efa_opcode opcode, bool *all_done)
{
	*all_done &= efa_driver_run(efa_driver_command(opcode)) == EFA_DONE;
	return &efa_driver.answer;
}

bool efa_driver_bring_up(void)
{
	static const uint32_t registers[][2] = {
		{ EFA_COMMANDS_ADDRESS, EFA_RAM_COMMANDS }, { EFA_COMMANDS_SHAPE, SHAPE },
		{ EFA_ANSWERS_ADDRESS, EFA_RAM_ANSWERS },   { EFA_ANSWERS_SHAPE, SHAPE },
		{ EFA_AENQ_ADDRESS, EFA_RAM_AENQ },	    { EFA_AENQ_SHAPE, SHAPE },
	};
	bool all_done = true;

	bf_pci_reset();
	efa_driver = (struct efa_driver){ .tamper = efa_driver.tamper };
	memset(efa_driver_ram(EFA_RAM), 0, EFA_RAM_END - EFA_RAM);
	pci_host_enable();
	for (size_t i = 0; i < BF_COUNT(registers); i++)
		efa_driver_write(EFA_REGISTER_BAR, registers[i][0], registers[i][1]);
	run_sound(EFA_CREATE_EQ, &all_done);
	efa_driver.uar = run_sound(EFA_ALLOC_UAR, &all_done)->number;
	efa_driver.pd = run_sound(EFA_ALLOC_PD, &all_done)->number;
	efa_driver.ah = run_sound(EFA_CREATE_AH, &all_done)->number;
	efa_driver.key = run_sound(EFA_REGISTER_MR, &all_done)->mr.lkey;
	efa_driver.cq = run_sound(EFA_CREATE_CQ, &all_done)->cq;
	efa_driver.qp = run_sound(EFA_CREATE_QP, &all_done)->qp;
	run_sound(EFA_MODIFY_QP, &all_done);
	return all_done;
}

void efa_driver_post_receive(struct nic_sge sge)
{
	struct efa_receive_descriptor *descriptor =
		entry(EFA_RAM_RECEIVES, efa_driver.received++, sizeof(*descriptor));

	*descriptor = (struct efa_receive_descriptor){
		sge.address, sge.address >> 32, .length = sge.length,
		.key_and_control = sge.key | EFA_FIRST_DESCRIPTOR | EFA_LAST_DESCRIPTOR
	};
	tamper(descriptor, sizeof(*descriptor));
	efa_driver_write(EFA_DOORBELL_BAR, efa_driver.qp.receive_doorbell, efa_driver.received);
}

void efa_driver_post_send(enum efa_operation operation, struct nic_sge sge)
{
	struct efa_send_wqe wqe = {
		.kind = EFA_IS_META | operation,
		.control = EFA_FIRST_AND_LAST | EFA_WANTS_COMPLETION | !phase(efa_driver.sent),
		.remote_qpn = efa_driver.qp.number,
		.length = 1,
		.ah = efa_driver.ah,
		.buffers = { { sge.length, efa_driver.key, (uint32_t)EFA_DRIVER_IOVA,
			       EFA_DRIVER_IOVA >> 32 } },
	};
	uint32_t slot =
		efa_driver.qp.send_ring + efa_driver.sent++ % EFA_DRIVER_DEPTH * sizeof(wqe);
	uint64_t words[sizeof(wqe) / sizeof(uint64_t)];

	wqe.buffers[operation != EFA_SEND] =
		(struct efa_buffer){ sge.length, sge.key, sge.address, sge.address >> 32 };
	memcpy(words, &wqe, sizeof(wqe));
	tamper(words, sizeof(words));
	for (size_t i = 0; i < BF_COUNT(words); i++)
		bf_pci_bar_write(EFA_SEND_RING_BAR, slot + i * sizeof(*words), sizeof(*words),
				 words[i]);
	efa_driver_write(EFA_DOORBELL_BAR, efa_driver.qp.send_doorbell, efa_driver.sent);
}

const struct efa_cqe *efa_driver_poll(unsigned sub_cq)
{
	const struct efa_cqe *cqe = entry(EFA_RAM_CQ + sub_cq * EFA_DRIVER_DEPTH * sizeof(*cqe),
					  efa_driver.polled[sub_cq], sizeof(*cqe));

	if ((cqe->flags & EFA_PHASE) != phase(efa_driver.polled[sub_cq]))
		return NULL;
	efa_driver.polled[sub_cq]++;
	return cqe;
}
