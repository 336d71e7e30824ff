/* Around each program: the check of its needs, the search for leaks, and reopening the device. */
#include "harness/executor/runner.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "harness/trace/access.h"
#include "harness/trace/hosts.h"

#define CONFIRMING_RUNS 16 /* libmlx5 takes a new doorbell page for each of its first QPs */

/* libmlx5 takes doorbell pages as QPs first need them, and keeps them with the context. */
static const char first_qps[] = "badflow 1\n"
				"alloc_td\n"
				"queue = create_cq cqe=64\n"
				"repeat 17: create_qp cq=queue max_send_wr=1 max_recv_wr=1\n";

/* libbnxt_re takes its own with the first PD, which a process's first context has always had. */
static const char first_pd[] = "badflow 1\nalloc_pd\n";

const char *bf_unmet_need(const struct bf_device *device, const struct bf_program *program,
			  char *reason, size_t size)
{
	uint64_t missing = program->needs & ~device->features;
	uint64_t unwanted = program->shuns & bf_features_of_either(device);
	uint64_t first = missing ? missing & -missing : unwanted & -unwanted;
	const char *word = bf_word_text(bf_words_features, first);

	if (!first)
		return NULL;
	if (!missing)
		snprintf(reason, size, "does not apply to %s", word);
	else if (first == BF_BIT(BF_HAS_EXCLUSIVE))
		snprintf(reason, size, "needs --exclusive");
	else if ((device->features & BF_BIT(BF_HAS_EFA)) &&
		 (first & (BF_BIT(BF_HAS_WRITE) | BF_BIT(BF_HAS_UNSOLICITED))))
		snprintf(reason, size, "needs %s: a newer libefa than %.20s, or a newer EFA", word,
			 device->library);
	else
		snprintf(reason, size, "needs %s", word);
	return reason;
}

static bool has_grown(const struct bf_record *census)
{
	return GET(census, HEAP) || GET(census, MAPPINGS) || GET(census, DESCRIPTORS) ||
	       GET(census, OBJECTS) || GET(census, PINNED) || GET(census, FORK_RANGES);
}

/*
 * Libraries keep some things from their first uses. A leak is what each further run adds again.
 * Returns whether every object of the last run was destroyed. A further run may take another
 * course, and what it leaves if it is abandoned is no leak.
 */
static bool confirm_growth(struct bf_executor *executor, const struct bf_program *program,
			   const struct bf_execution *first, struct bf_record *census,
			   bool *abandoned)
{
	struct bf_execution execution = *first;
	bool clean = true;

	execution.sink = execution.plan = NULL;
	execution.ignore_expectations = true;
	for (unsigned i = 0; i < CONFIRMING_RUNS && has_grown(census) && !*abandoned; i++) {
		struct bf_outcome outcome = { 0 };

		bf_tracker_start(executor->spare_tracker, first->triggers,
				 first->breadcrumb || first->avoid_count,
				 &executor->spare_observations);
		clean = bf_planner_run(executor->planner, program, &execution,
				       executor->spare_tracker, &outcome, census);
		*abandoned = outcome.abandoned;
	}
	return clean;
}

/*
 * Objects that could not be destroyed go with their context, before they touch the next program. So
 * does what a defect or an error path may have done to the library's tables, where that costs
 * little.
 */
static void reopen(struct bf_executor *executor, struct bf_outcome *outcome)
{
	struct bf_error error;

	executor->link->objects = executor->link->qps = executor->link->pinned = 0;
	executor->link->broken = bf_backend_reopen(executor->backend, &error) ||
				 (executor->router && bf_router_reopen(executor->router, &error));
	outcome->fatal |= executor->link->broken;
	executor->is_cold = true;
}

