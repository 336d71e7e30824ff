#include "harness/planner/faults.h"

#include "harness/planner/context.h"

static bool concerns_port(enum bf_card_fault fault)
{
	return fault == BF_CARD_PORT_DOWN || fault == BF_CARD_PORT_UP;
}

static const char *obstacle(struct bf_planner *p, enum bf_card_fault fault)
{
	if (p->link->shared || p->run.children)
		return "other threads or children use the device";
	if (p->run.has_lost_driver)
		return "the program's context has lost its driver already";
	if (!FEATURE(p, MLX5) && (concerns_port(fault) || fault == BF_CARD_DIES))
		return "an EFA cannot tell its driver of that";
	if (concerns_port(fault) && p->run.port_is_down == (fault == BF_CARD_PORT_DOWN))
		return "the port is so already";
	return NULL;
}

int plan_fault(struct bf_planner *p, struct bf_record *call)
{
	enum bf_card_fault fault = GET(call, CARD_FAULT);
	bool ends_driver = fault == BF_CARD_DIES || fault == BF_CARD_UNBOUND;

	if (plan_skip(p, obstacle(p, fault)))
		return SKIPPED;
	if (p->run.execution->no_slow_waits) {
		p->run.outcome->slow = true;
		plan_stop(p, "a fault takes seconds");
		return plan_skip(p, "a fault takes seconds");
	}
	if (concerns_port(fault))
		SET(call, EVENT,
		    fault == BF_CARD_PORT_UP ? IBV_EVENT_PORT_ACTIVE : IBV_EVENT_PORT_ERR);
	else if (ends_driver && FEATURE(p, MLX5))
		SET(call, EVENT, IBV_EVENT_DEVICE_FATAL);
	if (!plan_enter(p, call))
		return SKIPPED;
	p->run.outcome->faulted = true;
	p->run.outcome->spoils_command |= !ends_driver && !concerns_port(fault);
	p->run.has_lost_driver = ends_driver;
	if (concerns_port(fault))
		p->run.port_is_down = fault == BF_CARD_PORT_DOWN;
	plan_submit(p, call, NULL);
	plan_record(p, &p->calls.reply);
	return 0;
}
