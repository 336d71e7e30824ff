/* What must follow a fault of the card, and what the judge still checks after one. */
#include "tests/unit/judge/fixture.h"

/* clang-format off */
#define CARD HEADER_OF("mlx5", "65.0", "mlx5|model|faults") PAIR_CALLS
#define EFA HEADER_OF("efa", "65.0", "efa|model|faults")
#define FAULT(kind, events, results) "call fault kind=" kind " nth=1\n" events "return fault result=ok " results "\n"
#define TOLD(event) "event event=" event "\n"
#define DOWN FAULT("port_down", TOLD("port_err"), "")
#define UP_AGAIN FAULT("port_up", TOLD("port_active"), "")
#define UNBOUND FAULT("unbind", TOLD("device_fatal"), "")
#define NO_PD(results) FAILED_CALL("alloc_pd", "id=10", "eio", results)

static void traffic_follows_the_port(void **state BF_UNUSED)
{
	static const struct judged_trace cases[] = {
		{ CARD FAULT("port_down", "", ""), "fault.event" },
		{ CARD DOWN FAULT("port_up", TOLD("port_err"), ""), "fault.event" },
		{ CARD DOWN RECEIVE SEND FAILED("2", "retry_exc_err"), "" },
		{ CARD DOWN RECEIVE SEND SENT, "completion.status" },
		{ CARD DOWN UP_AGAIN RECEIVE SEND SENT RECEIVED, "" },
		{ CARD DOWN UP_AGAIN RECEIVE SEND FAILED("2", "retry_exc_err"), "completion.status" },
		{ CARD DOWN RECEIVE SEND UP_AGAIN, "gave up" },
		{ CARD TOLD("port_err"), "gave up" },
	};

	assert_verdicts(cases, BF_COUNT(cases));
}

static void only_a_command_that_meets_its_fault_ends_the_model(void **state BF_UNUSED)
{
	static const struct judged_trace cases[] = {
		{ CARD FAULT("lose_command", "", "") NO_PD(""), "call.result" },
		{ CARD FAULT("lose_command", "", "") NO_PD("injected=yes"), "gave up" },
		{ EFA FAULT("unbind", "", "") NO_PD(""), "call.result" },
		{ EFA FAULT("unbind", "", "") FAILED_CALL("open_device", "id=10", "enoent", ""), "gave up" },
	};

	assert_verdicts(cases, BF_COUNT(cases));
}

static void a_lost_device_is_announced_and_keeps_no_lock(void **state BF_UNUSED)
{
	static const struct judged_trace cases[] = {
		{ CARD UNBOUND NO_PD(""), "" },
		{ CARD FAULT("unbind", "", ""), "fault.event" },
		{ CARD FAULT("die", TOLD("device_fatal"), "recovered=yes"), "" },
		{ CARD FAULT("die", TOLD("device_fatal"), "recovered=no"), "fault.recovery" },
		{ CARD UNBOUND NO_PD("lock=kept"), "call.lock" },
	};

	for (size_t i = 0; i < BF_COUNT(cases); i++) {
		struct fixture fixture;

		fixture_open(&fixture, cases[i].trace);
		assert_non_null(fixture.verdict.gave_up);
		assert_int_equal(fixture.verdict.violation_count, !!cases[i].verdict[0]);
		if (cases[i].verdict[0])
			assert_string_equal(fixture.verdict.violations[0].check, cases[i].verdict);
		fixture_close(&fixture);
	}
}
/* clang-format on */

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(traffic_follows_the_port),
		cmocka_unit_test(only_a_command_that_meets_its_fault_ends_the_model),
		cmocka_unit_test(a_lost_device_is_announced_and_keeps_no_lock),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
