#include "harness/run/settings.h"

#include <stdlib.h>
#include <string.h>

#include "src/vnic/control.h"

void bf_strings_add(struct bf_strings *strings, const char *item)
{
	strings->items =
		bf_reserve(strings->items, &strings->capacity, strings->count + 1, sizeof(item));
	strings->items[strings->count++] = item;
}

bool bf_strings_contain(const struct bf_strings *strings, const char *item)
{
	for (size_t i = 0; i < strings->count; i++)
		if (!strcmp(strings->items[i], item))
			return true;
	return false;
}

void bf_strings_free(struct bf_strings *strings)
{
	free(strings->items);
	*strings = (struct bf_strings){ 0 };
}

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

void bf_settings_free(struct bf_settings *settings)
{
	bf_strings_free(&settings->devices);
	bf_strings_free(&settings->arguments);
}
