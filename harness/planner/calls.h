/* The only way to the backend, and what surrounds each call: triggers, breadcrumb and records. */
#ifndef BF_HARNESS_PLANNER_CALLS_H
#define BF_HARNESS_PLANNER_CALLS_H

#include "harness/planner/progress.h"

#define SPARE_COMPLETIONS 64 /* beyond these, a CQ that keeps giving is broken */

struct object;

struct calls {
	struct bf_backend *backend;
	struct bf_router *router;	/* NULL without a second host */
	struct bf_backend_sink results; /* takes what the backend reports besides its reply */
	struct bf_breadcrumb *breadcrumb, own_breadcrumb;
	const struct bf_record *open; /* the call that the backend is making, or NULL */
	enum bf_op announced;	      /* the last call */
	struct bf_record reply;	      /* its RETURN */
	struct bf_record poll;	      /* a poll's CALL, until it has found something */
	bool poll_is_unrecorded;
	uint64_t changes; /* other calls, and runs of a virtual NIC: all that can fill a CQ there */
	bf_trigger_set *repairs; /* for each part of the statement that is run again */
	size_t repair_capacity;
};

void plan_connect_backend(struct bf_planner *p, struct bf_backend *backend,
			  struct bf_router *router);

/* Makes and records a call, unless it is to be stepped around. Its RETURN is in calls.reply. */
int plan_call(struct bf_planner *p, struct bf_record *call);

/* The steps of plan_call. The first two return false if the call is to be stepped around. */
bool plan_announce(struct bf_planner *p, struct bf_record *call);
/* For a call under way, after another thread has run. It is too late to repair or skip it. */
void plan_announce_again(struct bf_planner *p, struct bf_record *call);
/* Announces and records. */
bool plan_enter(struct bf_planner *p, struct bf_record *call);
/* Returns the result, and records everything that comes before the RETURN. */
int plan_submit(struct bf_planner *p, const struct bf_record *call,
		const struct bf_packed_request *requests);

/*
 * Whether calls on the object may be sent ahead: it is on the second host, and nothing can make the
 * planner change its mind about a call once it has chosen it.
 */
bool plan_may_send_ahead(const struct bf_planner *p, const struct object *object);
/* As bf_router_send_ahead, for a call that has only a target. */
bool plan_send_ahead(struct bf_planner *p, enum bf_op op, const struct object *target);

/* Gives the backend a control record, of which a trace shows nothing. */
void plan_control(struct bf_planner *p, struct bf_record *control, struct bf_record *reply);
/* The same, for one that has no fields. Returns the reply's `count`. */
uint64_t plan_ask(struct bf_planner *p, enum bf_record_kind kind);

#endif
