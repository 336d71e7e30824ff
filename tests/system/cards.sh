#!/usr/bin/env bash
# What cards are reported to do, on the virtual NICs; and `expect` lines under a site's profile.
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

# run STATUS PATTERN COMMAND DEVICE ARGUMENT...
run() { says "$1" "$2" "$badflow" "$3" -d "virt_$4" -o "$(mktemp -u run-XXXXXX)" "${@:5}"; }
lied() { BADFLOW_TEST_LIE=$1 "${@:2}"; }

# profile NAME ENTRY VALUE
profile() {
	jq -n --arg entry "$2" --argjson value "$3" '{format: 1, provider: "mlx5", entries: {($entry): {$value, source: "a manual"}}}' >"$1.json"
}

program srq_key.bf "s = create_srq side=peer" "a, b = pair srq=s" "m = reg_mr side=peer" "r = post_recv s sge=m:0:1024:m.lkey+0x123400" \
	"w = post a len=1024" settle "expect r status=loc_prot_err vendor_err=0x32" "expect w status=rem_op_err vendor_err=0x89"
check "a receive with a bad key has code 0x32" run 0 'virt_mlx5 +1 pass' replay mlx5 srq_key.bf

program mtu.bf "vary larger mine theirs = sender 1024 512, receiver 512 1024" "a = create_qp" "b = create_qp side=peer" \
	"modify_qp a state=init" "modify_qp b state=init" "modify_qp a state=rtr peer=b mtu=\$mine" "modify_qp b state=rtr peer=a mtu=\$theirs" \
	"modify_qp a state=rts" "modify_qp b state=rts" "r = post_recv b len=8192" "w = post a op=write_imm len=8192" settle \
	"expect w status=rem_inv_req_err" "expect b event=qp_access_err" "expect r status=wr_flush_err vendor_err=0xf9"
check "unequal MTUs fail a message of several packets" run 0 'virt_mlx5 +2 pass' sweep mlx5 mtu.bf

sed 's/^when handle=missing: expect.*/when handle=missing: expect w status=rem_op_err vendor_err=14/' \
	"$root/scenarios/transport/return_address.bf" >return_address.bf
check "RDMA to a peer without an AH ends with EFA's status 14" run 0 'virt_efa +[12] pass' sweep efa --baseline none -k '*missing*' return_address.bf

check "a QP whose ignored caps are refused is a finding of the judge" run 1 '^new .*create_qp' sweep mlx5 --baseline none --no-expect \
	-k 'sizes/srq_ignores_caps/*'

profile renamed status.bad_rkey '["loc_prot_err"]'
check "a wrong status fails the catalogue's case" lied remote_error_as_local run 1 '^new ' sweep mlx5 -k 'protection/bad_rkey/*'
check "unless the profile has it, which the expect lines follow" lied remote_error_as_local run 0 '^Nothing new' sweep mlx5 --profile renamed.json \
	-k 'protection/bad_rkey/*'
program other_line.bf "a, b = pair" "m = reg_mr pd=b" "w = post a op=write remote=m:m.end" settle "expect w status=rem_op_err"
check "a line that asks for neither still fails" lied remote_error_as_local run 1 '^new .*not rem_op_err' replay mlx5 --profile renamed.json other_line.bf

profile flush status.bad_lkey '["loc_prot_err", "wr_flush_err"]'
check "a profile may allow a flush for a fault" lied error_as_flush run 0 '^Nothing new' sweep mlx5 --profile flush.json -k 'protection/bad_lkey/*op=write*'
profile overlooked status.misaligned '["rem_inv_req_err", "success"]'
check "lines that were written for a failure skip when the profile allows success" lied skip_alignment_check \
	run 0 'virt_mlx5 +8 pass, 12 skip' sweep mlx5 --profile overlooked.json -k 'transport/misaligned_atomic/*'
program sges.bf "a, b = pair" "r = post_recv b sges=b.max_recv_sge+1" "expect r result=enospc"
profile errno errno.receive_sges '["einval", "enospc"]'
check "an errno of the contract's does not stand for the profile's" run 1 '^new .*not enospc' replay mlx5 --profile errno.json sges.bf
program apart.bf "a, b = pair" "c, d = pair" "post a flags=signaled|solicited" "r = post_recv d" "post c len=8" settle "expect r byte_len=9"
check "what the profile allows on one pair excuses no line about another" run 1 '^new .*byte_len' replay efa apart.bf

flushing=$(for seed in 1 2 3; do "$badflow" devices -d virt_efa --like-hardware $seed --json; done |
	jq -s 'map(.like_hardware | select(.outcomes.work_at_err == "flushed").seed)[0]')
check "an EFA that flushes its sends must flush its receives too" lied drop_receive_flush run 1 '^new .*never came' sweep efa \
	--like-hardware "$flushing" --timeout-scale 0.1 -k 'states/error_with_work/api=post_send,sends=0,receives=1,*cq=plain'
program overtaken.bf "repeat 4" "a, b = pair" "post_recv b" "post a" "post a op=send_imm" "settle poll=no" "modify_qp b state=err" settle end
check "a send that a later one has overtaken still gets the time of its retries" run 0 'virt_efa +1 pass' replay efa --like-hardware 7 overtaken.bf
