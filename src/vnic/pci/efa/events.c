#include "src/vnic/pci/efa/events.h"

#include "src/vnic/pci/front_end.h"

#define KEEP_ALIVE_INTERVAL 1000000000ULL

struct completion_event {
	uint32_t phase;
	uint32_t reserved;
	uint32_t cq;
	uint32_t more_reserved;
};

struct async_event {
	uint16_t group;
	uint16_t syndrome;
	uint32_t phase;
	uint64_t time;
	uint8_t data[48];
};

static struct {
	struct eq {
		struct efa_ring ring;
		uint32_t announced; /* events, when it last interrupted */
		bool is_armed;
	} eqs[EFA_EQS];
	uint32_t groups;
} events;

void bf_efa_reset_events(void)
{
	memset(&events, 0, sizeof(events));
}

bool bf_efa_has_eq(uint16_t number)
{
	return number < EFA_EQS && events.eqs[number].ring.entries;
}

enum efa_result bf_efa_admin_create_eq(struct nic_device *device BF_UNUSED,
				       const struct efa_command *command, struct efa_answer *answer)
{
	const struct efa_eq_request *request = &command->eq;
	uint16_t number = 0;

	if (!request->entries || request->entries > EFA_MAX_EQ_ENTRIES ||
	    !bf_nic_ring_is_legal(request->ring, request->entries,
				  sizeof(struct completion_event)) ||
	    request->entry_words != sizeof(struct completion_event) / sizeof(uint32_t) ||
	    request->vector > EFA_EQS || request->events != EFA_COMPLETION_EVENTS)
		return EFA_BAD_PARAMETER;
	while (bf_efa_has_eq(number))
		number++;
	if (number == EFA_EQS)
		return EFA_NO_RESOURCES;
	events.eqs[number] = (struct eq){ .ring = { request->ring, request->entries,
						    .vector = request->vector } };
	answer->number = number;
	return EFA_DONE;
}

enum efa_result bf_efa_admin_destroy_eq(struct nic_device *device BF_UNUSED,
					const struct efa_command *command,
					struct efa_answer *answer BF_UNUSED)
{
	if (!bf_efa_has_eq(command->number))
		return EFA_BAD_PARAMETER;
	events.eqs[command->number].ring.entries = 0;
	return EFA_DONE;
}

static void interrupt_if_armed(struct eq *eq)
{
	if (!eq->is_armed || eq->announced == eq->ring.count)
		return;
	eq->is_armed = false;
	eq->announced = eq->ring.count;
	bf_pci_raise(eq->ring.vector);
}

void bf_efa_arm_eq(uint16_t number)
{
	if (!bf_efa_has_eq(number))
		return;
	events.eqs[number].is_armed = true;
	interrupt_if_armed(&events.eqs[number]);
}

/* The driver never says how far it has read, so a full EQ cannot be told, and wraps. */
void bf_efa_announce_completion(uint16_t eq, uint16_t cq)
{
	struct completion_event event = { .cq = cq };

	if (!bf_efa_has_eq(eq))
		return;
	event.phase = bf_efa_ring_phase(&events.eqs[eq].ring);
	bf_efa_ring_put(&events.eqs[eq].ring, &event, sizeof(event), 0);
	interrupt_if_armed(&events.eqs[eq]);
}

uint32_t bf_efa_enabled_groups(void)
{
	return events.groups;
}

void bf_efa_enable_groups(uint32_t groups)
{
	events.groups = groups;
}

bool bf_efa_keep_alive(struct efa_aenq *aenq)
{
	struct async_event event = { EFA_KEEP_ALIVE, .phase = bf_efa_ring_phase(&aenq->ring),
				     .time = bf_nic.clock };

	if (!(events.groups & BF_BIT(EFA_KEEP_ALIVE)) || bf_nic.clock < aenq->next_keep_alive ||
	    aenq->ring.count - aenq->consumed >= aenq->ring.entries)
		return false;
	aenq->next_keep_alive = bf_nic.clock + KEEP_ALIVE_INTERVAL;
	bf_efa_ring_put(&aenq->ring, &event, sizeof(event), offsetof(struct async_event, phase));
	return true;
}
