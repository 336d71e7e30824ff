/* Runs the threads of a `parallel`, and keeps out of them what may not be shared. */
#ifndef BF_HARNESS_PLANNER_THREADS_H
#define BF_HARNESS_PLANNER_THREADS_H

#include "harness/planner/objects.h"

struct threads {
	struct thread *each; /* by number; kept from program to program */
	unsigned current;    /* from 1, or 0 outside a `parallel` */
	unsigned count;
	bool beside_stop; /* of a free thread, as the last SWITCH has it */
};

/* threads.c. Runs the `parallel` at `index`, and returns the index after its `end`. */
size_t plan_parallel(struct bf_planner *p, size_t index);
void plan_free_threads(struct bf_planner *p);
/* Before a thread posts its batch. */
void plan_await_other_posts(struct bf_planner *p);

/* sharing.c. Claims the objects of a statement for the current thread, or says why it cannot. */
const char *plan_sharing_obstacle(struct bf_planner *p, const struct bf_record *call);

#endif
