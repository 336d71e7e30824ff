#include "src/vnic/device/counters.h"

void bf_nic_set_counter(struct nic_counter *counter, enum nic_tally tally, uint64_t value)
{
	counter->values[tally] = value & NIC_MAX_COUNT;
	if (counter->addresses[tally])
		bf_nic.bus->write(counter->addresses[tally], &counter->values[tally],
				  sizeof(counter->values[tally]));
}

void bf_nic_count(const struct nic_qp *qp, enum nic_opcode opcode, bool is_served, bool has_failed)
{
	enum nic_counted counted = NIC_COUNTS_SEND;
	enum nic_tally tally = has_failed ? NIC_ERRORS : NIC_SUCCESSES;
	struct nic_counter *counter;

	if (opcode == NIC_OP_READ)
		counted = NIC_COUNTS_READ;
	if (opcode == NIC_OP_WRITE || opcode == NIC_OP_WRITE_IMMEDIATE)
		counted = NIC_COUNTS_WRITE;
	counter = qp->counters[counted + is_served];
	if (counter)
		bf_nic_set_counter(counter, tally, counter->values[tally] + 1);
}
