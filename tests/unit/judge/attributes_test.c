/* What the judge demands of addresses, and of the attributes of QPs, CQs and SRQs. */
#include <stdlib.h>

#include "tests/unit/judge/fixture.h"

/* clang-format off */
#define ON_INFINIBAND \
	"badflow-trace 1\ndevice name=\"d\" provider=\"any\" firmware=\"\" library=\"1\" " \
	"features=rc|ud|read|write|immediate|infiniband|multicast|virtual|loopback max_cqe=64 mtu_bytes=4096 ports=1\n" \
	PAIR_CALLS
#define DATAGRAM_QP(id, cq, number) \
	CALL("create_qp", "id=" id " pd=1 cq=" cq " recv_cq=" cq " type=ud max_send_wr=2 max_recv_wr=2 max_send_sge=1 max_recv_sge=1", \
	     "qp_num=" number " max_send_wr=2 max_recv_wr=2") \
	CALL("modify_qp", "target=" id " state=init mask=state|pkey_index|port|qkey port=1 qkey=5", "") \
	CALL("modify_qp", "target=" id " state=rtr mask=state", "") \
	CALL("modify_qp", "target=" id " state=rts mask=state|sq_psn", "")

static const char datagram[] = ON_INFINIBAND DATAGRAM_QP("8", "2", "80") DATAGRAM_QP("9", "4", "90")
	CALL("reg_mr", "id=10 pd=1 address=0x3000 len=64 access=local_write", "lkey=0x33 rkey=0x33")
	CALL("create_ah", "id=11 pd=1", "needs_grh=no grh=yes slid=4 dlid=6 sl=3 dlid_path_bits=2 sgid=0x51 dgid=0xd1 hop_limit=9 flow_label=7 traffic_class=8 static_rate=gbps_25")
	POST("post_recv", "9", "wr_id=1 sge=0x3000:64:0x33")
	POST("post", "8", "wr_id=2 op=send flags=signaled sge=0x1008:4:0x11 ah=11 remote_qpn=90 qkey=5")
	"wqe post qp_num=80 op=send flags=signaled sge=0x1008:4:0x11 qkey=0x5 remote_qpn=0x5a dlid=0x6 sl=0x3 static_rate=gbps_30\n"
	"completion cq=2 wr_id=2 status=success opcode=send qp_num=80\n"
	"completion cq=4 wr_id=1 status=success opcode=recv byte_len=44 qp_num=90 wc_flags=grh remote_qpn=80 "
	"sl=3 slid=4 dlid_path_bits=2 dgid=0xd1 sgid=0x51 traffic_class=8 flow_label=7 hop_limit=9 pkey_index=0\n"
	CALL("init_ah_from_wc", "wr_id=1 port=1 wc_flags=grh slid=4 sl=3 sgid=0x51 dgid=0xd1", "grh=1 dlid=4 sl=3 sgid=0xd1 dgid=0x51 hop_limit=255")
	CALL("attach_mcast", "target=9 group=1 mlid=0xc001", "mlid=49153")
	CALL("detach_mcast", "target=9 group=0x1 mlid=0xc001", "");

static const char queried[] = PAIR
	CALL("query_qp", "target=3 mask=state|timeout|retry|mtu|access|max_rd_atomic",
	     "state=rts timeout=0xe retry=0x7 mtu=1024 reads_out=1 max_send_wr=0x2 sig_all=no")
	CALL("query_qp_data_in_order", "target=3 order_flags=none", "order_caps=3 in_order=1");

static const char stamped[] = PAIR WRITE("1", "0x22") WRITE("2", "0x22")
	"completion cq=2 wr_id=1 status=success opcode=write qp_num=30 timestamp=10 wallclock=100 converted=100\n"
	"completion cq=2 wr_id=2 status=success opcode=write qp_num=30 timestamp=20 wallclock=200 polled_at=25\n";

