#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "harness/results/account.h"
#include "harness/results/harm.h"

/* The worst first. */
static const struct example {
	const char *kind;
	struct bf_key key;
	const char *detail, *headline, *expected, *observed;
} examples[] = {
	{ "host_death",
	  { "mlx5", "host", "host.death", "program_1", "a running host", "ended" },
	  "",
	  "its title",
	  "the host to stay up, whatever a program does",
	  "the run ended with its host" },
	{ "kernel",
	  { "mlx5", "host", "kernel.kasan", "none", "no report", "use-after-free in f" },
	  "",
	  "its title",
	  "no report from the kernel, whatever a program does",
	  "the kernel reported use-after-free in f" },
	{ "crash",
	  { "efa", "poll", "crash", "after_reset,max_sge=0", "return", "SIGSEGV" },
	  "",
	  "polling a CQ crashes with SIGSEGV (after reset, max_sge=0)",
	  "the call to return, with an error if need be",
	  "the process died of SIGSEGV in copy cq.c:9" },
	{ "status",
	  { "mlx5", "post.write", "completion.status", "bad_rkey.pd", "rem_access_err", "success" },
	  "the status is 0 with vendor_err 0; allowed: rem_access_err|rem_op_err|retry_exc_err",
	  "an RDMA write with a bad rkey (pd) succeeds, though it must fail",
	  "a completion with rem_access_err, rem_op_err or retry_exc_err",
	  "a completion with success" },
	{ "completion",
	  { "mlx5", "post_recv", "completion.missing", "short_receive", "error", "none" },
	  "late",
	  "a receive that is too short never completes",
	  "a completion with an error",
	  "late" },
	{ "status",
	  { "efa", "post_recv", "completion.status", "none", "success", "loc_len_err" },
	  "the status is 1 with vendor_err 0x6; allowed: success",
	  "a valid receive fails with loc_len_err",
	  "a completion with success",
	  "a completion with loc_len_err (vendor_err 0x6: message too long)" },
	{ "completion",
	  { "rxe", "post.read", "completion.byte_len", "new_fault", "right", "wrong" },
	  "byte_len is 0 and should be 0x20",
	  "the completion of an RDMA read (new fault) has a wrong byte_len",
	  "byte_len 32",
	  "byte_len 0" },
	{ "state",
	  { "rxe", "query_qp", "qp.state", "none", "rts|sqe", "err" },
	  "the QP",
	  "a QP is in state err, not rts or sqe",
	  "query_qp to give rts or sqe",
	  "it gave err for the QP" },
	{ "kernel",
	  { "rxe", "host", "kernel.leak", "none", "no report", "qp" },
	  "",
	  "its title",
	  "the kernel to free a process's objects with it",
	  "objects of the kind qp were left" },
	{ "return",
	  { "rxe", "call", "new.check", "none", "one", "{title}" },
	  "{detail}",
	  "its title",
	  "one",
	  "{title}; {detail}" },
	{ "return",
	  { "rxe", "wr_complete", "call.errno", "queue_full", "enomem", "other" },
	  "the post failed with errno 99",
	  "wr_complete fails with errno 99, not ENOMEM (queue full)",
	  "the call to fail with ENOMEM",
	  "it failed with errno 99" },
};

static struct bf_finding finding_of(const struct example *example)
{
	struct bf_finding finding = { .key = example->key,
				      .title = "its title",
				      .stack = "__memcpy\ncopy cq.c:9\nmain" };

	BF_SET_TEXT(finding.kind, example->kind);
	BF_SET_TEXT(finding.detail, example->detail);
	return finding;
}

static void each_kind_has_its_sentences(void **state BF_UNUSED)
{
	for (size_t i = 0; i < BF_COUNT(examples); i++) {
		struct bf_finding finding = finding_of(&examples[i]);
		struct bf_account account;

		bf_finding_account(&finding, &account);
		assert_string_equal(account.headline, examples[i].headline);
		assert_string_equal(account.expected, examples[i].expected);
		assert_string_equal(account.observed, examples[i].observed);
	}
}

static void harm_falls_from_the_host_to_an_errno(void **state BF_UNUSED)
{
	for (size_t i = 0; i < BF_COUNT(examples); i++) {
		struct bf_finding finding = finding_of(&examples[i]);

		assert_int_equal(bf_finding_harm(&finding), i);
	}
}

static void the_standing_of_a_rule_is_carried_and_told(void **state BF_UNUSED)
{
	static const struct {
		enum bf_standing standing;
		const char *stored, *told;
	} rows[] = {
		{ BF_STANDING_UNWITNESSED, "unwitnessed", "no witness" },
		{ BF_STANDING_WITNESSED, "witnessed", "witnessed" },
		{ BF_STANDING_DOCUMENTED, "documented", "documented" },
	};
	const struct bf_device device = { .name = "mlx5_0", .provider = "mlx5" };

	for (size_t i = 0; i < BF_COUNT(rows); i++) {
		struct bf_observation observation = { .violation = { .standing = rows[i].standing,
								     .basis = "a page" } };
		struct bf_finding finding;
		struct bf_account account;
		json_t *stored;

		bf_finding_from_observation(&finding, &device, &observation);
		stored = bf_finding_to_json(&finding);
		assert_string_equal(json_string_value(json_object_get(stored, "standing")),
				    rows[i].stored);
		json_decref(stored);
		bf_finding_account(&finding, &account);
		assert_ptr_equal(strstr(account.rule, rows[i].told), account.rule);
		assert_non_null(strstr(account.rule, "a page"));
	}
}

static void only_a_card_is_called_real(void **state BF_UNUSED)
{
	struct bf_finding finding = { .key.provider = "mlx5",
				      .device = "mlx5_0",
				      .library = "65.0",
				      .kernel = "6.12",
				      .firmware = "28.1" };
	struct bf_account account;

	bf_finding_account(&finding, &account);
	assert_string_equal(account.seen_on,
			    "mlx5_0, a real device; rdma-core 65.0; kernel 6.12; firmware 28.1");
	BF_SET_TEXT(finding.device, "virt_mlx5");
	bf_finding_account(&finding, &account);
	assert_non_null(strstr(account.seen_on, "a virtual NIC and not hardware"));
	finding = (struct bf_finding){ .key.provider = "siw", .device = "siw0" };
	bf_finding_account(&finding, &account);
	assert_string_equal(account.seen_on, "siw0, a software device and not hardware");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_kind_has_its_sentences),
		cmocka_unit_test(harm_falls_from_the_host_to_an_errno),
		cmocka_unit_test(the_standing_of_a_rule_is_carried_and_told),
		cmocka_unit_test(only_a_card_is_called_real),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
