/* What the peer refuses to do. */
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include "harness/peer/admission.h"
#include "harness/trace/access.h"
#include "harness/trace/text.h"

#include <cmocka.h>

static struct bf_admission *admission;
static const char *refusal;

/* Each record that is admitted succeeds, and its reply repeats it. */
static void take(void *context BF_UNUSED, const struct bf_record *record)
{
	refusal = bf_admission_check(admission, record, NULL, 0);
	if (!refusal)
		bf_admission_note(admission, record, record);
}

/* Returns the refusal of the last line, or "". */
static const char *ask(const char *lines)
{
	char text[1024];
	FILE *in = fmemopen(
		text,
		snprintf(text, sizeof(text), "badflow-trace 1\ndevice name=\"d\"\n%s\n", lines),
		"r");
	struct bf_device device;
	struct bf_error error;

	if (bf_trace_read(in, "test", &device, &(struct bf_trace_sink){ .write = take }, &error))
		fail_msg("%s", error.message);
	fclose(in);
	return refusal ?: "";
}

#define ADMITS(lines) assert_string_equal(ask(lines), "")
#define REFUSES(lines, why) assert_non_null(strstr(ask(lines), why))

static int begin(BF_UNUSED void **state)
{
	admission = bf_admission_new((struct bf_budgets){ .pinned = 8192, .objects = 3 });
	REFUSES("call alloc_pd id=1", "not begun");
	ADMITS("begin address=0x10000000\ncall alloc_pd id=1");
	return 0;
}

static int end(BF_UNUSED void **state)
{
	bf_admission_free(admission);
	return 0;
}

static void only_living_objects_of_the_right_kind_are_named(BF_UNUSED void **state)
{
	REFUSES("call destroy target=2", "not there");
	REFUSES("call destroy target=65537", "not there");
	REFUSES("call destroy", "lacks its object");
	REFUSES("call query_qp target=1", "another kind");
	REFUSES("peek target=1", "no channel");
	REFUSES("call alloc_pd id=1", "its id");
	REFUSES("call alloc_pd id=65537", "its id");
	REFUSES("call alloc_pd", "its id");
	REFUSES("call connect target=1 peer=2", "no QP");
	ADMITS("call destroy target=1");
	REFUSES("call destroy target=1", "not there");
}

static void only_the_programs_memory_is_touched(BF_UNUSED void **state)
{
	ADMITS("read address=0x13ffffff len=1");
	REFUSES("read address=0x13ffffff len=2", "not the program's");
	REFUSES("pattern address=0xfffffff len=2", "not the program's");
	REFUSES("write address=0x20000000 hex=01", "not the program's");
	REFUSES("call reg_mr id=2 pd=1 address=0x20000000 len=8", "not the program's");
	REFUSES("call reg_mr id=2 pd=1 address=0x10000000 len=-1", "not the program's");
	REFUSES("read address=0x10000000 len=0x1000000", "too many");
	ADMITS("map address=0x20000000 len=4096\nwrite address=0x20000000 hex=01");
	REFUSES("finish\nbegin address=0x10000000\nread address=0x20000000 len=1",
		"not the program's");
}

static void the_budgets_hold(BF_UNUSED void **state)
{
	ADMITS("call reg_mr id=2 pd=1 address=0x10000000 len=8192");
	REFUSES("call reg_mr id=3 pd=1 address=0x10000000 len=1", "pinned");
	ADMITS("call destroy target=2\ncall reg_mr id=3 pd=1 address=0x10000000 len=8192");
	ADMITS("call alloc_pd id=4");
	REFUSES("call alloc_pd id=5", "device objects");
}

static void only_a_backends_records_are_taken(BF_UNUSED void **state)
{
	REFUSES("call fork", "first host");
	REFUSES("call fault", "first host");
	REFUSES("completion cq=1", "no record");
	REFUSES("begin address=0x10000000", "not ended");
	REFUSES("call batch target=1 count=1", "number of requests");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(only_living_objects_of_the_right_kind_are_named,
						begin, end),
		cmocka_unit_test_setup_teardown(only_the_programs_memory_is_touched, begin, end),
		cmocka_unit_test_setup_teardown(the_budgets_hold, begin, end),
		cmocka_unit_test_setup_teardown(only_a_backends_records_are_taken, begin, end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
