/* The queries: their defaults, and which of them this build can make. */
#ifndef BF_HARNESS_PLANNER_QUERIES_H
#define BF_HARNESS_PLANNER_QUERIES_H

#include "harness/planner/objects.h"

plan_handler plan_query;

#endif
