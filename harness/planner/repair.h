/*
 * Takes a program around the triggers that it is to have repaired. A call that meets one is not
 * made. Its statement is run again with the repair's arguments, and is left out if that does not
 * help.
 */
#ifndef BF_HARNESS_PLANNER_REPAIR_H
#define BF_HARNESS_PLANNER_REPAIR_H

#include "harness/planner/progress.h"

/* Repairs the arguments of a CALL that has been resolved, or the SGEs of a whole REQUEST. */
void plan_repair(struct bf_planner *p, struct bf_record *call);

#endif
