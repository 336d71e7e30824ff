/* An excuse holds for its own device, library and choice, and one wrong value hides no other. */
#include "tests/unit/judge/fixture.h"

/* clang-format off */
#define NIC HEADER_OF("mlx5", "65.0", "mlx5|virtual") PAIR_CALLS
#define OLD_NIC HEADER_OF("mlx5", "44.0", "mlx5|virtual") PAIR_CALLS
#define CARD HEADER_OF("mlx5", "65.0", "mlx5") PAIR_CALLS
#define EFA HEADER_OF("efa", "65.0", "efa|virtual") CALL("alloc_pd", "id=1", "")
#define OTHER HEADER_OF("any", "65.0", "virtual") PAIR_CALLS
#define CHOSEN(choices) NIC CALL("choose", choices, "") CALL("open_device", "id=20 adopted=yes", "")
#define PARENT CALL("parent_domain", "id=10 pd=1 allocator=own", "")
#define NO_TD FAILED_CALL("alloc_td", "id=10", "enomem", "")
#define NO_CQ(arguments) FAILED_CALL("create_cq", "id=11 cqe=8 via=dv " arguments, "einval", "")
#define NO_QP(arguments) \
	FAILED_CALL("create_qp", "id=11 pd=1 cq=2 recv_cq=2 type=rc max_send_wr=2 max_recv_wr=2 max_send_sge=1 max_recv_sge=1 " arguments, "einval", "")
#define NO_DEEP_QP(type, depth) HEADER_OF("mlx5", "65.0", "mlx5|virtual|dc max_tags=1 max_qp_wr=8192") PAIR_CALLS \
	FAILED_CALL("create_qp", "id=11 pd=1 cq=2 recv_cq=2 type=" type " max_send_wr=" depth " max_recv_wr=2 max_send_sge=1 max_recv_sge=1", "einval", "")
#define NO_DMAH FAILED_CALL("alloc_dmah", "id=10 dmah_mask=ph", "eopnotsupp", "")
#define NO_QPN FAILED_CALL("create_devx", "id=10 devx_object=reserved_qpn", "eopnotsupp", "")
#define NO_COUNTERS FAILED_CALL("query_counters", "", "eopnotsupp", "")
#define NO_DM_MR CALL("alloc_dm", "id=10 len=32 address=0x2000", "") \
	FAILED_CALL("reg_dm_mr", "id=11 target=10 pd=1 len=8 access=zero_based|relaxed_ordering", "einval", "")
#define NO_CAPS CALL("query_qp_data_in_order", "target=3 order_flags=none", "order_caps=0 in_order=1")
#define LONG_RECEIVE(seen) POST("post_recv", "5", "wr_id=1 sge=0x2008:70000:0x22") "wqe post_recv qp_num=50 sge=0x2008:" seen ":0x22\n"

static const struct judged_trace cases[] = {
	{ EFA CALL("create_cq", "id=2 cqe=8 via=dv", "cqe=8 wrong_member=user_context|channel"), "call.member.user_context call.member.channel" },
	{ NIC PARENT CALL("alloc_td", "id=11", "blocks=0 wrong_callback=pd|pd_context"), "allocator.callback allocator.callback" },
	{ NIC LONG_RECEIVE("70000"), "" },
	{ NIC LONG_RECEIVE("65535"), "wqe.sge" },
	{ EFA QP("5", "4", "50") CALL("modify_qp", "target=5 state=init mask=state|pkey_index|port|access port=1", "injected=yes") LONG_RECEIVE("65535"), "" },
	{ EFA QP("5", "4", "50") CALL("modify_qp", "target=5 state=init mask=state|pkey_index|port|access port=1", "injected=yes") LONG_RECEIVE("4464"), "wqe.sge" },

	{ NIC PARENT CALL("create_srq", "id=11 pd=10 max_wr=2 max_sge=1", "blocks=4 asked=srq|qp|dbr") FAILED_CALL("destroy", "target=11", "eio", "injected=yes blocks=2"), "allocator.blocks" },
	{ NIC NO_DM_MR, "" },
	{ OTHER NO_DM_MR, "call.result" },
	{ NIC CALL("alloc_pd", "id=10", "") CALL("import_pd", "id=11 target=10", "")
	  CALL("create_qp", "id=12 pd=11 cq=2 recv_cq=2 type=rc", "qp_num=7") CALL("destroy", "target=12", "") FAILED_CALL("destroy", "target=10", "ebusy", ""), "call.result" },
	{ NIC CALL("create_srq", "id=11 pd=1 max_wr=2 max_sge=1 via=ex unknown=comp_mask", ""), "call.result" },
	{ EFA CALL("create_cq", "id=2 cqe=8 via=dv unknown=dv_flags", "cqe=8"), "call.result" },
	{ OLD_NIC NO_CAPS, "" },
	{ NIC NO_CAPS, "call.returned.in_order" },

	{ NIC NO_TD, "call.result" },
	{ CARD NO_TD, "" },
	{ CHOSEN("lacks=blueflame") NO_TD, "" },
	{ CHOSEN("lacks=odp") NO_TD, "call.result" },
	{ NIC PARENT NO_CQ("pd=10"), "call.result" },
	{ NIC NO_CQ("cq_flags=ignore_overrun"), "call.result" },
	{ NIC NO_CQ("cq_flags=pad cqe_size=128"), "call.result" },
	{ CHOSEN("lacks=cqe_pad") NO_CQ("cq_flags=pad cqe_size=128"), "" },
	{ EFA NO_CQ("cq_flags=single_threaded"), "call.result" },
	{ NIC CALL("create_channel", "id=10", "") CALL("create_cq", "id=11 cqe=8 channel=10", "cqe=8")
	  FAILED_CALL("arm_cq", "target=11 solicited_only=yes", "einval", ""), "call.result" },
	{ NIC NO_QP("qp_flags=sig_pipelining"), "call.result" },
	{ CHOSEN("lacks=sqd2rts") NO_QP("qp_flags=sig_pipelining"), "" },
	{ NIC NO_QP("qp_flags=out_of_order"), "call.result" },
	{ OLD_NIC NO_QP("qp_flags=out_of_order"), "" },
	{ NIC NO_QP("create_flags=block_self_mcast_lb"), "call.result" },
	{ CARD NO_QP("create_flags=block_self_mcast_lb"), "" },
	{ NO_DEEP_QP("rc", "8192"), "call.result" },
	{ NO_DEEP_QP("dc", "4096"), "call.result" },
	{ NO_DEEP_QP("dc", "4097"), "" },
	{ NIC NO_DMAH, "call.result" },
	{ CARD NO_DMAH, "" },
	{ CHOSEN("commands=written") NO_DMAH, "" },
	{ NIC FAILED_CALL("import_pd", "id=10 target=1", "25", ""), "call.result" },
	{ CHOSEN("eager=yes") NO_QPN, "call.result" },
	{ CHOSEN("lacks=general_objects") NO_QPN, "" },
	{ CHOSEN("eager=yes") NO_COUNTERS, "call.result" },
	{ CHOSEN("lacks=counters") NO_COUNTERS, "" },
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
