/* A trace that is read and written again is the same text, and a damaged one is refused. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "harness/trace/hosts.h"
#include "harness/trace/text.h"

#include <cmocka.h>

#define HEAD                                                                                       \
	"badflow-trace 1\ndevice name=\"a\\x22b c\" provider=\"rxe\" firmware=\"\\x0a\\xff\" "     \
	"library=\"44\" features=rc|ud max_qp_wr=16\n"

static const char trace[] =
	HEAD "write @3/2 address=0x1000 hex=00*64,0102ff,aa*9\n"
	     "write address=0x1001 hex=77\n"
	     "call alloc_pd @2/1 side=local id=1\n"
	     "return alloc_pd @2/1 result=0x63 returned=-1\n"
	     "request post @7/4 target=5 remote=0x10 op=send flags=signaled|0x100 wr_id=0x1001 "
	     "sge=0x1040:64:0x2a1 sge=0:0:0\n"
	     "completion cq=3 status=success wc_flags=none wr_id=0xffffffffffffffff\n"
	     "memory address=0x1000 size=76 at=2:aabb at=64:07\n"
	     "memory address=0x1000 size=76\n"
	     "complaint qp_num=3 text=\"wqe.phase\" ascii=\"a \\x5c b\"\n";

/* clang-format off */
static const char *const text_and_error[][2] = {
	{ "", "t:0: the trace ends before its device line" },
	{ "badflow 1\n", "t:1: not a trace" },
	{ "badflow-trace 2\n", "t:1: this badflow reads traces of format 1, not 2" },
	{ "badflow-trace 1\nteardown\n", "t:2: a trace has one device line" },
	{ HEAD "# a comment\nrumour\n", "t:4: unknown record `rumour`" },
	{ HEAD "call id=1\n", "t:3: a call names its operation" },
	{ HEAD "call post colour=1\n", "t:3: unknown field `colour`" },
	{ HEAD "completion status=fine\n", "t:3: unknown word `fine`" },
	{ HEAD "completion cq=1x\n", "t:3: `1x` is not a number" },
	{ HEAD "skip post text=\"open\n", "t:3: a quote is not closed" },
	{ HEAD "write hex=0\n", "t:3: `0` is not hex" },
	{ HEAD "write hex=00*99999999999\n", "t:3: more than" },
	{ HEAD "memory address=0x10 size=4\n", "t:3: no range with this address and size" },
	{ HEAD "write address=1 hex=0000\nmemory address=1 size=2 at=1:0000\n", "t:4: a change lies outside" },
};
/* clang-format on */

struct copy {
	struct bf_device device;
	struct bf_trace_writer *writer;
	FILE *out;
	uint8_t memory[76];
};

static void copy_record(void *context, const struct bf_record *record)
{
	struct copy *copy = context;

	if (!copy->writer)
		copy->writer = bf_trace_writer_new(copy->out, &copy->device);
	if (record->kind == BF_RECORD_MEMORY)
		memcpy(copy->memory, record->bytes,
		       BF_MIN(record->byte_count, sizeof(copy->memory)));
	bf_trace_write(copy->writer, record);
}

static int copy_trace(const char *text, struct copy *copy, char **written, struct bf_error *error)
{
	struct bf_trace_sink sink = { copy_record, copy };
	FILE *in = fmemopen((void *)text, strlen(text), "r");
	size_t length;
	int result;

	*copy = (struct copy){ .out = bf_text_open(written, &length) };
	result = bf_trace_read(in, "t", &copy->device, &sink, error);
	bf_trace_writer_free(copy->writer);
	bf_text_close(copy->out);
	fclose(in);
	return result;
}

static void a_trace_survives_reading(void **state BF_UNUSED)
{
	struct bf_error error;
	struct copy copy;
	char *written;

	if (copy_trace(trace, &copy, &written, &error))
		fail_msg("%s", error.message);
	assert_string_equal(written, trace);
	assert_string_equal(copy.device.name, "a\"b c");
	assert_int_equal(bf_get(&copy.device.limits, BF_F_MAX_QP_WR), 16);
	assert_memory_equal(copy.memory, "\x00\x77\xaa\xbb\x00", 5);
	assert_memory_equal(copy.memory + 63, "\x00\x07\x02\xff\xaa", 5);
	free(written);
}

static void each_of_two_hosts_keeps_its_device(void **state BF_UNUSED)
{
	struct bf_device run, far;
	struct bf_error error;
	struct copy copy;
	char *text, *written;
	size_t length;
	FILE *out;

	assert_int_equal(copy_trace(trace, &copy, &written, &error), 0);
	free(written);
	run = copy.device;
	run.own = (struct bf_own_device){ "rxe", run.features, run.limits };
	run.far.own = (struct bf_own_device){ "mlx5", run.features, run.limits };
	strcpy(run.far.name, "mlx5_0");
	strcpy(run.far.host, "node2");
	bf_set(&run.far.own.limits, BF_F_MAX_QP_WR, 32);
	out = bf_text_open(&text, &length);
	bf_trace_writer_free(bf_trace_writer_new(out, &run));
	bf_text_close(out);

	assert_int_equal(copy_trace(text, &copy, &written, &error), 0);
	free(text);
	far = bf_device_of_host(&copy.device, BF_SIDE_PEER);
	assert_string_equal(far.provider, "mlx5");
	assert_string_equal(far.name, "mlx5_0");
	assert_int_equal(bf_get(&far.limits, BF_F_MAX_QP_WR), 32);
	assert_int_equal(bf_get(&copy.device.limits, BF_F_MAX_QP_WR), 16);
	free(written);
}

static void damage_is_located(void **state BF_UNUSED)
{
	for (size_t i = 0; i < BF_COUNT(text_and_error); i++) {
		struct bf_error error;
		struct copy copy;
		char *written;

		assert_int_equal(copy_trace(text_and_error[i][0], &copy, &written, &error), -1);
		if (!strstr(error.message, text_and_error[i][1]))
			fail_msg("\"%s\" in place of \"%s\"", error.message, text_and_error[i][1]);
		free(written);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_trace_survives_reading),
		cmocka_unit_test(each_of_two_hosts_keeps_its_device),
		cmocka_unit_test(damage_is_located),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
