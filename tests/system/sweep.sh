#!/usr/bin/env bash
# The shipped scenarios on the virtual NICs: nothing new, and the same results however they are run.
# time limit: 400
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

check "the sweep finds nothing new" says 0 '^Nothing new' "$badflow" sweep -o whole
for family in queues memcpy protection mkeys states; do
	check "at least 20 cases of $family pass" holds \
		"map(select(.family == \"$family\" and .result == \"pass\").name) | unique | length >= 20" whole/results.jsonl
done
check "every case has a result on both devices" \
	test "$(wc -l <whole/results.jsonl)" -eq $((2 * $("$badflow" list | wc -l)))
check "every skip says why" holds 'all(.result != "skip" or .reason != "")' whole/results.jsonl
check "run.json describes the run" holds \
	'.[0] | .format == 1 and .command == "sweep" and .device == "virt_mlx5,virt_efa" and .executions > 100 and .state == "complete" and ([.host, .kernel, .["rdma-core"], .firmware] | all(. != ""))' \
	whole/run.json
check "the full send queue of libmlx5's new API is a known finding" holds \
	'any(.known and .key.provider == "mlx5" and .defect == "mlx5_full_sq")' whole/findings/*/finding.json

check "no entry of the shipped baseline has lost its reproducer" holds '[.[0].entries[][]] | length > 30 and all(. != "fixed")' whole/run.json
old_baseline=$root/tests/formats/1/shipped/baseline.json
check "its format 1, as it was shipped, still knows its defects" says 1 '^known ' "$badflow" sweep --baseline "$old_baseline" -o old
# Prints each case that fails with format 1, though it meets no defect that has been listed since. Two findings
# show a defect of that time by a check that is newer: the receive's WQE, and an `expect` on the data.
forgotten() {
	jq -rn --slurpfile found <(cat old/findings/*/finding.json) --slurpfile first "$old_baseline" --slurpfile now "$root/corpus/baseline.json" --slurpfile old old/results.jsonl \
		--slurpfile whole whole/results.jsonl 'def files: [.reproducer // empty] | flatten | map(sub(".*/"; ""));
		[$first[0].entries[] | files[]] as $listed | [$now[0].entries[] | select(files - $listed == files).name] as $later |
		[inputs | select(.defect | IN($later[])).id] as $ids | INDEX($whole[]; .name + .device) as $results |
		($found | map(select(.known | not) | {key: .id, value: (.key | [.provider, .operation, .check] | join(" "))}) |
			from_entries) as $keys |
		{"sizes/large_receive": "efa post_recv wqe.sge", "lifetimes/moved_completions": "mlx5 post.read expect.data"} as $newer |
		$old[] | $newer[.name | split("/")[:2] | join("/")] as $excused |
		select($excused == null or any($keys[.findings[]?] // empty; . != $excused)) |
		select(.result == "fail" and ($results[.name + .device].findings | . - $ids == .)).name' whole/findings/*/finding.json
}
check "and leaves new only what it never knew" diff /dev/null <(forgotten 2>&1)

check "programs at the edge of what the judge knows give nothing new" says 0 '^Nothing new' \
	"$badflow" replay -d virt_mlx5 -o edges "$root/tests/edges"
check "nor on virt_efa" says 0 '^Nothing new' "$badflow" replay -d virt_efa -o efa-edges "$root/tests/edges"
check "and none of them skips" holds 'length > 0 and all(.result != "skip")' edges/results.jsonl
printf 'badflow 1\nrepeat 1100: create_channel\n' >channels.bf
check "a program may run out of descriptors" says 0 '^Nothing new' \
	prlimit --nofile=1024 "$badflow" replay -d virt_mlx5 -o channels channels.bf

for shard in 1 2 3; do
	"$badflow" sweep -j "$shard" --shard "$shard/3" -o "shards/$shard" >/dev/null 2>&1
done
check "a merge says which shard is missing" says 3 'shard 2 of 3 is missing' "$badflow" merge -o merged shards/{1,3}
check "the shards merge" exits 0 "$badflow" merge -o merged shards/*
check "into the same results, line for line" cmp whole/results.jsonl merged/results.jsonl
check "the merged run may be named again" exits 0 "$badflow" merge -o merged merged shards/*
check "but not in place of its sources" says 2 'merged into itself' "$badflow" merge -o merged merged whole
"$badflow" sweep -k memcpy/ --shard 2/3 -o other >/dev/null
check "a shard of another sweep fills no gap" says 3 'shard 2 of 3 is missing' "$badflow" merge -o mixed shards/{1,3} other
counts() { jq -r '"\(.id) \(.count)"' "$1"/findings/*/finding.json; }
check "and the same findings" diff <(counts whole) <(counts merged)

check "list --json has a name, a family and mirrors for each case" holds \
	'all(.name and .family and (.mirrors | type == "array")) and any(.mirrors != [])' <("$badflow" list --json)

profile_has_libraries() {
	perf record -q -e cpu-clock:u -F 10000 -o perf.data "$badflow" sweep -k queues/ -o profiled >/dev/null
	perf report -i perf.data --stdio --sort dso >dsos 2>/dev/null
	grep libmlx5.so dsos && grep libefa.so dsos
}
if perf record -q -e cpu-clock:u -o perf.data true 2>/dev/null; then
	check "a profile has samples in libmlx5 and libefa" profile_has_libraries
else
	skip "a profile has samples in libmlx5 and libefa" "perf cannot record here"
fi
