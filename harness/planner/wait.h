/* Polling and waiting. The judge says what is owed, and so what to wait for. */
#ifndef BF_HARNESS_PLANNER_WAIT_H
#define BF_HARNESS_PLANNER_WAIT_H

#include "harness/planner/objects.h"

enum goal {
	GOAL_EVERYTHING,
	GOAL_EVENTS, /* completions stay in their CQs */
	GOAL_COMPLETIONS,
	GOAL_NOTIFICATION,
};

struct wait {
	enum goal goal;
	uint32_t id;	/* of the CQ or channel */
	uint64_t turns; /* since the last progress */
	bool started;
	bool is_for_line; /* what may come gets as long as what must */
	uint64_t waited;  /* nanoseconds, since then */
	uint64_t checked; /* when the clock was last read */
	bool late, idle;
};

/* drain.c */
/* One ibv_start_poll or ibv_next_poll. With `quietly`, an empty CQ leaves no record. */
int plan_advance(struct bf_planner *p, struct object *cq, enum bf_op op, bool quietly);
/* One ibv_start_poll with an unknown bit in its comp_mask. */
int plan_start_oddly(struct bf_planner *p, struct object *cq);
int plan_end_session(struct bf_planner *p, struct object *cq);
/* A CQ on which the current thread has a session open, or NULL. */
struct object *plan_own_session(struct bf_planner *p);
void plan_end_sessions(struct bf_planner *p);
/* Polls for up to `most` completions. Returns whether the CQ gave anything, an error too. */
bool plan_drain(struct bf_planner *p, struct object *cq, uint32_t most);
/* Gets the async events, and drains every CQ. Returns whether anything came. */
bool plan_take_everything(struct bf_planner *p);

/* wait.c */
/* Lets a virtual NIC run. Returns whether it did anything. */
bool plan_run_device(struct bf_planner *p, bool move_clock);
/* Adds the turn that has just ended to `waited`, less any time in which we were not run. */
void plan_count_time(struct wait *wait);
/* Lets the device run. Returns true at first, and false when looking again would be in vain. */
bool plan_wait(struct bf_planner *p, struct wait *wait, bool progress);
void plan_record_settled(struct bf_planner *p, const struct wait *wait);
void plan_await(struct bf_planner *p, enum goal goal);
/* For an `expect` line: until the object has had one of the events, or none can come any more. */
void plan_await_events(struct bf_planner *p, const struct object *object, uint64_t events);

/* poll.c and settle.c */
plan_handler plan_poll, plan_start_poll, plan_next_poll, plan_end_poll, plan_get_cq_event;
plan_handler plan_settle, plan_step, plan_choose;
void plan_stop_injecting(struct bf_planner *p);

#endif
