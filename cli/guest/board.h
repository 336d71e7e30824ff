/* The parts of QEMU's command line that a virtual NIC has a say in. */
#ifndef BF_CLI_GUEST_BOARD_H
#define BF_CLI_GUEST_BOARD_H

#include "cli/guest/nic.h"
#include "src/util/string_list.h"

struct bf_board {
	const char *machine;
	const char *accelerator;
	const char *kernel_arguments;
	unsigned megabytes;
	struct bf_strings arguments; /* any others */
};

/* In QEMU's process, which has the NIC's sockets from `first_socket` on. Nothing is freed. */
void bf_board_add_nic(struct bf_board *board, const struct bf_guest_nic *nic, int first_socket);

/* The two of a guest that is one of two hosts. boot/init knows them by their addresses. */
void bf_board_add_links(struct bf_board *board, unsigned host, int first_socket);

#endif
