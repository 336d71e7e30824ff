/* What the judge demands of contexts, of queries and of the pure functions. */
#include <stdlib.h>

#include "tests/unit/judge/fixture.h"

#define FAILS(op, arguments, results) "call " op " " arguments "\nreturn " op " " results "\n"
#define ON_MLX5(variables)                                                                         \
	CALL("open_device", "id=1 adopted=yes", "features=mlx5|virtual|loopback")                  \
	CALL("open_device", "id=2 adopted=yes " variables, "")
#define CLOCK                                                                                      \
	"clock_nsec=1000 clock_last_cycles=7 clock_frac=1 clock_mult=6 clock_shift=1 "             \
	"clock_mask=0xffffff "

struct trial {
	const char *lines, *violation;
};

static void try_all(const struct trial *trials, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		char *trace = bf_format(HEADER "%s", trials[i].lines);
		struct fixture fixture;

		fixture_open(&fixture, trace);
		assert_string_equal(
			fixture.verdict.violation_count ? fixture.verdict.violations->check : "",
			trials[i].violation);
		fixture_close(&fixture);
		free(trace);
	}
}

static void a_context_has_its_own_limits_while_it_is_the_programs(void **state BF_UNUSED)
{
	/* clang-format off */
	static const struct trial trials[] = {
#define LARGER(adopted) CALL("open_device", "id=1 adopted=" adopted, "features=rc max_cqe=128")
#define LARGE_CQ CALL("create_cq", "id=3 cqe=100", "cqe=100")
		{ LARGER("yes") LARGE_CQ, "" },
		{ LARGER("no") LARGE_CQ, "call.result" },
		{ LARGER("yes") CALL("destroy", "target=1", "") LARGE_CQ, "call.result" },
		{ LARGER("yes") CALL("import_device", "id=2 adopted=yes descriptor=copy", "")
		  CALL("destroy", "target=1", "") LARGE_CQ, "" },
		{ FAILS("open_device", "id=1", "result=enomem"), "call.result" },
		{ CALL("open_device", "id=1 open_flags=none", ""), "call.result" },
		{ CALL("import_device", "id=1 descriptor=null", ""), "call.result" },
		{ ON_MLX5("") FAILS("create_cq", "id=3 cqe=8", "result=enomem"), "call.result" },
		{ ON_MLX5("env_cq_pages=huge") FAILS("create_cq", "id=3 cqe=8", "result=enomem"), "" },
		{ ON_MLX5("") CALL("alloc_pd", "id=3", "") CALL("create_cq", "id=4 cqe=8 via=ex pd=3", "cqe=8"), "call.result" },
#define NESTED CALL("alloc_pd", "id=3", "") CALL("parent_domain", "id=4 pd=3", "") \
	FAILS("parent_domain", "id=5 pd=4", "result=einval")
		{ NESTED, "" },
		{ ON_MLX5("") NESTED, "call.result" },
#define ALLOCATED(buffers) ON_MLX5("") CALL("set_context_attr", "target=2 attr_type=1", "") \
	CALL("create_cq", "id=3 cqe=8", "") CALL("destroy", "target=2", "buffers=" buffers)
		{ ALLOCATED("1"), "" },
		{ ALLOCATED("0"), "query.buffers" },
	};
	/* clang-format on */

	try_all(trials, BF_COUNT(trials));
}

