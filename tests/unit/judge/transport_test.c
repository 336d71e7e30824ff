/* The layer of transport: which outcomes it finds for a send, and when it looks again. */
#include <stdlib.h>

#include "tests/unit/judge/fixture.h"

#define REQUEST(rest) "request post target=3 api=post_send flags=signaled " rest
#define WRITE_TO(remote) REQUEST("op=write sge=0x1008:4:0x11 " remote)

static struct request *post(struct bf_judge *judge, const char *line)
{
	struct request *request = bfj_new_request(&judge->transport, parse_record(line));

	bfj_add_request(&judge->queues, request, REQUEST_POSTED);
	if (request->action == ACTION_RECEIVE)
		bfj_post_receive(&judge->queues, request);
	else
		bfj_submit(&judge->transport, request);
	bfj_advance(&judge->transport);
	return request;
}

static void each_fault_gets_its_status(void **state BF_UNUSED)
{
	static const struct {
		const char *request;
		enum fault fault;
		uint32_t statuses;
	} cases[] = {
		{ WRITE_TO("remote=0x2008 rkey=0x22"), FAULT_NONE, STATUS(SUCCESS) },
		{ WRITE_TO("remote=0x2015 rkey=0x22"), FAULT_BAD_RKEY, STATUS(REM_ACCESS_ERR) },
		{ WRITE_TO("remote=0x1008 rkey=0x11"), FAULT_BAD_RKEY, STATUS(REM_ACCESS_ERR) },
		{ REQUEST("op=send sge=0x1008:4:0x12"), FAULT_BAD_LKEY, STATUS(LOC_PROT_ERR) },
		{ REQUEST("op=cmp_swap sge=0x1008:8:0x11"), FAULT_BAD_OPCODE, ANY_ERROR },
	};

	for (size_t i = 0; i < BF_COUNT(cases); i++) {
		const struct request *send;
		struct fixture fixture;

		fixture_open(&fixture, PAIR);
		send = post(fixture.judge, cases[i].request);
		assert_int_equal(send->outcome.fault, cases[i].fault);
		assert_int_equal(send->outcome.statuses, cases[i].statuses);
		fixture_close(&fixture);
	}
}

static void a_send_waits_for_its_receive(void **state)
{
	struct request *send = post(judge_of(state), REQUEST("op=send sge=0x1008:4:0x11"));
	struct request *receive;

	assert_false(send->progress.ran);
	receive = post(judge_of(state), "request post_recv target=5 sge=0x2008:3:0x22");
	assert_ptr_equal(send->arrival.receive, receive);
	assert_int_equal(send->arrival.statuses, STATUS(LOC_LEN_ERR));
	assert_int_equal(send->outcome.statuses, STATUS(REM_INV_REQ_ERR));
}

static void what_follows_a_failure_is_flushed(void **state)
{
	post(judge_of(state), WRITE_TO("remote=0x2008 rkey=0x23"));
	assert_int_equal(
		post(judge_of(state), WRITE_TO("remote=0x2008 rkey=0x22"))->outcome.statuses,
		STATUS(WR_FLUSH_ERR));
}

static void a_change_in_flight_widens_the_outcome(void **state)
{
	struct bf_judge *judge = judge_of(state);
	struct request *write = post(judge, WRITE_TO("remote=0x2008 rkey=0x22"));
	struct region *mr = object_of(state, 7);

	bfj_change_region(&judge->transport, mr, NULL);
	mr->access = 0;
	bfj_advance(&judge->transport);
	assert_int_equal(write->outcome.statuses, STATUS(SUCCESS) | STATUS(REM_ACCESS_ERR));
}

static uint32_t statuses_with_timeout(const char *header, const char *timeout)
{
	char *whole = bf_format("%s%s", header, PAIR_CALLS),
	     *trace = edit_trace(whole, "timeout=14", timeout);
	struct fixture fixture;
	uint32_t statuses;

	fixture_open(&fixture, trace);
	statuses = post(fixture.judge, WRITE_TO("remote=0x2008 rkey=0x22"))->outcome.statuses;
	fixture_close(&fixture);
	free(trace);
	free(whole);
	return statuses;
}

static void software_needs_a_longer_timeout_than_a_card(void **state BF_UNUSED)
{
	const char *card = HEADER_OF("mlx5", "65", "mlx5"), *rxe = HEADER_OF("rxe", "65", "rxe");

	assert_int_equal(statuses_with_timeout(card, "timeout=8"), STATUS(SUCCESS));
	assert_true(statuses_with_timeout(rxe, "timeout=13") & STATUS(RETRY_EXC_ERR));
	assert_int_equal(statuses_with_timeout(rxe, "timeout=14"), STATUS(SUCCESS));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		PAIR_TEST(each_fault_gets_its_status),
		PAIR_TEST(a_send_waits_for_its_receive),
		PAIR_TEST(what_follows_a_failure_is_flushed),
		PAIR_TEST(a_change_in_flight_widens_the_outcome),
		cmocka_unit_test(software_needs_a_longer_timeout_than_a_card),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
