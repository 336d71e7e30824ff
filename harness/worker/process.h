/* A worker's process, as its parent sees it: started, given tasks, watched and killed. */
#ifndef BF_HARNESS_WORKER_PROCESS_H
#define BF_HARNESS_WORKER_PROCESS_H

#include "harness/worker/child.h"
#include "harness/worker/watchdog.h"

enum bf_child_state {
	BF_CHILD_IDLE,
	BF_CHILD_BUSY,
	BF_CHILD_ANSWERED,
	BF_CHILD_DIED,
	BF_CHILD_HUNG,
};

struct bf_child {
	pid_t id;
	struct bf_mailbox *mailbox; /* NULL while there is no process */
	struct bf_child_files files;
	enum bf_child_state state;
	struct bf_watchdog watchdog;
	int exit_status;
	bool reaped;
};

#define BF_NO_CHILD ((struct bf_child){ .files = { -1, -1, -1 } })

/* Returns its id, or -1 with errno set. Stop it in either case. */
int bf_child_start(struct bf_child *child, const struct bf_target *target);
void bf_child_stop(struct bf_child *child);

/* If the child has gone, the wait for its answer finds that out. */
void bf_child_hand_over(struct bf_child *child, enum bf_child_task task);
/* Updates the state of one that is busy. */
void bf_child_wait_a_tick(struct bf_child *child);

/* The signal or the kind of report by which it ended. */
const char *bf_child_cause_of_death(const struct bf_child *child, char *buffer, size_t size);
/* From outside, and not by anything that it ran. */
bool bf_child_was_killed(const struct bf_child *child);

#endif
