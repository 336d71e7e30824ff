/* Opens a backend on the target, and puts a planner and the judge before it. */
#include "harness/executor/executor.h"

#include <stdlib.h>

#include "harness/executor/preflight.h"
#include "harness/trigger/circumstances.h"
#include "src/vnic/control.h"

#define DEFAULT_OBJECT_BUDGET 1024
#define LEAST_QP_BUDGET 32
#define VIRTUAL_PIN_BUDGET BF_BIT(42)

struct bf_prepared {
	struct bf_profile *profile;
	uint32_t max_rq_wr;
};

bool bf_target_is_stepped(const struct bf_target *target)
{
	return bf_vnic_is_device(target->device) && !target->like_hardware;
}

struct bf_host_target bf_target_hosts(const struct bf_target *target)
{
	return (struct bf_host_target){ target->device, target->peer_device, target->port,
					target->peer_host, target->timeout_scale };
}

/* An EFA has only 256. The run takes half, and shares that among its workers. */
static uint64_t qp_budget(uint64_t max_qps, uint64_t object_budget)
{
	uint64_t share = max_qps / 2 * object_budget / BF_DEFAULT_OBJECT_BUDGET;

	return BF_MIN(BF_MAX(share, LEAST_QP_BUDGET), max_qps / 2);
}

static struct bf_link *new_link(const struct bf_backend_info *info, const struct bf_target *target)
{
	bool is_virtual = info->device.features & BF_BIT(BF_HAS_VIRTUAL);
	uint64_t pin_budget = is_virtual ? VIRTUAL_PIN_BUDGET : BF_DEFAULT_PIN_BUDGET;
	unsigned object_budget = is_virtual ? BF_MAX_OBJECTS : DEFAULT_OBJECT_BUDGET;
	struct bf_link *link = bf_alloc(1, sizeof(*link));

	link->device = info->device;
	link->srd_rnr_retry = info->srd_rnr_retry;
	link->timeout_scale = target->timeout_scale > 0 ? target->timeout_scale : 1;
	link->pin_budget = target->pin_budget ?: pin_budget;
	link->object_budget = target->object_budget ?: object_budget;
	link->qp_budget =
		is_virtual ? BF_MAX_OBJECTS : qp_budget(info->max_qps, link->object_budget);
	link->dm_share = bf_get(&info->device.limits, BF_F_MAX_DM) / 2 *
			 BF_MIN(link->object_budget, DEFAULT_OBJECT_BUDGET) / DEFAULT_OBJECT_BUDGET;
	return link;
}

static bool add_planner_and_judge(struct bf_executor *executor, struct bf_error *error)
{
	const struct bf_profile *profile = executor->original->profile;

	executor->tracker = bf_tracker_new(&executor->link->device, profile);
	executor->spare_tracker = bf_tracker_new(&executor->link->device, profile);
	executor->planner =
		bf_planner_new(executor->link, executor->backend, executor->router, error);
	return executor->planner;
}

/* The preflight has measured it as it would a card. */
static void admit_to_being_virtual(struct bf_executor *executor, unsigned seed)
{
	char *summary;

	if (seed)
		summary = bf_format("a virtual NIC like hardware, seed %u; %s", seed,
				    executor->summary);
	else if (bf_vnic_is_function(executor->link->device.name))
		summary = bf_format(BF_FIRMWARE_IS_MODEL "; %s", executor->summary);
	else
		return;
	snprintf(executor->summary, sizeof(executor->summary), "%s", summary);
	free(summary);
}

struct bf_prepared *bf_executor_prepare(const struct bf_target *target,
					const struct bf_device *device)
{
	struct bf_error ignored;
	struct bf_profile *profile = bf_profile_load(device, target->profile, &ignored);
	struct bf_prepared *prepared;

	if (!profile)
		return NULL;
	bf_backend_prepare();
	bf_planner_prepare();
	prepared = bf_alloc(1, sizeof(*prepared));
	*prepared = (struct bf_prepared){ profile, bf_get(&device->limits, BF_F_MAX_RQ_WR) };
	return prepared;
}

void bf_prepared_free(struct bf_prepared *prepared)
{
	if (prepared)
		bf_profile_free(prepared->profile);
	free(prepared);
}

/* Its own executor has buffers of its own, since it may lack pages of the parent's. */
static bool work_in_child(void *context)
{
	static const char traffic[] = "badflow 1\n"
				      "a, b = pair\n"
				      "repeat 8\n"
				      "  repeat 8: post_recv b len=1024\n"
				      "  repeat 8: post a len=1000\n"
				      "  settle query=no\n"
				      "end\n";
	static struct bf_executor *own;
	struct bf_outcome outcome;
	struct bf_error error;

	own = own ?: bf_executor_share(context, &error);
	if (!own)
		return false;
	runner_execute_text(own, traffic, NULL, &outcome);
	return !outcome.verdict.violation_count;
}

