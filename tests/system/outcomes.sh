#!/usr/bin/env bash
# The virtual NICs give the outcomes that cards are reported to, and each way that a seed can pick.
# This reads their traces, and not what the judge makes of them.
# shellcheck disable=SC2317  # the functions are called through `check`
. "$(dirname "$0")/../lib/check.sh"

# given DEVICE LINE...: the program of the checks that follow.
given() {
	device=$1
	printf '%s\n' "badflow 1" "${@:2}" settle >program.bf
}

# digest TRACE: one line with the device's limits, refused calls, completions by the order of their posts,
# "overtaken" if they came in another, async events, "teardown", and then the same again.
digest() {
	awk 'function field(name) { return match($0, " " name "=[^ ]*") ? substr($0, RSTART + length(name) + 2, RLENGTH - length(name) - 2) : "" }
		function show(  sorter) { sorter = "sort | cut -d\" \" -f2"; fflush(); printf "%s", held | sorter; close(sorter); held = "" }
		$1 == "device" { print (field("features") ~ /channel/ ? "channel " : "") "vectors=" field("vectors") " depth=" field("max_qp_wr") }
		$1 == "return" && field("result") !~ /^(ok|enoent)?$/ { print $2 "=" field("result") }
		$1 == "completion" {
			held = held field("wr_id") " " field("status") (field("status") == "success" ? "" : "/" field("vendor_err")) "\n"
			if (field("wr_id") "" < last[field("cq")]) overtaken = 1
			last[field("cq")] = field("wr_id") ""
		}
		$1 == "event" { events = events field("event") "\n" }
		$1 == "memory" && /:77\*8|699aca21/ { marked = 1 }
		$1 == "teardown" { show(); printf "%s%s%steardown\n", overtaken ? "overtaken\n" : "", events, marked ? "marked\n" : "" }
		END { show() }' "$1" | paste -sd' '
}

