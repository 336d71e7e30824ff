#!/usr/bin/env bash
# badflow learns a planted defect with no C, and then knows that defect and no other.
# time limit: 400
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

library=$(preloadable planted) || exit 1
first="long_send_imm long_write_imm"

# with DEFECTS ARGUMENT...
with() { PLANTED=$1 LD_PRELOAD=$library "$badflow" "${@:2}"; }
whole_sweep() { with "$1" sweep -d virt_mlx5 -o "$2" "${@:3}"; }
sweep() { whole_sweep "$@" -k 'traffic/*'; }
campaign() { with "$1" fuzz -d virt_mlx5 --seed 1 --runs 10000 --baseline lab.json -o "$2"; }

check "a planted defect fails the sweep" says 1 'imm other' sweep "$first" found
check "and is drafted" says 0 'NOT REVIEWED' with "$first" baseline -o lab.json found
jq '.entries[] | select(.reason | startswith("NOT REVIEWED"))' lab.json >drafted.json
check "as one entry, whose trigger has its opcodes, its length and its API" holds \
	'length == 1 and (.[0].trigger | tostring | test("op=send_imm\\|write_imm.* api!=wr.* len>=48"))' drafted.json
check "the draft keeps the shipped entries, and names no file" holds \
	'.[0].entries | any(.name == "mlx5_full_sq") and all(has("reproducer") | not)' lab.json
rm -r found

check "with the draft, a sweep exits 0" says 0 '^known .*imm other' whole_sweep "$first" known --baseline lab.json
check "with a second defect in that operation, it exits 1" says 1 '^new .*sge other' sweep "$first shifted_data" second --baseline lab.json
check "with the first removed, it says fixed" says 0 '^fixed +entry mlx5_post_' sweep "" fixed --baseline lab.json
check "of its cases too" holds 'any(.result == "fixed")' fixed/results.jsonl
jq '.entries[-1]["fixed-in"] = "1.."' lab.json >mended.json
check "a defect that comes back after its fix is new" says 1 '^new .*imm other' sweep "$first" back --baseline mended.json
jq '.entries[-1]["fixed-in"] = "1000.."' lab.json >mended.json
check "and known before it" says 0 '^known .*imm other' sweep "$first" before --baseline mended.json
for half in $first; do
	check "with only $half left, that is new" says 1 '^new .*imm other' sweep "$half" "$half" --baseline lab.json
done

if [ ! -x "$BUILD/badflow-libfuzzer" ]; then
	skip "campaigns with the draft" "this build has no libFuzzer"
	exit 0
fi
check "with the draft, a campaign exits 0" says 0 '^known .*imm other' campaign "$first" calm
check "and 1 with the second defect" says 1 '^new .*sge other' campaign "$first shifted_data" troubled
program seeds/usual.bf "a, b = pair" "post_recv b" "post a op=send_imm"
program other/longer.bf "a, b = pair" "post_recv b len=300" "post a op=send_imm len=300"
jq '.entries[-1] |= (.trigger = "post op=send_imm len=64" | del(.program))' lab.json >narrow.json
resumed() { with "$first" fuzz -d virt_mlx5 --seed 1 -o resumed "$@"; }
resumed --seeds seeds --runs 1 >/dev/null 2>&1
check "in a used folder, a finding that has become known stands for no other with its key" says 1 '^new .*imm other' \
	resumed --seeds other --runs 3000 --baseline narrow.json
check "a campaign with half of the first exits 1" says 1 '^new .*imm other' campaign long_write_imm halved
