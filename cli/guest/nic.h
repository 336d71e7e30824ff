/* The process beside QEMU that is the guest's virtual NIC. */
#ifndef BF_CLI_GUEST_NIC_H
#define BF_CLI_GUEST_NIC_H

#include <sys/types.h>

#include "cli/guest/link.h"

#define BF_NIC_MAX_SOCKETS 2

struct bf_guest_nic {
	pid_t process;			 /* 0 when it is not running */
	int sockets[BF_NIC_MAX_SOCKETS]; /* for the caller to hand to QEMU, and close */
	unsigned socket_count;
	unsigned qemu_version; /* its first number */
	bool uses_vfio_user;
	bool has_failed; /* it ended by itself, and not well */
};

/* What it prints goes to `console`. It never outlives its parent. */
int bf_guest_nic_start(struct bf_guest_nic *nic, const char *card, const char *qemu, int console,
		       const struct bf_host_place *place, struct bf_error *error);
void bf_guest_nic_stop(struct bf_guest_nic *nic);

#endif