# gives PATTERN OPTION...
gives() {
	rm -rf run
	"$badflow" replay --record --baseline none -d "$device" -o run "${@:2}" program.bf >run.log 2>&1
	[ $? -le 1 ] || cat run.log
	digest run/traces/*/*.txt | tee digest && grep -qE -- "$1" digest
}

for device in virt_mlx5_roce virt_efa; do
	for seed in {1..9}; do
		# A peer spares the preflight a wait for RDMA that never completes.
		"$badflow" devices -d "$device" --peer-dev "${device}_peer" --like-hardware "$seed" --json
	done
done | jq -r '.like_hardware | .seed as $seed | .outcomes | to_entries[] | "\(.key) \(.value) \($seed)"' >picks

# seed_of OUTCOME WAY: the first seed that picks it, and does not pick the way that $unless names.
seed_of() {
	awk -v wanted="$1 $2" -v unless="${unless:-}" '{ pick = $1 " " $2 }
		NR == FNR { if (pick == unless) barred[$3] = 1; next }
		pick == wanted && !barred[$3] { print $3; exit }' picks picks
}

# ways OUTCOME WAY PATTERN [WAY PATTERN]...: the first is also that of a NIC that is stepped.
ways() {
	local outcome=$1
	check "$outcome: $2 by default" gives "$3"
	while [ $# -gt 1 ]; do
		check "$outcome: $2" gives "$3" --exclusive --like-hardware "$(seed_of "$outcome" "$2")"
		echo "$outcome $2" >>tried
		shift 2
	done
}

mlx5=virt_mlx5_roce
bad=m.lkey+0x5500
connect() {
	given $mlx5 "a = create_qp" "b = create_qp side=peer" "modify_qp a state=init" "modify_qp b state=init" \
		"modify_qp a state=rtr peer=b mtu=$1" "modify_qp b state=rtr peer=a mtu=$2" \
		"modify_qp a state=rts" "modify_qp b state=rts" "post_recv b len=8192" "post a $3"
}

given $mlx5 "a, b = pair" "m = reg_mr pd=a" "post a sge=m:0:64:$bad" "post a"
check "a send's bad key has code 0x52" gives ' loc_prot_err/0x52 wr_flush_err/0xf9 teardown'
given $mlx5 "s = create_srq side=peer" "a, b = pair srq=s" "m = reg_mr side=peer" "post_recv s sge=m:0:1024:$bad" "post a len=1024"
check "a receive's has 0x32" gives ' loc_prot_err/0x32 rem_op_err/0x89 '
for op in read fetch_add; do
	given $mlx5 "a, b = pair scatter=off" "m = reg_mr pd=a" "post a op=$op sge=m:0:8:$bad remote=m:0:$bad"
	check "$op meets its rkey before its lkey" gives ' rem_access_err/0x88 '
done
given $mlx5 "a, b = pair" "m = reg_mr pd=b" "post_recv b" "post a op=write_imm len=2048 remote=m:0:$bad"
check "a long write with a bad rkey fails before it takes a receive" gives ' wr_flush_err/0xf9 rem_access_err/0x88 qp_access_err '
for mtus in "1024 512" "512 1024"; do
	read -r ours theirs <<<"$mtus"
	connect "$ours" "$theirs" len=512
	check "MTUs of $mtus: a message that fits both arrives" gives ' success success teardown'
	connect "$ours" "$theirs" len=513
	check "MTUs of $mtus: a longer send fails" gives ' loc_len_err/0x68 rem_inv_req_err/0x8a teardown'
	connect "$ours" "$theirs" "op=write_imm len=8192"
	check "MTUs of $mtus: a write" gives ' wr_flush_err/0xf9 rem_inv_req_err/0x8a qp_access_err '
	connect "$ours" "$theirs" "op=read len=8192"
	check "MTUs of $mtus: a read" gives '[0-9] loc_len_err/0x68 teardown'
done
for limit in "$mlx5 4096" "virt_efa 8928"; do
	given "${limit% *}" "a, b = pair type=ud" "post_recv b len=9000" "post a len=${limit#* }" settle "post a len=${limit#* }+1"
	check "the longest datagram of $limit" gives ' success success loc_len_err/'
done
given $mlx5 "create_qp max_recv_wr=32768" "a = create_qp" "modify_qp a state=init pkey_index=127"
check "a receive queue takes the largest ring, and RoCE any index of the P_Key table" gives ' depth=8192 teardown'
given virt_efa "a = create_qp type=srd" "b = create_qp type=srd side=peer" \
	{"modify_qp a","modify_qp b"}" state="{init,rtr,rts} "m = reg_mr pd=b" "h = create_ah pd=a" "post a op=read peer=b ah=h remote=m:0"
check "RDMA to an EFA with no handle for the requester has status 14" gives '_err/0xe '

given $mlx5 alloc_pd
ways max_qp_wr 8192 ' depth=8192 ' 32768 ' depth=32768 '
given $mlx5 import_device
ways kernel new '[0-9] teardown' old ' import_device=eprotonosupport '
given $mlx5 "a = create_qp" "create_cq cqe=a.qp_num"
ways numbers small '[0-9] teardown' large ' create_cq=einval '
given $mlx5 "a, b = pair" "m = reg_mr pd=b" "post_recv b sge=m:0:64:$bad" "post a len=8"
ways small_payload in_cqe ' success success ' in_memory ' loc_prot_err/0x32 '
given $mlx5 "a, b = pair timeout=8 retry=1" "m = reg_mr pd=b" "post_recv b" "post a op=send_inv invalidate=$bad"
unless="unready_peer rem_op_err" ways failed_invalidate \
	nak ' mw_bind_err/0x78 rem_access_err/' no_nak ' mw_bind_err/0x78 retry_exc_err/0x81 '
window=("a, b = pair" "m = reg_mr pd=b access=local_write|mw_bind" "w = alloc_mw pd=b mw_type=2")
given $mlx5 "${window[@]}" "post_bind b mw=w mr=m offset=1 len=4096 access=remote_write flags=none" settle \
	"post a op=write len=1 remote=w:4094" settle "post a op=write len=1 remote=w:4095"
ways bind_range checked '[0-9] mw_bind_err/' unchecked '[0-9] success rem_access_err/'
given $mlx5 "${window[@]/local_write|/}" "post_bind b mw=w mr=m access=remote_write"
ways bind_without_rights mw_bind_err ' mw_bind_err/' loc_qp_op_err ' loc_qp_op_err/' wr_flush_err ' wr_flush_err/'
given $mlx5 "${window[@]}" "post_bind b mw=w mr=m len=0"
ways empty_bind success ' success ' mw_bind_err ' mw_bind_err/'
given $mlx5 "a, b = pair" "m = reg_mr pd=b" "post_recv b" "post a op=write_imm remote=m:0:$bad"
ways receive_of_bad_write loc_access_err ' loc_access_err/0x32 rem_access_err/' loc_prot_err ' loc_prot_err/0x32 rem_access_err/'
given $mlx5 "a, b = pair" "other = alloc_pd side=peer" "m = reg_mr pd=other" "post_recv b sge=m:0:256" "post a len=200"
ways receive_of_other_pd loc_prot_err ' loc_prot_err/0x32 rem_op_err/' loc_qp_op_err ' loc_qp_op_err/0x68 rem_op_err/'
given $mlx5 "a, b = pair" "m = reg_mr pd=b" "post_recv b sge=m:0:4097" "post a len=200"
ways receive_overhang unchecked ' success success ' checked ' loc_prot_err/0x32 rem_op_err/'
given $mlx5 "a, b = pair peer_state=err timeout=8 retry=0" "post a"
ways unready_peer retry_exc_err ' retry_exc_err/0x81 ' rem_op_err ' rem_op_err/0x89 '
given $mlx5 "a, b = pair scatter=off" "m = reg_mr pd=a" "target = reg_mr pd=b" "fill target:0:8" \
	"post a op=cmp_swap compare=0 swap=0x7777777777777777 sge=m:0:8:$bad remote=target:0"
ways target_of_bad_atomic unchanged ' loc_prot_err/0x52 teardown' changed ' loc_prot_err/0x52 marked '
given $mlx5 "a, b = pair" "m = reg_mr pd=a" "post a api=wr op=fetch_add sge=m:0:16"
ways long_atomic loc_len_err ' loc_len_err/' success ' success '
given $mlx5 "a, b = pair scatter=off" "near = reg_mr pd=a len=512" "far = reg_mr pd=b len=516" "fill near:0:512 byte=0xa5" \
	"sink = create_mkey pd=b mkey_flags=indirect|signature" "post_mkey b mkey=sink sge=far:0:516 mem_sig=crc32 seed=zeros" settle \
	"post a op=write sge=near:0:512 remote=sink:0"
ways crc_seed as_given ' success marked ' inverted ' success teardown'
given $mlx5 "a, b = pair type=ud" "post_recv b len=2048" "post a len=1025"
ways datagram_over_mtu success ' success success ' loc_len_err '[0-9] loc_len_err/'
given $mlx5 "a, b = pair type=ud" "m = reg_mr pd=b" "post_recv b sge=m:0:100" "post a len=64" settle "post a len=8"
ways short_datagram_receive fails '[0-9] loc_len_err/' stays ' success success success '
given $mlx5 "a, b = pair type=ud" "post a" settle "post_recv b" "post a qkey=b.qkey+1"
ways dropped_datagram success '[0-9] success success teardown' general_err '[0-9] general_err[^ ]* general_err'
given $mlx5 "s = create_srq side=peer" "a, b = pair srq=s" "post_recv s len=256k" "m = reg_mr pd=a len=128k" \
	"post a sge=m:0:128k sge=m:0:128k:$bad" settle "modify_qp b state=err"
ways half_filled_receive flushed '[0-9] loc_prot_err/' aborted ' rem_abort_err/0x99 '
given $mlx5 "a, b = pair" "post_recv b" "post a len=8" settle "post_recv b" "modify_qp b state=err"
ways unused_bits zeros ' success success wr_flush_err/0xf9 ' junk ' success success wr_flush_err/0xf9 '
given $mlx5 "queue = create_cq" "a = create_qp cq=queue" "modify_qp a state=init" "modify_qp a state=rtr peer=a" \
	"modify_qp a state=rts" "post_recv a" "post a"
ways order_of_queues kept ' success teardown' free ' overtaken '

unless="rdma_to_itself never_completes"
given virt_efa alloc_pd
ways max_sq_wr 4096 ' depth=4096 ' 2048 ' depth=2048 '
ways event_queues present '^channel vectors=4 ' absent '^vectors=1 '
given virt_efa "a, b = pair" "post_recv b" "modify_qp b state=err"
ways work_at_err flushed ' wr_flush_err/0x1 teardown' kept '[0-9] teardown'
given virt_efa "queue = create_cq side=peer" "create_qp side=peer cq=queue" "b = create_qp side=peer cq=queue" \
	"modify_qp b state=init" "post_recv b" "destroy b"
ways work_at_destroy discarded '[0-9] teardown$' flushed ' (poll|start_poll)[a-z_]*=einval | wr_flush_err/'
given virt_efa "a, b = pair" "c, d = pair peer_state=reset" "post_recv b" "post a" settle "modify_qp b state=reset" "post a" "post c"
ways missing_peer refuses '/0x9 [a-z_]*/0x9 ' silent '/0xd [a-z_]*/0xf '
given virt_efa "a, b = pair max_send_wr=64 max_recv_wr=64" "repeat 32: post_recv b" "batch a" "repeat 32: post a" end
ways order kept 'success teardown' free ' overtaken '
given virt_efa "a, b = pair" "post a op=read"
unless='' ways rdma_to_itself completes ' success ' never_completes '[0-9] teardown'

check "every way has been tried" diff <(cut -d' ' -f1,2 picks | sort -u) <(sort -u tried)
