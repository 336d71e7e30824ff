/* What the config space of a virtual NIC has, and no card's: its signature, and a way to steer it.
 */
#ifndef BF_VNIC_PCI_CONFIG_H
#define BF_VNIC_PCI_CONFIG_H

#define BF_PCI_SUBSYSTEM_VENDOR 0xbadf
#define BF_PCI_SUBSYSTEM_DEVICE 0xf10e

/*
 * A word in a capability of our own. Its top byte is written with a request, and the rest with N.
 * It reads as the number of commands that have been failed or lost so far, with the mark.
 */
#define BF_PCI_REQUEST_REGISTER 0x54
#define BF_PCI_REQUEST_SHIFT 24
#define BF_PCI_MARK (1U << 31)
/* The next word reads as the number of objects that the firmware has. */
#define BF_PCI_OBJECTS_REGISTER 0x58

/* A card ignores the faults that it cannot have. */
enum bf_pci_request {
	BF_PCI_FAIL_COMMAND, /* the Nth from now, of any kind; with 0, none */
	BF_PCI_LOSE_COMMAND, /* it is never answered */
	BF_PCI_PORT_DOWN,
	BF_PCI_PORT_UP,
	BF_PCI_DIE,
	BF_PCI_FORGET_CHOICES,
	BF_PCI_END_FAULTS, /* the port is up, no command will fail, and lost ones are answered */
	BF_PCI_SET_MARK, /* to N. It says that a program has had a fault which is not yet undone */
	BF_PCI_CHOOSE = 0x40, /* plus an enum bf_vnic_choice, which becomes N */
};

#endif
