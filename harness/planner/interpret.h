/* The top layer: a program's statements in order, and then its teardown. */
#ifndef BF_HARNESS_PLANNER_INTERPRET_H
#define BF_HARNESS_PLANNER_INTERPRET_H

#include "harness/planner/progress.h"

void plan_run_statements(struct bf_planner *p, size_t first, size_t end);
plan_handler plan_destroy;
/* Returns whether every object is gone. */
bool plan_tear_down(struct bf_planner *p);

/* As the end of its process does. */
void plan_destroy_side(struct bf_planner *p, enum bf_side side);

#endif
