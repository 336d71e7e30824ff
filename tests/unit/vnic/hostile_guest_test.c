/* Each card under a guest that follows seeded bytes. bench/pci-fuzz is the long run, under ASan. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/unit/vnic/hostile_guest.h"
#include "tests/unit/vnic/random.h"

#define RUNS 1000

/* Returns the number of runs in which a request completed, or 0 if one left an object behind. */
static unsigned run_all(void)
{
	unsigned with_traffic = 0;
	uint8_t bytes[512];

	for (unsigned run = 0; run < RUNS; run++) {
		seed = run;
		for (size_t i = 0; i < sizeof(bytes); i++)
			bytes[i] = draw(256);
		with_traffic += hostile_guest_run(bytes, sizeof(bytes)) > 0;
		if (bf_nic.object_count)
			return 0;
	}
	return with_traffic;
}

/* A process can be only one card. */
static void survives_and_keeps_no_object_over_a_reset(void **card)
{
	pid_t child = fork();
	int status;

	if (!child) {
		/* cmocka would catch a crash, and go on with its tests in the child. */
		for (int number = SIGILL; number <= SIGSEGV; number++)
			signal(number, SIG_DFL);
		_exit(hostile_guest_attach(*card) ? run_all() * 100 / RUNS : 0);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_true(WIFEXITED(status));
	assert_in_range(WEXITSTATUS(status), 30, 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		{ "efa", survives_and_keeps_no_object_over_a_reset, .initial_state = "efa" },
		{ "mlx5", survives_and_keeps_no_object_over_a_reset, .initial_state = "mlx5" },
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
