/* Opens a backend on the target, and puts a planner and the judge before it. */
#include "harness/executor/executor.h"

#include <stdlib.h>

#include "harness/executor/preflight.h"
#include "harness/host/host.h"
#include "harness/trigger/circumstances.h"

#define DEFAULT_PIN_BUDGET (256ULL << 20)
#define DEFAULT_OBJECT_BUDGET 1024
#define VIRTUAL_PIN_BUDGET BF_BIT(42)
#define DEFAULT_ACK_TIMEOUT 14 /* 67 ms: a loaded host still answers within seven of these */

struct bf_executor {
	struct runner runner;
	const struct bf_executor
		*original; /* which owns the following; itself unless it is shared */
	struct bf_link link;
	struct bf_profile *profile;
	char summary[256];
};

static void describe_link(struct bf_link *link, const struct bf_backend *backend,
			  const struct bf_target *target)
{
	const struct bf_backend_info *info = bf_backend_info(backend);
	bool is_virtual = info->device.features & BF_BIT(BF_HAS_VIRTUAL);

	*link = (struct bf_link){
		.device = info->device,
		.srd_rnr_retry = info->srd_rnr_retry,
		.ack_timeout = DEFAULT_ACK_TIMEOUT,
		.timeout_scale = target->timeout_scale > 0 ? target->timeout_scale : 1,
		.pin_budget = target->pin_budget
				      ?: is_virtual ? VIRTUAL_PIN_BUDGET
						    : DEFAULT_PIN_BUDGET,
		.object_budget = target->object_budget
					 ?: is_virtual ? BF_MAX_OBJECTS
						       : DEFAULT_OBJECT_BUDGET,
	};
}

struct bf_executor *bf_executor_open(const struct bf_target *target, struct bf_error *error)
{
	struct bf_backend_target devices = {
		.device = target->device,
		.peer_device = target->peer_device,
		.port = target->port,
		.gid_index = target->gid_index,
		.exclusive = target->exclusive || bf_host_is_guest(),
	};
	struct bf_backend *backend =
		bf_circumstances_load(error) ? NULL : bf_backend_open(&devices, error);
	struct bf_executor *executor;

	if (!backend)
		return NULL;
	executor = bf_alloc(1, sizeof(*executor));
	executor->original = executor;
	executor->runner.backend = backend;
	describe_link(&executor->link, backend, target);
	executor->profile = bf_profile_load(&executor->link.device, target->profile, error);
	if (!executor->profile ||
	    runner_open(&executor->runner, &executor->link, backend, executor->profile, error) ||
	    preflight_run(&executor->runner, error)) {
		bf_executor_close(executor);
		return NULL;
	}
	preflight_summarise(&executor->runner, executor->summary, sizeof(executor->summary));
	return executor;
}

struct bf_executor *bf_executor_share(struct bf_executor *original, struct bf_error *error)
{
	struct bf_backend *backend = bf_backend_share(original->runner.backend, error);
	struct bf_executor *executor;

	original->runner.link->shared = true;
	if (!backend)
		return NULL;
	executor = bf_alloc(1, sizeof(*executor));
	executor->original = original->original;
	if (!runner_open(&executor->runner, original->runner.link, backend,
			 executor->original->profile, error))
		return executor;
	bf_executor_close(executor);
	return NULL;
}

void bf_executor_close(struct bf_executor *executor)
{
	if (!executor)
		return;
	runner_close(&executor->runner);
	if (executor->profile)
		bf_profile_free(executor->profile);
	free(executor);
}

const struct bf_device *bf_executor_device(const struct bf_executor *executor)
{
	return &executor->original->link.device;
}

const char *bf_executor_summary(const struct bf_executor *executor)
{
	return executor->original->summary;
}

int bf_executor_check_health(struct bf_executor *executor, struct bf_error *error)
{
	return preflight_check_health(&executor->runner, error);
}

void bf_execute(struct bf_executor *executor, const struct bf_program *program,
		const struct bf_execution *execution, struct bf_outcome *outcome)
{
	runner_execute(&executor->runner, program, execution, outcome);
}
