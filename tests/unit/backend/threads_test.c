/* The scheduler and the checks of threads, with real locks of libmlx5 and with made-up accesses. */
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "harness/backend/lock_order.h"
#include "harness/backend/locks.h"
#include "harness/backend/threads.h"
#include "harness/trace/access.h"
#include "src/vnic/control.h"

#include <cmocka.h>

#define SEEDS 200

static struct bf_backend *backend;
static struct ibv_cq_ex *cqs[3];
static struct ibv_qp *qps[3];
static uint32_t *words;

static struct run {
	const char *scripts[2];
	char log[64];	    /* the steps, as they were taken */
	char conflicts[64]; /* a letter for each, by its kind */
	char detail[320];
	enum bf_lock lock;
	unsigned met; /* threads that have come to step m */
} run;
static unsigned free_run;

static void append(char *text, char letter)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&lock);
	text[strlen(text)] = letter;
	pthread_mutex_unlock(&lock);
}

/* Leaves a flushed receive in a CQ, so that ibv_start_poll keeps its lock. */
static void fill_cq(unsigned index)
{
	struct ibv_recv_wr receive = { 0 }, *bad;

	assert_int_equal(ibv_post_recv(qps[index], &receive, &bad), 0);
	bf_vnic_step();
}

static int open_cqs(BF_UNUSED void **state)
{
	struct bf_backend_target target = { "virt_mlx5", .gid_index = -1 };
	struct ibv_context *context;
	struct bf_error error;

	words = bf_alloc(2, sizeof(*words));
	backend = bf_backend_open(&target, &error);
	assert_non_null(backend);
	context = backend_context(backend, BF_SIDE_LOCAL);
	for (size_t i = 0; i < BF_COUNT(cqs); i++) {
		struct ibv_qp_init_attr init = { .cap = { 1, 8, 1, 1, 0 }, .qp_type = IBV_QPT_RC };
		struct ibv_qp_attr attributes = { .qp_state = IBV_QPS_INIT, .port_num = 1 };

		cqs[i] = ibv_create_cq_ex(context, &(struct ibv_cq_init_attr_ex){ .cqe = 8 });
		init.send_cq = init.recv_cq = ibv_cq_ex_to_cq(cqs[i]);
		qps[i] = ibv_create_qp(ibv_alloc_pd(context), &init);
		assert_false(ibv_modify_qp(qps[i], &attributes,
					   IBV_QP_STATE | IBV_QP_PORT | IBV_QP_PKEY_INDEX |
						   IBV_QP_ACCESS_FLAGS));
		attributes.qp_state = IBV_QPS_ERR;
		assert_false(ibv_modify_qp(qps[i], &attributes, IBV_QP_STATE));
	}
	return 0;
}

static int close_cqs(BF_UNUSED void **state)
{
	backend_forget_locks();
	for (size_t i = 0; i < BF_COUNT(cqs); i++) {
		struct ibv_pd *pd = qps[i]->pd;

		assert_false(ibv_destroy_qp(qps[i]) || ibv_destroy_cq(ibv_cq_ex_to_cq(cqs[i])) ||
			     ibv_dealloc_pd(pd));
	}
	bf_backend_close(backend);
	free(words);
	return 0;
}

static void meet(void)
{
	__atomic_add_fetch(&run.met, 1, __ATOMIC_SEQ_CST);
	while (__atomic_load_n(&run.met, __ATOMIC_SEQ_CST) < 2)
		sched_yield();
}

/*
 * A, B and C take the lock of a CQ, and a, b and c release it. r and w read and write one word, and
 * x writes the next, or s swaps it. R reads as if in fill_cq. k is a command to the kernel. ( and )
 * stand around a round, and at m a thread waits for the other to get there. Any other letter only
 * shows in the log.
 */
static void take_step(char step)
{
	struct ibv_port_attr port;

	if (strchr("ABC", step))
		ibv_start_poll(cqs[step - 'A'], &(struct ibv_poll_cq_attr){ 0 });
	else if (strchr("abc", step))
		ibv_end_poll(cqs[step - 'a']);
	else if (step == 'r')
		bf_library_access(words, sizeof(*words), false, NULL, NULL);
	else if (step == 'R')
		bf_library_access(words, sizeof(*words), false, (const char *)fill_cq + 1, NULL);
	else if (step == 'w' || step == 'x')
		bf_library_access(&words[step == 'x'], sizeof(*words), true, NULL, NULL);
	else if (step == 's')
		bf_library_exchange(&words[1]);
	else if (step == 'k')
		ibv_query_port(cqs[0]->context, 1, &port);
	else if (step == '(')
		backend_enter_round();
	else if (step == ')')
		backend_leave_round();
	else if (step == 'm')
		meet();
	append(run.log, step);
}

