#!/usr/bin/env bash
# The whole catalogue on a real kernel's rxe, which is the judge's outside witness.
# time limit: 800
. "$(dirname "$0")/../lib/check.sh"
. "$root/tests/lib/runs.sh"

jq -n '{format: 1, provider: "rxe", entries: ({"status.short_receive": "rem_op_err", "receive_status.short_receive": "loc_qp_op_err"} |
	map_values({value: [.], source: "what rxe does"}))}' >short.json
cat >script <<'END'
badflow sweep -d rxe0 -o whole >whole.log 2>&1
badflow sweep -d rxe0 --peer-dev rxe1 -k 'traffic/*' -o peers >peers.log 2>&1
badflow sweep -d rxe0 --baseline none --profile short.json -k 'transport/short_receive/*' -o profiled >profiled.log 2>&1
END
"$badflow" guest -- sh script >guest.log 2>&1
ends_well() { grep -vE '^(rxe0: [0-9]+ of|known )' "$1.log" && grep -q '^Nothing new' "$1.log"; }
check "the sweep finds nothing new on rxe" ends_well whole
check "at least 1,400 cases pass" holds 'map(select(.result == "pass")) | length >= 1400' whole/results.jsonl
"$badflow" list --json >cases
# shellcheck disable=SC2016  # jq expands them
check "test_resize_srq is among them" holds --slurpfile cases cases \
	'($cases | map(select(.mirrors | index("test_resize_srq")).name)) as $names |
	map(select(.name | IN($names[])).result) | unique == ["pass"]' whole/results.jsonl
check "two rxe devices are peers" ends_well peers
check "and carry traffic" holds 'map(select(.result == "pass")) | length >= 50' peers/results.jsonl
check "a profile of rxe's statuses satisfies the judge and the expect lines" ends_well profiled
