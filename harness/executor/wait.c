/* Waits for what the judge says is owed: on a virtual NIC by running it, elsewhere to a deadline.
 */
#include "harness/executor/internal.h"

#include <sched.h>
#include <time.h>

#define MOST_STEPS (1 << 22) /* of a virtual NIC that works and shows nothing */
#define OWED_TIMERS 4096     /* timers that may run out before something that is owed comes */
#define SPARE_TIMERS 16	     /* the same where nothing is owed */
#define BUSY_TURNS 64	     /* before a wait starts to give the CPU away */
#define LONGEST_TURN (20 * MILLISECOND) /* more is time in which the machine did not run us */
#define LEAST_DEADLINE (500 * MILLISECOND)
#define LONGEST_RETRIES (120 * SECOND)
#define ACK_UNIT 4096	 /* nanoseconds; a timeout of N is this times 2^N */
#define HARDWARE_SLACK 8 /* a ConnectX takes about seven times as long as the formula says */
#define FOR_EVER 7

static bool is_owed(const struct wait *wait, const struct bf_owed *owed)
{
	if (wait->goal == GOAL_NOTIFICATION)
		return owed->notifications;
	if (wait->goal == GOAL_COMPLETIONS)
		return owed->completions;
	return owed->events || (wait->goal == GOAL_EVERYTHING && owed->completions);
}

static bool wait_for_virtual(struct bf_executor *x, struct wait *wait)
{
	struct bf_owed owed;
	bool whole = wait->goal == GOAL_EVERYTHING || wait->goal == GOAL_EVENTS;

	if (wait->turns < MOST_STEPS && exec_run_device(x, false))
		return true;
	if (!wait->started)
		return true;
	bf_judge_owed(x->judge, wait->id, &owed);
	wait->late = is_owed(wait, &owed);
	if (!wait->late && !whole && !owed.possible)
		return false;
	if (wait->waited++ < (wait->late || owed.slow ? OWED_TIMERS : SPARE_TIMERS)) {
		wait->idle = !exec_run_device(x, true);
		wait->late &= wait->idle;
		return !wait->idle;
	}
	return false;
}

/* The delays of an RNR NAK start at 10 us and double with every second code; 0 is the longest. */
static uint64_t rnr_delay(unsigned code)
{
	return 15 * MICROSECOND << ((code % 32 ? code % 32 : 32) / 2);
}

static uint64_t retry_time(const struct link *link, const struct qp *qp)
{
	uint64_t one = HARDWARE_SLACK * ((uint64_t)ACK_UNIT << qp->timeout % 32);
	uint64_t time = (qp->retry % 8 + 1) * BF_MAX(one, 2 * link->retry_time);
	unsigned code = qp->peer ? qp->peer->qp.rnr_timer : qp->rnr_timer;

	return time + (qp->rnr_retry % 8 == FOR_EVER ? 1 : qp->rnr_retry % 8 + 1) *
			      (2 * rnr_delay(code) + link->retry_time);
}

static uint64_t longest_retries(struct bf_executor *x)
{
	const struct object *qp;
	uint64_t longest = 0;

	TAILQ_FOREACH(qp, LIVING(x, BF_KIND_QP), living)
		if (qp->qp.sends.posted != qp->qp.sends.retired)
			longest = BF_MAX(longest, retry_time(x->link, &qp->qp));
	return longest;
}

/* Returns how long to wait, or 0 if the program must stop here. */
static uint64_t patience(struct bf_executor *x, const struct bf_owed *owed, bool certain)
{
	const struct link *link = x->link;
	uint64_t time = 4 * link->round_trip + link->event_time;

	if (certain)
		time = LEAST_DEADLINE + 50 * time + x->run.moved * 100;
	if (owed->slow && !link->is_virtual && (certain || !x->run.execution->no_slow_waits)) {
		uint64_t retries = longest_retries(x);

		x->run.outcome->slow = true;
		if (x->run.execution->no_slow_waits || retries > LONGEST_RETRIES) {
			exec_stop(x, "waiting for the retries would take too long");
			return 0;
		}
		/* What need not come gets the formula's time, without the slack. */
		time += certain ? retries : retries / HARDWARE_SLACK;
	}
	return time * link->timeout_scale + 1;
}

