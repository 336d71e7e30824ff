/* The statements that create, change and destroy objects, and the implicit objects of others. */
#ifndef BF_HARNESS_PLANNER_RESOURCES_H
#define BF_HARNESS_PLANNER_RESOURCES_H

#include "harness/planner/objects.h"

/* domains.c */
plan_handler plan_parent_domain, plan_import_pd, plan_import_mr, plan_import_dm;
/* Why a `destroy` or `unimport` would leave the library with a handle that is gone, or NULL. */
const char *plan_release_obstacle(struct bf_planner *p, const struct bf_record *call);

/* device_memory.c */
plan_handler plan_alloc_dm, plan_copy_dm, plan_reg_dm_mr, plan_map_dm_op;

/* registration.c */
plan_handler plan_reg_mr, plan_alloc_null_mr, plan_alloc_dmah, plan_alloc_buf;
uint64_t plan_remote_rights(const struct bf_planner *p);
uint64_t plan_every_right(const struct bf_planner *p);
/* The part of the memory that an MR first had, from `offset`. 0 skips the statement. */
uint64_t plan_part_of(struct bf_planner *p, const struct region *region, uint64_t offset,
		      uint64_t length);

/* regions.c */
plan_handler plan_rereg_mr, plan_advise_mr, plan_alloc_mw;
/* Finds span->length patterned bytes that an MR with every right covers. */
struct request;
int plan_fresh_bytes(struct bf_planner *p, struct object *pd, struct request *owner,
		     struct span *span);

/* queues.c */
plan_handler plan_create_cq, plan_resize_cq, plan_create_srq, plan_modify_srq, plan_ack_cq_events;
/* For a call on a QP or a CQ that only verbs have, and that takes an `unknown`. */
plan_handler plan_verbs_call;
/* Acknowledges the events without which a destroy would wait for ever. */
void plan_ack_the_rest(struct bf_planner *p, struct object *cq);
struct object *plan_own_cq(struct bf_planner *p, enum bf_side side, uint64_t completions,
			   enum bf_via via, uint64_t readers);
/* Whether the creating call `via` takes all that `other` does. */
bool plan_via_covers(enum bf_via via, enum bf_via other);

/* addresses.c */
plan_handler plan_create_ah, plan_init_ah_from_wc, plan_create_ah_from_wc, plan_change_membership;
struct object *plan_own_ah(struct bf_planner *p, struct object *pd);
int plan_check_address(struct bf_planner *p, const struct bf_record *call);
void plan_leave_groups(struct bf_planner *p, struct object *qp);

/* tags.c */
plan_handler plan_add_tag, plan_remove_tag, plan_sync_tags;
/* For a request that has its SGEs, if it asks for one. */
int plan_write_tag_header(struct bf_planner *p, struct bf_record *call, const struct object *qp);

/* qp.c */
plan_handler plan_create_qp, plan_open_qp;
/* Creates the two QPs of `pair`, and leaves them in its `id` and `peer`. */
int plan_create_pair(struct bf_planner *p, struct bf_record *call);
struct object *plan_decoy(struct bf_planner *p, const struct object *qp);

/* transitions.c and connect.c */
plan_handler plan_modify_qp, plan_query_qp, plan_connect, plan_pair;
/* Moves the QP to ERR, if it can have work. */
void plan_flush_qp(struct bf_planner *p, struct object *qp);

#endif