static const struct lie {
	const char *trace, *truth, *lie, *check;
} lies[] = {
	{ datagram, "remote_qpn=80", "remote_qpn=81", "completion.remote_qpn" },
	{ datagram, "sl=3 slid=4", "sl=0 slid=4", "completion.sl" },
	{ datagram, "sl=3 slid=4", "sl=3 slid=6", "completion.slid" },
	{ datagram, "dlid_path_bits=2 dgid", "dlid_path_bits=0 dgid", "completion.dlid_path_bits" },
	{ datagram, "qp_num=90 wc_flags=grh", "qp_num=90 wc_flags=none", "completion.wc_flags" },
	{ datagram, "sgid=0x51 traffic", "sgid=0xd1 traffic", "completion.sgid" },
	{ datagram, "dgid=0xd1 sgid", "dgid=0x51 sgid", "completion.dgid" },
	{ datagram, "traffic_class=8 flow", "traffic_class=0 flow", "completion.traffic_class" },
	{ datagram, "flow_label=7 hop", "flow_label=0 hop", "completion.flow_label" },
	{ datagram, "hop_limit=9 pkey", "hop_limit=1 pkey", "completion.hop_limit" },
	{ datagram, "qkey=0x5", "qkey=0x6", "wqe.qkey" },
	{ datagram, "remote_qpn=0x5a", "remote_qpn=0x5b", "wqe.remote_qpn" },
	{ datagram, "dlid=0x6", "dlid=0x4", "wqe.dlid" },
	{ datagram, "sl=0x3", "sl=0x1", "wqe.sl" },
	{ datagram, "static_rate=gbps_30", "static_rate=gbps_20", "wqe.static_rate" },
	{ datagram, "static_rate=gbps_30", "static_rate=gbps_40", "wqe.static_rate" },
	{ datagram, "grh=1 dlid=4", "grh=1 dlid=6", "call.returned.dlid" },
	{ datagram, "dgid=0x51 hop", "dgid=0xd1 hop", "call.returned.dgid" },
	{ datagram, "mlid=49153", "mlid=0x1c0", "call.passed.mlid" },
	{ datagram, "attach_mcast target=9", "attach_mcast target=3", "call.result" },
	{ datagram, "group=0x1", "group=0x2", "call.result" },

	{ queried, "timeout=0xe", "timeout=0xf", "call.returned.timeout" },
	{ queried, "retry=0x7", "retry=0x6", "call.returned.retry" },
	{ queried, "mtu=1024 reads_out", "mtu=2048 reads_out", "call.returned.mtu" },
	{ queried, "reads_out=1", "reads_out=4", "call.returned.reads_out" },
	{ queried, "sig_all=no", "sig_all=yes", "call.returned.sig_all" },
	{ queried, "max_send_wr=0x2", "max_send_wr=0x1", "call.caps.max_send_wr" },
	{ queried, "sig_all=no", "wrong_member=state", "call.member.state" },
	{ queried, "order_caps=3", "order_caps=1", "call.returned.order_caps" },
	{ queried, "in_order=1", "in_order=0", "call.returned.in_order" },
	{ queried, "id=2 cqe=8 via=plain", "id=2 cqe=8 via=ex unknown=comp_mask", "call.result" },

	{ stamped, "timestamp=20", "timestamp=9", "completion.timestamp" },
	{ stamped, "polled_at=25", "polled_at=19", "completion.timestamp" },
	{ stamped, "converted=100", "converted=101", "completion.wallclock" },
};
/* clang-format on */

static void assert_first_violation(const char *trace, const char *check)
{
	struct fixture fixture;

	fixture_open(&fixture, trace);
	assert_string_equal(
		fixture.verdict.violation_count ? fixture.verdict.violations->check : "", check);
	fixture_close(&fixture);
}

static void honest_traces_pass(void **state BF_UNUSED)
{
	assert_first_violation(datagram, "");
	assert_first_violation(queried, "");
	assert_first_violation(stamped, "");
}

static void each_lie_is_caught(void **state BF_UNUSED)
{
	for (size_t i = 0; i < BF_COUNT(lies); i++) {
		char *trace = edit_trace(lies[i].trace, lies[i].truth, lies[i].lie);

		assert_first_violation(trace, lies[i].check);
		free(trace);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(honest_traces_pass),
		cmocka_unit_test(each_lie_is_caught),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
