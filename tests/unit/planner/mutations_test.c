/* What reaches the backend of a risky program, with and without `virtual` and `exclusive`. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "harness/executor/runner.h"
#include "harness/trace/access.h"

#include <cmocka.h>

#define PIN_BUDGET (64 << 20)
#define REAL BF_BIT(BF_HAS_VIRTUAL)
#define SHARED (REAL | BF_BIT(BF_HAS_EXCLUSIVE))

#define CQ "create_cq via=devx "
#define QP "create_qp type=devx "
#define MODIFY "a = create_qp type=devx\nmodify_qp a state=init "
#define SHORT_MODIFY "a, b = pair type=devx\nmodify_qp a state=reset "
#define DEVX_WQE "a, b = pair type=devx\npost a op=write "
#define RAW_WQE "a, b = pair\npost a api=raw op=write "
#define UD_WQE "a, b = pair type=ud\npost a api=raw sges=0 len=0 "
#define COMMAND(field, value) "command_field=" #field " command_value=" #value "\n"
#define WQE(field, value) "wqe_field=" #field " wqe_value=" #value "\n"

/* clang-format off */
static const struct example {
	const char *program;
	const char *reason; /* for which a real device is spared it, or NULL */
} examples[] = {
	{ QP COMMAND(length, 16), "short DevX command" },
	{ QP COMMAND(length, 271), "short DevX command" },
	{ CQ COMMAND(length, 16), "short DevX command" },
	{ MODIFY COMMAND(length, 16), "short DevX command" },
	{ "a, b = pair type=devx " COMMAND(length, 16), "short DevX command" },
	/* MODIFY_CQ and RST2INIT in the 16 bytes of 2RST; CREATE_XRC_SRQ; ADD_VXLAN_UDP_DPORT. */
	{ SHORT_MODIFY COMMAND(opcode, 0x403), "another DevX command" },
	{ SHORT_MODIFY COMMAND(opcode, 0x502), "another DevX command" },
	{ QP COMMAND(opcode, 0x705), "another DevX command" },
	{ CQ COMMAND(opcode, 0x827), "another DevX command" },
	{ CQ COMMAND(op_mod, 1), "another DevX command" },
	{ QP COMMAND(pd, 17), "another user's object" },
	{ QP COMMAND(pd, 0x1000011), "another user's object" },
	{ QP COMMAND(cqn, 1), "another user's object" },
	{ QP COMMAND(uar_page, 0), "another user's object" },
	{ CQ COMMAND(umem_id, 2), "another user's object" },
	{ CQ COMMAND(eqn, 0), "another user's object" },
	{ QP COMMAND(pd, 0xffffff), NULL },
	{ QP COMMAND(service_type, 8), "other users' traffic" },
	{ QP COMMAND(service_type, 0x102), "other users' traffic" },
	{ QP COMMAND(service_type, 0xee), NULL },
	{ MODIFY COMMAND(port, 2), "another port" },
	{ MODIFY COMMAND(port, 0x102), "another port" },
	{ MODIFY COMMAND(port, 3), NULL },
	{ MODIFY COMMAND(mtu, 7), NULL },
	{ MODIFY COMMAND(log_size, 15), "beyond its memory" },
	{ QP COMMAND(log_size, 15), NULL },
	{ DEVX_WQE WQE(qpn, 1), "another user's QP" },
	{ RAW_WQE WQE(qpn, 1), "another user's QP" },
	{ RAW_WQE WQE(opcode, 0x25), "another user's object" },
	{ DEVX_WQE WQE(opcode, 0x125), "another user's object" },
	{ DEVX_WQE WQE(opcode, 0x7e), NULL },
	{ RAW_WQE WQE(byte_count, 0x100000), NULL },
	{ UD_WQE WQE(ds, 1), "datagram's address" },
};
/* clang-format on */

struct sent {
	unsigned mutations, modifies;
	char reason[200]; /* of the first skip */
	char danger[200]; /* of the first call that names one */
};

static void note_plan(void *context, const struct bf_record *record)
{
	struct sent *sent = context;

	sent->mutations += GET(record, COMMAND_FIELD) || GET(record, WQE_FIELD);
	sent->modifies += record->kind == BF_RECORD_CALL && record->op == BF_OP_MODIFY_QP;
}

