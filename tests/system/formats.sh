#!/usr/bin/env bash
# Today's build opens the frozen sample of every stored format, whole.
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

cp -r "$root/tests/formats/1" .
check "a program with every form runs" says 0 'virt_mlx5 +6 pass' \
	"$badflow" sweep -d virt_mlx5 --require 1/required.txt -o program 1/program.bf
check "a baseline knows its finding" says 0 '1 known' \
	"$badflow" replay -d virt_efa --baseline 1/baseline.json -o known 1/read.bf
check "a profile takes effect" says 1 'loc_prot_err, not wr_flush_err' \
	"$badflow" sweep -d virt_mlx5 --profile 1/profile.json -o profiled 1/program.bf
check "choices take effect" says 1 'Failed to open' "$badflow" exec -d virt_efa --choices 1/choices.txt -- ibv_devinfo

check "a sweep and a campaign merge" says 1 '1 new finding' "$badflow" merge -o merged 1/sweep 1/campaign
check "with every result" cmp 1/sweep/results.jsonl merged/results.jsonl
check "and every corpus entry" diff -r 1/campaign/corpus merged/corpus
check "they are reported" says 0 'opcode send, not read' "$badflow" report --format html -o - 1/sweep 1/campaign
check "and compared" exits 0 "$badflow" diff 1/sweep 1/sweep
check "a finding replays under the same id" says 1 '^new +eaa5a3497c0c' \
	"$badflow" replay --baseline none -o replayed 1/sweep/findings/*
check "the corpus runs" says 0 'virt_efa +[0-9]+ pass' "$badflow" replay -d virt_efa -o corpus 1/campaign/corpus
check "a run's findings go back to their NIC" test "$("$badflow" replay -o back 1/campaign | grep -c '^virt_')" = 1
if [ -x "$BUILD/badflow-libfuzzer" ]; then
	cp -r 1/campaign first
	check "the campaign resumes" says 1 '^new +eaa5a3497c0c' \
		"$badflow" fuzz -d virt_efa --runs 300 --seed 1 --seeds 1/read.bf --baseline none -o 1/campaign
	check "under another baseline" says 0 '^known +eaa5a3497c0c' "$badflow" fuzz -d virt_efa --runs 1 --seed 1 --seeds 1/read.bf -o first
	check "from where it was" holds '.[0].executions >= 300 and .[0].started == .[1].started' 1/campaign/run.json "$root/tests/formats/1/campaign/run.json"
fi

check "rxe's recorded traces are judged again" says 1 '4 pass, 3 fail' \
	"$badflow" judge --baseline none -o judged 1/rxe-bundle.tar.gz
check "and show its three defects" diff <(jq -r '.key | "\(.check) \(.fault)"' judged/findings/*/finding.json | sort) - <<'END'
call.bad_wr send_state
completion.byte_len none
completion.status bad_lkey
END
check "which the shipped baseline knows" says 0 '3 known' "$badflow" judge -o shipped 1/rxe-bundle.tar.gz
check "and so does that of format 1" says 0 '3 known' "$badflow" judge --baseline 1/shipped/baseline.json -o older 1/rxe-bundle.tar.gz
"$badflow" baseline --baseline none -o drafted.json 1/sweep 2>/dev/null
check "a run is drafted into a baseline" says 0 '1 known' "$badflow" replay -d virt_efa --baseline drafted.json -o taught 1/read.bf

cp -r "$root/tests/formats/2" .
check "a baseline with every member of format 2 knows its findings" says 0 'virt_efa +2 known' \
	"$badflow" replay -d virt_efa --baseline 2/baseline.json -o second 1/read.bf 2/no_sge.bf

"$badflow" sweep -d virt_mlx5 -o fresh 1/read.bf >/dev/null
cp -r 1/journal fresh
check "the journal of a host that died names its program" says 1 'dead/slow' "$badflow" sweep -d virt_mlx5 -o fresh 1/read.bf
