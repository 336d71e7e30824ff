/* What a program may not do: misuse the API, deadlock itself, or harm a device's neighbours. */
#ifndef BF_HARNESS_PLANNER_PRECONDITIONS_H
#define BF_HARNESS_PLANNER_PRECONDITIONS_H

#include "harness/planner/objects.h"
#include "harness/trace/wqe.h"

#define DEADLOCK "the call would deadlock inside a poll session"
#define COMPRESSED "libmlx5 cannot poll the CQEs that a card compresses"
#define WRONG_ARGUMENTS "this call cannot take these arguments"

/* An obstacle is the reason to skip a statement, or NULL. */
const char *plan_request_obstacle(struct bf_planner *p, const struct bf_record *request);
const char *plan_api_obstacle(struct bf_planner *p, const struct bf_record *request);
const char *plan_batch_obstacle(struct bf_planner *p);
const char *plan_destroy_obstacle(const struct object *object);
const char *plan_modify_obstacle(struct bf_planner *p, const struct object *qp,
				 const struct bf_record *call);
const char *plan_devx_cq_obstacle(struct bf_planner *p, const struct bf_record *call);
const char *plan_devx_qp_obstacle(struct bf_planner *p, const struct bf_record *call);

/*
 * A danger, if not NULL, is an obstacle on a real device. On a virtual NIC it becomes the `text` of
 * the coming CALL, so that a reproducer keeps off a card too.
 */
const char *plan_bar_or_mark_danger(struct bf_planner *p, const char *danger);

/* These return 0 or SKIPPED. */
int plan_check_danger(struct bf_planner *p, const char *danger);
int plan_check_leftovers(struct bf_planner *p, const struct bf_record *call);
int plan_check_other_port(struct bf_planner *p, uint64_t port);
int plan_check_exclusive(struct bf_planner *p, const char *reason);
int plan_check_destination(struct bf_planner *p, const struct object *peer);
int plan_check_port(struct bf_planner *p, struct bf_record *call);
int plan_check_answered(struct bf_planner *p, const struct bf_record *request);

/* Whether one of the object's CQs is between ibv_start_poll and ibv_end_poll. */
bool plan_is_locked(const struct object *cq);
bool plan_in_session(const struct object *object);

#endif
