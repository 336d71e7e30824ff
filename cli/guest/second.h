/*
 * The second of two guests. A process of its own looks after it as after any guest, and its command
 * is the server behind `on-peer`.
 */
#ifndef BF_CLI_GUEST_SECOND_H
#define BF_CLI_GUEST_SECOND_H

#include "cli/guest/machine.h"

struct bf_second_guest {
	struct bf_guest_link links[2];
	struct bf_host_place first_place;
	int cable[2], console;
	pid_t process; /* 0 once it has ended */
	int status;    /* then: BF_EXIT_FINDINGS if its kernel died or hung */
};

typedef int bf_guest_runner(const struct bf_guest *guest, const struct bf_host_place *place,
			    void *context, struct bf_error *error);

/* Stop it even if this fails. */
int bf_second_guest_start(struct bf_second_guest *second, const struct bf_guest *first,
			  bf_guest_runner *run, void *context, struct bf_error *error);
bool bf_second_guest_has_ended(struct bf_second_guest *second);
void bf_second_guest_stop(struct bf_second_guest *second);

#endif
