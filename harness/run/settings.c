#include "harness/run/settings.h"

#include <stdlib.h>
#include <string.h>

#include "src/vnic/control.h"

#define SEED_OPTION " --like-hardware "

struct bf_target bf_settings_target(const struct bf_settings *settings, size_t index,
				    unsigned workers)
{
	struct bf_target target = settings->target;

	target.device = settings->devices.items[index];
	/* A virtual NIC has no neighbours, so it keeps the executor's own, far larger defaults. */
	if (!target.pin_budget && !bf_target_is_stepped(&target))
		target.pin_budget = BF_DEFAULT_PIN_BUDGET;
	if (!target.object_budget && !bf_target_is_stepped(&target))
		target.object_budget = BF_DEFAULT_OBJECT_BUDGET;
	/* Never 0, which would mean the whole default. */
	if (target.pin_budget)
		target.pin_budget = BF_MAX(target.pin_budget / workers, 1);
	if (target.object_budget)
		target.object_budget = BF_MAX(target.object_budget / workers, 1);
	return target;
}

json_t *bf_target_like_hardware(const struct bf_target *target)
{
	json_t *outcomes = json_object();
	struct bf_vnic_outcome outcome;

	for (size_t i = 0; bf_vnic_outcome(target->device, target->like_hardware, i, &outcome); i++)
		json_object_set_new(outcomes, outcome.name, json_string(outcome.way));
	return json_pack("{sI so}", "seed", (json_int_t)target->like_hardware, "outcomes",
			 outcomes);
}

void bf_target_follow_finding(struct bf_target *target, const char *options)
{
	const char *seed = strstr(options, SEED_OPTION);

	if (!seed || target->like_hardware)
		return;
	target->like_hardware = strtoul(seed + strlen(SEED_OPTION), NULL, 10);
	target->exclusive |= strstr(options, " --exclusive") != NULL;
}

struct bf_invocation bf_settings_invocation(const struct bf_settings *settings,
					    const char *selection)
{
	return (struct bf_invocation){ settings->output, &settings->arguments, &settings->devices,
				       selection, settings->strict };
}