static void pause_briefly(struct bf_executor *x, const struct wait *wait)
{
	struct timespec pause = { .tv_nsec = BF_MIN(wait->waited / 4, MILLISECOND) };

	if (exec_run_device(x, false) || exec_run_device(x, true))
		return;
	if (wait->turns < BUSY_TURNS)
		sched_yield();
	else
		nanosleep(&pause, NULL);
}

static bool wait_for_real(struct bf_executor *x, struct wait *wait)
{
	uint64_t now = bf_now(), allowed;
	struct bf_owed owed;
	bool certain;

	if (wait->turns > 1)
		wait->waited += BF_MIN(now - wait->checked, LONGEST_TURN);
	wait->checked = now;
	if (!wait->started) {
		exec_run_device(x, false);
		return true;
	}
	bf_judge_owed(x->judge, wait->id, &owed);
	certain = is_owed(wait, &owed);
	/* Completions that stay in their CQs cannot be seen to come, so they get time instead. */
	if (!certain && !owed.possible && (wait->goal != GOAL_EVENTS || !owed.completions))
		return false;
	allowed = patience(x, &owed, certain);
	if (!allowed || (wait->waited > allowed && wait->turns > 2)) {
		wait->late = allowed && certain;
		return false;
	}
	pause_briefly(x, wait);
	return true;
}

bool exec_wait(struct bf_executor *x, struct wait *wait, bool progress)
{
	bool again;

	if (x->run.abandoned || x->run.outcome->fatal)
		return false;
	x->breadcrumb->progress++;
	if (progress)
		wait->turns = wait->waited = 0;
	wait->turns++;
	again = exec_drives_device(x) ? wait_for_virtual(x, wait) : wait_for_real(x, wait);
	wait->started = true;
	return again;
}

void exec_record_settled(struct bf_executor *x, const struct wait *wait)
{
	struct bf_record record;

	exec_collect_complaints(x);
	bf_record_init(&record, BF_RECORD_SETTLED, 0);
	SET(&record, POLL, wait->goal != GOAL_EVENTS);
	SET(&record, IDLE, wait->idle);
	SET(&record, LATE, wait->late);
	if (wait->goal == GOAL_COMPLETIONS)
		SET(&record, CQ, wait->id);
	exec_record(x, &record);
}

void exec_await(struct bf_executor *x, enum goal goal)
{
	struct wait wait = { .goal = goal };
	bool progress = false;
	struct object *cq;

	while (exec_wait(x, &wait, progress)) {
		progress = exec_collect_events(x);
		if (goal == GOAL_EVERYTHING)
			TAILQ_FOREACH(cq, LIVING(x, BF_KIND_CQ), living)
				progress |= exec_drain(x, cq, UINT32_MAX);
	}
	exec_record_settled(x, &wait);
}

static void query_states(struct bf_executor *x)
{
	struct bf_record call;
	struct object *qp;

	TAILQ_FOREACH(qp, LIVING(x, BF_KIND_QP), living) {
		if (qp->implicit)
			continue;
		bf_record_init(&call, BF_RECORD_CALL, BF_OP_QUERY_QP);
		SET(&call, TARGET, qp->id);
		exec_query_qp(x, &call);
	}
}

int exec_settle(struct bf_executor *x, struct bf_record *call)
{
	exec_end_sessions(x);
	exec_await(x, GET(call, POLL) ? GOAL_EVERYTHING : GOAL_EVENTS);
	exec_record_memory(x, false);
	if (GET(call, QUERY) && !x->run.stopped)
		query_states(x);
	x->run.settled = GET(call, POLL) && GET(call, QUERY);
	return 0;
}
