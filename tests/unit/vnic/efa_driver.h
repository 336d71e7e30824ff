/* The least of a driver for the EFA card, on RAM of its own. */
#ifndef BF_TESTS_UNIT_VNIC_EFA_DRIVER_H
#define BF_TESTS_UNIT_VNIC_EFA_DRIVER_H

#include "src/vnic/pci/efa/commands.h"

#define EFA_DRIVER_PAGE 0x1000
#define EFA_DRIVER_DEPTH 32 /* of each ring */
#define EFA_DRIVER_EQ_VECTOR 1
#define EFA_DRIVER_IOVA 0x7f0000000f00ULL
#define EFA_DRIVER_NO_ANSWER 0x100

/* Physical addresses, of a page each but for the last. */
enum {
	EFA_RAM = 0x100000,
	EFA_RAM_COMMANDS = EFA_RAM,
	EFA_RAM_ANSWERS = EFA_RAM + 0x1000,
	EFA_RAM_AENQ = EFA_RAM + 0x2000,
	EFA_RAM_EQ = EFA_RAM + 0x3000,
	EFA_RAM_CQ = EFA_RAM + 0x4000,
	EFA_RAM_RECEIVES = EFA_RAM + 0x5000,
	EFA_RAM_CHUNK = EFA_RAM + 0x6000,
	EFA_RAM_LIST = EFA_RAM + 0x7000,
	EFA_RAM_FREE = EFA_RAM + 0x8000,
	EFA_RAM_END = EFA_RAM + 0x10000,
};

extern struct efa_driver {
	/* Optional: may change each command or WQE before the card gets it. */
	void (*tamper)(void *bytes, size_t size);
	struct efa_answer answer; /* the last */
	uint32_t commands, answers, sent, received, polled[EFA_SUB_CQS];
	unsigned interrupts[2];
	uint16_t uar, pd, ah;
	struct efa_new_cq cq;
	struct efa_new_qp qp; /* SRD, in RTS */
	uint32_t key;	      /* from EFA_DRIVER_IOVA to the end of the next page */
} efa_driver;

/* Gives the function its RAM and starts it, once in a process. */
bool efa_driver_attach(void);

/* Resets the function and makes the objects above. Returns false if the card refuses anything. */
bool efa_driver_bring_up(void);

void *efa_driver_ram(uint64_t address);
void efa_driver_write(unsigned bar, uint32_t offset, uint32_t value);

/* A sound command, on the objects above. An MR gets the free pages in descending order. */
struct efa_command efa_driver_command(enum efa_opcode opcode);

/* Returns an enum efa_result, or EFA_DRIVER_NO_ANSWER. */
unsigned efa_driver_run(struct efa_command command);

/* The QP sends to itself. An RDMA request has EFA_DRIVER_IOVA as its remote address. */
void efa_driver_post_receive(struct nic_sge sge);
void efa_driver_post_send(enum efa_operation operation, struct nic_sge sge);

/* NULL if there is none. */
const struct efa_cqe *efa_driver_poll(unsigned sub_cq);

#endif
