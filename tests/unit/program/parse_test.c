/* Programs as people type them mean what their canonical text says, or get a located error. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "src/program/program.h"

#include <cmocka.h>

#define HEAD "badflow 1\na, b = pair\nmr = reg_mr\n"

/* clang-format off */
static const char *const typed_and_canonical[][2] = {
	{ "post a len=4k", "post a len=4096" },
	{ "post a len=4KiB", "post a len=4096" },
	{ "POST A Len = 0x1000  # \xd0\xb4\xd0\xbb\xd0\xb8\xd0\xbd\xd0\xb0", "post a len=4096" },
	{ "\tpost\ta\xc2\xa0len=2*2^10*2 \r\n", "post a len=4096" },
	{ "post a \\\n  len=4k \\ # why\n  sges=2", "post a len=4096 sges=2" },
	{ "post a len=4294967295", "post a len=2^32-1" },
	{ "post a len=2^64-1", "post a len=-1" },
	{ "post a len=3145728", "post a len=3m" },
	{ "post a imm=-1", "post a imm=0xffffffff" },
	{ "post a len=1 + 2 * a.max_inline + -3", "post a len=a.max_inline*2-2" },
	{ "post a len=dev.max_message*3/2+2^31", "post a len=dev.max_message*3/2+2^31" },
	{ "post a len=0*a.max_inline+5", "post a len=5" },
	{ "post op=IBV_WR_RDMA_WRITE_WITH_IMM target=a", "post a op=write_imm" },
	{ "post a flags=IBV_SEND_INLINE | signalled|0x100", "post a flags=signaled|inline|0x100" },
	{ "post a flags=none", "post a flags=none" },
	{ "post a sge=mr:-1:2 sge=mr:mr.end-1:1:mr.lkey+1", "post a sge=mr:-1:2 sge=mr:mr.end-1:1:mr.lkey+1" },
	{ "post a remote=mr:0:mr.old_rkey", "post a remote=mr:0:mr.old_rkey" },
	{ "connect a b mtu=1k", "connect a b mtu=1024" },
	{ "w = post a\nexpect w status=IBV_WC_LOC_PROT_ERR | loc_len_err byte_len>=1",
	  "w = post a\nexpect w status=loc_prot_err|loc_len_err byte_len>=1" },
	{ "w = post a\nexpect w status != success | loc_len_err byte_len=1 .. mr.len|0 src_qp<b.qp_num",
	  "w = post a\nexpect w status!=success|loc_len_err byte_len=1..mr.len|0 src_qp<b.qp_num" },
	{ "q = query_qp a\nexpect q max_inline<=a.max_inline max_send_wr>0",
	  "q = query_qp a\nexpect q max_inline<=a.max_inline max_send_wr>0" },
	{ "repeat 2: repeat i+1: post a len=i*8",
	  "repeat 2\n  repeat i+1\n    post a len=i*8\n  end\nend" },
	{ "parallel\nstep\nthread\npost a\nend\nend", "parallel\n  step\n  thread\n    post a\n  end\nend" },
	{ "thread = alloc_pd\nparallel = reg_mr pd=thread", "thread = alloc_pd\nparallel = reg_mr pd=thread" },
	{ "batch a\nrepeat 2: post a\nend", "batch a\n  repeat 2\n    post a\n  end\nend" },
};

