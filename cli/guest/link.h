/* An Ethernet cable between two guests: a datagram socket for each, with a frame in each datagram.
 */
#ifndef BF_CLI_GUEST_LINK_H
#define BF_CLI_GUEST_LINK_H

#include <sys/types.h>

#include "src/util/util.h"

/* All zeros is a perfect link. Only IP suffers, but for ICMPv6, so that neighbours are found. */
struct bf_link_faults {
	double drop, duplicate, reorder; /* of a hundred packets */
	double delay;			 /* of each, in seconds */
	double cut;			 /* for so many seconds, at one place in ten such times */
	unsigned seed;
};

/* Whether a message that nothing repeats may be lost, or come twice or out of order. */
bool bf_link_is_lossy(const struct bf_link_faults *faults);

/* A guest's place among two. All zeros is that of a single one. */
struct bf_host_place {
	unsigned number; /* 1 or 2 */
	int links[2];	 /* its ends of that for RDMA, and of that for commands */
	int cable;	 /* and of that between the virtual NICs, which loses nothing */
};

struct bf_guest_link {
	int ends[2];
	pid_t process; /* that spoils packets, or 0 */
};

int bf_guest_link_open(struct bf_guest_link *link, const struct bf_link_faults *faults,
		       struct bf_error *error);
void bf_guest_link_close(struct bf_guest_link *link);

/* What becomes of packets, with no I/O. Set `faults`, and zero the rest. */
struct bf_link_fate {
	const struct bf_link_faults *faults;
	uint64_t packets;
};

/* For a frame that is sent at `now`: when each copy arrives. Returns how many there are. */
unsigned bf_link_decide(struct bf_link_fate *fate, const uint8_t *frame, size_t length,
			uint64_t now, uint64_t arrivals[2]);

#endif
