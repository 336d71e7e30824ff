#!/usr/bin/env bash
# What badflow learns of a card before a run, and what it keeps from one.
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

odd_card=$(preloadable odd_card) || exit 1

# odd TRAIT ARGUMENT...
odd() {
	ODD_CARD=$1 LD_PRELOAD=$odd_card "$badflow" "${@:2}"
}

# records TRAIT PATTERN ARGUMENT...: a round trip passes, and its trace has a line that matches.
records() {
	rm -rf recorded
	odd "$1" sweep --record -o recorded "${@:3}" cases/good.bf && grep -rqE -- "$2" recorded
}

cases good
check "mlx5's receive queues may be deeper than max_qp_wr" \
	records none 'max_qp_wr=8192 max_rq_wr=32768' -d virt_mlx5
check "by as much as the card allows" records small_ring 'max_rq_wr=16384' -d virt_mlx5
check "which a low memlock limit does not lessen" records low_memlock 'max_rq_wr=32768' -d virt_mlx5

check "an EFA with event queues has channels" says 0 ' has .* channel' odd none devices -d virt_efa
check "one without them skips their cases" says 3 'skipped: needs channel' \
	odd no_event_queues sweep -d virt_efa -o channels "$root/scenarios/events/channel.bf"

check "the P_Key is the first of a full member" \
	says 0 'P_Key 2 \(0x8012, a full member\)' odd limited_first devices -d virt_mlx5
check "and QPs get it" records limited_first '^call modify_qp .*pkey_index=2' -d virt_mlx5
check "unless the user names one" \
	records limited_first '^call modify_qp .*pkey_index=3' -d virt_mlx5 --pkey-index 3
check "which must exist" says 2 'no P_Key at index 1' odd limited_first devices -d virt_mlx5 --pkey-index 1
check "a port that is only a limited member says so" \
	says 0 'P_Key 0 \(0x7fff, a limited member\)' odd only_limited devices -d virt_mlx5

# CAP_NET_RAW and CAP_SYS_RAWIO are bits 13 and 17.
is_privileged() { ((0x$1 & (1 << 13 | 1 << 17))); }
works_unprivileged() {
	local mask
	odd tells_capabilities sweep -d virt_mlx5 -o unprivileged cases/good.bf && [ -s capabilities ] || return
	while read -r _ mask; do
		! is_privileged "$mask" || return
	done <capabilities
}
if is_privileged "$(awk '/^CapEff/ { print $2 }' /proc/self/status)"; then
	check "a sweep's workers give up raw access" works_unprivileged
else
	skip "a sweep's workers give up raw access" "this user has none"
fi

check "with --exclusive, a card gets the harmless mutations" \
	exits 0 "$badflow" sweep -d virt_mlx5 --like-hardware 1 --exclusive -o card "$root"/scenarios/devx/{bad_command,malformed_wqe}.bf
check "and the others skip, with the reason" holds \
	'map(select(.result == "skip" and (.reason | test("only on a virtual NIC"))).name | sub(".*fault="; ""))
	| unique == ["cq_opcode", "cq_short", "qp_short", "qpn"]' card/results.jsonl

program cases/read.bf "a, b = pair" "post a op=read" settle
check "an EFA that never completes a read from itself says so" says 0 'RDMA read to its own address never completes' \
	odd silent_reads sweep -d virt_efa --like-hardware 1 -o silent cases
check "and only the cases with a read skip" results silent good=pass read=skip
check "between two devices it is a failure, which the preflight shows" says 0 'a healthy RDMA read fails' \
	odd silent_reads devices -d virt_efa --peer-dev virt_efa_peer --like-hardware 1

program crowd/half.bf "repeat 128: create_qp"
program crowd/more.bf "repeat 129: create_qp"
"$badflow" sweep -d virt_efa --like-hardware 1 -j 1 -o crowded crowd >/dev/null 2>&1
check "a run leaves half of an EFA's 256 QPs to others" results crowded crowd/half=pass crowd/more=skip
