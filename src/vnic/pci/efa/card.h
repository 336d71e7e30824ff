/* EFA as the kernel's efa driver meets it: its BARs, and the registers in the first. */
#ifndef BF_VNIC_PCI_EFA_CARD_H
#define BF_VNIC_PCI_EFA_CARD_H

#include "src/vnic/pci/front_end.h"

#define EFA_REGISTER_BAR 0

/* An address is two registers, the low half first. A ring starts when its shape is written. */
enum efa_register {
	EFA_VERSION = 0x00,
	EFA_CONTROLLER_VERSION = 0x04,
	EFA_CAPABILITIES = 0x08,
	EFA_COMMANDS_ADDRESS = 0x10,
	EFA_COMMANDS_SHAPE = 0x18,
	EFA_ANSWERS_ADDRESS = 0x20,
	EFA_ANSWERS_SHAPE = 0x28,
	EFA_COMMANDS_POSTED = 0x2c,
	EFA_AENQ_SHAPE = 0x34,
	EFA_AENQ_ADDRESS = 0x38,
	EFA_AENQ_CONSUMED = 0x40,
	EFA_INTERRUPT_MASK = 0x4c,
	EFA_CONTROL = 0x54,
	EFA_STATUS = 0x58,
	EFA_READ_REQUEST = 0x5c,
	EFA_READ_ADDRESS = 0x60,
	EFA_EQ_DOORBELL = 0x68,
	EFA_REGISTERS_END = 0x6c,
};

extern const struct pci_front_end bf_pci_efa;

#endif
