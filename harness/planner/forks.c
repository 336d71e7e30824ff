#include "harness/planner/forks.h"

#include <unistd.h>

#include "harness/planner/context.h"
#include "harness/trace/answers.h"

static enum ibv_fork_status fork_status(struct bf_planner *p)
{
	const struct bf_answered *status;
	struct bf_record query;

	plan_new_call(p, &query, BF_OP_QUERY_FORK);
	status = plan_call(p, &query) ? NULL : bf_answered_find(&p->calls.reply, BF_M_fork_status);
	return status ? status->value : IBV_FORK_DISABLED;
}

const char *plan_early_init_obstacle(struct bf_planner *p)
{
	if (p->run.statement != p->run.program->statements)
		return "only the first statement comes early enough";
	if (fork_status(p) == IBV_FORK_DISABLED)
		return "this process has registered memory already; RDMAV_FORK_SAFE=1 comes in "
		       "time";
	return NULL;
}

static bool lends_memory(struct bf_planner *p)
{
	const struct object *pd;

	TAILQ_FOREACH(pd, LIVING(p, BF_KIND_PD), living)
		if (pd->domain.has_allocator)
			return true;
	return bf_program_has(p->run.program, BF_OP_SET_CONTEXT_ATTR);
}

static const char *obstacle(struct bf_planner *p, enum bf_child_role role,
			    enum ibv_fork_status status)
{
	if (p->run.children == BF_MAX_CHILDREN)
		return "the program has too many children";
	if (status != IBV_FORK_DISABLED && lends_memory(p))
		return "the child might lack the pages around what an allocator has given";
	if (status == IBV_FORK_DISABLED && role != BF_CHILD_EXITS && !FEATURE(p, VIRTUAL))
		return "on this kernel a child may outlive the call only after ibv_fork_init";
	if (role == BF_CHILD_WORKS && p->calls.router)
		return "the child would need a peer of its own on the second host";
	if (role == BF_CHILD_WORKS &&
	    (bf_program_has(p->run.program, BF_OP_CHOOSE) ||
	     bf_program_has(p->run.program, BF_OP_OPEN_DEVICE) || p->run.outcome->faulted))
		return "the child would inherit the program's choices, variables or faults";
	return NULL;
}

int plan_fork(struct bf_planner *p, struct bf_record *call)
{
	uint64_t page = getpagesize();
	enum ibv_fork_status status;
	int result;

	if (p->link->shared)
		return plan_skip(p, "a child would inherit the locks that other threads hold");
	status = fork_status(p);
	if (plan_skip(p, obstacle(p, GET(call, CHILD), status)))
		return SKIPPED;
	SET(call, ADDRESS, p->memory.base);
	SET(call, LEN, (p->memory.used + page - 1) / page * page);
	if (p->calls.router)
		SET(call, MASK, bf_far_sides(p->run.execution->placement));
	/* rdma-core 44 says that it is unneeded also where it has been switched on. */
	if (status != IBV_FORK_UNNEEDED)
		SET(call, PROTECTED, status == IBV_FORK_ENABLED);
	result = plan_call(p, call);
	p->run.children += !result && GET(call, CHILD) != BF_CHILD_EXITS;
	return result;
}

int plan_kill_children(struct bf_planner *p, struct bf_record *call)
{
	int result = plan_call(p, call);

	if (!result)
		p->run.children = 0;
	return result;
}