static const char *const typed_and_error[][2] = {
	{ "psot a", "t.bf:4:1: unknown operation `psot`; did you mean `post`?" },
	{ "post a lne=1", "t.bf:4:8: unknown argument `lne`; did you mean `len`?" },
	{ "post a cqe=1", "t.bf:4:8: `post` takes no `cqe`" },
	{ "post c", "t.bf:4:6: unknown name `c`" },
	{ "post mr", "t.bf:4:6: `mr` is of kind MR; this takes QP" },
	{ "post", "t.bf:4:1: `post` needs `target`" },
	{ "post a b", "t.bf:4:8: expected an argument, as NAME=VALUE, found `b`" },
	{ "post a len=1 len=2", "t.bf:4:14: `len` is given twice" },
	{ "post a len=4kb", "t.bf:4:13: `kb` may count in 1000s or in 1024s" },
	{ "post a len=010", "t.bf:4:12: `010` may be octal or decimal" },
	{ "post a len=1.5", "t.bf:4:13: expected an argument" },
	{ "post a len=2^64", "t.bf:4:12: the number does not fit in 64 bits" },
	{ "post a len=99999999999999999999", "t.bf:4:12: the number does not fit in 64 bits" },
	{ "post a sges=256", "t.bf:4:13: the number does not fit in 8 bits" },
	{ "post a sge=mr:0:2^32", "t.bf:4:17: the number does not fit in 32 bits" },
	{ "post a len=1/0", "t.bf:4:12: division by zero" },
	{ "post a len=i", "t.bf:4:8: `i` is used outside `repeat`" },
	{ "post a len=mr.max_inline", "t.bf:4:8: no MR has `max_inline`" },
	{ "post a len=mr.lkey", "t.bf:4:8: `lkey` is not a number" },
	{ "post a len=5-mr.end", "t.bf:4:13: only numbers can be subtracted" },
	{ "post a len=mr.end+mr.end", "t.bf:4:19: a value can depend on only one other" },
	{ "post a sge=mr:0:1:0x1234", "t.bf:4:19: expected a key" },
	{ "post a invalidate=7", "t.bf:4:8: a key comes from a region" },
	{ "post a op=wirte", "t.bf:4:11: unknown op `wirte`; did you mean `write`?" },
	{ "post a api=new", "t.bf:4:12: unknown api `new`; it is one of auto, post_send," },
	{ "post a len>=1", "t.bf:4:8: `>=` is only for the fields that an expect line checks" },
	{ "post a len=1..2", "t.bf:4:8: `..` is only for the fields that an expect line checks" },
	{ "expect a state>init", "t.bf:4:10: `state` is no number, so it takes only `=` and `!=`" },
	{ "expect a max_inline<1|2", "t.bf:4:10: `<` takes a single number" },
	{ "expect a max_inline>=1..2", "t.bf:4:10: `>=` takes a single number" },
	{ "expect a max_inline=2..1", "t.bf:4:10: the range ends before it starts" },
	{ "expect a max_inline>1 max_inline<9", "t.bf:4:23: `max_inline` is given twice" },
	{ "q = query_qp a\nexpect q max_cqe=1", "t.bf:5:10: `q` is of kind call, which has no `max_cqe`" },
	{ "\xef\xbb\xbfpost a \xe2\x80\x93", "t.bf:4:9: expected an argument, as NAME=VALUE, found the byte 0xe2" },
	{ "A = alloc_pd", "t.bf:4:1: `A` is already defined" },
	{ "i = alloc_pd", "t.bf:4:1: the name `i` is reserved" },
	{ "x = settle", "t.bf:4:1: `settle` has no result" },
	{ "c = pair", "t.bf:4:1: `pair` makes two QPs" },
	{ "expect a", "t.bf:4:1: this line checks nothing" },
	{ "expect a status=success", "t.bf:4:10: `a` is of kind QP, which has no `status`" },
	{ "expect a state=err state=rts", "t.bf:4:20: `state` is given twice" },
	{ "end", "t.bf:4:1: `end` has no `repeat` or `batch` to close" },
	{ "  repeat 2\npost a", "t.bf:4:3: this `repeat` has no `end`" },
	{ "repeat 2:\npost a\nend", "t.bf:4:10: expected an operation" },
	{ "repeat 2: batch a\nend", "t.bf:4:11: `repeat N:` takes one statement" },
	{ "repeat 2k: repeat 2k: post a", "t.bf:4:23: with its repeats the program runs more than" },
	{ "repeat 1: repeat 1: repeat 1: repeat 1: repeat 1: step", "t.bf:4:41: blocks are nested" },
	{ "thread\nstep\nend", "t.bf:4:1: a `thread` stands directly inside a `parallel`" },
	{ "parallel\nthread\nparallel", "t.bf:6:1: a `parallel` cannot stand inside another" },
	{ "parallel\nstep\nstep\nstep\nstep\nstep\nstep\nstep\nstep\nstep", "t.bf:13:1: a `parallel` has at most 8" },
	{ "batch a\npost b\nend", "t.bf:5:1: this batch is for `a`" },
	{ "batch a\npost a\npost_recv a\nend", "t.bf:6:1: a batch holds either sends or receives" },
	{ "batch a\nsettle\nend", "t.bf:5:1: a batch holds only requests" },
	{ "needs rc, !rc", "t.bf:4:11: no device both has and lacks `rc`" },
	{ "vary x = 1, 2", "t.bf:4:1: `vary` starts a line of a scenario" },
};

static const char *const file_and_error[][2] = {
	{ "", "t.bf:1:1: the file is empty" },
	{ "# only a comment\n\nsettle", "t.bf:3:1: expected `badflow 1`" },
	{ "badflow 2\n", "t.bf:1:9: this badflow reads programs of format 1, not 2" },
	{ "\xff\xfe" "b", "t.bf:1:1: the file is UTF-16" },
	{ "\xef\xbb\xbf" "badflow 1 x", "t.bf:1:11: expected the end of the line" },
	{ "badflow 1\r\n\rsettle\r\nsetle", "t.bf:4:1: unknown operation" },
};
/* clang-format on */

static char *canonical(const char *text)
{
	struct bf_program program = { 0 };
	struct bf_error error;
	size_t where;
	char *printed;

	if (bf_program_parse(&program, text, strlen(text), "t.bf", &error))
		fail_msg("%s", error.message);
	assert_null(bf_program_check(&program, &where));
	printed = bf_program_text(&program, NULL);
	bf_program_free(&program);
	return printed;
}

