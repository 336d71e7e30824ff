#!/usr/bin/env bash
# The other end on a second host, which here is another process with a virtual NIC: through an sshd of
# the test's own, through other commands, and with all that can go wrong on the way.
# shellcheck disable=SC2317  # the functions are called through `check`
# time limit: 240
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"
. "$root/tests/lib/sshd.sh"

export BADFLOW_FABRIC=peer-test-$$
card=(-d virt_mlx5 --like-hardware 2 --exclusive)
peer="'$badflow' peer"

# via COMMAND BADFLOW-COMMAND ARGUMENT...
via() {
	"$badflow" "$2" "${card[@]}" --peer-host node2.lab --peer-command "$1" "${@:3}"
}

tries() {
	"$badflow" devices -d virt_mlx5 --like-hardware 1 --peer-host node2 --peer-command "$1" "${@:2}"
}

no_peer_is_left() {
	local process
	for process in $(pgrep -f "^($BUILD/)?badflow peer"); do
		! grep -qsxz "BADFLOW_FABRIC=$BADFLOW_FABRIC" "/proc/$process/environ" || return
	done
}

cases good1 good2
program cases/large.bf "a, b = pair" "w = post a op=write len=2MiB" "r = post b op=read len=2MiB" settle \
	"expect w data=w" "expect r data=r"
program far_crash.bf "create_cq cqe=101 side=peer"

check "a command needs a host" says 2 'peer-command needs --peer-host' "$badflow" sweep --peer-command true
check "and a host one device" says 2 'exactly one -d' "$badflow" sweep --peer-host node2
check "a stepped NIC has no second host" says 2 'only with --like-hardware' "$badflow" sweep -d virt_efa --peer-host node2
check "the preflight names both ends" says 0 'LID [0-9]+ to virt_mlx5 on node2, port 1, LID' tries "$peer"
check "a missing badflow" says 3 'node2: badflow is not there.*Install it' tries no-such-badflow
check "another protocol" says 3 'speaks protocol 0 1234, and this one 2 .*same release' tries 'echo badflow-peer 0 1234; cat'
check "a banner" says 3 'login prints "Welcome!".*only to a terminal' tries "echo Welcome!; $peer"
check "a password prompt" says 3 'wants a password.*ssh-copy-id' tries "printf 'Password: '"
check "a stream that is spoilt later" says 3 'not of the protocol' tries "$peer | { head -n 1; echo rubbish; cat; }"
check "a device that the second host lacks" says 2 'node2: .*not virt_none' tries "$peer" --peer-dev virt_none
check "ports on different kinds of link" says 2 'no path from virt_mlx5, on InfiniBand, to virt_mlx5_roce' \
	tries "$peer" --peer-dev virt_mlx5_roce
check "ports with no path between them" says 3 'no message gets from virt_mlx5 to virt_mlx5 on node2.*cable' \
	tries "BADFLOW_FABRIC=other-$$ $peer"
# shellcheck disable=SC2016  # perl expands it
other_manager='while (sysread STDIN, $_, 65536) { s/("sm_lid": ?)1/${1}2/; syswrite STDOUT, $_ }'
check "ports in different subnets" says 2 'different subnets' tries "$peer | perl -e '$other_manager'"
refuses_rubbish() {
	exits 3 "$badflow" peer < <(echo rubbish && sleep 2) >refusal && grep -a 'not of the protocol' refusal
}
check "the peer refuses what is no frame" refuses_rubbish

check "cases run across" says 0 'virt_mlx5 +3 pass' via "tee -a asked | $peer | tee -a answered" sweep -o run cases
check "large buffers are not copied to be checked" test "$(cat asked answered | wc -c)" -lt 200000
program pairs.bf "repeat 100: a, b = pair"
# shellcheck disable=SC2016  # it is Perl
count_writes='open N, ">>writes"; syswrite(N, "."), syswrite(STDOUT, $_) while sysread STDIN, $_, 1 << 20'
check "a hundred pairs are connected" exits 0 via "perl -e '$count_writes' | $peer" replay -o pairs pairs.bf
check "in a few round trips each" test "$(wc -c <writes)" -lt 1000
check "the run folder has both hosts" holds \
	'.[0] | .peer.login == "node2.lab" and .peer.device == "virt_mlx5" and .peer.kernel == .kernel' run/run.json
check "a run resumes with another host of the same kind" says 0 'nothing runs again' \
	"$badflow" sweep "${card[@]}" --peer-host node3 --peer-command "$peer" -o run cases
