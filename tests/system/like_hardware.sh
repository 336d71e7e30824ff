#!/usr/bin/env bash
# With --like-hardware a virtual NIC is treated as a real device, and is still said to be virtual.
# shellcheck disable=SC2317  # the functions are called through `check`
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

card=(-d virt_mlx5 --like-hardware 7)
cases good1 good2 crash
program cases/stepped.bf "needs virtual" "a, b = pair"
program cases/risky.bf "needs exclusive" "a, b = pair"
program cases/greedy.bf "reg_mr len=512MiB"
program cases/retries.bf "a, b = pair timeout=8 retry=1 peer_state=reset" "post a" settle

check "a seed is needed" says 2 'like-hardware needs a whole number from 1' "$badflow" sweep --like-hardware 0
check "and a virtual NIC" says 2 'like-hardware is for the virtual NICs' "$badflow" devices -d no_such_0 --like-hardware 1
"$badflow" devices "${card[@]}" --json >device.json
check "it has no feature of a stepped NIC" holds \
	'.[0] | .virtual and (.features | index("rc") and (index("virtual") or index("exclusive") | not))' device.json
check "and the preflight times it" holds '.[0].summary | test("virtual NIC.*seed 7.*round trip")' device.json

check "a sweep finds a crash" exits 1 sabotaged sweep "${card[@]}" --record -o run cases
check "and keeps to a real device's rules and budgets" results run \
	crash=fail good1=pass good2=pass greedy=skip retries=pass risky=skip stepped=skip
check "the run says what it ran on" holds \
	'.[0] | .devices[0].virtual and (.like_hardware.virt_mlx5 | .seed == 7 and .outcomes.bind_range)' run/run.json
check "the finding too, after a real device's tries" holds \
	'.[0] | .model != "" and .tries == 5 and .options == "-d virt_mlx5 --like-hardware 7"' run/findings/*/finding.json
check "and its reproducer" grep -q 'on a virtual NIC' run/findings/*/repro.c
shows_nothing_inside() { grep -q '^completion' run/traces/*/* && ! grep -E '^(wqe|complaint)|idle=yes|objects=' run/traces/*/*; }
check "the traces hold nothing that a card would not show" shows_nothing_inside
check "a replay goes back to the same card" says 1 'seed 7' sabotaged replay -o replayed run/findings/*
check "minimize takes it" says 0 'cqe=101' sabotaged minimize "${card[@]}" cases/crash.bf
check "another seed does not resume the run" says 1 'options or versions have changed' \
	sabotaged sweep -d virt_mlx5 --like-hardware 8 --record -o run cases
check "--exclusive lets riskier programs run" exits 0 "$badflow" sweep "${card[@]}" --exclusive -o alone cases/risky.bf
program retries.bf "repeat 100" "a, b = pair" "post a len=4096" "settle poll=no" end
check "a device that is busy with endless retries lets the program go on" says 0 'virt_mlx5 +1 pass' \
	"$badflow" replay "${card[@]}" --exclusive -o retries retries.bf

program overrun.bf "small = create_cq cqe=1" "a, b = pair cq=small" "repeat 8: post a op=write" "expect small event=cq_err"
check "a line gives an event that may come the time to do so" says 0 'virt_mlx5 +1 pass' \
	"$badflow" replay "${card[@]}" --exclusive -o overrun overrun.bf

for known in mlx5_full_sq_crash mlx5_srq_empty_sge efa_read_opcode; do
	regression=("$root/corpus/regressions/$known.bf" -d "virt_${known%%_*}")
	"$badflow" replay "${regression[@]}" -o "$known-stepped" >/dev/null 2>&1
	if holds 'any(.result == "known")' "$known-stepped/results.jsonl" >/dev/null; then
		"$badflow" replay "${regression[@]}" --like-hardware 6 -o "$known" >/dev/null 2>&1
		check "the shipped baseline knows $known there" holds 'all(.result == "known")' "$known/results.jsonl"
	else
		skip "the shipped baseline knows $known there" "this rdma-core does not have the defect"
	fi
done

if [ -e "$BUILD/badflow-libfuzzer" ]; then
	program seeds/both.bf "a, b = pair" "post_recv b" "post a" settle
	BADFLOW_TEST_LIE=wrong_qp_number "$badflow" fuzz "${card[@]}" --baseline none --seeds seeds --runs 5 -o campaign >fuzz.log 2>&1
	check "a campaign's engine finds a lie there" holds \
		'any(.options | contains("--like-hardware 7"))' campaign/findings/*/finding.json
else
	skip "a campaign's engine finds a lie there" "this build has no libFuzzer"
fi
