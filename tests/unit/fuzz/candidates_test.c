/* What an engine hands to triage costs triage no more than it cost the engine. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "fuzz/engine/shared_state.h"
#include "src/program/parse.h"

#define STEPS_UNTIL_DEADLINE 5000

static const char long_loop[] = "badflow 1\nrepeat 20000\npd = alloc_pd\ndestroy pd\nend\n";
static const struct bf_target target = { "virt_efa", .gid_index = -1, .pkey_index = -1 };
static struct bf_executor *executor;

static struct bf_shared_state *with_unbounded_slot(void)
{
	struct bf_shared_state *shared;
	struct bf_error error;

	executor = executor ?: bf_executor_open(&target, &error);
	assert_non_null(executor);
	shared = bf_shared_new(&target, bf_executor_device(executor), 1, &error);
	assert_non_null(shared);
	shared->slots->unbounded = true;
	return shared;
}

static void a_candidate_stops_where_its_engine_did(BF_UNUSED void **state)
{
	struct bf_shared_state *shared = with_unbounded_slot();
	struct bf_execution execution = bf_fuzz_execution(true);
	struct bf_outcome in_engine, in_triage;
	struct bf_program program = { 0 };
	struct bf_error error;

	if (bf_program_parse(&program, long_loop, strlen(long_loop), "loop", &error))
		fail_msg("%s", error.message);
	execution.max_steps = STEPS_UNTIL_DEADLINE;
	execution.breadcrumb = &shared->slots->breadcrumb;
	bf_execute(executor, &program, &execution, &in_engine);
	bf_shared_report(shared, shared->slots, &(struct bf_finding){ .id = "any" });
	execution = bf_candidate_execution(shared->slots->queue);
	bf_execute(executor, &program, &execution, &in_triage);
	assert_true(in_triage.cut);
	assert_int_equal(in_triage.commands, in_engine.commands);
	bf_program_free(&program);
	bf_shared_free(shared);
}

static void a_long_program_is_no_sample(BF_UNUSED void **state)
{
	struct bf_shared_state *shared = with_unbounded_slot();

	shared->triggers.count = 1;
	bf_shared_ask_for_sample(shared, BF_TRIGGER(0));
	bf_shared_offer_sample(shared, shared->slots, BF_TRIGGER(0));
	assert_int_equal(shared->slots->queued, 0);
	shared->slots->unbounded = false;
	bf_shared_offer_sample(shared, shared->slots, BF_TRIGGER(0));
	assert_int_equal(shared->slots->queued, 1);
	bf_shared_free(shared);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_candidate_stops_where_its_engine_did),
		cmocka_unit_test(a_long_program_is_no_sample),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