BADFLOW_LOSSY_LINK=1 via "$peer" sweep -o run cases >/dev/null 2>&1
check "but not over a link that has become lossy" test -e run/previous
check "the peer's own budget holds" says 0 '2 pass, 1 skip' via "$peer --pin-budget 1MiB" sweep -o small cases
check "a part of the catalogue passes across, with threads" says 0 '^Nothing new' \
	via "$peer" sweep -o part -k 'traffic/*' -k 'threads/*' -k 'events/*' -k 'domains/*' --shard 1/6

check "a peer that crashes is a finding" exits 1 via "LD_PRELOAD=$saboteur $peer" sweep -o crashed far_crash.bf cases
check "and is started again" holds 'map(.result) | sort == ["fail", "pass", "pass", "pass"]' crashed/results.jsonl
check "the finding blames it, and has its stack" holds '.[0] | .blames == "peer" and .key.operation == "create_cq" and
	.key.observed == "SIGSEGV" and (.stack | test("saboteur"))' crashed/findings/*/finding.json
program late_crash.bf "queue = create_cq cqe=1111 side=peer" "a, b = pair peer_cq=queue" "post a op=write"
via "LD_PRELOAD=$saboteur $peer" replay -o late late_crash.bf >/dev/null 2>&1
check "a crash among calls that were sent together is laid to its own" holds \
	'map(.key.operation) == ["destroy"]' late/findings/*/finding.json
program unreadable.bf "queue = create_cq cqe=1110 via=plain side=peer" "a, b = pair peer_cq=queue" "post_recv b" "post a"
check "a CQ that fails every poll is a finding" says 1 'polling failed' via "LD_PRELOAD=$saboteur $peer" replay -o unread unreadable.bf
check "a bundle names neither host" sh -c "'$badflow' bundle -o b.tar.gz crashed && ! tar -xzOf b.tar.gz | grep -E 'node2|LD_PRELOAD'"
"$badflow" merge -o merged crashed >/dev/null 2>&1
check "nor does that of a merge" sh -c "'$badflow' bundle -o m.tar.gz merged && ! tar -xzOf m.tar.gz | grep node2"

# blames RUN WORD NEAR-LIE FAR-LIE: the responder's lie shows at the requester, which is on the first host.
program rights.bf "a, b = pair" "theirs = reg_mr pd=b access=local_write" "post a op=write remote=theirs:0" \
	"ours = reg_mr pd=a access=local_write" "c, d = pair" "post d op=write remote=ours:0"
blames() {
	BADFLOW_TEST_LIE=$3 exits 1 via "BADFLOW_TEST_LIE=$4 $peer" replay -o "$1" rights.bf &&
		holds "length > 0 and all(.blames == \"$2\")" "$1"/findings/*/finding.json
}
check "a lie of the second host is blamed on it" blames far peer '' skip_remote_rights
check "and one of both on both" blames both both skip_remote_rights skip_remote_rights

if [ -n "${SLOW:-}" ]; then
	program far_hang.bf "create_cq cqe=102 side=peer"
	check "a peer that hangs is a finding" exits 1 via "LD_PRELOAD=$saboteur $peer" replay --baseline none -o hung far_hang.bf
	check "which blames it" holds '.[0] | .blames == "peer" and .key.check == "hang"' hung/findings/*/finding.json
else
	skip "a peer that hangs is blamed" "it takes three minutes: SLOW=1 tests/system/peer.sh"
fi

check "a peer is killed under traffic, after other programs" says 0 'virt_mlx5 +6 pass$' \
	via "$peer" sweep -o signals -k 'transport/peer_killed/op=write*' -k 'transport/unequal_ports/*'

# as_server_and_client: runs both halves of ./repro, and ends with the higher status.
as_server_and_client() {
	local port=$((20000 + $$ % 10000)) near=0 far=0
	BADFLOW_TEST_LIE=$1 timeout 60 "$badflow" exec -- ./repro server 127.0.0.1 $port &
	timeout 60 "$badflow" exec -- ./repro client 127.0.0.1 $port || near=$?
	wait $! || far=$?
	return $((near > far ? near : far))
}
check "a finding exports as a server and a client" build "$(echo far/findings/*/repro-two-hosts.c | cut -d ' ' -f 1)"
check "which show the lie of the server" exits 1 as_server_and_client skip_remote_rights
check "and pass without it" exits 0 as_server_and_client ''

# Each host is held to the entries that it shows: the second pretends to another kernel.
program lie.bf "a, b = pair" "post_recv b" "post a" "post_recv a" "post b"
other="setarch --uname-2.6 $peer"
cat >kernels.json <<-'END'
	{ "format": 2, "entries": [ { "name": "old_only", "reason": "a test", "kind": "defect", "provider": "mlx5",
	  "kernel": "2.6", "operation": "post_recv", "check": "completion.*", "trigger": "post_recv" } ] }
