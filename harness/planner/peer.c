#include "harness/planner/peer.h"

#include <signal.h>

#include "harness/planner/interpret.h"
#include "harness/planner/preconditions.h"
#include "harness/planner/wait.h"

static const char *obstacle(const struct bf_planner *p)
{
	if (!p->calls.router)
		return "needs --peer-host";
	if (p->link->shared || p->threads.current || p->run.children)
		return "other threads or children use the peer";
	if (p->run.has_killed_peer)
		return "the peer has been killed already";
	if (!TAILQ_EMPTY(LIVING(p, BF_KIND_CONTEXT)))
		return "a program's own context may have objects of the peer's side";
	return NULL;
}

/*
 * To the judge, a killed peer is one whose objects are destroyed, as the kernel does that. Where an
 * experiment has the peer's side on this host, or ours on the other, that is all that happens.
 */
int plan_signal_peer(struct bf_planner *p, struct bf_record *call)
{
	static const char slow[] = "a new peer takes a login";
	bool kills = GET(call, PEER_SIGNAL) == SIGKILL;
	bool is_across = p->run.execution->placement == BF_PLACE_ACROSS;

	if (obstacle(p))
		return plan_skip_case(p, obstacle(p));
	if (kills && plan_check_exclusive(p, "killing a peer under traffic needs --exclusive"))
		return SKIPPED;
	if (kills && p->run.execution->no_slow_waits) {
		p->run.outcome->slow = true;
		plan_stop(p, slow);
		return plan_skip(p, slow);
	}
	plan_end_sessions(p);
	SET(call, SIDE, BF_SIDE_PEER);
	if (is_across && plan_call(p, call) == SKIPPED)
		return SKIPPED;
	if (!kills)
		return 0;
	p->run.outcome->has_killed_peer = p->run.is_killing_peer = is_across;
	plan_destroy_side(p, BF_SIDE_PEER);
	p->run.is_killing_peer = false;
	p->run.has_killed_peer = true;
	return 0;
}
