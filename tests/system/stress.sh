#!/usr/bin/env bash
# Threads on one context harm no bystander, and a device that does is caught.
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

families=("$root"/scenarios/{protection/wrong_pd,states/recovery,transport/rnr,events/responder,traffic/send}.bf)

check "stress finds nothing on an honest device" says 0 'Nothing new' "$badflow" stress -D 3s -o calm "${families[@]}"
check "it gives the bystander's two speeds on each device" holds \
	'.[0].stress | length == 2 and all(.bystander_alone > 0 and .bystander_disturbed > 0)' calm/run.json
check "free threads have shared objects" holds '.[0].stress | all(.free_runs > 0)' calm/run.json
check "and no growth" holds '.[0].stress | all(.descriptors == 0 and .kernel_objects <= 0)' calm/run.json
check "a lie aimed at the bystander is caught" says 1 'healthy traffic beside bad flows' \
	env BADFLOW_TEST_LIE=bystander "$badflow" stress -d virt_mlx5 -D 5s -o lied "${families[@]}"

cases crash_once good
ONLY_CRASH_ONCE=1 sabotaged stress -d virt_mlx5 -D 1s -o once cases >once.log 2>&1
check "what never repeats, and came before the threads, is laid to an earlier program" holds \
	'map(.key.fault) == ["earlier_program"]' once/findings/*/finding.json
check "and the program after it is not lost" grep 'runs of 1 program' once.log
rm -r cases

echo '{"format": 1, "entries": [{"reason": "test", "kind": "defect", "provider": "efa", "avoid": "create_qp max_recv_sge=0",
	"operation": "host", "check": "kernel.oops", "fault": "none", "expected": "no report", "observed": "oops"}]}' >fatal.json
"$badflow" stress -d virt_efa -D 1s --baseline fatal.json -o careful \
	"$root/corpus/regressions/efa_no_recv_sge.bf" "$root/scenarios/traffic/send.bf" >careful.log 2>&1
check "a call that the baseline says to avoid is never made" holds 'all(.key.check != "crash")' careful/findings/*/finding.json
{ cat "$root/corpus/regressions/efa_no_recv_sge.bf" && echo alloc_pd; } >padded.bf
check "minimize tries no program that makes it" says 0 'alloc_pd' "$badflow" minimize -d virt_efa --baseline fatal.json padded.bf

cases crash good
sed 's/"avoid"/"cases": ["cases\/crash"], &/' fatal.json >listed.json
sabotaged sweep -d virt_efa --baseline listed.json -o spared cases >spared.log 2>&1
check "a sweep skips the cases that such an entry lists" results spared crash=skip good=pass
check "and says why" grep -q 'it would take the host down: test' spared/results.jsonl
check "but replay runs them" says 1 SIGSEGV sabotaged replay -d virt_efa --baseline listed.json cases