static void run_and_judge(struct bf_executor *executor, const struct bf_program *program,
			  const struct bf_execution *execution, struct bf_outcome *outcome)
{
	struct bf_observations *observations = execution->observations ?: &executor->observations;
	struct bf_record census;
	bool clean, is_counted, is_last;

	if (executor->router) {
		bf_judge_place(bf_tracker_judge(executor->tracker),
			       bf_far_sides(execution->placement));
		bf_judge_place(bf_tracker_judge(executor->spare_tracker),
			       bf_far_sides(execution->placement));
	}
	bf_tracker_start(executor->tracker, execution->triggers,
			 execution->breadcrumb || execution->avoid_count, observations);
	clean = bf_planner_run(executor->planner, program, execution, executor->tracker, outcome,
			       &census);
	is_last = outcome->faulted || outcome->has_killed_peer;
	is_counted = clean && !executor->link->shared && !is_last;
	if (is_counted)
		clean = confirm_growth(executor, program, execution, &census, &outcome->abandoned);
	if (is_counted && !outcome->abandoned) {
		if (execution->sink)
			execution->sink->write(execution->sink->context, &census);
		bf_tracker_record(executor->tracker, &census);
	}
	bf_judge_verdict(bf_tracker_judge(executor->tracker), &outcome->verdict);
	outcome->observations = observations;
	outcome->left_objects = !clean && !executor->link->shared;
	if (is_last)
		executor->link->broken = true;
	else if (outcome->left_objects ||
		 (bf_link_takes_choices(executor->link) && !executor->is_warming &&
		  (outcome->injected || outcome->verdict.violation_count)))
		reopen(executor, outcome);
}

static bool may_run_again(const struct bf_execution *execution, const struct bf_outcome *outcome)
{
	return outcome->free_run <
		       BF_MIN(outcome->free_runs, execution->most_free_runs ?: UINT_MAX) &&
	       !outcome->observations->count && !outcome->skipped[0] && !outcome->fatal &&
	       !outcome->cut && !outcome->slow && !outcome->left_objects && !outcome->faulted &&
	       !outcome->has_killed_peer;
}

/* The outcome and the trace are those of the last run, which is the first to show anything. */
static void run_with_free_threads(struct bf_executor *executor, const struct bf_program *program,
				  const struct bf_execution *first, struct bf_outcome *outcome)
{
	struct bf_execution execution = *first;

	while (may_run_again(first, outcome)) {
		*outcome = (struct bf_outcome){ .free_run = ++execution.free_run };
		if (execution.sink && execution.restart_sink)
			execution.restart_sink(execution.sink->context);
		run_and_judge(executor, program, &execution, outcome);
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): warming up is a program too, and runs once */
void bf_execute(struct bf_executor *executor, const struct bf_program *program,
		const struct bf_execution *execution, struct bf_outcome *outcome)
{
	static const struct bf_observations nothing;
	const struct bf_link *link = executor->link;

	*outcome = (struct bf_outcome){ .observations = &nothing, .fatal = link->broken };
	if (link->broken)
		snprintf(outcome->skipped, sizeof(outcome->skipped),
			 "the device can no longer be opened");
	if (link->broken ||
	    bf_unmet_need(&link->device, program, outcome->skipped, sizeof(outcome->skipped)))
		return;
	if (executor->is_cold)
		runner_warm_up(executor);
	run_and_judge(executor, program, execution, outcome);
	if (outcome->free_runs)
		run_with_free_threads(executor, program, execution, outcome);
}

/* NOLINTNEXTLINE(misc-no-recursion): as above */
void runner_execute_text(struct bf_executor *executor, const char *text,
			 const struct bf_trace_sink *sink, struct bf_outcome *outcome)
{
	struct bf_execution execution = { .sink = sink };
	struct bf_program program = { 0 };
	struct bf_error error;

	if (bf_program_parse(&program, text, strlen(text), "preflight", &error))
		abort();
	bf_execute(executor, &program, &execution, outcome);
	bf_program_free(&program);
}

/* NOLINTNEXTLINE(misc-no-recursion): as above */
void runner_warm_up(struct bf_executor *executor)
{
	struct bf_outcome outcome;

	executor->is_cold = false;
	executor->is_warming = true;
	if (bf_link_drives_device(executor->link) && !bf_link_has(executor->link, BF_HAS_EFA))
		runner_execute_text(executor,
				    bf_link_has(executor->link, BF_HAS_MLX5) ? first_qps : first_pd,
				    NULL, &outcome);
	executor->is_warming = false;
}