/* A script is one call: a creation if it starts with `+`, and otherwise a poll. */
static void run_script(BF_UNUSED void *context, unsigned thread)
{
	const char *script = run.scripts[thread];
	struct bf_record call, reply;

	bf_record_init(&call, BF_RECORD_CALL, *script == '+' ? BF_OP_CREATE_QP : BF_OP_POLL);
	if (*script == '+')
		SET(&call, ID, 1);
	bf_record_init(&reply, BF_RECORD_RETURN, call.op);
	backend_enter_call(backend, &call);
	backend_begin_locks(backend, &call);
	for (script += *script == '+'; *script; script++)
		take_step(*script);
	backend_end_locks(&reply);
	backend_leave_call(backend, &call);
	append(run.log, "01"[thread]);
	run.lock = BF_MAX(run.lock, GET(&reply, LOCK));
}

static void take_record(BF_UNUSED void *context, struct bf_record *record)
{
	if (record->kind != BF_RECORD_CONFLICT)
		return;
	append(run.conflicts, *bf_word_text(bf_words_conflict, GET(record, CONFLICT)));
	if (!*run.detail)
		snprintf(run.detail, sizeof(run.detail), "%.*s", (int)record->byte_count,
			 record->bytes);
}

static const char *conflicts(const char *first, const char *second, unsigned seed)
{
	struct bf_backend_sink sink = { take_record, NULL };
	struct bf_threads threads = { 2, seed, seed ? 3 : 0, run_script, NULL, &sink, free_run };

	run = (struct run){ .scripts = { first, second } };
	for (unsigned i = 0; i < BF_COUNT(cqs); i++)
		for (size_t j = 0; j < BF_COUNT(run.scripts); j++)
			for (const char *at = run.scripts[j]; (at = strchr(at, "ABC"[i])); at++)
				fill_cq(i);
	/* So that an instrumented libmlx5 adds no accesses to those of the scripts. */
	bf_running_threads = -1;
	assert_int_equal(bf_backend_run_threads(backend, &threads), 0);
	lock_order_finish(backend->lock_order, &sink);
	return run.conflicts;
}

static void accesses_race_unless_a_lock_orders_them(BF_UNUSED void **state)
{
	assert_string_equal(conflicts("w", "w", 0), "w");
	assert_string_equal(conflicts("w", "r", 0), "r");
	assert_string_equal(conflicts("r", "w", 0), "r");
	assert_string_equal(conflicts("Aaw", "Awa", 0), "w");
	assert_string_equal(conflicts("Awa", "Bwb", 0), "w");
	assert_string_equal(conflicts("sw", "sw", 0), "w");
	assert_string_equal(conflicts("ws", "sw", 0), "");
	assert_string_equal(conflicts("r", "r", 0), "");
	assert_string_equal(conflicts("w", "x", 0), "");
	for (unsigned seed = 0; seed < SEEDS; seed++)
		assert_string_equal(conflicts("Arwa", "Arwa", seed), "");
}

static void opposite_orders_show_unless_a_third_lock_is_around_both(BF_UNUSED void **state)
{
	assert_string_equal(conflicts("ABba", "BAab", 0), "b");
	for (unsigned seed = 0; seed < SEEDS; seed++) {
		assert_string_equal(conflicts("ABba", "ABba", seed), "");
		assert_string_equal(conflicts("CABbac", "CBAabc", seed), "");
	}
}

static void a_cycle_of_any_length_shows_also_in_one_thread(BF_UNUSED void **state)
{
	assert_string_equal(conflicts("ABbaBAab", "", 0), "b");
	assert_string_equal(conflicts("ABbaBCcb", "CAac", 0), "b");
	assert_string_equal(conflicts("ABbaBCcb", "ACca", 0), "");
}

static void a_deadlock_names_both_threads_and_leaves_the_locks_free(BF_UNUSED void **state)
{
	unsigned seed = 1;

	while (seed < SEEDS && strcmp(conflicts("ABba", "BAab", seed), "db") != 0)
		seed++;
	assert_string_equal(run.conflicts, "db");
	assert_non_null(strstr(run.detail, "thread 1 in poll waits for the lock that thread 2"));
	assert_non_null(strstr(run.detail, "waits for the lock that thread 1 took in "));
	assert_non_null(strstr(run.detail, "libmlx5"));
	assert_int_equal(run.lock, 0);
	assert_string_equal(conflicts("ABba", "ABba", 0), "");
}

