/* `fault`: which of them a card can have, and which event shows that its driver has met one. */
#ifndef BF_HARNESS_PLANNER_FAULTS_H
#define BF_HARNESS_PLANNER_FAULTS_H

#include "harness/planner/progress.h"

plan_handler plan_fault;

#endif