static void an_answer_agrees_with_its_witness_and_its_man_page(void **state BF_UNUSED)
{
	/* clang-format off */
	static const struct trial trials[] = {
		{ CALL("query_port", "port_num=1", "port_lid=5/5"), "" },
		{ CALL("query_port", "port_num=1", "port_lid=5/6"), "query.port_lid" },
		{ CALL("open_device", "id=1 adopted=yes", "features=rc")
		  CALL("query_port", "port_num=1", "port_lid=5/6"), "" },
		{ CALL("query_port", "port_num=1", "port_max_msg_sz=0xa5a5a5a5"), "query.port_max_msg_sz" },
		{ CALL("query_port", "port_num=0", ""), "call.result" },
		{ CALL("query_device", "", "device_max_cqe=63"), "query.device_max_cqe" },
		{ CALL("query_device_ex", "query_mask=1", ""), "call.result" },
		{ FAILS("query_device_ex", "room=8", "result=einval"), "" },
		{ FAILS("query_device_ex", "room=8", "result=einval overrun=9"), "query.overrun" },
		{ CALL("query_device_ex", "", "device_atomic_cap=2/1"), "query.device_atomic_cap" },
		{ CALL("query_device_ex", "", "device_atomic_cap=2/1 device_pci_fetch_add=2 device_pci_compare_swap=3"), "" },
		{ FAILS("query_gid", "port_num=1", "result=einval returned=-1"), "" },
		{ FAILS("query_gid", "port_num=1", "result=einval returned=22"), "call.errno" },
		{ FAILS("query_gid", "port_num=1", "result=einval returned=-1 kernel_result=ok"), "call.result" },
		{ FAILS("query_gid_ex", "port_num=1", "result=einval kernel_result=enodata"), "call.errno" },
		{ CALL("query_gid_ex", "port_num=1 index=2", "gid_at=1"), "query.gid_at" },
		{ CALL("query_gid_table", "entries=2", "table_count=3"), "query.table_count" },
		{ CALL("query_rt_values", "query_mask=0", "values_comp_mask=1"), "query.values_comp_mask" },
		{ CALL("resolve_eth_l2", "port_num=1", "neighbour_mac=5/5 neighbour_vlan=0xffff"), "" },
		{ CALL("resolve_eth_l2", "port_num=1", "neighbour_mac=5/6"), "query.neighbour_mac" },
		{ CALL("resolve_eth_l2", "port_num=1", "neighbour_vlan=0xa5a5"), "query.neighbour_vlan" },
		{ CALL("resolve_eth_l2", "port_num=1", "kernel_result=enodev"), "call.result" },
		{ CALL("convert", "function=devx_get64 input=16 index=1", "output=55"), "" },
		{ CALL("convert", "function=devx_get64 input=16 index=1", "output=56"), "query.devx_get64" },
		{ CALL("convert", "function=devx_set64 input=0 index=0", "output=0xffffffff"), "query.devx_set64" },
		{ CALL("list_devices", "", "list_has_own_path=0"), "query.list_has_own_path" },
		{ CALL("list_devices", "", "list_matches=2"), "query.list_matches" },
		{ CALL("fork_init", "", "fork_status=0"), "query.fork_status" },
		{ CALL("query_efa_device", "room=32", ""), "call.result" },
		{ ON_MLX5("") CALL("query_mlx5_device", "query_mask=1", "mlx5_comp_mask=3"), "query.mlx5_comp_mask" },
		{ ON_MLX5("") CALL("get_clock_info", "cycles=10", CLOCK "clock_converted=1030"), "" },
		{ ON_MLX5("") CALL("get_clock_info", "cycles=-10", CLOCK "clock_converted=971"), "" },
		{ ON_MLX5("") CALL("get_clock_info", "cycles=-10", CLOCK "clock_converted=1030"), "query.clock_converted" },
		{ ON_MLX5("") CALL("create_cq", "id=3 cqe=7", "cqe=7") CALL("init_obj", "target=3", "dvcq_cqe_cnt=7"), "query.dvcq_cqe_cnt" },
	};
	/* clang-format on */

	try_all(trials, BF_COUNT(trials));
}

static void pure_functions_give_their_values(void **state BF_UNUSED)
{
	/* clang-format off */
	static const struct trial trials[] = {
		{ CALL("convert", "function=rate_to_mult input=5", "output=2"), "" },
		{ CALL("convert", "function=rate_to_mult input=5", "output=0xffffffff"), "query.rate_to_mult" },
		{ CALL("convert", "function=rate_to_mbps input=24", "output=0xffffffff"), "" },
		{ CALL("convert", "function=mbps_to_rate input=5001", "output=5"), "query.mbps_to_rate" },
		{ CALL("convert", "function=inc_rkey input=0x1ff", "output=0x200"), "query.inc_rkey" },
		{ CALL("convert", "function=flow_label_to_udp_sport input=0x4001", "output=0xc001"), "query.flow_label_to_udp_sport" },
		{ CALL("convert", "function=wc_status_str input=10", "ascii=\"Remote access error\""), "" },
		{ CALL("convert", "function=wc_status_str input=10", "ascii=\"local access error\""), "query.wc_status_str" },
		{ CALL("convert", "function=node_type_str input=99", "output=0"), "query.node_type_str" },
	};
	/* clang-format on */

	try_all(trials, BF_COUNT(trials));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_context_has_its_own_limits_while_it_is_the_programs),
		cmocka_unit_test(an_answer_agrees_with_its_witness_and_its_man_page),
		cmocka_unit_test(pure_functions_give_their_values),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
