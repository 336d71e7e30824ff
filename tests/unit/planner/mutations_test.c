/* What reaches the backend of a mutated command or WQE, with and without the `virtual` feature. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "harness/executor/runner.h"
#include "harness/trace/access.h"

#include <cmocka.h>

#define CQ "create_cq via=devx "
#define QP "create_qp type=devx "
#define MODIFY "a = create_qp type=devx\nmodify_qp a state=init "
#define SHORT_MODIFY "a, b = pair type=devx\nmodify_qp a state=reset "
#define DEVX_WQE "a, b = pair type=devx\npost a op=write "
#define RAW_WQE "a, b = pair\npost a api=raw op=write "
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
};
/* clang-format on */

struct sent {
	unsigned mutations, modifies;
	char reason[200]; /* of the first skip */
};

static void note_plan(void *context, const struct bf_record *record)
{
	struct sent *sent = context;

	sent->mutations += GET(record, COMMAND_FIELD) || GET(record, WQE_FIELD);
	sent->modifies += record->kind == BF_RECORD_CALL && record->op == BF_OP_MODIFY_QP;
}

static void note_skip(void *context, const struct bf_record *record)
{
	struct sent *sent = context;

	if (record->kind == BF_RECORD_SKIP && !sent->reason[0])
		snprintf(sent->reason, sizeof(sent->reason), "%s", record->text);
}

/* The planner takes the device for one with two ports, and without these features. */
static struct sent run_without(uint64_t features, const char *lines)
{
	struct bf_target target = { .device = "virt_mlx5", .gid_index = -1, .timeout_scale = 1e-3 };
	struct sent sent = { 0 };
	struct bf_trace_sink plan = { note_plan, &sent }, trace = { note_skip, &sent };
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
	bf_execute(executor, &program, &execution, &outcome);
	bf_executor_close(executor);
	bf_program_free(&program);
	free(text);
	return sent;
}

static void a_virtual_nic_gets_every_mutation(BF_UNUSED void **state)
{
	for (size_t i = 0; i < BF_COUNT(examples); i++)
		if (!run_without(0, examples[i].program).mutations)
			fail_msg("not sent: %s", examples[i].program);
}

static void a_real_device_gets_only_the_harmless(BF_UNUSED void **state)
{
	for (size_t i = 0; i < BF_COUNT(examples); i++) {
		const struct example *example = &examples[i];
		struct sent sent = run_without(BF_BIT(BF_HAS_VIRTUAL), example->program);

		if (example->reason ? sent.mutations || !strstr(sent.reason, example->reason)
				    : !sent.mutations)
			fail_msg("%u sent, \"%s\": %s", sent.mutations, sent.reason,
				 example->program);
	}
}

static void a_shared_device_gets_none(BF_UNUSED void **state)
{
	for (size_t i = 0; i < BF_COUNT(examples); i++) {
		struct sent sent = run_without(BF_BIT(BF_HAS_VIRTUAL) | BF_BIT(BF_HAS_EXCLUSIVE),
					       examples[i].program);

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
		struct sent sent = run_without(BF_BIT(BF_HAS_VIRTUAL), programs[i]);

		assert_int_equal(sent.modifies, 0);
		assert_non_null(strstr(sent.reason, "beyond its memory"));
		assert_true(run_without(0, programs[i]).modifies);
	}
}

static void a_real_device_gets_no_dangerous_devx_call(BF_UNUSED void **state)
{
	static const char *const programs[] = {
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
		if (!strstr(run_without(BF_BIT(BF_HAS_VIRTUAL), programs[i]).reason,
			    "only on a virtual NIC"))
			fail_msg("not skipped: %s", programs[i]);
		assert_string_equal(run_without(0, programs[i]).reason, "");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_virtual_nic_gets_every_mutation),
		cmocka_unit_test(a_real_device_gets_only_the_harmless),
		cmocka_unit_test(a_shared_device_gets_none),
		cmocka_unit_test(a_real_device_never_uses_a_mutated_ring),
		cmocka_unit_test(a_real_device_gets_no_dangerous_devx_call),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
