/* Other programs and child processes, none of which is waited for without end. */
#ifndef BF_UTIL_PROCESS_H
#define BF_UTIL_PROCESS_H

#include <sys/types.h>

#include "src/util/util.h"

struct bf_process {
	const char *const *arguments;	/* the first is looked for in PATH */
	const char *const *environment; /* NULL for ours */
	const char *input;		/* NULL for none */
	double seconds;			/* after which it is killed; 0 for never */
};

#define BF_PROCESS_MISSING (-2)

/*
 * Returns its exit status; BF_PROCESS_MISSING if it cannot be started; or -1 if it was killed,
 * which bf_stop_requested also brings about. Unless `output` is NULL, it gets what the program
 * printed.
 */
int bf_process_run(const struct bf_process *process, char **output, struct bf_error *error);

/* Waits for a child to end, and returns false if it has not in time. `status` may be NULL. */
bool bf_process_reap(pid_t child, double seconds, int *status);

/*
 * Whether a wait status says that a person, the OOM killer or a limit of the host ended one of our
 * processes, and not anything that it ran.
 */
bool bf_process_was_killed(int status);
#define BF_KILLED_NOTE "a process was killed from outside or ran out of memory; starting another"
#define BF_KILLED_ERROR "its processes keep being killed from outside, or run out of memory"

/* "SIGSEGV", the same with every C library. */
const char *bf_signal_name(int signal_number, char *buffer, size_t size);

/* Up to `limit` bytes from the start of a memory file, for the caller to free. It is emptied. */
char *bf_memory_file_take(int descriptor, size_t limit);

#endif
