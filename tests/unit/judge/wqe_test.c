/* Each field of a WQE that a virtual NIC shows is held against its request. */
#include <stdlib.h>
#include <string.h>

#include "tests/unit/judge/fixture.h"

/* clang-format off */
#define MLX5 "badflow-trace 1\ndevice name=\"d\" provider=\"any\" firmware=\"\" library=\"1\" " \
	"features=rc|ud|read|write|atomic|mw2|invalidate|mlx5|infiniband|virtual|loopback max_cqe=64 ports=1 mtu_bytes=4096\n" PAIR_CALLS

static const char atomic[] = MLX5
	POST("post", "3", "wr_id=2 op=cmp_swap sge=0x1008:8:0x11 remote=0x2008 rkey=0x22 compare=1 swap=2")
	"wqe post qp_num=30 op=cmp_swap flags=none remote=0x2008 rkey=0x22 compare=1 swap=2 sge=0x1008:8:0x11\n";

static const char receive[] = MLX5 RECEIVE "wqe post_recv qp_num=50 sge=0x2008:16:0x22\n";

static const char bind[] = MLX5
	CALL("reg_mr", "id=8 pd=1 address=0x2008 len=16 access=local_write|mw_bind", "lkey=0x33 rkey=0x33")
	CALL("alloc_mw", "id=9 pd=1 mw_type=2", "rkey=0x100")
	POST("post_bind", "3", "wr_id=1 mw=9 mr=8 address=0x2008 len=8 access=remote_read rkey=0x101")
	POST("post", "3", "wr_id=2 op=send")
	"wqe post qp_num=30 op=0x8 remote=0x2008 len=8 access=remote_read rkey=0x101\n"
	"wqe post qp_num=30 op=send flags=none small_fence=yes\n";

/* `old` is replaced in the WQEs. */
static const struct {
	const char *trace, *old, *new, *check;
} cases[] = {
	{ atomic, "compare=1", "compare=2", "wqe.compare" },
	{ atomic, "swap=2", "swap=1", "wqe.swap" },
	{ atomic, "flags=none", "flags=solicited", "wqe.flags" },
	{ atomic, "swap=2", "swap=2 srq_num=1", "wqe.srq_num" },
	{ receive, ":16:", ":15:", "wqe.sge" },
	{ receive, "0x22", "0x22 sge=0x1008:1:0x11", "wqe.sge" },
	{ bind, "rkey=0x101", "rkey=0x102", "wqe.rkey" },
	{ bind, "remote=0x2008", "remote=0", "wqe.remote" },
	{ bind, "len=8", "len=9", "wqe.len" },
	{ bind, "remote_read", "remote_write", "wqe.access" },
	{ bind, "small_fence=yes", "small_fence=no", "wqe.small_fence" },
};
/* clang-format on */

static void assert_first_violation(const char *trace, const char *check)
{
	struct fixture fixture;

	fixture_open(&fixture, trace);
	assert_string_equal(fixture.judge->checks.violation_count
				    ? fixture.judge->checks.violations->check
				    : "",
			    check);
	fixture_close(&fixture);
}

static void each_wrong_field_is_named(void **state BF_UNUSED)
{
	for (size_t i = 0; i < BF_COUNT(cases); i++) {
		const char *trace = cases[i].trace, *wqe = strstr(trace, "\nwqe ");
		char *end = edit_trace(wqe, cases[i].old, cases[i].new);
		char *wrong = bf_format("%.*s%s", (int)(wqe - trace), trace, end);

		assert_first_violation(trace, "");
		assert_first_violation(wrong, cases[i].check);
		free(wrong);
		free(end);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(each_wrong_field_is_named) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
