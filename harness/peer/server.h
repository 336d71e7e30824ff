/* `badflow peer`: a backend, or the watchers of its host, for a badflow on another host. */
#ifndef BF_HARNESS_PEER_SERVER_H
#define BF_HARNESS_PEER_SERVER_H

#include "harness/peer/router.h"

/*
 * Serves the standard input and output until the input ends, even in the middle of a call, and
 * then ends the process. Each of the budgets caps what is asked for, unless it is 0.
 */
void bf_peer_serve(struct bf_budgets budgets) __attribute__((noreturn));

#endif
