/* Which members of a call's attributes can be given something that no header defines. */
#ifndef BF_HARNESS_PLANNER_UNKNOWN_H
#define BF_HARNESS_PLANNER_UNKNOWN_H

#include "harness/planner/objects.h"

/* Why the call cannot take its `unknown` or its `inlen`, or NULL. */
const char *plan_unknown_obstacle(const struct bf_planner *p, const struct bf_record *call);
/* The plainest creating call that has those members. */
enum bf_via plan_unknown_via(const struct bf_record *call);

#endif
