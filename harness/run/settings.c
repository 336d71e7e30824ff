#include "harness/run/settings.h"

#include "src/vnic/control.h"

struct bf_target bf_settings_target(const struct bf_settings *settings, size_t index,
				    unsigned workers)
{
	struct bf_target target = settings->target;

	target.device = settings->devices.items[index];
	/* A virtual NIC pins nothing, so it keeps the executor's own, far larger default. */
	if (!target.pin_budget && !bf_vnic_is_device(target.device))
		target.pin_budget = BF_DEFAULT_PIN_BUDGET;
	if (!target.object_budget)
		target.object_budget = BF_DEFAULT_OBJECT_BUDGET;
	/* Never 0, which would mean the whole default. */
	if (target.pin_budget)
		target.pin_budget = BF_MAX(target.pin_budget / workers, 1);
	target.object_budget = BF_MAX(target.object_budget / workers, 1);
	return target;
}

struct bf_invocation bf_settings_invocation(const struct bf_settings *settings,
					    const char *selection)
{
	return (struct bf_invocation){ settings->output, &settings->arguments, &settings->devices,
				       selection, settings->strict };
}