static void note_trace(void *context, const struct bf_record *record)
{
	struct sent *sent = context;

	if (record->kind == BF_RECORD_SKIP && !sent->reason[0])
		snprintf(sent->reason, sizeof(sent->reason), "%s", record->text);
	if (record->kind == BF_RECORD_CALL && record->text && !sent->danger[0])
		snprintf(sent->danger, sizeof(sent->danger), "%s", record->text);
}

/* The planner takes the device for one with two ports, and without these features. */
static struct sent run_without(uint64_t features, const char *lines)
{
	struct bf_target target = { .device = "virt_mlx5", .gid_index = -1, .timeout_scale = 1e-3 };
	struct sent sent = { 0 };
	struct bf_trace_sink plan = { note_plan, &sent }, trace = { note_trace, &sent };
	struct bf_execution execution = { .sink = &trace, .plan = &plan };
	char *text = bf_format("badflow 1\n%s", lines);
	struct bf_program program = { 0 };
	struct bf_executor *executor;
	struct bf_outcome outcome;
	struct bf_error error;

	if (bf_program_parse(&program, text, strlen(text), "example", &error))
		fail_msg("%s", error.message);
	executor = bf_executor_open(&target, &error);
	assert_non_null(executor);
	executor->link->device.features &= ~features;
	SET(&executor->link->device.limits, PORTS, 2);
	executor->link->pin_budget = PIN_BUDGET;
	bf_execute(executor, &program, &execution, &outcome);
	bf_executor_close(executor);
	bf_program_free(&program);
	free(text);
	return sent;
}

static void a_virtual_nic_gets_every_mutation(BF_UNUSED void **state)
{
	for (size_t i = 0; i < BF_COUNT(examples); i++) {
		struct sent sent = run_without(0, examples[i].program);

		if (!sent.mutations)
			fail_msg("not sent: %s", examples[i].program);
		if (examples[i].reason ? !strstr(sent.danger, examples[i].reason) : sent.danger[0])
			fail_msg("its danger is \"%s\": %s", sent.danger, examples[i].program);
	}
}

static void a_real_device_gets_only_the_harmless(BF_UNUSED void **state)
{
	for (size_t i = 0; i < BF_COUNT(examples); i++) {
		const struct example *example = &examples[i];
		struct sent sent = run_without(REAL, example->program);

		if (example->reason ? sent.mutations || !strstr(sent.reason, example->reason)
				    : !sent.mutations)
			fail_msg("%u sent, \"%s\": %s", sent.mutations, sent.reason,
				 example->program);
	}
}

static void a_shared_device_gets_none(BF_UNUSED void **state)
{
	for (size_t i = 0; i < BF_COUNT(examples); i++) {
		struct sent sent = run_without(SHARED, examples[i].program);

		assert_int_equal(sent.mutations, 0);
		assert_non_null(strstr(sent.reason, "needs --exclusive"));
	}
}

static void a_real_device_never_uses_a_mutated_ring(BF_UNUSED void **state)
{
	static const char *const programs[] = {
		"a = " QP COMMAND(log_size, 1) "modify_qp a state=init\n",
		"c = " CQ COMMAND(log_size, 1) "a = " QP "cq=c\nmodify_qp a state=init\n",
		"c = " CQ COMMAND(log_size, 1) "a = " QP "recv_cq=c\nmodify_qp a state=init\n",
	};

	for (size_t i = 0; i < BF_COUNT(programs); i++) {
		struct sent sent = run_without(REAL, programs[i]);

		assert_int_equal(sent.modifies, 0);
		assert_non_null(strstr(sent.reason, "beyond its memory"));
		assert_true(run_without(0, programs[i]).modifies);
	}
}