static void assert_refused(const char *text, size_t length, const char *message)
{
	struct bf_program program = { 0 };
	struct bf_error error;

	if (!bf_program_parse(&program, text, length, "t.bf", &error))
		fail_msg("accepted in place of: %s", message);
	if (!strstr(error.message, message))
		fail_msg("\"%s\" in place of \"%s\"", error.message, message);
	assert_int_equal(error.status, BF_EXIT_USAGE);
	assert_int_equal(program.statement_count, 0);
}

static void typed_text_has_one_meaning(void **state BF_UNUSED)
{
	for (size_t i = 0; i < BF_COUNT(typed_and_canonical); i++) {
		char *typed = bf_format(HEAD "%s", typed_and_canonical[i][0]);
		char *wanted = bf_format(HEAD "%s\n", typed_and_canonical[i][1]);
		char *printed = canonical(typed), *again = canonical(printed);

		assert_string_equal(printed, wanted);
		assert_string_equal(again, wanted);
		free(typed);
		free(wanted);
		free(printed);
		free(again);
	}
}

static void errors_name_line_column_and_cause(void **state BF_UNUSED)
{
	for (size_t i = 0; i < BF_COUNT(typed_and_error); i++) {
		char *typed = bf_format(HEAD "%s", typed_and_error[i][0]);

		assert_refused(typed, strlen(typed), typed_and_error[i][1]);
		free(typed);
	}
	for (size_t i = 0; i < BF_COUNT(file_and_error); i++)
		assert_refused(file_and_error[i][0], strlen(file_and_error[i][0]),
			       file_and_error[i][1]);
	assert_refused("badflow 1\nstep\0", 15, "t.bf:2:5: a NUL byte");
}

static void assert_limit(const char *start, const char *piece, size_t count, const char *message)
{
	size_t length;
	char *text;
	FILE *out = bf_text_open(&text, &length);

	fputs(start, out);
	while (count--)
		fputs(piece, out);
	bf_text_close(out);
	assert_refused(text, length, message);
	free(text);
}

static void limits_are_refused(void **state BF_UNUSED)
{
	assert_limit(HEAD, "step\n", BF_MAX_STATEMENTS, "more than 4096 statements");
	assert_limit(HEAD, "#", BF_MAX_FILE_BYTES, "the file is longer than");
	assert_limit(HEAD "post a", " sge=mr:0:1", BF_MAX_ARGUMENTS, "more than 96 arguments");
}

static void editing_is_checked(void **state BF_UNUSED)
{
	static const char text[] = HEAD "repeat 2\npost a sge=mr:0:8\nend\n";
	struct bf_program program = { 0 }, copy;
	struct bf_error error;
	size_t where;

	assert_int_equal(bf_program_parse(&program, text, strlen(text), "t.bf", &error), 0);
	bf_program_copy(&copy, &program);
	assert_int_equal(bf_program_block_end(&copy, 2), 4);
	assert_true(bf_statement_uses(&copy.statements[3], copy.statements[1].results[0]));
	bf_program_remove(&copy, 1, 1);
	assert_string_equal(bf_program_check(&copy, &where), "`mr` is used before it is defined");
	assert_int_equal(where, 2);
	bf_statement_remove(&copy.statements[2], 1);
	assert_null(bf_program_check(&copy, &where));
	assert_string_equal(copy.names[bf_program_add_name(&program, NULL, BF_KIND_QP) - 1].text,
			    "mr");
	assert_string_equal(program.names[program.name_count - 1].text, "qp3");
	assert_int_equal(program.statements[3].argument_count, 2);
	bf_program_free(&copy);
	bf_program_free(&program);
}

/* Any constant, alone or added to a reference, comes back from its text unchanged. */
static void numbers_survive_printing(void **state BF_UNUSED)
{
	static const char text[] = HEAD "post a len=1 compare=mr.end\n";
	struct bf_program program = { 0 };
	struct bf_error error;
	unsigned seed = 1;

	assert_int_equal(bf_program_parse(&program, text, strlen(text), "t.bf", &error), 0);
	for (int round = 0; round < 20000; round++) {
		uint64_t number = (uint64_t)(rand_r(&seed) % 4) << rand_r(&seed) % 64;
		struct bf_program again = { 0 };
		size_t length;
		char *printed;

		number += rand_r(&seed) % (round % 2 ? 200 : RAND_MAX) - 100;
		number = round % 3 ? number : -number;
		program.statements[2].arguments[1].value.constant = number;
		program.statements[2].arguments[2].value.constant = number;
		printed = bf_program_text(&program, &length);
		if (bf_program_parse(&again, printed, length, "t.bf", &error))
			fail_msg("%s\n%s", error.message, printed);
		assert_int_equal(again.statements[2].arguments[1].value.constant, number);
		assert_int_equal(again.statements[2].arguments[2].value.constant, number);
		bf_program_free(&again);
		free(printed);
	}
	bf_program_free(&program);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(typed_text_has_one_meaning),
		cmocka_unit_test(errors_name_line_column_and_cause),
		cmocka_unit_test(limits_are_refused),
		cmocka_unit_test(editing_is_checked),
		cmocka_unit_test(numbers_survive_printing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
