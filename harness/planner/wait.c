/* Waits for what is owed: on a virtual NIC by running it, and elsewhere until a deadline. */
#include "harness/planner/wait.h"

#include <sched.h>
#include <time.h>

#include "harness/planner/context.h"
#include "harness/planner/peer.h"

#define MOST_STEPS (1 << 22) /* of a virtual NIC that works and shows nothing */
#define OWED_TIMERS 4096     /* timers that may run out before something that is owed comes */
#define SPARE_TIMERS 16	     /* the same where nothing is owed */
#define BUSY_TURNS 64	     /* before a wait starts to give the CPU away */
#define LONGEST_TURN (20 * BF_MILLISECOND) /* more is time in which the machine did not run us */
#define LEAST_DEADLINE (500 * BF_MILLISECOND)
#define UNSEEN_COMPLETIONS (2 * BF_MILLISECOND) /* for those that are left in their CQs */
#define USUAL_RETRIES (10 * BF_SECOND)
#define LONGEST_RETRIES (120 * BF_SECOND)
#define ACK_UNIT 4096	 /* nanoseconds; a timeout of N is this times 2^N */
#define HARDWARE_SLACK 8 /* a ConnectX takes about seven times as long as the formula says */
#define FOR_EVER 7

bool plan_run_device(struct bf_planner *p, bool move_clock)
{
	if (!FEATURE(p, VIRTUAL))
		return false;
	p->calls.breadcrumb->op = BF_OP_STEP;
	p->calls.breadcrumb->circumstances = 0;
	if (!plan_ask(p, move_clock ? BF_RECORD_ADVANCE : BF_RECORD_RUN))
		return false;
	p->calls.changes++;
	return true;
}

static bool is_owed(const struct wait *wait, const struct bf_owed *owed)
{
	if (wait->goal == GOAL_NOTIFICATION)
		return owed->notifications;
	if (wait->goal == GOAL_COMPLETIONS)
		return owed->completions;
	return owed->events || (wait->goal == GOAL_EVERYTHING && owed->completions);
}

static bool wait_for_virtual(struct bf_planner *p, struct wait *wait)
{
	struct bf_owed owed;
	bool whole = wait->goal == GOAL_EVERYTHING || wait->goal == GOAL_EVENTS;

	if ((wait->turns < MOST_STEPS && plan_run_device(p, false)) || !wait->started)
		return true;
	bf_judge_owed(bf_tracker_judge(p->run.tracker), wait->id, &owed);
	wait->late = is_owed(wait, &owed);
	if (!wait->late && !whole && !owed.possible)
		return false;
	if (wait->waited++ >= (wait->late || owed.slow ? OWED_TIMERS : SPARE_TIMERS))
		return false;
	wait->idle = !plan_run_device(p, true);
	wait->late &= wait->idle;
	return !wait->idle;
}

/* The delays of an RNR NAK start at 10 us and double with every second code; 0 is the longest. */
static uint64_t rnr_delay(unsigned code)
{
	return 15 * BF_MICROSECOND << ((code % 32 ? code % 32 : 32) / 2);
}

static uint64_t retry_time(const struct bf_link *link, const struct qp *qp)
{
	uint64_t one = HARDWARE_SLACK * ((uint64_t)ACK_UNIT << qp->timeout % 32);
	uint64_t time = (qp->retry % 8 + 1) * BF_MAX(one, 2 * link->retry_time);
	unsigned code = qp->peer ? qp->peer->qp.rnr_timer : qp->rnr_timer;

	return time + (qp->rnr_retry % 8 == FOR_EVER ? 1 : qp->rnr_retry % 8 + 1) *
			      (2 * rnr_delay(code) + link->retry_time);
}

static uint64_t longest_retries(struct bf_planner *p)
{
	const struct object *qp;
	uint64_t longest = 0;

	TAILQ_FOREACH(qp, LIVING(p, BF_KIND_QP), living)
		if (qp->qp.sends.posted != qp->qp.sends.retired)
			longest = BF_MAX(longest, retry_time(p->link, &qp->qp));
	return longest;
}

/* Whether only flushes can be owed, by a device that the preflight has seen to give none. */
static bool awaits_flush_in_vain(struct bf_planner *p)
{
	const struct bf_record *limits = &p->link->device.limits;
	const struct object *qp;
	bool has_failed_qp = false;

	if (!HAS(limits, FLUSHES) || GET(limits, FLUSHES))
		return false;
	TAILQ_FOREACH(qp, LIVING(p, BF_KIND_QP), living) {
		if (qp->qp.state == IBV_QPS_ERR)
			has_failed_qp = true;
		else if (qp->qp.sends.posted != qp->qp.sends.retired)
			return false;
	}
	return has_failed_qp;
}

