#include "src/vnic/device/outcomes.h"

#include "src/vnic/device/model.h"
#include "src/vnic/device/transport.h"

#include <xxhash.h>

#define MAX_WAYS 5

static const struct outcome {
	const char *provider;
	const char *name;
	struct way {
		const char *word;
		unsigned value;
	} ways[MAX_WAYS];
} outcomes[NIC_OUTCOME_COUNT] = {
#define WAY(word, value)                                                                           \
	{                                                                                          \
#word, value                                                                       \
	}
#define STATUS(word, status) WAY(word, IBV_WC_##status)
#define OUTCOME(provider, name, ...) { #provider, #name, { __VA_ARGS__ } },
#include "src/vnic/device/outcomes.def"
};

/*
 * Seeds come in groups, each of which takes every way once, so any nine in a row miss none. A new
 * outcome leaves the picks of the others as they are.
 */
static const struct way *pick(const struct outcome *outcome, uint32_t seed)
{
	unsigned count = 1;
	uint32_t turn;

	if (!seed)
		return outcome->ways;
	while (count < MAX_WAYS && outcome->ways[count].word)
		count++;
	turn = XXH3_64bits_withSeed(outcome->name, strlen(outcome->name), seed / count) % count;
	return &outcome->ways[(seed % count + turn) % count];
}

unsigned bf_nic_outcome(const struct nic_device *device, enum nic_outcome outcome)
{
	bool applies = bf_nic.seed && !strcmp(outcomes[outcome].provider, device->model->provider);

	return pick(&outcomes[outcome], applies ? bf_nic.seed : 0)->value;
}

bool bf_nic_name_outcome(const char *provider, enum nic_outcome outcome, uint32_t seed,
			 struct bf_vnic_outcome *named)
{
	named->name = outcomes[outcome].name;
	named->way = pick(&outcomes[outcome], seed)->word;
	return !strcmp(outcomes[outcome].provider, provider);
}
