#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "harness/results/scrub.h"
#include "src/util/util.h"

static void check(const char *text, const char *wanted)
{
	char *scrubbed = bf_scrub(text, "lab7.corp.test,n2");

	assert_string_equal(scrubbed, wanted);
	free(scrubbed);
}

static void what_names_a_site_goes(void **state BF_UNUSED)
{
	check("GID 1 (RoCE v2, ::ffff:192.0.2.7), MTU", "GID 1 (RoCE v2, ADDRESS), MTU");
	check("to 192.0.2.7:4791 and 2001:db8::1.", "to ADDRESS:4791 and ADDRESS.");
	check("gid=fe80:0000:0000:0000:0202:c9ff:fe00:0001", "gid=ADDRESS");
	check("mac 02:00:5e:10:00:01 guid 0002:c903:0000:0001", "mac ADDRESS guid ADDRESS");
	check("on LAB7.corp.test, lab7 and n2", "on HOST, HOST and HOST");
	check("/home/someone/x.bf:3", "~/x.bf:3");
}

static void the_rest_stays(void **state BF_UNUSED)
{
	static const char *const texts[] = {
		"sge=0x7f0040:64:0x2a1",
		"mlx5_core 0000:3b:00.0",
		"verbs.c:120",
		"6.12.57",
		"lab70 n22 an2",
		"at 12:30:01",
		"",
	};

	for (size_t i = 0; i < BF_COUNT(texts); i++)
		check(texts[i], texts[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_names_a_site_goes),
		cmocka_unit_test(the_rest_stays),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
