/* The child's side of a worker, and the memory that it shares with its parent. */
#ifndef BF_HARNESS_WORKER_CHILD_H
#define BF_HARNESS_WORKER_CHILD_H

#include "harness/worker/attempt.h"
#include "harness/worker/deaths.h"

#define BF_CHILD_MAX_AVOIDANCES 256
#define BF_CHILD_MAX_TEXT (16 << 20)

enum bf_child_task {
	BF_CHILD_EXECUTE,
	BF_CHILD_CHECK_HEALTH,
};

/* A byte on the socket hands it over: to the child with a task, and back when that is done. */
struct bf_mailbox {
	struct bf_breadcrumb breadcrumb;
	struct bf_observations observations;
	struct bf_incident death;
	struct bf_incident undefined;
	bool has_lost_peer; /* it has ended for that, and left the error */

	/* The answer. The first one is to opening the device. */
	bool failed;
	struct bf_error error;
	struct bf_device device;
	char summary[512];
	struct bf_outcome outcome;

	/* The task. */
	enum bf_child_task task;
	struct bf_job job;
	struct bf_avoidance avoid[BF_CHILD_MAX_AVOIDANCES];
	struct bf_triggers triggers; /* unless the child has inherited the job's */
	char text[BF_CHILD_MAX_TEXT];
};

struct bf_child_files {
	int socket;
	int output; /* takes the place of standard output and standard error */
	int trace;
};

/* Opens the device and serves tasks until the parent goes. */
void bf_child_main(const struct bf_target *target, struct bf_mailbox *mailbox,
		   const struct bf_child_files *files) __attribute__((noreturn));

#endif
