/* The parts of ibv_modify_qp from which a connection is made. */
#ifndef BF_HARNESS_PLANNER_TRANSITIONS_H
#define BF_HARNESS_PLANNER_TRANSITIONS_H

#include "harness/planner/objects.h"

/* Gives those that the call lacks their defaults. */
void plan_choose_qp_attributes(struct bf_planner *p, const struct object *qp,
			       struct bf_record *call);

/* Takes the QP to the state, with the attributes in `modify`, which becomes the call. */
int plan_move_qp(struct bf_planner *p, struct object *qp, enum ibv_qp_state state,
		 struct bf_record *modify);
/* Its two steps. The first makes no call, and returns 0 or SKIPPED. */
int plan_prepare_move(struct bf_planner *p, const struct object *qp, enum ibv_qp_state state,
		      struct bf_record *modify);
int plan_make_modify(struct bf_planner *p, struct bf_record *call);

#endif
