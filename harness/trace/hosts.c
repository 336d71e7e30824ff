#include "harness/trace/hosts.h"

#define FEATURE(name) BF_BIT(BF_HAS_##name)
#define OF_THE_RUN                                                                                 \
	(FEATURE(LOOPBACK) | FEATURE(EXCLUSIVE) | FEATURE(VIRTUAL) | FEATURE(MODEL) |              \
	 FEATURE(FAULTS))

struct bf_device bf_device_of_host(const struct bf_device *run, enum bf_side host)
{
	const struct bf_own_device *own = host == BF_SIDE_PEER ? &run->far.own : &run->own;
	struct bf_device device = *run;

	if (!bf_has_second_host(run))
		return device;
	if (host == BF_SIDE_PEER) {
		snprintf(device.name, sizeof(device.name), "%s", run->far.name);
		snprintf(device.library, sizeof(device.library), "%s", run->far.library);
		snprintf(device.firmware, sizeof(device.firmware), "%s", run->far.firmware);
	}
	snprintf(device.provider, sizeof(device.provider), "%s", own->provider);
	device.features = (own->features & ~OF_THE_RUN) | (run->features & OF_THE_RUN);
	for (enum bf_field field = 0; field < BF_FIELD_COUNT; field++)
		if (bf_has(&own->limits, field) && field != BF_F_PKEY_INDEX)
			bf_set(&device.limits, field, own->limits.values[field]);
	return device;
}

uint64_t bf_features_of_either(const struct bf_device *run)
{
	return run->features | ((run->own.features | run->far.own.features) & ~OF_THE_RUN);
}

uint64_t bf_limit_of_either(const struct bf_device *run, enum bf_field field)
{
	uint64_t near = bf_get(&run->own.limits, field), far = bf_get(&run->far.own.limits, field);

	return near == far ? bf_get(&run->limits, field) : BF_MAX(near, far);
}
