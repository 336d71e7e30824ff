/* The children of `fork`. */
#ifndef BF_HARNESS_BACKEND_FORKS_H
#define BF_HARNESS_BACKEND_FORKS_H

#include "harness/backend/handlers.h"

extern backend_calls backend_fork_calls;

/* Returns what the worst of them had done wrong by then, or 0. */
enum bf_child_failure backend_kill_children(struct bf_backend *b);

#endif
