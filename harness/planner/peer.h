/* What a program can do only with a second host. */
#ifndef BF_HARNESS_PLANNER_PEER_H
#define BF_HARNESS_PLANNER_PEER_H

#include "harness/planner/context.h"

plan_handler plan_signal_peer;

/* An experiment may have both sides on one host. */
static inline bool plan_crosses_lossy_link(const struct bf_planner *p)
{
	return LIMIT(p, LOSSY) && bf_placement_is_split(p->run.execution->placement);
}

#endif
