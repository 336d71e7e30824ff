/*
 * `on-peer`, which stands for ssh between two guests: it runs a command of the first on the second.
 * Their own link carries it, which nothing else can reach.
 */
#ifndef BF_CLI_GUEST_COMMANDS_H
#define BF_CLI_GUEST_COMMANDS_H

#include "src/util/util.h"

/* In the second guest. It returns only on failure. */
int bf_guest_serve_commands(struct bf_error *error);

/* In the first. Returns the command's exit status, or -1. */
int bf_guest_run_on_peer(char *const *command, struct bf_error *error);

#endif
