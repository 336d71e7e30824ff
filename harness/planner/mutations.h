/*
 * Which mutated DevX commands and WQEs may be sent. All of them need --exclusive. That says nothing
 * for the kernel's memory, its own queues or the fabric, so some run only on a virtual NIC.
 */
#ifndef BF_HARNESS_PLANNER_MUTATIONS_H
#define BF_HARNESS_PLANNER_MUTATIONS_H

#include "harness/planner/objects.h"

/* Each returns the reason to skip the statement, or NULL. */
const char *plan_mutated_creation_obstacle(struct bf_planner *p, const struct bf_record *call);
const char *plan_mutated_modify_obstacle(struct bf_planner *p, const struct object *qp,
					 const struct bf_record *call);
const char *plan_mutated_wqe_obstacle(struct bf_planner *p, const struct bf_record *request);

#endif
