/* A repair keeps to the rules of the program that it changes. */
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "harness/executor/executor.h"
#include "harness/trigger/tracker.h"

#include <cmocka.h>

static const char text[] = "badflow 1\n"
			   "a, b = pair\n"
			   "c, d = pair\n"
			   "post a op=write\n"
			   "post c op=write\n"
			   "settle poll=no\n"
			   "parallel\n"
			   "  arm_cq a\n"
			   "  destroy c\n"
			   "end\n"
			   "left = poll a\n"
			   "expect left count=1\n";

static void a_thread_drains_no_cq_of_another(BF_UNUSED void **state)
{
	static const char *const pattern = "destroy target=qp target.sends>0";
	static struct bf_triggers triggers;
	struct bf_target target = { .device = "virt_mlx5", .gid_index = -1, .pkey_index = -1 };
	struct bf_execution execution = { .triggers = &triggers, .repairs = BF_TRIGGER(0) };
	struct bf_program program = { 0 };
	struct bf_executor *executor;
	struct bf_outcome outcome;
	struct bf_error error;

	executor = bf_executor_open(&target, &error);
	assert_non_null(executor);
	assert_int_equal(bf_triggers_add(&triggers, &pattern, 1, "drain", &error), 0);
	assert_int_equal(bf_program_parse(&program, text, strlen(text), "test", &error), 0);
	bf_execute(executor, &program, &execution, &outcome);
	assert_true(outcome.repaired && !outcome.left_out);
	assert_string_equal(outcome.skipped, "");
	assert_int_equal(outcome.observations->count, 0);
	bf_program_free(&program);
	bf_executor_close(executor);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_thread_drains_no_cq_of_another),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
