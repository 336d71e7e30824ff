/* The rules of DevX and of counters: each honest trace is clean, and each edit of one is found. */
#include <stdlib.h>
#include <string.h>

#include "tests/unit/judge/fixture.h"

/* clang-format off */
#define DEVICE \
	"badflow-trace 1\ndevice name=\"d\" provider=\"any\" firmware=\"\" library=\"65\" " \
	"features=rc|read|write|immediate|async_events|virtual|loopback|devx|lag|counters max_cqe=64 " \
	"mtu_bytes=4096 vectors=2 max_counters=8 max_tally=255\n"
#define REFUSED(op, arguments, results) "call " op " " arguments "\nreturn " op " result=" results "\n"
#define ANSWER(bytes) "firmware_status=0 answer_len=" bytes " "

static const char objects[] = DEVICE
	CALL("reg_umem", "id=1 address=0x1000 len=64 access=local_write", "devx_number=5")
	CALL("reg_umem", "id=2 address=0x2000 len=64 access=local_write", "devx_number=6")
	CALL("create_devx", "id=3 devx_object=uar", "devx_number=9 devx_bytes=2048")
	CALL("create_devx", "id=4 devx_object=uar", "devx_number=9 devx_bytes=2560")
	CALL("create_devx", "id=5 devx_object=pd", ANSWER("16") "devx_number=5")
	CALL("reimport_devx", "target=1", "same_import=yes")
	REFUSED("reg_umem", "id=6 address=0x3000 len=64 umem_page_sizes=0x800", "einval")
	REFUSED("create_devx", "id=7 devx_object=var devx_unknown_flag=yes", "eopnotsupp")
	REFUSED("free_qpn", "devx_number=77", "enoent")
	REFUSED("devx_general", "general=nop devx_fault=op_mod", "eremoteio firmware_status=2 answer_len=16")
	CALL("query_eqn", "vector=0", "devx_number=16") CALL("query_eqn", "vector=1", "devx_number=17")
	CALL("query_data_direct", "out_len=99", "answer_len=20") REFUSED("query_data_direct", "out_len=19", "enospc");

static const char settings[] = DEVICE PAIR_CALLS
	CALL("create_devx", "id=8 devx_object=reserved_qpn", "devx_number=4000")
	CALL("devx_general", "general=query_lag", ANSWER("16") "lag_remap=0x102")
	CALL("set_lag_port", "target=3 lag_port=2", "") CALL("set_udp_sport", "target=3 udp_sport=0xc001", "")
	CALL("query_lag_port", "target=3", "lag_port=2 active_lag_port=1")
	CALL("devx_query", "target=3 devx_context=qp", ANSWER("272") "state=rts udp_sport=49153")
	CALL("devx_modify", "target=2 devx_context=cq devx_period=3 devx_max_count=4", ANSWER("16"))
	CALL("devx_query", "target=2 devx_context=cq", ANSWER("272") "devx_max_count=4 devx_period=3 cqe=8");

#define TAKE(results) "call read_devx target=2 out_len=99\nreturn read_devx result=" results "\n"
static const char answers[] = DEVICE
	CALL("create_devx", "id=1 devx_object=flow_counter", ANSWER("16") "devx_number=1")
	CALL("create_devx", "id=2 devx_object=cmd_comp", "")
	CALL("devx_query", "target=1 devx_context=flow_counter cmd_comp=2 devx_cookie=7", "")
	TAKE("ok answer_len=40 firmware_status=0 devx_cookie=0x7") TAKE("eagain");

#define EVENT_TAKEN "ok answer_len=72 devx_cookie=0x7 devx_events=qp_access_err eventfd_count=1"
static const char events[] = DEVICE PAIR_CALLS
	CALL("create_devx", "id=8 devx_object=event_channel", "")
	CALL("subscribe_devx", "target=8 devx_queue=5 devx_events=qp_fatal|qp_req_err|qp_access_err devx_cookie=7", "")
	CALL("subscribe_devx", "target=8 devx_queue=5 devx_events=qp_access_err by_eventfd=yes", "")
	REFUSED("read_devx", "target=8 out_len=99", "eagain eventfd_count=0")
	WRITE("1", "0x23") FAILED("1", "rem_access_err") SETTLED
	"call read_devx target=8 out_len=99\nreturn read_devx result=" EVENT_TAKEN "\n";

static const char stopped[] = DEVICE PAIR_CALLS
	CALL("create_devx", "id=8 devx_object=cookie_channel", "")
	CALL("subscribe_devx", "target=8 devx_queue=3 devx_events=qp_fatal", "")
	WRITE("1", "0x22") WRITE("2", "0x22")
	CALL("read_devx", "target=8 out_len=99", "answer_len=8 devx_cookie=0 eventfd_count=0");

