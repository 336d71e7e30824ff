#!/usr/bin/env bash
# A verdict is never greener than its evidence, and never red for what the environment did.
# time limit: 300
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

cases good crash skip
cp cases/good.bf cases/good_too.bf
good=(cases/good.bf cases/good_too.bf)

# edit FILE FILTER
edit() { jq "$2" "$1" >edited && mv edited "$1"; }
# spoilt COPY COMMAND...: runs the command in a copy of the recorded run.
spoilt() { cp -r recorded "$1" && (cd "$1" && "${@:2}"); }
cut_traces() { sed -i '/^teardown/,$d' traces/*/*; }

"$badflow" sweep --record -d virt_efa -o recorded "${good[@]}" >/dev/null
check "judge passes a whole run" exits 0 "$badflow" judge -o judged recorded
spoilt killed edit run.json '.state = "running"'
check "but not a killed one" says 3 'did not finish' "$badflow" judge -o judged-killed killed
spoilt cut cut_traces
check "nor traces that are cut at a line's end" says 3 'cut short' "$badflow" judge -o judged-cut cut
printf '# ours\rcases/skip\r' >required
check "a --require file with CR line ends is read" says 1 'it is required' \
	"$badflow" sweep --record -d virt_efa --require required -o unmet cases/{good,skip}.bf
check "and judge keeps that failure" says 1 'it is required' "$badflow" judge -o judged-unmet unmet

program known_beside.bf "unused = create_srq" "post_recv unused len=0" "a, b = pair" "post_recv b" "post a"
BADFLOW_TEST_LIE=flipped_byte "$badflow" replay --record -d virt_mlx5 --baseline none -o red known_beside.bf >/dev/null
check "what a run found new, no trigger makes known without an experiment" says 1 '^new ' "$badflow" judge -o judged-red red

echo secret >secret
spoilt linked ln -sf "$scratch/secret" results.jsonl
spoilt piped sh -c 'rm results.jsonl && mkfifo results.jsonl'
tar -czf linked.tar.gz linked && tar -czf piped.tar.gz piped
check "a bundle's symbolic link is not followed" says 2 'symbolic link' "$badflow" judge -o judged-link linked.tar.gz
check "nor its FIFO opened" says 2 'FIFO' timeout 60 "$badflow" judge -o judged-pipe piped.tar.gz

for shard in 1 2; do
	"$badflow" sweep -d virt_efa --shard "$shard/2" -o "shard$shard" "${good[@]}" >/dev/null
done
check "two shards of one sweep merge" exits 0 "$badflow" merge -o whole shard1 shard2
cp -r shard2 upgraded && edit upgraded/run.json '.["rdma-core"] = "99.0"'
check "but not if their libraries differ" says 3 'rdma-core differs' "$badflow" merge -o mixed shard1 upgraded
echo settle >>cases/good.bf
"$badflow" sweep -d virt_efa --shard 2/2 -o edited-shard "${good[@]}" >/dev/null
check "or their catalogues" says 3 'catalogue differs' "$badflow" merge -o stale shard1 edited-shard
spoilt zeroed dd if=/dev/zero of=results.jsonl bs=1 seek=20 count=8 conv=notrunc status=none
check "results with NUL bytes are damaged" says 2 'results.jsonl:1.*damaged' "$badflow" merge -o holes zeroed

program $'latin/caf\xe9.bf' "a, b = pair"
for _ in 1 2; do
	"$badflow" sweep -d virt_efa -o resumed latin >/dev/null 2>&1
done
check "a case with a Latin-1 name has one result after a resume" holds 'length == 1' resumed/results.jsonl
crowded() { ulimit -n 64 && "$badflow" sweep -j 64 -k traffic/ -o crowded; }
check "a limit on open files is named" says 3 'ulimit -n' crowded
printf '\357\273\277badflow-choices 1 \r\n' >choices && sed '1d; s/$/ \r/' "$root/tests/formats/1/choices.txt" >>choices
check "choices with a BOM and trailing blanks take effect" says 1 'Failed to open' "$badflow" exec -d virt_efa --choices choices -- ibv_devinfo
for provider in MLX5 mlx5_0; do
	jq ".provider = \"$provider\"" "$root/tests/formats/1/profile.json" >"$provider.json"
done
profiled() { "$badflow" sweep -d virt_mlx5 --profile "$1.json" -o "profiled-$1" "$root/tests/formats/1/program.bf"; }
check "a profile for MLX5 is one for mlx5" says 1 'not wr_flush_err' profiled MLX5
check "one for mlx5_0 gets a message" says 0 "changes nothing.*'mlx5_0'" profiled mlx5_0
mkdir empty
check "so does an empty folder" says 0 'empty holds no program' "$badflow" replay -o hollow empty cases/good.bf
mkdir unbuilt && touch unbuilt/badflow
check "bench/speed fails where it cannot build its programs" exits 3 "$root/bench/speed" unbuilt

check "stress reads --require" says 2 nonexistent "$badflow" stress --require /nonexistent -D 1s -o no-stress cases/good.bf
stress=("$badflow" stress -d virt_efa -o used cases/good.bf "$root/corpus/regressions/efa_read_opcode.bf")
check "stress knows a known defect" says 0 '^known' "${stress[@]}" -D 1s
check "and marks a used folder by today's baseline" says 1 '^new' "${stress[@]}" -D 1s --baseline none

# children PROCESS: the latest of them, which is the one at work.
children() { pgrep -P "$1" | tail -n 1 | grep .; }
# survives SIGNAL RUN ARGUMENT...: a command whose working process is killed ends with nothing new.
survives() {
	local process
	"$badflow" "${@:3}" -o "$2" >"$2.log" 2>&1 &
	process=$!
	eventually test -s "$2/timeline.jsonl"
	until grep -q 'killed from outside' "$2.log" || ! kill -0 $process 2>/dev/null; do
		children $process | xargs -r kill "-$1"
		sleep 0.3
	done
	exits 0 wait $process && grep 'killed from outside' "$2.log" && holds '.[0].seconds >= 4' "$2/run.json"
}
for signal in KILL TERM; do
	check "stress starts again after SIG$signal" survives "$signal" "stress-$signal" stress -d virt_efa -D 4s cases/good.bf
done
cases killed
check "and exits 3 if it cannot go on" says 3 'keep being killed' sabotaged stress -d virt_efa -D 60s -o hunted cases/killed.bf
check "so does a sweep" says 3 'keep being killed' sabotaged sweep -d virt_efa -o hunted-sweep cases/killed.bf

if [ ! -x "$BUILD/badflow-libfuzzer" ]; then
	skip "campaigns" "this build has no libFuzzer"
	exit 0
fi
fuzz=(fuzz -d virt_efa --seeds cases/good.bf)
for signal in KILL TERM; do
	check "an engine starts again after SIG$signal" survives "$signal" "fuzz-$signal" "${fuzz[@]}" --seed 1 -j 1 -D 4s
done
check "fuzz reads --require" says 2 nonexistent "$badflow" "${fuzz[@]}" --require /nonexistent -D 1s -o no-fuzz
check "a campaign with no work request exits 3" says 3 'no work request' "$badflow" "${fuzz[@]}" --object-budget 1 --runs 300 -o idle

"$badflow" submit --dry-run -n 4 -o job -- "${fuzz[@]}" --runs 100 >/dev/null
SLURM_ARRAY_TASK_ID=1 sh job/task.sh >/dev/null 2>&1
check "a job in which one of four tasks ran does not pass" says 3 'only 1 of the 4 tasks' "$badflow" merge -o quarter job

# The folder is made to look as if another rdma-core had filled it.
as_older() { edit campaign/run.json '.["rdma-core"] = "43.0" | del(.device_inputs)'; }
again=("${fuzz[@]}" --seeds cases/crash.bf --runs 1 -o campaign)
sabotaged "${again[@]}" --seed 5 >/dev/null 2>&1
crash=$(grep -l 'cqe=101' campaign/findings/*/finding.json)
as_older && edit "$crash" '.["rdma-core"] = "43.0"'
check "with another build, a finding that still shows stays new" says 1 SIGSEGV sabotaged "${again[@]}" --seed 6
check "and keeps the build that showed it" holds '.[0]["rdma-core"] == "43.0"' "$crash"
as_older
"$badflow" "${again[@]}" --seed 7 --runs $(($(jq .executions campaign/run.json) + 1)) >mended.log 2>&1
check "one that no longer shows is gone" grep '^gone .*SIGSEGV' mended.log
check "and no verdict counts it" test ! -e "$crash"
check "and no seed is lost" holds '.[0] | .seed == 5 and .seeds[-1] == 7' campaign/run.json
