#!/usr/bin/env bash
# A sharded sweep on a real Slurm, with a task requeued in the middle, equals the sweep of one host.
# time limit: 240
if [ -z "${IN_NAMESPACE:-}" ] && [ "$(id -u)" -eq 0 ] && unshare -npf --mount-proc true 2>/dev/null; then
	IN_NAMESPACE=1 exec unshare -npf --mount-proc --kill-child bash "$0"
fi
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"
. "$root/tests/lib/slurm.sh"

check "a dry run prints the array's command" says 0 '^sbatch .*--array=1-3.* --partition=lab ' \
	"$badflow" submit --dry-run -n 3 --sbatch=--partition=lab -o dry -- sweep -k "it's"
check "and its script keeps each argument whole" says 2 "no case matches 'it's'" env SLURM_ARRAY_TASK_ID=1 sh dry/task.sh
check "with no Slurm it says what to do" says 3 'no sbatch.*--shard' env PATH=/nowhere "$badflow" submit -o dry -- sweep

if [ -z "${IN_NAMESPACE:-}" ] || ! PATH=$PATH:/usr/sbin command -v slurmd >/dev/null; then
	skip "a real Slurm" "it needs Slurm, root and namespaces"
	exit 0
fi
start_slurm >started 2>&1
check "two nodes come up" nodes_are_idle

# The first task comes to this case after some others, and stays in it until it is requeued.
cases abort block crash
mkdir queues && mv cases/block.bf queues/zz_block.bf
cp cases/crash.bf cases/crash_again.bf
sweep=(sweep --timeout-scale 100 -k cases/ -k queues/ "$root/scenarios" cases queues)
task=1
"$badflow" list --shard 1/2 "${sweep[@]:3}" | grep -q zz_block || task=2

LD_PRELOAD=$saboteur "$badflow" submit -o job -n 2 -- "${sweep[@]}" >submitted
job=$(sed -nE 's/^Submitted job ([0-9]+).*/\1/p' submitted)
eventually test -e blocked
check "a job is reported on while it runs" says 0 'is still running' "$badflow" report --format html -o - job
check "a task is requeued" requeue "${job}_$task"
check "and the job ends" eventually queue_is_empty
check "the task resumed" grep -E '^Resuming .* after [1-9]' "job/logs/$task.log"
check "one host finds the same" exits 1 sabotaged "${sweep[@]}" -o alone
check "with the same results, line for line" cmp alone/results.jsonl job/merged/results.jsonl
check "a defect that both nodes met is one finding" holds \
	'map(select(.key.observed == "SIGSEGV" and .key.operation == "create_cq" and .key.provider == "efa").count) == [2]' \
	job/merged/findings/*/finding.json
check "the merged run names its nodes" holds '.[0].host | test("^(one|two)(,(one|two))?$")' job/merged/run.json
check "--wait exits as the merge does" says 1 'new findings' \
	env "LD_PRELOAD=$saboteur" "$badflow" submit --wait -o job -n 2 -- "${sweep[@]}"

cases good
check "a task with two nodes runs its peer on the second" says 0 'virt_efa +1 pass' "$badflow" submit --wait --two-nodes \
	-n 1 -o pair -- sweep -d virt_efa --like-hardware 1 cases/good.bf
check "and says which that was" holds '.[0] | [.host, .peer.login] | sort == ["one", "two"]' pair/tasks/1/run.json

if [ ! -e "$BUILD/badflow-libfuzzer" ]; then
	skip "a campaign on Slurm" "this build has no libFuzzer"
	exit 0
fi
"$badflow" submit -o campaign -n 2 --seed 40 -- fuzz -d virt_efa -D 8s --seeds cases/good.bf >submitted
job=$(sed -nE 's/^Submitted job ([0-9]+).*/\1/p' submitted)
entries() { find "$@" -name '*.bf' -printf '%f\n' | sort -u; }
has_entries() { [ -n "$(entries "$1")" ]; }
eventually has_entries campaign/tasks/1/corpus
entries campaign/tasks/1/corpus >before
check "a task of a campaign is requeued" requeue "${job}_1"
check "and the job ends" eventually queue_is_empty
check "both tasks finished, each with its seed" holds 'map([.seed, .state]) == [[41, "complete"], [42, "complete"]]' campaign/tasks/*/run.json
check "the requeued one kept its corpus" test -z "$(comm -23 before <(entries campaign/tasks/1/corpus))"
check "they traded entries" has_entries campaign/exchange
check "the merged corpus has those of both" diff <(entries campaign/tasks/*/corpus) <(entries campaign/merged/corpus)
