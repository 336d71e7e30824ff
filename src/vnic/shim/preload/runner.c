/*
 * Runs the device for a program that knows nothing of it. The providers take a spin lock around
 * every post and poll, so the device runs at each of those, on the program's own thread. A thread
 * of ours sees to the rest: rings that are written by hand, timers, and other processes.
 */
#include "src/vnic/shim/device_thread.h"
#include "src/vnic/shim/preload/preload.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>

#define SHORTEST_PAUSE 50000
#define LONGEST_PAUSE 2000000
#define IDLE_POLLS_BEFORE_YIELD 16

static struct {
	bool is_running; /* read without the lock */
	bool has_thread;
	unsigned idle_polls;
	int (*spin_lock)(pthread_spinlock_t *lock);
	int (*spin_unlock)(pthread_spinlock_t *lock);
} runner;

static bool is_running(void)
{
	return __atomic_load_n(&runner.is_running, __ATOMIC_RELAXED);
}

static void set_running(bool value)
{
	__atomic_store_n(&runner.is_running, value, __ATOMIC_RELAXED);
}

static bool run(bool serves_fabric)
{
	return bf_shim_run_device(bf_now(), serves_fabric ? bf_fabric_serve : NULL);
}

static bool take_turn(void)
{
	static struct pollfd waits[FABRIC_MAX_LINKS + 1];
	static struct timespec pause = { .tv_nsec = SHORTEST_PAUSE };
	bool progress;
	nfds_t count;

	bf_shim_lock();
	progress = is_running() && run(true);
	count = bf_fabric_waits(waits);
	bf_shim_unlock();
	pause.tv_nsec = progress ? SHORTEST_PAUSE : BF_MIN(pause.tv_nsec * 9 / 8, LONGEST_PAUSE);
	ppoll(waits, count, &pause, NULL);
	return is_running();
}

static int start(void)
{
	int error;

	if (runner.has_thread)
		return 0;
	error = bf_fabric_join();
	if (error)
		return error;
	bf_nic.clock = bf_now();
	set_running(true);
	error = bf_shim_start_thread(take_turn);
	runner.has_thread = !error;
	return error;
}

static void run_around_command(void)
{
	/* A child of a fork may go on with a context that its parent opened. */
	if (!start())
		run(bf_fabric_has_links());
}

static void after_fork(void)
{
	bf_shim_lock();
	set_running(false);
	runner.has_thread = false;
	bf_fabric_leave();
	bf_vnic_leave_to_parent();
	bf_shim_unlock();
}

void bf_runner_install(void)
{
	bf_shim.free_running = true;
	bf_shim.on_open = start;
	bf_shim.on_command = run_around_command;
	pthread_atfork(NULL, NULL, after_fork);
}

void bf_runner_stop(void)
{
	set_running(false);
	bf_shim.free_running = false;
	bf_shim.on_open = NULL;
	bf_shim.on_command = NULL;
}

/* A poll overwrites the bit with which an EFA CQ was armed, so look before it can. */
int pthread_spin_lock(pthread_spinlock_t *lock)
{
	if (is_running() && !bf_shim_locked_by_me())
		bf_vnic_notice();
	if (!runner.spin_lock)
		runner.spin_lock = dlsym(RTLD_NEXT, "pthread_spin_lock");
	return runner.spin_lock(lock);
}

int pthread_spin_unlock(pthread_spinlock_t *lock)
{
	bool should_yield;
	int result;

	if (!runner.spin_unlock)
		runner.spin_unlock = dlsym(RTLD_NEXT, "pthread_spin_unlock");
	result = runner.spin_unlock(lock);
	if (!is_running() || bf_shim_locked_by_me())
		return result;
	bf_shim_lock();
	runner.idle_polls = run(bf_fabric_has_links()) ? 0 : runner.idle_polls + 1;
	should_yield = runner.idle_polls % IDLE_POLLS_BEFORE_YIELD == IDLE_POLLS_BEFORE_YIELD - 1;
	bf_shim_unlock();
	/* Whoever this thread is polling for may need its processor. */
	if (should_yield)
		sched_yield();
	return result;
}
