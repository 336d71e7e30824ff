/* The statements that make and end child processes. */
#ifndef BF_HARNESS_PLANNER_FORKS_H
#define BF_HARNESS_PLANNER_FORKS_H

#include "harness/planner/progress.h"

plan_handler plan_fork, plan_kill_children;

/* Why `fork_init early=yes` cannot be had, or NULL. It asks the library. */
const char *plan_early_init_obstacle(struct bf_planner *p);

#endif
