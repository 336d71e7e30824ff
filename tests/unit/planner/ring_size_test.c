/* A campaign's limit on bytes puts large rings off to a longer run, but none that is cheap. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/engine/shared_state.h"
#include "harness/executor/executor.h"

#include <cmocka.h>

static struct bf_executor *executor;

static void assert_fate(const char *statements, bool is_long_run, bool is_put_off)
{
	struct bf_execution execution = bf_fuzz_execution(is_long_run);
	char *text = bf_format("badflow 1\n%s\n", statements);
	struct bf_program program = { 0 };
	struct bf_outcome outcome;
	struct bf_error error;

	assert_int_equal(bf_program_parse(&program, text, strlen(text), "test", &error), 0);
	bf_execute(executor, &program, &execution, &outcome);
	if (outcome.cut != is_put_off || outcome.skipped_statements != is_put_off)
		fail_msg("%s: cut %d, %u skipped", statements, outcome.cut,
			 outcome.skipped_statements);
	bf_program_free(&program);
	free(text);
}

static void a_large_ring_waits_for_the_longer_run(BF_UNUSED void **state)
{
	static const char *const large[] = {
		"create_cq cqe=2^16",
		"q = create_cq\nresize_cq q cqe=2^16",
		"create_srq max_wr=2^14 max_sge=7",
		"create_qp max_recv_wr=2^14 max_recv_sge=8",
	};

	for (size_t i = 0; i < BF_COUNT(large); i++) {
		assert_fate(large[i], false, true);
		assert_fate(large[i], true, false);
	}
}

static void a_ring_beyond_31_bits_is_tried_at_once(BF_UNUSED void **state)
{
	assert_fate("create_cq cqe=2^24-1", false, true);
	assert_fate("create_cq cqe=2^24", false, false);
	assert_fate("create_cq cqe=2^23-1 cqe_size=128", false, true);
	assert_fate("create_cq cqe=2^24 cqe_size=128", false, false);
	assert_fate("create_srq max_wr=2^31", false, false);
	assert_fate("create_qp max_recv_wr=2^31", false, false);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_large_ring_waits_for_the_longer_run),
		cmocka_unit_test(a_ring_beyond_31_bits_is_tried_at_once),
	};
	struct bf_target target = { .device = "virt_mlx5", .gid_index = -1, .pkey_index = -1 };
	struct bf_error error;
	int failures;

	executor = bf_executor_open(&target, &error);
	if (!executor)
		return 1;
	failures = cmocka_run_group_tests(tests, NULL, NULL);
	bf_executor_close(executor);
	return failures;
}
