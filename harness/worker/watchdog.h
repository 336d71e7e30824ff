/*
 * Tells a hung process from one that is only slow. It counts the CPU time that the process has had
 * and the ticks in which it slept, never the time on the clock, so a loaded or suspended host does
 * not look like a hang.
 */
#ifndef BF_HARNESS_WORKER_WATCHDOG_H
#define BF_HARNESS_WORKER_WATCHDOG_H

#include <sys/types.h>

#include "src/util/util.h"

#define BF_WATCHDOG_TICK_MILLISECONDS 100

/* Set the limits, and leave the rest zero. */
struct bf_watchdog {
	double spin_limit, sleep_limit; /* seconds without progress */
	uint64_t progress;
	uint64_t last_tick;
	double cpu_at_progress;
	double slept;
};

/* How long to wait before the next call of bf_watchdog_expired. */
int bf_watchdog_milliseconds(const struct bf_watchdog *watchdog);

/* Call it at least once a tick while waiting. `progress` is any number that the process changes. */
bool bf_watchdog_expired(struct bf_watchdog *watchdog, pid_t process, uint64_t progress);

#endif