/* The link then has what both hosts have, and the lower of their budgets. */
static int reach_second_host(struct bf_executor *executor, const struct bf_target *target,
			     const struct bf_backend_target *near, struct bf_error *error)
{
	struct bf_target agreed = *target;

	executor->far = (struct bf_router_target){
		target->peer_host,
		*near,
		{ executor->link->pin_budget, executor->link->object_budget },
		target->timeout_scale,
	};
	executor->far.far.device = target->peer_device ?: target->device;
	executor->router = bf_router_open(&executor->far, executor->backend, error);
	if (!executor->router)
		return -1;
	agreed.pin_budget = bf_router_budgets(executor->router).pinned;
	agreed.object_budget = bf_router_budgets(executor->router).objects;
	free(executor->link);
	executor->link = new_link(bf_backend_info(executor->backend), &agreed);
	if (bf_peer_is_lossy(&target->peer_host))
		bf_set(&executor->link->device.limits, BF_F_LOSSY, true);
	snprintf(executor->link->device.far.host, sizeof(executor->link->device.far.host), "%s",
		 target->peer_host.name);
	return 0;
}

struct bf_executor *bf_executor_open(const struct bf_target *target, struct bf_error *error)
{
	struct bf_backend_target devices = {
		.device = target->device,
		.peer_device = target->peer_host.name ? NULL : target->peer_device,
		.has_second_host = target->peer_host.name,
		.port = target->port,
		.gid_index = target->gid_index,
		.pkey_index = target->pkey_index,
		.exclusive = target->exclusive || bf_host_is_guest(),
		.inits_fork = target->inits_fork,
		.like_hardware = target->like_hardware,
		.max_rq_wr = target->prepared ? target->prepared->max_rq_wr : 0,
	};
	struct bf_executor *executor;
	struct bf_backend *backend;

	/* mlx5_ib gives a context its privileges as it is opened. */
	if (bf_host_drop_capabilities(error) || bf_circumstances_load(error))
		return NULL;
	backend = bf_backend_open(&devices, error);
	if (!backend)
		return NULL;
	executor = bf_alloc(1, sizeof(*executor));
	executor->original = executor;
	executor->backend = backend;
	bf_backend_set_child_work(backend, work_in_child, executor);
	executor->link = new_link(bf_backend_info(backend), target);
	if (target->peer_host.name && reach_second_host(executor, target, &devices, error)) {
		bf_executor_close(executor);
		return NULL;
	}
	if (!target->prepared)
		executor->own_profile =
			bf_profile_load(&executor->link->device, target->profile, error);
	executor->profile = target->prepared ? target->prepared->profile : executor->own_profile;
	if (executor->profile && add_planner_and_judge(executor, error) &&
	    !preflight_run(executor, error)) {
		admit_to_being_virtual(executor, target->like_hardware);
		return executor;
	}
	bf_executor_close(executor);
	return NULL;
}

struct bf_executor *bf_executor_share(struct bf_executor *original, struct bf_error *error)
{
	struct bf_backend *backend = bf_backend_share(original->backend, error);
	struct bf_executor *executor;

	original->link->shared = true;
	if (!backend)
		return NULL;
	executor = bf_alloc(1, sizeof(*executor));
	executor->original = original->original;
	executor->backend = backend;
	executor->link = original->link;
	if (original->router)
		executor->router = bf_router_open(&original->original->far, backend, error);
	if (!executor->router == !original->router && add_planner_and_judge(executor, error))
		return executor;
	bf_executor_close(executor);
	return NULL;
}

void bf_executor_close(struct bf_executor *executor)
{
	if (!executor)
		return;
	bf_planner_free(executor->planner);
	bf_tracker_free(executor->tracker);
	bf_tracker_free(executor->spare_tracker);
	bf_router_close(executor->router);
	bf_backend_close(executor->backend);
	if (executor->original == executor)
		free(executor->link);
	bf_profile_free(executor->own_profile);
	free(executor);
}

const struct bf_device *bf_executor_device(const struct bf_executor *executor)
{
	return &executor->link->device;
}

const char *bf_executor_summary(const struct bf_executor *executor)
{
	return executor->original->summary;
}

void bf_executor_add_far_census(struct bf_executor *executor, struct bf_peer_census *census)
{
	if (executor->router)
		bf_router_add_census(executor->router, census);
}
