/* The statements of completion counters. */
#ifndef BF_HARNESS_PLANNER_COUNTERS_H
#define BF_HARNESS_PLANNER_COUNTERS_H

#include "harness/planner/objects.h"

plan_handler plan_create_counter, plan_attach_counter;

#endif
