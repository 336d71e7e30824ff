/* Runs one program from its first statement to its census, through a planner and the judge. */
#ifndef BF_HARNESS_EXECUTOR_RUNNER_H
#define BF_HARNESS_EXECUTOR_RUNNER_H

#include "harness/planner/planner.h"

struct runner {
	struct bf_link *link;
	struct bf_backend *backend;
	struct bf_planner *planner;
	struct bf_tracker *tracker, *spare_tracker;
	struct bf_observations observations, spare_observations;
	bool is_cold; /* the context is new, and has not been warmed up */
};

/* The runner takes over the backend, and runner_close is due also after a failure. */
int runner_open(struct runner *runner, struct bf_link *link, struct bf_backend *backend,
		const struct bf_profile *profile, struct bf_error *error);
void runner_close(struct runner *runner);
void runner_execute(struct runner *runner, const struct bf_program *program,
		    const struct bf_execution *execution, struct bf_outcome *outcome);
/* Runs a program of badflow's own, which needs no more than a sink. */
void runner_execute_text(struct runner *runner, const char *text, const struct bf_trace_sink *sink,
			 struct bf_outcome *outcome);
void runner_warm_up(struct runner *runner);

#endif
