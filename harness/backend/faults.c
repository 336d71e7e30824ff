/* `fault`: does it to the card, and waits until the driver has met it. */
#include <unistd.h>

#include "harness/backend/handlers.h"
#include "src/vnic/control.h"

#define LONGEST_WAIT 60000000000ULL /* nanoseconds */
#define PAUSE_MICROSECONDS 10000

static bool inject(int function, enum bf_card_fault fault, unsigned nth)
{
	static const enum bf_pci_request requests[] = {
		[BF_CARD_FAILS_COMMAND] = BF_PCI_FAIL_COMMAND,
		[BF_CARD_LOSES_COMMAND] = BF_PCI_LOSE_COMMAND,
		[BF_CARD_PORT_DOWN] = BF_PCI_PORT_DOWN,
		[BF_CARD_PORT_UP] = BF_PCI_PORT_UP,
		[BF_CARD_DIES] = BF_PCI_DIE,
	};

	return fault == BF_CARD_UNBOUND ? bf_vnic_function_unbind(function)
					: bf_vnic_function_ask(function, requests[fault], nth);
}

static bool has_driver_acted(int function, enum bf_card_fault fault, uint64_t instance)
{
	uint64_t now = bf_vnic_function_instance(function);

	if (fault == BF_CARD_DIES)
		return now && now != instance;
	return fault != BF_CARD_UNBOUND || !now;
}

static void fault(struct bf_backend *b, const struct bf_record *call,
		  BF_UNUSED struct object *object)
{
	uint64_t awaited = HAS(call, EVENT) ? BF_BIT(GET(call, EVENT)) : 0;
	uint64_t deadline = bf_now() + LONGEST_WAIT;
	enum bf_card_fault kind = GET(call, CARD_FAULT);
	int function = b->devices->function;
	uint64_t instance = bf_vnic_function_instance(function);
	struct bf_record progress;
	bool has_acted;

	if (!bf_vnic_function_take(function))
		b->reply->text = "another process has the device open";
	else if (!inject(function, kind, GET(call, NTH_COMMAND)))
		b->reply->text = "the card cannot be given the fault";
	backend_returned(b, 0);
	if (b->reply->text)
		return;
	b->injecting = true;
	bf_record_init(&progress, BF_RECORD_PROGRESS, 0);
	do {
		usleep(PAUSE_MICROSECONDS);
		backend_emit(b, &progress);
		has_acted = has_driver_acted(function, kind, instance);
		awaited &= ~backend_take_events(b);
	} while ((awaited || !has_acted) && bf_now() < deadline);
	if (kind == BF_CARD_DIES)
		SET(b->reply, RECOVERED, has_acted);
}

backend_calls backend_fault_calls = { [BF_OP_FAULT] = fault };
