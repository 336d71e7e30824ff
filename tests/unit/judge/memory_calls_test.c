/* The calls on domains and memory: each check fails on a wrong trace, and passes on the right one.
 */
#include <stdlib.h>
#include <string.h>

#include "tests/unit/judge/fixture.h"

/* clang-format off */
#define PARENT CALL("parent_domain", "id=10 pd=1 allocator=own", "")
#define CQ(results) CALL("create_cq", "id=11 pd=10 cqe=8 via=ex", "cqe=8 " results)
#define OWN_CQ PARENT CQ("blocks=2 asked=cq|dbr")
#define MR(results) CALL("reg_mr", "id=10 pd=1 address=0x1008 len=16", "lkey=0x33 rkey=0x33 " results)
#define PAGED CALL("reg_mr", "id=10 pd=1 address=0x1008 len=16 access=on_demand", "lkey=0x33 rkey=0x33")
#define DM CALL("alloc_dm", "id=10 len=32 address=0x2000", "")
#define NULL_MR CALL("alloc_null_mr", "id=10 pd=1", "lkey=0x700 rkey=0")
#define FROM_NULL POST("post", "3", "wr_id=1 op=write flags=signaled sge=0x1008:4:0x700 remote=0x2008 rkey=0x22") \
	WRITTEN("1") SETTLED

static const struct {
	const char *trace, *violation;
} cases[] = {
	{ OWN_CQ CALL("destroy", "target=11", "blocks=0"), "" },
	{ OWN_CQ CALL("destroy", "target=11", "blocks=1"), "allocator.blocks none kept" },
	{ OWN_CQ FAILED_CALL("destroy", "target=11", "eio", "injected=yes blocks=1"), "allocator.blocks none freed" },
	{ OWN_CQ CALL("destroy", "target=11", "blocks=0 wrong_callback=pd_context"), "allocator.callback none pd_context" },
	{ PARENT FAILED_CALL("create_cq", "id=11 pd=10 cqe=8", "enomem", "injected=yes blocks=1"), "allocator.blocks none kept" },
	{ PARENT CQ("blocks=2 asked=qp|dbr"), "allocator.asked none qp|dbr" },
	{ PARENT CQ("blocks=0 asked=none"), "allocator.asked none none" },
	{ OWN_CQ CALL("destroy", "target=10", ""), "call.result in_use ok" },
	{ CALL("alloc_td", "id=9", "") CALL("parent_domain", "id=10 pd=1 td=9", "") CALL("destroy", "target=9", ""), "call.result in_use ok" },
	{ CALL("parent_domain", "id=10 pd=1 domain_flags=0x8", ""), "call.result comp_mask ok" },

	{ MR("in_context=yes its_pd=1 mr_addr=0x1008 mr_length=16"), "" },
	{ MR("in_context=no"), "call.member.in_context none wrong" },
	{ MR("its_pd=0"), "call.member.its_pd none wrong" },
	{ MR("mr_addr=0"), "call.member.mr_addr none wrong" },
	{ CALL("rereg_mr", "target=6 change=translation address=0x1000 len=8", "lkey=0x11 rkey=0x11 mr_length=16"), "call.member.mr_length none wrong" },
	{ FAILED_CALL("rereg_mr", "target=6 change=translation address=0x1000 len=0", "einval", "returned=-1 lkey=0x12"), "call.member.lkey none wrong" },
	{ FAILED_CALL("rereg_mr", "target=6 change=access", "eio", "returned=-1 injected=yes"), "call.result.rereg_code none input" },
	{ CALL("import_mr", "id=10 target=6 pd=1", "lkey=0x11 rkey=0x11 mr_length=16"), "" },
	{ CALL("import_mr", "id=10 target=6 pd=1", "lkey=0x11 rkey=0x22"), "call.member.rkey none wrong" },
	{ CALL("import_pd", "id=10 target=1", "") CALL("destroy", "target=10", ""), "call.result in_use ok" },
	{ CALL("reg_mr", "id=10 pd=1 address=0x1008 len=16 verb=ex reg_mask=addr|fd_offset", ""), "call.result reg_mask ok" },
	{ CALL("reg_mr", "id=10 pd=1 address=0x20000 len=16 backing=unmapped", ""), "call.result unmapped ok" },
	{ CALL("reg_mr", "id=10 pd=1 address=0x1000 iova=0x1000 len=4097 verb=dmabuf backing=dmabuf file_len=4096", ""), "call.result range ok" },

	{ PAGED CALL("advise_mr", "pd=1 advice=prefetch sge=0x1008:16:0x33", ""), "" },
	{ PAGED FAILED_CALL("advise_mr", "pd=1 advice=prefetch sge=0x1008:16:0x33", "efault", ""), "call.result none efault" },
	{ PAGED CALL("advise_mr", "pd=1 advice=prefetch_write sge=0x1008:16:0x33", ""), "call.result rights ok" },
	{ CALL("advise_mr", "pd=1 advice=prefetch sge=0x1008:16:0x11", ""), "call.result pinned ok" },

	{ DM CALL("copy_to_dm", "target=10 offset=8 len=4 address=0x1000", "") DELIVERED, "" },
	{ DM CALL("copy_to_dm", "target=10 offset=4 len=4 address=0x1000", "") DELIVERED, "memory.stray none changed" },
	{ DM CALL("copy_to_dm", "target=10 offset=32 len=4 address=0x1000", ""), "call.result range ok" },
	{ DM CALL("reg_dm_mr", "id=11 target=10 pd=1 len=8", ""), "call.result zero_based ok" },
	{ NULL_MR FROM_NULL "memory address=0x2000 size=32 at=8:00000000\n", "" },
	{ NULL_MR FROM_NULL DELIVERED, "memory.data none other" },
};
/* clang-format on */

static void each_trace_gets_its_verdict(void **state BF_UNUSED)
{
	for (size_t i = 0; i < BF_COUNT(cases); i++) {
		char *pair = edit_trace(PAIR, "features=rc|", "features=rc|mlx5|odp|cq_ex|");
		char *trace = bf_format("%s%s", pair, cases[i].trace);
		const struct bf_violation *first;
		struct fixture fixture;
		char found[200] = "";

		fixture_open(&fixture, trace);
		first = fixture.judge->checks.violations;
		if (fixture.judge->checks.violation_count)
			snprintf(found, sizeof(found), "%s %s %s", first->check, first->fault,
				 first->observed);
		if (strcmp(found, cases[i].violation) != 0)
			fail_msg("%sgives \"%s\" and not \"%s\"", cases[i].trace, found,
				 cases[i].violation);
		fixture_close(&fixture);
		free(trace);
		free(pair);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(each_trace_gets_its_verdict) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
