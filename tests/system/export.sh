#!/usr/bin/env bash
# Every regression replays as known, and exports to a C file that builds and shows its defect.
# time limit: 300
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

shows_defect() {
	local status=0
	build "$1" || return 1
	"$badflow" exec -- ./repro || status=$?
	[ "$status" -eq 1 ] || [ "$status" -gt 128 ]
}

check "the regressions hold nothing new" says 0 'Nothing new' "$badflow" replay -o known "$root/corpus/regressions"
"$badflow" replay --baseline none -o found "$root/corpus/regressions" >/dev/null 2>&1
check "and show their defects" test "$(find found/findings -name repro.c | wc -l)" -ge 5
for finding in found/findings/*/; do
	title="C shows: $(jq -r .title "$finding/finding.json")"
	if holds '.[0].reproduced == 1' "$finding/finding.json" >/dev/null; then
		skip "$title" "a damaged heap ended the process once, and left no trace"
	elif grep -q sanitizer_reports "$finding/repro.c"; then
		skip "$title" "it needs an rdma-core with ThreadSanitizer"
	elif grep -q 'may need a switch inside a call' "$finding/repro.c"; then
		skip "$title" "the C file makes whole calls"
	else
		check "$title" shows_defect "$finding/repro.c"
	fi
done

# A lie stands for a defect that is later fixed: the same file must then exit with 0.
for pair in stray_byte_after:traffic/rdma error_as_success:protection/wrong_pd drop_send_completion:traffic/send \
	no_async_event:events/last_wqe long_receive_length:traffic/srq; do
	lie=${pair%:*}
	BADFLOW_TEST_LIE=$lie "$badflow" sweep -d virt_mlx5 --no-expect -o "$lie" "$root/scenarios/${pair#*:}.bf" >/dev/null 2>&1
	file=$(jq -r 'select(.known | not) | "findings/\(.id)/repro.c"' "$lie"/findings/*/finding.json | sed -n "1s|^|$lie/|p")
	BADFLOW_TEST_LIE=$lie check "$lie: the C file shows it" shows_defect "$file"
	check "$lie: and passes on an honest device" exits 0 "$badflow" exec -- ./repro
done
