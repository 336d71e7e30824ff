/* The layer of checks: which symptoms become violations, and which are excused. */
#include "harness/judge/checks/report.h"
#include "tests/unit/judge/fixture.h"

static void report(struct checks *checks, enum check check, const char *observed)
{
	bfj_report(checks,
		   &(struct symptom){ check, .operation = "poll", .expected = "ok",
				      .observed = observed },
		   "detail");
}

static void a_key_is_reported_once(void **state)
{
	struct checks *checks = &judge_of(state)->checks;

	report(checks, CHECK_BAD_WR, "unset");
	report(checks, CHECK_BAD_WR, "unset");
	report(checks, CHECK_POLL, "unset");
	assert_int_equal(checks->violation_count, 2);
	assert_int_equal(checks->violations[0].layer, BF_LAYER_LIBRARY);
	assert_int_equal(checks->violations[1].layer, BF_LAYER_UNKNOWN);
	assert_string_equal(checks->violations[1].title, "poll: polling failed (unset, not ok)");
}

static void an_overrun_excuses_only_what_it_can_cause(void **state)
{
	struct checks *checks = &judge_of(state)->checks;
	struct cq *cq = object_of(state, 2);

	while (!cq->may_overrun)
		bfj_add_stale(checks->queues, cq);
	report(checks, CHECK_RESULT, "einval");
	assert_false(cq->object.tainted);
	report(checks, CHECK_MISSING, "none");
	assert_true(cq->object.tainted);
	assert_int_equal(checks->violation_count, 1);
}

static void only_leaks_count_after_giving_up(void **state)
{
	struct checks *checks = &judge_of(state)->checks;

	bfj_give_up(checks->base, "a reason");
	report(checks, CHECK_RESULT, "einval");
	bfj_census(checks, parse_record("census heap=64 mappings=1"));
	assert_int_equal(checks->violation_count, 1);
	assert_string_equal(checks->violations[0].check, "leak.mappings");
}

static void an_event_without_a_cause_is_reported_when_the_wait_ends(void **state)
{
	struct checks *checks = &judge_of(state)->checks;

	bfj_event(checks, parse_record("event target=5 event=qp_fatal"));
	assert_int_equal(checks->violation_count, 0);
	bfj_settled(checks, parse_record("settled poll=yes idle=yes"));
	assert_string_equal(checks->violations[0].check, "event.extra");
	assert_int_equal(checks->violations[0].objects[0], 5);
}

static void an_announced_port_event_is_owed_and_no_other(void **state)
{
	struct checks *checks = &judge_of(state)->checks;

	bfj_note_call(checks->base, parse_record("call choose announce=lid_change"));
	bfj_event(checks, parse_record("event event=lid_change"));
	bfj_settled(checks, parse_record("settled poll=yes idle=yes"));
	assert_int_equal(checks->violation_count, 0);
	bfj_note_call(checks->base, parse_record("call choose announce=gid_change"));
	bfj_event(checks, parse_record("event event=sm_change"));
	bfj_settled(checks, parse_record("settled poll=yes idle=yes"));
	assert_int_equal(checks->violation_count, 2);
	assert_string_equal(checks->violations[0].check, "event.extra");
	assert_string_equal(checks->violations[1].check, "event.missing");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		PAIR_TEST(a_key_is_reported_once),
		PAIR_TEST(an_announced_port_event_is_owed_and_no_other),
		PAIR_TEST(an_overrun_excuses_only_what_it_can_cause),
		PAIR_TEST(only_leaks_count_after_giving_up),
		PAIR_TEST(an_event_without_a_cause_is_reported_when_the_wait_ends),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
