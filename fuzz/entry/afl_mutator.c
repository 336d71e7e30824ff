/* The mutator as AFL_CUSTOM_MUTATOR_LIBRARY. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "fuzz/engine/engine.h"

#define MUTANTS_PER_ENTRY 32
#define HAS(feature) BF_BIT(BF_HAS_##feature)

struct state {
	struct bf_mutator_device device;
	uint64_t seed;
	char mutant[BF_MAX_INPUT_BYTES];
};

/* With no campaign to say, a family's features will do: the executor skips what a device lacks. */
static uint64_t guess_features(void)
{
	uint64_t only_efa = HAS(EFA) | HAS(SRD) | HAS(UNSOLICITED);

	if (strstr(getenv("BADFLOW_DEVICE") ?: "", "efa"))
		return only_efa | HAS(UD) | HAS(READ) | HAS(WRITE) | HAS(IMMEDIATE) | HAS(WR_API) |
		       HAS(CQ_EX) | HAS(CHANNEL) | HAS(VIRTUAL) | HAS(EXCLUSIVE) | HAS(LOOPBACK);
	return ~(only_efa | HAS(IWARP) | HAS(SIW) | HAS(RXE) | HAS(CONGESTION));
}

/* The campaign's, or NULL. A plain call of mmap would link the virtual NIC's hook, and all of it.
 */
static const struct bf_experience *map_experience(void)
{
	const char *campaign = getenv(BF_SHARED_STATE_VARIABLE);
	typeof(mmap) *map = dlsym(RTLD_DEFAULT, "mmap");
	const struct bf_shared_state *shared;

	if (!campaign || !map)
		return NULL;
	shared = map(NULL, sizeof(*shared), PROT_READ, MAP_SHARED, (int)strtol(campaign, NULL, 10),
		     0);
	return shared == MAP_FAILED ? NULL : &shared->experience;
}

void *afl_custom_init(BF_UNUSED void *afl, unsigned seed)
{
	const char *features = getenv(BF_FEATURES_VARIABLE);
	struct state *state = bf_alloc(1, sizeof(*state));

	state->device.features = features ? strtoull(features, NULL, 0) : guess_features();
	state->device.experience = map_experience();
	state->seed = (uint64_t)seed << 32;
	return state;
}

void afl_custom_deinit(void *state)
{
	free(state);
}

unsigned afl_custom_fuzz_count(BF_UNUSED void *state, BF_UNUSED const char *input,
			       BF_UNUSED size_t size)
{
	return MUTANTS_PER_ENTRY;
}

size_t afl_custom_fuzz(void *context, char *input, size_t size, char **out, char *donor,
		       size_t donor_size, size_t capacity)
{
	struct state *state = context;

	*out = state->mutant;
	return bf_mutate((struct bf_text){ input, size },
			 (struct bf_text){ donor, donor ? donor_size : 0 }, state->device,
			 state->seed++, state->mutant, BF_MIN(capacity, BF_MAX_INPUT_BYTES - 1));
}

/* Trimming by bytes would break programs, and these three turn it off. */
int afl_custom_init_trim(BF_UNUSED void *state, BF_UNUSED char *input, BF_UNUSED size_t size)
{
	return 0;
}

size_t afl_custom_trim(void *state, char **out)
{
	*out = ((struct state *)state)->mutant;
	return 0;
}

int afl_custom_post_trim(BF_UNUSED void *state, BF_UNUSED unsigned char success)
{
	return 0;
}
