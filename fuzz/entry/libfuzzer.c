/* libFuzzer's entry points. The program is an ordinary libFuzzer binary. */
#include "fuzz/engine/fuzz_target.h"

/* libFuzzer finds this by its section, and clears it before each input. */
static uint8_t map[BF_MAP_SIZE]
	__attribute__((section("__libfuzzer_extra_counters"), aligned(64), used));
static struct bf_fuzz_target *fuzz_target;

int LLVMFuzzerInitialize(BF_UNUSED int *argc, BF_UNUSED char ***argv)
{
	fuzz_target = bf_fuzz_target_start();
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	bf_fuzz_target_run(fuzz_target, (struct bf_text){ (const char *)data, size }, map);
	return 0;
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
				 size_t other_size, uint8_t *out, size_t capacity, unsigned seed)
{
	bf_fuzz_target_run_whole(fuzz_target);
	return bf_mutate((struct bf_text){ (const char *)data, size },
			 (struct bf_text){ (const char *)other, other_size },
			 bf_fuzz_target_device(fuzz_target), seed, (char *)out,
			 BF_MIN(capacity, BF_MAX_INPUT_BYTES - 1));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
	return LLVMFuzzerCustomCrossOver(data, size, NULL, 0, data, capacity, seed);
}
