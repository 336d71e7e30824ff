/* The layer of queues, with outcomes that the tests predict in place of the transport. */
#include "tests/unit/judge/fixture.h"

#define REQUEST(rest) "request post target=3 api=post_send sge=0x1008:4:0x11 " rest

static struct request *read_request(void **state, const char *line)
{
	struct bf_judge *judge = judge_of(state);
	struct request *request = bfj_arena_zeroed(&judge->base.arena, sizeof(*request));

	assert_true(bfj_read_request(&judge->queues, request, parse_record(line)));
	bfj_add_request(&judge->queues, request, REQUEST_POSTED);
	return request;
}

static void predict(struct queues *queues, struct request *send, uint32_t statuses)
{
	bfj_predict(queues, send,
		    &(struct outcome){ statuses, .fails = certainty_in(statuses, ANY_ERROR) });
	bfj_update_owed_send(queues, send);
	bfj_note_run(&send->progress, 0);
}

static void the_table_says_which_qps_lack_an_opcode(void **state)
{
	struct queues *queues = &judge_of(state)->queues;
	struct request *read = read_request(state, REQUEST("op=read"));
	struct request *write = read_request(state, REQUEST("op=write_imm"));

	assert_false(bfj_lacks_opcode(queues, read));
	/* The device has no atomics. */
	assert_true(bfj_lacks_opcode(queues, read_request(state, REQUEST("op=fetch_add"))));
	read->qp->type = BF_QP_UC;
	assert_true(bfj_lacks_opcode(queues, read));
	assert_false(bfj_lacks_opcode(queues, write));
	assert_ptr_equal(bfj_request_type(BF_OP_POST, IBV_WR_BIND_MW), &bfj_invalid_request);
	assert_ptr_equal(bfj_request_type(BF_OP_POST, BF_WR_INVALID), &bfj_invalid_request);
}

static void an_unsignaled_send_owes_a_completion_as_surely_as_it_fails(void **state)
{
	struct queues *queues = &judge_of(state)->queues;
	struct request *send = read_request(state, REQUEST("op=write"));
	const struct qp *qp = send->qp;

	bfj_enqueue(queues, send);
	predict(queues, send, STATUS(REM_ACCESS_ERR));
	assert_int_equal(qp->send_cq->owed.certain, 1);
	assert_int_equal(bfj_will_flush(queues, qp), SURELY);
	predict(queues, send, STATUS(SUCCESS));
	assert_int_equal(qp->send_cq->owed.certain, 0);
	assert_int_equal(qp->send_cq->owed.possible, 1);
	assert_int_equal(bfj_will_flush(queues, qp), MAYBE);
	assert_true(send->entry.inexact);
	bfj_retire(queues, send, REQUEST_PASSED);
	assert_int_equal(queues->owed.possible, 0);
}

static void an_error_flushes_the_receives_and_may_overrun_their_cq(void **state)
{
	struct queues *queues = &judge_of(state)->queues;
	struct qp *qp = object_of(state, 5);

	for (unsigned i = 0; i < qp->receive_cq->size; i++)
		bfj_post_receive(queues, read_request(state, "request post_recv target=5"));
	assert_int_equal(queues->owed.certain, 0);
	bfj_force_error(queues, qp);
	assert_int_equal(qp->receive_cq->owed.certain, qp->receive_cq->size);
	assert_false(qp->receive_cq->may_overrun);
	bfj_post_receive(queues, read_request(state, "request post_recv target=5"));
	assert_true(qp->receive_cq->may_overrun);
}

static void a_tainted_cq_taints_only_its_own_qps(void **state)
{
	struct qp *qp = object_of(state, 3), *other = object_of(state, 5);

	bfj_taint(&judge_of(state)->queues, &qp->send_cq->object);
	assert_true(qp->object.tainted && qp->object.undefined);
	assert_false(other->object.tainted);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		PAIR_TEST(the_table_says_which_qps_lack_an_opcode),
		PAIR_TEST(an_unsignaled_send_owes_a_completion_as_surely_as_it_fails),
		PAIR_TEST(an_error_flushes_the_receives_and_may_overrun_their_cq),
		PAIR_TEST(a_tainted_cq_taints_only_its_own_qps),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
