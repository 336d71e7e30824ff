/* What an executor is made of, and how it runs programs of its own. */
#ifndef BF_HARNESS_EXECUTOR_RUNNER_H
#define BF_HARNESS_EXECUTOR_RUNNER_H

#include "harness/executor/executor.h"
#include "harness/planner/planner.h"

struct bf_executor {
	struct bf_executor *original; /* itself, unless it shares another's link and profile */
	struct bf_link *link;
	const struct bf_profile *profile;
	struct bf_profile *own_profile; /* NULL if it was prepared */
	char summary[512];
	struct bf_backend *backend;
	struct bf_router *router;    /* NULL without a second host */
	struct bf_router_target far; /* its strings are the target's */
	struct bf_planner *planner;
	struct bf_tracker *tracker, *spare_tracker;
	struct bf_observations observations, spare_observations;
	bool is_warming, is_cold; /* the context is new, and has not been warmed up */
};

/* Runs a program of badflow's own, which needs no more than a sink. */
void runner_execute_text(struct bf_executor *executor, const char *text,
			 const struct bf_trace_sink *sink, struct bf_outcome *outcome);
void runner_warm_up(struct bf_executor *executor);

#endif
