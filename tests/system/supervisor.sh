#!/usr/bin/env bash
# A crash or hang is one finding, the run goes on, and a baseline hides only what it lists.
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

cases abort crash crash_once good skip spin
cp cases/crash.bf cases/crash_again.bf
sweep() { sabotaged sweep -d virt_efa "$@"; }
finding() { dirname "$(grep -l "\"observed\": \"$2\"" "$1"/findings/*/finding.json)"; }

check "a sweep with crashes and a hang exits 1" says 1 '^4 new findings' sweep -o first cases
check "it goes on after each" results first \
	abort=fail crash=fail crash_again=fail crash_once=fail good=pass skip=skip spin=fail
crash=$(finding first SIGSEGV)
check "two cases with one defect are one finding" holds \
	'.[0] | .count == 2 and .kind == "crash" and .known == false and .reproduced == .tries' "$crash/finding.json"
check "the finding names its statement and the function" holds \
	'.[0] | (.statement | test("create_cq.*101")) and (.source | endswith("crash.bf:3")) and (.stack | test("ibv_create_cq saboteur.c"))' \
	"$crash/finding.json"
check "its trace ends with the call that did not return" says 0 '^call create_cq' tail -n 1 "$crash/trace.txt"
check "a hang is a finding of its own kind" holds '.[0].kind == "hang"' "$(finding first hang)/finding.json"
once=$(finding first SIGBUS)
check "a crash that is seen once is a finding" holds '.[0] | .reproduced == 1 and .tries > 1' "$once/finding.json"
check "and keeps the programs before it" test -e "$once/suspects/0002.bf"

check "replay reproduces a finding on its device" says 1 'reproduces 5/5' sabotaged replay --repeat 5 -o again "$crash"
check "with the same id" test -d "again/findings/${crash##*/}"
check "replay passes once the defect is gone" says 0 'Nothing new' "$badflow" replay -o mended first
check "promote keeps the program" says 0 'regressions/[0-9a-f]+.bf' "$badflow" promote "$crash"
check "and the regression shows the defect" exits 1 sweep -o regressed regressions

rm cases/{crash_once,spin}.bf
check "a run with one defect is drafted into a baseline" exits 1 sweep -o one -k cases/crash cases
"$badflow" baseline -o known.json one 2>/dev/null
check "a draft overwrites no file" says 2 'known.json exists' "$badflow" baseline -o known.json one
check "a known finding does not fail the run" says 0 '^known .*SIGSEGV' sweep --baseline known.json -o known -k crash cases
check "it is recorded as known" holds '.[0].known' known/findings/*/finding.json
check "--strict fails on it" exits 1 sweep --baseline known.json --strict -o strict -k crash cases
check "a new defect in the same operation is new" says 1 '^1 new finding' sweep --baseline known.json -o both cases
check "and only that one" results both abort=fail crash=known crash_again=known good=pass skip=skip
sweep -o two cases >/dev/null 2>&1
"$badflow" baseline -o two.json two 2>/dev/null
check "two crashes can both be known" exits 0 sweep --baseline two.json -o two_known cases
stacks() { jq -s 'map(.stack | split("\n")[:3]) | sort' "$1"/findings/*/finding.json; }
check "and each has the symbols of its stack, as when it was new" diff <(stacks two) <(stacks two_known)
check "a known case that passes is fixed" says 0 '^fixed  cases/crash ' \
	"$badflow" sweep -d virt_efa --baseline known.json -o fixed cases
check "diff shows what is newly wrong" says 1 'appeared +create_cq dies of SIGABRT' "$badflow" diff fixed both
check "and exits 0 for what got better" says 0 'gone +create_cq' "$badflow" diff both fixed

cases spin
sweep -o two cases/{abort,crash}.bf >/dev/null 2>&1
sabotaged baseline -o both.json two 2>/dev/null
check "the draft of two crashes knows both" says 0 '2 known' sweep --baseline both.json -o neither cases/{abort,crash}.bf
check "and not the hang between their sizes" says 1 '^new .*never returns' sweep --baseline both.json -o between cases/spin.bf
rm cases/spin.bf

program stray/write.bf "cq = create_cq cqe=110" "a, b = pair max_send_sge=1" "post a api=post_send sges=3" settle
for fault in too_many_sges sq_full; do
	echo '{"format": 1, "entries": [{"reason": "test", "kind": "defect", "provider": "efa", "operation": "batch",
		"check": "crash", "fault": "'$fault'", "expected": "return", "observed": "SIGSEGV"}]}' >$fault.json
	sweep --baseline $fault.json -o $fault stray >$fault.log 2>&1
done
check "a crash after a faulty call is known if that call is known to crash" grep '^known .*between library calls' too_many_sges.log
check "but not if it is in other circumstances" grep '^new .*between library calls' sq_full.log

printf '\357\273\277# ours\r\ncases/skip \tvirt_*\r\n' >required
check "a required case that skips fails the run" says 1 'cases/skip on virt_efa: it is required' \
	"$badflow" sweep -d virt_efa --require required -o required-run cases
echo 'cases/skip mlx5_0' >required
check "but not on another device" exits 0 "$badflow" sweep -d virt_efa --require required -o other-run cases
check "a run in which everything skips exits 3" says 3 'Nothing could run' "$badflow" sweep -o none cases/skip.bf
