#include "harness/worker/watchdog.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "src/util/files.h"

#define MAX_STAT_BYTES 4096
#define EARLY_MILLISECONDS 10

static double cpu_seconds(pid_t process)
{
	struct timespec time = { 0 };
	clockid_t clock;

	if (!clock_getcpuclockid(process, &clock))
		clock_gettime(clock, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

/* Not while it waits for a CPU, or is stopped by a signal or a debugger. */
static bool is_asleep(pid_t process)
{
	struct bf_error ignored;
	char *stat =
		bf_file_read(BF_PATH("/proc/%d/stat", process), MAX_STAT_BYTES, NULL, &ignored);
	const char *name_end = stat ? strrchr(stat, ')') : NULL;
	bool asleep = !name_end || !strchr("RTt", name_end[strlen(") ")]);

	free(stat);
	return asleep;
}

/* The first tick only starts the count. Where the limit is shorter than a tick, it comes early. */
int bf_watchdog_milliseconds(const struct bf_watchdog *watchdog)
{
	if (!watchdog->last_tick && watchdog->spin_limit * 1e3 < BF_WATCHDOG_TICK_MILLISECONDS)
		return EARLY_MILLISECONDS;
	return BF_WATCHDOG_TICK_MILLISECONDS;
}

bool bf_watchdog_expired(struct bf_watchdog *watchdog, pid_t process, uint64_t progress)
{
	bool is_first = !watchdog->last_tick;
	uint64_t now = bf_now();

	if (now - watchdog->last_tick < BF_WATCHDOG_TICK_MILLISECONDS * 1000000ULL)
		return false;
	watchdog->last_tick = now;
	if (is_first || progress != watchdog->progress) {
		watchdog->progress = progress;
		watchdog->cpu_at_progress = cpu_seconds(process);
		watchdog->slept = 0;
		return false;
	}
	if (is_asleep(process))
		watchdog->slept += BF_WATCHDOG_TICK_MILLISECONDS / 1e3;
	return watchdog->slept >= watchdog->sleep_limit ||
	       cpu_seconds(process) - watchdog->cpu_at_progress >= watchdog->spin_limit;
}