#define RESET(id) CALL("modify_qp", "target=" id " state=reset mask=state", "")
static const char counted[] = DEVICE PAIR_CALLS CALL("create_counter", "id=8", "")
	REFUSED("attach_counter", "target=3 counter=8 counted=write", "einval")
	RESET("3") CALL("attach_counter", "target=3 counter=8 counted=write", "")
	REFUSED("attach_counter", "target=3 counter=8 counted=write|send", "ebusy")
	UP("3", "5", "50") CALL("update_counter", "target=8 tally_value=255", "")
	WRITE("1", "0x22") WRITE("2", "0x22") WRITTEN("1") WRITTEN("2") SETTLED DELIVERED
	CALL("read_counter", "target=8", "tally_value=1") CALL("read_counter", "target=8 tally=errors", "tally_value=0")
	REFUSED("destroy", "target=8", "eperm");

static const struct lie {
	const char *trace, *truth, *lie, *check;
} lies[] = {
	{ objects, "devx_number=6", "devx_number=5", "query.devx_number" },
	{ objects, "devx_bytes=2560", "devx_bytes=2048", "query.devx_number" },
	{ objects, "devx_bytes=2560", "devx_bytes=0", "query.devx_bytes" },
	{ objects, "answer_len=16", "answer_len=8", "query.answer_len" },
	{ objects, "firmware_status=0", "firmware_status=3", "query.firmware_status" },
	{ objects, "same_import=yes", "same_import=no", "query.same_import" },
	{ objects, "result=einval", "result=ok", "call.result" },
	{ objects, "result=eopnotsupp", "result=ok", "call.result" },
	{ objects, "result=enoent", "result=ok", "call.result" },
	{ objects, "result=eremoteio", "result=eio", "call.errno" },
	{ objects, "firmware_status=2", "firmware_status=0", "query.answer_len" },
	{ objects, "devx_number=17", "devx_number=16", "query.devx_number" },
	{ objects, "result=enospc", "result=einval", "call.errno" },
	{ settings, "devx_number=4000", "devx_number=50", "query.devx_number" },
	{ settings, "lag_port=2 active_lag_port=1", "lag_port=1 active_lag_port=2", "query.lag_port" },
	{ settings, "active_lag_port=1", "active_lag_port=2", "query.active_lag_port" },
	{ settings, "udp_sport=49153", "udp_sport=448", "query.udp_sport" },
	{ settings, "state=rts udp_sport", "state=err udp_sport", "query.state" },
	{ settings, "devx_period=3 cqe=8", "devx_period=4 cqe=8", "query.devx_period" },
	{ settings, "devx_period=3 cqe=8", "devx_period=3 cqe=7", "query.cqe" },
	{ answers, "devx_cookie=0x7", "devx_cookie=0x8", "query.devx_cookie" },
	{ answers, "answer_len=40", "answer_len=24", "query.answer_len" },
	{ answers, "ok answer_len=40", "eagain", "call.result" },
	{ answers, "result=eagain", "result=ok", "call.result" },
	{ events, "eventfd_count=0", "eventfd_count=1", "query.eventfd_count" },
	{ events, "devx_cookie=0x7", "devx_cookie=0", "query.devx_cookie" },
	{ events, "answer_len=72", "answer_len=8", "query.answer_len" },
	{ events, "qp_access_err eventfd_count", "cq_err eventfd_count", "query.devx_events" },
	{ events, EVENT_TAKEN, "eagain eventfd_count=1", "call.result" },
	{ counted, "result=einval", "result=eio", "call.errno" },
	{ counted, "result=ebusy", "result=einval", "call.errno" },
	{ counted, "tally_value=1", "tally_value=0", "query.tally_value" },
	{ counted, "tally_value=1", "tally_value=2", "query.tally_value" },
	{ counted, "tally_value=0", "tally_value=2", "query.tally_value" },
	{ counted, "result=eperm", "result=ok", "call.result" },
};
/* clang-format on */

/* In `events` the responder is a QP from DevX commands. */
static char *honest_trace(const struct lie *lie)
{
	if (lie->trace == events)
		return edit_trace(events, "recv_cq=4 type=rc", "recv_cq=4 type=devx");
	return bf_strdup(lie->trace);
}

static void assert_first_check(const char *trace, const char *check, const char *label)
{
	struct fixture fixture;
	const char *found;

	fixture_open(&fixture, trace);
	found = fixture.verdict.violation_count ? fixture.verdict.violations[0].check : "";
	if (strcmp(found, check) != 0)
		fail_msg("with \"%s\" the check is \"%s\", not \"%s\"", label, found, check);
	fixture_close(&fixture);
}

static void only_the_lies_are_found(void **state BF_UNUSED)
{
	for (size_t i = 0; i < BF_COUNT(lies); i++) {
		char *honest = honest_trace(&lies[i]);
		char *edited = edit_trace(honest, lies[i].truth, lies[i].lie);

		assert_first_check(honest, "", lies[i].truth);
		assert_first_check(edited, lies[i].check, lies[i].lie);
		free(edited);
		free(honest);
	}
}

static void an_overrun_may_stop_a_subscribed_qp(void **state BF_UNUSED)
{
	char *asked = edit_trace(stopped, "cqe=8", "cqe=1");
	char *small = edit_trace(asked, "cqe=8", "cqe=1");

	assert_first_check(stopped, "call.result", "room in the CQ");
	assert_first_check(small, "", "an overrun");
	free(small);
	free(asked);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_lies_are_found),
		cmocka_unit_test(an_overrun_may_stop_a_subscribed_qp),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
