#include "src/vnic/pci/requests.h"

#include "src/vnic/device/devices.h"
#include "src/vnic/pci/config.h"

static struct {
	uint64_t remaining; /* commands, up to and with the one that meets the fate */
	enum pci_fate fate;
	uint32_t count; /* of those that have met one */
	bool is_marked;
} faults;

void bf_pci_reset_requests(void)
{
	memset(&faults, 0, sizeof(faults));
	memset(bf_nic.choices, 0, sizeof(bf_nic.choices));
}

static void end_faults(const struct pci_front_end *front_end)
{
	faults.remaining = 0;
	if (front_end->set_link)
		front_end->set_link(true);
	if (front_end->answer_late)
		front_end->answer_late();
}

void bf_pci_write_request(const struct pci_front_end *front_end, uint32_t value)
{
	uint32_t request = value >> BF_PCI_REQUEST_SHIFT;
	uint32_t number = value % BF_BIT(BF_PCI_REQUEST_SHIFT);

	if (request == BF_PCI_FAIL_COMMAND || request == BF_PCI_LOSE_COMMAND) {
		faults.remaining = number;
		faults.fate = request == BF_PCI_FAIL_COMMAND ? PCI_FAILS : PCI_NEVER_ANSWERS;
	} else if (request == BF_PCI_PORT_DOWN || request == BF_PCI_PORT_UP) {
		if (front_end->set_link)
			front_end->set_link(request == BF_PCI_PORT_UP);
	} else if (request == BF_PCI_DIE && front_end->die) {
		front_end->die();
	} else if (request == BF_PCI_END_FAULTS) {
		end_faults(front_end);
	} else if (request == BF_PCI_SET_MARK) {
		faults.is_marked = number;
	} else if (request == BF_PCI_FORGET_CHOICES) {
		memset(bf_nic.choices, 0, sizeof(bf_nic.choices));
	} else if (request - BF_PCI_CHOOSE < BF_VNIC_CHOICE_COUNT) {
		bf_nic_choose(request - BF_PCI_CHOOSE, number);
	}
}

uint32_t bf_pci_read_request(void)
{
	return (faults.count & ~BF_PCI_MARK) | (faults.is_marked ? BF_PCI_MARK : 0);
}

static bool runs_out(uint64_t *remaining)
{
	return *remaining && !--*remaining;
}

enum pci_fate bf_pci_command_fate(bool is_refusable)
{
	enum pci_fate fate = runs_out(&faults.remaining) ? faults.fate : PCI_RUNS;

	if (is_refusable && runs_out(&bf_nic.choices[BF_VNIC_FAIL_COMMAND]))
		fate = PCI_FAILS;
	faults.count += fate != PCI_RUNS;
	return fate;
}