/* Returns how long to wait, or 0 if the program must stop here. */
static uint64_t wait_limit(struct bf_planner *p, const struct bf_owed *owed, bool certain)
{
	const struct bf_link *link = p->link;
	uint64_t time = 4 * link->round_trip + link->event_time;
	bool no_slow_waits = p->run.execution->no_slow_waits;

	if (certain && awaits_flush_in_vain(p))
		return 4 * time * link->timeout_scale + 1;
	if (certain)
		time = LEAST_DEADLINE + 50 * time + p->requests.moved * 100;
	else if (owed->completions)
		time += UNSEEN_COMPLETIONS;
	if (owed->slow && !FEATURE(p, VIRTUAL) && (certain || !no_slow_waits)) {
		uint64_t retries = longest_retries(p);
		/* On a lossy link any request may have to be repeated, and most are soon done. */
		bool is_usual = plan_crosses_lossy_link(p) && retries <= USUAL_RETRIES;

		p->run.outcome->slow |= !is_usual;
		if ((no_slow_waits && !is_usual) || retries > LONGEST_RETRIES) {
			plan_stop(p, "waiting for the retries would take too long");
			return 0;
		}
		/* What need not come gets the formula's time, without the slack. */
		time += certain ? retries : retries / HARDWARE_SLACK;
	}
	return time * link->timeout_scale + 1;
}

/* A card does not, and on a busy host each yield would cost a time slice. */
static bool needs_our_cpu(struct bf_planner *p)
{
	return FEATURE(p, VIRTUAL) || !(FEATURE(p, MLX5) || FEATURE(p, EFA));
}

static void pause_briefly(struct bf_planner *p, const struct wait *wait)
{
	struct timespec pause = { .tv_nsec = BF_MIN(wait->waited / 4, BF_MILLISECOND) };

	if (plan_run_device(p, false) || plan_run_device(p, true))
		return;
	if (wait->turns >= BUSY_TURNS)
		nanosleep(&pause, NULL);
	else if (needs_our_cpu(p))
		sched_yield();
}

void plan_count_time(struct wait *wait)
{
	uint64_t now = bf_now();

	if (wait->turns > 1)
		wait->waited += BF_MIN(now - wait->checked, LONGEST_TURN);
	wait->checked = now;
}

static bool wait_for_real(struct bf_planner *p, struct wait *wait)
{
	struct bf_owed owed;
	uint64_t allowed;
	bool certain;

	plan_count_time(wait);
	if (!wait->started) {
		plan_run_device(p, false);
		return true;
	}
	bf_judge_owed(bf_tracker_judge(p->run.tracker), wait->id, &owed);
	certain = is_owed(wait, &owed) || (wait->is_for_line && owed.possible);
	/* Completions that stay in their CQs cannot be seen to come, so they get time instead. */
	if (!certain && !owed.possible && (wait->goal != GOAL_EVENTS || !owed.completions))
		return false;
	allowed = wait_limit(p, &owed, certain);
	if (!allowed || (wait->waited > allowed && wait->turns > 2)) {
		wait->late = allowed && certain;
		return false;
	}
	pause_briefly(p, wait);
	return true;
}

bool plan_wait(struct bf_planner *p, struct wait *wait, bool progress)
{
	bool again;

	if (p->run.abandoned || p->run.outcome->fatal)
		return false;
	/* What a thread would wait for, another may take or have yet to post. So it looks once. */
	if (p->threads.current && wait->started)
		return false;
	p->calls.breadcrumb->progress++;
	if (progress)
		wait->turns = wait->waited = 0;
	wait->turns++;
	again = bf_link_drives_device(p->link) ? wait_for_virtual(p, wait) : wait_for_real(p, wait);
	wait->started = true;
	return again;
}

void plan_record_settled(struct bf_planner *p, const struct wait *wait)
{
	struct bf_record record;

	if (p->threads.current)
		return;
	plan_ask(p, BF_RECORD_GET_COMPLAINTS);
	bf_record_init(&record, BF_RECORD_SETTLED, 0);
	SET(&record, POLL, wait->goal != GOAL_EVENTS);
	SET(&record, IDLE, wait->idle);
	SET(&record, LATE, wait->late);
	if (wait->goal == GOAL_COMPLETIONS)
		SET(&record, CQ, wait->id);
	plan_record(p, &record);
}

void plan_await(struct bf_planner *p, enum goal goal)
{
	struct wait wait = { .goal = goal };
	bool progress = false;

	while (plan_wait(p, &wait, progress))
		progress = goal == GOAL_EVERYTHING ? plan_take_everything(p)
						   : plan_ask(p, BF_RECORD_GET_EVENTS);
	plan_record_settled(p, &wait);
}

void plan_await_events(struct bf_planner *p, const struct object *object, uint64_t events)
{
	struct wait wait = { .goal = GOAL_EVENTS, .is_for_line = true };

	while (!(object->events & events) && plan_wait(p, &wait, false))
		plan_ask(p, BF_RECORD_GET_EVENTS);
}
