/* The layer of calls: what the rows of its table let a call return, and what a post may refuse. */
#include <stdlib.h>

#include "tests/unit/judge/fixture.h"

static void each_call_follows_its_row(void **state BF_UNUSED)
{
	/* clang-format off */
	static const struct {
		const char *call, *result, *violation;
	} cases[] = {
		{ "call alloc_pd id=8", "return alloc_pd result=enomem", "call.result none" },
		{ "call alloc_td id=8", "return alloc_td result=enomem", "call.result none" },
		{ "call create_ah id=8 pd=1 port=0", "return create_ah result=ok", "call.result port" },
		{ "call create_cq id=8 cqe=65", "return create_cq result=ok", "call.result cqe" },
		{ "call create_cq id=8 cqe=8", "return create_cq result=ok cqe=7", "call.caps.cqe none" },
		{ "call create_cq id=8 cqe=0", "return create_cq result=einval", "" },
		{ "call destroy target=1", "return destroy result=ok", "call.result in_use" },
		{ "call destroy target=1", "return destroy result=ebusy returned=-16", "call.errno none" },
		{ "call create_ah id=8 pd=1 port=0", "return create_ah result=einval", "" },
		{ "call create_ah id=8 pd=1 port=0", "return create_ah result=refused", "call.errno port" },
		{ "call alloc_pd id=8", "return alloc_pd result=refused injected=yes", "call.errno injected_failure" },
		{ "call alloc_pd id=8", "return alloc_pd result=enomem returned=-12 injected=yes", "call.errno none" },
		{ "call alloc_pd id=8", "return alloc_pd result=ok lock=not_held", "call.lock none" },
		{ "call destroy target=1", "return destroy result=ebusy lock=kept", "call.lock refused" },
		{ "call start_poll target=2", "return start_poll result=ok lock=kept", "" },
		{ "call start_poll target=2", "return start_poll result=ok lock=taken_twice", "call.lock none" },
		{ "call start_poll target=2", "return start_poll result=enoent lock=kept", "call.lock refused" },
		{ "call start_poll target=2 was_empty=yes", "return start_poll result=ok", "poll.result none" },
		{ "call poll target=2 count=1 was_empty=yes", "return poll result=ok count=1", "poll.result none" },
		{ "call poll target=2 count=1 was_empty=yes", "return poll result=ok count=0", "" },
		{ "call cancel target=3", "return cancel result=einval returned=-22", "" },
		{ "call query_qp target=2", "return query_qp result=einval", "" },
		{ "call modify_qp target=3 state=init mask=state", "return modify_qp result=ok", "call.result illegal_transition" },
		{ "call start_poll target=2", "return start_poll result=enoent", "" },
		{ "call query_ah target=20", "return query_ah result=einval", "call.result none" },
	};
	/* clang-format on */

	for (size_t i = 0; i < BF_COUNT(cases); i++) {
		const struct bf_violation *first;
		struct fixture fixture;
		char found[100] = "";

		fixture_open(&fixture, PAIR CALL("create_ah", "id=20 pd=1", ""));
		bfj_note_call(&fixture.judge->base, parse_record(cases[i].call));
		bfj_check_return(&fixture.judge->calls, parse_record(cases[i].result));
		first = fixture.judge->checks.violations;
		if (fixture.judge->checks.violation_count)
			snprintf(found, sizeof(found), "%s %s", first->check, first->fault);
		assert_string_equal(found, cases[i].violation);
		fixture_close(&fixture);
	}
}

static size_t violations_of_refused_limit(const char *limits)
{
	char *trace = edit_trace(
		HEADER
		"call create_cq id=1 cqe=4000000 via=plain\nreturn create_cq result=einval\n",
		"max_cqe=64", limits);
	struct fixture fixture;
	size_t count;

	fixture_open(&fixture, trace);
	count = fixture.verdict.violation_count;
	fixture_close(&fixture);
	free(trace);
	return count;
}

static void only_an_older_virtual_nic_may_refuse_its_limit(BF_UNUSED void **state)
{
	assert_int_equal(violations_of_refused_limit("max_cqe=4000000"), 0);
	assert_int_equal(violations_of_refused_limit("max_cqe=4000000 max_tags=0"), 1);
}

static void a_refused_destroy_leaves_its_object(void **state)
{
	const struct object *cq = object_of(state, 2);

	bfj_note_call(&judge_of(state)->base, parse_record("call destroy target=2"));
	bfj_check_return(&judge_of(state)->calls, parse_record("return destroy result=ebusy"));
	assert_true(cq->alive && cq->destroy_refused);
}

static void a_post_must_refuse_too_many_sges_and_may_find_its_queue_full(void **state)
{
	struct calls *calls = &judge_of(state)->calls;
	struct admission admission;

	bfj_request(
		calls,
		parse_record("request post target=3 api=post_send op=send sge=0:1:0 sge=1:1:0"));
	bfj_admit(calls, calls->batch.items[0], (uint32_t[]){ 1, 1 }, &admission);
	assert_int_equal(admission.reasons[REFUSAL_FULL], NEVER);
	bfj_admit(calls, calls->batch.items[0], (uint32_t[]){ 2, 2 }, &admission);
	assert_int_equal(admission.reasons[REFUSAL_FULL], MAYBE);
	assert_int_equal(admission.reasons[REFUSAL_SEND_SGES], SURELY);
	assert_int_equal(admission.chief, REFUSAL_SEND_SGES);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		PAIR_TEST(each_call_follows_its_row),
		cmocka_unit_test(only_an_older_virtual_nic_may_refuse_its_limit),
		PAIR_TEST(a_refused_destroy_leaves_its_object),
		PAIR_TEST(a_post_must_refuse_too_many_sges_and_may_find_its_queue_full),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