static void no_thread_can_release_the_lock_of_another(BF_UNUSED void **state)
{
	unsigned seed = 1;

	do
		conflicts("Arrrrrrrra", "ra", seed++);
	while (seed < SEEDS && !(*run.log == 'A' && strstr(run.log, "a1r")));
	assert_int_not_equal(seed, SEEDS);
	assert_int_equal(run.lock, BF_LOCK_NOT_HELD);
}

static void a_seed_gives_one_order_and_seeds_differ(BF_UNUSED void **state)
{
	char logs[SEEDS][sizeof(run.log)];
	unsigned different = 0;

	for (unsigned seed = 0; seed < SEEDS; seed++) {
		bool is_new = true;

		conflicts("rArra", "xBxxb", seed);
		memcpy(logs[seed], run.log, sizeof(run.log));
		conflicts("rArra", "xBxxb", seed);
		assert_string_equal(run.log, logs[seed]);
		for (unsigned i = 0; i < seed; i++)
			is_new &= strcmp(logs[i], logs[seed]) != 0;
		different += is_new;
	}
	assert_string_equal(logs[0], "rArra0xBxxb1");
	assert_in_range(different, 6, SEEDS);
}

static ptrdiff_t place_of(char step)
{
	return strchr(run.log, step) - run.log;
}

static void calls_return_in_the_order_of_their_effects(BF_UNUSED void **state)
{
	bool has_overtaken = false;

	for (unsigned seed = 0; seed < SEEDS; seed++) {
		conflicts("AarCc", "Bb", seed);
		assert_int_equal(place_of('a') < place_of('b'), place_of('0') < place_of('1'));
		conflicts("+kyAa", "Bb", seed);
		assert_int_equal(place_of('y') < place_of('b'), place_of('0') < place_of('1'));
		conflicts("+kyAa", "+kzBb", seed);
		assert_int_equal(place_of('y') < place_of('z'), place_of('0') < place_of('1'));
		has_overtaken |= place_of('y') < place_of('z') && place_of('b') < place_of('A');
	}
	assert_true(has_overtaken);
}

static int free_threads(BF_UNUSED void **state)
{
	backend->devices->shared = true;
	free_run = 1;
	return 0;
}

static int schedule_threads(BF_UNUSED void **state)
{
	backend->devices->shared = false;
	free_run = 0;
	return 0;
}

/* Threads that took turns would wait at m for ever. */
static void free_calls_overlap_and_return_by_phase_and_lock(BF_UNUSED void **state)
{
	for (unsigned seed = 0; seed < SEEDS / 10; seed++) {
		conflicts("+(Aam)", "(mBb)", seed);
		assert_true(place_of('1') < place_of('0'));
		conflicts("(mAya)", "(mAza)", seed);
		assert_int_equal(place_of('y') < place_of('z'), place_of('0') < place_of('1'));
		assert_string_equal(run.conflicts, "");
	}
}

static void a_free_call_may_wait_for_a_lock_beyond_its_round(BF_UNUSED void **state)
{
	assert_string_equal(conflicts("(Am)ya", "(mAza)", 0), "");
	assert_true(place_of('0') < place_of('z'));
	assert_string_equal(conflicts("(AmBba)", "(BmAab)", 0), "d");
	assert_int_equal(run.lock, 0);
}

static void races_of_other_functions_are_kept_apart(BF_UNUSED void **state)
{
	assert_string_equal(conflicts("rr", "w", 0), "r");
	assert_string_equal(conflicts("Rr", "w", 0), "rr");
	assert_string_equal(conflicts("R", "w", 0), "r");
	assert_non_null(strstr(run.detail, "reads in fill_cq, "));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(accesses_race_unless_a_lock_orders_them),
		cmocka_unit_test(opposite_orders_show_unless_a_third_lock_is_around_both),
		cmocka_unit_test(a_cycle_of_any_length_shows_also_in_one_thread),
		cmocka_unit_test(a_deadlock_names_both_threads_and_leaves_the_locks_free),
		cmocka_unit_test(no_thread_can_release_the_lock_of_another),
		cmocka_unit_test(a_seed_gives_one_order_and_seeds_differ),
		cmocka_unit_test(calls_return_in_the_order_of_their_effects),
		cmocka_unit_test(races_of_other_functions_are_kept_apart),
		cmocka_unit_test_setup_teardown(free_calls_overlap_and_return_by_phase_and_lock,
						free_threads, schedule_threads),
		cmocka_unit_test_setup_teardown(a_free_call_may_wait_for_a_lock_beyond_its_round,
						free_threads, schedule_threads),
	};

	return cmocka_run_group_tests(tests, open_cqs, close_cqs);
}
