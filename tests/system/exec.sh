#!/usr/bin/env bash
# badflow exec: unmodified programs on the virtual NICs, alone and across processes.
# shellcheck disable=SC2317  # the functions are called through `check`
# shellcheck source=tests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

export BADFLOW_FABRIC=test-$$
peers=$BUILD/tests/tools/vnic_peers
port=$((20000 + $$ % 10000))

on() {
	timeout 60 "$badflow" exec -d "$1" -- "${@:2}"
}

# until_true COMMAND...
until_true() {
	for _ in {1..600}; do
		! "$@" || return 0
		sleep 0.05
	done
	return 1
}

is_listening() {
	grep -qE ":$(printf %04X "$port") [0:]+ 0A " /proc/net/tcp /proc/net/tcp6 2>/dev/null
}

# both_finish DEVICE PATTERN COMMAND...: runs a server and its client, and wants the pattern of both.
both_finish() {
	local server status=0
	until ! is_listening; do port=$((port + 1)); done
	on "$1" "${@:3}" -p "$port" >server.log 2>&1 &
	server=$!
	until_true is_listening && on "$1" "${@:3}" -p "$port" 127.0.0.1 >client.log 2>&1 || status=1
	wait "$server" || status=1
	cat server.log client.log
	[ "$status" -eq 0 ] && grep -qE "$2" server.log && grep -qE "$2" client.log &&
		! grep -qiE "invalid data|couldn't|complains" server.log client.log
}

# two_commands DEVICE [FABRIC]: the second end may be on another fabric.
two_commands() {
	local first status=0
	rm -f there back && mkfifo there back
	on "$1" "$peers" "$1" first >there <back &
	first=$!
	BADFLOW_FABRIC=${2:-$BADFLOW_FABRIC} on "$1" "$peers" "$1" second <there >back || status=1
	wait "$first" && return "$status"
}

our_sockets() {
	grep -oE "badflow/[0-9]+/[0-9]+/$BADFLOW_FABRIC/[0-9]+" /proc/net/unix
}

only_we_may_join() {
	local server name status=0
	rm -f there && mkfifo there
	on virt_mlx5 "$peers" virt_mlx5 first <there >/dev/null 2>&1 &
	server=$!
	exec 4>there
	name=$(until_true our_sockets)
	cp "$peers" knocker && chmod 755 . knocker
	./knocker "$name" knock || status=1
	says 1 'hung up on' setpriv --reuid 65534 --regid 65534 --clear-groups \
		./knocker "$name" knock || status=1
	exec 4>&-
	wait "$server"
	return "$status"
}

lists() {
	diff <(printf '%s\n' "${@:2}") <("$badflow" exec ${1:+-d "$1"} -- ibv_devinfo -l | grep -o 'virt_.*')
}

check "a program sees all six devices" lists '' virt_{mlx5,mlx5_roce,efa}{,_peer}
check "-d shows one" lists virt_efa virt_efa
check "the exit status is the command's" exits 7 "$badflow" exec -- sh -c 'exit 7'
check "an unknown device is refused" says 2 'mlx5_0 is not a virtual' "$badflow" exec -d mlx5_0 -- true
check "a missing command is refused" says 2 'needs a command' "$badflow" exec -d virt_efa
check "an unknown command is refused" says 2 'cannot run no-such' "$badflow" exec -- no-such-program

printf 'badflow-choices 1\n# the context\nfail_command 1\n' >choices
check "a choice reaches the device" says 1 'Failed to open' \
	"$badflow" exec -d virt_efa --choices choices -- ibv_devinfo
printf 'badflow-choices 1\nburst 1\nbursts 2\n' >choices
check "a bad choice is named by file and line" says 2 'choices:3:1: no such choice' \
	"$badflow" exec --choices choices -- true

for device in virt_mlx5 virt_mlx5_roce virt_efa; do
	check "$device: every byte arrives between two commands" two_commands $device
	check "$device: and between threads" on $device "$peers" $device threads
	check "$device: and across a fork" on $device "$peers" $device fork
done
check "the comparison notices one wrong bit" says 1 'not so: end->memory' \
	env BADFLOW_TEST_LIE=flipped_byte "$badflow" exec -- "$peers" virt_mlx5 threads
check "two fabrics do not meet" says 1 'not so: request' two_commands virt_mlx5 "other-$$"
if [ "$(id -u)" -eq 0 ] && setpriv --reuid 65534 "$peers" 2>&1 | grep -q 'not so'; then
	check "another user is hung up on" only_we_may_join
else
	skip "another user is hung up on" "this needs root, and a build that others may read"
fi

# Neither has UC, bnxt_re has no XRC, and libhns of 44 has no UD here.
for run in virt_hns:{rc,srq,xsrq} virt_hns_08:rc virt_bnxt_re:{rc,ud,srq}; do
	options=(-n 200 -g 3)
	[ "${run#*:}" = xsrq ] || options+=(-c -s 1024)
	check "$run: the pingpong finishes" both_finish "${run%:*}" '200 iters|success' "ibv_${run#*:}_pingpong" "${options[@]}"
done
for run in virt_{hns,bnxt_re}:ib_{write,read,send,atomic}_bw; do
	check "$run finishes" both_finish "${run%:*}" '^ *[0-9]+ +300 ' "${run#*:}" -F -n 300 -x 3
done
for program in ibv_{rc,uc,ud,srq,xsrq}_pingpong; do
	options=(-n 200 -s 2048 -c)
	[ "$program" != ibv_xsrq_pingpong ] || options=(-n 200)
	check "$program finishes on both sides" both_finish virt_mlx5 '200 iters|success' \
		"$program" "${options[@]}"
done
check "and so it does on RoCE, with events" both_finish virt_mlx5_roce '200 iters' \
	ibv_rc_pingpong -n 200 -c -e -g 3
for program in ib_{write,read,send,atomic}_bw; do
	check "$program finishes on both sides" both_finish virt_mlx5 '^ *[0-9]+ +300 ' \
		"$program" -F -n 300
done
check "nothing is left on the fabric" exits 1 our_sockets
