/* Threads: calls count in the order in which they return, and conflicts are violations. */
#include "tests/unit/judge/fixture.h"

/* clang-format off */
#define BEGUN_WRITE(id) \
	"request post target=3 api=post_send wr_id=" id " op=write flags=signaled sge=0x1008:4:0x11 remote=0x2008 rkey=0x22\n" \
	"call batch target=3 count=1\n"
#define OVERTAKEN \
	PAIR "switch thread=1\n" BEGUN_WRITE("1") "switch thread=2\n" WRITE("2", "0x22") \
	"switch thread=1\n" WRITE("1", "0x22") "switch thread=0\n"
#define EFA HEADER_OF("efa", "65.0", "efa") CALL("create_cq", "id=2 cqe=8 via=plain", "cqe=8")
#define FAILED_POLL FAILED_CALL("poll", "target=2 count=1", "einval", "returned=-22")
#define FULL HEADER_OF("mlx5", "65.0", "mlx5|virtual") PAIR_CALLS WRITE("1", "0x22") WRITE("2", "0x22")

static void the_order_of_the_returns_is_the_only_one(void **state BF_UNUSED)
{
	static const struct judged_trace cases[] = {
		{ OVERTAKEN WRITTEN("2") WRITTEN("1") SETTLED, "" },
		{ OVERTAKEN WRITTEN("1"), "completion.order" },
		{ OVERTAKEN WRITTEN("2") WRITTEN("1") WRITTEN("1"), "completion.extra" },
		{ FULL "switch thread=2 beside_poll=yes\n" WRITE("3", "0x22"), "" },
		{ FULL "switch thread=2\n" WRITE("3", "0x22"), "call.result" },
		{ FULL "switch thread=2 beside_poll=yes\nswitch thread=0\n" WRITE("3", "0x22"), "call.result" },
		{ EFA "switch thread=2 beside_stop=yes free_run=1\n" FAILED_POLL, "" },
		{ EFA "switch thread=2 beside_stop=yes\n" FAILED_POLL, "poll.result" },
		{ EFA "switch thread=2 free_run=1\n" FAILED_POLL, "poll.result" },
		{ PAIR "switch thread=2 beside_stop=yes free_run=1\n" FAILED_POLL, "poll.result" },
	};

	assert_verdicts(cases, BF_COUNT(cases));
}

static void each_conflict_is_a_violation(void **state BF_UNUSED)
{
	static const struct judged_trace cases[] = {
		{ PAIR "conflict conflict=write_write text=\"poll poll\"\n", "threads.race" },
		{ PAIR "conflict conflict=read_write text=\"poll resize_cq\"\n"
		       "conflict conflict=read_write text=\"resize_cq poll\"\n", "threads.race threads.race" },
		{ PAIR "conflict conflict=read_write text=\"poll poll take give\"\n"
		       "conflict conflict=read_write text=\"poll poll take give\"\n"
		       "conflict conflict=read_write text=\"poll poll take keep\"\n", "threads.race threads.race" },
		{ PAIR "conflict conflict=both_orders text=\"destroy_qp modify_qp\"\n", "threads.locks" },
		{ PAIR "conflict conflict=deadlock\n", "threads.locks" },
	};

	assert_verdicts(cases, BF_COUNT(cases));
}
/* clang-format on */

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_order_of_the_returns_is_the_only_one),
		cmocka_unit_test(each_conflict_is_a_violation),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
