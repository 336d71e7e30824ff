#!/usr/bin/env bash
# The scenarios cover the required tests of rdma-core, and the docs match what is shipped.
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

required=(
	test_cq_events_srd test_qp_ex_srd_{send,send_imm,old_send,old_send_imm,zero_size}
	test_qp_ex_srd_rdma_{read,write,write_with_imm,unsolicited_write_with_imm}
	test_{post_receive_qp_state,post_send_qp_state,full_rq,full_sq,rq_with_larger_sgl}_bad_flow
	test_mkey_{list,interleaved}{,_new_api} test_mkey_{list_bad_flow,remote_invalidate}
	test_mkey_sig_{t10dif,crc,err,pipelining_good,pipelining_bad}
	test_dma_memcpy_data test_dma_memcpy_{different_pd,protection,large_data}_bad_flow
	test_devx_rc_qp_send_imm_traffic test_rc_srq_traffic test_resize_srq test_modify_srq_limit
)

# Runs the indented or fenced commands of a page in an empty folder, with this badflow.
run_page() {
	mkdir -p "$1" && cd "$1" && PATH=$BUILD:$PATH bash -ec "$(awk '/^```$/ { on = 0 } on; /^```sh$/ { on = 1 }' "$root/$2")"
}

"$badflow" list --json >cases
check "all 34 required tests are mirrored, and no others" \
	diff <(printf '%s\n' "${required[@]}" | sort) <(jq -r '.mirrors[]' cases | sort -u)
check "there are 34 of them" test "${#required[@]}" = 34
# Prints each required test that does not simply pass on the NIC that it is written for.
exceptions() {
	local patterns
	mapfile -t patterns < <(jq -r 'select(.mirrors != []) | "-k", .name' cases)
	"$badflow" sweep -o mirrored "${patterns[@]}" >/dev/null || return
	jq -rs --slurpfile results mirrored/results.jsonl '[.[] | .name as $name | .mirrors[] | . as $test |
		(if test("_srd|_(state|rq|sq|sgl)_bad_flow") then "virt_efa" else "virt_mlx5" end) as $device |
		$results[] | select(.name == $name and .device == $device and .result != "pass") |
		"\($test) \(.result)"] | unique[]' cases
}
expected_exceptions() {
	echo test_qp_ex_srd_rdma_read known
	! "$badflow" --version | grep -q '^rdma-core 44' ||
		printf 'test_qp_ex_srd_rdma_%s skip\n' unsolicited_write_with_imm write write_with_imm
	echo test_resize_srq skip
}
check "they pass, but for those that the NIC or the library lacks" diff <(exceptions) <(expected_exceptions)
check "the data of EFA's read is checked, though its opcode is known" says 1 'wrong bytes' \
	env BADFLOW_TEST_LIE=flipped_byte "$badflow" sweep -d virt_efa -k 'traffic/rdma/*api=wr,op=read,len=1000' -o lied
check "there are at least 2,000 cases" test "$(wc -l <cases)" -ge 2000
check "DevX works on RoCE too" says 0 ' 1 pass' "$badflow" sweep -d virt_mlx5_roce -k devx/send_imm_traffic -o roce
check "two virtual NICs are peers" says 0 'Nothing new' \
	"$badflow" sweep -d virt_mlx5 --peer-dev virt_mlx5_peer -k 'traffic/*' -k 'protection/*' -o peers

"$root/scripts/update-docs" "$BUILD" .
for page in operations.md scenarios.md; do
	check "docs/$page is up to date (scripts/update-docs)" diff "$root/docs/$page" "$page"
done
if [ "$(uname -m)" = x86_64 ]; then
	check "the tutorial runs as it is written" says 0 'exit status 136' run_page tutorial docs/tutorial.md
fi
run_readme() {
	mkdir readme && ln -s "$root/corpus" readme/corpus && run_page readme README.md
}
check "the README runs as it is written" says 0 'exit status 1' run_readme
check "the example of the language passes" says 0 ' 2 pass' "$badflow" sweep -d virt_mlx5 -o example \
	"$(sed -n '/^    badflow 1/,/^[A-Z]/s/^    //p' "$root/docs/language.md" >example.bf && echo example.bf)"
