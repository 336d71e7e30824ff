#!/usr/bin/env bash
# badflow explain, on words, numbers, and lines in the formats of other programs.
. "$(dirname "$0")/../lib/check.sh"

# gives PATTERN... -- ARGUMENT...: the output has each pattern, but none that starts with "!".
gives() {
	local patterns=() pattern output
	while [ "$1" != -- ]; do
		patterns+=("$1")
		shift
	done
	output=$("$badflow" explain "${@:2}") || return 1
	for pattern in "${patterns[@]}"; do
		if [[ $pattern = !* ]]; then
			! grep -qE -- "${pattern:1}" <<<"$output"
		else
			grep -qE -- "$pattern" <<<"$output"
		fi || {
			printf '%s\nwanted: %s\n' "$output" "$pattern"
			return 1
		}
	done
}

retry='^retry_exc_err \(status 12\)'
protection='^loc_prot_err \(status 4\)'

check "a verbs name" gives 'another PD' -- IBV_WC_LOC_PROT_ERR
check "the library's wording" gives "$retry" 'wrong GID' -- 'transport retry counter exceeded'
check "an event" gives overran -- IBV_EVENT_CQ_ERR
check "a vendor code, with its source" gives '^mlx5 vendor_err 129 .*\[NCCL issue' -- 0x81
check "several words" gives "$retry" "$protection" -- retry_exc_err loc_prot_err
check "a labelled vendor code" gives '^mlx5 vendor_err 129' '!status' -- 'vendor err 129'
check "the same without quotes" gives '^mlx5 vendor_err 129' -- vendor err 129
check "a labelled status is no event" gives "$retry" '!event' '!efa' -- status=12
check "UCX's wording" gives "$protection" 'PCIe ACS' -- 'Local protection'
check "0x15 is a status and a syndrome" gives '^general_err' '^mlx5 syndrome 0x15.* retry_exc_err' -- 0x15
check "but after synd only the syndrome" gives "$retry" '!general_err' -- 'synd 0x15'
check "81 is decimal or hex" gives '\(0x51\)' 'PCIe ACS' '^Or, if 81 is hex' '\(0x81\)' -- 81
check "0x81 is only hex" gives '!0x51' -- 0x81
check "a code with no source says so" gives 'rnr_retry_exc_err.*\[no source\]' -- 0x87
check "0x68 has a source" gives 'loc_qp_op_err.*\[UCX' -- 0x68
check "unequal MTUs cause an access event" gives 'unequal MTUs' -- qp_access_err
check "and a length error" gives 'unequal MTUs' -- loc_len_err

check "NCCL" gives "$retry" '\(0x81\)' -- \
	'n1:70:81 [3] transport/net_ib.cc:1900 NCCL WARN NET/IB: Got completion from peer 192.0.2.4<4001> with status=12 opcode=4 len=5 vendor err 129 (Send) hca mlx5_3'
check "an older NCCL, whose status settles that 81 is decimal" gives "$protection" '^mlx5 vendor_err 81' 'Read as 0x81' '!GID' -- \
	'NCCL WARN NET/IB : Got completion with error 4, opcode 12, len 9, vendor err 81'
check "a newer NCCL" gives '^rnr_retry_exc_err' "!$retry" '\(0x87\)' -- \
	'NET/IB: Got completion from peer 192.0.2.4<4001> with status=IBV_WC_RNR_RETRY_EXC_ERR(13) opcode=IBV_WC_SEND(0) vendor_err=135 hca mlx5_0'
check "a line without quotes" gives "$retry" '\(0x81\)' -- Got completion with status=12 opcode=4 vendor err 129
check "an event in NCCL" gives '^qp_access_err' '!^loc_access_err' -- \
	'NCCL WARN NET/IB : mlx5_2:1 Got async event : local access violation work queue error'
check "UCX" gives '^mlx5 syndrome 0x13' '^rem_access_err' '\(0x88\)' '!fatal_err' -- \
	'[n1:7:0:7] ib_mlx5_log.c:171  Remote access on mlx5_1:1/RoCE (synd 0x13 vend 0x88 hw_synd 0/4)'
check "UCX over verbs" gives "$retry" '\(0x81\)' -- \
	'send completion with error: transport retry counter exceeded [qpn 0x11 wrid 0x7vendor_err 0x81]'
check "a vendor code that is called a syndrome" gives "$retry" '^mlx5 vendor_err 129' -- \
	'Send completion with error on qp 0x11: transport retry counter exceeded syndrome 0x81'
check "a syndrome that is called a status" gives '^mlx5 syndrome 0x13' '\(0x88\)' -- 'bad cqe: status 0x13 vendor syndrome 0x88'
check "perftest" gives "$protection" '\(0x52\)' '!mlx5 syndrome' -- ' Failed status 4: wr_id 12 syndrom 0x52'
check "perftest on EFA" gives '^rem_op_err' '^efa vendor_err 14' -- ' Failed status 11: wr_id 0 syndrom 0xe'
check "libfabric on EFA" gives '^efa vendor_err 15' 'security group' '!status 15' -- \
	'libfabric:9:1::efa:cq:poll():40<warn> err: No route to host (113), prov_errno: Unreachable remote (15)'
check "its EFA provider's own line" gives '^efa vendor_err 13' -- \
	'libfabric:9:1::efa:cq:handle_error():70<warn> err: 103, message: Unresponsive receiver (13)'
check "libfabric on verbs" gives "$retry" '!efa' -- \
	'cq_readerr 5 (Input/output error), provider errno: 12 (transport retry counter exceeded)'