static void a_dangerous_call_is_skipped_or_marked(BF_UNUSED void **state)
{
	static const char *const programs[] = {
		"a = create_qp type=ud\ncreate_ah pd=a group=1\n",
		"a, b = pair sgid_index=1\n",
		"a = create_qp\nmodify_qp a state=rts cur_state=rtr with=cur_state\n",
		"d = alloc_dm len=256\ncopy_to_dm d offset=-64 len=64\n",
		"d = alloc_dm len=256\ncopy_from_dm d offset=-64 len=64\n",
		"devx_general in_len=16\n",
		"devx_general devx_fault=call\n",
		"c = create_cq\ndevx_query c devx_fault=number\n",
		"create_devx devx_object=pd out_len=16\n",
		"create_devx devx_object=pacing\n",
		"u = reg_umem len=64\ncreate_devx devx_object=cq umem=u\n",
		"a = create_qp\nset_lag_port a lag_port=3\n",
		"a = create_qp\ndevx_modify a state=init\n",
		("e = create_devx devx_object=event_channel\na = create_qp type=devx\n"
		 "subscribe_devx e devx_queue=a devx_events=cq_err\n"),
	};

	for (size_t i = 0; i < BF_COUNT(programs); i++) {
		struct sent real = run_without(REAL, programs[i]),
			    virtual = run_without(0, programs[i]);

		if (!strstr(real.reason, "only on a virtual NIC"))
			fail_msg("not skipped: %s", programs[i]);
		assert_string_equal(virtual.reason, "");
		assert_string_equal(virtual.danger, real.reason);
	}
}

static void a_port_that_only_a_card_may_have_is_marked(BF_UNUSED void **state)
{
	assert_non_null(strstr(run_without(0, "create_ah port=3\n").danger, "other port"));
	assert_string_equal(run_without(0, "create_ah port=0\n").danger, "");
	assert_string_equal(run_without(REAL, "create_ah port=3\n").danger, "");
}

#define TAGS                                                                                       \
	"d = alloc_pd\nq = create_cq readers=byte_len|qp_num|tm_info\n"                            \
	"s = create_srq pd=d max_tags=4 cq=q\na, b = pair srq=s pd=d\n"                            \
	"m = reg_mr pd=d backing=implicit len=4096\n"

static void a_limit_holds_just_beyond_its_control(BF_UNUSED void **state)
{
	/* clang-format off */
	static const struct {
		uint64_t without;
		const char *start, *within, *beyond, *reason;
	} limits[] = {
		{ 0, TAGS "add_tag s sge=m:0:", "4096", "2^30", "implicit MR" },
		{ 0, TAGS "post a tmh=rendezvous from=m:0 rendezvous=", "4096", "2^27", "implicit MR" },
		{ 0, "alloc_null_mr len=", "64MiB", "65MiB", "pinned memory" },
		{ 0, "reg_mr len=63MiB\nreg_mr backing=dmabuf len=64 file_len=", "4096", "1536KiB", "pinned memory" },
		{ SHARED, "alloc_dm len=", "4096", "dev.max_dm", "needs --exclusive" },
		{ SHARED, "repeat ", "2: alloc_dm len=4096", "1000: alloc_dm len=4096", "needs --exclusive" },
		{ SHARED, "open_device env_uuars=", "64", "512", "need --exclusive" },
		{ SHARED, "repeat ", "16: alloc_td", "17: alloc_td", "need --exclusive" },
		{ SHARED, "repeat ", "16: create_devx devx_object=uar", "17: create_devx devx_object=uar", "need --exclusive" },
	};
	/* clang-format on */

	for (size_t i = 0; i < BF_COUNT(limits); i++) {
		char *within = bf_format("%s%s\n", limits[i].start, limits[i].within);
		char *beyond = bf_format("%s%s\n", limits[i].start, limits[i].beyond);

		assert_string_equal(run_without(limits[i].without, within).reason, "");
		if (!strstr(run_without(limits[i].without, beyond).reason, limits[i].reason))
			fail_msg("not skipped: %s", beyond);
		if (limits[i].without)
			assert_string_equal(run_without(REAL, beyond).reason, "");
		free(within);
		free(beyond);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_virtual_nic_gets_every_mutation),
		cmocka_unit_test(a_real_device_gets_only_the_harmless),
		cmocka_unit_test(a_shared_device_gets_none),
		cmocka_unit_test(a_real_device_never_uses_a_mutated_ring),
		cmocka_unit_test(a_dangerous_call_is_skipped_or_marked),
		cmocka_unit_test(a_port_that_only_a_card_may_have_is_marked),
		cmocka_unit_test(a_limit_holds_just_beyond_its_control),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
