/*
 * The planner turns a program into primitive calls. It resolves values, checks preconditions and
 * safety rules, expands compound statements, repairs triggers, waits, and checks `expect` lines.
 * It calls no library and touches no buffer: it knows objects by their ids and memory by its
 * addresses, and reaches both through bf_backend_call alone, or a router in its place.
 */
#ifndef BF_HARNESS_PLANNER_PLANNER_H
#define BF_HARNESS_PLANNER_PLANNER_H

#include "harness/backend/backend.h"
#include "harness/planner/execution.h"

#define BF_MICROSECOND 1000ULL
#define BF_MILLISECOND (1000 * BF_MICROSECOND)
#define BF_SECOND (1000 * BF_MILLISECOND)

/* What is known of the devices, and the budgets. Planners in several threads may share it. */
struct bf_link {
	struct bf_device device;
	bool shared;
	bool broken; /* it was closed and did not open again */
	bool srd_rnr_retry;
	uint64_t unanswered; /* `read` and `write`, if the preflight has ruled them out */
	double timeout_scale;
	uint64_t round_trip; /* nanoseconds, as measured */
	uint64_t retry_time; /* of one try at the default timeout */
	uint64_t event_time;
	uint64_t pin_budget, pinned;
	uint64_t object_budget, objects;
	uint64_t qp_budget, qps;
	uint64_t dm_share; /* bytes of device memory that a program may hold without --exclusive */
};

static inline bool bf_link_has(const struct bf_link *link, enum bf_feature feature)
{
	return link->device.features & BF_BIT(feature);
}

/* From another port, our own address may be a stranger's. A port that does not exist is safe. */
static inline bool bf_link_is_other_port(const struct bf_link *link, uint64_t port)
{
	const struct bf_record *limits = &link->device.limits;

	return port != bf_get(limits, BF_F_PORT) && port >= 1 && port <= bf_get(limits, BF_F_PORTS);
}

/* Whether the device runs only when one planner lets it. */
static inline bool bf_link_drives_device(const struct bf_link *link)
{
	return bf_link_has(link, BF_HAS_VIRTUAL) && !link->shared;
}

/* Whether `choose` has an effect. */
static inline bool bf_link_takes_choices(const struct bf_link *link)
{
	return (bf_link_has(link, BF_HAS_VIRTUAL) || bf_link_has(link, BF_HAS_MODEL)) &&
	       !link->shared;
}

struct bf_planner;

/* Makes the tables that all planners share, if this process has not made or inherited them. */
void bf_planner_prepare(void);

/* The link, the backend and the router, which may be NULL, must outlive it. */
struct bf_planner *bf_planner_new(struct bf_link *link, struct bf_backend *backend,
				  struct bf_router *router, struct bf_error *error);
void bf_planner_free(struct bf_planner *p);

/*
 * Runs a program and tears it down, and gives each record to a tracker that has been started. It
 * adds to the outcome all but the verdict and the observations, and leaves the CENSUS record to the
 * caller. Returns whether every object was destroyed.
 */
bool bf_planner_run(struct bf_planner *p, const struct bf_program *program,
		    const struct bf_execution *execution, struct bf_tracker *tracker,
		    struct bf_outcome *outcome, struct bf_record *census);

#endif