check "a prov_errno alone is either" gives '^rem_access_err' '^efa vendor_err 10' -- prov_errno=10
check "NCCL over libfabric" gives '^efa vendor_err 13' '!wr_flush_err' -- \
	'NET/OFI Request 0x7f10 completed with error. RC: 5. Error: 13 (Unresponsive remote). Completed length: 0'
check "libfabric's own code" gives 'no code of the device' -- 'efa: err: Connection aborted (103), prov_errno: Unresponsive receiver (4126)'
check "another card's code is not mlx5's" gives 'no source is known .* on irdma' '!mlx5' -- 'wc status 12 vendor_err 0x81 on irdma0'
check "nor is a code beside another status" gives 'no source is known for this code with rem_op_err' -- 'wc status 11 vendor_err 0x81'
check "the kernel's NFS client" gives '^mw_bind_err' '\(0x78\)' -- 'rpcrdma: frwr: memory bind operation error (6/0x78)'

zeros='00000000 00000000 00000000 00000000'
check "libmlx5's dump" gives 'send queue of QP 0x1a2' "$protection" '\(0x52\)' -- "mlx5: n1: got completion with error:
$zeros
$zeros
$zeros
00000000 00005204 0a0001a2 000311d2"
cat >kernel.log <<'END'
[  71.100] infiniband mlx5_0: dump_cqe:270:(pid 4): WC error: 4, Message: local protection error
[  71.101] cqe_dump: 00000020: 00 00 00 00 00 00 88 13 00 00 00 00 00 00 00 d0
[  71.102] cqe_dump: 00000030: 00 00 00 00 00 00 32 04 00 00 00 5c 00 01 40 e1
END
check "the kernel's dump, by its last row alone" gives 'receive queue of QP 0x5c' '\(0x32\)' '!rem_access_err' -- - <kernel.log

cat >noise.log <<'END'
make: exit status 1
main.c:3: fatal error: no such file
mlx5_core 0000:01:00.0: CREATE_QP(0x500) op_mod(0x0) failed, status bad parameter(0x3), syndrome (0x12)
mlx5_core 0000:01:00.0: synd 0x1: firmware internal error
link 2: port active, general error count 0
Got completion with status=0 vendor err 0
END
check "a log with no failed completion is refused" says 2 'standard input holds no status' "$badflow" explain - <noise.log
check "and so is one such line" says 2 'holds no status' "$badflow" explain 'make: exit status 1'
check "and an empty text" says 2 'holds no status' "$badflow" explain ''
check "a file's name gets a hint" says 2 'explain - <FILE' "$badflow" explain noise.log
check "a mistyped name among others is not dropped" says 2 "did you mean 'rem_op_err'" "$badflow" explain loc_len_err rem_opp_err

{
	printf '\xef\xbb\xbf'
	printf '\e[1;31mwc status=\e[0m12 vendor err \e[33m129\e[0m\r\n'
	sed 's/$/\r/' noise.log
	seq -f 'rank %g: Got completion with status=5 opcode=0 vendor err 249' 50000
	head -c 3000000 /dev/zero | tr '\0' x
	printf '\n10%%\r20%%\r\a wc status=10'
} >long.log
check "a long log with a BOM, colours and CRLF gives each error once" gives '^line 1: wc status=12 vendor err 129$' "$retry" \
	'^line 8, the first of 50000: rank 1:' '!rank 2' '^line 50009: \\x07 wc status=10' -- - <long.log
check "UTF-16" gives "$retry" -- - < <(printf 'status=12\r\n' | iconv -t UTF-16)
check "a word on standard input" gives '\(0x51\)' -- - <<<0x51

# knows PROVIDER CODE=STATUS...
knows() {
	local pair
	[ $# -gt 5 ] || return 1
	for pair in "${@:2}"; do
		gives "^$1 vendor_err $((${pair%=*})) .*, with ${pair#*=}" -- "${pair%=*}" || return 1
	done
}
check "the published codes of mlx5" knows mlx5 0x81=retry_exc_err 0xf9=wr_flush_err 0x89=rem_op_err 0x88=rem_access_err \
	0x8a=rem_inv_req_err {0x51,0x32,0x52}=loc_prot_err {0x99,0x93}=rem_abort_err
check "and of EFA" knows efa 1=wr_flush_err {3,4}=loc_qp_op_err 5=loc_prot_err 6=loc_len_err 7=rem_access_err 9=rem_inv_rd_req_err \
	10=rnr_retry_exc_err {11,18}=rem_inv_req_err {13,15}=resp_timeout_err 14=rem_op_err

# CODE=STATUS for each row of the virtual mlx5's table of errors, where a code may be a macro, and 0 is none.
mlx5_codes() {
	awk '$1 == "#define" { macros[$2] = $3 }
		$1 ~ /^\[IBV_WC_.*\]$/ && $5 != "0" { print ($5 in macros ? macros[$5] : $5) "=" tolower(substr($1, 9, length($1) - 9)) }' \
		"$root/src/vnic/device/mlx5/cq.c"
	grep -oE 'aborted_0x[0-9a-f]+' "$root/src/vnic/device/outcomes.def" | sed -E 's/aborted_(.*)/\1=rem_abort_err/'
}
# The virtual EFA leaves the status to the library, so this is CODE= for each error of its enum that exists.
efa_codes() {
	awk '/^enum efa_status/, /^}/ { if ($1 ~ /^EFA_/ && $1 != "EFA_UNKNOWN" && (code = $2 == "=" ? $3 + 0 : next_code++)) { print code "="; next_code = code + 1 } }' \
		"$root/src/vnic/device/efa/efa.c"
}
mapfile -t codes < <(mlx5_codes)
check "every code of virt_mlx5, with its status" knows mlx5 "${codes[@]}"
mapfile -t codes < <(efa_codes)
check "every code of virt_efa" knows efa "${codes[@]}"
