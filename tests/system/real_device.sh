#!/usr/bin/env bash
# The supervisor on a real kernel's rxe: the kernel log, overlapping waits, recording, a device that
# dies and a host that does. One guest serves them all, and the last of them ends it.
# time limit: 400
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

cases good1 good2 good3 warn panic unplug
mkdir warning crowd dead panic
cp cases/{good1,warn}.bf warning && cp cases/good2.bf warning/z.bf
cp cases/{good1,unplug}.bf dead && cp cases/good2.bf dead/z.bf
cp cases/{good1,panic}.bf panic && cp cases/good2.bf panic/z.bf
program slow/retry.bf "vary len = 1, 2, 3, 4, 5, 6" "a, b = pair timeout=10 retry=2" "modify_qp b state=reset" \
	"w = post a op=write len=\$len" settle "expect w status=retry_exc_err"
# librxe leaves bad_wr unset at both posts to a QP in RESET, and the baseline knows it.
program masked/retry.bf "idle = create_qp" "post idle api=post_send" "a, b = pair timeout=10 retry=2" \
	"modify_qp b state=reset" "post a op=write" settle "other = create_qp" "post_recv other"
program late/once.bf "cq = create_cq cqe=109" "a, b = pair" "post a api=post_send op=write" settle

cat >script <<'END'
step() {
	name=$1
	shift
	LD_PRELOAD=$saboteur badflow sweep -o "$name.run" "$@" >"$name.log" 2>&1
	echo $? >"$name.status"
}
step warning -d rxe0 warning
step crowd -d rxe0 -j 3 warning
step slow -d rxe0 --record slow
step masked -d rxe0 masked
step late -d rxe0 late
step dead -d rxe1 --on-fatal 'echo "$BADFLOW_DEVICE $BADFLOW_RUN" >called' dead
ip link set veth0 up && ip link set veth1 up
until badflow devices -d rxe0 >/dev/null 2>&1; do sleep 1; done
sync
step panic -d rxe0 panic
END
saboteur=$saboteur "$badflow" guest --timeout 300 -- sh script >guest.log 2>&1
check "a guest that panics fails its run" test $? = 1

ended() { cat "$1.log" && [ "$(cat "$1.status")" = "$2" ]; }
for name in warning crowd; do
	check "$name: a warning in the kernel log fails the sweep" ended "$name" 1
	check "$name: it is a finding that names its program" holds \
		'length == 1 and (.[0] | .kind == "kernel" and .case == "warning/warn" and (.log | test("rxe_on_purpose")))' \
		"$name".run/findings/*/finding.json
	check "$name: the cases beside it pass" results "$name.run" warning/good1=pass warning/warn=fail warning/z=pass
done
check "a watcher that cannot work says so" holds '.[0].unwatched.rxe0.health' warning.run/run.json

check "cases that wait for retries pass" ended slow 0
check "after they were put off, to run side by side" holds '.[0].executions >= 12' slow.run/run.json
check "the counters that moved are kept" holds '.[0].counters.rxe0.retry_exceeded_err >= 6' slow.run/run.json
check "a known finding before the wait does not hide what follows it" holds \
	'map(.key.operation) | sort == ["post_recv", "post_send"]' masked.run/findings/*/finding.json
check "a recorded run is bundled" exits 0 "$badflow" bundle -o slow.tar.gz slow.run
lacks() { grep -rqE "$1" slow.run/run.json && ! tar -xzOf slow.tar.gz | grep -E "$1"; }
check "without its host's name" lacks badflow-guest
check "or its address" lacks '192\.0\.2\.'
check "and is judged again with no device" exits 0 "$badflow" judge -o judged slow.tar.gz
check "to the same results" cmp slow.run/results.jsonl judged/results.jsonl

check "a deadline that is missed once fails nothing" ended late 0
check "and makes its case flaky" results late.run late/once=flaky

check "a device that dies ends the sweep" ended dead 1
check "with one finding that names the last program" holds \
	'map(select(.kind == "fatal")) | length == 1 and (.[0].case | test("dead/(unplug|z)"))' dead.run/findings/*/finding.json
check "and has the ones before it" grep -rq cqe=108 dead.run/findings/*/suspects
check "--on-fatal is called" grep -qx 'rxe1 dead.run' called
check "the run says that it was aborted" holds '.[0].state == "aborted"' dead.run/run.json

check "a panic is a finding that names its program" holds \
	'length == 1 and (.[0] | .kind == "host_death" and .case == "panic/panic")' panic.run/findings/*/finding.json
check "and holds it" grep -q cqe=107 panic.run/findings/*/program.bf
check "its case has a result, so a resumed sweep does not run it again" holds \
	'any(.name == "panic/panic" and .result == "fail")' panic.run/results.jsonl
