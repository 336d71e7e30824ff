#!/usr/bin/env bash
# The judge alone, with no `expect` line, catches each way in which the virtual NIC can lie.
# shellcheck disable=SC2317  # the functions are called through `check`
# shellcheck source=tests/lib/check.sh
. "$(dirname "$0")/../lib/check.sh"

list=$root/tests/system/lies.list

# findings RUN SCENARIO: prints the ids of a sweep's findings.
findings() {
	"$badflow" sweep --no-expect --baseline none -d virt_mlx5 -o "$1" "$root/scenarios/$2.bf" >"$1.log" 2>&1
	[ $? -le 1 ] || cat "$1.log" >&2
	find "$1/findings" -mindepth 1 -maxdepth 1 -printf '%f\n' 2>/dev/null | sort
}

# is_caught LIE SCENARIO: the library's own defects do not count.
is_caught() {
	local honest=honest-${2//\//-}
	[ -e "$honest.ids" ] || findings "$honest" "$2" >"$honest.ids"
	grep -q '"pass"' "$honest/results.jsonl" &&
		BADFLOW_TEST_LIE=$1 findings "$1" "$2" | comm -23 - "$honest.ids" | grep -q .
}

all_are_listed() {
	diff <(sed -nE 's/^LIE\((.*)\)/\1/p' "$root/src/vnic/device/lies.def") \
		<(awk '!/^#/ { print $1 }' "$list")
}

check "every lie is listed" all_are_listed
check "a lie that does not exist is refused" says 2 'no lie named fib' \
	env BADFLOW_TEST_LIE=fib "$badflow" exec -- true
while read -r lie scenario; do
	check "$lie is caught" is_caught "$lie" "$scenario"
done < <(grep -v '^#' "$list")
