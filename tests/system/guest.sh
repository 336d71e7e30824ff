#!/usr/bin/env bash
# badflow guest as a way to run a command: what goes in, what comes out, and how it ends.
# A boot takes seconds, so each guest serves many checks.
# time limit: 400
# shellcheck disable=SC2016  # the guest's shell expands them
# shellcheck source=tests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

check "a missing command is refused" says 2 "needs a command after --" "$badflow" guest true
check "an unknown option is refused" says 2 "colour" "$badflow" guest --colour -- true
check "a folder with no kernel is refused" says 2 "neither a series" "$badflow" guest --kernel . -- true
check "a series that Debian lacks is explained" says 3 "no Linux 2.4" "$badflow" guest --kernel 2.4 -- true

# await FILE: waits for the guest to create it.
await() {
	for _ in $(seq 1200); do
		[ ! -e "$1" ] || return 0
		sleep 0.1
	done
	return 1
}

mkdir "a, b='c'" outside
cd "a, b='c'" || exit 1
arguments=('' 'two words' $'new\nline' '$(touch x) `y` "z" \ *' $'\xff\x01' --help)
head -c 300000 /dev/urandom >input
cat >script <<'END'
printf '%s\0' "$@" >arguments
cat
echo complaint >&2
printf '%s\n' "$BADFLOW_GUEST" "$PASSED" "$(realpath "$(command -v badflow)")" >environment
touch ../outside/file 2>refusal
ls /sys/class/infiniband /sys/class/net >devices
"$BUILD/tests/tools/host_watch" rxe0 >watchers
sleep 1000 &
exit 42
END
BUILD=$BUILD PASSED="it's so" "$badflow" guest -- sh script "${arguments[@]}" <input >output 2>errors
check "the exit status is the command's" test $? = 42
check "arguments arrive exactly" cmp arguments <(printf '%s\0' "${arguments[@]}")
check "binary input and output pass unchanged" cmp input output
check "errors stay apart from output" grep -qx complaint errors
check "the environment is passed, with this badflow on the path" \
	diff environment <(printf '%s\n' 1 "it's so" "$(realpath "$badflow")")
check "other folders are read-only" grep -q "Read-only" refusal
check "it has two rxe devices and no outside link" \
	diff <(grep -v '^/\|^$' devices) <(printf '%s\n' rxe0 rxe1 lo veth0 veth1)
check "the watchers see this process's leaks, once, and say what is missing" diff <(grep -v kcov watchers) - <<'END'
kernel_log: works
counters: works
health: rxe0 has no devlink health reporters
objects: works
start:
start:
tidy:
untidy: pd cq
neighbour:
again:
unnamed QP:
named QP: qp
neighbour's QP:
destroyed QP:
END
cd ..

"$badflow" guest --kernel 6.1 -- \
	sh -c 'trap "echo tidied; exit 5" TERM; uname -r >partial; mv partial release; sleep 1000 & wait' >output &
guest=$!
await release
qemu=$(pgrep -P $guest)
kill -TERM $guest
wait $guest
check "a signal reaches the command, which may tidy up" test "$? $(cat output)" = "5 tidied"
check "and leaves no QEMU" ends "$qemu"
check "--kernel chooses the kernel" grep -q '^6\.1\.' release

"$badflow" guest -- true &
guest=$!
until qemu=$(pgrep -P $guest qemu) || ! kill -0 $guest; do
	sleep 0.1
done
kill -KILL $guest
wait $guest 2>/dev/null
check "SIGKILL leaves no QEMU either" ends "${qemu:?}"

check "a guest that hangs fails" says 1 "the guest hung while it ran busybox" \
	"$badflow" guest --hang-timeout 5 -- busybox halt -nf
check "and leaves its console log" grep -q "System halted" badflow-guest-*-console.log
