#include "src/vnic/device/nic.h"

#include <stdarg.h>

#include "src/vnic/device/objects.h"

#define MAX_COMPLAINTS 16

struct nic bf_nic;
struct nic_objects bf_nic_live[NIC_KIND_COUNT];

static struct {
	struct bf_vnic_complaint ring[MAX_COMPLAINTS];
	unsigned made;
	unsigned taken;
} complaints;

void bf_nic_complain(const char *check, uint32_t qp_num, const char *format, ...)
{
	struct bf_vnic_complaint *complaint = &complaints.ring[complaints.made % MAX_COMPLAINTS];
	va_list arguments;

	/* The first complaints name the cause, and later ones its consequences. */
	if (complaints.made - complaints.taken == MAX_COMPLAINTS)
		return;
	complaints.made++;
	complaint->check = check;
	complaint->qp_num = qp_num;
	va_start(arguments, format);
	vsnprintf(complaint->detail, sizeof(complaint->detail), format, arguments);
	va_end(arguments);
}

bool bf_nic_take_complaint(struct bf_vnic_complaint *complaint)
{
	if (complaints.taken == complaints.made)
		return false;
	*complaint = complaints.ring[complaints.taken++ % MAX_COMPLAINTS];
	return true;
}
