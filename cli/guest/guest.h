/*
 * Runs a command in a QEMU guest that has software RDMA devices and no network. The guest sees the
 * host's files at the same paths, read-only but for the current folder. QEMU never outlives the
 * call.
 */
#ifndef BF_CLI_GUEST_GUEST_H
#define BF_CLI_GUEST_GUEST_H

#include "cli/guest/link.h"

struct bf_guest {
	char **command;		 /* NULL-terminated */
	const char *kernel;	 /* a series of Debian's, such as "6.12", or a build tree */
	const char *accelerator; /* "kvm", "tcg", or NULL for the best that works */
	const char *console;	 /* a file for the console log, or NULL */
	const char *nic;	 /* the card that a virtual NIC presents, or NULL */
	unsigned cpus;
	uint64_t memory;
	double timeout;	     /* for the whole command, in seconds; 0 is none */
	double hang_timeout; /* a guest that is silent for this long has hung */

	/* With two hosts, a second guest is at the other end of two links. */
	unsigned hosts;
	const char *peer_kernel;      /* NULL for the same */
	unsigned mtu, peer_mtu;	      /* of rxe and siw; the second is 0 for the same */
	struct bf_link_faults faults; /* of the link that RDMA takes */
	double control_delay;	      /* added to a round trip on the link that commands take */
};

/*
 * Returns the command's exit status (128 and the signal if it was killed), BF_EXIT_FINDINGS if the
 * guest died under it, or -1.
 */
int bf_guest_run(const struct bf_guest *guest, struct bf_error *error);

/* The other end, as the guest's first process. It returns only on failure. */
int bf_guest_serve(struct bf_error *error);

#endif
