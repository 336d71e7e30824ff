/* The locks of the real libmlx5 are followed: a poll session's calls are each unbalanced alone. */
#include <setjmp.h>
#include <stdarg.h>

#include "harness/backend/locks.h"
#include "harness/backend/objects.h"
#include "harness/trace/access.h"
#include "src/vnic/control.h"

#include <cmocka.h>

static struct bf_backend *backend;
static struct ibv_cq_ex *cq;
static struct ibv_qp *qp;

/* Leaves flushed receives in the CQ. */
static int open_cq(BF_UNUSED void **state)
{
	struct bf_backend_target target = { "virt_mlx5", .gid_index = -1 };
	struct ibv_qp_attr attributes = { .qp_state = IBV_QPS_INIT, .port_num = 1 };
	struct ibv_qp_init_attr init = { .cap = { 1, 8, 1, 1, 0 }, .qp_type = IBV_QPT_RC };
	struct ibv_recv_wr receive = { 0 }, *bad;
	struct ibv_context *context;
	struct bf_error error;

	backend = bf_backend_open(&target, &error);
	assert_non_null(backend);
	context = backend_context(backend, BF_SIDE_LOCAL);
	cq = ibv_create_cq_ex(context, &(struct ibv_cq_init_attr_ex){ .cqe = 8 });
	init.send_cq = init.recv_cq = ibv_cq_ex_to_cq(cq);
	qp = ibv_create_qp(ibv_alloc_pd(context), &init);
	assert_false(ibv_modify_qp(qp, &attributes,
				   IBV_QP_STATE | IBV_QP_PORT | IBV_QP_PKEY_INDEX |
					   IBV_QP_ACCESS_FLAGS));
	attributes.qp_state = IBV_QPS_ERR;
	assert_false(ibv_modify_qp(qp, &attributes, IBV_QP_STATE));
	for (unsigned i = 0; i < init.cap.max_recv_wr; i++)
		assert_int_equal(ibv_post_recv(qp, &receive, &bad), 0);
	bf_vnic_step();
	return 0;
}

static int close_cq(BF_UNUSED void **state)
{
	struct ibv_pd *pd = qp->pd;

	backend_forget_locks();
	assert_false(ibv_destroy_qp(qp) || ibv_destroy_cq(ibv_cq_ex_to_cq(cq)) ||
		     ibv_dealloc_pd(pd));
	bf_backend_close(backend);
	return 0;
}

/* `steps` has an `s` for each ibv_start_poll and an `e` for each ibv_end_poll. */
static enum bf_lock call_as(enum bf_op op, const char *steps)
{
	struct bf_record call, reply;

	bf_record_init(&call, BF_RECORD_CALL, op);
	bf_record_init(&reply, BF_RECORD_RETURN, op);
	SET(&call, TARGET, 1);
	backend_begin_locks(backend, &call);
	for (; *steps; steps++) {
		if (*steps == 's')
			assert_int_equal(ibv_start_poll(cq, &(struct ibv_poll_cq_attr){ 0 }), 0);
		else
			ibv_end_poll(cq);
	}
	backend_end_locks(&reply);
	return GET(&reply, LOCK);
}

static void each_imbalance_shows_and_leaves_the_lock_free(BF_UNUSED void **state)
{
	assert_int_equal(call_as(BF_OP_POLL, "s"), BF_LOCK_KEPT);
	assert_int_equal(call_as(BF_OP_POLL, "see"), BF_LOCK_NOT_HELD);
	assert_int_equal(call_as(BF_OP_POLL, "sse"), BF_LOCK_TAKEN_TWICE);
	assert_int_equal(call_as(BF_OP_POLL, "se"), 0);
}

static void a_session_keeps_its_lock_until_it_ends(BF_UNUSED void **state)
{
	assert_int_equal(call_as(BF_OP_START_POLL, "s"), BF_LOCK_KEPT);
	assert_int_equal(call_as(BF_OP_ALLOC_PD, ""), 0);
	assert_int_equal(call_as(BF_OP_END_POLL, "e"), 0);
	assert_int_equal(call_as(BF_OP_START_POLL, "s"), BF_LOCK_KEPT);
	assert_int_equal(call_as(BF_OP_END_POLL, ""), BF_LOCK_KEPT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_imbalance_shows_and_leaves_the_lock_free),
		cmocka_unit_test(a_session_keeps_its_lock_until_it_ends),
	};

	return cmocka_run_group_tests(tests, open_cq, close_cq);
}
