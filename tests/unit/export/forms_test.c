/* Every call and every kind of work request that is declared can be written as C. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "harness/export/export.h"
#include "src/program/requests.h"

#include <cmocka.h>

/* Objects 1 to 4. Both keys of the MR are the same number, as on mlx5. */
static const char opening[] =
	"badflow-trace 1\n"
	"device name=\"rxe0\" provider=\"rxe\" firmware=\"\" library=\"44\" features=rc\n"
	"call alloc_pd id=1\nreturn alloc_pd result=ok\n"
	"call create_cq via=ex cqe=8 id=2\nreturn create_cq result=ok\n"
	"call create_qp via=ex type=rc pd=1 cq=2 recv_cq=2 id=3\n"
	"return create_qp result=ok qp_num=17\n"
	"call reg_mr pd=1 address=0x7f0000 iova=0x7f0000 len=64 id=4\n"
	"return reg_mr result=ok lkey=0x100 rkey=0x100\n";

/* The C for the opening and the lines, for the caller to free. */
static char *export_of(const char *lines)
{
	char *trace = bf_format("%s%s", opening, lines), *text;
	FILE *in = fmemopen(trace, strlen(trace), "r");
	size_t length;
	FILE *out = bf_text_open(&text, &length);
	struct bf_error error;

	if (bf_export(in, "trace", &(struct bf_defect){ .title = "title" }, out, &error))
		fail_msg("%s%s", lines, error.message);
	bf_text_close(out);
	fclose(in);
	free(trace);
	return text;
}

static void assert_writes(const char *lines, const char *wanted)
{
	char *text = export_of(lines);

	if (!strstr(text, wanted))
		fail_msg("`%s` is not in\n%s", wanted, text);
	free(text);
}

static void every_call_has_a_form(void **state BF_UNUSED)
{
	for (enum bf_op op = 0; op < BF_OP_COUNT; op++) {
		char *line;

		if (bf_op_is(op, BF_TRAIT_NO_CALL | BF_TRAIT_REQUEST))
			continue;
		line = bf_format("call %s id=5 target=3 api=wr devx_object=uar\n",
				 bf_operations[op].name);
		assert_writes(line, "int main(");
		free(line);
	}
}

static void results_name_real_fields(void **state BF_UNUSED)
{
	for (enum bf_op op = 0; op < BF_OP_COUNT; op++) {
		const struct bf_c_result *result = bf_operations[op].c.results;

		for (; result && result->field; result++)
			for (const char *at = result->expression; (at = strchr(at, '$'));) {
				size_t length = strspn(++at, "abcdefghijklmnopqrstuvwxyz_");

				assert_int_not_equal(bf_field_find(at, length), BF_F_NONE);
			}
	}
}

static void every_opcode_has_a_builder(void **state BF_UNUSED)
{
	for (const struct bf_request_kind *kind = bf_request_kinds; kind->word; kind++) {
		char *lines;

		if (!kind->verbs)
			continue;
		lines = bf_format("request post target=3 op=%s\n"
				  "call batch target=3 api=wr count=1\n",
				  kind->word);
		assert_writes(lines, "ibv_wr_complete(qpx)");
		free(lines);
	}
}

static void fields_become_variables_and_constants(void **state BF_UNUSED)
{
	assert_writes("call resize_cq target=2 cqe=9\n", "ibv_resize_cq(ibv_cq_ex_to_cq(cq2), 9);");
	assert_writes("call rereg_mr target=4 change=pd pd=1 address=0x7f0008 len=8\n",
		      "ibv_rereg_mr(mr4, IBV_REREG_MR_CHANGE_PD, pd1, memory0 + 8, 8, 0)");
	assert_writes(
		"request post target=3 op=write_imm remote=0x7f0010 rkey=0x101 imm=0x2a\n"
		"call batch target=3 api=wr count=1\n",
		"ibv_wr_rdma_write_imm(qpx, rkey4 + 0x1, (uintptr_t)memory0 + 16, htobe32(0x2a));");
	assert_writes(
		"request post_memcpy target=3 to=0x7f0000 rkey=0x100 from=0x7f0008 lkey=0x100\n"
		"call batch target=3 api=wr count=1\n",
		"mlx5dv_wr_memcpy(direct(qpx), lkey4, (uintptr_t)memory0 + 0, lkey4,");
}

