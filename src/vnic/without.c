/* Until the virtual NIC is in the tree there is no virtual device, and real ones still work. */
#include "vnic/control.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define WEAK __attribute__((weak))

WEAK const char *bf_vnic_device_name(size_t index)
{
	return NULL;
}
WEAK bool bf_vnic_is_device(const char *name)
{
	return false;
}
WEAK int bf_vnic_attach(struct bf_error *error)
{
	return bf_fail(error, BF_EXIT_ENVIRONMENT, "this build has no virtual NIC");
}
WEAK bool bf_vnic_attached(void)
{
	return false;
}
WEAK void bf_vnic_begin(void)
{
}
WEAK bool bf_vnic_step(void)
{
	return false;
}
WEAK bool bf_vnic_advance(void)
{
	return false;
}
WEAK void bf_vnic_choose(enum bf_vnic_choice choice, uint64_t value)
{
}
WEAK void bf_vnic_census(struct bf_vnic_census *census)
{
	*census = (struct bf_vnic_census){ 0 };
}
WEAK bool bf_vnic_take_complaint(struct bf_vnic_complaint *complaint)
{
	return false;
}
WEAK void bf_vnic_watch_wqes(void (*watch)(const struct bf_vnic_wqe *wqe, void *context),
			     void *context)
{
}
