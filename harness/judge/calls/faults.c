/*
 * What follows a fault of the card. An application must be told of it, and a dead card must come
 * back. What becomes of work and objects that the fault meets is not laid down anywhere.
 */
#include "harness/judge/calls/rules.h"

static void require_event(struct calls *calls, enum ibv_event_type event)
{
	const char *name = bfj_word(bf_words_event, event);

	if (!(calls->base->fault_events & bfj_bit(event)))
		bfj_report(
			calls->checks,
			SYMPTOM(CHECK_FAULT_EVENT,
				.fault = bfj_word(bf_words_card_fault, ARGUMENT(calls, CARD_FAULT)),
				.expected = name, .observed = "none", .field = BF_F_EVENT,
				.subject = event, .wanted = true),
			"the context should have got %s", name);
}

static void change_port(struct calls *calls, bool is_down)
{
	require_event(calls, is_down ? IBV_EVENT_PORT_ERR : IBV_EVENT_PORT_ACTIVE);
	if (calls->objects->unconfirmed)
		bfj_give_up(calls->base, "the port has changed under a request");
	calls->base->port_is_down = is_down;
}

/* efa.ko cannot take a context from its process. Its unbind waits, and the context works on. */
static void lose_driver(struct calls *calls, const struct bf_record *result)
{
	calls->base->has_lost_driver = true;
	if (!DEVICE_HAS(calls, MLX5))
		return;
	require_event(calls, IBV_EVENT_DEVICE_FATAL);
	if (!value_or(result, BF_F_RECOVERED, true))
		bfj_report(calls->checks,
			   SYMPTOM(CHECK_FAULT_RECOVERY, .expected = "recovered",
				   .observed = "dead", .field = BF_F_RECOVERED, .wanted = true),
			   "the driver has not brought the device back within a minute");
	bfj_give_up(calls->base, "the context has lost its device");
}

void bfj_fault(struct calls *calls, struct call *call)
{
	enum bf_card_fault fault = ARGUMENT(calls, CARD_FAULT);

	if (fault == BF_CARD_PORT_DOWN || fault == BF_CARD_PORT_UP)
		change_port(calls, fault == BF_CARD_PORT_DOWN);
	else if (fault == BF_CARD_DIES || fault == BF_CARD_UNBOUND)
		lose_driver(calls, call->result);
	else
		calls->base->command_is_doomed = true;
	calls->base->has_faults = true;
	calls->base->fault_events = 0;
}
