#!/usr/bin/env bash
# rdma-core's own tests, as the system's package ships them, vouch for the virtual NICs. A feature
# that is missing makes a test skip, so upstream_suite.list names those that must pass.
# shellcheck disable=SC2317  # the functions are called through `check`
# shellcheck source=tests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"
# shellcheck source=tests/lib/upstream.sh
. "$root/tests/lib/upstream.sh"

sources=/usr/share/doc/rdma-core/tests
list=$root/tests/system/upstream_suite.list

if [ ! -d $sources ] || ! /usr/bin/python3 -c 'import pyverbs, scapy' 2>/dev/null; then
	skip "rdma-core's tests" "this needs the packages rdma-core, python3-pyverbs and python3-scapy"
	exit 0
elif [[ $(dpkg-query -W -f '${Version}' rdma-core) != 44.* ]]; then
	skip "rdma-core's tests" "the list is of rdma-core 44's; see bench/upstream-56"
	exit 0
fi
cp -r $sources . && gunzip tests/*.gz

# none_fails DEVICE [TEST]...
none_fails() {
	upstream "$@" >"$1.results" && ! grep complains "$1.log" && return
	grep '^fail' "$1.results"
	tail -n 30 "$1.log"
	return 1
}

# Prints the names that are listed for the device and did not pass.
all_listed_pass() {
	grep -q "^$1 " "$list" &&
		! comm -23 <(sed -n "s/^$1 //p" "$list" | sort) <(sed -n 's/^pass //p' "$1.results" | sort) | grep .
}

check "no test fails or hangs on virt_mlx5" none_fails virt_mlx5
check "no test fails or hangs on virt_efa" none_fails virt_efa
check "none that depends on the link fails on virt_mlx5_roce" none_fails virt_mlx5_roce \
	test_addr test_mlx5_devx test_mlx5_dc test_qp

# fails_only DEVICE COMPLAINT TEST...: those that a known defect breaks, and its one complaint.
fails_only() {
	upstream "$1" >"$1.results"
	! grep complains "$1.log" | grep -vF "complains: $2:" &&
		diff <(sed -n 's/^fail .*\.//p' "$1.results") <(for name in "${@:3}"; do echo "$name"; done)
}

check "none fails on virt_hns, whose only complaint is of hns_wr_owner_bit" fails_only virt_hns wqe.phase
check "on virt_bnxt_re only bnxt_re_fetch_add_operand and bnxt_re_depth_lowered fail any" fails_only virt_bnxt_re none \
	test_atomic_fetch_and_add test_create_raw_qp_ex_with_illegal_caps_max_{recv,send}_wr
for device in virt_mlx5 virt_efa virt_mlx5_roce virt_hns virt_bnxt_re; do
	check "the tests that are listed for $device pass" all_listed_pass $device
done
check "at least 180 distinct tests pass" test "$(sed -n 's/^pass //p' ./*.results | sort -u | wc -l)" -ge 180
