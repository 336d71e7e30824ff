/* Growth is a leak only if further runs of the program, with all their teardown, add it again. */
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "harness/executor/executor.h"
#include "harness/trigger/tracker.h"

#include <cmocka.h>

/* Only the first run takes a range of QP numbers, so only there the failure meets the CQ. */
static const char text[] = "badflow 1\n"
			   "choose fail_command=2\n"
			   "create_devx devx_object=reserved_qpn\n"
			   "create_cq\n";

static void what_a_repair_keeps_from_a_later_teardown_is_no_leak(BF_UNUSED void **state)
{
	static const char *const pattern = "destroy target=cq";
	static struct bf_triggers triggers;
	struct bf_target target = { .device = "virt_mlx5", .gid_index = -1, .pkey_index = -1 };
	struct bf_execution execution = { .triggers = &triggers, .repairs = BF_TRIGGER(0) };
	struct bf_program program = { 0 };
	struct bf_executor *executor;
	struct bf_outcome outcome;
	struct bf_error error;

	executor = bf_executor_open(&target, &error);
	assert_non_null(executor);
	assert_int_equal(bf_triggers_add(&triggers, &pattern, 1, NULL, &error), 0);
	assert_int_equal(bf_program_parse(&program, text, strlen(text), "test", &error), 0);
	bf_execute(executor, &program, &execution, &outcome);
	assert_int_equal(outcome.observations->count, 0);
	assert_true(outcome.injected && outcome.abandoned && outcome.left_objects);
	bf_program_free(&program);
	bf_executor_close(executor);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_a_repair_keeps_from_a_later_teardown_is_no_leak),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
