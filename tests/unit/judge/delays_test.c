/* What a card may hold up: a request with a page fault or no receive, and a moderated event. */
#include "tests/unit/judge/fixture.h"

/* clang-format off */
#define NIC HEADER_OF("mlx5", "65.0", "mlx5|odp|virtual")
#define CARD HEADER_OF("mlx5", "65.0", "mlx5|odp")
/* Key 0x33 is on demand, and 0x11 is not. */
#define CONNECTED(rnr_retry) \
	CALL("alloc_pd", "id=1", "") QP("3", "2", "30") QP("5", "4", "50") UP_WITH("3", "5", "50", rnr_retry) UP("5", "3", "30") KEYS
#define KEYS \
	CALL("reg_mr", "id=6 pd=1 address=0x1008 len=16 access=local_write|remote_write", "lkey=0x11 rkey=0x11") \
	CALL("reg_mr", "id=7 pd=1 address=0x2008 len=16 access=local_write|remote_write|on_demand", "lkey=0x33 rkey=0x33")
#define NOT_READY(id) FAILED(id, "rnr_retry_exc_err")
#define PAGED_RECEIVE POST("post_recv", "5", "wr_id=1 sge=0x2008:16:0x33")
#define SHARED(key) \
	CALL("alloc_pd", "id=1", "") QP("3", "2", "30") CALL("create_cq", "id=4 cqe=64 via=plain", "cqe=64") \
	CALL("create_srq", "id=9 pd=1 max_wr=2 max_sge=1", "") \
	CALL("create_qp", "id=5 pd=1 cq=4 recv_cq=4 srq=9 type=rc max_send_wr=2 max_send_sge=1", "qp_num=50") \
	UP("3", "5", "50") UP("5", "3", "30") KEYS \
	POST("post_recv", "9", "wr_id=1 sge=" key) POST("post_recv", "9", "wr_id=3 sge=0x1008:1:0x11")
/* The first receive has gone behind the second, which is too short. */
#define OVERTAKEN SEND FAILED("2", "rem_inv_req_err")
#define TWO_SENDS SEND POST("post", "3", "wr_id=4 op=send flags=signaled sge=0x1008:1:0x11")
#define FAULTS(bits) CALL("choose", "page_faults=" bits, "")
#define OVERRUN "event target=4 event=cq_err\nsettled poll=no idle=yes late=no\n"
#define MODERATED(count) \
	CALL("alloc_pd", "id=1", "") CALL("create_channel", "id=9", "") CALL("create_cq", "id=2 cqe=8 channel=9", "cqe=8") \
	CALL("create_qp", "id=3 pd=1 cq=2 recv_cq=2 type=rc max_send_wr=2 max_recv_wr=2 max_send_sge=1 max_recv_sge=1", "qp_num=30") UP("3", "3", "30") KEYS \
	CALL("devx_modify", "target=2 devx_context=cq devx_max_count=" count, "") CALL("arm_cq", "target=2", "") \
	WRITE("1", "0x33") FAILED_CALL("get_cq_event", "target=9", "eagain", "late=yes")
/* A write waits behind a send, then for a receive of its own, and is flushed with its bytes placed. */
#define PLACED_EARLY(at) \
	SEND POST("post", "3", "wr_id=3 op=write_imm flags=signaled sge=0x1008:4:0x11 remote=0x2010 rkey=0x22") \
	RECEIVE SENT RECEIVED CALL("modify_qp", "target=3 state=err mask=state", "") FAILED("3", "wr_flush_err") SETTLED \
	"memory address=0x2000 size=32 at=8:aaaaaaaa at=" at ":aaaaaaaa\n"

static const struct judged_trace cases[] = {
	{ CARD CONNECTED("0") WRITE("1", "0x33") NOT_READY("1"), "" },
	{ CARD CONNECTED("0") WRITE("1", "0x33") WRITTEN("1"), "" },
	{ CARD CONNECTED("7") WRITE("1", "0x33") NOT_READY("1"), "completion.status" },
	{ NIC CONNECTED("0") WRITE("1", "0x33") NOT_READY("1"), "completion.status" },
	{ CARD CONNECTED("0") PAGED_RECEIVE SEND NOT_READY("2") "settled poll=yes late=yes\n", "" },
	{ CARD CONNECTED("0") POST("post_recv", "5", "wr_id=1 sge=0x1008:16:0x11") SEND NOT_READY("2"), "completion.status" },
	{ CARD SHARED("0x2008:16:0x33") OVERTAKEN, "" },
	{ CARD SHARED("0x1008:16:0x11") OVERTAKEN, "completion.status" },
	{ NIC SHARED("0x1008:16:0x11") CALL("choose", "page_faults=1", "") OVERTAKEN, "" },
	{ NIC CALL("choose", "page_faults=1", "") SHARED("0x1008:16:0x11") FAILED_CALL("alloc_pd", "id=20", "eio", ""), "call.result" },
	{ NIC SHARED("0x1008:16:0x11") TWO_SENDS FAULTS("0xffff") FAULTS("0xffff") FAULTS("0xffff") FAULTS("0x0101") OVERRUN, "event.extra" },
	{ NIC SHARED("0x1008:16:0x11") TWO_SENDS FAULTS("0xffff") FAULTS("0xffff") FAULTS("0xffff") FAULTS("0xffff") OVERRUN, "" },
	{ PAIR PLACED_EARLY("16"), "" },
	{ PAIR PLACED_EARLY("24"), "memory.stray" },
	{ CARD MODERATED("100"), "" },
	{ CARD MODERATED("1"), "event.notification" },
};
/* clang-format on */

static void each_trace_gets_its_verdict(void **state BF_UNUSED)
{
	assert_verdicts(cases, BF_COUNT(cases));
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(each_trace_gets_its_verdict) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
