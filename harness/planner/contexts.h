/* Which context is the program's, and so whose features and limits the link has. */
#ifndef BF_HARNESS_PLANNER_CONTEXTS_H
#define BF_HARNESS_PLANNER_CONTEXTS_H

#include "harness/planner/objects.h"

plan_handler plan_open_context, plan_set_context_attr, plan_close_context;
/* Gives the link the run's own description again, when the program has ended. */
void plan_leave_contexts(struct bf_planner *p);
/* Whether the kernel knows the program's objects in this context, by the same handles. */
bool plan_has_programs_objects(const struct bf_planner *p, const struct object *context);

#endif
