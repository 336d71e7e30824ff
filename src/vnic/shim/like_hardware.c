#include "src/vnic/shim/like_hardware.h"

#include "src/vnic/device/delays.h"
#include "src/vnic/device/requester.h"
#include "src/vnic/shim/device_thread.h"
#include "src/vnic/shim/fabric.h"

#include <pthread.h>
#include <semaphore.h>
#include <sys/prctl.h>
#include <time.h>

#define SECOND 1000000000ULL
#define LONGEST_SLEEP SECOND
#define MOST_LATE_RUNS 32	/* endless retries would never catch up */
#define NEW_LINK_MILLISECONDS 2 /* after which one that the other thread has made is served */
#define OVERDUE 100000		/* nanoseconds */

static struct {
	bool has_thread;
	uint64_t due;	   /* when the device runs next */
	uint64_t wakes_at; /* when its thread does, unless it is woken */
	sem_t wake;
} schedule;

/* A late run takes place as of its own time, so that what follows it is not late too. */
static void run_if_due_by(uint64_t time)
{
	for (unsigned runs = 1; schedule.due <= time; runs++) {
		uint64_t timer;

		bf_shim_run_device(runs < MOST_LATE_RUNS ? schedule.due : time, NULL);
		timer = bf_nic_first_deadline();
		/* A device that is behind rests as long as it ran, to free the lock. */
		if (runs >= MOST_LATE_RUNS)
			timer = BF_MAX(timer, 2 * bf_now() - time + OVERDUE);
		schedule.due = BF_MIN(timer, time + LONGEST_SLEEP);
	}
}

static void wake_thread(void)
{
	if (schedule.due >= schedule.wakes_at)
		return;
	schedule.wakes_at = schedule.due;
	sem_post(&schedule.wake);
}

static bool take_turn(void)
{
	struct timespec until;
	uint64_t now, pause;

	bf_shim_lock();
	run_if_due_by(bf_now());
	schedule.wakes_at = schedule.due;
	now = bf_now();
	pause = schedule.due > now ? schedule.due - now : 0;
	bf_shim_unlock();
	clock_gettime(CLOCK_REALTIME, &until);
	pause += until.tv_nsec;
	until = (struct timespec){ until.tv_sec + pause / SECOND, pause % SECOND };
	sem_timedwait(&schedule.wake, &until);
	return true;
}

/* The thread inherits the timer slack, whose default is longer than most delays. */
static int start(void)
{
	int slack, error;

	if (schedule.has_thread)
		return 0;
	sem_init(&schedule.wake, false, 0);
	slack = prctl(PR_GET_TIMERSLACK);
	prctl(PR_SET_TIMERSLACK, 1UL);
	error = bf_shim_start_thread(take_turn);
	prctl(PR_SET_TIMERSLACK, (unsigned long)slack);
	schedule.has_thread = !error;
	return error;
}

void bf_shim_catch_up(void)
{
	run_if_due_by(bf_now() - OVERDUE);
	wake_thread();
}

void bf_shim_wake_device(void)
{
	uint64_t due = bf_now() + bf_nic_delay();

	/* A child of a fork may go on with a context that its parent opened. */
	start();
	bf_shim_catch_up();
	schedule.due = BF_MIN(schedule.due, due);
	wake_thread();
}

static void forget_thread(void)
{
	schedule.has_thread = false;
}

void bf_shim_like_hardware(void)
{
	bf_nic.clock = bf_now();
	bf_shim.on_open = start;
	bf_shim.on_command = bf_shim_catch_up;
	pthread_atfork(NULL, NULL, forget_thread);
}

static bool serve_fabric(void)
{
	static struct pollfd waits[FABRIC_MAX_LINKS + 1];

	if (poll(waits, SHIM_LOCKED(bf_fabric_waits(waits)), NEW_LINK_MILLISECONDS) <= 0)
		return true;
	bf_shim_lock();
	if (bf_shim_run_device(bf_now(), bf_fabric_serve))
		bf_shim_wake_device();
	bf_shim_unlock();
	return true;
}

static void leave_fabric(void)
{
	bf_shim_lock();
	bf_fabric_leave();
	bf_shim_unlock();
}

int bf_shim_join_fabric(void)
{
	static bool has_joined;

	if (has_joined)
		return 0;
	has_joined = true;
	pthread_atfork(NULL, NULL, leave_fabric);
	return bf_fabric_join() ?: bf_shim_start_thread(serve_fabric);
}
