/*
 * AFL++'s entry point, in persistent mode. It is compiled without AFL++'s instrumentation and
 * writes the map itself, so that only the libraries and the judge give coverage.
 */
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "fuzz/engine/counters.h"
#include "fuzz/engine/fuzz_target.h"

#define INPUTS_PER_PROCESS 1000000

/* NOLINTBEGIN(bugprone-reserved-identifier): the names of AFL++'s runtime */
extern uint8_t *__afl_area_ptr, *__afl_fuzz_ptr;
extern unsigned *__afl_fuzz_len;
int __afl_sharedmem_fuzzing = 1;
int __afl_persistent_loop(unsigned inputs);
void __afl_manual_init(void);
void __sanitizer_cov_trace_pc_guard_init(uint32_t *start, uint32_t *end);
/* NOLINTEND(bugprone-reserved-identifier) */

/* afl-fuzz looks for these in the file. */
static const char signatures[] __attribute__((used)) =
	"##SIG_AFL_PERSISTENT##\0##SIG_AFL_DEFER_FORKSRV##";
static uint32_t slots[BF_MAP_SIZE];

/* The runtime sizes the map by the guards that it is shown before it maps it. */
__attribute__((constructor(101))) static void reserve_map(void)
{
	__sanitizer_cov_trace_pc_guard_init(slots, slots + BF_MAP_SIZE);
}

static struct bf_text next_input(void)
{
	static char text[BF_MAX_INPUT_BYTES];
	ssize_t length;

	if (__afl_fuzz_ptr)
		return (struct bf_text){ (const char *)__afl_fuzz_ptr, *__afl_fuzz_len };
	length = read(STDIN_FILENO, text, sizeof(text));
	return (struct bf_text){ text, BF_MAX(length, 0) };
}

int main(void)
{
	struct bf_fuzz_target *fuzz_target;

	/* A stopped child would outlive an afl-fuzz that is killed. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	bf_fuzz_target_prepare();
	__afl_manual_init();
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	fuzz_target = bf_fuzz_target_start();
	while (__afl_persistent_loop(INPUTS_PER_PROCESS)) {
		uint8_t *map = __afl_area_ptr + slots[0];

		bf_counters_take(NULL);
		bf_counters_take(bf_fuzz_target_run(fuzz_target, next_input(), map) ? map : NULL);
		bf_fuzz_target_run_whole(fuzz_target);
	}
	_exit(EXIT_SUCCESS);
}