static void a_variable_is_declared_once(void **state BF_UNUSED)
{
	char *text = export_of("call create_ah pd=1 id=5\nreturn create_ah result=ok\n"
			       "call create_ah pd=1 id=6\nreturn create_ah result=ok\n");
	const char *first = strstr(text, "static struct ibv_ah_attr ah_attr;");

	assert_non_null(first);
	assert_null(strstr(first + 1, "static struct ibv_ah_attr ah_attr;"));
	free(text);
}

#define GUARD "Run it under `badflow exec`"
#define RAW_POST(mutation)                                                                         \
	"request post target=3 wr_id=1 api=raw op=send " mutation "\n"                             \
	"call batch target=3 api=raw count=1\nreturn batch result=ok\n"

static void a_dangerous_wqe_needs_a_virtual_nic(void **state BF_UNUSED)
{
	char *harmless = export_of(RAW_POST("wqe_field=opcode wqe_value=0x7e"));

	assert_non_null(strstr(harmless, "mlx5dv_wr_raw_wqe"));
	assert_null(strstr(harmless, GUARD));
	assert_writes(RAW_POST("wqe_field=qpn wqe_value=1"), GUARD);
	free(harmless);
}

static void a_danger_keeps_the_file_off_a_card_and_stays_text(void **state BF_UNUSED)
{
	char *text = export_of("call alloc_pd id=5 text=\"*/ x\\x0a#error \\x5c\"\n");

	assert_non_null(strstr(text, " * It runs __ x__error _.\n"));
	assert_null(strstr(text, "[DEVICE"));
	assert_non_null(strstr(text, GUARD));
	assert_true(strstr(text, GUARD) < strstr(text, "ibv_open_device"));
	free(text);
}

static void a_long_statement_is_written_whole(void **state BF_UNUSED)
{
	assert_writes("call modify_qp target=3 mask=0xffffffffffff\n", "0x800000000000);");
}

static void all_that_an_implicit_mr_reaches_is_mapped(void **state BF_UNUSED)
{
	assert_writes("call reg_mr pd=1 backing=implicit id=5\n"
		      "return reg_mr result=ok lkey=0x200 rkey=0x200\n"
		      "request post_recv target=3 wr_id=1 sge=0x7f0000:8388608:0x200\n"
		      "call batch target=3 api=post_send count=1\n",
		      "memory0 = map(8388608);");
}

static void a_devx_command_is_never_written(void **state BF_UNUSED)
{
	char *trace = bf_format("%scall create_qp via=devx type=devx pd=1 cq=2 recv_cq=2 "
				"command_field=length command_value=16 id=5\n",
				opening),
	     *text;
	FILE *in = fmemopen(trace, strlen(trace), "r");
	size_t length;
	FILE *out = bf_text_open(&text, &length);
	struct bf_error error;

	assert_int_equal(
		bf_export(in, "trace", &(struct bf_defect){ .title = "title" }, out, &error), -1);
	assert_non_null(strstr(error.message, "raw commands have no C form"));
	bf_text_close(out);
	assert_int_equal(length, 0);
	fclose(in);
	free(text);
	free(trace);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_call_has_a_form),
		cmocka_unit_test(results_name_real_fields),
		cmocka_unit_test(every_opcode_has_a_builder),
		cmocka_unit_test(fields_become_variables_and_constants),
		cmocka_unit_test(a_variable_is_declared_once),
		cmocka_unit_test(a_dangerous_wqe_needs_a_virtual_nic),
		cmocka_unit_test(a_danger_keeps_the_file_off_a_card_and_stays_text),
		cmocka_unit_test(a_long_statement_is_written_whole),
		cmocka_unit_test(all_that_an_implicit_mr_reaches_is_mapped),
		cmocka_unit_test(a_devx_command_is_never_written),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