END
check "an entry for the second host's kernel knows its defect" says 0 '1 known' \
	via "BADFLOW_TEST_LIE=long_receive_length $other" replay --baseline kernels.json -o old lie.bf
BADFLOW_TEST_LIE=long_receive_length check "and not the same defect of the first" says 1 'first host is to blame' \
	via "BADFLOW_TEST_LIE= $other" replay --baseline kernels.json -o young lie.bf
check "the two have different ids" test "$(ls old/findings)" != "$(ls young/findings)"
jq '.entries[0] += { avoid: true, cases: ["*lie"], check: "crash", fault: "none", expected: "return", observed: "SIGSEGV" }' \
	kernels.json >fatal.json
check "a case that would take the second host down is left out" says 0 '1 pass, 1 skip' \
	via "$other" sweep --baseline fatal.json -o spared lie.bf cases/good1.bf

# killed_often RUN: kills one of the peers at seeded moments, and resumes the sweep each time.
killed_often() {
	local status=3 kills=0 sweep living
	RANDOM=19
	while [ $status -eq 3 ] && [ $kills -lt "${KILLS:-6}" ]; do
		rm -f peers "$1.log"
		via "echo \$\$ >>peers; exec $peer" sweep -o "$1" "${many[@]}" >"$1.log" 2>&1 &
		sweep=$!
		eventually grep -q 'round trip' "$1.log"
		sleep "0.$((RANDOM % 2))$((RANDOM % 10))"
		mapfile -t living < <(ps -o pid= -p "$(paste -sd, peers)")
		[ ${#living[@]} -eq 0 ] || kill -KILL $((living[RANDOM % ${#living[@]}]))
		wait $sweep
		status=$? kills=$((kills + 1))
		[ $status -ne 3 ] || grep 'node2.lab: the connection is lost.*resumes' "$1.log" || return
	done
	echo "$kills kills"
	[ $kills -gt 1 ] && via "$peer" sweep -o "$1" "${many[@]}"
}
many=(-k 'protection/*')
via "$peer" sweep -o whole "${many[@]}" >/dev/null 2>&1
check "a lost peer is exit 3, and the run resumes" killed_often killed
check "no result is lost, and no finding made" diff <(jq -r '"\(.name) \(.result)"' whole/results.jsonl | sort) \
	<(jq -r '"\(.name) \(.result)"' killed/results.jsonl | sort)
check "no peer is left" eventually no_peer_is_left

check "minimize takes a second host" says 0 'cqe=101' via "LD_PRELOAD=$saboteur $peer" minimize far_crash.bf
check "and so does stress" exits 0 via "$peer" stress -D 3s -o stressed cases/good1.bf
if [ -e "$BUILD/badflow-libfuzzer" ]; then
	check "a campaign finds a lie of the second host" exits 1 \
		via "BADFLOW_TEST_LIE=long_receive_length $peer" fuzz --baseline none --seeds cases/good1.bf --runs 5 -o campaign
	check "and blames it" holds 'any(.blames == "peer")' campaign/findings/*/finding.json
	program killing.bf "a, b = pair" "signal_peer signal=kill"
	check "a campaign leaves its peer alone" exits 0 via "$peer" fuzz --seeds killing.bf --seeds cases/good1.bf --runs 5 -o spared-peer
else
	skip "a campaign finds a lie of the second host" "this build has no libFuzzer"
fi

if ! start_sshd "PATH=$BUILD:/usr/bin:/bin" "BADFLOW_FABRIC=$BADFLOW_FABRIC" BADFLOW_TEST_LIE=long_receive_length; then
	skip "a real sshd" "it does not start here: $(tail -n 1 sshd/log)"
	exit 0
fi
check "through ssh, a lie told only at the far end is found" says 1 'The second host is to blame' \
	"$badflow" replay "${card[@]}" --peer-host there -o ssh cases/good1.bf
check "a login with no key" says 3 'keyless: the login wants a password or a key' \
	"$badflow" replay "${card[@]}" --peer-host keyless -o keyless cases/good1.bf
"$badflow" sweep "${card[@]}" --peer-host there -o cut >cut.log 2>&1 &
eventually grep -q 'round trip' cut.log
pkill -KILL -x ssh -P "$!,$(pgrep -d, -P $!)"
wait $!
check "a killed ssh is exit 3" test $? = 3
check "no peer is left behind ssh" eventually no_peer_is_left
