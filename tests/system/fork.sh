#!/usr/bin/env bash
# Forks: a child has the right pages, and the parent's traffic stays right.
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

library=$(preloadable unsafe) || exit 1

check "the scenarios find nothing new" says 0 'Nothing new' "$badflow" sweep -o honest "$root/scenarios/fork"
check "and none is skipped on virt_mlx5" holds \
	'map(select(.device == "virt_mlx5").result) | length > 15 and unique == ["pass"]' honest/results.jsonl

for pair in never_protected:inherited never_given_back:withheld; do
	export DEFECT=${pair%:*}
	LD_PRELOAD=$library "$badflow" sweep -d virt_mlx5 -o "$DEFECT" -k '*shape=straddling,order=first' \
		"$root/scenarios/fork/unaligned.bf" >"$DEFECT.log" 2>&1
	check "$DEFECT: a page is wrongly ${pair#*:}" holds \
		"map(.key | [.check, .observed]) == [[\"fork.pages\", \"${pair#*:}\"]]" "$DEFECT"/findings/*/finding.json
	cc -Wall -Werror "$DEFECT"/findings/*/repro.c -o repro -libverbs -ldl
	LD_PRELOAD=$library check "$DEFECT: the C file shows it" exits 1 "$badflow" exec -- ./repro
	check "$DEFECT: and passes with honest libraries" exits 0 "$badflow" exec -- ./repro
done

program late.bf alloc_pd 'late = fork_init early=yes' 'expect late result=ok'
check "only a first statement gets ibv_fork_init in time" says 3 'only the first statement' "$badflow" replay -d virt_mlx5 -o late late.bf
program outlives.bf 'child = fork child=wait' 'expect child result=ok'
check "on a card with no protection, no child outlives its fork" says 3 'only after ibv_fork_init' \
	"$badflow" replay -d virt_mlx5 --like-hardware 1 -o outlives outlives.bf
