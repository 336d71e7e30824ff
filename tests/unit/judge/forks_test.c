/* Which pages the child of a fork must have, and which it must lack. */
#include "tests/unit/judge/fixture.h"

/* clang-format off */
#define MR(id, address, more) CALL("reg_mr", "id=" id " pd=1 address=" address " " more, "lkey=0x" id " rkey=0x" id)
/* Of four pages, both MRs touch the second, and the first also the third. */
#define TWO_MRS \
	HEADER CALL("alloc_pd", "id=1", "") \
	MR("2", "0x11ff8", "len=9 access=local_write") MR("3", "0x11000", "len=8 access=local_write")
#define FORK(protected, pages) CALL("fork", "address=0x10000 len=0x4000 protected=" protected, "hex=" pages)
#define UNNEEDED_FORK(pages) CALL("fork", "address=0x10000 len=0x4000", "hex=" pages)
#define DESTROY(id) CALL("destroy", "target=" id, "")

static void a_child_lacks_just_the_pages_of_pinned_mrs(void **state BF_UNUSED)
{
	static const struct judged_trace cases[] = {
		{ TWO_MRS FORK("yes", "01000001"), "" },
		{ TWO_MRS FORK("yes", "01000101"), "fork.pages" },
		{ TWO_MRS FORK("yes", "01000000"), "fork.pages" },
		{ TWO_MRS FORK("no", "01010101"), "" },
		{ TWO_MRS FORK("no", "01000001"), "fork.pages" },
		{ TWO_MRS UNNEEDED_FORK("01000101"), "" },
		{ TWO_MRS UNNEEDED_FORK("00010101"), "fork.pages" },
		{ TWO_MRS DESTROY("2") FORK("yes", "01000101"), "" },
		{ TWO_MRS DESTROY("2") FORK("yes", "01010101"), "fork.pages" },
		{ TWO_MRS DESTROY("2") DESTROY("3") FORK("yes", "01000101"), "fork.pages" },
	};

	assert_verdicts(cases, BF_COUNT(cases));
}

static void a_child_must_not_fail(void **state BF_UNUSED)
{
	static const struct judged_trace cases[] = {
		{ HEADER CALL("fork", "child=wait", "") CALL("kill_children", "", ""), "" },
		{ HEADER CALL("fork", "child=exit", "child_failure=crash"), "fork.child" },
		{ HEADER CALL("kill_children", "", "child_failure=no_traffic"), "fork.child" },
	};

	assert_verdicts(cases, BF_COUNT(cases));
}
/* clang-format on */

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_child_lacks_just_the_pages_of_pinned_mrs),
		cmocka_unit_test(a_child_must_not_fail),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
